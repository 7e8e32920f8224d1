//! All that is extracted from one file.

use std::borrow::Cow;

use super::link::{Link, Span};

/// The links and anchors of one file. Spans are offsets in its decoded text.
#[derive(Debug, Default, Eq, PartialEq)]
pub(crate) struct Document<'a> {
    /// In source order, each once.
    pub links: Vec<Link<'a>>,
    /// What a fragment can name: `id`s, and the `name`s of HTML `a` elements. May repeat.
    pub anchors: Vec<Cow<'a, str>>,
    /// Fragments that the page's own script serves: mdBook's redirect map, without the `#`.
    pub scripted_anchors: Vec<Cow<'a, str>>,
    /// The indices of the links whose element has `data-linkshift-ignore` or
    /// `data-proofer-ignore`, in rising order.
    pub opted_out: Vec<u32>,
    /// In source order.
    pub integrity: Vec<Integrity>,
    /// Inline scripts and `data-*` values, undecoded and in source order, less the import maps
    /// and speculation rules whose URLs are in `links`. Only with [`Wanted::scripts`].
    pub scripts: Vec<Span>,
    /// Whether a `meta` sets the policy `upgrade-insecure-requests`.
    pub upgrades_insecure_requests: bool,
    /// The parts that a browser could not read either, so that links in them may be missed.
    pub malformed: Vec<Malformed>,
}

/// Subresource integrity hashes for the file that a link names.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub(crate) struct Integrity {
    /// The index of the link.
    pub link: u32,
    /// The hashes, undecoded and without quotes.
    pub span: Span,
}

/// Where, and why, XML or JSON stopped making sense.
#[derive(Clone, Debug, Eq, PartialEq)]
pub(crate) struct Malformed {
    pub offset: u32,
    pub cause: String,
}

/// What to extract beyond links and anchors, where that costs time.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Wanted {
    pub scripts: bool,
}
