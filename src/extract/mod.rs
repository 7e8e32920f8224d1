//! Bytes to links and anchors.

mod document;
mod format;
mod html;
mod link;
mod source;
mod syntax;

pub(crate) use self::document::{Document, Malformed, Wanted};
pub(crate) use self::format::Format;
pub use self::link::Role;
pub(crate) use self::link::{Holder, Link, Purpose, Span};
pub(crate) use self::source::Source;
pub(crate) use self::syntax::{Layer, Syntax};
use crate::limits::Limit;

/// Finds the links and anchors of a file.
pub(crate) fn extract<'a>(source: &'a Source<'_>, wanted: Wanted) -> Result<Document<'a>, Limit> {
    match source.format {
        Format::Html => html::extract(&source.text, wanted),
        _ => Ok(Document::default()),
    }
}
