//! What browsers and crawlers refuse, and what they never ask for.

mod common;

use common::Scratch;

const AT: &str = "--base-url https://a.example/";

/// The findings of a page in a small site, each as `severity rule` and any suggestion.
fn verdicts(page: &str, args: &str) -> Vec<String> {
    let sprite = "<svg xmlns='http://www.w3.org/2000/svg'><g id='a'/></svg>";
    let site = Scratch::with(&[
        ("index.html", page),
        ("skin/s.css", "p{}"),
        ("a.js", ""),
        ("i.svg", sprite),
        ("f.woff2", ""),
        ("f.eot", ""),
        ("cdn.example.org/a.js", ""),
    ]);
    let describe = |finding: &serde_json::Value| {
        let parts = ["severity", "rule", "suggestion"].map(|key| finding[key].as_str());
        parts.into_iter().flatten().collect::<Vec<_>>().join(" ")
    };
    site.report(args)["findings"].as_array().unwrap().iter().map(describe).collect()
}

#[track_caller]
fn assert_verdicts(args: &str, cases: &[(&str, &str)]) {
    for (page, expected) in cases {
        assert_eq!(verdicts(page, args).join(", "), *expected, "{page}");
    }
}

#[test]
fn mistyped_links_are_told_from_those_for_apps() {
    for (link, expected) in [
        ("htps://b.example/#x", "error malformed-link https://b.example/#x"),
        ("htp://b.example/", "error malformed-link http://b.example/"),
        ("http://https://b.example/", "error malformed-link https://b.example/"),
        ("maito:a@b.example", "error malformed-link mailto:a@b.example"),
        ("//skin/s.css?1", "error malformed-link /skin/s.css?1"),
        (r"\\skin\s.css", "error malformed-link /skin/s.css"),
        ("//a.js", "error malformed-link /a.js"),
        ("mailto:", "warning malformed-link"),
        ("mailto:a@b.example,c", "warning malformed-link"),
        ("mailto://a@b.example", "warning malformed-link mailto:a@b.example"),
        ("tel:none", "warning malformed-link"),
        ("sam@example.org", "error missing-target mailto:sam@example.org"),
        ("github.com/a#b", "error missing-target https://github.com/a#b"),
        ("https//b.example/", "error missing-target https://b.example/"),
        ("gone@2x.png", "error missing-target"),
        ("cdn.example.org/gone.pdf", "error missing-target"),
        ("//cdn.example.org/a.js", ""),
        ("//intranet/a.html", ""),
        ("mailto:?body=hi", ""),
        ("mailto:a%40b.example, c@d.example", ""),
        ("mailto:{{ address }}", ""),
        ("tel:+1-555-0100", ""),
        ("slack://open", ""),
        ("ftp://b.example/", ""),
        ("nntp://b.example/", ""),
    ] {
        assert_verdicts(AT, &[(&format!("<a href='{link}'>"), expected)]);
    }
}

#[test]
fn what_browsers_drop_is_a_warning() {
    let dropped = "warning malformed-link";
    assert_verdicts(
        "",
        &[
            ("<img srcset='i.svg 1x, my pot.png 2x'>", dropped),
            ("<img src=''>", dropped),
            ("<iframe srcdoc='<script src></script>'></iframe>", dropped),
            ("<img src=i.svg usemap=#m><map name=M></map>", dropped),
            ("<img src=i.svg usemap=m><map name=m></map>", dropped),
            ("<meta http-equiv=refresh content='url=a.js'>", dropped),
            ("<img src=i.svg usemap=#m><map name=m></map>", ""),
            ("<map id=m></map><img src=i.svg usemap=#m>", ""),
            ("<img src='' srcset=i.svg><img src='' data-src=i.svg><img src='' id=zoom>", ""),
            ("<iframe src=''></iframe><img srcset='{{ a }} 2x'>", ""),
            ("<template><img src=''></template>", ""),
        ],
    );
}

#[test]
fn only_the_strongest_integrity_counts() {
    let right = "sha256-gG2yISYereRMiG2lMXrbiUgi0Ubw9p7QCeWcroOvy9Y=";
    let wrong = format!("sha256-{}=", "A".repeat(43));
    for (integrity, expected) in [
        (right.to_owned(), ""),
        (format!("{wrong} {right}?x"), ""),
        ("md5-AAAA".to_owned(), ""),
        (String::new(), ""),
        (wrong, "error blocked-resource"),
        ("sha256-AAAA".to_owned(), "error blocked-resource"),
        (format!("{right} sha384-{}", "A".repeat(64)), "error blocked-resource"),
    ] {
        let page = format!("<link rel=stylesheet href=skin/s.css integrity='{integrity}'>");
        assert_verdicts("", &[(&page, expected)]);
    }
}

#[test]
fn a_sprite_must_have_the_origin_of_its_page() {
    let page = "<svg><use href='https://cdn.example/i.svg#a'/><use href='i.svg#a'/></svg>";
    assert_verdicts(AT, &[(page, "error blocked-resource")]);
    assert_verdicts("", &[(page, "warning blocked-resource")]);
}

#[test]
fn a_check_and_a_rewrite_agree_on_what_cannot_load_from_disk() {
    for (page, is_blocked) in [
        ("<script type=module src=a.js></script>", true),
        ("<img crossorigin src=i.svg>", true),
        ("<video crossorigin><source src=a.js></video>", true),
        ("<svg><use href='i.svg#a'/></svg>", true),
        ("<svg><g id=a /><use href='#a'/><use href='index.html#a'/></svg>", false),
        ("<script src=a.js></script><video crossorigin poster=i.svg></video>", false),
        ("<script type=module src=https://cdn.example/a.js></script>", false),
        ("<link rel=preload as=script crossorigin href=a.js>", false),
        ("<style>@font-face{src:url(a.js)}</style>", false),
    ] {
        let expected = if is_blocked { "error blocked-resource" } else { "" };
        assert_verdicts("--move-to-server file", &[(page, expected)]);
        assert_verdicts("--server file", &[(page, expected)]);
        let site = Scratch::with(&[("index.html", page), ("a.js", ""), ("i.svg", "")]);
        let run = site.run("rewrite site --move-to-server file --out out");
        assert_eq!(run.status, i32::from(is_blocked), "{page}\n{}", run.stdout);
    }
}

#[test]
fn a_rewrite_names_the_modules_that_stay_on_the_old_origin() {
    for (page, status) in [
        ("<script type=module src=/a.js></script>", 1),
        ("<img crossorigin src=/a.png>", 1),
        ("<script src=/a.js></script>", 0),
    ] {
        let site = Scratch::with(&[("index.html", page)]);
        let run =
            site.run(&format!("rewrite site {AT}docs/ --move-to https://b.example/ --out out"));
        assert_eq!((run.status, run.stdout.contains("CORS")), (status, status == 1), "{page}");
    }
}

#[test]
fn crawlers_need_absolute_and_public_urls() {
    let relative = "warning relative-metadata https://a.example/i.svg";
    assert_verdicts(
        AT,
        &[
            ("<meta property=og:image content=i.svg>", relative),
            ("<meta name=twitter:image content=//a.example/i.svg>", relative),
            ("<link rel=canonical href=/><link rel=alternate hreflang=en href=/>", ""),
            ("<link rel=canonical href=http://localhost:4000/>", "error local-url"),
            ("<a href=http://localhost:4000/>", "warning local-url"),
        ],
    );
    let feed = "<rss><channel><link>http://localhost/1</link><item><description>\
        &lt;a href='http://localhost/2'>&lt;img src='/'></description></item></channel></rss>";
    let sitemap = "<urlset><url><loc>/</loc></url></urlset>";
    let site = Scratch::with(&[("index.html", ""), ("rss.xml", feed), ("sitemap.xml", sitemap)]);
    assert_eq!(
        site.findings(AT),
        [
            "error local-url rss.xml http://localhost/1",
            "warning local-url rss.xml http://localhost/2",
            "warning relative-metadata sitemap.xml /",
        ]
    );
}

#[test]
fn what_no_browser_asks_for_is_a_warning() {
    let (error, warning) = ("error missing-target", "warning missing-target");
    for (faces, expected) in [
        ("src:url(gone.woff),url(f.woff2)", warning),
        ("src:url(f.woff2),url(gone.ttf)", warning),
        ("src:url(gone.ttf);src:url(f.woff2)", warning),
        ("src:url(gone.eot?#iefix)", warning),
        ("src:url(f.woff2);src:url(gone.ttf)", error),
        ("src:url(f.eot),url(gone.woff)", error),
        ("src:url(gone.woff)}@font-face{src:url(f.woff2)", error),
        ("src:url(gone.woff),url(gone.ttf)", &format!("{error}, {error}")),
    ] {
        assert_verdicts("", &[(&format!("<style>@font-face{{{faces}}}</style>"), expected)]);
    }
    assert_verdicts(
        "",
        &[
            ("<link rel=shortlink href=gone>", warning),
            ("<q cite=gone></q>", warning),
            ("<link rel=alternate href=gone>", error),
        ],
    );
    assert_verdicts("--deny missing-target", &[("<link rel=shortlink href=gone>", error)]);
}

#[test]
fn an_error_page_matters_if_it_is_sent_or_linked() {
    let broken = "<img src=/gone.png><a href=/fr/404.html></a>";
    let severity = |path: &str, index: &str, args: &str| {
        let site = Scratch::with(&[("index.html", index), ("fr/404.html", ""), (path, broken)]);
        site.report(args)["findings"][0]["severity"].as_str().unwrap().to_owned()
    };
    let pages = "--server github-pages";
    assert_eq!(severity("fr/404.html", "", pages), "warning");
    assert_eq!(severity("404.html", "", pages), "error");
    assert_eq!(severity("fr/404.html", "<a href=fr/404.html>", pages), "error");
    assert_eq!(severity("fr/404.html", "", "--server nginx"), "error");
    assert_eq!(severity("1.0/404.html", "", "--server nginx"), "warning");
    assert_eq!(severity("1.0/404.html", "", "--server cloudflare-pages"), "error");
}

#[test]
fn an_opt_out_covers_what_is_inside_and_works_as_a_class() {
    let gone = "error missing-target";
    assert_verdicts(
        "",
        &[
            ("<nav data-proofer-ignore><p><a href=1></a><img src=''></nav><a href=2>", gone),
            (
                "<div class='a data-linkshift-ignore'><div></div><a href=1></a></div><a href=2>",
                gone,
            ),
            ("<ul><li DATA-PROOFER-IGNORE><a href=#1></a><li><a href=2></a></ul>", gone),
            ("<b class=data-proofer-ignore><p><a href=1></a></b><a href=2>", gone),
            ("<p class=data-proofer-ignore><style>@import '1'</style><p><a href=2>", gone),
            ("<p class=no-data-proofer-ignore title=data-proofer-ignore><a href=2>", gone),
        ],
    );
    let drawing = r#"<svg xmlns="http://www.w3.org/2000/svg"><g class="data-proofer-ignore"><g>
        <a href="1"/></g></g><a href="2"/></svg>"#;
    // The target of this link is read after it.
    let page = "<p class=data-proofer-ignore><a href=z.html#gone></a>";
    let site = Scratch::with(&[("a.html", page), ("i.svg", drawing), ("z.html", "")]);
    assert_eq!(site.findings("--jobs 1"), ["error missing-target i.svg 2"]);
}

#[test]
fn a_refresh_in_noscript_does_not_hide_a_later_one() {
    let page = |first, second| {
        let refresh = |url| format!("<meta http-equiv=refresh content='0;url={url}'>");
        format!("<noscript>{}</noscript>{}{}", refresh(first), refresh(second), refresh("unused"))
    };
    let site = Scratch::with(&[
        ("a.html", &page("gone1", "gone2")),
        ("b.html", &page("a.html", "index.html")),
        ("index.html", "<a id=x href=b.html#x></a>"),
    ]);
    assert_eq!(
        site.findings(""),
        ["error missing-target a.html gone1", "error missing-target a.html gone2"]
    );
}
