//! What a move does to a web manifest, and to the links whose targets stay behind.

use crate::common::Scratch;
use crate::{expect, expect_texts};

const TO_ANOTHER_ORIGIN: &str = "--base-url http://a.example/docs/ --move-to https://b.example/";

#[test]
fn a_manifest_moves_whole_but_keeps_its_id() {
    let manifest = |top: &str| {
        r#"{"id":"/old/","scope":"@","start_url":"@","share_target":{"action":"@s"},
            "file_handlers":[{"action":"@f"}],"protocol_handlers":[{"url":"@?u=%s"}]}"#
            .replace('@', top)
    };
    expect_texts(
        "--base-url /old/ --move-to /new/",
        &[("index.html", "", ""), ("a.webmanifest", &manifest("/old/"), &manifest("/new/"))],
    );
    let whole_host = r#"{"scope":"/"}"#;
    expect_texts(
        TO_ANOTHER_ORIGIN,
        &[("index.html", "", ""), ("a.webmanifest", whole_host, whole_host)],
    );
}

#[test]
fn a_link_that_the_move_breaks_from_outside_is_named() {
    for (page, is_left, cause) in [
        ("<svg><use href='/icons.svg#a'/></svg>", true, "block them on another origin"),
        ("<svg><use href='http://a.example/i.svg#a'/></svg>", true, "block them on another origin"),
        ("<style>@font-face{src:url(/f.woff2)}</style>", false, "CORS"),
        ("<script src=/a.js integrity=sha256-AAAA></script>", false, "CORS"),
        ("<script src=/a.js></script>", false, "once the page is on https:"),
        ("<script src=http://c.example/a.js></script>", true, "once the page is on https:"),
        ("<a href=https://b.example/gone.html>", true, "lead into it at the new base URL"),
        ("<meta http-equiv=refresh content=0;url=https://b.example/>", true, "lead into it"),
    ] {
        let scratch = Scratch::with(&[("index.html", page)]);
        let run = expect(1, &scratch, &format!("rewrite site {TO_ANOTHER_ORIGIN} --out out"));
        assert!(run.stdout.contains(cause), "{page}\n{}", run.stdout);
        assert_eq!(scratch.read("out/index.html") == page, is_left, "{page}");
    }
}

#[test]
fn a_sprite_may_move_with_the_site_or_stay_on_its_origin() {
    let page = |link| format!("<svg><use href='{link}#a'/></svg>");
    expect_texts(TO_ANOTHER_ORIGIN, &[("index.html", &page("/docs/i.svg"), &page("/i.svg"))]);
    expect_texts(
        "--base-url https://a.example/docs/ --move-to /v2/docs/",
        &[("index.html", &page("../i.svg"), &page("https://a.example/i.svg"))],
    );
}

#[test]
fn a_policy_that_allows_the_site_only_at_its_old_address_is_named() {
    for (policy, status) in [
        ("img-src a.example", 1),
        ("default-src 'self'; script-src http://a.example/docs/js/", 1),
        ("img-src 'self' a.example", 0),
        ("img-src a.example *.example", 0),
        ("img-src a.example/other/ c.example", 0),
    ] {
        let escaped = policy.replace('\'', "&#39;");
        for file in [
            ("a.html", format!("<meta content='{escaped}' http-equiv=content-security-policy>")),
            ("_headers", format!("/*\n  Content-Security-Policy: {policy}\n")),
        ] {
            let prose = format!("<p>Content-Security-Policy: {policy}</p>");
            let scratch = Scratch::with(&[("index.html", &prose), (file.0, &file.1)]);
            let run =
                expect(status, &scratch, &format!("rewrite site {TO_ANOTHER_ORIGIN} --out out"));
            assert_eq!(run.stdout.contains(file.0), status == 1, "{}", run.stdout);
        }
    }
}

#[test]
fn a_file_that_stays_behind_is_named_if_a_policy_allowed_it_only_as_self() {
    let (image, script) = ("<img src=/shared/a.png>", "<script src=/shared/a.js></script>");
    for (policy, element, status) in [
        ("default-src 'self'", image, 1),
        ("default-src *; script-src 'self'", script, 1),
        ("img-src 'self'", "<link rel=stylesheet href=s.css>", 1),
        ("default-src 'self'; img-src 'self' a.example/shared/", image, 0),
        ("default-src 'self'; img-src *", image, 0),
        ("script-src 'self'", image, 0),
        ("script-src 'self' 'nonce-a'", script, 0),
        ("default-src 'none'", image, 0),
        ("default-src 'self'", "<a href=/shared/>", 0),
    ] {
        let meta = format!("<meta http-equiv=Content-Security-Policy content=\"{policy}\">");
        let headers = format!("/*\n  Content-Security-Policy: {policy}\n");
        for (meta, headers) in [(&*meta, ""), ("", &*headers)] {
            let page = format!("{meta}{element}");
            let sheet = if element.contains("s.css") { "a{b:url(/shared/a.png)}" } else { "" };
            let scratch =
                Scratch::with(&[("index.html", &page), ("_headers", headers), ("s.css", sheet)]);
            let to = "--base-url https://a.example/docs/ --move-to https://b.example/";
            let run = expect(status, &scratch, &format!("rewrite site {to} --out out"));
            assert_eq!(run.stdout.contains("Policy does not allow"), status == 1, "{run:?}");
        }
    }
}
