use super::{Format, anchors, assert_links, links, with_document};

#[test]
fn css_has_links_only_where_browsers_fetch() {
    assert_links(
        Format::Css,
        &[
            (
                "@layer a;@import 'a';@import url(b) print;@IMPORT url('c');p{}@import 'no';",
                &["a Stylesheet", "b Stylesheet", "c Stylesheet"],
            ),
            (
                r"a{b:U\72L( a\)b ) url( 'c\a d' ) url(img\5c e)}",
                &["a)b Media", "c\nd Media", r"img\e Media"],
            ),
            (
                "a{b:image-set('a' type('no') 1x, url(b) 2x);content:'no';c:myurl(no) url (no)}",
                &["a Media", "b Media"],
            ),
            ("@font-face{src:local('no'),url(a) format('no')}", &["a Font"]),
            (
                "@namespace url(no);@supports (a:url(no)){@media x{a{&:hover{b:url(a)}}}}",
                &["a Media"],
            ),
            ("/* url(no) */a{b:url(#no) url() url('') url(n o) url(var(--no))}", &[]),
            ("a{b:'broken\n;c:url(a)}}d{e:url('b", &["a Media", "b Media"]),
        ],
    );
}

#[test]
fn xhtml_and_svg_are_read_as_xml() {
    assert_links(
        Format::Xhtml,
        &[
            (
                "<html><script src='a'/><A href='no'/><a href='caf&eacute;'/></html>",
                &["a Resource", "café Hyperlink"],
            ),
            (
                "<html><template><a href='no'/></template><x:a xmlns:x='urn:x' href='no'/></html>",
                &[],
            ),
            (
                "<?xml-stylesheet href='s'?><html><base href='b'/><img src='i'/></html>",
                &["s Stylesheet", "b Base", "i Media <b"],
            ),
        ],
    );
    let illustrator = r##"<!DOCTYPE svg [<!-- <!ENTITY dir "no"> --><!ENTITY ns "http://www.w3.org/2000/svg">
        <!ENTITY l "http://www.w3.org/1999/xlink"><!ENTITY dir "img/"><!ENTITY st "fill:url(&dir;a);mask:url(b)">]>
        <svg xmlns="&ns;" xmlns:l="&l;" id="r"><image l:href="&dir;i" style="&st;"/><use href="#r"/></svg>"##;
    assert_eq!(
        links(illustrator, Format::Svg),
        ["img/i Media", "img/a Media", "b Media", "#r Resource"]
    );
    assert_eq!(anchors(illustrator, Format::Svg), ["r"]);
}

#[test]
fn an_xml_file_is_known_by_its_root() {
    assert_links(
        Format::Xml,
        &[
            ("<?xml-stylesheet href='no'?><project><link>no</link>", &[]),
            ("<svg xmlns='http://www.w3.org/2000/svg'><image href='a'/></svg>", &["a Media"]),
            (
                "<?xml-stylesheet type='text/xsl' href='x'?><sitemapindex><sitemap><loc>a</loc></sitemap></sitemapindex>",
                &["x Resource", "a Published"],
            ),
            (
                "<urlset xmlns:h='http://www.w3.org/1999/xhtml' xmlns:i='http://www.google.com/schemas/sitemap-image/1.1'>\
                <url><loc>\n a&amp;b </loc><h:link rel='alternate' href='c'/><i:image><i:loc><![CDATA[d]]></i:loc></i:image></url></urlset>",
                &["a&b SitemapEntry", "c Published", "d Published"],
            ),
            (
                "<OpenSearchDescription><Url template='s?q={searchTerms}'/><Url template='t/{searchTerms}'/><Image>i</Image></OpenSearchDescription>",
                &["s?q={searchTerms} Published", "t/{searchTerms} Endpoint", "i Published"],
            ),
        ],
    );
}

#[test]
fn html_in_a_feed_resolves_against_its_entry() {
    assert_links(
        Format::Xml,
        &[
            (
                "<rss><channel><link>site</link><item><description>&lt;img src=\"a&amp;amp;\"><![CDATA[<a href=b>]]></description>\
                <link>post</link><guid>no</guid><enclosure url='e'/></item><item><description>&lt;a href=c></description></item></channel></rss>",
                &[
                    "site Published",
                    "a& Published <post",
                    "b Published <post",
                    "post Published",
                    "e Published",
                    "c Published",
                ],
            ),
            (
                "<feed xmlns='http://www.w3.org/2005/Atom'><id>no</id><entry><link rel='edit' href='e'/><link href='post'/>\
                <summary>&lt;a href=no></summary><content type='xhtml'><div xmlns='http://www.w3.org/1999/xhtml'><a href='a'/></div></content></entry></feed>",
                &["e Published", "post Published", "a Published <post"],
            ),
            (
                "<feed xml:base='b'><entry><link href='post'/><content type='html' xml:base='c'>&lt;a href=a></content></entry></feed>",
                &["b Base", "post Published <b", "c Base <b", "a Published <c"],
            ),
        ],
    );
}

#[test]
fn manifests_and_robots_have_links() {
    let manifest = r#"{"id":"no","start_url":"a","icons":[{"src":"b\u00e9"},7,{"src":[]}],"screenshots":{},
        "shortcuts":[{"url":"c","icons":[{"src":"d"}]}]}"#;
    assert_eq!(
        links(manifest, Format::Manifest),
        ["a Hyperlink", "bé Media", "c Hyperlink", "d Media"]
    );
    let robots = "Disallow: /no\r\nSITEMAP : https://a/s.xml # c\n# Sitemap: no\nSitemap:";
    assert_eq!(links(robots, Format::Robots), ["https://a/s.xml Published"]);
}

#[test]
fn a_malformed_file_keeps_its_links_and_says_where_it_goes_wrong() {
    for (text, format, found, rest) in [
        (r#"{"icons":[{"src":"a"},}"#, Format::Manifest, 1, "}"),
        ("<script type=importmap>{\"imports\":{\"a\":\"/a\"}\n x}", Format::Html, 1, "x}"),
        ("<svg><a href='a'/><a href='b", Format::Svg, 1, "<a href='b"),
        ("<svg><a href='a'/><g>", Format::Svg, 1, "g>"),
        ("<svg><a href=b /></svg>", Format::Svg, 0, "a href=b /></svg>"),
        ("<svg><g></svg><a href='a'/>", Format::Svg, 1, "</svg><a href='a'/>"),
        ("<rss><link>a&b</link></rss>", Format::Xml, 1, "&b</link></rss>"),
        ("not XML", Format::Xml, 0, "not XML"),
    ] {
        with_document(text, format, |document, _| {
            let rests: Vec<_> =
                document.malformed.iter().map(|it| &text[it.offset as usize..]).collect();
            assert_eq!((document.links.len(), rests), (found, vec![rest]), "{text}");
        });
    }
}

#[test]
fn an_end_tag_matches_only_a_name_that_is_the_same_in_every_byte() {
    for (length, at) in (1..20).flat_map(|length| (0..=length).map(move |at| (length, at))) {
        let other: String = (0..length).map(|index| if index == at { 'N' } else { 'n' }).collect();
        let text = format!("<svg><{}></{other}></svg>", "n".repeat(length));
        let faults = with_document(&text, Format::Svg, |document, _| document.malformed.len());
        assert_eq!(faults, usize::from(at < length), "{text}");
    }
}

#[test]
fn a_blank_file_is_not_malformed() {
    for format in [Format::Xhtml, Format::Svg, Format::Xml, Format::Manifest] {
        for text in ["", " \r\n", "\u{FEFF}"] {
            with_document(text, format, |document, _| assert_eq!(*document, Default::default()));
        }
    }
}

#[test]
fn plain_xml_tags_give_what_other_tags_do() {
    const NAMES: [&str; 14] = [
        "g",
        "a",
        "div",
        "title",
        "text",
        "template",
        "h:template",
        "picture",
        "source",
        "video",
        "form",
        "button",
        "style",
        "script",
    ];
    const ATTRIBUTES: [&str; 12] = [
        "",
        "",
        r#" id="i""#,
        r#" id="&#106;""#,
        r#" x="1" id="k""#,
        r#" href="h""#,
        r#" srcset="s" src="t""#,
        r#" formaction="f""#,
        r#" method="post""#,
        r#" fill="url(u)""#,
        r#" xmlns="http://www.w3.org/1999/xhtml""#,
        r#" xmlns:h="http://www.w3.org/1999/xhtml""#,
    ];
    let mut random = fastrand::Rng::with_seed(5);
    let mut found = 0;
    for _ in 0..600 {
        let (mut text, mut open) = (String::from("<svg>"), vec!["svg"]);
        for _ in 0..12 {
            let name = NAMES[random.usize(..NAMES.len())];
            let tag = format!("<{name}{}|", ATTRIBUTES[random.usize(..ATTRIBUTES.len())]);
            text += &match random.u8(..5) {
                0 => open.pop().map(|name| format!("</{name}>")).unwrap_or_default(),
                1 => tag + "/>a{b:url(c)}",
                _ => {
                    open.push(name);
                    tag + ">"
                }
            };
        }
        for format in [Format::Svg, Format::Xhtml] {
            // Single quotes leave a tag to quick-xml.
            let [plain, other] = ["", " z=''"].map(|mark| {
                let text = text.replace('|', mark);
                [links(&text, format), anchors(&text, format)]
            });
            assert_eq!(plain, other, "{text}");
            found += plain[0].len() + plain[1].len();
        }
    }
    assert!(found > 2_000, "{found}");
}
