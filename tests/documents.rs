//! One document on its own: `absolutize`, `links` and `map_links`.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use linkshift::{
    DocumentType, DocumentUrl, Error, StandaloneDocument, absolutize, links, map_links,
};
use sha2::{Digest, Sha256};

const BASE: &str = "https://a.example/d/p.html";

fn url() -> DocumentUrl {
    BASE.parse().unwrap()
}

/// In `marked`, `@` stands where the directory of the base must be put.
#[track_caller]
fn assert_absolutized(marked: &str) {
    let expected = marked.replace('@', "https://a.example/d/");
    assert_eq!(absolutize(&marked.replace('@', ""), BASE).unwrap(), expected);
    let bytes = marked.replace('@', "").into_bytes();
    let from_bytes = StandaloneDocument::from_bytes(&bytes).at(url()).absolutize().unwrap();
    assert_eq!(from_bytes, expected.as_bytes());
}

#[test]
fn fragments_and_mails_have_links_that_a_page_would_not() {
    // A `select` in another needs the tree builder.
    for start in ["", "<select><select></select>", "\u{FEFF}"] {
        for markup in [
            "<tr><td background=@a.png><th style='background:url(@b.png)'>",
            "<p>text</p><td background=@a.png>",
            "<!--[if gte mso 9]><v:roundrect href='@a'><v:fill src='@b'/><![endif]-->",
            "<!--[if !mso]><!--><img src=@a><!--<![endif]--><!-- <img src=b> -->",
            "<!--[if IE]><!--[if IE]><img src=a><![endif]-->",
            "<v:imagedata src='@a'/><img src='cid:a'><a href='*|UNSUB|*'><a href='@u/{{ id }}'>",
        ] {
            assert_absolutized(&format!("{start}{markup}"));
        }
    }
}

#[test]
fn no_link_is_left_to_lean_on_its_page() {
    for (html, expected) in [
        ("<img src=//bücher.example/a>", "<img src=https://bücher.example/a>"),
        ("<a href=https:a>", "<a href=https://a.example/d/a>"),
        (
            "<base href=//c.example/x/><a href=é><a href=b>",
            "<base href=https://c.example/x/><a href=https://c.example/x/é><a href=https://c.example/x/b>",
        ),
        (
            "<!--[if mso]><img src=a><![endif]--><base href=/x/>",
            "<!--[if mso]><img src=https://a.example/x/a><![endif]--><base href=https://a.example/x/>",
        ),
    ] {
        assert_eq!(absolutize(html, BASE).unwrap(), expected);
    }
}

#[test]
fn links_within_the_page_change_only_on_request() {
    assert_absolutized("<a href=#a>");
    let document = StandaloneDocument::from_text("<a href=#a>").at(url()).with_fragments(true);
    assert_eq!(document.absolutize().unwrap(), format!("<a href={BASE}#a>"));
}

#[test]
fn a_text_is_utf_8_and_bytes_are_what_they_declare() {
    let html = "<meta charset=windows-1252>é<a href='é?é'>é</a>";
    assert_eq!(absolutize(html, BASE).unwrap(), html.replace("='", "='https://a.example/d/"));
    assert_eq!(links(html, BASE).unwrap()[0].url(), Some("https://a.example/d/%C3%A9?%C3%A9"));

    let bytes = b"<meta charset=windows-1252>\xE9<a href='\xE9?\xE9'>\xE9</a>";
    let link = &StandaloneDocument::from_bytes(bytes).at(url()).links().unwrap()[0];
    assert_eq!(link.url(), Some("https://a.example/d/%C3%A9?%E9"));
    assert_eq!((&bytes[link.range.clone()], link.text.as_deref()), (&b"\xE9?\xE9"[..], Some("é")));

    let marked = "\u{FEFF}é<a href=abc>";
    assert_eq!(&marked[links(marked, BASE).unwrap()[0].range.clone()], "abc");
}

#[test]
fn a_document_is_xml_if_it_starts_so_and_is_not_just_html() {
    for marked in [
        "<?xml version='1.0'?><rss><channel><link>@a</link></channel></rss>",
        "<rss><channel><item><description>&lt;img src='@a'></description></item></channel></rss>",
        "<?xml version='1.0'?><?xml-stylesheet href='@a'?><svg xmlns='http://www.w3.org/2000/svg'/>",
        "<?xml version='1.0'?><html xmlns='http://www.w3.org/1999/xhtml'><br><img src=@a></html>",
        "<?xml encoding='utf-8'?><ul><li><a href='@a'>a</a></li></ul>",
    ] {
        assert_absolutized(marked);
    }
    let xhtml = "<?xml version='1.0'?><html xmlns='http://www.w3.org/1999/xhtml'><script/><a href='a'/></html>";
    let count = |document: StandaloneDocument<'_>| document.links().unwrap().len();
    let document = StandaloneDocument::from_text(xhtml);
    assert_eq!((count(document.clone()), count(document.named("-"))), (0, 1));
    let sheet = StandaloneDocument::from_text("@import 'a';").at(url()).of_type(DocumentType::Css);
    assert_eq!(sheet.absolutize().unwrap(), "@import 'https://a.example/d/a';");
}

#[test]
fn what_cannot_be_done_whole_is_an_error() {
    let undeclared = StandaloneDocument::from_bytes(b"\n<a href='\xE9'>").at(url()).absolutize();
    assert!(matches!(undeclared, Err(Error::LinkNotWritten { line: 2, is_undecodable: true, .. })));
    let feed = "<rss><channel><link>a</channel>";
    assert!(matches!(absolutize(feed, BASE), Err(Error::Malformed { .. })));
    assert!(matches!(links(feed, BASE), Err(Error::Malformed { .. })));
    assert!(matches!(absolutize("", "a.example/d/"), Err(Error::Url(_))));
    assert!(matches!(absolutize("", "/d/"), Err(Error::Options(_))));
    assert_absolutized("<script type=importmap>{</script><img src=@a>");
}

#[test]
fn a_link_has_its_text_and_its_rel() {
    for (html, text, rel) in [
        (
            "<a REL=' next  nofollow' href=a> Caf&eacute;\n <b>2</b> </a>b",
            Some("Café 2"),
            Some("next nofollow"),
        ),
        ("<a title='<a href=b>' href=a><h2>A</h2><p>B < C</a>", Some("A B < C"), None),
        ("<a href=a><img alt=Logo></a>", Some("Logo"), None),
        ("<a href=a>A<style>b</style><a href=b>B", Some("A"), None),
        ("<a href>A</a>", Some("A"), None),
        ("<img srcset='a 1x, b 2x' alt='A &amp; B'>", Some("A & B"), None),
        ("<link href=a rel=icon>text", None, Some("icon")),
        ("<a style='b:url(a)' rel=me>A</a>", None, None),
        ("<iframe srcdoc='<a href=a>A &amp;amp; B</a>'></iframe>", Some("A & B"), None),
        (
            "<rss><channel><item><description>&lt;p>é&lt;a href=a>A&lt;/a></description></item></channel></rss>",
            Some("A"),
            None,
        ),
        (
            "<rss><channel><item><description><![CDATA[<a href=a>A</a>]]></description></item></channel></rss>",
            Some("A"),
            None,
        ),
    ] {
        let link = &links(html, BASE).unwrap()[0];
        assert_eq!((link.text.as_deref(), link.rel.as_deref()), (text, rel), "{html}");
    }
    let unclosed = format!("<a href=a>{}", "é".repeat(5000));
    assert_eq!(links(&unclosed, BASE).unwrap()[0].text.as_ref().unwrap().len(), 1024);
}

#[test]
fn a_new_text_is_escaped_for_its_place() {
    let html = "<a href=a><img srcset='b 2x' style='c:url(c)'><style>p{d:url(\"d\")}</style>";
    let mapped = map_links(html, BASE, |link| Some(format!("{} '\"</", link.resolved.link())));
    assert_eq!(
        mapped.unwrap(),
        r#"<a href="a '&quot;&lt;/"><img srcset='b%20&#39;"&lt;/ 2x' style='c:url(c\ \&#39;\"\3c /)'><style>p{d:url("d \'\"\3c /")}</style>"#
    );
}

#[test]
fn a_policy_follows_the_style_that_it_allows() {
    let page = |css: &str| {
        let hash = STANDARD.encode(Sha256::digest(css));
        let policy = format!("content-security-policy content=\"style-src 'sha256-{hash}'\"");
        format!("<meta charset=latin1><meta http-equiv={policy}><style>{css}</style>")
    };
    let new = absolutize(&page("é{a:url(b)}"), BASE).unwrap();
    assert_eq!(new, page("é{a:url(https://a.example/d/b)}"));
}

#[test]
fn a_link_may_be_replaced_by_what_is_no_link() {
    let html = "<img src='a'><img data-src='b.png'><a href='c'><a href='d'>";
    let mut new = [Some(""), Some("cid:b"), None, Some(" e ")].into_iter();
    let mapped = map_links(html, BASE, |_| new.next().unwrap().map(String::from));
    assert_eq!(mapped.unwrap(), "<img src=''><img data-src='cid:b'><a href='c'><a href='e'>");
    let emptied = map_links("<img srcset='a 2x'>", BASE, |_| Some(String::new()));
    assert!(matches!(emptied, Err(Error::LinkNotWritten { column: 14, .. })), "{emptied:?}");
}
