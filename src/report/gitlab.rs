//! GitLab's Code Quality report, with one issue a line.

use std::io::{self, Write};

use serde::Serialize;

use super::fingerprints::Fingerprints;
use super::locations::{Locations, Service};
use super::messages::{NoticeKind, describe, notices};
use crate::check::{Report, Severity};

#[derive(Serialize)]
struct Issue<'a> {
    description: &'a str,
    check_name: &'a str,
    fingerprint: &'a str,
    severity: &'static str,
    location: Location<'a>,
}

#[derive(Serialize)]
struct Location<'a> {
    path: &'a str,
    lines: Lines,
}

#[derive(Serialize)]
struct Lines {
    begin: u32,
}

pub(super) fn write(report: &Report, out: &mut impl Write) -> io::Result<()> {
    let locations = Locations::for_service(report, Service::GitLab);
    out.write_all(b"[")?;
    let mut separator = "\n";
    let mut write_issue = |issue: Issue<'_>| {
        out.write_all(std::mem::replace(&mut separator, ",\n").as_bytes())?;
        serde_json::to_writer(&mut *out, &issue).map_err(io::Error::from)
    };
    // The format has no place for a run error, and an empty list would read as a pass.
    for error in notices(report).iter().filter(|notice| notice.kind == NoticeKind::RunError) {
        write_issue(Issue {
            description: &format!("{}: {}", error.kind.title(), error.text),
            check_name: "run-error",
            fingerprint: &error.text,
            severity: "blocker",
            location: Location { path: locations.site(), lines: Lines { begin: 1 } },
        })?;
    }
    let mut fingerprints = Fingerprints::default();
    for finding in &report.findings {
        let location = locations.to_edit(finding);
        write_issue(Issue {
            description: &describe(finding, &locations),
            check_name: finding.rule().name(),
            fingerprint: &fingerprints.next(finding),
            severity: match finding.severity() {
                Severity::Error => "major",
                Severity::Warning => "minor",
            },
            location: Location { path: &location.path, lines: Lines { begin: location.line } },
        })?;
    }
    out.write_all(b"\n]\n")
}
