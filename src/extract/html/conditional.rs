//! Conditional comments, whose content is markup to Outlook and to old Internet Explorers.

use std::ops::Range;

use crate::extract::collector::{Collector, starts_with_ignoring_case};
use crate::extract::markup::Extractor;
use crate::extract::syntax::Layer;
use crate::extract::unescape::Piece;

/// The markup that `<!--[if mso]>…<![endif]-->` holds, if the comment is one and counts.
pub(super) fn content(out: &Collector<'_>, comment: Range<usize>) -> Option<Piece> {
    if !out.is_standalone {
        return None;
    }
    // A comment within the content cannot be closed, so this keeps them from nesting.
    let text = out.text[comment].strip_prefix("<!--")?.strip_suffix("-->")?;
    if !starts_with_ignoring_case(text.trim_ascii_start(), "[if") {
        return None;
    }
    let (_, markup) = text.split_once('>')?;
    Some(Piece::new(out.range_of(markup), Layer::Verbatim))
}

/// Adds the links in the contents of a page's conditional comments, once its base is known.
pub(super) fn read(extractor: &mut Extractor<'_, '_>, contents: &[Piece]) {
    for &content in contents {
        let first = extractor.out.next_link();
        extractor.out.embedded(&[content], extractor.read_html);
        extractor.resolve_now(first);
    }
}
