//! `--map`, which carries URL prefixes elsewhere.

use crate::common::Scratch;
use crate::{expect, expect_refusal, expect_texts};

const AT: &str = "--base-url https://a.example/";
const TO_CDN: &str = "--base-url https://a.example/ --map /assets/=https://cdn.example/a/";

#[test]
fn the_longest_prefix_of_whole_segments_wins() {
    let maps = "--map /img=https://cdn.example/ --map /img/big/=/large/ --map /img/own/=/img/own/";
    let before = "<img src=img/a.png?v=1#x><img src=/img/big/b.png><img src=img/own/c.png>\
        <img src=img2/d.png><img src=//a.example/%69mg/e.png><a href=https://b.example/img/>";
    let after = "<img src=https://cdn.example/a.png?v=1#x><img src=/large/b.png><img src=img/own/c.png>\
        <img src=img2/d.png><img src=https://cdn.example/e.png><a href=https://b.example/img/>";
    expect_texts(&format!("{AT} {maps}"), &[("index.html", before, after)]);
}

#[test]
fn another_host_is_carried_with_no_base_url_and_can_come_home() {
    let maps = "--map https://old.example/=https://new.example/v/ --map https://lib.example/=/lib/";
    let before =
        "<img src=//old.example/a data-src=http://old.example/b><script src=https://lib.example/c>";
    let after =
        "<img src=https://new.example/v/a data-src=https://new.example/v/b><script src=/lib/c>";
    expect_texts(maps, &[("index.html", before, after)]);
}

#[test]
fn maps_go_together_with_a_move_and_with_aliases() {
    let options = "--base-url https://a.example/docs/ --alias https://www.a.example/docs/ \
        --move-to https://b.example/ --map /docs/img/=https://cdn.example/ --map /=https://c.example/";
    let before =
        "<img src=https://www.a.example/docs/img/a.png><a href=/docs/x.html></a><a href=/y>";
    let after =
        "<img src=https://cdn.example/a.png><a href=/x.html></a><a href=https://c.example/y>";
    expect_texts(options, &[("index.html", before, after), ("x.html", "", "")]);
}

#[test]
fn the_links_in_a_mapped_file_are_written_for_its_new_place() {
    let before = "a{background:url(i.png),url(../top.png),url(/assets/i.png)}";
    let after =
        "a{background:url(i.png),url(https://a.example/top.png),url(https://cdn.example/a/i.png)}";
    expect_texts(TO_CDN, &[("index.html", "", ""), ("assets/s.css", before, after)]);
}

#[test]
fn what_cannot_go_to_another_origin_is_named() {
    for (page, cause) in [
        ("<svg><use href='assets/icons.svg#a'/></svg>", "block them on another origin"),
        ("<script type=module src=assets/a.js></script>", "CORS"),
        ("<style>@font-face{src:url(/assets/f.woff2)}</style>", "CORS"),
        ("<meta http-equiv=Content-Security-Policy content=\"default-src 'self'\">", "Policy"),
    ] {
        let scratch = Scratch::with(&[("index.html", page)]);
        let run = expect(1, &scratch, &format!("rewrite site {TO_CDN} --out out"));
        assert!(run.stdout.contains(cause), "{page}\n{}", run.stdout);
    }
    let scratch = Scratch::with(&[("index.html", "<script src=a/b.js></script>")]);
    let run =
        expect(1, &scratch, &format!("rewrite site {AT} --map /a/=http://c.example/ --out o"));
    assert!(run.stdout.contains("over http:"), "{}", run.stdout);
}

#[test]
fn a_policy_that_allows_the_new_host_passes() {
    let page = "<meta http-equiv=Content-Security-Policy \
        content=\"script-src 'self'; img-src 'self' cdn.example\">";
    expect_texts(TO_CDN, &[("index.html", page, page)]);
}

#[test]
fn in_place_only_what_a_second_run_would_leave_alone() {
    let scratch = Scratch::with(&[("index.html", "<img src=https://old.example/a>")]);
    let in_place = |map| format!("rewrite site --in-place --map {map}");
    expect_refusal(&scratch, &in_place("https://old.example/=https://old.example/v2/"), "twice");
    expect_refusal(&scratch, &in_place("/img/=/images/"), "twice");
    expect(0, &scratch, &in_place("https://old.example/=https://new.example/"));
    assert_eq!(scratch.read("site/index.html"), "<img src=https://new.example/a>");
}

#[test]
fn a_map_that_is_not_two_urls_is_refused() {
    let scratch = Scratch::with(&[("index.html", "")]);
    for (map, cause) in [("/a/", "FROM=TO"), ("a/=/b/", "no scheme"), ("/a/=/b/?q", "no query")] {
        expect_refusal(&scratch, &format!("rewrite site --diff --map {map}"), cause);
    }
}
