//! A newcomer's likely slips each get one sentence that says what to do.

mod common;

use common::Scratch;

#[track_caller]
fn assert_advice(scratch: &Scratch, args: &str, advice: &str) {
    let run = scratch.run(args);
    assert_eq!((run.status, run.stderr.lines().count()), (2, 1), "{run:?}");
    assert!(run.stderr.contains(advice), "{}", run.stderr);
}

#[test]
fn a_url_or_a_file_in_place_of_the_folder() {
    let site = Scratch::with(&[("index.html", "<a href=gone>"), ("a.html", "")]);
    assert_advice(&site, "check https://example.org/docs/", "give its URL with --base-url");
    assert_advice(&site, "check site/a.html", "`linkshift check site --only a.html`");
    assert_eq!(site.run("check site --only a.html").status, 0);
    assert_advice(&site, "check absent", "absent: cannot read");
}

#[test]
fn a_folder_of_unbuilt_sources() {
    let mkdocs = Scratch::with(&[("mkdocs.yml", ""), ("docs/index.md", "")]);
    assert_advice(&mkdocs, "check site", "that MkDocs builds");
    assert_advice(&Scratch::with(&[("index.md", "")]), "check site", "build the site");

    let jekyll = Scratch::with(&[("_layouts/page.html", "<a href=/about/>")]);
    let first_line = jekyll.run("check site").stdout.lines().next().unwrap().to_owned();
    assert!(first_line.starts_with("hint: ") && first_line.ends_with("_site"), "{first_line}");
}

#[test]
fn a_flag_of_another_checker() {
    let site = Scratch::with(&[("index.html", "")]);
    assert_advice(&site, "check site --offline", "unless you give --external");
    assert_advice(&site, "--offline site", "unless you give --external");
    assert_advice(&site, "check site --root-dir=site", "--root-dir is not needed");
    assert!(site.run("check site --frobnicate").stderr.contains("unexpected argument"));
}
