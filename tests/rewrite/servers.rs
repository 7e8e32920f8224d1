//! `--move-to-server`: links are respelled so that they reach the same files.

use crate::common::Scratch;
use crate::{expect, expect_texts};

/// Moves a small site whose top page has `links`, and checks it on the new server.
#[track_caller]
fn expect_respelled(from: &str, to: &str, redirects: &str, links: &[(&str, &str)]) {
    let anchor = |link| format!("<a href=\"{link}\"></a>\n");
    let (old, new): (String, String) =
        links.iter().map(|&(old, new)| (anchor(old), anchor(new))).unzip();
    let scratch = Scratch::with(&[
        ("index.html", &old),
        ("about.html", "<h1 id=team><h2 id=x>"),
        ("guide/index.html", "<img src=i.png>"),
        ("guide/i.png", ""),
        ("_redirects", redirects),
    ]);
    let home = "--base-url https://a.example/";
    expect(0, &scratch, &format!("check site {home} --server {from}"));
    expect(
        0,
        &scratch,
        &format!("rewrite site {home} --server {from} --move-to-server {to} --out out"),
    );
    assert_eq!(scratch.read("out/index.html"), new);
    expect(0, &scratch, &format!("check out {home} --server {to}"));
}

#[test]
fn github_pages_to_s3() {
    let links = [
        ("/about?q#team", "/about.html?q#team"),
        ("about", "about.html"),
        ("https://a.example/about", "https://a.example/about.html"),
        ("guide/", "guide/"),
    ];
    expect_respelled("github-pages", "s3", "", &links);
}

#[test]
fn anything_to_a_folder_on_disk() {
    let links = [
        ("/", "index.html"),
        ("guide", "guide/index.html"),
        ("https://a.example/guide/?q", "guide/index.html?q"),
        ("/about.html#team", "about.html#team"),
        ("//cdn.example/a", "https://cdn.example/a"),
    ];
    for from in ["plain", "nginx", "apache", "github-pages", "netlify", "cloudflare-pages"] {
        expect_respelled(from, "file", "", &links);
    }
}

#[test]
fn vercel_gets_the_slash_that_keeps_relative_links_whole() {
    expect_respelled(
        "nginx",
        "vercel",
        "",
        &[("/guide", "/guide/"), ("guide/index.html", "guide/index.html")],
    );
    // No link opens the page at another depth afterwards, so it can take the style at once.
    expect_texts(
        "--move-to-server vercel --style relative",
        &[
            ("index.html", "<a href=/guide>", "<a href=guide/>"),
            ("guide/index.html", "<a href=/>", "<a href=../>"),
        ],
    );
}

#[test]
fn netlify_to_nginx_loses_no_link_with_its_rules_and_its_blindness_to_case() {
    expect_respelled(
        "netlify",
        "nginx",
        "/old /guide/ 301\n/team /about.html#team 301\n/chat https://chat.example/r?id=1 302\n/shop https://shop.example/ 302\n",
        &[
            ("/About.HTML", "/about.html"),
            ("/about", "/about.html"),
            ("/old?q", "/guide/?q"),
            ("/team#x", "/about.html#team"),
            ("/chat#top", "https://chat.example/r?id=1#top"),
            ("/shop?a=é", "https://shop.example/?a=é"),
        ],
    );
}

#[test]
fn what_only_names_a_base_still_reaches_its_page() {
    expect_texts(
        "--server github-pages --move-to-server s3",
        &[
            ("a.html", "<base href=/a><a href=#top>", "<base href=/a.html><a href=#top>"),
            ("b.html", "<base href=/b><a href=?q>", "<base href=/b><a href=b.html?q>"),
        ],
    );
}

#[test]
fn a_rule_that_both_servers_read_is_relied_on() {
    expect_respelled(
        "netlify",
        "cloudflare-pages",
        "/old /guide/ 301\n/a/b /about 200\n",
        &[("/old", "/old"), ("/a/b", "/a/b")],
    );
}

#[test]
fn a_link_that_no_spelling_keeps_is_named() {
    for (args, link) in [
        ("--server netlify --move-to-server nginx", "/app/route"),
        ("--base-url /p/ --move-to-server file", "/outside"),
        ("--server file --move-to-server nginx", "../outside"),
    ] {
        let page = format!("<a href={link}>");
        let scratch =
            Scratch::with(&[("index.html", &page), ("_redirects", "/* /index.html 200\n")]);
        let run = expect(1, &scratch, &format!("rewrite site {args} --out out"));
        assert!(run.stdout.contains(&format!("site/index.html:1:9  {link}")), "{}", run.stdout);
        assert_eq!(scratch.read("out/index.html"), page);
    }
}

#[test]
fn the_targets_of_rules_move_and_their_sources_are_named() {
    let run = expect_texts(
        "--base-url /p/ --move-to /q/ --style relative",
        &[("index.html", "", ""), ("_redirects", "/p/old /p/ 301\r\n", "/p/old /q/ 301\r\n")],
    );
    assert!(run.stdout.contains("_redirects: the sources of its rules"), "{}", run.stdout);
}

#[test]
fn rules_that_only_the_new_server_reads_must_work_there() {
    for (rules, status) in [("/old /a.html 301", 1), ("/v2/old /v2/a.html 301", 0)] {
        let scratch = Scratch::with(&[("a.html", ""), ("_redirects", rules)]);
        let args = "--server nginx --move-to-server netlify --move-to /v2/ --out out";
        let run = expect(status, &scratch, &format!("rewrite site {args}"));
        assert_eq!(run.stdout.contains("site/_redirects"), status == 1, "{}", run.stdout);
    }
}

#[test]
fn a_refresh_that_the_new_server_sends_back_to_its_page_is_named() {
    let scratch = Scratch::with(&[
        ("index.html", ""),
        ("a.html", "<meta http-equiv=refresh content=0;url=/a>"),
        ("vercel.json", r#"{"rewrites":[{"source":"/(.*)","destination":"/index.html"}]}"#),
    ]);
    let run =
        expect(1, &scratch, "rewrite site --server vercel --move-to-server github-pages --out out");
    assert!(run.stdout.contains("site/a.html:1:40  /a"), "{}", run.stdout);
}
