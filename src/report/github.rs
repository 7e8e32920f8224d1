//! Annotations for GitHub Actions, as workflow commands.
//!
//! Text from the tree stands only inside a command's own line, where the runner looks for no other.

use std::borrow::Cow;
use std::io::{self, Write};

use super::groups::Group;
use super::places::{Place, Places};
use super::sentences::{AsideKind, asides, describe, totals, verdict};
use super::words::{counted, escaped, printable};
use crate::check::{Finding, Report};

pub(super) fn write(report: &Report, out: &mut impl Write) -> io::Result<()> {
    for aside in asides(report) {
        let command = if aside.kind == AsideKind::RunError { "error" } else { "notice" };
        let title = format!("linkshift: {}", aside.kind.title());
        writeln!(out, "::{command} title={}::{}", property(&title), data(&aside.text))?;
    }
    // GitHub shows only a step's first few annotations, so each cause comes once before any repeats.
    let (groups, places) = (Group::all(&report.findings), Places::new(report));
    for group in &groups {
        let others = match group.findings.len() - 1 {
            0 => String::new(),
            count => format!(" (and {})", counted(count, "more place")),
        };
        annotate(group.first(), &others, &places, out)?;
    }
    for finding in groups.iter().flat_map(|group| &group.findings[1..]) {
        annotate(finding, "", &places, out)?;
    }
    writeln!(out, "Link check {}: {}", verdict(report), totals(report))
}

fn annotate(
    finding: &Finding,
    after_title: &str,
    places: &Places,
    out: &mut impl Write,
) -> io::Result<()> {
    let Place { path, line, column } = places.to_edit(finding);
    writeln!(
        out,
        "::{} file={},line={line},col={column},title={}{}::{}",
        finding.severity(),
        property(&printable(&path)),
        finding.rule(),
        property(after_title),
        data(&describe(finding, places)),
    )
}

/// `text` is printable, so it has no line break to escape.
fn data(text: &str) -> Cow<'_, str> {
    escaped(text, |byte| (byte == b'%').then_some("%25"))
}

fn property(text: &str) -> Cow<'_, str> {
    escaped(text, |byte| match byte {
        b'%' => Some("%25"),
        b':' => Some("%3A"),
        b',' => Some("%2C"),
        _ => None,
    })
}
