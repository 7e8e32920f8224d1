//! The rewriting promise, held against any bytes. It is for tests and the fuzzer.

use url::Url;

use super::{Note, RewriteOptions, Style, rewrite_standalone};
use crate::extract::{Document, Source, Wanted, extract};
use crate::resolve::{DocumentUrl, Form, is_same_path, join};
use crate::site::{Bases, format_of_standalone};

const NAMES: [&str; 7] =
    ["p.html", "p.js", "p.css", "p.svg", "p.xml", "p.webmanifest", "robots.txt"];
const STYLES: [Option<Style>; 4] =
    [None, Some(Style::Absolute), Some(Style::RootRelative), Some(Style::Relative)];
const HOME: &str = "https://a.example/d/e/";
const DESTINATIONS: [&str; 3] = [HOME, "https://a.example/it's,a(b)&c/", "http://b.example:8080/"];

/// Rewrites `bytes` as each format, under one of the styles and moves, which their length picks.
///
/// # Panics
///
/// If a link's URL or a byte outside the links changes, or if a second rewrite is not empty.
pub(crate) fn promise(bytes: &[u8]) {
    let (style, to) = (STYLES[bytes.len() % 4], DESTINATIONS[bytes.len() % 3]);
    NAMES.iter().for_each(|name| promise_for(name, bytes, style, to));
}

fn promise_for(name: &str, bytes: &[u8], style: Option<Style>, to: &str) {
    let [now, after] = [HOME, to].map(|top| format!("{top}{name}").parse::<DocumentUrl>().unwrap());
    let options = RewriteOptions { style, ..RewriteOptions::default() };
    let rewrite = |bytes: &[u8], url| {
        rewrite_standalone(
            |source, edits| source.spliced_bytes(edits),
            name.as_ref(),
            &decode(name, bytes),
            url,
            Some(&after),
            &options,
        )
    };
    // It fails only for a document that is past a limit.
    let Ok((rewritten, summary)) = rewrite(bytes, &now) else {
        return;
    };
    let sources = [bytes, &rewritten].map(|it| decode(name, it));
    let wanted = Wanted { probable: true, ..Wanted::default() };
    let [old, new] = sources.each_ref().map(|source| extract(source, wanted).unwrap());
    let case = format!("{name} {style:?} {to}\n{:?}\n{:?}", sources[0].text, sources[1].text);
    assert_eq!(old.links.len(), new.links.len(), "{case}");
    let gaps = between_links(&sources[0], &old).zip(between_links(&sources[1], &new));
    for (before, after) in gaps {
        assert_eq!(without_added_quotes(before), without_added_quotes(after), "{case}");
    }
    let why_left =
        [Note::CannotBeKept, Note::Undecodable, Note::NeedsSameOrigin, Note::Placeholder];
    if why_left.iter().any(|note| summary.counts.contains_key(note)) {
        return;
    }

    let urls =
        resolved(&sources[0], &old, &now).into_iter().zip(resolved(&sources[1], &new, &after));
    let (from, to) = (now.directory(), after.directory());
    let mut has_new_link = false;
    for (link, (before, after)) in old.links.iter().zip(urls) {
        // `http:` is no URL on a secure page, but is one after a move to a page that is not.
        has_new_link |= before.is_none() && after.is_some();
        let (Some(before), form) = (before, Form::of(&link.text)) else { continue };
        // A document that stands alone has no files for a probable link to name.
        if link.purpose.is_probable() && !(form.has_host() && from.contains(&before)) {
            continue;
        }
        let is_external =
            !from.contains(&before) && (form.has_host() || !from.shares_host(&before));
        // What is left as written follows its base, whose protocol may have changed.
        if !is_external && !form.is_same_document() && link.holder.element != Some("scope") {
            let meant = from.carry(&before, &to).unwrap_or(before);
            assert!(
                after.is_some_and(|it| is_same_path(it.as_str(), meant.as_str())),
                "{meant} {case}"
            );
        }
    }
    let (again, _) = rewrite(&rewritten, &after).unwrap();
    assert!(again == rewritten || has_new_link, "{case}\n{:?}", String::from_utf8_lossy(&again));
}

fn decode<'a>(name: &str, bytes: &'a [u8]) -> Source<'a> {
    Source { is_standalone: true, ..Source::decode(bytes, format_of_standalone(name.as_ref())) }
}

fn resolved(source: &Source<'_>, document: &Document<'_>, url: &DocumentUrl) -> Vec<Option<Url>> {
    let (mut bases, links) = (Bases::new(url.url().clone()), &document.links);
    let urls = links.iter().map(|link| {
        join(bases.url_for(link, links, source.encoding), &link.text, source.encoding).ok()
    });
    urls.collect()
}

fn between_links<'a>(
    source: &'a Source<'_>,
    document: &Document<'_>,
) -> impl Iterator<Item = &'a str> {
    let spans = || document.links.iter().map(|link| link.span.range());
    let starts = [0].into_iter().chain(spans().map(|span| span.end));
    let ends = spans().map(|span| span.start).chain([source.text.len()]);
    starts.zip(ends).map(|(start, end)| &source.text[start..end])
}

/// An attribute that had no quotes, or no value, may gain them.
fn without_added_quotes(gap: &str) -> String {
    gap.replace("&quot;", "").trim_matches(['"', '=']).to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    const PLACES: [&str; 20] = [
        "<a href='@'>",
        "<a href=@>",
        "<!--[if mso]><v:fill src=@><![endif]-->",
        "<!--[if mso]><p style='b:url(@)-->",
        "<td background='@'>",
        "<a href=\"@\">",
        "<base href=\"@\">",
        "<img srcset=\"@ 1x, @ 2x\">",
        "<a ping='@ @'>",
        "<meta http-equiv=refresh content=\"1;url=@\">",
        "<p style=background:url(@)>",
        "<style>@import '@';p{b:url( @ )}</style>",
        "<iframe srcdoc=\"<img src=@>\"></iframe>",
        "<link rel=canonical href=@>",
        "<script type=importmap>{\"imports\":{\"x\":\"@\"}}</script>",
        "<svg xmlns='http://www.w3.org/2000/svg'><image href='@'/></svg>",
        "<rss><channel><item><link>@</link><description>&lt;a href=@></description></item></channel></rss>",
        "{\"start_url\":\"@\"}",
        "Sitemap: @\n",
        "<meta charset=windows-1252><table><b>",
    ];
    const PARTS: [&str; 22] = [
        "/",
        "/",
        "../",
        "./",
        "/d/e/",
        "https://a.example/",
        "http://a.example/d/e/",
        "//a.example/d/",
        "a",
        "p.html",
        "é",
        "?q",
        "#f",
        "&amp;",
        ":",
        ",",
        " ",
        "\\",
        "%2F",
        "http:",
        "(",
        "\n",
    ];

    #[test]
    fn generated_documents_keep_the_promise() {
        let mut random = fastrand::Rng::with_seed(4);
        for _ in 0..1000 {
            let mut text = String::new();
            for _ in 0..random.usize(1..4) {
                let place = PLACES[random.usize(..PLACES.len())].replace("@import", "\0");
                for character in place.chars() {
                    match character {
                        '@' => text.extend(
                            (0..random.usize(..5)).map(|_| PARTS[random.usize(..PARTS.len())]),
                        ),
                        '\0' => text += "@import",
                        _ => text.push(character),
                    }
                }
            }
            promise(text.as_bytes());
        }
    }

    #[test]
    fn a_link_may_be_split_by_an_element_with_a_link_of_its_own() {
        let drawing = "<svg xmlns='http://www.w3.org/2000/svg'><style>p{b:url(/d/e/a<a href='/d/e/b'/>.png)}</style></svg>";
        (0..12).for_each(|padding| promise(format!("{drawing}{}", " ".repeat(padding)).as_bytes()));
    }
}
