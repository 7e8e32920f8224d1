//! Gathers what the readers of each format find into a [`Document`].

use std::borrow::Cow;
use std::iter::{once_with, successors};
use std::ops::Range;

use super::document::{Document, Integrity, Malformed, Wanted};
use super::dropped::{self, Dropped};
use super::entities::Entities;
use super::link::{Holder, Link, Purpose, Span};
use super::syntax::{Layer, Syntax};
use super::unescape::{Escaped, Piece};
use crate::limits::{BASE_BYTES, FINDINGS, LINK_BYTES, LINKS, Limit};

/// What a file has used of the limits that it shares with the documents embedded in it.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Usage {
    pub frame_depth: usize,
    pub frame_bytes: usize,
    pub tree_elements: usize,
    pub tree_steps: usize,
    /// The first limit that was passed.
    pub refusal: Option<Limit>,
}

pub(super) struct Collector<'a> {
    pub text: &'a str,
    pub wanted: Wanted,
    /// Whether the markup of mails and fragments counts, which a browser would pass over.
    pub is_standalone: bool,
    pub document: Document<'a>,
    pub entities: Option<Box<Entities>>,
    pub usage: Usage,
    /// Whether the links are known to be in source order.
    pub is_in_order: bool,
}

impl<'a> Collector<'a> {
    pub fn new(text: &'a str, wanted: Wanted) -> Self {
        Self {
            text,
            wanted,
            is_standalone: false,
            document: Document::default(),
            entities: None,
            usage: Usage::default(),
            is_in_order: true,
        }
    }

    pub fn finish(mut self) -> Result<Document<'a>, Limit> {
        if self.entities.as_ref().is_some_and(|entities| entities.is_over_limit()) {
            self.refuse(Limit::EntityExpansion);
        }
        if self.has_overlong_base() {
            self.refuse(Limit::BaseLength);
        }
        self.usage.refusal.map_or_else(|| Ok(self.into_document()), Err)
    }

    fn has_overlong_base(&self) -> bool {
        let links = &self.document.links;
        let mut last_measured = None;
        let is_overlong = |base: u32| {
            let chain = successors(links.get(base as usize), |link| links.get(link.base? as usize));
            let mut lengths = chain.map(|link| link.text.len() + 1);
            lengths.try_fold(BASE_BYTES, usize::checked_sub).is_none()
        };
        let bases = links.iter().filter_map(|link| link.base);
        bases.filter(|&base| last_measured.replace(base) != Some(base)).any(is_overlong)
    }

    fn into_document(mut self) -> Document<'a> {
        if !self.is_in_order {
            self.document.sort_links();
            // Text may go on around an element that has links of its own. A link in such text is
            // never written, so its span can stop short.
            let mut next_start = u32::MAX;
            for link in self.document.links.iter_mut().rev() {
                link.span.end = link.span.end.min(next_start);
                next_start = link.span.start;
            }
        }
        dropped::settle(&mut self.document.dropped, &self.document.map_names);
        self.document.scripts.sort_by_key(|span| span.start);
        self.document.malformed.sort_by_key(|malformed| malformed.offset);
        self.document
    }

    pub fn refuse(&mut self, limit: Limit) {
        self.usage.refusal.get_or_insert(limit);
    }

    pub fn is_refused(&self) -> bool {
        self.usage.refusal.is_some()
    }

    pub fn malformed(&mut self, offset: usize, cause: impl ToString) {
        let offset = self.text.floor_char_boundary(offset) as u32;
        self.document.malformed.push(Malformed { offset, cause: cause.to_string() });
    }

    /// The index that the next link will have.
    pub fn next_link(&self) -> usize {
        self.document.links.len()
    }

    /// The offset of a slice of the text.
    pub fn range_of(&self, slice: &str) -> Range<usize> {
        let start = slice.as_ptr().addr() - self.text.as_ptr().addr();
        start..start + slice.len()
    }

    /// Where a text is, if it is a slice of this one.
    pub fn span_of(&self, text: &str) -> Option<Span> {
        let is_slice = self.text.as_bytes().as_ptr_range().contains(&text.as_ptr());
        is_slice.then(|| Span::new(self.range_of(text)))
    }

    pub fn escaped(&self) -> Escaped<'a, '_> {
        Escaped { text: self.text, entities: self.entities.as_deref() }
    }

    pub fn read(&self, piece: Piece) -> Cow<'a, str> {
        self.escaped().read(&[piece])
    }

    /// The link that the pieces hold, less the whitespace and controls around it.
    pub fn link(&self, pieces: &[Piece], purpose: Purpose, holder: &'static Holder) -> Link<'a> {
        let text = self.overlong_start(pieces).unwrap_or_else(|| self.escaped().read(pieces));
        let end = text.trim_end_matches(is_padding).len();
        let start = end - text[..end].trim_start_matches(is_padding).len();
        let origin = self.escaped().origins(pieces).of(start..end);
        let text = match text {
            Cow::Borrowed(text) => Cow::Borrowed(&text[start..end]),
            Cow::Owned(text) if text.len() == end - start => Cow::Owned(text),
            Cow::Owned(text) => Cow::Owned(text[start..end].to_owned()),
        };
        let syntax = Syntax::of(origin.layer);
        Link { text, span: origin.span, purpose, base: None, holder, syntax, needs_cors: false }
    }

    /// Enough of a link that is over the limit for it to be refused, so that the rest is not read.
    fn overlong_start(&self, pieces: &[Piece]) -> Option<Cow<'a, str>> {
        let length = pieces.last()?.span.end - pieces.first()?.span.start;
        if length as usize <= 2 * LINK_BYTES {
            return None;
        }
        let characters = self.escaped().characters(pieces).take(2 * LINK_BYTES);
        let start: String = characters.collect();
        is_overlong(start.trim_matches(is_padding)).then(|| start.into())
    }

    /// Adds the link that the pieces hold, unless it is empty.
    pub fn url(&mut self, pieces: &[Piece], purpose: Purpose, holder: &'static Holder) {
        if self.is_refused() {
            return;
        }
        let link = self.link(pieces, purpose, holder);
        if !link.text.is_empty() {
            self.push(link);
        }
    }

    pub fn push(&mut self, link: Link<'a>) {
        if self.admits(&link.text, link.span) {
            self.document.links.push(link);
        }
    }

    /// Adds the link that is written as it reads at `span`.
    #[inline(always)]
    pub fn push_with(&mut self, span: Span, link: impl FnOnce(&'a str) -> Link<'a>) {
        let text = &self.text[span.range()];
        if self.admits(text, span) {
            self.document.links.extend(once_with(|| link(text)));
        }
    }

    /// Whether one more link is within the limits.
    #[inline(always)]
    fn admits(&mut self, text: &str, span: Span) -> bool {
        let links = &self.document.links;
        if is_overlong(text) {
            self.refuse(Limit::LinkLength);
        } else if links.len() == LINKS {
            self.refuse(Limit::LinkCount);
        } else {
            self.is_in_order &= links.last().is_none_or(|last| last.span.end <= span.start);
            return true;
        }
        false
    }

    /// More than a file may have findings would only use up memory.
    pub fn push_dropped(&mut self, dropped: Dropped) {
        if self.document.dropped.len() > FINDINGS {
            return self.refuse(Limit::FindingCount);
        }
        self.document.dropped.push(dropped);
    }

    /// Lets `reader` collect from what the pieces say, and adds all but the anchors that it finds.
    pub fn embedded(&mut self, pieces: &[Piece], reader: impl FnOnce(&mut Collector<'_>)) {
        if self.is_refused() {
            return;
        }
        let text = self.escaped().read(pieces);
        let mut inner = Collector { usage: self.usage, ..Collector::new(&text, self.wanted) };
        inner.is_standalone = self.is_standalone;
        reader(&mut inner);
        self.usage = inner.usage;
        if self.next_link() + inner.next_link() > LINKS {
            self.refuse(Limit::LinkCount);
        }
        if !self.is_refused() {
            self.lift(inner.into_document(), pieces);
        }
    }

    fn lift(&mut self, inner: Document<'_>, pieces: &[Piece]) {
        let first = self.next_link() as u32;
        let entities = self.entities.take();
        let escaped = Escaped { text: self.text, entities: entities.as_deref() };
        let lifter = || {
            let mut origins = None;
            move |span: Span| {
                origins.get_or_insert_with(|| escaped.origins(pieces)).of(span.range())
            }
        };

        let mut origin_of = lifter();
        for link in inner.links {
            let Link { text, span, base, syntax, .. } = link;
            let origin = origin_of(span);
            let raw = &self.text[origin.span.range()];
            let text = if raw == text { raw.into() } else { text.into_owned().into() };
            let (base, syntax) = (base.map(|base| first + base), syntax.within(origin.layer));
            self.push(Link { text, span: origin.span, base, syntax, ..link });
        }

        let document = &mut self.document;
        document.opted_out.extend(inner.opted_out.iter().map(|link| first + link));
        let mut origin_of = lifter();
        document.integrity.extend(inner.integrity.iter().map(|&Integrity { link, span }| {
            Integrity { link: first + link, span: origin_of(span).span }
        }));
        let mut origin_of = lifter();
        document.scripts.extend(inner.scripts.iter().map(|&span| origin_of(span).span));
        let mut origin_of = lifter();
        for dropped in inner.dropped {
            let span = origin_of(dropped.span).span;
            document.dropped.push(Dropped { span, ..dropped });
        }
        let mut origin_of = lifter();
        document.malformed.extend(inner.malformed.into_iter().map(
            |Malformed { offset, cause }| Malformed {
                offset: origin_of(Span { start: offset, end: offset }).span.start,
                cause,
            },
        ));
        document.code.lift(inner.code, || {
            let mut origin_of = lifter();
            move |span| origin_of(span).span
        });
        self.entities = entities;
    }

    /// Adds the base that a script joins the entries from `offset` on to, and gives its index.
    pub fn implied_base(&mut self, reference: &str, offset: usize) -> u32 {
        let index = self.next_link() as u32;
        self.push(Link {
            text: reference.to_owned().into(),
            span: Span::new(offset..offset),
            purpose: Purpose::ImpliedBase,
            base: None,
            holder: &Holder { element: None, attribute: None },
            syntax: Syntax::of(Layer::Unwritable),
            needs_cors: false,
        });
        // This keeps it from being counted or reported.
        self.document.opted_out.push(index);
        index
    }

    /// Makes the links from `first` on those of a feed, which is read away from the site.
    pub fn publish(&mut self, first: usize) {
        for link in &mut self.document.links[first..] {
            if link.purpose.is_probable() {
                link.purpose = Purpose::ProbableMetadata;
            } else if link.purpose.needs_file() {
                link.purpose = Purpose::Published;
            }
        }
    }

    /// Gives a base to the links in a range that have none of their own.
    pub fn set_base(&mut self, links: Range<usize>, base: Option<u32>) {
        for link in &mut self.document.links[links] {
            link.base = link.base.or(base);
        }
    }
}

/// What the URL parser strips from both ends.
fn is_padding(character: char) -> bool {
    character <= ' '
}

#[inline(always)]
fn is_overlong(url: &str) -> bool {
    url.len() > LINK_BYTES && !starts_with_ignoring_case(url, "data:")
}

pub(super) fn starts_with_ignoring_case(text: &str, start: &str) -> bool {
    text.get(..start.len()).is_some_and(|it| it.eq_ignore_ascii_case(start))
}
