//! Trees on which a plain reading of the rules would raise a false alarm, or break a link unseen.

mod common;

use common::Scratch;

const NONE: [&str; 0] = [];

#[test]
fn a_page_that_a_rule_sends_at_any_depth_gets_no_path_relative_link() {
    let page = "<script src=https://a.example/a.js></script>";
    let site =
        Scratch::with(&[("index.html", page), ("a.js", ""), ("_redirects", "/* /index.html 200")]);
    site.run("rewrite site --base-url https://a.example/ --style relative --out out");
    site.run("check site --base-url https://a.example/ --fix");
    assert_eq!(
        [site.read("out/index.html"), site.read("site/index.html")],
        ["<script src=/a.js></script>"; 2]
    );
}

#[test]
fn a_fix_keeps_a_link_working_where_its_page_is_opened_without_the_slash() {
    let site = Scratch::with(&[
        ("index.html", "<a href=/d>"),
        ("d/index.html", "<img src=https://a.example/d/I.png>"),
        ("d/i.png", ""),
    ]);
    assert_eq!(
        site.run("check site --base-url https://a.example/ --server vercel --fix").status,
        0
    );
    assert_eq!(site.read("site/d/index.html"), "<img src=/d/i.png>");
}

#[test]
fn a_fix_of_the_case_is_followed_by_one_of_the_origin() {
    let site =
        Scratch::with(&[("index.html", "<a href=https://a.example/P.html>"), ("p.html", "")]);
    site.run("check site --base-url https://a.example/ --fix");
    assert_eq!(site.read("site/index.html"), "<a href=p.html>");
}

#[cfg(target_os = "linux")]
#[test]
fn a_fix_does_not_choose_between_two_cases() {
    let site =
        Scratch::with(&[("index.html", "<a href=Ab.html>"), ("ab.html", ""), ("AB.html", "")]);
    assert_eq!(site.findings("--fix"), ["error case-mismatch index.html Ab.html"]);
}

#[test]
fn a_url_in_a_custom_property_is_never_made_path_relative_or_rebased() {
    let site = Scratch::with(&[
        ("index.html", "<p style='--a:url(/i.png);--b:url(./i.png);background:url(/i.png)'>"),
        ("i.png", ""),
    ]);
    site.run("rewrite site --style relative --in-place");
    assert_eq!(
        site.read("site/index.html"),
        "<p style='--a:url(/i.png);--b:url(./i.png);background:url(i.png)'>"
    );
}

#[test]
fn a_move_that_breaks_a_redirect_rule_names_the_links_through_it() {
    for (rule, finding) in [
        ("/docs/old/* /docs/new/:splat", "missing-target"),
        ("/old/* /docs/new/:splat", "pinned-prefix"),
    ] {
        let site = Scratch::with(&[
            ("index.html", "<a href=old/p.html>"),
            ("new/p.html", ""),
            ("_redirects", rule),
        ]);
        let moved = "--base-url /docs/ --move-to /v2/";
        assert_eq!(site.findings(moved), [format!("moved error {finding} index.html old/p.html")]);
        let run = site.run(&format!("rewrite site {moved} --out out"));
        assert!(run.status == 1 && run.stdout.contains("index.html:1:9  old/p.html"), "{run:?}");
    }
}

#[test]
fn a_stray_canonical_link_does_not_set_the_address() {
    let (link, copy) =
        ("<a href=/p.html>", "<link rel=canonical href=https://b.example/@me/post/>");
    let cross_posted =
        Scratch::with(&[("index.html", link), ("p.html", link), ("post/index.html", copy)]);
    assert_eq!(cross_posted.findings(""), NONE);
    let top = "<link rel=canonical href=https://a.example/en/><a href=/en/>";
    assert_eq!(
        Scratch::with(&[("index.html", top), ("en/index.html", "")]).report("")["summary"]["base_url"],
        "/"
    );
}

#[test]
fn an_ignore_matches_the_file_that_a_link_reaches_and_an_exclude_may_start_at_the_root() {
    let site = Scratch::with(&[
        ("index.html", "<a href=d/#x></a><a href=d#x></a>"),
        ("d/index.html", "<img src=gone.png>"),
    ]);
    assert_eq!(site.findings("--ignore d/index.html#* --exclude /d/"), NONE);
}

#[test]
fn a_link_into_a_circle_of_stubs_never_reaches_a_page() {
    let stub = |to: &str| format!("<meta http-equiv=refresh content='0;url={to}'>");
    let site = Scratch::with(&[
        ("index.html", "<a href=a.html>"),
        ("a.html", &stub("b.html")),
        ("b.html", &stub("a.html")),
    ]);
    assert_eq!(site.findings("--exclude ?.html"), ["error redirect-loop index.html a.html"]);
}

#[test]
fn the_fragments_of_fonts_and_search_templates_are_no_anchors() {
    let search = "<OpenSearchDescription xmlns='http://a9.com/-/spec/opensearch/1.1/'><Url template='/#{searchTerms}'/></OpenSearchDescription>";
    let font = "<style>@font-face { src: url(f.svg#regular) format('svg') }</style>";
    assert_eq!(
        Scratch::with(&[("index.html", font), ("f.svg", ""), ("search.xml", search)]).findings(""),
        NONE
    );
}

#[test]
fn a_base_that_lacks_its_slash_is_the_one_error() {
    for base in ["/docs", "https://a.example/docs"] {
        let site = Scratch::with(&[
            (
                "index.html",
                &format!("<base href={base}><a href=p.html></a><a href=index.html></a>"),
            ),
            ("p.html", ""),
        ]);
        assert_eq!(
            site.findings("--base-url https://a.example/docs/"),
            [format!("error missing-prefix index.html {base}")]
        );
    }
}

#[test]
fn on_disk_the_error_page_is_a_page_like_any_other() {
    assert_eq!(
        Scratch::with(&[("404.html", "<img src=i.png>"), ("i.png", "")]).findings("--server file"),
        NONE
    );
}

#[test]
fn malformed_xml_that_an_edit_would_be_misread_in_is_left() {
    let page = r#"<html xmlns="http://www.w3.org/1999/xhtml"><a b"c="d" href="p.html"><i j"/><a href="q.html"/></html>"#;
    let site = Scratch::with(&[("index.xhtml", page)]);
    let run = site.run("rewrite site --style root-relative --base-url /it's/ --out out");
    let links = |dir: &str| {
        site.run(&format!("list {dir} --base-url /it's/"))
            .stdout
            .lines()
            .map(|line| line.rsplit('\t').next().unwrap().to_owned())
            .collect::<Vec<_>>()
    };
    assert!(run.stdout.contains("Malformed") && !links("site").is_empty(), "{run:?}");
    assert_eq!(links("out"), links("site"));
}

#[test]
fn an_element_inside_a_sitemaps_url_holds_no_link_of_its_own() {
    let sitemap = "<urlset><url><loc>/index<url><loc>/gone</loc></url>.html</loc></url></urlset>";
    let site = Scratch::with(&[("index.html", ""), ("sitemap.xml", sitemap)]);
    assert_eq!(site.findings("--allow relative-metadata"), NONE);
}
