//! Values that are meant as links, and that browsers drop.

use std::borrow::Cow;

use foldhash::HashSet;

use super::link::{Holder, Span};

#[derive(Clone, Debug, Eq, PartialEq)]
pub(crate) struct Dropped {
    pub flaw: Flaw,
    pub text: String,
    pub span: Span,
    pub holder: &'static Holder,
    pub is_opted_out: bool,
}

/// Why browsers drop a value.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub(crate) enum Flaw {
    /// What follows the URL of a `srcset` candidate is no width or density.
    BadDescriptor,
    /// The `src` is empty, and nothing else gives the element a file.
    EmptySource,
    /// No `map` has the name that a `usemap` gives.
    NoSuchMap,
    /// A refresh does not start with a delay.
    BadRefresh,
}

impl Dropped {
    pub(super) fn new(flaw: Flaw, text: &str, span: Span, holder: &'static Holder) -> Self {
        Self { flaw, text: text.to_owned(), span, holder, is_opted_out: false }
    }
}

/// A `map` may follow its image, so each `usemap` counts as dropped until all are known.
pub(super) fn settle(dropped: &mut Vec<Dropped>, map_names: &[Cow<'_, str>]) {
    if dropped.is_empty() {
        return;
    }
    let names: HashSet<_> = map_names.iter().map(|name| &**name).collect();
    let has_map = |usemap: &str| usemap.split_once('#').is_some_and(|(_, it)| names.contains(it));
    dropped.retain(|it| it.flaw != Flaw::NoSuchMap || !has_map(&it.text));
    dropped.sort_by_key(|it| it.span.start);
}
