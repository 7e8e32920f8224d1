//! The rules, where they meet each other or an unusual tree.

mod common;

use common::Scratch;

const NONE: [&str; 0] = [];

fn page(text: &str) -> Scratch {
    Scratch::with(&[("index.html", text), ("p.html", "<p id=x>"), ("s.css", "")])
}

#[test]
fn positions_count_characters_from_the_links_first_one() {
    let site = page("\u{feff}<p>é\r\n😀<a title=é href=' gone.html#f'>");
    let finding = &site.report("")["findings"][0];
    assert_eq!((&finding["line"], &finding["column"]), (&2.into(), &20.into()));
    assert_eq!(
        (&finding["link"], &finding["resolved"]),
        (&"gone.html#f".into(), &"/gone.html#f".into())
    );
}

#[test]
fn anchors_are_found_whichever_page_is_read_first() {
    let links = "<a href=a.html#x></a><a href=z.html#x></a><a href=a.html#no></a><a href=z.html#no></a><a href=#1-2></a><i id=1><i id=2>";
    let site = Scratch::with(&[("a.html", "<p id=x>"), ("m.html", links), ("z.html", "<p id=x>")]);
    assert_eq!(
        site.findings("--jobs 1"),
        ["error missing-anchor m.html a.html#no", "error missing-anchor m.html z.html#no"]
    );
}

#[test]
fn one_text_is_judged_anew_in_each_directory_and_under_each_base() {
    let link = "<img src=../i.png><a href='?q#x'>";
    let site = Scratch::with(&[
        ("a/b/1.html", &format!("{link}<p id=x>")),
        ("a/b/2.html", link),
        ("a/b/3.html", "<base href=../><img src=../i.png>"),
        ("a/i.png", ""),
        ("c/d/1.html", "<img src=../i.png>"),
    ]);
    let expected = [
        "error missing-anchor a/b/2.html ?q#x",
        "error missing-target a/b/3.html ../i.png",
        "error missing-target c/d/1.html ../i.png",
    ];
    assert_eq!(site.findings("--jobs 1"), expected);
}

#[test]
fn another_unicode_normalisation_is_a_case_mismatch() {
    let site =
        Scratch::with(&[("index.html", "<img src='cafe\u{301}.png'>"), ("caf\u{e9}.png", "")]);
    assert_eq!(site.findings(""), ["error case-mismatch index.html cafe\u{301}.png"]);
}

#[cfg(target_os = "linux")]
#[test]
fn another_case_is_sought_in_every_directory_that_has_the_name() {
    let links = "<img src=doc/a.png><img src=Doc/b.png><img src=DOC/c.png><img src=doc/d.png>";
    let site = Scratch::with(&[
        ("index.html", links),
        ("Doc/a.png", ""),
        ("doc/B.png", ""),
        ("Doc/c.png", ""),
        ("doc/c.png", ""),
    ]);
    let report = site.report("");
    let findings = report["findings"].as_array().unwrap().iter();
    let found: Vec<_> =
        findings.map(|it| (it["message"].as_str().unwrap(), it["suggestion"].as_str())).collect();
    assert_eq!(
        found,
        [
            ("doc/a.png exists only as Doc/a.png", Some("Doc/a.png")),
            ("Doc/b.png exists only as doc/B.png", Some("doc/B.png")),
            ("DOC/c.png exists only as doc/c.png", None),
            ("doc/d.png does not exist", None),
        ]
    );
}

#[test]
fn each_move_that_breaks_a_link_has_its_finding_and_replaces_the_warning() {
    let site = page("<a href='https://a.example/p.html#x'>");
    let report = site.report("--base-url https://a.example/ --move-to https://b.example/ --move-to /v2/ --move-to http://a.example/");
    let findings = report["findings"].as_array().unwrap();
    let moves: Vec<_> = findings.iter().map(|finding| finding["move_to"].as_str()).collect();
    assert_eq!(moves, [Some("https://b.example/"), Some("https://a.example/v2/")]);
    assert_eq!(findings[0]["suggestion"], "p.html#x");
}

#[test]
fn a_link_that_is_broken_now_is_not_reported_for_the_move_unless_that_is_allowed() {
    let site = page("<a href=/p.html#gone>");
    assert_eq!(site.findings("--move-to /v2/"), ["error missing-anchor index.html /p.html#gone"]);
    assert_eq!(
        site.findings("--move-to /v2/ --allow missing-anchor"),
        ["moved error pinned-prefix index.html /p.html#gone"]
    );
}

#[test]
fn an_outside_link_into_the_new_home_is_checked_there() {
    let site =
        page("<a href=https://b.example/p.html></a><a href=https://b.example/gone.html></a>");
    let findings = site.findings("--base-url https://a.example/ --move-to https://b.example/");
    assert_eq!(findings, ["moved error missing-target index.html https://b.example/gone.html"]);
}

#[test]
fn a_change_of_protocol_alone_leaves_outside_links_whole() {
    let findings = page("<a href=/about/>")
        .findings("--base-url http://a.example/d/ --move-to https://a.example/d/");
    assert_eq!(findings, ["warning outside-tree index.html /about/"]);
}

#[test]
fn a_base_gets_the_one_finding_for_the_links_that_it_pins() {
    let under = |base: &str, args: &str| {
        page(&format!("<base href={base}><a href=p.html></a><link rel=stylesheet href=s.css>"))
            .findings(args)
    };
    assert_eq!(
        under("/d/", "--base-url /d/ --move-to /e/"),
        ["moved error pinned-prefix index.html /d/"]
    );
    assert_eq!(under("/", "--base-url /d/"), ["error missing-prefix index.html /"]);
    assert_eq!(
        under("http://localhost:1313/", ""),
        ["error local-url index.html http://localhost:1313/"]
    );
    assert_eq!(
        under("https://a.example/", "--base-url https://a.example/"),
        ["warning pinned-origin index.html https://a.example/"]
    );
    let above = page("<base href=https://a.example/><a href=d/p.html></a><a href=d/></a>");
    let findings = above.findings("--base-url https://a.example/d/ --move-to https://b.example/d/");
    assert_eq!(findings, ["moved error pinned-origin index.html https://a.example/"]);
}

#[test]
fn mixed_content_follows_what_browsers_do() {
    let links = "<img src=http://c.example/a.png><img src=http://192.0.2.1/a.png><script src=http://a.example/s.css></script>";
    let expected = [
        "warning mixed-content index.html http://c.example/a.png",
        "error mixed-content index.html http://192.0.2.1/a.png",
        "error mixed-content index.html http://a.example/s.css",
    ];
    assert_eq!(page(links).findings("--base-url https://a.example/"), expected);
    assert_eq!(page(links).findings(""), NONE);
    let upgrading = page(
        "<meta http-equiv=Content-Security-Policy content=upgrade-insecure-requests><script src=http://c.example/a.js></script>",
    );
    assert_eq!(upgrading.findings("--base-url https://a.example/"), NONE);
}

#[test]
fn the_error_page_warns_under_a_move_and_may_name_itself() {
    let site = page("");
    site.write("site/404.html", "<link rel=canonical href=https://a.example/404/><a href=#gone></a><link rel=stylesheet href=/s.css>");
    assert_eq!(
        site.findings("--base-url https://a.example/ --move-to /v2/"),
        ["moved warning pinned-prefix 404.html /s.css"]
    );
}

#[test]
fn a_style_sheet_is_loaded_through_imports_but_not_by_an_unloaded_one() {
    let broken = "p { background: url(gone.png) }";
    let site = Scratch::with(&[
        ("index.html", "<link rel=stylesheet href=a.css>"),
        ("a.css", "@import 'b.css';"),
        ("b.css", broken),
        ("c.css", "@import 'd.css';"),
        ("d.css", broken),
    ]);
    assert_eq!(
        site.findings(""),
        ["error missing-target b.css gone.png", "warning missing-target d.css gone.png"]
    );
}

#[test]
fn a_refresh_loops_only_if_it_never_lets_a_page_be_seen() {
    let refresh = |content: &str| format!("<meta http-equiv=refresh content='{content}'>");
    let site = Scratch::with(&[
        ("into.html", &refresh("0;url=self.html")),
        ("live.html", &refresh("60;url=live.html")),
        ("self.html", &refresh("0;url=self.html")),
    ]);
    assert_eq!(
        site.findings(""),
        ["error redirect-loop into.html self.html", "error redirect-loop self.html self.html"]
    );
}

#[test]
fn an_anchor_behind_stubs_is_sought_on_the_last_page() {
    let site = page("<a href=old.html#x></a><a href=old.html#y></a><a href=away.html#y></a>");
    site.write("site/old.html", "<meta http-equiv=refresh content='0;url=older.html'>");
    site.write("site/older.html", "<meta http-equiv=refresh content='0;url=p.html'>");
    site.write("site/away.html", "<meta http-equiv=refresh content='0;url=https://b.example/'>");
    assert_eq!(site.findings(""), ["error missing-anchor index.html old.html#y"]);
    assert_eq!(site.report("")["findings"][0]["message"], "p.html has no anchor #y");
}

#[test]
fn a_redirects_fragment_replaces_the_links_and_a_fallback_page_has_any() {
    let site = page("<a href=/a#gone></a><a href=/b#x></a><a href=/app/r#gone></a>");
    site.write(
        "site/_redirects",
        "/a /p.html#x\n/b /p.html#gone\n/app/* /p.html 200\n/c /d\n/d /c\nnonsense\n",
    );
    let expected = [
        "error missing-anchor _redirects /p.html#gone",
        "error redirect-loop _redirects /d",
        "error redirect-loop _redirects /c",
        "warning unchecked-redirect _redirects ",
        "error missing-anchor index.html /b#x",
    ];
    assert_eq!(site.findings(""), expected);
}

#[test]
fn a_change_of_server_names_the_difference_and_the_spelling_that_works() {
    let report = page("<a href=p#x>").report("--server github-pages --move-to-server s3");
    let finding = &report["findings"][0];
    assert_eq!(finding["message"], "p does not exist; github-pages adds .html; s3 does not");
    assert_eq!(finding["suggestion"], "p.html#x");
}

#[test]
fn a_server_that_drops_the_slash_shifts_the_pages_links() {
    let site = Scratch::with(&[
        ("index.html", "<a href=d>"),
        ("d/index.html", "<img src=i.png>"),
        ("d/i.png", ""),
    ]);
    assert_eq!(site.findings(""), NONE);
    assert_eq!(
        site.findings("--move-to-server vercel"),
        ["moved error missing-target d/index.html i.png"]
    );
}

#[test]
fn a_catch_all_gives_a_page_endless_urls_and_the_check_still_ends() {
    let site = Scratch::with(&[
        ("index.html", "<a href=a/b></a><img src=i.png>"),
        ("i.png", ""),
        ("_redirects", "/* /index.html 200"),
    ]);
    assert_eq!(site.findings(""), ["error missing-target index.html i.png"]);
}

#[test]
fn the_file_that_rel_manifest_names_is_read_as_one() {
    let manifest = r#"{"icons": [{"src": "gone.png"}]}"#;
    let site = Scratch::with(&[
        ("z.html", "<link rel=manifest href=app.json>"),
        ("app.json", manifest),
        ("data.json", manifest),
    ]);
    assert_eq!(site.findings(""), ["error missing-target app.json gone.png"]);
}

#[test]
fn a_malformed_file_is_named_and_its_earlier_links_are_checked() {
    let site = page("");
    site.write("site/site.webmanifest", "{\"start_url\": \"gone.html\",\n oops");
    assert_eq!(
        site.findings(""),
        [
            "error missing-target site.webmanifest gone.html",
            "warning malformed-file site.webmanifest "
        ]
    );
}

#[test]
fn scripts_have_one_finding_a_file() {
    let site =
        page("<p data-index=/d/i.json><script>f('/d/a'); f('/d/b')</script><p>/d/ is only text");
    site.write("site/data.json", r#"["https:\/\/a.example\/d\/x"]"#);
    let expected = [
        "moved warning pinned-in-script data.json https:\\/\\/a.example\\/d\\/",
        "moved warning pinned-in-script index.html /d/",
    ];
    assert_eq!(site.findings("--base-url https://a.example/d/ --move-to /e/"), expected);
}

#[test]
fn kept_metadata_has_no_finding_for_a_move() {
    let site =
        page("<link rel=canonical href=https://a.example/><link rel=alternate hreflang=en href=/>");
    assert_eq!(site.findings("--move-to /v2/").len(), 2);
    assert_eq!(site.findings("--move-to /v2/ --keep-metadata"), NONE);
}

#[test]
fn the_address_is_the_one_that_most_pages_state() {
    let address = |files: &[(&str, &str)]| {
        let summary = &Scratch::with(files).report("")["summary"];
        format!(
            "{} {}",
            summary["base_url"].as_str().unwrap(),
            summary["base_url_source"].as_str().unwrap()
        )
    };
    let canonical = |url: &str| format!("<link rel=canonical href={url}>");
    let (home, about) = (canonical("https://a.example/d"), canonical("https://a.example/d/about"));
    assert_eq!(
        address(&[("index.html", &home), ("about.html", &about), ("copy.html", &about)]),
        "https://a.example/d/ canonical"
    );
    assert_eq!(
        address(&[("index.html", &home), ("a.html", &home), ("b.html", &home)]),
        "/ unstated"
    );
    assert_eq!(address(&[("index.html", &canonical("http://localhost:1313/"))]), "/ unstated");
    assert_eq!(
        address(&[("a/index.html", "<meta property=og:url content=https://a.example/x/a/>")]),
        "https://a.example/x/ open-graph"
    );
    let sitemap = "<urlset xmlns='http://www.sitemaps.org/schemas/sitemap/0.9'><url><loc>https://a.example/x/a/</loc></url></urlset>";
    assert_eq!(
        address(&[("index.html", ""), ("a/index.html", ""), ("sitemap.xml", sitemap)]),
        "https://a.example/x/ sitemap"
    );
}

#[test]
fn one_likely_cause_leads_the_report() {
    let first_line = |links: &str, args: &str| {
        page(links).run(&format!("check site {args}")).stdout.lines().next().unwrap().to_owned()
    };
    let rooted = "<a href=/project/></a><a href=/project/p.html></a><link rel=stylesheet href=/project/s.css>";
    assert!(first_line(rooted, "").starts_with("Checking site at /project/"));
    assert!(first_line(rooted, "--base-url /").starts_with("hint: try --base-url /project/:"));
    assert!(
        first_line(rooted, "--base-url https://a.example/d/")
            .starts_with("hint: try --base-url https://a.example/project/:")
    );
    assert!(
        first_line("<a href=p></a><a href=index></a>", "")
            .starts_with("hint: try --server github-pages:")
    );
    let mostly_right = "<a href=/d/></a><a href=/d/p.html></a><a href=/d/s.css></a><a href=/p.html></a><a href=/s.css></a>";
    assert!(first_line(mostly_right, "--base-url /d/").starts_with("Checking"));
    assert!(first_line("<a href=x/p.html></a><a href=x/s.css></a>", "").starts_with("Checking"));
}

#[test]
fn a_suggestion_is_made_only_when_one_candidate_is_clearly_best() {
    let cases = [
        ("guide/instal.html#x", Some("guide/install.html#x")),
        ("giude/install.html", Some("guide/install.html")),
        ("install.html?v=1", Some("guide/install.html?v=1")),
        ("/guide/install.md", Some("/guide/install.html")),
        ("api.html", Some("api/")),
        ("old/v2/logo.png", Some("v2/logo.png")),
        ("Guide/Install.html", Some("guide/install.html")),
        ("guide/install.html#FirstSteps", Some("guide/install.html#first-steps")),
        (
            "guide/install.html#frist-steps:~:text=a",
            Some("guide/install.html#first-steps:~:text=a"),
        ),
        ("logo.png", None),
        ("week4.html", None),
        ("guide/install.html#step-2", None),
        ("unheard-of.html", None),
    ];
    let site = Scratch::with(&[
        ("index.html", &cases.map(|(link, _)| format!("<a href='{link}'></a>")).concat()),
        ("guide/install.html", "<p id=first-steps><p id=step-1>"),
        ("api/index.html", ""),
        ("v1/logo.png", ""),
        ("v2/logo.png", ""),
        ("week3.html", ""),
    ]);
    let report = site.report("");
    let findings = report["findings"].as_array().unwrap().iter();
    assert_eq!(
        findings
            .map(|it| (it["link"].as_str().unwrap(), it["suggestion"].as_str()))
            .collect::<Vec<_>>(),
        cases
    );
}

#[test]
fn every_link_into_a_loop_is_found_among_many_pages() {
    let refresh = "<meta http-equiv=refresh content='0;url=loop.html'>";
    let script = "new URL('loop.html', import.meta.url)";
    let site = Scratch::with(&[("loop.html", refresh), ("z.js", script)]);
    for number in 0..300 {
        let link = if number % 100 == 7 { "/loop.html" } else { "0.html" };
        let page = format!("<a href={link}></a><script type=module src=/z.js></script>");
        site.write(&format!("site/p/{number}.html"), page);
    }
    let expected = [
        "loop.html loop.html",
        "p/107.html /loop.html",
        "p/207.html /loop.html",
        "p/7.html /loop.html",
        "z.js loop.html",
    ];
    assert_eq!(site.findings(""), expected.map(|it| format!("error redirect-loop {it}")));
}

#[test]
fn a_manifest_is_known_by_any_member_that_has_links_however_late_it_comes() {
    let icons = r#"[{"icons": [{"src": "gone.png"}]}]"#;
    for length in [0, 100_000] {
        let manifest = format!(r#"{{"name": "{}", "file_handlers": {icons}}}"#, "n".repeat(length));
        let page = "<link rel=manifest href=manifest.json>";
        let site = Scratch::with(&[("index.html", page), ("manifest.json", &manifest)]);
        assert_eq!(site.findings(""), ["error missing-target manifest.json gone.png"]);
    }
}
