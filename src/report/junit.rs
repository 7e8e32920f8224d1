//! JUnit XML: an error is a failed test case, a warning a skipped one, a run error one in error.

use std::io::{self, Write};

use hashbrown::HashMap;
use quick_xml::Writer;
use quick_xml::events::{BytesDecl, BytesText, Event};

use super::escape::{printable, truncated};
use super::locations::{Locations, Service};
use super::messages::{Notice, NoticeKind, describe, link_of, notices, totals};
use crate::check::{Finding, Report, Severity};

/// The class of the cases about the run itself. There is always one, as Jenkins fails a report
/// that has no case.
const RUN: &str = "linkshift.run";

pub(super) fn write(report: &Report, out: &mut impl Write) -> io::Result<()> {
    let (run_errors, remarks): (Vec<_>, Vec<_>) =
        notices(report).into_iter().partition(|notice| notice.kind == NoticeKind::RunError);
    let [tests, failures, errors, skipped] = [
        report.findings.len() + run_errors.len().max(1),
        report.count(Severity::Error),
        run_errors.len(),
        report.count(Severity::Warning),
    ]
    .map(|count| count.to_string());
    let counts =
        [("name", "linkshift"), ("tests", &tests), ("failures", &failures), ("errors", &errors)];
    let mut output = totals(report);
    for remark in remarks {
        output.extend(["\n", remark.kind.title(), ": ", &remark.text]);
    }

    let mut xml = Writer::new_with_indent(&mut *out, ' ', 1);
    xml.write_event(Event::Decl(BytesDecl::new("1.0", Some("UTF-8"), None)))?;
    xml.create_element("testsuites").with_attributes(counts).write_inner_content(|xml| {
        let suite = xml.create_element("testsuite").with_attributes(counts);
        suite.with_attribute(("skipped", &*skipped)).write_inner_content(|xml| {
            run_cases(&run_errors, xml)?;
            finding_cases(report, xml)?;
            xml.create_element("system-out").write_text_content(BytesText::new(&output)).map(drop)
        })?;
        Ok(())
    })?;
    writeln!(out)
}

fn run_cases(errors: &[Notice], xml: &mut Writer<impl Write>) -> io::Result<()> {
    if errors.is_empty() {
        let attributes = [("classname", RUN), ("name", "every file is read")];
        xml.create_element("testcase").with_attributes(attributes).write_empty()?;
    }
    for Notice { text, .. } in errors {
        Case { class: RUN, name: text, file: None, outcome: "error", message: text, body: text }
            .write(xml)?;
    }
    Ok(())
}

/// GitLab keeps one case of each name, and compares branches by name. So names are unique, and
/// hold no position.
fn finding_cases(report: &Report, xml: &mut Writer<impl Write>) -> io::Result<()> {
    let locations = Locations::for_service(report, Service::GitLab);
    let mut seen = HashMap::new();
    for of_file in report.findings.chunk_by(|a, b| a.file() == b.file()) {
        seen.clear();
        let file = printable(of_file[0].file());
        for finding in of_file {
            let subject = subject(finding);
            let mut name = [&file, &*subject].concat();
            let count = seen.entry((finding.rule(), subject)).or_insert(0_usize);
            *count += 1;
            if *count > 1 {
                name.insert_str(file.len(), &format!(" ({count})"));
            }
            let location = locations.to_edit(finding);
            let path = printable(&location.path);
            let case = Case {
                class: &["linkshift.", finding.rule().name()].concat(),
                name: &name,
                file: Some(&path),
                outcome: match finding.severity() {
                    Severity::Error => "failure",
                    Severity::Warning => "skipped",
                },
                message: &truncated(finding.message()),
                body: &format!("{location}: {}", describe(finding, &locations)),
            };
            case.write(xml)?;
        }
    }
    Ok(())
}

/// Returns what follows the file in a case's name. It does not say which move, since a preview's
/// URL differs from run to run.
fn subject(finding: &Finding) -> String {
    let moved = if finding.move_to().is_some() { ", moved" } else { "" };
    match link_of(finding) {
        Some(link) => [moved, ": ", &truncated(&link)].concat(),
        None => moved.to_owned(),
    }
}

struct Case<'a> {
    class: &'a str,
    name: &'a str,
    /// GitLab links a case to this file.
    file: Option<&'a str>,
    outcome: &'static str,
    message: &'a str,
    body: &'a str,
}

impl Case<'_> {
    fn write(&self, xml: &mut Writer<impl Write>) -> io::Result<()> {
        let attributes = [("classname", self.class), ("name", self.name)];
        let attributes = attributes.into_iter().chain(self.file.map(|file| ("file", file)));
        xml.create_element("testcase").with_attributes(attributes).write_inner_content(|xml| {
            let outcome =
                xml.create_element(self.outcome).with_attribute(("message", self.message));
            outcome.write_text_content(BytesText::new(self.body)).map(drop)
        })?;
        Ok(())
    }
}
