//! What the elements of HTML and SVG link to, whichever parser found them.

mod element;
mod names;
mod page;
pub(super) mod refresh;
pub(super) mod srcset;
mod table;

pub(super) use self::element::{Attributes, Element, Namespace, Parent, Place, Scope, Value};
pub(super) use self::names::{Attr, Name, Tag};
pub(super) use self::page::{Page, PageState, Standing, Text};
pub(super) use self::table::CSS_ATTRS;
