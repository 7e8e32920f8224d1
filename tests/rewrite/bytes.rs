//! Only the part of a link that must change does, and the author's other bytes stay.

use std::fs;

use crate::common::Scratch;
use crate::{expect, expect_texts};

/// Rewrites `d/p.html`, which has an `a` element for each pair of texts before and after.
#[track_caller]
fn expect_links(args: &str, links: &[(&str, &str)]) -> String {
    let anchor = |link| format!("<a href=\"{link}\"></a>\n");
    let (old, new): (String, String) =
        links.iter().map(|&(old, new)| (anchor(old), anchor(new))).unzip();
    expect_texts(args, &[("d/p.html", &old, &new), ("d/{x}.html", "", "")]).stdout
}

#[test]
fn a_link_that_starts_with_a_placeholder_is_left_and_counted() {
    let links = [
        "{{ a }}/b",
        "{% url 'a' %}",
        "*|A|*",
        "%%a%%",
        "${a}",
        "<%= a %>",
        "<?= $a ?>",
        "%A_URL%/b",
        "https://{{ host }}/a",
        "http{{ s }}://a.example/",
    ];
    let args = "--style absolute --base-url https://a.example/";
    let summary = expect_links(args, &links.map(|link| (link, link)));
    assert!(summary.contains("10 with a placeholder"), "{summary}");
    expect_links(
        args,
        &[("{x}.html", "https://a.example/d/{x}.html"), ("mailto:${a}", "mailto:${a}")],
    );
}

#[test]
fn only_the_directories_before_a_placeholder_change() {
    expect_links(
        "--style relative",
        &[
            ("/u/{{ a ? 'b/../c' : d }}/e", "../u/{{ a ? 'b/../c' : d }}/e"),
            ("/d/${a}", "./${a}"),
            ("/u/a-<%= b %>.html", "../u/a-<%= b %>.html"),
            ("/u?a={{ b }}#{{ c }}", "../u?a={{ b }}#{{ c }}"),
        ],
    );
    expect_links("--move-to /v2/", &[("/{{#if a}}b{{/if}}", "/v2/{{#if a}}b{{/if}}")]);
}

#[test]
fn a_placeholder_in_a_base_stays_out_of_the_links_under_it() {
    expect_texts(
        "--style absolute --base-url https://a.example/",
        &[(
            "index.html",
            "<base href='/{{ lang }}/'><a href=a></a><a href=/b>",
            "<base href='https://a.example/{{ lang }}/'><a href=a></a><a href=https://a.example/b>",
        )],
    );
}

#[test]
fn names_and_hosts_keep_their_spelling() {
    expect_links(
        "--style relative",
        &[("/a b/c^d.html", "../a b/c^d.html"), ("/d/&eacute;.html", "&eacute;.html")],
    );
    expect_links(
        "--base-url https://bücher.example/ --move-to /v2/",
        &[("https://bücher.example/a b/%7e", "https://bücher.example/v2/a b/%7e")],
    );
}

#[test]
fn a_link_that_does_not_decode_is_left_and_named_if_it_must_change() {
    for (old, new, status) in [
        (
            &b"<img src='/gr\xfc\xdfe 1.png'><a href=/a>"[..],
            &b"<img src='/gr\xfc\xdfe 1.png'><a href=/v2/a>"[..],
            1,
        ),
        (b"<base href=/\xfc/><a href=a>", b"<base href=/\xfc/><a href=a>", 1),
        (
            b"<img src='gr\xfc\xdfe.png'>\xfc<a href=/a?\xfc>",
            b"<img src='gr\xfc\xdfe.png'>\xfc<a href=/v2/a?\xfc>",
            0,
        ),
    ] {
        let scratch = Scratch::with(&[]);
        scratch.write("site/index.html", old);
        let run = expect(status, &scratch, "rewrite site --move-to /v2/ --out out");
        assert_eq!(run.stdout.contains("encoding"), status == 1, "{}", run.stdout);
        assert_eq!(fs::read(scratch.path("out/index.html")).unwrap(), new);
    }
}

#[test]
fn nothing_names_the_folder_on_disk() {
    let feed = "<rss><channel><item><link>https://a.example/p/</link>\
        <description>&lt;img src='/p/i.png'></description></item></channel></rss>";
    let script = "fetch('/p/a.json', 'https://a.example/p/')";
    let run = expect_texts(
        "--base-url https://a.example/p/ --move-to-server file --replace-in-scripts",
        &[
            ("rss.xml", feed, feed),
            ("a.js", script, script),
            ("i.png", "", ""),
            (
                "index.html",
                "<p data-a=/p/><meta property=og:image content=/p/i.png>",
                "<p data-a=/p/><meta property=og:image content=https://a.example/p/i.png>",
            ),
        ],
    );
    assert!(run.stdout.contains("site/a.js:1:8"), "{}", run.stdout);

    let page = "<base href=https://b.example/><a href=https://a.example/>";
    let scratch = Scratch::with(&[("index.html", page)]);
    expect(
        1,
        &scratch,
        "rewrite site --base-url https://a.example/ --move-to-server file --out out",
    );
    assert_eq!(scratch.read("out/index.html"), page);
}

#[test]
fn no_report_names_the_folder_on_disk_or_the_unnamed_origin() {
    let links = "<a href=gone></a><a href=../up></a><a href=/a.html></a><a href=/d></a><a href=d></a>\
        <a href=https:a.html></a><a href=file:a.html></a><a href=//b.example/></a><a href=A.html></a>\
        <a href=/x/a.html></a><a href=/x/d/></a><a href=a.html#no></a><a href=../../a.html></a>\
        <link rel=canonical href=/a.html><script>go('/p/')</script>";
    let based = format!("<base href=../>{links}");
    let scratch = Scratch::with(&[
        ("index.html", links),
        ("404.html", links),
        ("d/index.html", links),
        ("a.html", &based),
    ]);
    for deployment in [
        "--server file",
        "--server file --move-to-server vercel --move-to /p/",
        "--server vercel --base-url /p/ --move-to-server file",
        "--server vercel --move-to /p/",
    ] {
        let site = deployment.split(" --move").next().unwrap();
        for command in [
            format!("check site {deployment} --all"),
            format!("check site {deployment} --format json"),
            format!("check site {deployment} --fix --diff"),
            format!("rewrite site {deployment} --style relative --replace-in-scripts --diff"),
            format!("list site {site} --format jsonl"),
        ] {
            let run = scratch.run(&command);
            assert!(run.status < 2, "{command}: {}", run.stderr);
            let output = run.stdout + &run.stderr;
            assert_eq!(output.lines().find(|line| line.contains("unnamed-")), None, "{command}");
        }
    }
}
