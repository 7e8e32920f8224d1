//! Bytes to links and anchors, and edits back to bytes.

mod collector;
mod css;
mod document;
mod entities;
mod escape;
mod format;
mod html;
#[cfg(any(test, fuzzing))]
pub(crate) mod invariants;
mod json;
mod link;
mod markup;
mod respell;
mod robots;
mod source;
mod splice;
mod syntax;
#[cfg(test)]
mod tests;
mod unescape;
mod vector;
mod xml;

use self::collector::Collector;
pub(crate) use self::document::{Document, Malformed, RefreshTarget, Wanted};
pub(crate) use self::format::Format;
pub(crate) use self::html::Precedent;
pub use self::link::Role;
pub(crate) use self::link::{Holder, Link, Purpose, Span};
use self::markup::Standing;
pub(crate) use self::source::Source;
pub(crate) use self::splice::Edit;
pub(crate) use self::syntax::{Layer, Syntax};
use crate::limits::Limit;

/// Finds the links and anchors of a file.
pub(crate) fn extract<'a>(source: &'a Source<'_>, wanted: Wanted) -> Result<Document<'a>, Limit> {
    let mut out = Collector::new(&source.text, wanted);
    match source.format {
        Format::Html => html::read(&mut out, Standing::File),
        Format::Xhtml | Format::Svg | Format::Xml => xml::read(&mut out, source.format),
        Format::Css => css::sheet(&mut out, None),
        Format::Manifest => json::read(&mut out, &json::MANIFEST),
        Format::Robots => robots::read(&mut out),
        Format::Script if wanted.scripts => out.document.scripts.push(Span::new(0..out.text.len())),
        Format::Script | Format::Rules => {}
    }
    out.finish()
}

/// Like [`extract`], and faster for a page that has much in common with those before it.
pub(crate) fn extract_after<'a>(
    precedent: &mut Precedent,
    source: &'a Source<'_>,
    wanted: Wanted,
) -> Result<Document<'a>, Limit> {
    if source.format != Format::Html {
        return extract(source, wanted);
    }
    let mut out = Collector::new(&source.text, wanted);
    html::read_after(&mut out, precedent);
    out.finish()
}

/// The inline code of a page, as a Content Security Policy hashes it.
pub(crate) fn inline_code(source: &Source<'_>) -> Vec<String> {
    html::inline_code(&source.text, source.format)
}
