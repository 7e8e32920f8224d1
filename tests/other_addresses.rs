//! `--alias`, `--mount` and `--only`.

mod common;

use common::Scratch;

const AT_A: &str = "--base-url https://a.example/";

#[test]
fn links_to_an_alias_are_checked_listed_fixed_and_moved() {
    let page = r#"<a href="https://old.example/x/p.html#gone"></a><img src="https://old.example/x/i.png"><a href="https://old.example/y/"></a>"#;
    let scratch = Scratch::with(&[("index.html", page), ("p.html", ""), ("i.png", "")]);
    let args = format!("{AT_A} --alias https://old.example/x");
    assert_eq!(scratch.findings(AT_A), [""; 0]);
    assert_eq!(
        scratch.findings(&args),
        [
            "error missing-anchor index.html https://old.example/x/p.html#gone",
            "warning pinned-origin index.html https://old.example/x/i.png"
        ]
    );
    let moved = scratch.run(&format!("check site {args} --move-to https://b.example/"));
    assert!(moved.stdout.contains("hard-codes https://old.example/x/, so"), "{}", moved.stdout);

    let listed = scratch.run(&format!("list site --format jsonl {args}")).stdout;
    assert_eq!(listed.matches(r#""scope":"internal""#).count(), 2);

    scratch.run(&format!("rewrite site {args} --move-to https://b.example/n/ --out moved"));
    let expected = page.replace("old.example/x/", "b.example/n/");
    assert_eq!(scratch.read("moved/index.html"), expected);

    scratch.run(&format!("check site {args} --fix"));
    assert_eq!(scratch.read("site/index.html"), page.replace("https://old.example/x/i", "i"));
}

#[test]
fn a_mount_has_targets_and_anchors_but_no_links() {
    let page = r##"<a href="/api/#x"></a><a href="/api/#y"></a><a href="../api/old.html#x"></a>
        <a href="/api/old.html#z"></a><a href="/api/gone.html"></a><a href="/blog/"></a>"##;
    let scratch = Scratch::with(&[("index.html", page)]);
    scratch.write("api/index.html", r#"<p id=x><a href="not-checked.html"></a>"#);
    scratch.write("api/old.html", r#"<meta http-equiv=refresh content="0;url=./">"#);
    let expected = [
        "error missing-anchor index.html /api/#y",
        "error missing-anchor index.html /api/old.html#z",
        "error missing-target index.html /api/gone.html",
        "warning outside-tree index.html /blog/",
    ];
    assert_eq!(scratch.findings("--base-url /guide/ --mount /api/=api"), expected);
    scratch.write("ci/links.toml", "base-url = '/guide/'\nmount = '/api=../api'");
    assert_eq!(scratch.findings("--config ci/links.toml"), expected);
}

#[test]
fn a_mount_inside_the_site_moves_with_it() {
    let page = r#"<a href="api/"></a><a href="api/own.html"></a><a href="/api/"></a>"#;
    let scratch = Scratch::with(&[("index.html", page), ("api/own.html", "")]);
    scratch.write("api/index.html", "");
    assert_eq!(
        scratch.findings("--base-url / --mount /api/=api --move-to /v2/"),
        ["moved error pinned-prefix index.html /api/"]
    );
}

#[test]
fn a_mount_above_the_site_does_not_hide_what_the_site_lacks() {
    let scratch = Scratch::with(&[("index.html", r#"<a href="/"></a><a href="old.html"></a>"#)]);
    scratch.write("www/index.html", "");
    scratch.write("www/guide/old.html", "");
    assert_eq!(
        scratch.findings("--base-url /guide/ --mount /=www"),
        ["error missing-target index.html old.html"]
    );
}

#[test]
fn a_mount_that_cannot_work_is_refused() {
    let scratch = Scratch::with(&[("index.html", "")]);
    for (args, cause) in [
        ("--mount /api/=gone", "gone"),
        ("--mount api", "/api/=target/doc"),
        ("--mount api=site", "--mount"),
        ("--mount /api/=site --server file", "from disk"),
    ] {
        let run = scratch.run(&format!("check site {args}"));
        assert!(run.status == 2 && run.stderr.contains(cause), "{args}: {run:?}");
    }
}

#[test]
fn only_skips_the_links_of_other_files_and_keeps_their_anchors() {
    let scratch = Scratch::with(&[
        ("v2/index.html", r##"<a href="/v1/#x"></a><a href="/v1/#y"></a>"##),
        ("v2/draft.html", r#"<a href="/gone"></a>"#),
        ("v1/index.html", r#"<a id=x href="/gone"></a>"#),
    ]);
    let args = "--only v2 --only v3 --exclude v2/draft.html";
    assert_eq!(scratch.findings(args), ["error missing-anchor v2/index.html /v1/#y"]);
    assert!(scratch.report(args)["notes"][0].as_str().unwrap().contains("`v3`"));
    assert_eq!(scratch.run(&format!("list site {args}")).stdout.lines().count(), 2);
    assert_eq!(scratch.run("check site --only v3").status, 2);
    scratch.run(&format!("rewrite site {args} --style relative --in-place"));
    assert!(scratch.read("site/v2/index.html").contains("../v1/#x"));
    assert!(scratch.read("site/v1/index.html").contains(r#""/gone""#));
}
