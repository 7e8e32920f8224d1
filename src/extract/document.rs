//! All that is extracted from one file.

use std::borrow::Cow;

use super::attribute_names::{is_lazy_attribute, may_be_probable};
use super::code::{ChunkTable, Code};
use super::dropped::Dropped;
use super::link::{Holder, Link, Purpose, Span};
use super::link_attribute::LinkAttribute;
use super::syntax::{Layer, Syntax};

/// The links and anchors of one file. Spans are offsets in its decoded text.
#[derive(Debug, Default, Eq, PartialEq)]
pub(crate) struct Document<'a> {
    /// The links are in source order, and each is there once.
    pub links: Vec<Link<'a>>,
    /// What a fragment can name: `id`s, and the `name`s of HTML `a` elements. A name may repeat.
    pub anchors: Vec<Cow<'a, str>>,
    /// Fragments that the page's own script serves: mdBook's redirect map, without the `#`.
    pub scripted_anchors: Vec<Cow<'a, str>>,
    /// The indices of the links whose element has `data-linkshift-ignore` or
    /// `data-proofer-ignore`, in rising order. See also [`Wanted::all_opt_outs`].
    pub opted_out: Vec<u32>,
    /// The hashes are in source order.
    pub integrity: Vec<Integrity>,
    /// Inline scripts, event handlers and `data-*` values, undecoded and in source order, less
    /// the import maps and speculation rules whose URLs are in `links`.
    /// They are collected only with [`Wanted::scripts`].
    pub scripts: Vec<Span>,
    pub code: Code,
    /// Whether a `meta` sets the policy `upgrade-insecure-requests`.
    pub upgrades_insecure_requests: bool,
    /// How the refresh among the `links` takes effect, if there is one.
    pub refresh: Option<Refresh>,
    /// What is meant as a link and is none to a browser, in source order.
    pub dropped: Vec<Dropped>,
    /// The names by which a `usemap` can find a `map`.
    pub map_names: Vec<Cow<'a, str>>,
    /// The parts that a browser could not read either, so that links in them may be missed.
    pub malformed: Vec<Malformed>,
}

impl<'a> Document<'a> {
    /// A script that is not parsed, and so has no known links.
    pub fn of_unparsed_script(text: &str) -> Self {
        Self { scripts: vec![Span::new(0..text.len())], ..Self::default() }
    }

    /// Keeps the links with these indices from being checked.
    pub fn opt_out(&mut self, links: Vec<u32>) {
        self.opted_out.extend(links);
        self.opted_out.sort_unstable();
        self.opted_out.dedup();
    }

    /// Adds a link for each chunk of each table. A script joins their paths to the table's base.
    pub fn add_chunks(&mut self, tables: Vec<(String, ChunkTable)>) {
        let link = |span, text: String, purpose, base| Link {
            text: text.into(),
            span,
            purpose,
            base,
            holder: &const { Holder::element("chunk") },
            syntax: Syntax::of(Layer::Unwritable),
            needs_cors: false,
        };
        for (base, ChunkTable { chunks, .. }) in tables {
            let start = chunks.iter().map(|(span, _)| span.start).min().unwrap_or(0);
            let index = self.links.len() as u32;
            self.links.push(link(Span { start, end: start }, base, Purpose::ImpliedBase, None));
            self.opted_out.push(index);
            let to_chunk = |(span, path)| link(span, path, Purpose::Resource, Some(index));
            self.links.extend(chunks.into_iter().map(to_chunk));
        }
        self.sort_links();
    }

    /// The URL of the meta refresh that takes effect.
    pub fn refresh_link(&self) -> Option<&Link<'a>> {
        let offset = self.refresh?.offset;
        self.links.iter().find(|link| link.span.start == offset && link.purpose.is_refresh())
    }

    /// Whether the page only sends its readers on, given where [`Self::refresh_link`] leads.
    ///
    /// The anchors of a redirect page are those of its target, and a circle of such pages is a loop.
    pub fn is_redirect_page(&self, target: RefreshTarget) -> bool {
        /// A page that stays for longer is there to be read, as a slide or before a time-out.
        const LONGEST_DELAY_SECONDS: u32 = 10;
        let (Some(refresh), Some(link)) = (self.refresh, self.refresh_link()) else { return false };
        if refresh.delay_seconds > LONGEST_DELAY_SECONDS {
            return false;
        }
        match target {
            // This only reloads the page, unless it does so at once and for ever.
            RefreshTarget::SamePage => {
                refresh.delay_seconds == 0 && !link.text.contains(['#', '?'])
            }
            RefreshTarget::SameSite => true,
            // In a `noscript` it turns away the few readers with no scripts, and the rest stay.
            RefreshTarget::OtherSite => !refresh.is_in_noscript,
        }
    }

    /// The length of all lists but those of links, anchors and scripts.
    pub(super) fn rare_findings(&self) -> usize {
        let Self {
            links: _,
            anchors: _,
            scripts: _,
            code,
            scripted_anchors,
            opted_out,
            integrity,
            upgrades_insecure_requests: _,
            refresh: _,
            dropped,
            map_names,
            malformed,
        } = self;
        scripted_anchors.len()
            + opted_out.len()
            + integrity.len()
            + malformed.len()
            + dropped.len()
            + map_names.len()
            + code.len()
    }

    /// Puts the links in source order, and keeps all that refers to them by index in step.
    pub(super) fn sort_links(&mut self) {
        let place = |link: &Link| (link.span.start, link.span.end);
        let mut order: Vec<u32> = (0..self.links.len() as u32).collect();
        order.sort_by_key(|&old| place(&self.links[old as usize]));
        let mut new_index = vec![0; order.len()];
        for (new, &old) in (0..).zip(&order) {
            new_index[old as usize] = new;
        }
        let bases = self.links.iter_mut().filter_map(|link| link.base.as_mut());
        let hashed = self.integrity.iter_mut().map(|integrity| &mut integrity.link);
        for index in bases.chain(hashed).chain(&mut self.opted_out) {
            *index = new_index[*index as usize];
        }
        for at in 0..new_index.len() {
            while new_index[at] as usize != at {
                let home = new_index[at] as usize;
                self.links.swap(at, home);
                new_index.swap(at, home);
            }
        }
        self.opted_out.sort_unstable();
        self.integrity.sort_by_key(|integrity| integrity.span.start);
    }
}

/// The conditions of a page's meta refresh.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub(crate) struct Refresh {
    /// Where its URL starts.
    pub(super) offset: u32,
    pub(super) delay_seconds: u32,
    pub(super) is_in_noscript: bool,
}

/// Where a meta refresh leads, which only those who know the page's URL can tell.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub(crate) enum RefreshTarget {
    SamePage,
    SameSite,
    OtherSite,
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
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Wanted {
    pub scripts: bool,
    /// The opt-outs that come from a class or from an ancestor. They take the tree builder.
    pub all_opt_outs: bool,
    /// The values that may be probable links.
    pub probable: bool,
    pub link_attributes: &'static [LinkAttribute],
}

impl Wanted {
    /// Whether an attribute that the link table does not know is wanted. No short cut drops one that
    /// is, except that the prefilter passes over a tag that has only a `class`.
    #[inline(always)]
    pub(super) fn has_attribute(&self, name: &[u8]) -> bool {
        is_lazy_attribute(name)
            || self.has_script_in(name)
            || self.probable && may_be_probable(name)
            || self.declares(name)
    }

    /// Whether the value of such an attribute is one of [`Document::scripts`].
    #[inline(always)]
    pub(super) fn has_script_in(&self, name: &[u8]) -> bool {
        let starts_with =
            |start: &[u8]| name.get(..start.len()).is_some_and(|it| it.eq_ignore_ascii_case(start));
        self.scripts && (starts_with(b"data-") || starts_with(b"on"))
    }

    #[inline(always)]
    pub(super) fn declares(&self, name: &[u8]) -> bool {
        self.link_attributes.iter().any(|declared| declared.is(name))
    }
}
