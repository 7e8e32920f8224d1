//! `check --external` through the binary, against servers on loopback.
#![cfg(feature = "external")]

#[expect(dead_code, reason = "the unit tests use more of it")]
#[path = "../src/external/tests/server.rs"]
mod server;

use std::fs;
use std::process::{Command, Output};

use serde_json::Value;
use tempfile::TempDir;

use self::server::{Reply, Server};

const LINKSHIFT: &str = env!("CARGO_BIN_EXE_linkshift");
const EXTERNAL: &str = "--external --allow-private-hosts --external-retries 0";

fn server() -> Server {
    Server::start(|request| match &*request.path {
        "/gone" => Reply::status(410),
        "/busy" => Reply::status(503),
        "/members" if !request.headers.contains("x-token: opensesame") => Reply::status(404),
        _ => Reply::html("<p id=a>"),
    })
}

/// A folder to run in, whose `site` has one page with these links.
fn project(links: impl IntoIterator<Item = String>) -> TempDir {
    let folder = TempDir::new().unwrap();
    let page: String = links.into_iter().map(|url| format!("<a href=\"{url}\">a</a>\n")).collect();
    fs::create_dir(folder.path().join("site")).unwrap();
    fs::write(folder.path().join("site/index.html"), page).unwrap();
    folder
}

fn run(mut command: Command, project: &TempDir, options: &str) -> Output {
    command.current_dir(project).env("NO_PROXY", "*").env("LINKSHIFT_TOKEN", "opensesame");
    command.args(["check", "site", "--format", "json", "--external-cache", "cache.json"]);
    command.args(options.split_whitespace()).output().unwrap()
}

fn check(project: &TempDir, options: &str) -> Output {
    run(Command::new(LINKSHIFT), project, options)
}

/// Each as `LINE SEVERITY RULE`.
#[track_caller]
fn assert_findings(output: &Output, status: i32, expected: &[&str]) {
    assert_eq!(output.status.code(), Some(status), "{output:?}");
    let report: Value = serde_json::from_slice(&output.stdout).unwrap();
    let describe = |finding: &Value| {
        format!("{} {} {}", finding["line"], finding["severity"], finding["rule"]).replace('"', "")
    };
    let findings = report["findings"].as_array().unwrap().iter().map(describe);
    // Every link here is to loopback, which has a rule of its own.
    let findings: Vec<_> = findings.filter(|text| !text.ends_with("local-url")).collect();
    assert_eq!(findings, expected);
}

#[test]
fn nothing_is_contacted_without_both_options() {
    let server = server();
    let project = project([server.url("/gone")]);
    for options in ["", "--external"] {
        assert_findings(&check(&project, options), 0, &[]);
    }
    assert!(server.take_log().is_empty());
}

#[test]
fn only_conclusive_answers_are_errors_and_good_ones_are_cached() {
    let server = server();
    let project = project(["/ok", "/gone", "/busy"].map(|path| server.url(path)));
    for _ in 0..2 {
        let expected = ["2 error dead-external", "3 warning dead-external"];
        assert_findings(&check(&project, EXTERNAL), 1, &expected);
    }
    assert_eq!(server.take_log().iter().filter(|line| line.ends_with("/ok")).count(), 1);
}

#[test]
fn a_fix_asks_for_each_link_as_often_as_a_check() {
    let server = server();
    let project = project([server.url("/gone"), "INDEX.html".into()]);
    check(&project, EXTERNAL);
    let by_check = server.take_log();
    assert_findings(&check(&project, &format!("{EXTERNAL} --fix")), 1, &["1 error dead-external"]);
    assert_eq!(server.take_log(), by_check);
}

#[test]
fn anchors_are_checked_on_request() {
    let server = server();
    let project = project(["/#a", "/#b"].map(|path| server.url(path)));
    assert_findings(&check(&project, EXTERNAL), 0, &[]);
    let output = check(&project, &format!("{EXTERNAL} --external-anchors"));
    assert_findings(&output, 1, &["2 error missing-anchor"]);
}

#[test]
fn a_header_comes_from_the_environment_and_is_not_shown() {
    let server = server();
    let project = project(["/members", "/gone"].map(|path| server.url(path)));
    let config = "[external-headers.\"127.0.0.1\"]\nX-Token = { env = \"LINKSHIFT_TOKEN\" }\n";
    fs::write(project.path().join("linkshift.toml"), config).unwrap();
    let output = check(&project, &format!("{EXTERNAL} --config linkshift.toml"));
    assert_findings(&output, 1, &["2 error dead-external"]);
    assert!(!format!("{output:?}").contains("opensesame"));
}

#[test]
fn reaching_no_host_is_a_run_error() {
    // It never accepts, so no TLS handshake ends.
    let silent = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let project = project([format!("https://{}/", silent.local_addr().unwrap())]);
    let output = check(&project, &format!("{EXTERNAL} --external-timeout 2"));
    assert_eq!(output.status.code(), Some(2), "{output:?}");
    assert!(String::from_utf8_lossy(&output.stderr).contains("no host could be reached"));
}

#[cfg(unix)]
#[test]
fn few_descriptors_are_not_blamed_on_links() {
    let server = server();
    let project = project((0..300).map(|n| server.url(&format!("/{n}"))));
    let mut limited = Command::new("sh");
    limited.args(["-c", "ulimit -n 64 && exec \"$@\"", "sh", LINKSHIFT]);
    let output = run(limited, &project, &format!("{EXTERNAL} --external-per-host 200"));
    assert_findings(&output, 0, &[]);
    assert_eq!(server.take_log().len(), 300);
}

#[test]
fn dropping_one_external_rule_leaves_the_others_on() {
    let server = server();
    let project = project(["/gone", "/ok#b"].map(|path| server.url(path)));
    let options = format!("{EXTERNAL} --external-anchors --allow dead-external");
    assert_findings(&check(&project, &options), 1, &["2 error missing-anchor"]);
}
