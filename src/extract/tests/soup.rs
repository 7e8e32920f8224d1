//! Generated input. `LINKSHIFT_ROUNDS` makes the runs longer.

use encoding_rs::Encoding;
use fastrand::Rng;

use super::{Format, Shortcut, Wanted, fired, invariants, needs_tree_builder};

pub(super) fn seeds(rounds: u64) -> impl Iterator<Item = Rng> {
    let rounds = std::env::var("LINKSHIFT_ROUNDS").map_or(rounds, |rounds| rounds.parse().unwrap());
    (0..rounds).map(Rng::with_seed)
}

/// One of the choices that `|` divides.
pub(super) fn pick<'a>(rng: &mut Rng, choices: &'a str) -> &'a str {
    rng.choice(choices.split('|').collect::<Vec<_>>()).unwrap()
}

const ELEMENTS: &[&str] = &[
    "a|A|p|div|span|b|i|font|nobr|li|h1|br|img|image|pre|button|x-y|q|area|object|marquee",
    "table|tr|td|th|tbody|thead|caption|col|colgroup|table|td|form|input|base|a|b",
    "svg|svg|g|a|use|image|title|desc|foreignObject|style|script|p|div|b|span|font",
    "math|mi|mtext|annotation-xml|mglyph|svg|a|p|b|title|style",
    "template|template|a|b|td|col|form|select|option|object|svg|base|script",
    "script|style|title|textarea|xmp|iframe|noembed|noframes|noscript|noscript|link|a",
    "picture|map|video|audio|source|source|track|img|a|p|b|table|td",
    "html|head|body|base|meta|meta|link|noscript|frameset|frame|p|table|plaintext",
    "select|option|optgroup|input|button|form|hr|table|td|textarea|a|svg|object",
];

const ATTRIBUTES: &str = "id=$|id=\"$\"|ID = '$'|name=$|href=\"$\"|href=$|HREF='$'|href|href=|src=\"$\"|src=$|\
    xlink:href=\"$\"|href=\"#$\"|srcset=\"$ 1x, $ 2x\"|srcset=$,,|style=\"a:url($)\"|style=a:url($),url($)|\
    style=\"color:red\"|background=$|action=$|action|formaction=$|method=post|formmethod=get|type=hidden|\
    type=submit|rel=stylesheet|http-equiv=refresh content=\"0;url=$\"|shadowrootmode=open|cite|ping=\"$ $\"|\
    encoding=text/html|color=red|data-proofer-ignore|usemap=#m|name=m|src|srcset=\"$ a\"|data-x=\"$\"|data-src=$.png|\
    data-srcset=\"$.png 1x, /$ 2x\"|value=/$|data-x='[\"/$\"]'|srcdoc=\"<a href=&quot;$&quot;>\"|\
    class=\"c\"|class=\"c\"|class='c'|class='a\">'|class=\"a'>\"|class=\"a>b\"|class=\"<a href=$>\"|title='\">'|=|\"|/|fill=url($)";

const URL_PARTS: &str =
    "a|b/|c.html|?q=1|#f|é|表|&amp;|&copy|&copy=|&#x41|&#128;|&notit;|&|%20|\0|\r\n|\t|\\|,";

const TEXTS: &str = " |\n|text|&#32;|\0|<|</|<>|</>|< a>|<!-->|<!--->|<!--|-->|--!>|<!--!>|<!-- c -->|<?x>|<!x>|\
    <![CDATA[|]]>|<![CDATA[a{b:url($)}]]>|<!doctype html>|a{b:url($)}|@import '$';|<script|\"|>|\
    some words that move the next tag along in its block";

/// Puts a URL in the place of each `$`.
pub(super) fn fill(rng: &mut Rng, template: &str) -> String {
    let mut parts = template.split('$');
    let mut filled = parts.next().unwrap().to_owned();
    for part in parts {
        filled += &format!("u{}", rng.u16(..));
        filled.extend((0..rng.usize(..9).saturating_sub(5)).map(|_| pick(rng, URL_PARTS)));
        filled += part;
    }
    filled
}

pub(super) fn tag_soup(rng: &mut Rng) -> String {
    let themes = [(); 2].map(|()| rng.choice(ELEMENTS).unwrap());
    let (mut page, mut open) = (String::new(), Vec::new());
    for _ in 0..rng.usize(1..30) {
        let theme = themes[usize::from(rng.u8(..4) == 0)];
        let name = pick(rng, theme);
        match rng.u8(..12) {
            0..2 => page += pick(rng, TEXTS),
            2 => page += &format!("</{name}{}>", pick(rng, "||| id='>'|/")),
            3..6 => page.extend(open.pop().map(|name| format!("</{name}>"))),
            _ => {
                page += &format!("<{name}");
                for _ in 0..rng.usize(..4) {
                    page.extend([pick(rng, " | | | | |\n|/|"), pick(rng, ATTRIBUTES)]);
                }
                page += pick(rng, ">|>|>|>| >|/>");
                open.push(name);
            }
        }
    }
    let mut page = fill(rng, &page);
    // Repeat or cut out a stretch, wherever it falls.
    for _ in 0..rng.usize(..8).saturating_sub(5) {
        let start = page.floor_char_boundary(rng.usize(..=page.len()));
        let end = page.floor_char_boundary(start + rng.usize(..60));
        page.replace_range(start..end, &page[start..end].repeat(rng.usize(..6)));
    }
    page
}

#[test]
fn tag_soup_agrees_with_html5ever() {
    let (mut scanned, mut built) = (0, 0);
    for mut rng in seeds(3000) {
        let page = tag_soup(&mut rng);
        invariants::html_agrees_with_html5ever(page.as_bytes());
        *if needs_tree_builder(page.as_bytes()) { &mut built } else { &mut scanned } += 1;
    }
    assert!(scanned > built && built > scanned / 10, "{scanned} scanned, {built} built");
}

#[test]
fn tag_soup_that_repeats_is_read_as_if_it_did_not() {
    let mut spared = 0;
    for mut rng in seeds(300) {
        // One part that needs the tree builder would keep all from the scanner.
        let mut soups = std::iter::repeat_with(|| tag_soup(&mut rng));
        let parts = [(); 3].map(|()| {
            // So would a comment or a tag that never ends.
            let is_endless =
                |soup: &String| !needs_tree_builder([soup, "<frameset>"].concat().as_bytes());
            let mut scanned = soups
                .by_ref()
                .filter(|soup| !needs_tree_builder(soup.as_bytes()) && !is_endless(soup));
            [(); 2].map(|()| scanned.next().unwrap()).concat()
        });
        let wanted = Wanted { scripts: rng.bool(), probable: rng.bool(), ..Default::default() };
        let parts = parts.each_ref().map(String::as_bytes);
        spared +=
            fired(Shortcut::PreviousPage, || invariants::shuffled_parts_repeat(parts, wanted));
    }
    assert!(spared > 200, "{spared}");
}

#[test]
fn tag_soup_can_be_rewritten() {
    for mut rng in seeds(1000) {
        invariants::one_format(tag_soup(&mut rng).as_bytes(), Format::Html);
    }
}

#[test]
fn srcset_and_refresh_soup_can_be_rewritten() {
    for mut rng in seeds(1000) {
        let parts = (0..rng.usize(..9))
            .map(|_| pick(&mut rng, "0|1.5| |;|,|url|=|'|\"|a|é|&|(|)|1x|2w|\n|\x0B"));
        invariants::srcset_and_refresh(&parts.collect::<String>());
    }
}

/// Between them these have every layer that extraction gives. `%` stands for the encoding.
const SAMPLES: &[(Format, &str)] = &[
    (
        Format::Html,
        "<meta charset=%>表示é<a href=\"$\">能</a><a href='$'><a href=$><a href><a ping=\"$ $\">\
        <img srcset=\"$ 1x, $\"><img srcset=$><p style=\"a:url($) url('$')\"><p style=a:url($)>\
        <style>@import \"$\";a{b:url($)}</style><svg><style>a{b:url($)}<![CDATA[a{b:url($)}]]></style></svg>\
        <script type=importmap>{\"imports\":{\"a\":\"./$\"}}</script>",
    ),
    (
        Format::Html,
        "<meta charset=%><meta http-equiv=refresh content=\"0;url='$'\">\
        <iframe srcdoc=\"<a href><a href=$><iframe srcdoc='<p style=a:url($)>'></iframe>\"></iframe>",
    ),
    (Format::Html, "<meta charset=%><meta http-equiv=refresh content='0;\"$\"'>"),
    (Format::Html, "<meta charset=%><meta http-equiv=refresh content=0;url=$>"),
    (Format::Html, "<meta charset=%><meta http-equiv=refresh content='0;$'>"),
    (Format::Css, "@charset \"%\";/*表示é*/@import '$';a{b:url($);c:image-set(\"$\" 1x)}"),
    (
        Format::Svg,
        "<?xml version=\"1.0\" encoding=\"%\"?><!DOCTYPE svg [<!ENTITY e \"x/\"><!ENTITY s \"a:url($)\">]>\
        <svg><a href=\"&e;$\">表示é</a><image href='$' style=\"&s;\"/><style>a{b:url($<!---->$)}</style></svg>",
    ),
    (
        Format::Xml,
        "<?xml version=\"1.0\" encoding=\"%\"?><rss><item><description>&lt;a href=\"$\">&lt;a href=$>\
        <![CDATA[<a href='$'>]]></description><link>$</link><comments><![CDATA[$]]></comments></item></rss>",
    ),
    (
        Format::Manifest,
        "{\"name\":\"表示é\",\"start_url\":\"\\/$\\ud83d\\ude00\",\"icons\":[{\"src\":\"$\"}]}",
    ),
    (Format::Robots, "#表示é\nSitemap: $\r\nsitemap:$"),
];

const ENCODINGS: &str = "utf-8|utf-8|utf-16le|utf-16be|windows-1252|koi8-r|shift_jis|euc-jp|iso-2022-jp|gb18030|gbk|big5|euc-kr";

#[test]
fn every_layer_can_be_rewritten_in_every_encoding_even_among_bad_bytes() {
    for mut rng in seeds(1000) {
        let (format, sample) = rng.choice(SAMPLES).unwrap();
        let label = pick(&mut rng, ENCODINGS);
        let text = fill(&mut rng, &sample.replace('%', label));
        let units = "\u{FEFF}".encode_utf16().chain(text.encode_utf16());
        let mut bytes: Vec<u8> = match label {
            "utf-16le" => units.flat_map(u16::to_le_bytes).collect(),
            "utf-16be" => units.flat_map(u16::to_be_bytes).collect(),
            _ => Encoding::for_label(label.as_bytes()).unwrap().encode(&text).0.into(),
        };
        for _ in 0..rng.usize(..8).saturating_sub(3) {
            let at = rng.usize(..bytes.len());
            bytes[at] = if rng.bool() { rng.u8(..) } else { bytes[rng.usize(..bytes.len())] };
        }
        match rng.u8(..16) {
            0 => invariants::any_format(&bytes),
            1 => invariants::one_format(&bytes[..rng.usize(..bytes.len())], *format),
            _ => invariants::one_format(&bytes, *format),
        }
    }
}
