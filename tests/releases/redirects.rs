//! `linkshift redirects`.

use crate::common::{SERVERS, Scratch};
use crate::{about, releases};

const WRITE: &str = "redirects site --previous old --base-url /docs/ --write";

/// Two releases between which each of these pages has moved.
fn moved(pages: &[(&str, &str)]) -> Scratch {
    let site = releases(&[], &[]);
    for (number, (from, to)) in pages.iter().enumerate() {
        let page = about(&format!("topic{number}"));
        site.write(&format!("old/{from}"), &page);
        site.write(&format!("site/{to}"), &page);
    }
    site
}

#[test]
fn on_every_host_the_check_passes_afterwards_and_a_second_run_adds_nothing() {
    // Windows allows no `:` in a name.
    let odd = if cfg!(windows) { "$x/index.html" } else { "$x:y/index.html" };
    let pages = [("a.html", "new/a.html"), ("faq/index.html", "help.html"), ("é.html", odd)];
    for server in SERVERS.into_iter().filter(|&server| server != "s3-cloudfront") {
        for form in ["", "--redirect-pages"] {
            if (server, form) == ("nginx", "") {
                continue;
            }
            let site = moved(&pages);
            let write = format!("{WRITE} --server {server} {form}");
            let run = site.run(&write);
            assert_eq!(run.status, 0, "{write}: {run:?}");
            let findings =
                site.findings(&format!("--previous old --base-url /docs/ --server {server}"));
            assert_eq!(findings, [""; 0], "{write}");
            assert!(site.run(&write).stderr.contains("every published URL is alive"));
        }
    }
}

#[test]
fn by_default_it_prints_and_lists_what_it_could_not_match() {
    let site = moved(&[("a.html", "b/index.html")]);
    site.write("old/gone.html", about("gone"));
    let run = site.run("redirects site --previous old --server netlify");
    assert_eq!((run.status, &*run.stdout), (1, "/a /b/ 301\n/a.html /b/ 301\n"));
    assert!(run.stderr.contains("no redirect from /gone.html: nothing new is plainly the same"));
    assert!(!site.path("site/_redirects").exists());
}

#[test]
fn rules_go_before_a_catch_all_and_replace_no_rule() {
    let site = moved(&[("a.html", "x.html"), ("b.html", "y.html")]);
    site.write("site/_redirects", "\u{feff}/docs/b.html /docs/ 410\r\n/* /docs/index.html 200");
    let run = site.run(WRITE);
    assert!(run.status == 1 && run.stderr.contains("a rule has this source already"), "{run:?}");
    assert_eq!(
        site.read("site/_redirects"),
        "\u{feff}/docs/a.html /docs/x.html 301\r\n/docs/b.html /docs/ 410\r\n/* /docs/index.html 200"
    );
}

#[test]
fn vercel_json_keeps_all_that_it_had() {
    let rule = r#"{"source": "/docs/a", "destination": "/docs/x", "permanent": true}"#;
    let other = r#"{"source": "/z", "destination": "/docs/"}"#;
    let cases = [
        ("{ ".to_owned(), format!("{{\n  \"redirects\": [\n    {rule}\n  ], ")),
        (r#"{"redirects": [], "#.to_owned(), format!("{{\"redirects\": [\n    {rule}], ")),
        (
            format!("{{\"redirects\": [{other}], "),
            format!("{{\"redirects\": [\n    {rule},{other}], "),
        ),
    ];
    for (before, after) in cases {
        let site = moved(&[("a.html", "x.html")]);
        site.write("vercel.json", before + "\"cleanUrls\": true}");
        let run = site.run(&format!("{WRITE} --server vercel --server-config vercel.json"));
        assert_eq!(run.status, 0, "{run:?}");
        assert_eq!(site.read("vercel.json"), after + "\"cleanUrls\": true}");
    }
}

#[test]
fn no_rule_is_pushed_past_the_hosts_limit() {
    let site = moved(&[("a.html", "x.html")]);
    let full: String = (0..1000).map(|number| format!("/docs/{number} /docs/ 301\n")).collect();
    site.write("site/_redirects", &full);
    let run = site.run(&format!("{WRITE} --server gitlab-pages"));
    assert!(run.status == 1 && run.stderr.contains("would drop other rules"), "{run:?}");
    assert_eq!(site.read("site/_redirects"), full);
}

#[test]
#[cfg_attr(windows, ignore = "Windows allows no `:` in a name")]
fn a_rule_never_takes_other_paths_with_it() {
    let site = moved(&[("faq/index.html", "help.html"), (":name/a.html", "x.html")]);
    site.write("site/faq/kept.png", "");
    for (server, path) in [("apache", "/faq/"), ("netlify", "/:name/a.html")] {
        let run = site.run(&format!("redirects site --previous old --server {server}"));
        assert!(run.stderr.contains(&format!("no redirect from {path} to")), "{run:?}");
        assert!(!run.stdout.contains(path), "{run:?}");
    }
}

#[test]
fn a_page_is_written_only_where_it_works_and_replaces_nothing() {
    let site = moved(&[("a.html", "a/index.html"), ("b/c.html", "x.html")]);
    site.write("site/b", "a file");
    let run = site.run(&format!("{WRITE} --server netlify --redirect-pages"));
    // Netlify prefers `a.html` to `a/`, so the page would lead back to itself by that URL.
    assert!(site.read("site/a.html").contains("url=a/index.html"));
    assert!(run.stderr.contains("/docs/b/c.html to /docs/x.html: a file is in the way"), "{run:?}");
    assert_eq!(site.read("site/b"), "a file");
}

#[test]
fn a_list_cannot_place_a_page_outside_the_site() {
    let site = releases(&[], &[("new.html", &about("kiln"))]);
    let line = r#"{"url":"a.html","file":"../out.html","title":"kiln","anchors":["kiln-1"]}"#;
    site.write("urls.jsonl", format!("{{\"linkshift_urls\":1}}\n{line}"));
    let run = site.run("redirects site --previous urls.jsonl --server s3 --write");
    assert!(run.status == 1 && run.stderr.contains("in the way"), "{run:?}");
    assert!(!site.path("out.html").exists());
}

#[test]
fn nothing_is_written_on_a_guess_or_for_a_found_configuration() {
    let site = moved(&[("a.html", "x.html")]);
    assert_eq!(site.run(&format!("{WRITE} --server nginx")).status, 2);
    site.write("site/index.html", "<link rel=canonical href=https://a.example/docs/>");
    let run = site.run("redirects site --previous old --write");
    assert!(run.status == 2 && run.stderr.contains("--base-url"), "{run:?}");
    site.write("linkshift.toml", "write = true");
    assert_eq!(site.run("redirects site --previous old --base-url /").status, 2);
    assert!(!site.path("site/a.html").exists());
}
