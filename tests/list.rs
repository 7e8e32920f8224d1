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
        "site/p.html:1:9\tq.html\t/q.html\nsite/p.html:1:28\t#f\t/p.html#f\n"
    );
    assert_eq!(
        site.run("list site/s.css --base-url /d/a.css").stdout,
        "site/s.css:1:10\tb.css\t/d/b.css\n"
    );
    let input = File::open(site.path("site/p.html")).unwrap();
    let piped: Run = linkshift()
        .args(["list", "-", "--base-url", "https://a.example/d/p?q"])
        .stdin(input)
        .output()
        .unwrap()
        .into();
    assert_eq!(
        piped.stdout,
        "-:1:9\tq.html\thttps://a.example/d/q.html\n-:1:28\t#f\thttps://a.example/d/p?q#f\n"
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
