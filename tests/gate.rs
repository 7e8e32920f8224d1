//! Configuration, ignores, severities, baselines and orphans.

mod common;

use common::Scratch;

const NONE: [&str; 0] = [];

fn site() -> Scratch {
    Scratch::with(&[
        (
            "index.html",
            "<a href=api/gone.html></a><a href=p.html#gone></a><a href=http://localhost/></a>",
        ),
        ("p.html", "<a href=drafts/d.html#x></a>"),
        ("drafts/d.html", "<a id=x href=gone.html></a>"),
    ])
}

#[test]
fn links_are_ignored_by_target_and_files_excluded_as_sources_only() {
    let site = site();
    assert_eq!(
        site.findings(
            "--ignore api/* --ignore p.html#* --ignore http://localhost/* --exclude drafts"
        ),
        NONE
    );
    assert_eq!(site.findings("--ignore p.html#other").len(), 4);
}

#[test]
fn an_ignore_or_exclude_that_matches_nothing_is_named() {
    let site = site();
    site.write("site/out.html", "<a href=https://b.example/x>");
    let report =
        site.report("--ignore api/* --ignore typo/* --ignore https://b.example/* --exclude darfts");
    let expected = [
        "this ignore matches no finding: target `typo/*`",
        "this exclude matches no file: `darfts`",
    ];
    // The first note says that the base URL is unknown.
    assert_eq!(report["notes"].as_array().unwrap()[1..], expected);
}

#[test]
fn an_element_that_opts_out_keeps_its_anchor() {
    let site = Scratch::with(&[(
        "index.html",
        "<a id=x href=1 data-linkshift-ignore></a><img src=2 data-proofer-ignore><a href=#x></a><a href=3>",
    )]);
    assert_eq!(site.findings(""), ["error missing-target index.html 3"]);
}

#[test]
fn severities_set_the_exit_status() {
    let site = site();
    let status = |args| site.run(&format!("check site --allow missing-target {args}")).status;
    assert_eq!(status(""), 1);
    assert_eq!(status("--warn missing-anchor"), 0);
    assert_eq!(status("--warn missing-anchor --deny local-url"), 1);
    assert_eq!(status("--warn missing-anchor --deny-warnings"), 1);
    assert_eq!(status("--warn missing-anchor,local-url --deny-warnings"), 0);
    assert_eq!(status("--deny missing-target"), 2);
}

#[test]
fn the_configuration_scopes_ignores_and_flags_win() {
    let site = site();
    let config = r#"
        base-url = "/docs/"
        allow = "local-url"
        ignore = ["p.html#*", { rule = "missing-target", source = "drafts" }, { rule = "missing-anchor", target = "api/*" }]
    "#;
    site.write("linkshift.toml", format!("\u{feff}{}", config.replace('\n', "\r\n")));
    assert_eq!(site.findings(""), ["error missing-target index.html api/gone.html"]);
    assert_eq!(
        site.findings("--warn local-url --ignore api/*"),
        ["warning local-url index.html http://localhost/"]
    );
    assert_eq!(site.report("--base-url /v2/")["summary"]["base_url"], "/v2/");
    assert!(site.run("list site").stdout.contains("\t/docs/api/gone.html"));
}

#[test]
fn paths_in_the_configuration_start_from_it() {
    let site = site();
    site.write(
        "ci/links.toml",
        "baseline = 'known.json'\nserver = { extends = 'plain', name = 'ours' }",
    );
    assert_eq!(site.run("check site --write-baseline ci/known.json").status, 0);
    assert_eq!(site.run("check site --config ci/links.toml").status, 0);
    assert_eq!(site.report("--config ci/links.toml")["summary"]["server"], "ours");
}

#[test]
fn a_bad_configuration_names_file_line_and_cause() {
    let site = site();
    for (line, cause) in [
        ("base_url = '/'", "unknown key `base_url`"),
        ("ignore = ['a/[']", "bad glob `a/[`"),
        ("ignore = [{ sorce = 'a' }]", "unknown field `sorce`"),
        ("ignore = [{}]", "would hide every finding"),
        ("allow = ['missing-taget']", "unknown variant `missing-taget`"),
        ("server = 'github'", "github-pages"),
        ("move-to = 'https://sam:secret@a.example/'", "leave it out"),
        ("all = 'secret", "invalid literal string"),
    ] {
        site.write("linkshift.toml", format!("# first\n{line}\n"));
        let run = site.run("check site");
        assert_eq!((run.status, run.stdout.as_str()), (2, ""), "{line}");
        assert!(
            run.stderr.contains("linkshift.toml:2: ")
                && run.stderr.contains(cause)
                && !run.stderr.contains("secret"),
            "{}",
            run.stderr
        );
    }
    assert_eq!(site.run("check site --config absent.toml").status, 2);
}

#[test]
fn a_flag_turns_off_a_switch_of_the_file() {
    let site = Scratch::with(&[("index.html", "<a href=http://localhost/></a>")]);
    site.write("linkshift.toml", "deny-warnings = true");
    let status = |args| site.run(&format!("check site {args}")).status;
    assert_eq!(status(""), 1);
    assert_eq!(status("--no-deny-warnings"), 0);
    assert_eq!(status("--deny-warnings --no-deny-warnings"), 0);
    assert_eq!(status("--no-deny-warnings --deny-warnings"), 1);
}

#[test]
fn a_flag_replaces_the_moves_and_the_output_of_the_file() {
    let site = Scratch::with(&[("index.html", "<a href=/index.html></a>")]);
    site.write("links.toml", "move-to = ['/a/', '/b/']\nout = 'copy'");
    let report = site.report("--config links.toml --move-to /c/");
    assert_eq!(report["summary"]["move_to"], serde_json::json!(["/c/"]));
    assert_eq!(site.run("rewrite site --config links.toml").status, 2);
    let run = site.run("rewrite site --config links.toml --move-to /c/ --diff");
    assert!(run.stdout.contains("+<a href=/c/index.html>"), "{run:?}");
    assert!(run.stderr.contains("links.toml") && !site.path("copy").exists(), "{run:?}");
}

#[test]
fn a_file_that_was_only_found_may_not_write_or_reach_private_hosts_or_the_environment() {
    let site = Scratch::with(&[("index.html", "<img src=I.png>"), ("i.png", "")]);
    site.write("notes.txt", "precious");
    for line in [
        "fix = true",
        "in-place = true",
        "out = 'copy'",
        "summary = 'notes.txt'",
        "write-baseline = 'notes.txt'",
        "external-cache = 'notes.txt'",
        "allow-private-hosts = true",
        "external-headers.'a.example'.X-Token = { env = 'LINKSHIFT_TOKEN' }",
    ] {
        site.write("linkshift.toml", line);
        for command in ["check site", "rewrite site --style root-relative"] {
            let run = site.run(command);
            let advises = run.stderr.contains("--config linkshift.toml");
            assert!(run.status == 2 && advises, "{line}: {run:?}");
        }
        assert_eq!(site.run("list site --config linkshift.toml").status, 0, "{line}");
    }
    assert_eq!(site.read("notes.txt"), "precious");
    assert_eq!(site.read("site/index.html"), "<img src=I.png>");

    site.write("linkshift.toml", "fix = false\nexternal-headers.'a.example'.Accept = 'text/html'");
    assert_eq!(site.run("check site").status, 1);
    site.write("linkshift.toml", "fix = true");
    assert_eq!(site.run("check site --config linkshift.toml --no-fix").status, 1);
    assert_eq!(site.run("check site --config linkshift.toml").status, 0);
}

#[test]
fn every_report_names_the_configuration_file() {
    let site = site();
    site.write("linkshift.toml", "");
    for format in ["text", "json", "sarif", "github", "junit", "markdown", "html"] {
        let run = site.run(&format!("check site --format {format}"));
        assert!(run.stdout.contains("linkshift.toml"), "{format}");
    }
}

#[test]
fn a_flag_that_the_run_would_ignore_is_refused() {
    let site = site();
    for command in [
        "check site --diff",
        "check site --external-anchors",
        "check site --fix --diff --write-baseline known.json",
        "list site/p.html --exclude drafts",
        "rewrite site/p.html --style relative --server s3",
        "rewrite site/p.html --style relative --in-place",
    ] {
        let run = site.run(command);
        assert_eq!((run.status, run.stdout.as_str()), (2, ""), "{command}");
    }
}

#[test]
fn a_check_with_a_baseline_does_not_also_write_one() {
    let site = Scratch::with(&[("index.html", "")]);
    assert_eq!(site.run("check site --write-baseline known.json").status, 0);
    site.write("site/index.html", "<a href=gone.html></a>");
    assert_eq!(site.run("check site --baseline known.json --write-baseline known.json").status, 2);
    site.write("links.toml", "baseline = 'known.json'\nwrite-baseline = 'known.json'");
    assert_eq!(site.run("check site --config links.toml").status, 2);
    assert_eq!(site.run("check site --config links.toml --baseline known.json").status, 1);
    assert_eq!(site.run("check site --config links.toml --write-baseline known.json").status, 0);
}

#[test]
fn a_preview_of_fixes_honours_the_baseline() {
    let site = Scratch::with(&[("index.html", "<a href=gone.html></a>")]);
    site.run("check site --write-baseline known.json");
    assert_eq!(site.run("check site --fix --diff").status, 1);
    assert_eq!(site.run("check site --fix --diff --baseline known.json").status, 0);
}

#[test]
fn a_baseline_passes_today_and_fails_on_exactly_what_is_new() {
    let site = Scratch::with(&[
        ("a.html", "<a href=gone.html></a><script src=app.3f9a1c2e.js></script>"),
        ("b.html", ""),
    ]);
    assert_eq!(site.run("check site --write-baseline known.json").status, 0);
    site.write(
        "site/a.html",
        "<p>New text\n\n<script src=app.77b0e4d1.js></script><a href=gone.html></a>",
    );
    assert_eq!(site.findings("--baseline known.json"), NONE);
    site.write("site/b.html", "<a href=gone.html></a>");
    assert_eq!(site.findings("--baseline known.json"), ["error missing-target b.html gone.html"]);
    site.write("site/a.html", "<a href=gone.html></a><a href=gone.html></a>");
    let report = site.report("--baseline known.json");
    assert_eq!(
        (&report["summary"]["errors"], &report["summary"]["baselined"]),
        (&2.into(), &1.into())
    );
    assert_eq!(
        report["stale_baseline"],
        serde_json::json!(["a.html: missing-target app.3f9a1c2e.js"])
    );
}

#[test]
fn a_summary_is_not_appended_to_a_page() {
    let site = Scratch::with(&[("index.html", "<p>")]);
    assert_eq!(site.run("check site --summary site/index.html").status, 2);
    assert_eq!(site.read("site/index.html"), "<p>");
    assert_eq!(site.run("check site --fix --diff --summary summary.md").status, 0);
    assert!(site.read("summary.md").starts_with("## Link check passed"));
}

#[test]
fn a_damaged_or_absent_baseline_is_never_a_pass() {
    let site = Scratch::with(&[("index.html", "")]);
    for (text, cause) in [
        ("", "known.json:1: "),
        ("{\"version\": 1, \"findings\": [\n<<<<<<< HEAD", "known.json:2: "),
        ("{\"version\": 3, \"findings\": []}", "version 3 is not known"),
    ] {
        site.write("known.json", text);
        let run = site.run("check site --baseline known.json");
        assert!(run.status == 2 && run.stderr.contains(cause), "{run:?}");
    }
    assert_eq!(site.run("check site --baseline absent.json").status, 2);
}

#[test]
fn orphans_are_what_the_top_page_cannot_reach() {
    let site = Scratch::with(&[
        ("index.html", "<a href=a/></a><link rel=sitemap href=sitemap.xml>"),
        ("a/index.html", "<link rel=stylesheet href=s.css>"),
        ("a/s.css", "p { background: url(used.png) }"),
        ("a/s.css.gz", ""),
        ("a/used.png", ""),
        ("404.html", "<img src=/sorry.png>"),
        ("sorry.png", ""),
        (".nojekyll", ""),
        ("old.html", "<meta http-equiv=refresh content='0;url=a/'>"),
        (
            "sitemap.xml",
            "<urlset xmlns='http://www.sitemaps.org/schemas/sitemap/0.9'><url><loc>/lost.html</loc></url></urlset>",
        ),
        ("lost.html", "<a href=lost.html><img src=lost.png></a>"),
        ("lost.png", ""),
    ]);
    assert_eq!(site.findings("--allow relative-metadata"), NONE);
    assert_eq!(
        site.findings("--orphans --allow relative-metadata"),
        ["warning orphan lost.html lost.html", "warning orphan lost.png lost.png"]
    );
}
