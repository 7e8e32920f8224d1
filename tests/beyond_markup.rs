//! Links that no standard lists: lazy-loading attributes, indexes, files with misleading names,
//! probable links, and what a move leaves over.

mod common;

use common::Scratch;

const MOVE: &str = "--base-url https://a.example/docs/ --move-to https://b.example/v2/";

/// Moves a site, and gives what the command printed.
fn moved(site: &Scratch, args: &str) -> String {
    let run = site.run(&format!("rewrite site --out out {args}"));
    assert_eq!(run.status, 0, "{run:?}");
    run.stdout
}

#[test]
fn a_lazy_attribute_is_a_link_if_its_value_looks_like_a_file() {
    let page = r##"<base href=img/><img DATA-SRC="1.png?v=2" data-src=second.png
        data-srcset="here.png 1x, 2.png 2x"><p data-background-image='3 b.JPG'>
        <img data-src="holder.js/100x100" data-lazy-src="{{ name }}.png" data-bg=".png">
        <a data-src="#dialog" data-original="example.com" data-poster="a.png, b.png" data-x=no.png>
        <template><img data-src=inert.png></template><img data-src=4.png data-proofer-ignore>"##;
    let site = Scratch::with(&[("index.html", page), ("img/here.png", "")]);
    let expected =
        ["1.png?v=2", "2.png", "3 b.JPG"].map(|it| format!("error missing-target index.html {it}"));
    assert_eq!(site.findings(""), expected);
}

#[test]
fn the_user_can_declare_an_attribute_on_any_element() {
    let page = "<p Data-Guide=one><x-card href=two data-guide=''><a href=three data-other=four>";
    let site = Scratch::with(&[("index.html", page)]);
    let expected =
        ["one", "two", "three"].map(|it| format!("error missing-target index.html {it}"));
    assert_eq!(site.findings("--link-attribute data-guide --link-attribute HREF"), expected);
    for name in ["class", "a=b", "a,b"] {
        assert_eq!(site.run(&format!("check site --link-attribute {name}")).status, 2, "{name}");
    }
}

const INDEXES: [(&str, &str); 6] = [
    (
        "v/search/search_index.json",
        r##"{"config":{},"docs":[{"location":"#top"},{"location":"p/#x"},{"location":"gone/"}]}"##,
    ),
    (
        "v/search.json",
        r#"[{"objectID":"o","href":"p/index.html","section":""},{"href":"gone/","text":"\"href\""}]"#,
    ),
    (
        "v/p/search.json",
        r#"[[],{"path":"/v/p/","previous_headings":""},{"path":[]},{"path":"gone/"}]"#,
    ),
    (
        "v/search_index.js",
        r#"var documenterSearchIndex = {"docs": [{"location": "p/#x", "text": "it\'s \"location\": }",},
            {"location": "gone/"},]}"#,
    ),
    (
        "versions.js",
        "var DOC_VERSIONS = [\n\"v\",\n\"gone/\",\n];\nvar DOCUMENTER_NEWEST = \"v9\";",
    ),
    ("versions.json", r#"[{"version":"v","title":"1","aliases":["a"]},{"version":"gone/"}]"#),
];

fn with_index(name: &str, text: &str) -> Scratch {
    Scratch::with(&[("v/index.html", "<p id=top>"), ("v/p/index.html", "<p id=x>"), (name, text)])
}

#[test]
fn each_index_is_checked_from_its_own_base_and_never_restyled() {
    for (name, text) in INDEXES {
        let site = with_index(name, text);
        assert_eq!(site.findings(""), [format!("error missing-target {name} gone/")]);
        let listed = site.run("list site").stdout.lines().count();
        assert_eq!(site.report("")["summary"]["links"], listed, "{name}");
        for style in ["absolute", "root-relative", "relative"] {
            let run = site
                .run(&format!("rewrite site --base-url https://a.example/ --style {style} --diff"));
            assert_eq!((run.status, &*run.stdout), (0, ""), "{name} {style}");
        }
    }
}

#[test]
fn an_index_that_is_cut_short_is_reported_once() {
    for (name, text) in INDEXES {
        let site = with_index(name, &text[..text.find("gone").unwrap()]);
        assert_eq!(site.findings(""), [format!("warning malformed-file {name} ")]);
    }
}

#[test]
fn deep_nesting_in_an_index_does_no_harm() {
    let text = format!(r#"[{{"version":"v","title":"1","aliases":{}"#, "[".repeat(1_000_000));
    let findings = with_index("versions.json", &text).findings("");
    assert_eq!(findings, ["warning malformed-file versions.json "]);
}

#[test]
fn a_file_with_only_the_name_of_an_index_is_not_one() {
    let site = with_index("search.json", r#"[{"href":"gone/","path":"gone/"}]"#);
    site.write("site/versions.json", r#"[{"version":"1.0"}]"#);
    assert_eq!(site.findings(""), [""; 0]);
}

#[test]
fn absolute_entries_move_and_versions_keep_their_names() {
    let index = |top: &str| format!(r#"[{{"path":"{top}v/p/","previous_headings":""}}]"#);
    let site = with_index("search.json", &index("https://a.example/docs/"));
    assert_eq!(site.findings("--base-url https://a.example/docs/"), [""; 0]);
    moved(&site, MOVE);
    assert_eq!(site.read("out/search.json"), index("https://b.example/v2/"));

    let menu = r#"[{"version":"v","title":"1","aliases":[]}]"#;
    let site = with_index("versions.json", menu);
    assert_eq!(site.findings("--move-to-server file"), [""; 0]);
    moved(&site, "--move-to-server file");
    assert_eq!(site.read("out/versions.json"), menu);
}

#[test]
fn the_entries_of_a_hugo_index_are_never_missing_but_move() {
    let index = |top: &str| format!(r#"[{{"title":"P","url":"{top}v/p/"}},{{"url":"/api/x"}}]"#);
    let site = with_index("index.json", &index("https://a.example/docs/"));
    assert_eq!(site.findings("--base-url https://a.example/docs/"), [""; 0]);
    assert!(site.findings(MOVE)[0].starts_with("moved error pinned-origin index.json"));
    moved(&site, MOVE);
    assert_eq!(site.read("out/index.json"), index("https://b.example/v2/"));
}

#[test]
fn a_json_feed_moves_but_for_its_ids() {
    let feed = |top: &str| {
        format!(
            r#"{{"version":"https://jsonfeed.org/version/1.1","items":[{{"id":"https://a.example/docs/1",
            "content_html":"<img src=\"i.png\"><a href=\"{top}p/\">","url":"{top}p/"}}]}}"#
        )
    };
    let site = Scratch::with(&[("p/index.html", ""), ("p/i.png", "")]);
    site.write("site/index.json", feed("https://a.example/docs/"));
    assert_eq!(site.findings("--base-url https://a.example/docs/"), [""; 0]);
    assert!(!moved(&site, MOVE).contains("index.json"));
    assert_eq!(site.read("out/index.json"), feed("https://b.example/v2/"));
}

#[cfg(feature = "precompressed")]
#[test]
fn a_lone_compressed_sitemap_is_checked_and_moved() {
    use std::io::{Read, Write};
    let sitemap = |top: &str| format!("<urlset><url><loc>{top}gone</loc></url></urlset>");
    let mut packer = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    packer.write_all(sitemap("https://a.example/docs/").as_bytes()).unwrap();
    let packed = packer.finish().unwrap();
    let site = Scratch::with(&[("index.html", "")]);
    site.write("site/sitemap.xml.gz", &packed);
    let findings = || site.findings("--base-url https://a.example/docs/");
    assert_eq!(findings(), ["error missing-target sitemap.xml.gz https://a.example/docs/gone"]);

    moved(&site, MOVE);
    let mut text = String::new();
    let copy = std::fs::File::open(site.path("out/sitemap.xml.gz")).unwrap();
    flate2::read::GzDecoder::new(copy).read_to_string(&mut text).unwrap();
    assert_eq!(text, sitemap("https://b.example/v2/"));

    site.write("site/sitemap.xml.gz", &packed[..packed.len() / 2]);
    assert_eq!(findings(), ["warning malformed-file sitemap.xml.gz "]);
    site.write("site/sitemap.xml", "<urlset/>");
    assert_eq!(findings(), [""; 0]);
}

#[test]
fn a_file_with_no_telling_name_is_read_once_a_link_leads_to_it() {
    // Windows allows no `?` in a name, so wget writes `@` there.
    let (sheet, link) =
        if cfg!(windows) { ("css@f=A", "css@f=A") } else { ("css?f=A", "css%3Ff=A") };
    let site = Scratch::with(&[
        (
            "index.html",
            &format!("<a href=first></a><link rel=stylesheet href={link}><a href=LICENSE#x>"),
        ),
        ("first", "\u{FEFF}<!-- c --><!DOCTYPE html><a href='caf%C3%A9%20v1.2#no'>"),
        ("café v1.2", "<html><img src=1.png><link rel=manifest href=a.json><a href=feed/#x>"),
        ("a.json", r#"{"icons":[{"src":"2.png"}]}"#),
        (sheet, "@font-face{src:url(3.woff)}"),
        (
            "feed/index.html",
            "<?xml version='1.0'?><!-- c --><rss><channel><link>4</link></channel></rss>",
        ),
        ("LICENSE", "See <a href=unread>"),
        ("unlinked", "<!doctype html><a href=unread>"),
    ]);
    assert_eq!(
        site.findings(""),
        [
            "error missing-target a.json 2.png",
            "error missing-target café v1.2 1.png",
            &format!("error missing-target {sheet} 3.woff"),
            "error missing-target feed/index.html 4",
            "error missing-anchor first caf%C3%A9%20v1.2#no",
        ]
    );
}

fn probable_page(path: &str, url: &str) -> String {
    let escaped = url.replace('/', "\\/");
    format!(
        r#"<select><option value="{path}p.html#no"></select><amp-img src={url}gone.png
        srcset="{path}i.png 1x, /docs/gone.png 2x" data-p="{{&quot;/docs/i.png&quot;:&quot;{path}i.png&quot;}}"
        a="/" b="/other/" c="https://c.example/?u=/" itemtype="https://a.example/docs/T"></amp-img>
        <template><p style="background:url({path}i.png)"><style>p{{b:url({path}i.png)}}</style></template>
        <script type="application/ld+json">{{"logo":"{escaped}i.png",}}</script>"#
    )
}

#[test]
fn probable_links_are_listed_reported_and_carried_but_never_missing() {
    // The second page is misnested, so that its tree must be built.
    for start in ["", "<svg><p>"] {
        let page = |path, url| [start, &probable_page(path, url)].concat();
        let old = page("/docs/", "https://a.example/docs/");
        let site = Scratch::with(&[("index.html", &old), ("p.html", ""), ("i.png", "")]);
        let here = "--base-url https://a.example/docs/";
        assert_eq!(site.findings(here), [""; 0]);
        let listed = site.run(&format!("list site {here}")).stdout;
        assert_eq!(listed.lines().filter(|it| it.ends_with("\tprobable")).count(), 7, "{listed}");
        assert_eq!(listed.lines().count(), 7);

        let findings = site.findings(MOVE);
        let count = |start: &str| findings.iter().filter(|it| it.starts_with(start)).count();
        let counts = ["error pinned-prefix", "error pinned-origin", "warning pinned-metadata"]
            .map(|kind| count(&format!("moved {kind}")));
        assert_eq!(counts, [5, 1, 1], "{findings:?}");
        assert_eq!(site.report(MOVE)["summary"]["links"], 0);

        site.run(&format!("rewrite site --out out {MOVE} --style relative"));
        assert_eq!(site.read("out/index.html"), page("/v2/", "https://b.example/v2/"));
    }
}

#[test]
fn every_text_file_with_a_leftover_is_named_and_the_status_stays() {
    let left = [
        (".htaccess", r"Header set Link <https://a.example/docs/i.png>"),
        ("a.md", "[a](/docs/a)"),
        ("comment.html", "<!-- https://a.example/docs/ -->"),
        ("data.csv", r"https:\u002F\u002Fa.example\u002Fdocs\u002Fa"),
        ("excluded.html", "<a href='https://a.example/docs/'>"),
        ("llms.txt", "See https://a.example/docs."),
        ("share.html", "<a href='https://c.example/?u=https%3A%2F%2Fa.example%2Fdocs%2F'>"),
    ];
    let clean = [
        ("index.html", "<link rel=canonical href=https://a.example/docs/><a href=/docs/a.md>"),
        ("rest.txt", "https://a.example/other/"),
        (
            "feed.xml",
            "<rss><channel><item><guid>https://a.example/docs/1</guid></item></channel></rss>",
        ),
        ("photo.jpg", "\0\u{1}https://a.example/docs/"),
    ];
    let site = Scratch::with(&[&left[..], &clean].concat());
    let printed = moved(&site, &format!("{MOVE} --keep-metadata --exclude excluded.html"));
    for (name, _) in left {
        assert!(printed.contains(name), "{name} in {printed}");
    }
    for (name, _) in clean {
        assert!(!printed.contains(name), "{name} in {printed}");
    }
}

#[test]
fn an_alias_of_the_old_address_is_a_leftover_too() {
    let site =
        Scratch::with(&[("index.html", ""), ("llms.txt", "See https://www.a.example/old/a")]);
    let printed = moved(&site, &format!("{MOVE} --alias https://www.a.example/old/"));
    assert!(printed.contains("llms.txt:1:5  https://www.a.example/old/a"), "{printed}");
}
