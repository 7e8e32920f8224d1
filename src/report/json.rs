//! The report for programs: one JSON object, with one finding a line.

use std::borrow::Cow;
use std::io::{self, Write};

use serde::Serialize;

use crate::check::{Finding, Report, Rule, Severity, SourceLine, Summary};
use crate::password::mask_passwords;

#[derive(Serialize)]
struct Totals<'a> {
    #[serde(flatten)]
    summary: &'a Summary,
    errors: usize,
    warnings: usize,
}

#[derive(Serialize)]
struct Entry<'a> {
    rule: Rule,
    severity: Severity,
    file: &'a str,
    line: u32,
    column: u32,
    element: Option<&'a str>,
    attribute: Option<&'a str>,
    link: Cow<'a, str>,
    resolved: Option<Cow<'a, str>>,
    move_to: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    resolved_after_move: Option<Cow<'a, str>>,
    message: Cow<'a, str>,
    suggestion: Option<Cow<'a, str>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    source: Option<&'a SourceLine>,
}

impl<'a> From<&'a Finding> for Entry<'a> {
    fn from(finding: &'a Finding) -> Self {
        Self {
            rule: finding.rule(),
            severity: finding.severity(),
            file: finding.file(),
            line: finding.line(),
            column: finding.column(),
            element: finding.element(),
            attribute: finding.attribute(),
            link: masked(finding.link()),
            resolved: finding.resolved().map(masked),
            move_to: finding.move_to(),
            resolved_after_move: finding.resolved_after_move().map(masked),
            message: mask_passwords(finding.message()),
            suggestion: finding.suggestion().map(masked),
            source: finding.source(),
        }
    }
}

fn masked(url: Cow<'_, str>) -> Cow<'_, str> {
    match mask_passwords(&url) {
        Cow::Borrowed(_) => url,
        Cow::Owned(masked) => masked.into(),
    }
}

pub(super) fn write(report: &Report, out: &mut impl Write) -> io::Result<()> {
    let totals = Totals {
        summary: &report.summary,
        errors: report.count(Severity::Error),
        warnings: report.count(Severity::Warning),
    };
    out.write_all(b"{\"version\": 1,\n\"summary\": ")?;
    serde_json::to_writer(&mut *out, &totals)?;
    let run_errors: Vec<_> = report.errors.iter().map(ToString::to_string).collect();
    let lists = [
        ("hints", &report.hints),
        ("notes", &report.notes),
        ("stale_baseline", &report.stale_baseline),
        ("run_errors", &run_errors),
    ];
    for (name, list) in lists {
        write!(out, ",\n\"{name}\": ")?;
        let texts: Vec<_> = list.iter().map(|text| mask_passwords(text)).collect();
        serde_json::to_writer(&mut *out, &texts)?;
    }
    out.write_all(b",\n\"findings\": [")?;
    for (index, finding) in report.findings.iter().enumerate() {
        out.write_all(if index == 0 { b"\n" } else { b",\n" })?;
        serde_json::to_writer(&mut *out, &Entry::from(finding))?;
    }
    out.write_all(b"\n]}\n")
}
