//! A password in a link reaches no output.

mod common;

use common::Scratch;

fn site() -> Scratch {
    let long = format!("https://sam:hunter2{}@a.example/long.html", "x".repeat(500));
    let page = format!(
        "<a href='https://sam:hunter2@a.example/gone.html'></a>\
         <a href='https://sam:hunter2@a.example/Index.html#no'></a>\
         <a href='https://sam:hunter2@a.example/index.html'></a>\
         <a href='http://sam:hunter2@localhost/'></a>\
         <a href='https://sam:hunter2#1@b.example/'></a>\
         <a href='gone.html?next=ftp://sam:hunter2@b.example/'></a>\
         <a href='{long}'></a>"
    );
    let based = "<base href='//sam:hunter2@a.example/'><a href=gone.html></a>";
    Scratch::with(&[("index.html", &page), ("based.html", based)])
}

#[track_caller]
fn assert_masked(site: &Scratch, command: &str) {
    let run = site.run(&format!("{command} --base-url https://a.example/"));
    let said = run.stdout + &run.stderr;
    assert!(said.contains("sam:***@") && !said.contains("hunter2"), "{command}\n{said}");
}

#[test]
fn no_report_holds_a_password() {
    let site = site();
    for format in ["text", "json", "sarif", "github", "junit", "markdown", "html"] {
        assert_masked(
            &site,
            &format!("check site --all --move-to https://c.example/v2/ --format {format}"),
        );
    }
}

#[test]
fn no_list_holds_a_password() {
    let site = site();
    for format in ["text", "jsonl", "csv"] {
        assert_masked(&site, &format!("list site --format {format}"));
    }
}

#[test]
fn the_summary_of_a_rewrite_holds_no_password_and_the_pages_keep_theirs() {
    let site = site();
    assert_masked(&site, "rewrite site --move-to https://c.example/ --out out");
    assert!(site.read("out/index.html").contains("http://sam:hunter2@localhost/"));
}
