//! `list`, `resolve` and `rules`.

mod common;

use std::fs::File;

use common::{Run, Scratch, linkshift, run};
use serde_json::{Value, json};

const COURSE: &str = "http://data.example.org:8080/comp348/";

#[test]
fn a_tree_is_listed_in_each_format() {
    for format in ["text", "jsonl", "csv"] {
        let listed = run(&format!("list fixtures/course --base-url {COURSE} --format {format}"));
        assert_eq!(listed.status, 0);
        insta::assert_snapshot!(format, listed.stdout);
    }
}

#[test]
fn a_file_or_standard_input_is_at_its_own_url() {
    let site = Scratch::with(&[
        ("p.html", "<a href=q.html></a><a href=#f></a>"),
        ("s.css", "@import 'b.css';"),
    ]);
    assert_eq!(
        site.run("list site/p.html").stdout,
        "site/p.html:1:9\tq.html\t/q.html\t\t\t\tunchecked\nsite/p.html:1:28\t#f\t/p.html#f\t\t\t\tunchecked\n"
    );
    assert_eq!(
        site.run("list site/s.css --base-url /d/a.css").stdout,
        "site/s.css:1:10\tb.css\t/d/b.css\t\t\t\tunchecked\n"
    );
    let input = File::open(site.path("site/p.html")).unwrap();
    let piped: Run = linkshift()
        .args(["list", "-", "--base-url", "https://a.example/d/p?q"])
        .stdin(input)
        .output()
        .unwrap()
        .into();
    assert_eq!(
        columns(&piped, &[0, 2]),
        ["-:1:9 https://a.example/d/q.html", "-:1:28 https://a.example/d/p?q#f"]
    );
}

#[test]
fn text_from_a_page_stays_text_in_lines_and_cells() {
    let site = Scratch::with(&[("index.html", "<a href='=cmd|x'></a><a href='a\x1b[2J\nb'></a>")]);
    let text = site.run("list site").stdout;
    assert!(text.lines().count() == 2 && !text.contains('\x1b'), "{text}");
    assert!(site.run("list site --format csv").stdout.contains(",'=cmd|x,"));
    assert!(!site.run("check site").stdout.contains('\x1b'));
}

#[test]
fn only_a_reference_with_no_path_keeps_the_bases_query() {
    let resolved = run(&format!(
        "resolve {COURSE}week3.html?topic=urls#refs week4.html /about/ ../images/logo.png #refs"
    ));
    let expected =
        ["comp348/week4.html", "about/", "images/logo.png", "comp348/week3.html?topic=urls#refs"];
    assert_eq!(
        resolved.stdout,
        expected.map(|path| format!("http://data.example.org:8080/{path}\n")).concat()
    );
}

#[test]
fn every_piece_of_a_url_is_given() {
    let resolved = run(
        "resolve https://a.example/ //sam:pw@b.example/p?topic=urls&a+b=%26#f mailto:sam@example.org,jo%20e@b?subject=x urn:isbn:0-596 http://[ --format json",
    );
    assert_eq!(resolved.status, 1);
    let pieces: Value = serde_json::from_str(&resolved.stdout).unwrap();
    let web = json!({
        "link": "//sam:pw@b.example/p?topic=urls&a+b=%26#f", "form": "scheme-relative",
        "resolved": "https://sam:pw@b.example/p?topic=urls&a+b=%26#f", "error": null, "opaque": false,
        "scheme": "https", "scheme_specific_part": "//sam:pw@b.example/p?topic=urls&a+b=%26",
        "authority": "sam:pw@b.example", "userinfo": "sam:pw", "host": "b.example", "port": 443,
        "path": "/p", "query": "topic=urls&a+b=%26", "fragment": "f",
        "query_pairs": [["topic", "urls"], ["a b", "&"]], "mailboxes": null,
    });
    assert_eq!(pieces[0], web);
    assert_eq!(
        pieces[1]["mailboxes"],
        json!([{"user": "sam", "host": "example.org"}, {"user": "jo e", "host": "b"}])
    );
    let urn =
        ["opaque", "scheme_specific_part", "authority", "path"].map(|key| pieces[2][key].clone());
    assert_eq!(urn, [json!(true), json!("isbn:0-596"), Value::Null, Value::Null]);
    assert_eq!(
        (&pieces[3]["resolved"], &pieces[3]["error"]),
        (&Value::Null, &json!("invalid IPv6 address"))
    );
}

#[test]
fn a_base_with_no_scheme_is_refused() {
    for base in ["localhost:8080/docs", "example.org/docs"] {
        let resolved = run(&format!("resolve {base} a"));
        assert!(
            resolved.status == 2 && resolved.stderr.contains("start with http://"),
            "{resolved:?}"
        );
    }
}

#[test]
fn every_rule_is_listed_and_explained() {
    let listed = run("rules").stdout;
    for rule in linkshift::Rule::ALL {
        assert!(listed.contains(rule.name()));
        assert!(run(&format!("rules {rule}")).stdout.contains(rule.explanation().remedy));
    }
    assert_eq!(run("rules no-such-rule").status, 2);
}

/// The given columns of each line, from 0, with spaces between.
fn columns(listed: &Run, wanted: &[usize]) -> Vec<String> {
    let select = |line: &str| {
        let cells: Vec<_> = line.split('\t').collect();
        wanted.iter().map(|&at| cells[at]).collect::<Vec<_>>().join(" ")
    };
    listed.stdout.lines().map(select).collect()
}

fn linked_site() -> Scratch {
    Scratch::with(&[
        (
            "index.html",
            "<a href=old#a></a><a href=d/#b></a><a href=gone></a><a href=https://b.example/></a>\
             <a href=d/#b data-linkshift-ignore></a><a href=mailto:a@b></a>",
        ),
        ("d/index.html", "<h1 id=a><a href=../d/#a></a><a href=//b.example></a><a href=/></a>"),
        ("_redirects", "/old /d/"),
    ])
}

#[test]
fn a_link_works_if_a_check_says_so() {
    let listed = linked_site().run("list site --server netlify --exclude d/* --exclude _redirects");
    assert_eq!(
        columns(&listed, &[1, 5, 6]),
        [
            "old#a d/index.html works",
            "d/#b d/index.html broken",
            "gone  broken",
            "https://b.example/  unchecked",
            "d/#b d/index.html unchecked",
            "mailto:a@b  unchecked",
        ]
    );
    assert_eq!(listed.status, 0);
}

#[test]
fn links_are_selected_by_scope_and_target() {
    let site = linked_site();
    let list = |options: &str| columns(&site.run(&format!("list {options}")), &[1]);
    assert_eq!(list("site --scope external"), ["//b.example", "https://b.example/"]);
    assert_eq!(list("site --scope external,opaque --unique"), ["//b.example", "mailto:a@b"]);
    assert_eq!(list("site/index.html --scope internal --unique"), ["old#a", "d/#b", "gone"]);
    assert_eq!(list("site --links-to ./d/index.html"), ["/d/", "../d/#a", "old#a", "d/#b", "d/#b"]);
    for refused in ["site --links-to d", "site/index.html --links-to a", "site --type css"] {
        let listed = site.run(&format!("list {refused}"));
        assert!(listed.status == 2 && listed.stdout.is_empty(), "{listed:?}");
    }
}

#[test]
fn the_text_of_a_link_stays_text_and_shows_no_password() {
    let page = "<a href=a>=\x1b[2J\thttps://sam:secret@a.example/</a>";
    let site = Scratch::with(&[("index.html", page)]);
    for format in ["text", "jsonl", "csv"] {
        let listed = site.run(&format!("list site --format {format}")).stdout;
        assert!(listed.contains("sam:***@") && !listed.contains('\x1b'), "{listed}");
    }
    assert!(site.run("list site --format csv").stdout.contains(",'="));
}

#[test]
fn the_markup_of_mails_counts_only_in_a_document_on_its_own() {
    let page = "<!--[if mso]><img src=a><![endif]--><v:fill src=b /><td background=c>";
    let site = Scratch::with(&[("index.html", page)]);
    assert_eq!(columns(&site.run("list site/index.html"), &[1]), ["a", "b", "c"]);
    assert_eq!((site.run("list site").stdout, site.run("check site").status), (String::new(), 0));
}

#[test]
fn a_link_that_a_check_only_warns_of_is_not_listed_as_broken() {
    let site = Scratch::with(&[("index.html", "<link rel=shortlink href=a><a href=b></a>")]);
    let listed = site.run("list site").stdout;
    let statuses: Vec<_> = listed.lines().filter_map(|line| line.rsplit('\t').next()).collect();
    assert_eq!(statuses, ["unchecked", "broken"]);
}
