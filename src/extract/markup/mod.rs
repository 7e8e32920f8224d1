//! What the elements of HTML and SVG link to, whichever parser found them.

mod dropped;
mod element;
mod extractor;
mod lazy;
mod names;
pub(super) mod refresh;
pub(super) mod srcset;
mod table;
mod unlisted;

pub(super) use self::element::{
    Ancestry, Attributes, Element, Namespace, Parent, TreeScope, Value,
};
pub(super) use self::extractor::{DocumentKind, Extractor, ExtractorState, Text};
pub(super) use self::names::{Attr, Name, Tag};
pub(super) use self::table::CSS_ATTRS;
