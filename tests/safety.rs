//! A check passes only a site that works, and its suggestions work wherever their page is served.

mod common;

use common::Scratch;

fn suggestions(site: &Scratch, options: &str) -> Vec<String> {
    let report = site.report(options);
    let findings = report["findings"].as_array().unwrap().iter();
    findings.map(|it| format!("{} {}", it["file"], it["suggestion"]).replace('"', "")).collect()
}

#[test]
fn a_suggestion_works_at_every_url_of_its_page() {
    let links = "<a href=https://a.example/about.html></a><img src=lgoo.png>";
    let site = Scratch::with(&[
        ("_redirects", "/docs/latest/* /v2/:splat 200"),
        ("index.html", "<a href=docs/latest/></a>"),
        ("v2/index.html", "<a href=q.html></a>"),
        ("v2/q.html", links),
        ("v2/logo.png", ""),
        ("plain/p.html", links),
        ("plain/logo.png", ""),
        ("about.html", ""),
    ]);
    assert_eq!(
        suggestions(&site, "--base-url https://a.example/"),
        [
            "plain/p.html ../about.html",
            "plain/p.html logo.png",
            "v2/q.html /about.html",
            "v2/q.html /v2/logo.png"
        ]
    );
}

#[test]
fn each_host_has_its_own_error_pages() {
    let page = "<link rel=stylesheet href=s.css>";
    let site = Scratch::with(&[("index.html", ""), ("fr/404.html", page), ("fr/s.css", "")]);
    assert_eq!(
        site.findings("--server cloudflare-pages"),
        ["warning error-page-relative fr/404.html s.css"]
    );
    assert!(site.findings("--server github-pages").is_empty());
}

#[test]
fn only_a_redirect_page_passes_its_anchors_on() {
    let away = "<meta http-equiv=refresh content='DELAY;url=https://login.example/'>";
    for (page, is_redirect_page) in [
        (away.replace("DELAY", "10"), true),
        (away.replace("DELAY", "11"), false),
        (format!("<noscript>{}</noscript>", away.replace("DELAY", "0")), false),
        ("<noscript><meta http-equiv=refresh content='0;url=to.html'></noscript>".into(), true),
        ("<meta http-equiv=refresh content='30;url=to.html'>".into(), false),
    ] {
        let files =
            [("a.html", "<a href=p.html#x></a>"), ("p.html", &page), ("to.html", "<p id=x>")];
        assert_eq!(Scratch::with(&files).findings("").is_empty(), is_redirect_page, "{page}");
    }
}

#[test]
fn a_slideshow_is_no_loop() {
    for (delay, loops) in [(30, 0), (3, 2)] {
        let slide = |to| format!("<meta http-equiv=refresh content='{delay};url={to}'>");
        let site = Scratch::with(&[("a.html", &slide("b.html")), ("b.html", &slide("a.html"))]);
        assert_eq!(site.findings("").len(), loops);
    }
}

#[test]
fn a_link_that_does_not_decode_names_the_encoding_and_hides_no_missing_file() {
    let site = Scratch::with(&[("grüße.png", ""), ("p.html", "<p id=é>")]);
    let page = b"<img src=gr\xfc\xdfe.png><a href=p.html#\xe9></a><a href=gone.html?\xe9></a>";
    site.write("site/index.html", page);
    assert_eq!(
        site.findings(""),
        [
            "warning malformed-link index.html gr\u{fffd}\u{fffd}e.png",
            "warning malformed-link index.html p.html#\u{fffd}",
            "error missing-target index.html gone.html?\u{fffd}",
        ]
    );
    assert!(site.run("check site").stdout.contains("encoding"));
    site.write("site/index.html", [b"<meta charset=windows-1252>", &page[..]].concat());
    assert_eq!(site.findings(""), ["error missing-target index.html gone.html?é"]);
}

#[test]
fn a_file_with_over_a_million_findings_is_refused_and_the_others_are_checked() {
    let flood = "a{b:url(x)}".repeat(1_000_001);
    let site = Scratch::with(&[("flood.css", &flood), ("index.html", "<img src=gone.png>")]);
    let run = site.run("check site");
    assert_eq!(run.status, 2);
    assert!(run.stderr.contains("flood.css") && run.stderr.contains("limit of 1000000"), "{run:?}");
    assert!(run.stdout.contains("gone.png"));
}
