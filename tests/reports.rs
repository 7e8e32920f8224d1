//! The formats of a check's report. `report_checks/` has the tests that need other programs.

mod common;

use std::collections::BTreeSet;
use std::path::Path;

use common::{Scratch, run_in};
use linkshift::{Error, ReportFormat, ReportOptions, Rule};
use quick_xml::events::Event;
use serde_json::Value;

const FORMATS: [&str; 8] =
    ["text", "json", "sarif", "github", "gitlab", "junit", "markdown", "html"];

/// Breaks out of every format that fails to escape it.
const HOSTILE: &str = "/\n::error::%0A</script><!--]]>\u{1b}[2J\u{ffff}``@sam [a](b) {0}";

fn broken(args: &str) -> String {
    let fixture = Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures/broken");
    let all = "--move-to https://example.net/v2/ --orphans --sources docs --ignore unused";
    let run = run_in(&fixture, &format!("check site {all} {args}"));
    assert_eq!((run.status, &*run.stderr), (1, ""));
    run.stdout
}

fn json(text: &str) -> Value {
    serde_json::from_str(text).unwrap()
}

fn html_data(html: &str) -> &str {
    html.split_once(r#"id="data">"#).unwrap().1.split_once("</script>").unwrap().0
}

/// A report with hostile text in a link, and in all that stands beside the findings.
fn hostile(format: ReportFormat) -> String {
    let scratch = Scratch::with(&[("a,b #%.html", &format!("<a href='{HOSTILE}'>"))]);
    let mut report = linkshift::check(scratch.path("site"), &Default::default()).unwrap();
    report.dir = "site".into();
    for list in [&mut report.hints, &mut report.notes, &mut report.stale_baseline] {
        *list = vec![HOSTILE.to_owned()];
    }
    report.errors.push(Error::ServerDescription(HOSTILE.to_owned()));
    let mut out = Vec::new();
    report.write(ReportOptions { format, ..Default::default() }, &mut out).unwrap();
    let out = String::from_utf8(out).unwrap();
    assert!(!out.contains(['\u{1b}', '\u{ffff}']), "{out}");
    out
}

/// The name of each element.
fn elements(xml: &str) -> Vec<String> {
    let (mut reader, mut names) = (quick_xml::Reader::from_str(xml), Vec::new());
    loop {
        match reader.read_event().unwrap() {
            Event::Start(tag) | Event::Empty(tag) => names.push(tag.name().0.to_owned()),
            Event::Eof => return names,
            _ => {}
        }
    }
}

#[test]
fn every_format_matches_its_snapshot_at_any_thread_count() {
    for format in FORMATS {
        let mut report = broken(&format!("--format {format} --jobs 1"));
        assert_eq!(report, broken(&format!("--format {format} --jobs 4")));
        if format == "html" {
            // The style and the script are files of their own, and a browser tests them.
            let header = report.lines().find(|line| line.starts_with("<header")).unwrap();
            report = format!("{header}\n{}", html_data(&report).replace("},", "},\n"));
        }
        let version = format!(r#""version": "{}""#, env!("CARGO_PKG_VERSION"));
        insta::assert_snapshot!(format, report.replace(&version, r#""version": "[version]""#));
    }
}

#[test]
fn the_fixture_breaks_every_rule_that_needs_no_network_or_browser() {
    let report = json(&broken("--format json"));
    let findings = report["findings"].as_array().unwrap();
    let found: BTreeSet<Rule> =
        findings.iter().map(|finding| finding["rule"].as_str().unwrap().parse().unwrap()).collect();
    let absent: Vec<_> = Rule::ALL.iter().filter(|rule| !found.contains(rule)).collect();
    let is_optional = |rule: &&Rule| rule.explanation().summary.contains("Only with --");
    let expected = Rule::ALL.iter().filter(is_optional).filter(|rule| **rule != Rule::Orphan);
    assert_eq!(absent, expected.collect::<Vec<_>>());
}

#[test]
fn hostile_text_starts_no_workflow_command() {
    let report = hostile(ReportFormat::Github);
    let lines: Vec<_> = report.lines().collect();
    assert_eq!(lines.len(), 6, "{report}");
    assert!(
        lines[0]
            .starts_with(r"::error title=linkshift%3A The check is incomplete::/\n::error::%250A")
    );
    assert!(lines[4].starts_with("::error file=site/a%2Cb #%25.html,line=1,col=10,"), "{report}");
    assert!(lines[5].starts_with("Link check incomplete: 1 error"));
}

#[test]
fn hostile_text_makes_no_sarif_link_and_a_run_error_is_no_success() {
    let run = &json(&hostile(ReportFormat::Sarif))["runs"][0];
    let (result, invocation) = (&run["results"][0], &run["invocations"][0]);
    assert!(result["message"]["text"].as_str().unwrap().contains(r"\[a\](b) {{0}}"));
    let location = &result["locations"][0]["physicalLocation"];
    assert_eq!(location["artifactLocation"]["uri"], "site/a%2Cb%20%23%25.html");
    assert_eq!(invocation["executionSuccessful"], false);
    assert_eq!(invocation["toolExecutionNotifications"][0]["level"], "error");
}

#[test]
fn hostile_text_makes_no_junit_element_and_a_run_error_is_an_error() {
    let report = hostile(ReportFormat::Junit);
    let expected =
        ["testsuites", "testsuite", "testcase", "error", "testcase", "failure", "system-out"];
    assert_eq!(elements(&report), expected);
    assert!(report.contains(r#"tests="2" failures="1" errors="1""#) && !report.contains("]]>"));
}

#[test]
fn hostile_text_stays_in_markdown_code_spans() {
    let report = hostile(ReportFormat::Markdown);
    assert!(report.starts_with("## Link check incomplete"));
    assert!(report.matches("@sam").count() >= 5);
    for line in report.replace("`<a href>`", "").lines() {
        assert!(
            !line.split("```").step_by(2).any(|outside| outside.contains(['@', '<'])),
            "{line}"
        );
    }
}

#[test]
fn hostile_text_ends_no_script() {
    let report = hostile(ReportFormat::Html);
    let data = html_data(&report);
    assert!(!data.contains('<'));
    assert!(json(data)["texts"][1].as_str().unwrap().contains("</script><!--"));
}

#[test]
fn a_pass_is_a_junit_case_and_an_empty_sarif_run() {
    let scratch = Scratch::with(&[("index.html", "")]);
    let junit = scratch.run("check site --format junit").stdout;
    assert_eq!(elements(&junit), ["testsuites", "testsuite", "testcase", "system-out"]);
    let run = &json(&scratch.run("check site --format sarif").stdout)["runs"][0];
    assert_eq!(run["results"], json("[]"));
    assert_eq!(run["invocations"][0]["executionSuccessful"], true);
}

#[test]
fn names_and_fingerprints_are_unique_and_outlive_shifted_lines() {
    let identities = |above: &str| {
        let scratch =
            Scratch::with(&[("index.html", &format!("{above}<a href=x><a href=x><a href=y>"))]);
        let mut found = BTreeSet::new();
        for (format, key) in [("junit", "<testcase "), ("sarif", "linkshift/v1")] {
            let report = scratch.run(&format!("check site --format {format}")).stdout;
            found
                .extend(report.lines().filter_map(|line| Some(line.split_once(key)?.1.to_owned())));
        }
        found
    };
    assert_eq!(identities("").len(), 4 + 3);
    assert!(identities("").is_subset(&identities("<p>New\n<a href=z>\n")));
}

#[test]
fn an_absolute_directory_gives_paths_from_here_or_file_urls() {
    let scratch = Scratch::with(&[("index.html", "<a href=x>")]);
    let site = std::path::absolute(scratch.path("site")).unwrap();
    let site = if cfg!(unix) { site.canonicalize().unwrap() } else { site };
    let uri_from = |here: &Path| {
        let mut command = common::linkshift();
        let output =
            command.args(["check", "--format", "sarif"]).arg(&site).current_dir(here).output();
        let report = json(&common::Run::from(output.unwrap()).stdout);
        report["runs"][0]["results"][0]["locations"][0]["physicalLocation"]["artifactLocation"]["uri"]
            .as_str()
            .unwrap()
            .to_owned()
    };
    assert_eq!(uri_from(&scratch.path("")), "site/index.html");
    scratch.write("elsewhere/file", "");
    assert!(uri_from(&scratch.path("elsewhere")).starts_with("file:///"));
}

#[test]
fn paths_for_a_ci_service_start_at_its_checkout() {
    let scratch = Scratch::with(&[("index.html", "<a href=x>")]);
    scratch.write("tools/file", "");
    let top = std::path::absolute(scratch.path("")).unwrap();
    let top = if cfg!(unix) { top.canonicalize().unwrap() } else { top };
    for (format, variable, expected) in [
        ("github", "GITHUB_WORKSPACE", " file=site/index.html,"),
        ("sarif", "GITHUB_WORKSPACE", r#""uri":"site/index.html""#),
        ("gitlab", "CI_PROJECT_DIR", r#""path":"site/index.html""#),
        ("junit", "CI_PROJECT_DIR", r#" file="site/index.html""#),
        ("markdown", "GITHUB_WORKSPACE", "`../site/index.html"),
    ] {
        let mut command = common::linkshift();
        command.args(["check", "../site", "--format", format]).current_dir(top.join("tools"));
        let run = common::Run::from(command.env(variable, &top).output().unwrap());
        assert!(run.stdout.contains(expected), "{}", run.stdout);
    }
}

#[test]
fn code_quality_holds_hostile_text_as_text_and_a_run_error_as_a_blocker() {
    let issues = json(&hostile(ReportFormat::Gitlab));
    let said = |issue: &Value| format!("{} {}", issue["check_name"], issue["severity"]);
    let said: Vec<_> = issues.as_array().unwrap().iter().map(said).collect();
    assert_eq!(said, [r#""run-error" "blocker""#, r#""missing-target" "major""#]);
    let clean = Scratch::with(&[("index.html", "")]).run("check site --format gitlab");
    assert_eq!(json(&clean.stdout), Value::Array(Vec::new()));
}

#[test]
fn markdown_fits_a_job_summary_unless_all_is_asked_for() {
    let page: String = (0..80)
        .map(|cause| format!("<a href='{cause}x{}'>", "\u{2066}".repeat(400)).repeat(6))
        .collect();
    let scratch = Scratch::with(&[("index.html", &page)]);
    let capped = scratch.run("check site --format markdown").stdout;
    assert!(capped.len() < 1 << 19 && capped.ends_with("`--all` shows them.\n"));
    let all = scratch.run("check site --format markdown --all").stdout;
    assert!(all.len() > 1 << 20);
    assert_eq!(all.matches("\n- `site/index.html").count(), 480);
}

#[test]
fn a_summary_is_appended_and_changes_no_other_output() {
    let scratch = Scratch::with(&[("index.html", "<a href=x>")]);
    let [github, markdown] = ["github", "markdown"]
        .map(|format| scratch.run(&format!("check site --format {format}")).stdout);
    assert!(markdown.starts_with("## Link check failed"));
    for runs in 1..=2 {
        let run = scratch.run("check site --format github --summary summary.md");
        assert_eq!((run.status, &run.stdout), (1, &github));
        assert_eq!(scratch.read("summary.md"), markdown.repeat(runs));
    }
    let run = scratch.run("check site --format github --summary absent/summary.md");
    assert_eq!((run.status, &run.stdout), (2, &github));
    assert!(run.stderr.contains("absent/summary.md: cannot write"), "{}", run.stderr);
}
