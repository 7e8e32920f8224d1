//! A run with no option: the base URL and the host are inferred, and `init` records them.

mod common;

use common::Scratch;

const CNAME: (&str, &str) = ("CNAME", "docs.a.example\n");
const HOME: (&str, &str) = ("index.html", "");

/// The base URL and the server, each with its source.
fn inferred(files: &[(&str, &str)], args: &str) -> String {
    let summary = &Scratch::with(files).report(args)["summary"];
    let keys = ["base_url", "base_url_source", "server", "server_source"];
    keys.map(|key| summary[key].as_str().unwrap()).join(" ")
}

fn texts(scratch: &Scratch, list: &str, args: &str) -> String {
    let texts: Vec<String> = serde_json::from_value(scratch.report(args)[list].take()).unwrap();
    texts.join("\n")
}

fn canonical(url: &str) -> String {
    format!("<link rel=canonical href={url}>")
}

#[test]
fn the_host_follows_from_the_domain_then_its_own_file_then_cname() {
    for (files, args, expected) in [
        (&[][..], "", "github-pages cname"),
        (&["_redirects"], "", "plain default"),
        (&["_headers"], "", "plain default"),
        (&["netlify.toml", "_redirects"], "", "netlify netlify.toml"),
        (&[".htaccess"], "", "apache .htaccess"),
        (&[".htaccess", "netlify.toml"], "", "plain default"),
        (&["netlify.toml"], "--base-url https://sam.gitlab.io/", "gitlab-pages domain"),
        (&[], "--base-url https://p.readthedocs.io/en/v1/", "read-the-docs domain"),
        (&[], "--base-url https://notgithub.io/", "plain default"),
        (&[], "--base-url http://docs.a.example/", "github-pages cname"),
        (&[], "--server plain", "plain given"),
        (&[], "--server plain --base-url https://sam.github.io/", "plain given"),
    ] {
        let files: Vec<_> = files.iter().map(|&name| (name, "")).chain([HOME, CNAME]).collect();
        let found = inferred(&files, args);
        assert!(found.ends_with(expected), "{files:?} {args}: {found}");
    }
}

#[test]
fn the_library_infers_a_host_only_for_the_default_profile() {
    let scratch = Scratch::with(&[HOME, CNAME]);
    let mut options = linkshift::CheckOptions::default();
    let server =
        |options: &_| linkshift::check(scratch.path("site"), options).unwrap().summary.server;
    assert_eq!(server(&options), "github-pages");
    options.site.server = "plain".parse().unwrap();
    assert_eq!(server(&options), "plain");
    assert_eq!(options.site.server, linkshift::Profile::default());
}

#[test]
fn an_inferred_host_stays_behind_in_a_move_to_another_hosts_domain() {
    let scratch = Scratch::with(&[("index.html", "<a href=p></a>"), ("p.html", ""), CNAME]);
    assert_eq!(scratch.findings("--move-to https://b.example/"), [""; 0]);
    assert_eq!(
        scratch.findings("--move-to https://b.vercel.app/"),
        ["moved error missing-target index.html p"]
    );
}

#[test]
fn cname_is_weighed_against_the_pages() {
    for (stated, other_file, expected, conflict) in [
        ("https://sam.github.io/p/", "x", "https://docs.a.example/ cname", None),
        ("http://docs.a.example/", "x", "https://docs.a.example/ cname", None),
        ("https://b.example/", "x", "https://docs.a.example/ cname", Some("https://b.example/")),
        (
            "https://b.example/",
            "_headers",
            "https://b.example/ canonical",
            Some("https://docs.a.example/"),
        ),
        (
            "https://docs.a.example/p/",
            "x",
            "https://docs.a.example/p/ canonical",
            Some("https://docs.a.example/"),
        ),
    ] {
        let files = [("index.html", &*canonical(stated)), CNAME, (other_file, "")];
        assert!(inferred(&files, "").starts_with(expected), "{stated} {other_file}");
        let scratch = Scratch::with(&files);
        let notes = texts(&scratch, "notes", "");
        match conflict {
            Some(url) => {
                assert!(notes.contains(&format!("add --base-url {url},")), "{notes}");
                assert_eq!(texts(&scratch, "notes", &format!("--alias {url}")), "");
            }
            None => assert_eq!(notes, ""),
        }
    }
    let scratch = Scratch::with(&[HOME, ("CNAME", "")]);
    assert!(texts(&scratch, "notes", "").contains("the CNAME file was ignored"));
}

#[test]
fn a_stated_url_is_corrected_or_passed_over() {
    let address = |url| inferred(&[("index.html", &canonical(url))], "");
    assert_eq!(
        address("http://sam.github.io/p/"),
        "https://sam.github.io/p/ canonical github-pages domain"
    );
    assert_eq!(address("https://github.com/sam/p"), "/ unstated plain default");
}

#[test]
fn a_feed_counts_only_if_its_items_are_pages_of_the_site() {
    let address = |items: [&str; 2]| {
        let items = items.map(|url| format!("<item><link>{url}</link></item>")).concat();
        let feed = format!("<rss><channel>{items}</channel></rss>");
        inferred(&[HOME, ("a/index.html", ""), ("b.html", ""), ("blog/feed.xml", &feed)], "")
    };
    assert!(
        address(["https://a.example/x/a/", "https://a.example/x/b"])
            .starts_with("https://a.example/x/ feed")
    );
    assert!(address(["https://b.example/", "https://b.example/post/"]).starts_with("/ unstated"));
}

#[test]
fn a_prefix_is_used_only_where_the_pages_leave_no_doubt() {
    for (page, expected) in [
        ("<base href=/app/><script src=a.js></script>", "/app/ base-element"),
        ("<base href=/app><script src=a.js></script>", "/ unstated"),
        ("<base href=/app/><script src=gone.js></script>", "/ unstated"),
        ("<base href=/lib/><script src=b.js></script>", "/ unstated"),
        ("<base href=https://cdn.example/app/><script src=a.js></script>", "/ unstated"),
        (
            "<script src=/x/y/a.js></script><script src=/x/y/lib/b.js></script>",
            "/x/y/ root-relative-links",
        ),
        ("<script src=/x/a.js></script>", "/ unstated"),
        ("<a href=/x/></a><a href=/y/></a>", "/ unstated"),
        ("<a href=/x/a.js></a><a href=/x/lib/b.js></a><a href=/a.js></a>", "/ unstated"),
    ] {
        let found = inferred(&[("index.html", page), ("a.js", ""), ("lib/b.js", "")], "");
        assert!(found.starts_with(expected), "{page}: {found}");
    }
}

#[test]
fn each_version_folder_has_its_own_base_url() {
    let page = canonical("https://a.example/p/latest/");
    let scratch = Scratch::with(&[
        ("1.0/index.html", &page),
        ("2.0/index.html", &page),
        ("latest/index.html", &page),
    ]);
    for (dir, url) in [("site", "p/"), ("site/1.0", "p/1.0/"), ("site/latest", "p/latest/")] {
        let heading = format!("Checking {dir} at https://a.example/{url} (");
        let report = scratch.run(&format!("check {dir}")).stdout;
        assert!(report.starts_with(&heading), "{report}");
    }
}

#[test]
fn a_weak_sign_gives_a_hint_for_one_error_and_hides_no_other() {
    let links: String = (0..9).map(|n| format!("<a href=gone{n}.html></a>")).collect();
    let scratch =
        Scratch::with(&[("index.html", &format!("<a href=p></a>{links}")), ("p.html", "")]);
    assert_eq!(texts(&scratch, "hints", ""), "");
    scratch.write("site/.nojekyll", "");
    let report = scratch.run("check site").stdout;
    assert!(report.starts_with("hint: try --server github-pages: the site has a .nojekyll file"));
    assert!(report.contains("gone8.html"), "{report}");
    assert_eq!(texts(&scratch, "hints", "--server plain"), "");
}

#[test]
fn with_no_origin_the_report_says_what_is_unchecked() {
    let others = "<a href=https://b.example/x></a><a href=https://b.example/x#y></a><a href=http://c.example/>";
    let scratch = Scratch::with(&[("index.html", others), ("p.html", ""), ("q.html", "")]);
    assert!(texts(&scratch, "notes", "").contains("b.example has the most links (2 of 3)"));
    assert_eq!(texts(&scratch, "hints", ""), "");
    assert_eq!(texts(&scratch, "notes", "--base-url /"), "");

    scratch.write(
        "site/p.html",
        "<a href=https://a.example/d/p.html></a><a href=https://a.example/d/q></a>",
    );
    assert!(texts(&scratch, "hints", "").starts_with("try --base-url https://a.example/d/:"));
}

#[test]
fn the_most_linked_host_is_named_without_its_password() {
    let page = "<a href=https://sam:secret@b.example/></a><a href=https://github.com/a></a><a href=https://github.com/b>";
    let notes = texts(&Scratch::with(&[("index.html", page)]), "notes", "");
    assert!(notes.contains(" b.example has") && !notes.contains("secret"), "{notes}");
}

#[test]
fn a_link_to_the_repository_suggests_the_domain_of_a_project_site() {
    for (repository, is_hinted) in [("app", true), ("other", false)] {
        let page = format!(
            "<base href=/app/><script src=a.js></script><a href=https://github.com/Sam/{repository}>"
        );
        let hints = texts(&Scratch::with(&[("index.html", &page), ("a.js", "")]), "hints", "");
        assert_eq!(hints.starts_with("try --base-url https://sam.github.io/app/:"), is_hinted);
    }
}

#[test]
fn a_feed_whose_items_are_mostly_gone_still_gives_the_base_url() {
    let items = ["a", "b", "c", "d", "e"]
        .map(|it| format!("<item><link>https://a.example/{it}/</link></item>"));
    let feed = format!("<rss><channel>{}</channel></rss>", items.concat());
    let files = [HOME, ("a/index.html", ""), ("b/index.html", ""), ("rss.xml", &feed)];
    assert_eq!(Scratch::with(&files).findings("").len(), 3);

    let feed = feed.replace("<channel>", "<channel><link>https://a.example</link>");
    let page = "<meta property=og:image content=https://a.example/i.png>";
    let files = [("index.html", page), ("p.html", page), ("i.png", ""), ("rss.xml", &feed)];
    assert_eq!(Scratch::with(&files).findings("").len(), 5);
    assert_eq!(Scratch::with(&[HOME, ("rss.xml", &feed)]).findings("").len(), 0);
}

#[test]
fn links_to_a_missing_directory_are_no_sign_of_a_prefix() {
    let scratch = Scratch::with(&[("index.html", "<a href=/old/></a><a href=/old/></a>")]);
    assert_eq!(texts(&scratch, "hints", ""), "");
}

#[test]
fn every_format_says_what_was_inferred() {
    let scratch =
        Scratch::with(&[("index.html", &canonical("https://a.example/")), ("netlify.toml", "")]);
    for format in ["text", "sarif", "github", "junit", "markdown", "html"] {
        let report = scratch.run(&format!("check site --format {format}")).stdout;
        for words in ["inferred from canonical links", "inferred from netlify.toml"] {
            assert!(report.contains(words), "{format}: {report}");
        }
    }
}

#[test]
fn nothing_changes_on_the_strength_of_an_inferred_host() {
    let scratch = Scratch::with(&[
        ("index.html", "<a href=About></a><img src=I.png>"),
        ("about.html", ""),
        ("i.png", ""),
    ]);
    let at = "site --base-url https://sam.github.io/";
    let refused = scratch.run(&format!("rewrite {at} --style absolute --in-place"));
    assert!(
        refused.status == 2 && refused.stderr.contains("add --server github-pages"),
        "{refused:?}"
    );

    assert!(scratch.run(&format!("check {at} --fix")).stderr.contains("add --server github-pages"));
    assert_eq!(scratch.read("site/index.html"), "<a href=About></a><img src=i.png>");
    scratch.run(&format!("check {at} --fix --server github-pages"));
    assert_eq!(scratch.read("site/index.html"), "<a href=about></a><img src=i.png>");
}

#[test]
fn init_records_what_a_bare_check_needs_and_never_overwrites() {
    let scratch =
        Scratch::with(&[("index.html", "<a href=p></a><a href=gone></a>"), ("p.html", ""), CNAME]);
    assert!(scratch.run("check").stderr.contains("linkshift init"));
    assert_eq!(scratch.run("init site").status, 0);
    let check = scratch.run("check");
    assert!(
        check
            .stdout
            .starts_with("Checking site at https://docs.a.example/ on github-pages (as given)")
    );
    assert!(check.status == 1 && check.stdout.contains("1 error"), "{check:?}");

    let written = scratch.read("linkshift.toml");
    assert_eq!(scratch.run("init site --server nginx").status, 2);
    assert_eq!(scratch.read("linkshift.toml"), written);

    scratch.write("ci/keep", "");
    assert_eq!(scratch.run("init site --server nginx --config ci/links.toml").status, 0);
    assert!(scratch.run("check --config ci/links.toml").stdout.contains("2 errors"));
}

#[test]
fn init_leaves_open_what_it_cannot_infer() {
    let scratch = Scratch::with(&[HOME]);
    assert_eq!(scratch.run("init gone").status, 2);
    assert!(!scratch.path("linkshift.toml").exists());
    scratch.run("init site");
    let written = scratch.read("linkshift.toml");
    let settings: Vec<_> =
        written.lines().filter(|line| line.starts_with(char::is_alphabetic)).collect();
    assert_eq!(settings, [r#"dir = "site""#]);
    assert_eq!(scratch.run("check").status, 0);
}

#[test]
fn a_found_file_cannot_point_fix_out_of_the_project() {
    let scratch = Scratch::with(&[("index.html", "<img src=I.png>"), ("i.png", "")]);
    scratch.write("project/linkshift.toml", "dir = '../site'");
    let run = |args| common::run_in(&scratch.path("project"), args).status;
    assert_eq!(run("check --fix"), 2);
    assert_eq!(run("check"), 1);
    assert_eq!(run("check --fix --config linkshift.toml"), 0);
}

#[test]
fn the_base_url_is_found_after_a_long_style_sheet() {
    let style = format!("<style>{}</style>", "a{b:c}".repeat(50_000));
    let page = format!("{style}<link rel=canonical href=https://a.example/p/><body>");
    let report = Scratch::with(&[("index.html", &page)]).report("");
    assert_eq!(report["summary"]["base_url"], "https://a.example/p/");
}
