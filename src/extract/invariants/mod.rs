//! What must hold for any input, for tests and fuzzing. Each function panics on a fault.

mod oracle;

use std::collections::BTreeSet;

use percent_encoding::percent_decode_str;

use super::collector::Collector;
use super::markup::{DocumentKind, Name, Tag, refresh, srcset};
use super::{
    Document, Edit, Format, Layer, Link, PreviousPage, Source, Span, Wanted, extract,
    extract_after, html, literals, sniff,
};

/// The scanner, if it does not give up, and our use of the tree builder both find what a plain
/// walk over html5ever's `RcDom` finds, and find it at the same places.
pub(crate) fn html_agrees_with_html5ever(bytes: &[u8]) {
    let source = Source::decode(bytes, Format::Html);
    let text = &*source.text;
    let mut built = Collector::new(text, Wanted::default());
    html::build(&mut built, DocumentKind::File);
    let Ok(built) = built.finish() else { return };
    // A tree does not show what stood between the tags of a `noscript`, which bears on refreshes.
    let has_noscript = text.to_ascii_lowercase().contains("<noscript");
    let summary = |document: &Document<'_>| Summary::of(document, !has_noscript);
    let expected = oracle::walk(text, summary);
    assert_eq!(summary(&built), expected, "the tree builder's path differs on {text:?}");

    let mut scanned = Collector::new(text, Wanted::default());
    if html::scan(&mut scanned, DocumentKind::File).is_ok() {
        let scanned = scanned.finish().expect("the tree builder's path was within the limits");
        assert_eq!(summary(&scanned), expected, "the scanner differs on {text:?}");
        let places = |document: &Document| -> Vec<_> {
            document.links.iter().map(|link| (link.span, link.syntax)).collect()
        };
        assert_eq!(places(&scanned), places(&built), "the places differ on {text:?}");
        assert_eq!(scanned.refresh, built.refresh, "the refresh differs on {text:?}");
        assert_eq!(scanned.dropped, built.dropped, "what is dropped differs on {text:?}");
    }
}

/// Pages that are read in a row give what each gives alone.
pub(crate) fn previous_page_changes_nothing<T: AsRef<[u8]>>(
    pages: impl IntoIterator<Item = T>,
    wanted: Wanted,
) {
    let mut previous = PreviousPage::default();
    for bytes in pages {
        let source = Source::decode(bytes.as_ref(), Format::Html);
        let after = extract_after(&mut previous, &source, wanted);
        assert_eq!(after, extract(&source, wanted), "the previous page changes {:?}", source.text);
    }
}

/// Checks that for pages which are made of the same three parts, in different orders.
pub(crate) fn shuffled_parts_repeat(parts: [&[u8]; 3], wanted: Wanted) {
    // A short page is not cached.
    let page = |order: &[usize]| {
        let parts = order.iter().flat_map(|&part| parts[part]);
        [b' '; 1024].iter().chain(parts).copied().collect::<Vec<_>>()
    };
    let later: [&[usize]; 4] = [&[1, 2], &[0, 2, 1], &[2, 1, 0, 1], &[0, 1, 0]];
    for later in later {
        previous_page_changes_nothing([page(&[0, 1, 2]), page(later), page(&[0, 1, 2])], wanted);
    }
}

/// A document with no spans and no repeats, since a DOM has none of the first and clones elements.
#[derive(Debug, PartialEq)]
struct Summary {
    links: BTreeSet<String>,
    anchors: BTreeSet<String>,
    upgrades_insecure_requests: bool,
}

impl Summary {
    fn of(document: &Document<'_>, with_refreshes: bool) -> Self {
        let links = (0..).zip(&document.links);
        let links = links.filter(|(_, link)| with_refreshes || !link.purpose.is_refresh());
        let links = links.map(|(index, link)| {
            let Link { text, purpose, holder, .. } = link;
            // An element and its clone can stand on both sides of the `base`.
            let may_be_cloned = holder.attribute == Some("style")
                && holder.element.is_some_and(|name| Tag::from_xml(name).is_formatting());
            let base = link
                .base
                .filter(|_| !may_be_cloned)
                .map(|base| &document.links[base as usize].text);
            let is_opted_out = document.opted_out.binary_search(&index).is_ok();
            format!("{text:?} {purpose:?} {holder:?} base {base:?} opted out {is_opted_out}")
        });
        let anchors = document.anchors.iter().chain(&document.scripted_anchors);
        Self {
            links: links.collect(),
            anchors: anchors.map(|anchor| anchor.to_string()).collect(),
            upgrades_insecure_requests: document.upgrades_insecure_requests,
        }
    }
}

/// Both grammars give well-formed slices, and links in them can be rewritten.
pub(crate) fn srcset_and_refresh(value: &str) {
    let mut rest = value;
    for url in srcset::urls(value) {
        assert!(!url.is_empty() && !url.starts_with(',') && !url.ends_with(','), "{value:?}");
        assert!(!url.contains(|it: char| it.is_ascii_whitespace()), "{value:?}");
        rest = rest.split_once(url).expect("URLs come in order").1;
    }
    if refresh::parse(value).is_some() {
        assert!(value.trim_ascii_start().starts_with(|it: char| it.is_ascii_digit() || it == '.'));
    }
    let value = value.replace('&', "&amp;").replace('"', "&quot;");
    let page = format!("<meta http-equiv=refresh content=\"{value}\"><img srcset=\"{value}\">");
    one_format(page.as_bytes(), Format::Html);
}

/// Read as each format in turn, spans are in bounds, ordered and disjoint, and links can be rewritten.
pub(crate) fn any_format(bytes: &[u8]) {
    use Format::*;
    let formats = [Html, Xhtml, Svg, Css, Xml, Manifest, JsonFeed, Robots, JavaScript, Data, Rules];
    sniff::likely_format(bytes);
    for format in formats.into_iter().chain(super::Index::all().map(Index)) {
        one_format(bytes, format);
    }
}

pub(super) fn one_format(bytes: &[u8], format: Format) {
    let source = Source::decode(bytes, format);
    if let Ok(document) = extract(&source, Wanted { probable: true, ..Default::default() }) {
        is_consistent(&document, &source.text);
    }
    let Ok(document) = extract(&source, Wanted { scripts: true, ..Default::default() }) else {
        return;
    };
    is_consistent(&document, &source.text);
    for script in document.scripts.iter().map(|span| &source.text[span.range()]) {
        let spans = literals(script).into_iter().flatten().map(|literal| literal.span);
        spans.for_each(|span| assert!(script.get(span.range()).is_some(), "strings of {script:?}"));
    }
    for (round, with) in ["/new/", "n'&amp;,(é😀表)=;\\\"<]]>/"].into_iter().enumerate() {
        edits_round_trip(&source, &document, with, bytes.len() + round);
    }
}

fn is_consistent(document: &Document<'_>, text: &str) {
    let are_disjoint = |spans: Vec<Span>| {
        spans.iter().all(|span| text.get(span.range()).is_some())
            && spans.is_sorted_by(|first, second| first.end <= second.start)
    };
    let Document { links, integrity, scripts, opted_out, malformed, .. } = document;
    assert!(are_disjoint(links.iter().map(|link| link.span).collect()), "links of {text:?}");
    assert!(are_disjoint(integrity.iter().map(|it| it.span).collect()), "hashes of {text:?}");
    assert!(are_disjoint(scripts.clone()), "scripts of {text:?}");
    assert!(opted_out.is_sorted_by(|first, second| first < second), "opt-outs of {text:?}");
    let mut indices = integrity.iter().map(|it| it.link).chain(opted_out.iter().copied());
    assert!(indices.all(|link| (link as usize) < links.len()), "indices of {text:?}");
    assert!(malformed.iter().all(|it| text.is_char_boundary(it.offset as usize)), "{text:?}");
    for link in links {
        let mut bases = std::iter::successors(link.base, |&base| links[base as usize].base);
        assert!(bases.nth(links.len()).is_none(), "circular bases in {text:?}");
        assert_eq!(link.text.trim_matches(|it| it <= ' '), link.text, "padding in {text:?}");
    }
}

/// Replaces a part of every link, whose length `seed` picks, and reads the result.
fn edits_round_trip(source: &Source<'_>, document: &Document<'_>, with: &str, seed: usize) {
    let text = &*source.text;
    let (mut edits, mut expected, mut edited, mut copied) =
        (Vec::<Edit>::new(), Vec::new(), String::new(), 0);
    for (index, link) in document.links.iter().enumerate() {
        // A lazy-loading attribute holds a link only while its value looks like a file.
        if link.holder.attribute.is_some_and(|name| name.starts_with("data-")) {
            expected.push(link.text.to_string());
            continue;
        }
        let replaced = link.text.floor_char_boundary((seed + index) * 7919 % (link.text.len() + 1));
        let Some(edit) = link.edit_start(source, replaced, &with.into()) else {
            assert!(
                link.syntax.layers().any(|layer| layer == Layer::Unwritable),
                "{link:?} in {text:?}"
            );
            expected.push(link.text.to_string());
            continue;
        };
        assert!(link.span.start == edit.span.start && edit.span.end <= link.span.end, "{text:?}");
        expected.push([with, &link.text[replaced..]].concat());
        edited.extend([&text[copied..edit.span.start as usize], &edit.text]);
        copied = edit.span.end as usize;
        edits.push(edit);
    }
    edited.push_str(&text[copied..]);

    let mut bytes = Vec::new();
    source.splice(&edits, &mut bytes);
    assert!(!edits.is_empty() || bytes == source.bytes, "nothing was to change in {text:?}");
    let new_source = Source::decode(&bytes, source.format);
    if new_source.encoding != source.encoding {
        // A declaration stood in a link, or was pushed out of the prescan's reach.
        return;
    }
    assert_eq!(new_source.text, edited, "splicing into {:?}", bstr::BStr::new(source.bytes));
    let Ok(new) = extract(&new_source, Wanted::default()) else { return };
    let is_xml = matches!(source.format, Format::Xhtml | Format::Svg | Format::Xml);
    if is_xml && !document.malformed.is_empty() {
        // A stray quote can make any text end a tag. The rewriter's proof leaves such a file.
        return;
    }
    assert_eq!(new.links.len(), expected.len(), "{text:?} became {edited:?}");
    for (link, expected) in new.links.iter().zip(&expected) {
        let is_near = || {
            let decoded =
                |url: &str| percent_decode_str(url.trim_start_matches("./")).collect::<Vec<u8>>();
            link.syntax.layers().any(lacks_escapes) && decoded(&link.text) == decoded(expected)
        };
        assert!(
            link.text == *expected || is_near(),
            "{link:?} is not {expected:?}: {text:?} became {edited:?}"
        );
    }
}

fn lacks_escapes(layer: Layer) -> bool {
    use Layer::*;
    matches!(
        layer,
        SpaceList
            | Srcset
            | RefreshDoubleQuoted
            | RefreshSingleQuoted
            | ModuleSpecifier
            | Cdata
            | Verbatim
    )
}
