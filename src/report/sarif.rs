//! SARIF 2.1.0, with one result a line.

use std::borrow::Cow;
use std::io::{self, Write};
use std::path::Path;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};
use url::Url;

use super::escape::escaped;
use super::fingerprints::Fingerprints;
use super::locations::{Location, Locations, Service};
use super::messages::{NoticeKind, describe, notices};
use super::numbers::number;
use crate::check::{Finding, Report, Rule};

const SCHEMA: &str = "https://json.schemastore.org/sarif-2.1.0.json";
/// GitHub keeps no more results of a run than this.
const GITHUB_RESULTS: usize = 5_000;
const ESCAPED_IN_PATHS: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_').remove(b'~');

pub(super) fn write(report: &Report, out: &mut impl Write) -> io::Result<()> {
    let mut rules: Vec<_> = report.findings.iter().map(Finding::rule).collect();
    rules.sort_unstable();
    rules.dedup();
    let tool = json!({"driver": {
        "name": "linkshift",
        "version": env!("CARGO_PKG_VERSION"),
        "rules": rules.iter().copied().map(descriptor).collect::<Vec<_>>(),
    }});
    writeln!(out, r#"{{"$schema": "{SCHEMA}", "version": "2.1.0", "runs": [{{"#)?;
    writeln!(out, r#""tool": {tool:#},"#)?;
    writeln!(out, r#""invocations": [{:#}],"#, invocation(report))?;
    write!(out, r#""columnKind": "unicodeCodePoints", "results": ["#)?;

    let locations = Locations::for_service(report, Service::GitHub);
    let mut fingerprints = Fingerprints::default();
    for (index, finding) in report.findings.iter().enumerate() {
        let Location { path, line, column } = locations.to_edit(finding);
        let description = describe(finding, &locations);
        let result = shape::Result {
            rule_id: finding.rule(),
            rule_index: rules.partition_point(|&rule| rule < finding.rule()),
            level: finding.severity(),
            message: shape::Message { text: &plain(&description) },
            locations: [shape::Location {
                physical_location: shape::PhysicalLocation {
                    artifact_location: shape::ArtifactLocation { uri: &uri(&path) },
                    region: shape::Region { start_line: line, start_column: column },
                },
            }],
            partial_fingerprints: shape::Fingerprints { own: &fingerprints.next(finding) },
        };
        out.write_all(if index == 0 { b"\n" } else { b",\n" })?;
        serde_json::to_writer(&mut *out, &result)?;
    }
    out.write_all(b"\n]}]}\n")
}

fn descriptor(rule: Rule) -> Value {
    let about = rule.explanation();
    let help = format!("{}\n\nExample: {}\n\n{}", about.remedy, about.example, about.severity);
    let markdown = format!(
        "{}\n\n```\n{}\n```\n\n{}",
        about.remedy.replace('<', "&lt;"),
        about.example,
        about.severity
    );
    json!({
        "id": rule,
        "shortDescription": {"text": plain(about.summary)},
        "fullDescription": {"text": plain(about.why)},
        "help": {"text": plain(&help), "markdown": markdown},
    })
}

fn invocation(report: &Report) -> Value {
    let notification =
        |level, text: &str| json!({"level": level, "message": {"text": plain(text)}});
    let mut notifications = Vec::new();
    for notice in notices(report) {
        let level = if notice.kind == NoticeKind::RunError { "error" } else { "note" };
        notifications
            .push(notification(level, &format!("{}: {}", notice.kind.title(), notice.text)));
    }
    if report.findings.len() > GITHUB_RESULTS {
        let text = format!(
            "GitHub code scanning keeps only {} results, and refuses a run with more than 25,000; --baseline leaves out known ones",
            number(GITHUB_RESULTS)
        );
        notifications.push(notification("warning", &text));
    }
    json!({
        "executionSuccessful": report.errors.is_empty(),
        "toolExecutionNotifications": notifications,
    })
}

/// Even in plain text, SARIF reads `[text](target)` as a link and `{0}` as a placeholder.
fn plain(text: &str) -> Cow<'_, str> {
    escaped(text, |byte| match byte {
        b'\\' => Some(r"\\"),
        b'[' => Some(r"\["),
        b']' => Some(r"\]"),
        b'{' => Some("{{"),
        b'}' => Some("}}"),
        _ => None,
    })
}

fn uri(path: &str) -> Cow<'_, str> {
    match Path::new(path).is_absolute().then(|| Url::from_file_path(path)) {
        Some(Ok(url)) => String::from(url).into(),
        _ => utf8_percent_encode(path, ESCAPED_IN_PATHS).into(),
    }
}

/// SARIF's objects for a result. As types they serialise without a tree of values for each.
mod shape {
    use serde::Serialize;

    use crate::check::{Rule, Severity};

    #[derive(Serialize)]
    #[serde(rename_all = "camelCase")]
    pub struct Result<'a> {
        pub rule_id: Rule,
        pub rule_index: usize,
        pub level: Severity,
        pub message: Message<'a>,
        pub locations: [Location<'a>; 1],
        pub partial_fingerprints: Fingerprints<'a>,
    }

    #[derive(Serialize)]
    pub struct Message<'a> {
        pub text: &'a str,
    }

    #[derive(Serialize)]
    #[serde(rename_all = "camelCase")]
    pub struct Location<'a> {
        pub physical_location: PhysicalLocation<'a>,
    }

    #[derive(Serialize)]
    #[serde(rename_all = "camelCase")]
    pub struct PhysicalLocation<'a> {
        pub artifact_location: ArtifactLocation<'a>,
        pub region: Region,
    }

    #[derive(Serialize)]
    pub struct ArtifactLocation<'a> {
        pub uri: &'a str,
    }

    #[derive(Serialize)]
    #[serde(rename_all = "camelCase")]
    pub struct Region {
        pub start_line: u32,
        pub start_column: u32,
    }

    /// GitHub's uploader adds a key of its own, and warns if that is already taken.
    #[derive(Serialize)]
    pub struct Fingerprints<'a> {
        #[serde(rename = "linkshift/v1")]
        pub own: &'a str,
    }
}
