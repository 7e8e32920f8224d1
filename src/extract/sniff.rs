//! What the first bytes of a file say about its format, where its name says nothing or misleads.

use bstr::ByteSlice;

use super::format::Format;
use super::json;

/// How much of a file is looked at.
pub(crate) const SNIFFED_BYTES: usize = 8 << 10;

/// The format of a feed or a sitemap. Nothing else begins as they do, so their names do not matter.
pub(crate) fn feed(bytes: &[u8]) -> Option<Format> {
    let start = content(bytes);
    match start {
        [b'{', ..] => is_json_feed(start).then_some(Format::JsonFeed),
        [b'<', b'?' | b'r' | b'f' | b'u' | b's', ..] => {
            let roots = ["<rss", "<feed", "<rdf:RDF", "<urlset", "<sitemapindex"];
            let root = after_prolog(start);
            roots.iter().any(|name| starts_with_tag(root, name)).then_some(Format::Xml)
        }
        _ => None,
    }
}

/// The format that a file seems to have. It takes a link that uses the file so to be sure.
pub(crate) fn likely_format(bytes: &[u8]) -> Option<Format> {
    let start = content(bytes);
    if start.starts_with(b"{") && has_manifest_member(start) {
        Some(Format::Manifest)
    } else if is_html(start) {
        Some(Format::Html)
    } else if ["/*", "@charset", "@font-face", "@import", "@media", ":root"]
        .iter()
        .any(|opener| start.starts_with_str(opener))
    {
        Some(Format::Css)
    } else {
        None
    }
}

/// Whether a file that begins so is text. PDF begins as text does, but is none.
pub(crate) fn is_text(start: &[u8]) -> bool {
    // With no early exit, this compiles to vector instructions.
    let is_binary = |byte: u8| (byte < b'\t') | (0x0E..=0x1A).contains(&byte);
    let has_binary_byte = start.iter().fold(false, |any, &byte| any | is_binary(byte));
    encoding_rs::Encoding::for_bom(start).is_some()
        || !start.starts_with(b"%PDF-") && !has_binary_byte
}

/// The first bytes, less a byte order mark and whitespace.
fn content(bytes: &[u8]) -> &[u8] {
    let start = &bytes[..bytes.len().min(SNIFFED_BYTES)];
    start.strip_prefix("\u{FEFF}".as_bytes()).unwrap_or(start).trim_ascii_start()
}

/// Passes over the XML declaration, processing instructions and comments.
fn after_prolog(mut bytes: &[u8]) -> &[u8] {
    loop {
        let closer = match bytes {
            [b'<', b'?', ..] => "?>",
            [b'<', b'!', b'-', b'-', ..] => "-->",
            _ => return bytes,
        };
        bytes = bytes.split_once_str(closer).map_or(&[], |(_, rest)| rest.trim_ascii_start());
    }
}

fn starts_with_tag(bytes: &[u8], opener: &str) -> bool {
    bytes.split_at_checked(opener.len()).is_some_and(|(start, rest)| {
        start.eq_ignore_ascii_case(opener.as_bytes())
            && rest.first().is_some_and(|&next| next == b'>' || next.is_ascii_whitespace())
    })
}

/// These are the tags by which browsers know HTML, and those of a head that has no tag of its own.
///
/// <https://mimesniff.spec.whatwg.org/#identifying-a-resource-with-an-unknown-mime-type>
fn is_html(start: &[u8]) -> bool {
    const OPENERS: &str = "<!doctype html,<html,<head,<script,<iframe,<h1,<div,<font,<table,<a,\
        <style,<title,<b,<body,<br,<p,<meta,<link";
    let first_tag = after_prolog(start);
    OPENERS.split(',').any(|opener| starts_with_tag(first_tag, opener))
}

/// An encoder that sorts keys puts `version` after all the items, so `home_page_url` counts too.
fn is_json_feed(start: &[u8]) -> bool {
    let has = |mark: &str| start.contains_str(mark);
    has("\"https://jsonfeed.org/version/")
        || has(r#""https:\/\/jsonfeed.org\/version\/"#)
        || has("\"home_page_url\"") && has("\"items\"")
}

/// Whether JSON names any of the members in which a manifest has links, or one that only it has.
pub(crate) fn has_manifest_member(json: &[u8]) -> bool {
    let mut members = json::MANIFEST.members().chain(["short_name"]);
    members.any(|member| json.contains_str(format!("\"{member}\"")))
}
