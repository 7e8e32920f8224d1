//! What each option does to each kind of link.

use std::io::Write;
use std::process::Stdio;

use crate::common::{Run, Scratch, linkshift};
use crate::{expect, expect_refusal, expect_texts};

const HOME: &str = "--base-url https://a.example/p/";

/// Checks what becomes of each hyperlink in `d/page.html`.
#[track_caller]
fn expect_links(args: &str, links: &[(&str, &str)]) -> Run {
    let anchor = |link| format!("<a href=\"{link}\"></a>\n");
    let (old, new): (String, String) =
        links.iter().map(|&(old, new)| (anchor(old), anchor(new))).unzip();
    expect_texts(args, &[("d/page.html", &old, &new)])
}

#[test]
fn each_style_writes_links_into_and_out_of_the_tree() {
    let table = [
        ("x.html", ["https://a.example/p/d/x.html", "/p/d/x.html", "x.html"]),
        ("./../d/x.html", ["https://a.example/p/d/x.html", "/p/d/x.html", "x.html"]),
        ("/p/d/", ["https://a.example/p/d/", "/p/d/", "./"]),
        ("https://a.example/p/e/", ["https://a.example/p/e/", "/p/e/", "../e/"]),
        ("//a.example/p/", ["https://a.example/p/", "/p/", "../"]),
        ("?q", ["https://a.example/p/d/page.html?q", "/p/d/page.html?q", "?q"]),
        ("/about/", ["https://a.example/about/", "/about/", "https://a.example/about/"]),
        ("../../up", ["https://a.example/up", "/up", "https://a.example/up"]),
        (
            "/p/é?a=é &amp;b#%7e é",
            [
                "https://a.example/p/é?a=é &amp;b#%7e é",
                "/p/é?a=é &amp;b#%7e é",
                "../é?a=é &amp;b#%7e é",
            ],
        ),
    ];
    for (column, style) in ["absolute", "root-relative", "relative"].iter().enumerate() {
        expect_links(
            &format!("{HOME} --style {style}"),
            &table.map(|(old, new)| (old, new[column])),
        );
    }
}

#[test]
fn some_links_are_left_under_every_style_and_move() {
    let left = [
        "https://b.example/",
        "https://a.example/about/",
        "mailto:s@a.example",
        "data:,x",
        "http://[",
        "#x",
        " #x",
        "",
    ];
    for args in [
        "--style absolute",
        "--style root-relative",
        "--style relative",
        "--move-to http://c.example/",
    ] {
        expect_links(&format!("{HOME} {args}"), &left.map(|link| (link, link)));
    }
}

#[test]
fn only_the_absolute_style_gives_another_host_the_scheme_of_the_page() {
    for (args, expected) in [
        ("--style absolute", "https://b.example/x"),
        ("--style absolute --move-to http://c.example/", "http://b.example/x"),
        ("--style root-relative", "//b.example/x"),
        ("--style relative", "//b.example/x"),
        ("--move-to http://c.example/", "//b.example/x"),
    ] {
        expect_links(&format!("{HOME} {args}"), &[("//b.example/x", expected)]);
    }
}

#[test]
fn a_link_over_the_other_protocol_stays_absolute_until_the_tree_moves() {
    let link = "http://a.example/p/x.html";
    let run = expect_links(&format!("{HOME} --style relative"), &[(link, link)]);
    assert!(run.stdout.contains("over the other of http: and https: (1)"), "{}", run.stdout);
    expect_links(
        &format!("{HOME} --move-to https://b.example/"),
        &[(link, "https://b.example/x.html")],
    );
}

#[test]
fn a_move_changes_only_what_it_breaks() {
    expect_links(
        &format!("{HOME} --move-to http://b.example/q/r/"),
        &[
            ("./../d/x.html", "./../d/x.html"),
            ("../../p/x.html", "../x.html"),
            ("/p", "/q/r"),
            ("//a.example/p/x.html", "//b.example/q/r/x.html"),
            ("/press/", "https://a.example/press/"),
            // With its base's scheme, this is relative; under another, it is no URL.
            ("https:?q", "http://b.example/q/r/d/page.html?q"),
        ],
    );
    expect_links(
        &format!("{HOME} --move-to /q/"),
        &[("/about/", "/about/"), ("../../up", "../../up")],
    );
    expect_links("--base-url /p/ --move-to /q/r/", &[("../../up", "/up")]);
}

#[test]
fn a_style_is_applied_at_the_destination() {
    expect_links(
        &format!("{HOME} --move-to https://b.example/q/ --style root-relative"),
        &[
            ("x.html", "/q/d/x.html"),
            ("/about/", "https://a.example/about/"),
            ("https://b.example/q/d/page.html", "/q/d/page.html"),
        ],
    );
}

#[test]
fn with_no_origin_a_link_out_of_the_tree_is_untouched() {
    expect_links("--base-url /p/ --style relative", &[("/about/", "/about/"), ("/p/x", "../x")]);
}

#[test]
fn keep_matches_by_path_url_or_fragment() {
    expect_links(
        &format!("{HOME} --style relative --keep api --keep https://a.example/*.pdf --keep *#live"),
        &[
            ("/p/api/x", "/p/api/x"),
            ("/p/a.pdf", "/p/a.pdf"),
            ("/p/x#live", "/p/x#live"),
            ("/p/x#other", "../x#other"),
        ],
    );
}

#[test]
fn links_are_proved_against_the_new_base() {
    let moved = format!("{HOME} --move-to /q/");
    expect_texts(
        &moved,
        &[(
            "i.html",
            "<a href=x><base href=/p/d/><a href=/p/y>",
            "<a href=x><base href=/q/d/><a href=/q/y>",
        )],
    );
    // The base stays, so a link that did not name the prefix must now do so.
    expect_texts(
        &moved,
        &[("i.html", "<base href=/><a href=p/x><a href=y>", "<base href=/><a href=q/x><a href=y>")],
    );
    let elsewhere = "<base href=https://b.example/><a href=x><a href=/p/y>";
    expect_texts(&format!("{moved} --style absolute"), &[("i.html", elsewhere, elsewhere)]);
}

#[test]
fn fragments_follow_the_style_on_request() {
    expect_links(
        &format!("{HOME} --style root-relative --fragments"),
        &[("#é", "/p/d/page.html#é"), ("", "")],
    );
}

#[test]
fn metadata_follows_a_move_and_stays_absolute() {
    let texts = |top: &str| {
        [
            format!("<link rel=canonical href={top}><meta property=og:image content={top}i.png>"),
            format!(
                "<urlset xmlns='http://www.sitemaps.org/schemas/sitemap/0.9'><url><loc>{top}</loc></url></urlset>"
            ),
            format!("Sitemap: {top}sitemap.xml\r\n"),
        ]
    };
    let old = texts("https://a.example/p/");
    for (args, top, is_left) in
        [("", "https://a.example/q/", false), ("--keep-metadata", "https://a.example/p/", true)]
    {
        let new = texts(top);
        let files = [("index.html", 0), ("sitemap.xml", 1), ("robots.txt", 2)]
            .map(|(path, at)| (path, &*old[at], &*new[at]));
        let run = expect_texts(&format!("--move-to /q/ --style relative {args}"), &files);
        assert_eq!(run.stdout.contains("Left as written: 4 metadata"), is_left, "{}", run.stdout);
    }
}

#[test]
fn pages_at_several_depths_are_not_made_path_relative() {
    let (old, anchored) = ("<img src=https://a.example/p/i.png>", "<img src=/p/i.png>");
    expect_texts(
        &format!("{HOME} --style relative --server vercel"),
        &[
            ("404.html", old, anchored),
            ("d/404.html", old, "<img src=../i.png>"),
            ("guide/index.html", old, anchored),
            ("index.html", "<a href=guide>", "<a href=guide>"),
        ],
    );
}

#[test]
fn a_link_that_leans_on_the_root_at_a_further_url_is_anchored_by_a_move() {
    let (old, link) = ("<img src=../i.png><img src=j.png>", "<a href=guide>");
    expect_texts(
        "--server vercel --move-to /q/",
        &[
            ("guide/index.html", old, "<img src=/q/i.png><img src=j.png>"),
            ("other/index.html", old, old),
            ("index.html", link, link),
        ],
    );
}

#[test]
fn scripts_are_named_or_replaced() {
    let page =
        |top: &str| format!("<body data-api=\"{top}api\"><script>go('{top}x', '/press/')</script>");
    let script = |top: &str| format!("fetch(\"https://a.example{top}i.json\")");
    for (args, top) in [("", "/p/"), ("--replace-in-scripts", "/q/")] {
        let run = expect_texts(
            &format!("{HOME} --move-to /q/ {args}"),
            &[("index.html", &page("/p/"), &page(top)), ("a.js", &script("/p/"), &script(top))],
        );
        assert_eq!(
            run.stdout.contains("site/a.js:1:8  https://a.example/p/"),
            args.is_empty(),
            "{}",
            run.stdout
        );
    }
}

#[test]
fn an_excluded_file_is_copied_as_it_is() {
    let link = "<a href=/x>";
    expect_texts(
        "--style relative --exclude old",
        &[("old/a.html", link, link), ("b.html", link, "<a href=x>")],
    );
}

#[test]
fn a_link_that_cannot_be_kept_is_left_and_named() {
    let feed = "<rss><channel><link>https://a.example<!-- -->/p/</link></channel></rss>";
    let scratch = Scratch::with(&[("feed.xml", feed), ("index.html", "<a href=/p/feed.xml>")]);
    let run = expect(1, &scratch, &format!("rewrite site {HOME} --move-to /q/ --out out"));
    assert!(run.stdout.contains("site/feed.xml:1:21  https://a.example/p/"), "{}", run.stdout);
    assert_eq!(
        [scratch.read("out/feed.xml"), scratch.read("out/index.html")],
        [feed, "<a href=/q/feed.xml>"]
    );
}

#[test]
fn a_malformed_file_fails_a_move_but_not_a_style() {
    let scratch = Scratch::with(&[("a.webmanifest", "{\"start_url\": /"), ("index.html", "")]);
    assert!(
        expect(1, &scratch, "rewrite site --move-to /q/ --out moved").stdout.contains("Malformed")
    );
    expect(0, &scratch, "rewrite site --style relative --out styled");
}

#[test]
fn options_that_cannot_work_are_refused_with_the_remedy() {
    let scratch = Scratch::with(&[("index.html", "<a href=x>")]);
    for (args, remedy) in [
        ("site --diff", "nothing to do"),
        ("site --style relative", "one of --out DIR, --in-place and --diff"),
        ("site --style absolute --diff", "--base-url"),
        ("site --style relative --fragments --diff", "--fragments needs"),
        ("site --move-to /q/ --in-place", "use --out"),
        ("site --move-to https://b.example/ --diff", "--base-url"),
        ("site --move-to-server file --style root-relative --diff", "--style relative"),
        ("site/index.html --style relative --in-place", "standard output"),
        ("site/index.html --move-to-server s3", "name a directory"),
        ("nowhere --style relative --diff", "nowhere"),
    ] {
        expect_refusal(&scratch, &format!("rewrite {args}"), remedy);
    }
}

#[test]
fn a_file_goes_to_standard_output() {
    let scratch = Scratch::with(&[
        ("s.css", "p{b:url(i.png)}"),
        ("a.html", "<a href=a.html#x><a href=b><a href=/up>"),
    ]);
    let run = expect(
        0,
        &scratch,
        "rewrite site/s.css --style absolute --base-url https://a.example/d/s.css",
    );
    assert_eq!(run.stdout, "p{b:url(https://a.example/d/i.png)}");
    assert!(run.stderr.starts_with("Rewrote 1 link"), "{}", run.stderr);
    let moved = "rewrite site/a.html --base-url https://a.example/d/a.html --move-to /e/z.html";
    assert_eq!(expect(0, &scratch, moved).stdout, "<a href=z.html#x><a href=b><a href=/up>");
    let run = expect(0, &scratch, &format!("{moved} --style relative"));
    assert_eq!(run.stdout, "<a href=z.html#x><a href=b><a href=../up>");
}

#[test]
fn standard_input_goes_to_standard_output() {
    let mut command = linkshift();
    command.args([
        "rewrite",
        "-",
        "--style",
        "absolute",
        "--fragments",
        "--base-url",
        "https://a.example/d/?v=1",
    ]);
    let mut child = command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    child.stdin.take().unwrap().write_all(b"\xFF<a href='#n'><a href=x>").unwrap();
    let output = child.wait_with_output().unwrap();
    assert!(output.status.success());
    assert_eq!(
        output.stdout,
        b"\xFF<a href='https://a.example/d/?v=1#n'><a href=https://a.example/d/x>"
    );
}

#[test]
fn the_summary_says_what_changed_what_was_left_and_why() {
    let sheet = "p { background: url(/p/dot.svg) }";
    let page = format!(
        "<link rel=canonical href=https://a.example/p/>\n\
         <link rel=stylesheet href=/p/s.css integrity={}>\n\
         <a href=#top></a> <a href=https://b.example/></a> <a href=mailto:sam@a.example></a>\n\
         <a href=/p/gone.html></a> <a href=http://[></a> <a href=/p/api/></a>\n\
         <script>const root = '/p/'</script>",
        crate::companions::sha256(sheet)
    );
    let scratch = Scratch::with(&[
        ("index.html", &page),
        ("404.html", "<a href=/p/>Home</a>"),
        ("s.css", sheet),
        ("dot.svg", "<svg xmlns='http://www.w3.org/2000/svg'/>"),
        ("_redirects", "/p/old /p/ 301\n"),
    ]);
    scratch.write("site/s.css.gz", crate::companions::pack("gz", sheet));
    let args = "rewrite site --move-to https://c.example/q/ --style relative --keep api --out out";
    insta::assert_snapshot!(expect(0, &scratch, args).stdout);
}

#[test]
fn one_map_may_be_a_string_in_the_configuration_file() {
    let scratch = Scratch::with(&[("index.html", "<img src=/a/x.png>"), ("b/x.png", "")]);
    scratch.write("linkshift.toml", "map = '/a/=/b/'");
    assert_eq!(scratch.run("rewrite site --out out").status, 0);
    assert_eq!(scratch.read("out/index.html"), "<img src=/b/x.png>");
}

#[test]
fn the_summary_names_an_inferred_server_and_a_document_s_own_url() {
    let scratch = Scratch::with(&[("index.html", "<a href=index.html>"), ("CNAME", "a.example")]);
    let site = scratch.run("rewrite site --style absolute --diff").stderr;
    assert!(site.contains("At https://a.example/ on github-pages (both inferred"), "{site}");
    let url = "https://a.example/b/index.html";
    let page = scratch.run(&format!("rewrite site/index.html --style absolute --base-url {url}"));
    assert!(page.stderr.contains(&format!("At {url}.")), "{page:?}");
}

#[test]
fn a_diff_follows_the_lines_when_a_link_loses_a_line_break() {
    let page = "<a href='a\n.html'>\n1\n2\n3\n4\n5\n6\n7\n<a href=a.html>\n";
    let scratch = Scratch::with(&[("a.html", page)]);
    let diff = scratch.run("rewrite site --style absolute --base-url https://a.example/ --diff");
    let changes: Vec<_> = diff.stdout.lines().skip(2).filter(|it| !it.starts_with(' ')).collect();
    let expected = [
        "@@ -1,5 +1,4 @@",
        "-<a href='a",
        "-.html'>",
        "+<a href='https://a.example/a.html'>",
        "@@ -7,4 +6,4 @@",
        "-<a href=a.html>",
        "+<a href=https://a.example/a.html>",
    ];
    assert_eq!(changes, expected);
}
