//! Spares reading what a page repeats of an earlier one: its head, its menus, its footer.
//!
//! Between tags, and outside tables and the like, the scanner is *at rest*: all that it will find
//! next follows from a small [`State`] and the bytes to come. Each such place is marked. If a page
//! is in the same state as its precedent was at some mark, and goes on with the same bytes up to a
//! later mark, then what was found between the two is copied.
//!
//! Without it, a check takes 20% more instructions on Rust's docs, and 20 to 150% more on sites made
//! by Docusaurus, Jekyll, Gatsby and WordPress.
//! Where pages share little it pauses, which saves 5% on GHC's docs.

use std::borrow::Cow;

use super::context::Context;
use crate::extract::collector::{Collector, Usage};
use crate::extract::document::{Document, Wanted};
use crate::extract::link::{Link, Span};
use crate::extract::markup::{Page, PageState};
use crate::extract::vector;
use crate::shortcuts::Shortcut;

/// The bytes after a mark by which it is found.
const KEY_BYTES: usize = 64;
/// A mark may depend on this many bytes after it, as raw text does on the tag that ends it.
const LOOKAHEAD: usize = 16;
/// A smaller page is a stub, unlike its neighbours. A larger one would double the memory in use.
const PAGE_BYTES: std::ops::Range<usize> = 1 << 10..512 << 10;
/// Reading a tag costs about as much as skimming this many bytes.
const BYTES_PER_MARK: usize = 256;
const LONGEST_PAUSE: usize = 32;
/// Room for more links or anchors than this is not kept.
const MOST_KEPT: usize = 4096;

/// A recent page, kept by whoever reads many in a row. It never changes what is found.
#[derive(Default)]
pub(crate) struct Precedent {
    text: Vec<u8>,
    /// A text that is borrowed stands for the one at the link's span.
    links: Vec<Link<'static>>,
    is_in_order: bool,
    anchors: Vec<Excerpt>,
    scripts: Vec<Span>,
    trail: Trail,
    /// Keys and their marks. Of two that want one slot, the earlier has it.
    index: Vec<(u32, u32)>,
    /// Room for the next page's trail, links and anchors.
    spare: Trail,
    room: Document<'static>,
    /// How many pages in a row repeated too little to pay for the search.
    failures: usize,
    /// How many pages to leave alone for that reason.
    pause: usize,
}

enum Excerpt {
    At(Span),
    Decoded(String),
}

/// The marks of one page.
#[derive(Default)]
pub(super) struct Trail {
    marks: Vec<Mark>,
    stretches: Vec<Stretch>,
    /// The part of the page, by [`work`], that was copied.
    spared: usize,
}

impl Trail {
    /// The first mark after the page's `base`.
    fn first_under_base(&self) -> Option<usize> {
        Some(self.stretches.iter().find(|stretch| stretch.state.page.base.is_some())?.first)
    }
}

/// An offset, and how much had been found by then.
#[derive(Clone, Copy)]
struct Mark {
    at: u32,
    links: u32,
    anchors: u32,
    scripts: u32,
}

/// The marks from one on that have the same state.
struct Stretch {
    first: usize,
    state: State,
}

/// All that reading depends on or changes, but for what [`Mark`] counts.
#[derive(PartialEq)]
struct State {
    context: Context,
    page: PageState,
    usage: Usage,
    wanted: Wanted,
    rare_findings: usize,
}

impl Precedent {
    /// Keeps the room that a page's links and anchors took, which spares the next page asking for it.
    pub fn recycle(&mut self, Document { links, anchors, .. }: Document<'_>) {
        // Collecting a vector's own items keeps its allocation.
        fn emptied<T, U>(items: Vec<T>) -> Vec<U> {
            if items.capacity() > MOST_KEPT {
                Vec::new()
            } else {
                items.into_iter().filter_map(|_| None).collect()
            }
        }
        self.room =
            Document { links: emptied(links), anchors: emptied(anchors), ..Document::default() };
    }

    pub(super) fn take_room(&mut self) -> Document<'static> {
        std::mem::take(&mut self.room)
    }

    /// What follows the reading of a page of this length, if that is likely to pay.
    pub(super) fn follower(&mut self, length: usize) -> Option<Follower<'_>> {
        if !PAGE_BYTES.contains(&length) || !Shortcut::PreviousPage.is_on() {
            return None;
        }
        if self.pause > 0 {
            self.pause -= 1;
            return None;
        }
        let mut trail = std::mem::take(&mut self.spare);
        trail.marks.clear();
        trail.stretches.clear();
        trail.spared = 0;
        Some(Follower { precedent: self, trail, compared_to: 0, has_links_before_base: false })
    }

    /// Takes the page that has just been scanned as the precedent, unless the old one serves well.
    pub(super) fn review(&mut self, mut trail: Trail, out: &Collector<'_>) {
        let whole = work(out.text.len(), trail.marks.len());
        self.failures = if trail.spared < whole / 6 { self.failures + 1 } else { 0 };
        // After a pause, one page is taken and the next is compared with it.
        if self.failures.is_multiple_of(2) {
            self.pause = self.failures.min(LONGEST_PAUSE);
        }
        if trail.spared < whole / 2 && self.pause == 0 {
            std::mem::swap(&mut self.trail, &mut trail);
            self.adopt(out);
        }
        self.spare = trail;
    }

    fn adopt(&mut self, out: &Collector<'_>) {
        self.is_in_order = out.is_in_order;
        let Self { text, links, anchors, scripts, trail, index, .. } = self;
        text.clear();
        text.extend_from_slice(out.text.as_bytes());
        scripts.clone_from(&out.document.scripts);
        links.clear();
        links.extend(out.document.links.iter().map(|link| {
            let is_as_written = out.span_of(&link.text) == Some(link.span);
            let text = if is_as_written { "".into() } else { link.text.to_string().into() };
            Link { text, ..*link }
        }));
        anchors.clear();
        anchors.extend(out.document.anchors.iter().map(|anchor| {
            out.span_of(anchor).map_or_else(|| Excerpt::Decoded(anchor.to_string()), Excerpt::At)
        }));

        // A `base` changes the links before it.
        let first = trail.first_under_base().unwrap_or(0);
        index.clear();
        index.resize((2 * trail.marks.len()).next_power_of_two(), (0, u32::MAX));
        for (number, mark) in trail.marks.iter().enumerate().skip(first).rev() {
            if let Some(key) = key(text, mark.at as usize) {
                let slot = key as usize & (index.len() - 1);
                index[slot] = (key, number as u32);
            }
        }
    }

    /// A mark that the same bytes seem to follow as follow `at`.
    #[inline(always)]
    fn find(&self, bytes: &[u8], at: usize) -> Option<usize> {
        let wanted = key(bytes, at)?;
        let &(key, mark) = self.index.get(wanted as usize & self.index.len().wrapping_sub(1))?;
        (key == wanted && mark != u32::MAX).then_some(mark as usize)
    }

    /// The marks from `first` on that are in `state`.
    fn marks_in(&self, state: &State, first: usize) -> Option<&[Mark]> {
        let Trail { marks, stretches, .. } = &self.trail;
        let next = stretches.partition_point(|stretch| stretch.first <= first);
        let end = stretches.get(next).map_or(marks.len(), |stretch| stretch.first);
        (stretches[next - 1].state == *state).then(|| &marks[first..end])
    }

    /// Adds what was found between two marks, as found from `at` on.
    fn copy(&self, from: Mark, to: Mark, at: usize, out: &mut Collector<'_>) {
        let (text, shift) = (out.text, (at as u32).wrapping_sub(from.at));
        let moved = |Span { start, end }| Span {
            start: start.wrapping_add(shift),
            end: end.wrapping_add(shift),
        };
        let links = &self.links[from.links as usize..to.links as usize];
        // A page of this size is far from the limits on links.
        out.document.links.extend(links.iter().map(|link| {
            let span = moved(link.span);
            let text = match &link.text {
                Cow::Borrowed(_) => Cow::Borrowed(&text[span.range()]),
                Cow::Owned(text) => Cow::Owned(text.clone()),
            };
            Link { text, span, ..*link }
        }));
        out.is_in_order &= self.is_in_order;
        let anchors = &self.anchors[from.anchors as usize..to.anchors as usize];
        out.document.anchors.extend(anchors.iter().map(|anchor| match anchor {
            Excerpt::At(span) => Cow::from(&text[moved(*span).range()]),
            Excerpt::Decoded(anchor) => anchor.clone().into(),
        }));
        let scripts = &self.scripts[from.scripts as usize..to.scripts as usize];
        out.document.scripts.extend(scripts.iter().copied().map(moved));
    }
}

/// Marks a page as the scanner reads it, and takes the scanner past what the page repeats.
pub(super) struct Follower<'p> {
    precedent: &'p Precedent,
    trail: Trail,
    /// No byte is compared twice, which keeps the time linear.
    compared_to: usize,
    has_links_before_base: bool,
}

impl Follower<'_> {
    /// To be called before [`Self::pass_repeat`], whenever the state may have changed.
    pub fn note_state(&mut self, context: &Context, page: &Page<'_, '_>) {
        let state = State {
            context: context.clone(),
            page: page.state(),
            usage: page.out.usage,
            wanted: page.out.wanted,
            rare_findings: page.out.document.rare_findings(),
        };
        let Trail { marks, stretches, .. } = &mut self.trail;
        if stretches.last().is_none_or(|last| last.state != state) {
            stretches.push(Stretch { first: marks.len(), state });
        }
    }

    /// Marks a place of rest, and says where a repeat that begins there ends.
    #[inline(always)]
    pub fn pass_repeat(&mut self, at: usize, out: &mut Collector<'_>) -> Option<usize> {
        let here = Mark {
            at: at as u32,
            links: out.document.links.len() as u32,
            anchors: out.document.anchors.len() as u32,
            scripts: out.document.scripts.len() as u32,
        };
        self.trail.marks.push(here);
        if at < self.compared_to {
            return None;
        }
        self.follow(self.precedent.find(out.text.as_bytes(), at)?, here, out)
    }

    #[inline(never)]
    fn follow(&mut self, mark: usize, here: Mark, out: &mut Collector<'_>) -> Option<usize> {
        let (precedent, at) = (self.precedent, here.at as usize);
        let state = &self.trail.stretches.last()?.state;
        let (&from, later) = precedent.marks_in(state, mark)?.split_first()?;
        let end = precedent.text.len().min(later.last()?.at as usize + LOOKAHEAD);
        let earlier = &precedent.text[from.at as usize..end];
        let same = vector::common_length(&out.text.as_bytes()[at..], earlier);
        let sure = same.checked_sub(LOOKAHEAD)?;
        self.compared_to = at + sure;

        let passed = later.iter().take_while(|mark| (mark.at - from.at) as usize <= sure);
        let before = self.trail.marks.len();
        self.trail.marks.extend(passed.map(|mark| Mark {
            at: here.at + (mark.at - from.at),
            links: here.links + (mark.links - from.links),
            anchors: here.anchors + (mark.anchors - from.anchors),
            scripts: here.scripts + (mark.scripts - from.scripts),
        }));
        let count = self.trail.marks.len() - before;
        let to = later[count.checked_sub(1)?];
        precedent.copy(from, to, at, out);
        Shortcut::PreviousPage.fire();
        self.has_links_before_base |= state.page.base.is_none() && to.links > from.links;
        let length = (to.at - from.at) as usize;
        self.trail.spared += work(length, count);
        Some(at + length)
    }

    /// The page's marks, unless it has to be read again with no precedent: copied links do not say
    /// whether a `base` further on applies to them.
    pub fn finish(self, page: PageState) -> Option<Trail> {
        let is_base_marked = self.trail.first_under_base().is_some();
        (page.base.is_none() || is_base_marked && !self.has_links_before_base).then_some(self.trail)
    }
}

fn work(bytes: usize, marks: usize) -> usize {
    bytes + marks * BYTES_PER_MARK
}

#[inline(always)]
fn key(bytes: &[u8], at: usize) -> Option<u32> {
    const GOLDEN_RATIO: u64 = 0x9E37_79B9_7F4A_7C15;
    let words = vector::chunk::<KEY_BYTES>(bytes, at)?.as_chunks().0.iter().zip(0..);
    let sum = words.fold(0, |sum: u64, (&word, place)| {
        sum.wrapping_add(u64::from_le_bytes(word).rotate_left(7 * place))
    });
    Some(((sum ^ sum >> 32).wrapping_mul(GOLDEN_RATIO) >> 32) as u32)
}
