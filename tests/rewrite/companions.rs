//! What must change with a file: the hashes of it, and its precompressed copies.

use std::fs;
use std::io::{Read, Write};

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use sha2::{Digest, Sha256, Sha384, Sha512};

use crate::common::Scratch;
use crate::{expect, expect_texts};

const OLD_SHEET: &str = "p{background:url(/i.png)}";
const NEW_SHEET: &str = "p{background:url(/v2/i.png)}";

pub fn sha256(text: &str) -> String {
    format!("sha256-{}", STANDARD.encode(Sha256::digest(text)))
}

pub fn pack(ending: &str, text: &str) -> Vec<u8> {
    let mut packed = Vec::new();
    let mut writer: Box<dyn Write> = match ending {
        "gz" => Box::new(flate2::write::GzEncoder::new(&mut packed, flate2::Compression::fast())),
        "br" => Box::new(brotli::CompressorWriter::new(&mut packed, 4096, 1, 20)),
        _ => Box::new(zstd::Encoder::new(&mut packed, 1).unwrap().auto_finish()),
    };
    writer.write_all(text.as_bytes()).unwrap();
    drop(writer);
    packed
}

fn unpack(ending: &str, packed: &[u8]) -> String {
    let reader: Box<dyn Read> = match ending {
        "gz" => Box::new(flate2::read::GzDecoder::new(packed)),
        "br" => Box::new(brotli::Decompressor::new(packed, 4096)),
        _ => Box::new(zstd::Decoder::new(packed).unwrap()),
    };
    std::io::read_to_string(reader).unwrap()
}

fn page(sheet: &str) -> String {
    format!("<link rel=stylesheet href=s.css integrity='{}'>", sha256(sheet))
}

#[test]
fn each_hash_that_matched_is_updated_and_no_other() {
    let page = |sheet: &str| {
        let hashes =
            [STANDARD.encode(Sha384::digest(sheet)), STANDARD.encode(Sha512::digest(sheet))];
        let stale = sha256("another file");
        format!(
            "<link rel=stylesheet href=s.css?v=1 integrity=\"{stale} sha384-{}?x\nsha512-{}\">",
            hashes[0], hashes[1]
        )
    };
    let escaped = page(OLD_SHEET).replace('+', "&#43;").replace('/', "&#x2F;");
    let stale_part = |text: String| text.split(" sha384").next().unwrap().to_owned();
    let expected =
        page(NEW_SHEET).replace(&stale_part(page(NEW_SHEET)), &stale_part(escaped.clone()));
    assert!(escaped.contains("&#"));
    expect_texts(
        "--move-to /v2/",
        &[
            ("s.css", OLD_SHEET, NEW_SHEET),
            ("a.html", &page(OLD_SHEET), &page(NEW_SHEET)),
            ("b.html", &escaped, &expected),
        ],
    );
}

#[test]
fn a_hash_follows_its_own_sheet_in_a_chain_of_imports() {
    let (old_top, new_top, middle) =
        ("@import '/m.css';", "@import '/v2/m.css';", "@import 'leaf.css';");
    let page = |top: &str, leaf: &str| {
        let others = [("m.css", middle), ("leaf.css", leaf)].map(|(path, text)| {
            format!("<link rel=preload as=style href={path} integrity='{}'>", sha256(text))
        });
        page(top) + &others.concat()
    };
    expect_texts(
        "--move-to /v2/",
        &[
            ("s.css", old_top, new_top),
            ("m.css", middle, middle),
            ("leaf.css", OLD_SHEET, NEW_SHEET),
            ("index.html", &page(old_top, OLD_SHEET), &page(new_top, NEW_SHEET)),
        ],
    );
}

#[test]
fn an_excluded_page_keeps_its_links_but_not_a_stale_hash() {
    let [old, new] = [OLD_SHEET, NEW_SHEET].map(|sheet| page(sheet) + "<a href=/x>");
    expect_texts(
        "--move-to /v2/ --exclude a.html",
        &[("s.css", OLD_SHEET, NEW_SHEET), ("a.html", &old, &new)],
    );
    expect_texts(
        "--move-to /v2/ --exclude s.css",
        &[("s.css", OLD_SHEET, OLD_SHEET), ("a.html", &page(OLD_SHEET), &page(OLD_SHEET))],
    );
}

#[test]
fn hashes_of_scripts_follow_replacements_in_tags_and_import_maps() {
    let script = |top: &str| format!("fetch('{top}i.json')");
    let page = |top: &str| {
        let hash = sha256(&script(top));
        format!(
            "<script type=importmap>{{\"imports\":{{\"a\":\"{top}a.js\"}},\"integrity\":{{\"{top}a.js\":\"{hash}\"}}}}</script>\
             <script src=a.js integrity='{hash}'></script>"
        )
    };
    expect_texts(
        "--base-url /p/ --move-to /q/ --replace-in-scripts",
        &[("a.js", &script("/p/"), &script("/q/")), ("index.html", &page("/p/"), &page("/q/"))],
    );
}

#[test]
fn a_hash_of_markup_is_updated_and_a_circle_of_hashes_ends() {
    let picture =
        |top| format!("<svg xmlns='http://www.w3.org/2000/svg'><image href='{top}i.png'/></svg>");
    let page = |top| {
        format!(
            "<link rel=preload as=fetch href=p.svg integrity='{}'><link rel=preload as=fetch href=a.html integrity=sha256-AAAA>",
            sha256(&picture(top))
        )
    };
    expect_texts(
        "--move-to /v2/",
        &[("p.svg", &picture("/"), &picture("/v2/")), ("a.html", &page("/"), &page("/v2/"))],
    );
}

#[test]
fn precompressed_copies_follow_their_files() {
    for (output, dir) in [("--out out", "out"), ("--in-place", "site")] {
        let (old, new) = ("p{background:url(i.png)}", NEW_SHEET);
        let scratch = Scratch::with(&[("s.css", old), ("index.html", &page(old))]);
        for ending in ["gz", "br", "zst"] {
            scratch.write(&format!("site/s.css.{ending}"), pack(ending, old));
            scratch.write(&format!("site/index.html.{ending}"), pack(ending, &page(old)));
        }
        let run = expect(
            0,
            &scratch,
            &format!("rewrite site --base-url /v2/ --style root-relative {output}"),
        );
        assert!(run.stdout.contains("6 precompressed copies"), "{}", run.stdout);
        for ending in ["gz", "br", "zst"] {
            let read = |name| {
                unpack(ending, &fs::read(scratch.path(&format!("{dir}/{name}.{ending}"))).unwrap())
            };
            assert_eq!(
                [read("s.css"), read("index.html")],
                [new, &page(new).replace("s.css", "/v2/s.css")]
            );
        }
    }
}

#[test]
fn a_compressed_file_that_is_no_copy_is_left_and_named() {
    let scratch =
        Scratch::with(&[("s.css", OLD_SHEET), ("s.css.br", "damaged"), ("index.html", "")]);
    scratch.write("site/s.css.gz", pack("gz", "an older sheet"));
    let run = expect(0, &scratch, "rewrite site --move-to /v2/ --out out");
    assert!(run.stdout.contains("  site/s.css.br\n  site/s.css.gz\n"), "{}", run.stdout);
    assert_eq!(fs::read(scratch.path("out/s.css.gz")).unwrap(), pack("gz", "an older sheet"));
}

#[test]
fn a_hash_follows_its_file_in_a_template_and_a_script_but_not_a_copy_elsewhere() {
    let hash_of_copy = sha256(OLD_SHEET);
    let template = |sheet| {
        format!(
            "<template>{}<link rel=stylesheet href=//cdn.example/s.css integrity='{hash_of_copy}'>\
             </template><a href='//cdn.example/?v={hash_of_copy}'>",
            page(sheet)
        )
    };
    let loader = |sheet| format!("load('s.css', \"{}\")", sha256(sheet));
    let home = |sheet| format!("<script src=a.js integrity={}></script>", sha256(&loader(sheet)));
    expect_texts(
        "--move-to /v2/",
        &[
            ("s.css", OLD_SHEET, NEW_SHEET),
            ("a.html", &template(OLD_SHEET), &template(NEW_SHEET)),
            ("a.js", &loader(OLD_SHEET), &loader(NEW_SHEET)),
            ("index.html", &home(OLD_SHEET), &home(NEW_SHEET)),
        ],
    );
}

#[test]
fn a_hash_that_could_be_of_two_files_is_named() {
    let loader = format!("load(\"{}\")", sha256(OLD_SHEET));
    let files = [("s.css", OLD_SHEET), ("d/s.css", OLD_SHEET), ("a.js", &loader), ("a.html", "")];
    let run = expect(1, &Scratch::with(&files), "rewrite site --style relative --out out");
    assert!(run.stdout.contains("could not be updated (1):\n  site/a.js:1:14"), "{}", run.stdout);
}

#[test]
fn the_policy_of_a_page_follows_each_kind_of_inline_code() {
    for (markup, code) in [
        ("<style>p{\r\nb:url(@i.png)}</style>", "p{\nb:url(@i.png)}"),
        ("<p style='b:url(&quot;@i.png&quot;)'>", "b:url(\"@i.png\")"),
        ("<svg><style>a&gt;b{<![CDATA[c:url(@i.png)]]>}</style></svg>", "a>b{c:url(@i.png)}"),
        ("<iframe srcdoc='&lt;style>p{b:url(@i.png)}&lt;/style>'></iframe>", "p{b:url(@i.png)}"),
        (
            r#"<script type=importmap>{"imports":{"a":"@a.js"}}</script>"#,
            r#"{"imports":{"a":"@a.js"}}"#,
        ),
        ("<script>go('@')</script>", "go('@')"),
        ("<p onclick=\"go('@')\">", "go('@')"),
    ] {
        let [old, new] = ["/p/", "/q/"].map(|top| {
            let (hash, other) = (sha256(&code.replace('@', top)), sha256("other"));
            format!(
                "<meta http-equiv=Content-Security-Policy content=\"default-src &#39;{hash}&#39; '{other}'\">{}",
                markup.replace('@', top)
            )
        });
        expect_texts(
            "--base-url /p/ --move-to /q/ --replace-in-scripts",
            &[("a.html", &old, &new)],
        );
    }
}

#[test]
fn a_policy_for_the_whole_site_gains_a_hash_for_each_text_that_a_style_becomes() {
    let sheets = ["/", "../", ""].map(|top| format!("p{{b:url({top}i.png)}}"));
    let page = format!("<style>{}</style>", sheets[0]);
    let headers = |sheets: &[String]| {
        let mut hashes: Vec<_> = sheets.iter().map(|it| format!("'{}'", sha256(it))).collect();
        hashes.sort();
        format!("/*\n  Content-Security-Policy: style-src {}; img-src *\n", hashes.join(" "))
    };
    let old = headers(&sheets[..1]);
    let scratch = Scratch::with(&[
        ("a.html", &page),
        ("d/a.html", &page),
        ("b.html", &page),
        ("_headers", &old),
    ]);
    let diff = expect(1, &scratch, "rewrite site --style relative --diff").stdout;
    assert!(diff.contains("+++ b/site/_headers"), "{diff}");
    expect(0, &scratch, "rewrite site --style relative --exclude b.html --out out");
    assert_eq!(scratch.read("out/_headers"), headers(&sheets));
    expect(0, &scratch, "rewrite site --style relative --in-place");
    assert_eq!(scratch.read("site/_headers"), headers(&sheets[1..]));
}

#[test]
fn a_stale_policy_outside_the_site_is_named() {
    let scratch = Scratch::with(&[("a.html", &format!("<style>{OLD_SHEET}</style>"))]);
    let policy = format!("Content-Security-Policy = \"style-src '{}'\"", sha256(OLD_SHEET));
    scratch.write("netlify.toml", format!("[[headers]]\nfor = '/*'\n[headers.values]\n{policy}\n"));
    let args = "--server netlify --server-config netlify.toml --move-to /v2/ --out out";
    let run = expect(1, &scratch, &format!("rewrite site {args}"));
    assert!(run.stdout.contains("could not be updated"), "{}", run.stdout);
}
