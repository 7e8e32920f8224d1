//! What `check --previous` reports.

use crate::common::run;
use crate::{about, releases};

const NONE: [&str; 0] = [];

#[test]
fn pages_and_linked_downloads_count_but_assets_and_error_pages_do_not() {
    let home = "<a href=report.pdf></a><img src=a.png><script src=app.js></script>";
    let files = ["report.pdf", "unlinked.pdf", "a.png", "app.js", "404.html", "d/index.html"];
    let old = [&[("index.html", home)], &files.map(|name| (name, ""))[..]].concat();
    assert_eq!(
        releases(&old, &[]).findings("--previous old"),
        ["error removed-page d/index.html d/", "error removed-page report.pdf report.pdf"]
    );
}

#[test]
fn an_anchor_counts_if_it_is_a_headings_or_was_linked_to() {
    let page = "<section id=part><h2>A</h2></section><p id=cited><p id=unused><p id=é>\
        <a href=#term></a><dt id=term><span id=cb1-2><a href=#cb1-2></a>code</span><h2 id=kept>";
    let home = "<a href=a.html#cited></a><a href=a.html#%C3%A9></a>";
    let site = releases(&[("a.html", page), ("index.html", home)], &[("a.html", "<p id=kept>")]);
    let lost = ["part", "cited", "é", "term"];
    let expected = lost.map(|name| format!("warning removed-anchor a.html a.html#{name}"));
    assert_eq!(site.findings("--previous old"), expected);
}

#[test]
fn anchors_are_looked_for_behind_redirects() {
    let old = ["a.html", "b.html", "c.html"].map(|name| (name, "<h2 id=x></h2><h2 id=y></h2>"));
    let new = [
        ("_redirects", "/a.html /new.html\n/c.html /new.html#x"),
        ("b.html", "<meta http-equiv=refresh content='0;url=new.html'>"),
        ("new.html", "<h2 id=x>"),
    ];
    assert_eq!(
        releases(&old, &new).findings("--previous old"),
        ["warning removed-anchor a.html a.html#y", "warning removed-anchor b.html b.html#y"]
    );
}

#[test]
fn no_catch_all_and_no_broken_redirect_keeps_a_page_alive() {
    for rule in ["/* /index.html 200", "/* / 301", "/a.html /a.html 301", "/a.html /gone.html"] {
        let findings =
            releases(&[("a.html", "")], &[("_redirects", rule)]).findings("--previous old");
        assert!(findings.contains(&"error removed-page a.html a.html".into()), "{rule}");
    }
}

#[test]
fn a_page_is_asked_for_as_the_old_site_linked_to_it() {
    let old = [("index.html", "<a href=setup></a>"), ("setup.html", "")];
    let findings =
        |rule| releases(&old, &[("_redirects", rule)]).findings("--previous old --server netlify");
    assert_eq!(findings("/setup /"), NONE);
    assert_eq!(findings("/setup.html /"), ["error removed-page setup.html setup"]);
}

#[test]
fn a_redirect_that_is_dropped_is_a_removed_page() {
    let rules = "/older.html /a.html\n/kept /a.html\n/dead /gone\n/p/* /a.html";
    let new = [("a.html", ""), ("_redirects", "/kept /a.html")];
    let site = releases(&[("a.html", ""), ("_redirects", rules)], &new);
    assert_eq!(site.findings("--previous old"), ["error removed-page _redirects older.html"]);
}

#[test]
fn ignores_levels_and_baselines_apply() {
    let site = releases(&[("d/a.html", ""), ("b.html", "<h2 id=x>")], &[("b.html", "")]);
    for options in [
        "--ignore d/* --ignore b.html#x",
        "--allow removed-page,removed-anchor",
        "--exclude d --exclude b.html",
    ] {
        assert_eq!(site.findings(&format!("--previous old {options}")), NONE, "{options}");
    }
    assert_eq!(site.run("check site --previous old --warn removed-page").status, 0);
    assert_eq!(site.run("check site --previous old --write-baseline known.json").status, 0);
    assert_eq!(site.findings("--previous old --baseline known.json --deny removed-page"), NONE);
}

#[test]
fn every_format_points_into_the_old_build() {
    for format in ["text", "sarif", "github", "junit", "markdown", "html"] {
        let options = format!("--previous fixtures/releases/old --format {format}");
        let report = run(&format!("check fixtures/releases/new {options}"));
        assert_eq!(report.status, 1);
        for text in ["removed-page", "removed-anchor", "old/setup.html", "guide/install.html"] {
            assert!(report.stdout.contains(text), "{format} lacks {text}: {}", report.stdout);
        }
    }
}

#[test]
fn a_download_is_recognised_by_its_bytes() {
    let old =
        [("index.html", "<a href=a.pdf></a><a href=b.pdf></a>"), ("a.pdf", "1"), ("b.pdf", "2")];
    let site = releases(&old, &[("files/c.pdf", "1"), ("files/b.pdf", "3")]);
    let findings = &site.report("--previous old")["findings"];
    assert_eq!(findings[0]["suggestion"], "files/c.pdf");
    assert!(findings[1]["suggestion"].is_null());
}

#[test]
fn the_list_of_urls_stands_in_for_the_build() {
    let (kiln, home) = (about("kiln"), "<a href='a b.pdf'></a>");
    let old =
        [("index.html", home), ("a b.pdf", ""), ("k/index.html", &kiln), ("z.html", "<h2 id=x>")];
    let site = releases(&old, &[("moved.html", &kiln), ("z.html", "")]);
    assert_eq!(site.run("check old --write-urls urls.jsonl").status, 0);
    let expected = r#"{"linkshift_urls":1}
{"url":""}
{"url":"a%20b.pdf"}
{"url":"k/","title":"kiln","anchors":["kiln-1"]}
{"url":"z.html","anchors":["x"]}
"#;
    assert_eq!(site.read("urls.jsonl"), expected);
    assert_eq!(site.findings("--previous urls.jsonl"), site.findings("--previous old"));
    assert_eq!(site.report("--previous urls.jsonl")["findings"][1]["suggestion"], "moved.html");
}

#[test]
fn updating_the_list_forgets_no_url_that_a_reader_may_have() {
    let site = releases(&[("a.html", "")], &[("b.html", "")]);
    site.run("check old --write-urls urls.jsonl");
    let (before, update) =
        (site.read("urls.jsonl"), "--previous urls.jsonl --write-urls urls.jsonl");
    assert_eq!(site.run(&format!("check site {update}")).status, 1);
    assert_eq!(site.read("urls.jsonl"), before);

    site.write("site/_redirects", "/a.html /b.html");
    assert_eq!(site.run(&format!("check site {update}")).status, 0);
    site.write("site/_redirects", "");
    assert_eq!(site.findings("--previous urls.jsonl"), ["error removed-page a.html a.html"]);
}

#[test]
fn the_list_replaces_only_a_list_and_only_when_asked() {
    let site = releases(&[], &[]);
    site.write("notes.txt", "mine");
    for path in ["notes.txt", "old"] {
        assert_eq!(site.run(&format!("check site --write-urls {path}")).status, 2);
    }
    assert_eq!(site.read("notes.txt"), "mine");

    site.write("urls.jsonl", "<<<<<<< ours\n{\"linkshift_urls\":1}\n=======");
    assert_eq!(site.run("check site --write-urls urls.jsonl").status, 0);

    site.write("linkshift.toml", "write-urls = 'found.jsonl'");
    assert_eq!(site.run("check site").status, 2);
    assert!(!site.path("found.jsonl").exists());
}
