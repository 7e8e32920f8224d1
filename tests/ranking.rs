//! What a report puts first, what it takes for one cause, and how it explains a finding.

mod common;

use common::Scratch;

fn headings(site: &Scratch) -> Vec<String> {
    let text = site.run("check site").stdout;
    let headings = text.lines().filter_map(|line| line.split_once("]: "));
    headings.map(|(_, heading)| heading.to_owned()).collect()
}

#[test]
fn readers_come_before_crawlers() {
    let page = "<link rel=alternate href=feed><link rel=alternate href=feed><a href=gone>";
    assert_eq!(
        headings(&Scratch::with(&[("index.html", page)])),
        ["gone does not exist", "feed does not exist (2 times in 1 file)"]
    );
}

#[test]
fn one_fault_in_many_versions_is_one_cause() {
    let page = "<a href=#gone></a>";
    let paths = ["1.0/a.html", "latest/a.html", "v2/a.html", "v2/b.html", "blog/a.html"];
    assert_eq!(
        headings(&Scratch::with(&paths.map(|path| (path, page)))),
        [
            "*/a.html has no anchor #gone (3 times in 3 files, across 3 version folders)",
            "blog/a.html has no anchor #gone",
            "v2/b.html has no anchor #gone",
        ]
    );
}

#[test]
fn the_files_of_an_absent_folder_are_one_cause() {
    let page = "<img src=img/1.png><img src=img/big/2.png><img src=js/3.js><a href=4><a href=5>";
    assert_eq!(
        headings(&Scratch::with(&[("index.html", page)])),
        [
            "the folder img/ does not exist (2 times in 1 file)",
            "js/3.js does not exist",
            "4 does not exist",
            "5 does not exist",
        ]
    );
}

#[test]
fn many_resources_that_one_folder_lacks_are_one_cause() {
    let headings = |count| {
        let page: String = (0..count).map(|it| format!("<img src=img/{it}.png>")).collect();
        headings(&Scratch::with(&[("index.html", &page), ("img/a.png", "")]))
    };
    assert_eq!(headings(9).len(), 9);
    assert_eq!(headings(10), ["many files are missing from the folder img/ (10 times in 1 file)"]);
}

#[test]
fn error_pages_that_are_never_sent_come_last_as_one_cause() {
    let page = "<img src=/1.png><img src=/2.png>";
    let site = Scratch::with(&[("1.0/404.html", page), ("index.html", "<form action=find>")]);
    assert_eq!(
        headings(&site),
        [
            "find does not exist; the form may be meant for an endpoint of the server",
            "links in error pages that the host does not send (2 times in 1 file)",
        ]
    );
}

#[test]
fn a_base_is_named_where_it_is_the_cause() {
    let page = "<base href=/><a id=x href=#x></a><img src=i.png><img src=gone.png>";
    let site = Scratch::with(&[("index.html", ""), ("a/p.html", page), ("a/i.png", "")]);
    assert_eq!(
        headings(&site),
        [
            r#"index.html has no anchor #x; the link would work without the page's <base href="/">"#,
            r#"i.png does not exist; the link would work without the page's <base href="/">"#,
            "gone.png does not exist",
        ]
    );
}

#[test]
fn a_guess_is_a_question() {
    let page = "<a href=abuot.html></a><a href=About.html></a>";
    let text = Scratch::with(&[("index.html", page), ("about.html", "")]).run("check site").stdout;
    assert!(text.contains("abuot.html  in <a href>\n"), "{text}");
    assert_eq!(text.matches("did you mean  about.html").count(), 1, "{text}");
    assert_eq!(text.matches("change to     about.html").count(), 1, "{text}");
}

#[test]
fn an_ignore_can_match_the_element_and_attribute_that_a_finding_shows() {
    let page = "<img src=1 srcset=2><area href=z.html#3><style>@import '4'</style>";
    let site = Scratch::with(&[("a.html", page), ("z.html", "")]);
    let holders = || -> Vec<_> {
        let report = site.report("--jobs 1");
        let findings = report["findings"].as_array().unwrap().iter();
        findings
            .map(|it| format!("{} {}", it["element"], it["attribute"]).replace('"', ""))
            .collect()
    };
    assert_eq!(holders(), ["img src", "img srcset", "area href", "style null"]);
    site.write(
        "linkshift.toml",
        r#"ignore = [{ attribute = "srcset" }, { element = "AREA", rule = "missing-anchor" },
            { element = "a", target = "1" }]"#,
    );
    assert_eq!(holders(), ["img src", "style null"]);
    assert!(site.run("check site").stdout.contains("matches no finding: target `1`, element `a`"));
}

#[test]
fn a_cause_that_is_also_outside_version_folders_is_not_counted_by_them() {
    let paths = ["blog/1.0/a.html", "blog/2.0/a.html", "index.html"];
    let site = Scratch::with(&paths.map(|path| (path, "<img src=/gone.png>")));
    assert_eq!(headings(&site), ["gone.png does not exist (3 times in 3 files)"]);
}
