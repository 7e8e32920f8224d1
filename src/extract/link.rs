//! A link as it stands in a file: its text, its place, what it is for and how it is escaped.

use std::borrow::Cow;
use std::ops::Range;

use super::syntax::Syntax;

/// A range of bytes in a [`Source`](super::Source)'s decoded text.
#[derive(Clone, Copy, Debug, Default, Eq, Hash, PartialEq)]
pub(crate) struct Span {
    pub start: u32,
    pub end: u32,
}

impl Span {
    /// The limit on file size keeps every offset within `u32`.
    pub fn new(range: Range<usize>) -> Self {
        Self { start: range.start as u32, end: range.end as u32 }
    }

    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

/// One reference to a URL.
#[derive(Clone, Debug, Eq, PartialEq)]
pub(crate) struct Link<'a> {
    /// What the URL parser is given: character references and escapes are decoded.
    pub text: Cow<'a, str>,
    /// Where it is written, without quotes. Spans of one document never overlap.
    pub span: Span,
    pub purpose: Purpose,
    /// The index, in the same document, of the link whose URL this one resolves against: a
    /// `<base>`, or a feed entry's own link. With `None` it is the document's URL. Bases form no circle.
    pub base: Option<u32>,
    pub holder: &'static Holder,
    pub syntax: Syntax,
    /// Whether its element asks for a CORS request, as a module script or by `crossorigin`.
    pub needs_cors: bool,
}

/// Where a link is held, as `list` names it.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub(crate) struct Holder {
    /// The element; in other formats the nearest thing, such as `@import` or `icons`.
    pub element: Option<&'static str>,
    pub attribute: Option<&'static str>,
}

impl Holder {
    pub const fn element(element: &'static str) -> Self {
        Self { element: Some(element), attribute: None }
    }

    pub const fn attribute(element: &'static str, attribute: &'static str) -> Self {
        Self { element: Some(element), attribute: Some(attribute) }
    }
}

/// What a browser, or a crawler, does with a link.
#[derive(Clone, Copy, Debug, Eq, Hash, PartialEq)]
pub(crate) enum Purpose {
    /// `a`, `area`, a manifest's `start_url`.
    Hyperlink,
    /// The target of the meta refresh that takes effect, with no delay.
    Redirect,
    /// The target of the meta refresh that takes effect, after a delay.
    DelayedRedirect,
    /// The action of a GET form.
    Query,
    /// What is posted to, and so needs no file: a POST form, `ping`, `pingback`.
    Endpoint,
    /// What may be a whole page inside this one: `iframe`, `frame`, `object`, `embed`.
    Frame,
    /// `rel=stylesheet`, a preloaded style, `@import`, `<?xml-stylesheet?>` for CSS.
    Stylesheet,
    /// `rel=manifest`.
    Manifest,
    /// An image, sound or video that browsers upgrade from `http:` on a secure page.
    Media,
    /// A `url()` in a custom property, which resolves wherever `var()` uses it.
    Variable,
    /// A source of `@font-face`. No browser looks for its fragment.
    Font,
    /// Anything else that is loaded with the page, and blocked as mixed content.
    Resource,
    /// Where a server's redirect or rewrite rule leads. Hosts take no path-relative URL there.
    RuleTarget,
    /// An entry of a table that a script reads, such as a search index. The script joins it to a base
    /// of its own, so it keeps its form.
    Entry,
    /// An entry of a version menu. It names a directory, and the script shows it and adds to it, so
    /// it is never rewritten.
    Version,
    /// `<base href>` or `xml:base`.
    Base,
    /// The base that a script joins entries to. It is written nowhere, so it is not a link to the user.
    ImpliedBase,
    /// A URL that needs no file but moves with the tree: an import map's keys and prefixes.
    Prefix,
    /// Not loaded with the page, but followed by feed readers or crawlers: `rel=alternate`, `rel=next`.
    Metadata,
    /// Meant to exist, but nothing asks for it: `cite`, `rel=shortlink`.
    Informative,
    /// `rel=canonical`.
    Canonical,
    /// `og:url`.
    OpenGraphUrl,
    /// The `loc` of a page in a sitemap.
    SitemapEntry,
    /// Other metadata that is read away from the page, and so must be absolute: `hreflang`,
    /// `og:image`, all in a feed (its entries' HTML too), `Sitemap:` lines, OpenSearch.
    Published,
    /// A value that has the form of a link, where no standard says that it is one. It counts only if
    /// it leads into the site, and then only for a move.
    Probable,
    /// The same in JSON-LD, a `meta` or a feed, which are read away from the page.
    ProbableMetadata,
}

/// What a link is to the page that holds it.
#[derive(Clone, Copy, Debug, Eq, PartialEq, serde::Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Role {
    /// Followed on a click, a submit or a timer.
    Navigation,
    /// Loaded with the page.
    Resource,
    /// Says something about the page, and is not loaded with it.
    Metadata,
}

impl Purpose {
    pub fn role(self) -> Role {
        use Purpose::*;
        match self {
            Hyperlink | Redirect | DelayedRedirect | Query | Endpoint | RuleTarget | Entry => {
                Role::Navigation
            }
            Frame | Stylesheet | Manifest | Media | Variable | Font | Resource => Role::Resource,
            Probable | ProbableMetadata | Version | ImpliedBase | Base | Prefix | Metadata
            | Informative | Canonical | OpenGraphUrl | SitemapEntry | Published => Role::Metadata,
        }
    }

    pub fn needs_file(self) -> bool {
        !matches!(self, Self::Endpoint | Self::Base | Self::ImpliedBase | Self::Prefix)
    }

    /// Whether a script reads the link, so that another form of the same URL may not work.
    pub fn keeps_form(self) -> bool {
        matches!(self, Self::Entry | Self::Version | Self::ImpliedBase) || self.is_probable()
    }

    pub fn is_probable(self) -> bool {
        matches!(self, Self::Probable | Self::ProbableMetadata)
    }

    pub fn must_be_absolute(self) -> bool {
        matches!(
            self,
            Self::Canonical
                | Self::OpenGraphUrl
                | Self::SitemapEntry
                | Self::Published
                | Self::ProbableMetadata
        )
    }

    pub fn is_refresh(self) -> bool {
        matches!(self, Self::Redirect | Self::DelayedRedirect)
    }
}
