//! No link becomes path-relative in a page that is served at several depths.

use super::{Scratch, expect};

const PAGE: &str = "<link rel=stylesheet href=/s.css>";

/// Whether `--style relative` leaves `page` as it is, in a site that has `others` too.
fn is_left(options: &str, page: &str, others: &[(&str, &str)]) -> bool {
    let site = Scratch::with(&[&[("s.css", ""), ("index.html", "")], others].concat());
    site.write(&format!("site/{page}"), PAGE);
    expect(0, &site, &format!("rewrite site --out out --style relative {options}"));
    site.read(&format!("out/{page}")) == PAGE
}

#[test]
fn error_pages_are_left() {
    for page in ["404.html", "50x.html", "200.html", "fr/404.html"] {
        assert!(is_left("", page, &[]), "{page}");
    }
    assert!(is_left("--server cloudflare-pages", "fr/404.html", &[]));
    assert!(is_left("--server github-pages --move-to-server cloudflare-pages", "fr/404.html", &[]));
    assert!(!is_left("--server github-pages", "fr/404.html", &[]));
    assert!(!is_left("", "fr/about.html", &[]));
}

#[test]
fn pages_behind_a_rule_are_left_whether_or_not_a_link_leads_there() {
    let behind = |rule, page| is_left("", page, &[("_redirects", rule)]);
    assert!(behind("/* /index.html 200", "index.html"));
    assert!(behind("/docs/latest/* /v2/:splat 200", "v2/deep/q.html"));
    assert!(behind("/* /v2/:splat 200", "v2/q.html"));
    assert!(!behind("/docs/latest/* /v2/:splat 200", "v1/q.html"));
    assert!(!behind("/docs/latest/* /v2/:splat 301", "v2/q.html"));
    assert!(!behind("/* /:splat.html 200", "v2/q.html"));
}

#[test]
fn a_page_two_hops_behind_a_slashless_directory_is_left() {
    let pages = [("index.html", "<a href=a></a>"), ("a/index.html", "<a href=a/b></a>")];
    assert!(is_left("--server vercel", "a/b/index.html", &pages));
    assert!(!is_left("--server nginx", "a/b/index.html", &pages));
}

#[test]
fn a_doubled_slash_at_the_top_is_no_other_depth() {
    let pages = [("a/p.html", "<a href=..//></a>"), ("index.html", "<a href=a/q.html></a>")];
    assert!(!is_left("", "a/q.html", &pages));
    assert!(is_left("", "a/q.html", &[("index.html", "<a href=a//q.html></a>")]));
}

#[test]
fn a_fix_keeps_such_a_page_root_relative() {
    let site = Scratch::with(&[
        ("_redirects", "/docs/latest/* /v2/:splat 200"),
        ("v2/q.html", "<img src=https://a.example/i.png>"),
        ("i.png", ""),
    ]);
    expect(0, &site, "check site --fix --base-url https://a.example/");
    assert_eq!(site.read("site/v2/q.html"), "<img src=/i.png>");
}
