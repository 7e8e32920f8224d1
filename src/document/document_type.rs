//! The format of a standalone document.

use std::path::Path;

use crate::extract::{Format, Source, Wanted, extract, sniff};
use crate::site::format_of_standalone;

/// How a standalone document is read.
#[derive(Clone, Copy, Debug, Eq, PartialEq, serde::Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum DocumentType {
    /// A page, a fragment of one, or the body of a mail.
    Html,
    /// A page in XML.
    Xhtml,
    /// An RSS or Atom feed, a sitemap or an OpenSearch description.
    Xml,
    /// An image.
    Svg,
    /// A style sheet.
    Css,
    /// A JSON Feed.
    JsonFeed,
    /// A web app manifest.
    Manifest,
    /// A `robots.txt`.
    Robots,
}

impl DocumentType {
    pub(super) fn format(self) -> Format {
        match self {
            Self::Html => Format::Html,
            Self::Xhtml => Format::Xhtml,
            Self::Xml => Format::Xml,
            Self::Svg => Format::Svg,
            Self::Css => Format::Css,
            Self::JsonFeed => Format::JsonFeed,
            Self::Manifest => Format::Manifest,
            Self::Robots => Format::Robots,
        }
    }
}

/// The format that a document's name gives it or, failing that, its first bytes.
pub(super) fn detected_format(name: Option<&Path>, bytes: &[u8]) -> Format {
    let file_name = name.and_then(Path::file_name).unwrap_or_default().as_encoded_bytes();
    if let (Some(name), Some(_)) = (name, Format::of(file_name)) {
        return format_of_standalone(name);
    }
    // A program that holds a page has nearly always had it as `text/html`.
    let is_page_in_program = || name.is_none() && sniff::likely_format(bytes) == Some(Format::Html);
    if has_xml_declaration(bytes) && !is_page_in_program() && reads_as_xml(bytes) {
        Format::Xml
    } else {
        Format::Html
    }
}

fn has_xml_declaration(bytes: &[u8]) -> bool {
    const WITHIN_BYTES: usize = 64;
    let start = Source::decode(&bytes[..bytes.len().min(WITHIN_BYTES)], Format::Xml);
    start.text.trim_ascii_start().starts_with("<?xml")
}

/// Many pages start with an XML declaration and are only fit to be read as HTML.
fn reads_as_xml(bytes: &[u8]) -> bool {
    let source = Source::decode(bytes, Format::Xml);
    sniff::feed(source.text.as_bytes()).is_some()
        || extract(&source, Wanted::default())
            .is_ok_and(|xml| xml.malformed.is_empty() && !xml.links.is_empty())
}
