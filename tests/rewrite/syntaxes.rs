//! New text is escaped for where it stands, and written in the file's own encoding.

use encoding_rs::{Encoding, ISO_2022_JP, SHIFT_JIS, WINDOWS_1252};
use serde_json::Value;

use crate::common::Scratch;
use crate::{expect, expect_texts};

/// One document for each syntax. `@` stands for a link.
const DOCUMENTS: [(&str, &str); 22] = [
    ("double.html", "<a href=\"@\">"),
    ("single.html", "<a href='@'>"),
    ("unquoted.html", "<a href=@ id=a>"),
    ("srcset.html", "<img srcset='@ 1x, @ 2x'><img srcset=@>"),
    ("ping.html", "<a ping=\"@ @\">"),
    ("refresh.html", "<meta http-equiv=refresh content='1; url=@'>"),
    ("refresh-quoted.html", "<meta http-equiv=refresh content=\"1; url='@'\">"),
    ("style.html", "<p style='b:url(@)'><p style=\"b:url('@')\"><p style=b:url(@)>"),
    ("sheet.html", "<style>p{b:url(@);c:image-set(\"@\" 1x)}</style>"),
    ("srcdoc.html", "<iframe srcdoc=\"<a href='@'><img src=@><p style=b:url(@)>\"></iframe>"),
    ("map.html", "<script type=importmap>{\"imports\":{\"a\":\"./@\"}}</script>"),
    ("inline-svg.html", "<svg><use xlink:href='@'/><style>p{b:url(@)}</style></svg>"),
    ("misnested.html", "<table><a href='@'><tr><b><td><img src=@></table>"),
    ("page.xhtml", "<html xmlns='http://www.w3.org/1999/xhtml'><a href='@'/></html>"),
    (
        "picture.svg",
        "<svg xmlns='http://www.w3.org/2000/svg'><style><![CDATA[p{b:url(@)}]]></style></svg>",
    ),
    ("sheet.css", "p{b:url( @ );c:url('@');d:url(\"@\")}"),
    ("app.webmanifest", "{\"start_url\":\"@\"}"),
    (
        "sitemap.xml",
        "<urlset xmlns='http://www.sitemaps.org/schemas/sitemap/0.9'><url><loc> @ </loc></url></urlset>",
    ),
    (
        "escaped.xml",
        "<rss><channel><item><description>&lt;a href='@'></description></item></channel></rss>",
    ),
    (
        "cdata.xml",
        "<rss><channel><item><description><![CDATA[<a href=@>]]></description></item></channel></rss>",
    ),
    ("robots.txt", "Sitemap: https://old.example/@ # all\n"),
    ("import.css", "@import '@';"),
];

#[test]
fn an_awkward_address_stays_part_of_the_url_in_every_syntax() {
    let scratch = Scratch::with(&[]);
    for (path, text) in DOCUMENTS {
        scratch.write(
            &format!("site/{path}"),
            text.replace('@', "x.png").replace("x.pngimport", "@import"),
        );
    }
    let links: usize = DOCUMENTS.iter().map(|(_, text)| text.matches('@').count()).sum();
    for (index, prefix) in ["it's", "a&amp;b&copy", "a,b,", "a(b)c)", "a=b;c\"d"].iter().enumerate()
    {
        let (top, out) = (format!("https://a.example/{prefix}/"), format!("out{index}"));
        expect(
            0,
            &scratch,
            &format!(
                "rewrite site --base-url https://old.example/ --move-to {top} --style absolute --out {out}"
            ),
        );
        let listed = expect(
            0,
            &scratch,
            &format!("list {out} --base-url https://c.example/ --format jsonl"),
        )
        .stdout;
        assert_eq!(listed.lines().count(), links - 1, "{prefix}");
        for link in listed.lines().map(|line| serde_json::from_str::<Value>(line).unwrap()) {
            let url = percent_encoding::percent_decode_str(link["resolved"].as_str().unwrap());
            assert_eq!(url.decode_utf8_lossy(), format!("{top}x.png"), "{link}");
        }
        expect(0, &scratch, &format!("rewrite {out} --base-url {top} --style absolute --diff"));
    }
}

#[test]
fn only_what_the_syntax_needs_is_escaped() {
    expect_texts(
        "--base-url /it's(&)/ --style root-relative",
        &[
            (
                "a.html",
                "<a href=\"x\"><a href='x'><a href=x?a=b>",
                "<a href=\"/it's(&amp;)/x\"><a href='/it&#39;s(&amp;)/x'><a href=\"/it's(&amp;)/x?a=b\">",
            ),
            ("a.css", "p{b:url(x)}", r"p{b:url(/it\'s\(&\)/x)}"),
        ],
    );
}

#[test]
fn a_file_keeps_its_encoding() {
    type Encode = Box<dyn Fn(&str) -> Vec<u8>>;
    let legacy = |encoding: &'static Encoding| -> Encode {
        Box::new(move |text| {
            encoding.encode(&format!("<meta charset={}>{text}", encoding.name())).0.into()
        })
    };
    let utf16 = |bytes: fn(u16) -> [u8; 2]| -> Encode {
        Box::new(move |text| format!("\u{FEFF}{text}").encode_utf16().flat_map(bytes).collect())
    };
    for (encode, word) in [
        (legacy(WINDOWS_1252), "café"),
        (legacy(SHIFT_JIS), "表示"),
        (legacy(ISO_2022_JP), "表示"),
        (utf16(u16::to_le_bytes), "😀"),
        (utf16(u16::to_be_bytes), "😀"),
        (Box::new(|text| [b"\xEF\xBB\xBF\xFF", text.as_bytes()].concat()), "é"),
    ] {
        let page = |top| {
            encode(&format!(
                "{word}\r\n<a href='{top}{word}.html?{word}#{word}'>{word}<img src={top}i>"
            ))
        };
        let scratch = Scratch::with(&[]);
        scratch.write("site/index.html", page(""));
        expect(0, &scratch, "rewrite site --base-url /p/ --style root-relative --in-place");
        assert_eq!(std::fs::read(scratch.path("site/index.html")).unwrap(), page("/p/"), "{word}");
    }
}
