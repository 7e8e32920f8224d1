//! Which pages are loaded, and when a browser is offered.

use serde_json::json;

use crate::common::Scratch;

#[test]
#[ignore = "needs a browser"]
fn a_few_pages_stand_for_the_rest() {
    let with = |script| format!("<script src=/{script}.js></script>");
    let site = Scratch::with(&[
        ("index.html", "<a href=docs/c.html#gone></a>"),
        ("404.html", &with("lost")),
        ("plain.html", "<p>No script"),
        ("blog/a.html", &with("blog")),
        ("blog/b.html", &with("blog")),
        ("docs/a.html", &with("docs")),
        ("docs/c.html", &with("docs")),
        ("blog.js", ""),
        ("docs.js", ""),
        ("lost.js", ""),
    ]);
    let loaded = |options| site.report(options)["summary"]["browser"]["loaded_pages"].take();
    assert_eq!(loaded("--browser"), json!(["blog/a.html", "docs/c.html", "index.html"]));
    assert_eq!(loaded("--browser --browser-pages blog/*"), json!(["blog/a.html", "blog/b.html"]));
    assert!(site.run("check site --browser").stdout.contains("3 of 7 pages loaded in a browser"));
}

#[test]
#[ignore = "needs a browser"]
fn the_pages_are_capped_and_each_starts_afresh() {
    let script = "if (localStorage.seen || sessionStorage.seen || document.cookie) fetch('stale');
        localStorage.seen = sessionStorage.seen = document.cookie = 'seen=1'";
    let site = Scratch::with(&[]);
    for page in 0..15 {
        site.write(&format!("site/{page}.html"), format!("<script src={page}.js></script>"));
        site.write(&format!("site/{page}.js"), script);
    }
    let run = site.run("check site --browser");
    assert_eq!(run.status, 0, "{run:?}");
    assert!(
        run.stdout.contains("12 of 15 pages") && run.stdout.contains("passed over 3"),
        "{run:?}"
    );
}

#[test]
fn options_that_would_do_nothing_are_refused() {
    let site = Scratch::with(&[("index.html", "")]);
    for (options, reason) in [
        ("--browser --browser-pages blog/*", "`blog/*` matches no page"),
        ("--browser-pages index.html", "--browser-pages needs --browser"),
        ("--browser --browser-timeout 0", "must be more than 0"),
    ] {
        let run = site.run(&format!("check site {options}"));
        assert!(run.status == 2 && run.stderr.contains(reason), "{run:?}");
    }
}

#[test]
fn a_found_configuration_file_cannot_start_a_browser() {
    let site = Scratch::with(&[("index.html", "")]);
    for key in ["browser = true", "browser-path = 'site/index.html'"] {
        site.write("linkshift.toml", key);
        for command in ["check site", "rewrite site --style relative --out out"] {
            let run = site.run(command);
            assert!(run.status == 2 && run.stderr.contains("name it with --config"), "{run:?}");
        }
    }
}

#[test]
fn a_plain_check_offers_a_browser_once_where_it_would_help() {
    let offers = |files: &[(&str, &str)]| {
        let site = Scratch::with(files);
        site.write("site/app.js", "");
        let notes = site.report("")["notes"].to_string();
        notes.matches("--browser").count()
    };
    let shell = "<div id=root></div><script src=app.js></script>";
    let with_links = "<a href=index.html></a><script src=app.js></script>";
    let anchors: String = (0..10).map(|id| format!("<a href=#part-{id}></a>")).collect();
    let scripted_anchors = anchors.clone() + shell;
    assert_eq!(offers(&[("index.html", shell), ("a.html", shell)]), 1);
    assert_eq!(offers(&[("index.html", shell), ("a.html", with_links), ("b.html", with_links)]), 0);
    assert_eq!(offers(&[("index.html", with_links)]), 0);
    assert_eq!(offers(&[("index.html", &scripted_anchors), ("a.html", &scripted_anchors)]), 1);
    assert_eq!(offers(&[("index.html", &anchors)]), 0);
}
