use bstr::BStr;

use super::{Format, Source, Wanted, extract};
use crate::extract::{Edit, Holder, Layer, Link, Purpose, Span, Syntax};

/// Replaces the path of every link.
fn rewrite(bytes: &[u8], format: Format, with: &str) -> Option<Vec<u8>> {
    let source = Source::decode(bytes, format);
    let links = extract(&source, Wanted::default()).unwrap().links;
    let respell = |link: &Link| {
        link.edit_start(
            &source,
            link.text.find(['?', '#']).unwrap_or(link.text.len()),
            &with.into(),
        )
    };
    let mut out = Vec::new();
    source.splice(&links.iter().map(respell).collect::<Option<Vec<_>>>()?, &mut out);
    Some(out)
}

#[test]
fn the_new_part_is_escaped_and_the_rest_keeps_its_bytes() {
    for (page, with, expected) in [
        ("<a href=' a?b&c=&#100;&amp; '>", "'&", "<a href=' &#39;&amp;?b&c=&#100;&amp; '>"),
        ("<a href=\"/caf&eacute;/&#120;\">", "../café/x", "<a href=\"../caf&eacute;/&#120;\">"),
        ("<a href=a?b>", "/c/", "<a href=/c/?b>"),
        ("<a href=a?b>", "c=d", "<a href=\"c=d?b\">"),
        ("<a href=a?\">", "c=d", "<a href=c&#61;d?\">"),
        ("<a href=a id=b>", "", "<a href=\"\" id=b>"),
        ("<a href/>", "a", "<a href=\"a\"/>"),
        ("<p style=a:url(a),url(b)>", "'(", "<p style=a:url(\\&#39;\\(),url(\\&#39;\\()>"),
        ("<img srcset='a 1x'>", ",b,c,", "<img srcset='%2Cb,c%2C 1x'>"),
        (
            "<meta http-equiv=refresh content=\"0;url='a'\">",
            "b'",
            "<meta http-equiv=refresh content=\"0;url='b%27'\">",
        ),
        ("<style>@import 'a'</style>", "</style>", "<style>@import '\\3c /style\\3e '</style>"),
        ("<iframe srcdoc=\"<a href>\">", "&", "<iframe srcdoc=\"<a href=&quot;&amp;amp;&quot;>\">"),
        (
            r#"<script type=importmap>{"imports":{"a":"/a"}}"#,
            "b",
            r#"<script type=importmap>{"imports":{"a":"./b"}}"#,
        ),
    ] {
        assert_eq!(BStr::new(&rewrite(page.as_bytes(), Format::Html, with).unwrap()), expected);
    }
}

#[test]
fn the_files_encoding_and_its_bad_bytes_are_kept() {
    let cases: [(&[u8], Format, &[u8]); 6] = [
        (
            b"\xFF\xE2\x82<a href=\"a?\xE9\">\xC0",
            Format::Html,
            b"\xFF\xE2\x82<a href=\"\xC3\xA9\xE8\xA1\xA8?\xE9\">\xC0",
        ),
        (
            b"<meta charset=latin1>\xE9<a href=a>",
            Format::Html,
            b"<meta charset=latin1>\xE9<a href=\xE9&#34920;>",
        ),
        (
            b"@charset \"sjis\";/*\x87\x90*/@import'a'",
            Format::Css,
            b"@charset \"sjis\";/*\x87\x90*/@import'\\e9 \x95\x5C'",
        ),
        (
            b"<meta charset=iso-2022-jp>\x1B(J<a href=a>~",
            Format::Html,
            b"<meta charset=iso-2022-jp>\x1B(J<a href=\x1B(B&#233;\x1B$BI=\x1B(J>~",
        ),
        (
            b"\xFF\xFE<\0a\0 \0h\0r\0e\0f\0=\0a\0>\0\0\xD8",
            Format::Html,
            b"\xFF\xFE<\0a\0 \0h\0r\0e\0f\0=\0\xE9\0\x68\x88>\0\0\xD8",
        ),
        (
            b"<?xml encoding='latin1'?><rss><link><![CDATA[a]]>",
            Format::Xml,
            b"<?xml encoding='latin1'?><rss><link><![CDATA[\xE9%E8%A1%A8]]>",
        ),
    ];
    for (bytes, format, expected) in cases {
        assert_eq!(BStr::new(&rewrite(bytes, format, "é表").unwrap()), BStr::new(expected));
    }
}

#[test]
fn a_link_that_is_part_of_an_entity_or_is_divided_cannot_be_written() {
    let entity = b"<!DOCTYPE svg [<!ENTITY s 'fill:url(a)'>]><svg style='&s;'/>";
    assert_eq!(rewrite(entity, Format::Svg, "b"), None);
    assert_eq!(rewrite(b"<rss><link>a<![CDATA[b]]></link></rss>", Format::Xml, "c"), None);
}

#[test]
fn the_layers_of_rule_files_are_written_too() {
    let source = Source::decode(b"/a?b", Format::Rules);
    for (layer, expected) in [
        (Layer::TomlBasicString, r#"/\"' \\"#),
        (Layer::JsonString, r#"/\"' \\"#),
        (Layer::TomlLiteralString, r#"/"%27 \"#),
        (Layer::SpaceList, r#"/"'%20\"#),
    ] {
        let (span, purpose, syntax) = (Span::new(0..4), Purpose::RuleTarget, Syntax::of(layer));
        let link = Link {
            needs_cors: false,
            text: "/a?b".into(),
            span,
            purpose,
            base: None,
            holder: &const { Holder::element("to") },
            syntax,
        };
        let edit = Edit { span: Span::new(0..2), text: expected.into() };
        assert_eq!(link.edit_start(&source, 2, &r#"/"' \"#.into()), Some(edit));
    }
}
