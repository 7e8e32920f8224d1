//! Bytes to links and anchors, and edits back to bytes.
//!
//! [`Source`] decodes a file. A reader for its format (`html`, `xml`, `css`, `json`, `indexes`, `robots`) puts
//! what it finds in a `Collector`, which becomes a [`Document`]. The readers of HTML and XML hand their
//! elements to `markup`, whose table says which attributes are links.
//!
//! A link records the layers of escaping around it. In `style="background:url(&quot;a.png&quot;)"` they
//! are a CSS string and then an attribute. `unescape` reads through them, `edit` and `escape` write a new
//! text through them, and `splice` puts that into the file's own bytes.

mod attribute_names;
mod code;
mod collector;
mod css;
mod document;
mod dropped;
mod edit;
mod entities;
mod escape;
mod format;
mod holders;
mod html;
mod indexes;
#[cfg(any(test, fuzzing))]
pub(crate) mod invariants;
mod json;
mod json_feed;
mod link;
mod link_attribute;
mod markup;
mod opt_out;
mod robots;
mod script;
pub(crate) mod sniff;
mod source;
mod splice;
mod syntax;
#[cfg(test)]
mod tests;
mod unescape;
mod vector;
mod xml;

pub(crate) use self::code::{ChunkTable, Literal, Usage};
use self::collector::Collector;
pub(crate) use self::document::{Document, Malformed, RefreshTarget, Wanted};
pub(crate) use self::dropped::{Dropped, Flaw};
pub(crate) use self::format::Format;
pub(crate) use self::html::{Labels, Outline, PreviousPage};
pub(crate) use self::indexes::Index;
pub(crate) use self::json::is_url_like;
pub use self::link::Role;
pub(crate) use self::link::{Holder, Link, Purpose, Span};
pub use self::link_attribute::{LinkAttribute, LinkAttributeError};
use self::markup::DocumentKind;
pub(crate) use self::script::{IMPORT, literals};
pub(crate) use self::source::Source;
pub(crate) use self::splice::Edit;
pub(crate) use self::syntax::{Layer, Syntax};
pub(crate) use self::unescape::unescape_script;
use crate::limits::Limit;

const GZIP_SIGNATURE: &[u8] = b"\x1F\x8B";

/// Finds the links and anchors of a file.
pub(crate) fn extract<'a>(source: &'a Source<'_>, wanted: Wanted) -> Result<Document<'a>, Limit> {
    let mut out = Collector::new(&source.text, wanted);
    out.is_standalone = source.is_standalone;
    match source.format {
        Format::Html => html::read(&mut out, DocumentKind::File),
        Format::Xml if source.bytes.starts_with(GZIP_SIGNATURE) => {
            out.malformed(0, "it is compressed, and cannot be unpacked");
        }
        Format::Xhtml | Format::Svg | Format::Xml => xml::read(&mut out, source.format),
        Format::Css => css::sheet(&mut out, None),
        Format::Manifest => json::read(&mut out, &json::MANIFEST),
        Format::JsonFeed => json::read(&mut out, &json_feed::FEED),
        Format::Index(index) => indexes::read(&mut out, index),
        Format::Robots => robots::read(&mut out),
        Format::JavaScript => script::read(&mut out),
        Format::Data | Format::Rules => {}
    }
    if wanted.scripts && matches!(source.format, Format::JavaScript | Format::Data) {
        out.document.scripts.push(Span::new(0..out.text.len()));
    }
    out.finish()
}

/// Gives what [`extract`] gives, and is faster for a page that has much in common with those before it.
pub(crate) fn extract_after<'a>(
    previous: &mut PreviousPage,
    source: &'a Source<'_>,
    wanted: Wanted,
) -> Result<Document<'a>, Limit> {
    if source.format != Format::Html {
        return extract(source, wanted);
    }
    let mut out = Collector::new(&source.text, wanted);
    html::read_after(&mut out, previous);
    out.finish()
}

/// Where the links start, dropped ones included, that opt out of a check in any way. The offsets rise.
pub(crate) fn opt_outs(source: &Source<'_>, link_attributes: &'static [LinkAttribute]) -> Vec<u32> {
    if !source.format.is_markup() || !opt_out::has_marker(&source.text) {
        return Vec::new();
    }
    let wanted = Wanted { scripts: false, all_opt_outs: true, probable: true, link_attributes };
    // Past a limit of the tree builder, no finding is hidden.
    let document = extract(source, wanted).unwrap_or_default();
    let links = document.opted_out.iter().map(|&index| document.links[index as usize].span);
    let dropped = document.dropped.iter().filter(|it| it.is_opted_out).map(|it| it.span);
    let mut offsets: Vec<_> = links.chain(dropped).map(|span| span.start).collect();
    offsets.sort_unstable();
    offsets
}

/// The inline code of a page, as a Content Security Policy hashes it.
pub(crate) fn inline_code(source: &Source<'_>) -> Vec<String> {
    html::inline_code(&source.text, source.format)
}
