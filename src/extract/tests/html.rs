use super::{Format, Source, anchors, assert_links, links, needs_tree_builder, with_document};
use crate::extract::RefreshTarget;

#[track_caller]
fn check(cases: &[(&str, &[&str])]) {
    assert_links(Format::Html, cases);
}

#[test]
fn attributes_are_read_as_browsers_read_them() {
    check(&[
        ("<A HREF=x/>", &["x/ Hyperlink"]),
        ("<a href=a href=b></a href=c>", &["a Hyperlink"]),
        (
            "<a href=' a\r\nb '><a href=' '><a href>",
            &["a\nb Hyperlink", " Hyperlink", " Hyperlink"],
        ),
        ("<a href='?a&copy=1&copy&b&amp;&#x80'>", &["?a&copy=1©&b&€ Hyperlink"]),
        ("<img src=''><img src=' '><a name=x><a href='cut", &[]),
    ]);
}

#[test]
fn each_element_gives_its_links_their_purpose() {
    check(&[
        ("<area ping='p q' href=a>", &["p Endpoint", "q Endpoint", "a Hyperlink"]),
        (
            "<img src=a><image src=b crossorigin longdesc=c>",
            &["a Media", "b Resource", "c Informative"],
        ),
        ("<img srcset='a,b 1x, c 1y, d' src=e>", &["a,b Resource", "d Resource", "e Resource"]),
        ("<picture><source srcset=a src=no><img src=b></picture>", &["a Resource", "b Resource"]),
        (
            "<video poster=a><source src=b srcset=no><track src=c>",
            &["a Media", "b Media", "c Resource"],
        ),
        ("<audio src=a><source src=no></audio><source src=no>", &["a Media"]),
        ("<video><p></p><source src=a></video>", &["a Media"]),
        ("<object data=a></object><embed src=b><iframe src=c>", &["a Frame", "b Frame", "c Frame"]),
        ("<frameset><frame src=a><a href=no>", &["a Frame"]),
        ("<q cite=a><body background=b><td background=no>", &["a Informative", "b Media"]),
        ("<script src=a></script><script src=no type=text/plain></script>", &["a Resource"]),
        ("<input src=no><input type=IMAGE src=a>", &["a Media"]),
    ]);
}

#[test]
fn forms_depend_on_their_method() {
    check(&[
        ("<form action=a></form><form method=POST action=b>", &["a Query", "b Endpoint"]),
        ("<form method=dialog action=no><form action=nested>", &[]),
        (
            "<form method=post><button formaction=a></button><input type=submit formaction=b formmethod=get>",
            &["a Endpoint", "b Query"],
        ),
        ("<button type=reset formaction=no></button><input formaction=no>", &[]),
    ]);
}

#[test]
fn link_and_meta_depend_on_their_keywords() {
    check(&[
        (
            "<link rel='Alternate STYLESHEET' href=a><link rel=manifest href=b>",
            &["a Stylesheet", "b Manifest"],
        ),
        (
            "<link rel=preload as=style href=a><link rel=preload as=font href=b>",
            &["a Stylesheet", "b Resource"],
        ),
        (
            "<link rel=preload as=image imagesrcset='a 2x'><link rel=icon imagesrcset=no href=b>",
            &["a Resource", "b Media"],
        ),
        (
            "<link rel=canonical href=a><link rel=alternate hreflang=de href=b>",
            &["a Canonical", "b Published"],
        ),
        ("<link rel=next href=a><link rel=pingback href=b>", &["a Metadata", "b Endpoint"]),
        ("<link rel=preconnect href=no><link rel=schema.DC href=no><link itemprop=x href=no>", &[]),
        (
            "<meta property=og:url content=a><meta name=twitter:image content=b>",
            &["a OpenGraphUrl", "b Published"],
        ),
        (
            "<meta property=og:image:width content=6><meta name=msapplication-config content=none>",
            &[],
        ),
    ]);
}

#[test]
fn only_the_first_valid_refresh_counts() {
    let refreshes = |contents: &[&str]| {
        let page = contents.iter().map(|it| format!("<meta http-equiv=Refresh content=\"{it}\">"));
        links(page.collect::<String>(), Format::Html)
    };
    assert_eq!(refreshes(&["url=no", "0;javascript:no", "0.9; URL='a'b", "0;no"]), ["a Redirect"]);
    assert_eq!(refreshes(&["5,a;b"]), ["a;b DelayedRedirect"]);
    assert_eq!(refreshes(&["5", "0;no"]), [""; 0]);
}

#[test]
fn a_redirect_page_is_one_that_its_readers_soon_leave() {
    use RefreshTarget::*;
    let cases: [(&str, &str, &[RefreshTarget]); 12] = [
        ("$", "0;a", &[SamePage, SameSite, OtherSite]),
        ("$", "0;a#b", &[SameSite, OtherSite]),
        ("$", "010.9;a", &[SameSite, OtherSite]),
        ("$", "11;a", &[]),
        ("$", "4294967296;a", &[]),
        ("$", "0", &[]),
        ("<noscript>$</noscript>", "1;a", &[SameSite]),
        ("<head><noscript><img src=i>$</noscript>", "1;a", &[SameSite]),
        ("<noscript><svg><p>$</noscript>", "1;a", &[SameSite]),
        ("<noscript></noscript>$", "1;a", &[SameSite, OtherSite]),
        ("<noscript><svg><p></noscript>$", "1;a", &[SameSite, OtherSite]),
        ("<iframe srcdoc='$'>", "0;a", &[]),
    ];
    for (page, content, expected) in cases {
        let page = page.replace('$', &format!("<meta http-equiv=refresh content={content}>"));
        with_document(&page, Format::Html, |document, _| {
            let mut targets = vec![SamePage, SameSite, OtherSite];
            targets.retain(|&target| document.is_redirect_page(target));
            assert_eq!(targets, expected, "in {page}");
        });
    }
}

#[test]
fn the_base_applies_to_all_but_what_is_loaded_before_it_or_is_local() {
    check(&[
        ("<base target=x><base href=b><base href=no><a href=#x>", &["b Base", "#x Hyperlink <b"]),
        (
            "<script src=s></script><a href=a></a><link rel=stylesheet href=c><base href=b><script src=t>",
            &["s Resource", "a Hyperlink <b", "c Stylesheet", "b Base", "t Resource <b"],
        ),
        (
            "<base href=b><form action><svg><use href=#x /><use href=s#x />",
            &["b Base", " Query", "#x Resource", "s#x Resource <b"],
        ),
        ("<form action=''><base href=b>", &[" Query", "b Base"]),
        ("<table><td><base href=no></td><base href=fostered>", &["fostered Base"]),
        ("<svg><base href=no /></svg><template><base href=no></template>", &[]),
    ]);
}

#[test]
fn a_srcdoc_has_its_own_base_and_ids_and_makes_no_redirect_page() {
    check(&[
        ("<base href=b><iframe src=no srcdoc='<img src=i>'>", &["b Base", "i Media <b"]),
        (
            "<base href=b><iframe srcdoc='<base href=c><img src=i>'>",
            &["b Base", "c Base <b", "i Media <c"],
        ),
        ("<iframe srcdoc=\"<iframe srcdoc='<img src=a&amp;amp;amp;b>'>\">", &["a&b Media"]),
        (
            "<iframe srcdoc='<meta http-equiv=refresh content=0;a><svg><use href=#no>'>",
            &["a Frame"],
        ),
    ]);
    assert_eq!(anchors("<iframe id=a srcdoc='<p id=no>'>", Format::Html), ["a"]);
}

#[test]
fn templates_are_inert_and_shadow_roots_keep_their_ids() {
    let page = "<template id=a><a id=no href=no></a><template shadowrootmode=open><img src=no></template></template>\
        <p><template shadowrootmode=open><a id=no href=#a></a><svg><use href='#no'/></svg></template>";
    assert_eq!(links(page, Format::Html), ["#a Hyperlink"]);
    assert_eq!(anchors(page, Format::Html), ["a"]);
}

#[test]
fn anchors_are_ids_and_the_names_of_html_a() {
    let page =
        "<a name=a id=b></a><input name=no><svg id='c&amp;'><a name=no /></svg><p id=''><tr id=no>";
    assert_eq!(anchors(page, Format::Html), ["b", "a", "c&"]);
}

#[test]
fn inline_svg_and_css_have_links() {
    check(&[
        (
            "<svg><a xlink:href=a /><image href=b xlink:href=no /><script href=c src=no />",
            &["a Hyperlink", "b Media", "c Resource"],
        ),
        ("<svg><rect fill='url(a#p)' mask='url(#no)' /></svg><p fill='url(no)'>", &["a#p Media"]),
        (
            "<svg><style>a{b:url(a&amp;)}<![CDATA[c{d:url(b&amp;)}]]></style>",
            &["a& Media", "b&amp; Media"],
        ),
        (
            "<p style='a:url(&quot;a&quot;);@import url(no);'><style>@import 'b&amp;'</style>",
            &["a Media", "b&amp; Stylesheet"],
        ),
        ("<style type=text/less>a{b:url(no)}</style>", &[]),
    ]);
}

#[test]
fn import_maps_and_speculation_rules_have_links() {
    check(&[
        (
            r#"<script type=importmap>{"imports":{"a":".\/a","b/":"/b/","/k":"bare"},"scopes":{"s/":{"c":"../c"}}}"#,
            &["./a Resource", "/b/ Prefix", "/k Prefix", "s/ Prefix", "../c Resource"],
        ),
        (
            r#"<script type=speculationrules>{"prefetch":[{"urls":["a"]},{"where":{"href_matches":"/*"}}]}"#,
            &["a Resource"],
        ),
    ]);
}

#[test]
fn hashes_opt_outs_and_scripts_point_at_the_right_things() {
    let page = r##"<img srcset=a src=b data-proofer-ignore data-x=1><a href=c onclick=2></a>
        <link integrity=sha-d rel=stylesheet href=d><style data-linkshift-ignore>@import 'e'</style>
        <script type=importmap>{"integrity":{"/f":"sha-f"}}</script>
        <meta http-equiv=Content-Security-Policy content="img-src *; Upgrade-Insecure-Requests">
        <script>const fragmentMap = {"#old":"p#new"};</script>"##;
    with_document(page, Format::Html, |document, text| {
        let link = |index: u32| &*document.links[index as usize].text;
        assert_eq!(
            document.opted_out.iter().map(|&it| link(it)).collect::<Vec<_>>(),
            ["a", "b", "e"]
        );
        let hashes: Vec<_> =
            document.integrity.iter().map(|it| (link(it.link), &text[it.span.range()])).collect();
        assert_eq!(hashes, [("d", "sha-d"), ("/f", "sha-f")]);
        let scripts: Vec<_> = document.scripts.iter().map(|span| &text[span.range()]).collect();
        assert_eq!(scripts, ["1", "2", r##"const fragmentMap = {"#old":"p#new"};"##]);
        assert_eq!(document.scripted_anchors, ["old"]);
        assert!(document.upgrades_insecure_requests);
    });
}

#[test]
fn a_cloned_link_is_found_once() {
    let page = "<svg><p><a href=a>one<p>two<p>three";
    assert!(needs_tree_builder(page.as_bytes()));
    assert_eq!(links(page, Format::Html), ["a Hyperlink"]);
}

#[test]
fn everyday_markup_needs_no_tree() {
    for page in [
        "<p><b><a href=a>misnested</b></a><li>unclosed<div></span>",
        "<table><tr id=a><td><table><td id=b></table><td id=c></table>",
        "<svg><title>t</title><g><foreignObject><div><p>a<br></p></div></foreignObject></svg>",
        "<form><select id=a><option>b</select></form><template><p></template><noscript id=c></noscript>",
        "<video controls><source src=a><p>Download <a href=a>it</a></p></video><img src=b>",
        "<math><semantics><mi>x</mi><annotation encoding=tex>x</annotation></semantics></math>",
    ] {
        assert!(!needs_tree_builder(page.as_bytes()), "{page}");
        links(page, Format::Html);
    }
}

#[test]
fn encodings_come_in_the_standards_order() {
    let late = [&[b' '; 2000][..], b"<meta charset=koi8-r>"].concat();
    let cases: [(&[u8], Format, &str); 11] = [
        (b"\xEF\xBB\xBF<meta charset=latin1>", Format::Html, "UTF-8"),
        (
            b"<meta content='text/html; CHARSET=sjis' http-equiv=content-type>",
            Format::Html,
            "Shift_JIS",
        ),
        (b"<!-- <meta charset=big5> --><meta charset=utf-16>", Format::Html, "UTF-8"),
        (b"<script><meta charset=big5></script>", Format::Html, "Big5"),
        (b"<script><meta charset=big5></script><meta charset=gbk>", Format::Html, "GBK"),
        (&late, Format::Html, "KOI8-R"),
        (b"<?xml version='1.0' encoding='euc-jp'?><p>", Format::Html, "EUC-JP"),
        (b"<\0?\0x\0m\0l\0", Format::Xml, "UTF-16LE"),
        (b"<meta charset='big5'/>", Format::Xhtml, "UTF-8"),
        (b"@charset \"latin2\";", Format::Css, "ISO-8859-2"),
        (b"@charset 'latin2';", Format::Css, "UTF-8"),
    ];
    for (bytes, format, expected) in cases {
        assert_eq!(
            Source::decode(bytes, format).encoding.name(),
            expected,
            "{:?}",
            bstr::BStr::new(bytes)
        );
    }
    assert_eq!(links(b"<meta charset=latin1><a href=caf\xE9>", Format::Html), ["café Hyperlink"]);
    assert_eq!(links(b"\xFF<a href=\"\xE9\">", Format::Html), ["\u{FFFD} Hyperlink"]);
}
