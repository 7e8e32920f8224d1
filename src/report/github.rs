//! Annotations for GitHub Actions, as workflow commands.
//!
//! Text from the site stands only inside a command's own line, where the runner looks for no other.

use std::borrow::Cow;
use std::io::{self, Write};

use super::escape::{escaped, printable};
use super::groups::Group;
use super::locations::{Location, Locations, Service};
use super::messages::{NoticeKind, describe, notices, totals, verdict};
use super::numbers::pluralize;
use crate::check::{Finding, Report};

pub(super) fn write(report: &Report, out: &mut impl Write) -> io::Result<()> {
    for notice in notices(report) {
        let command = if notice.kind == NoticeKind::RunError { "error" } else { "notice" };
        let title = format!("linkshift: {}", notice.kind.title());
        writeln!(out, "::{command} title={}::{}", property(&title), data(&notice.text))?;
    }
    // GitHub shows only a step's first few annotations, so each cause comes once before any repeats.
    let groups = Group::all(&report.findings);
    let locations = Locations::for_service(report, Service::GitHub);
    for group in &groups {
        let others = match group.findings.len() - 1 {
            0 => String::new(),
            count => format!(" (and {})", pluralize(count, "more place")),
        };
        annotate(group.first(), &others, &locations, out)?;
    }
    for finding in groups.iter().flat_map(|group| &group.findings[1..]) {
        annotate(finding, "", &locations, out)?;
    }
    writeln!(out, "Link check {}: {}", verdict(report), totals(report))
}

fn annotate(
    finding: &Finding,
    after_title: &str,
    locations: &Locations,
    out: &mut impl Write,
) -> io::Result<()> {
    let Location { path, line, column } = locations.to_edit(finding);
    writeln!(
        out,
        "::{} file={},line={line},col={column},title={}{}::{}",
        finding.severity(),
        property(&printable(&path)),
        finding.rule(),
        property(after_title),
        data(&describe(finding, locations)),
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
