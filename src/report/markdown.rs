//! Markdown, for a job summary or a comment.
//!
//! Text from the site stands only in code spans, outside tables. Backslashes would not do: GitHub
//! finds mentions, issue numbers and emoji after it has rendered the Markdown.

use std::collections::BTreeMap;
use std::io::{self, Write};

use super::escape::truncated;
use super::groups::Group;
use super::locations::{Location, Locations};
use super::messages::{
    advice, after_the_move, and_more, frequency, holder_of, link_of, notices, to_write, totals,
    verdict,
};
use super::numbers::{number, pluralize};
use super::options::ReportOptions;
use crate::check::{Finding, Report, Severity};
use crate::paths::display_path;

const SAMPLES: usize = 5;
const NOTICES: usize = 10;
const ERROR_GROUPS: usize = 50;
const WARNING_GROUPS: usize = 20;
/// The most bytes for the groups of one severity. Two such sections and the rest of the report
/// stay under the 1 MiB that GitHub takes from a step.
const SECTION_BYTES: usize = 300 << 10;

pub(super) fn write(
    report: &Report,
    options: ReportOptions,
    out: &mut impl Write,
) -> io::Result<()> {
    let markdown = Markdown { report, locations: Locations::new(report), options };
    markdown.heading(out)?;
    markdown.notices(out)?;
    let groups = Group::all(&report.findings);
    rule_table(&groups, out)?;
    for of_severity in groups.chunk_by(|a, b| a.severity == b.severity) {
        markdown.section(of_severity, out)?;
    }
    Ok(())
}

struct Markdown<'a> {
    report: &'a Report,
    locations: Locations,
    options: ReportOptions,
}

impl Markdown<'_> {
    fn heading(&self, out: &mut impl Write) -> io::Result<()> {
        let (report, summary) = (self.report, &self.report.summary);
        writeln!(out, "## Link check {}\n\n{}\n", verdict(report), totals(report))?;
        let dir = display_path(&report.dir);
        write!(out, "Checked {} at {}", code(&dir), code(&summary.base_url))?;
        for to in &summary.move_to {
            write!(out, ", and its move to {}", code(to))?;
        }
        writeln!(out, ".")
    }

    fn notices(&self, out: &mut impl Write) -> io::Result<()> {
        for of_kind in notices(self.report).chunk_by(|a, b| a.kind == b.kind) {
            writeln!(out, "\n**{}**\n", of_kind[0].kind.title())?;
            let shown = of_kind.len().min(self.options.cap(NOTICES));
            of_kind[..shown]
                .iter()
                .try_for_each(|notice| writeln!(out, "- {}", code_span(&notice.text)))?;
            more(of_kind.len() - shown, out)?;
        }
        Ok(())
    }

    fn section(&self, groups: &[Group<'_>], out: &mut impl Write) -> io::Result<()> {
        let (title, most) = match groups[0].severity {
            Severity::Error => ("Errors", ERROR_GROUPS),
            Severity::Warning => ("Warnings", WARNING_GROUPS),
        };
        writeln!(out, "\n### {title}")?;
        let (mut text, mut bytes) = (Vec::new(), 0);
        for (index, group) in groups.iter().enumerate() {
            text.clear();
            self.group(group, &mut text)?;
            bytes += text.len();
            if index == self.options.cap(most) || bytes > self.options.cap(SECTION_BYTES) {
                let causes = pluralize(groups.len() - index, "more cause");
                return writeln!(out, "\n… and {causes}; `--all` shows them.");
            }
            out.write_all(&text)?;
        }
        Ok(())
    }

    fn group(&self, group: &Group<'_>, out: &mut impl Write) -> io::Result<()> {
        let (first, count) = (group.first(), group.findings.len());
        let moved = after_the_move(first, self.report, code);
        write!(out, "\n**{}**{moved}: {}", first.rule(), code(&group.message()))?;
        if let Some(frequency) = frequency(group) {
            write!(out, " {frequency}")?;
        }
        writeln!(out, "\n")?;
        let samples = group.samples(self.options.cap(SAMPLES));
        samples.iter().try_for_each(|finding| self.finding(finding, out))?;
        more(count - samples.len(), out)
    }

    fn finding(&self, finding: &Finding, out: &mut impl Write) -> io::Result<()> {
        let place = |place: Location<'_>| code(&place.to_string());
        write!(out, "- {}", place(self.locations.to_edit(finding)))?;
        if let Some(link) = link_of(finding) {
            write!(out, " has {}", code(&link))?;
        }
        if let Some(holder) = holder_of(finding) {
            write!(out, " in {}", code(&holder))?;
        }
        if let Some(suggestion) = to_write(finding) {
            write!(out, "{}", advice(finding, &code(&suggestion)))?;
        }
        if finding.source().is_some() {
            write!(out, " (built as {})", place(self.locations.built(finding)))?;
        }
        writeln!(out)
    }
}

fn rule_table(groups: &[Group<'_>], out: &mut impl Write) -> io::Result<()> {
    let mut rows = BTreeMap::<_, (usize, usize)>::new();
    for group in groups {
        let (findings, causes) = rows.entry((group.severity, group.rule)).or_default();
        *findings += group.findings.len();
        *causes += 1;
    }
    if !rows.is_empty() {
        writeln!(out, "\n| Rule | Severity | Findings | Causes |\n|---|---|--:|--:|")?;
    }
    rows.into_iter().try_for_each(|((severity, rule), (findings, causes))| {
        writeln!(out, "| {rule} | {severity} | {} | {} |", number(findings), number(causes))
    })
}

fn more(count: usize, out: &mut impl Write) -> io::Result<()> {
    and_more(count).map_or(Ok(()), |more| writeln!(out, "- {more}"))
}

fn code(text: &str) -> String {
    code_span(&truncated(text))
}

/// Puts text that is already printable in a code span, which nothing in it can end.
fn code_span(text: &str) -> String {
    if !text.is_empty() && !text.contains('`') {
        return ["`", text, "`"].concat();
    }
    let longest_run = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest_run + 1);
    format!("{fence} {text} {fence}")
}
