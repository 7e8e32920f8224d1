//! The previous-page cache, which spares reading the head, menus and footer that pages repeat.
//!
//! Between tags, and outside tables and the like, the scanner is *at rest*: all that it will find
//! next follows from a small [`State`] and the bytes to come. Each such place is a *checkpoint*. If a
//! page is in the state that the previous one had at some checkpoint, and goes on with the same bytes
//! up to a later checkpoint, then what was found between the two is copied.
//!
//! ```text
//! previous: <title>A</title>|<a href=x>|<a href=y>|<h1 id=a>|
//! this:   <title>Bee</title>|<a href=x>|<a href=y>|<h1 id=b>|
//! ```
//!
//! Here `x` and `y` are copied with their spans moved by two bytes, and scanning goes on at the `h1`.
//! New state in the scanner must be part of [`State`]. Anything in [`Context`] is already.
//!
//! Without it, a check takes 20% more instructions on Rust's docs, and 20 to 150% more on sites made
//! by Docusaurus, Jekyll, Gatsby and WordPress.
//! Where pages share little it pauses, which saves 5% on GHC's docs.

use std::borrow::Cow;

use super::context::Context;
use crate::extract::collector::{Collector, Usage};
use crate::extract::document::Wanted;
use crate::extract::link::{Link, Span};
use crate::extract::markup::{Extractor, ExtractorState};
use crate::extract::vector;
use crate::shortcuts::Shortcut;

/// The bytes after a checkpoint by which it is found.
const KEY_BYTES: usize = 64;
/// A checkpoint may depend on this many bytes after it, as raw text does on the tag that ends it.
const LOOKAHEAD: usize = 16;
/// A smaller page is mostly a redirect page, unlike its neighbours. A larger one would double the memory in use.
const PAGE_BYTES: std::ops::Range<usize> = 1 << 10..512 << 10;
/// Reading a tag costs about as much as prefiltering this many bytes.
const BYTES_PER_CHECKPOINT: usize = 256;
const LONGEST_PAUSE: usize = 32;

/// A recent page, kept by whoever reads many in a row. It never changes what is found.
#[derive(Default)]
pub(crate) struct PreviousPage {
    text: Vec<u8>,
    /// A text that is borrowed stands for the one at the link's span.
    links: Vec<Link<'static>>,
    is_in_order: bool,
    anchors: Vec<Excerpt>,
    scripts: Vec<Span>,
    log: ScanLog,
    /// Each slot has a key and its checkpoint. Of two that want one slot, the earlier has it.
    index: Vec<(u32, u32)>,
    /// These buffers are kept for the next page.
    spare: ScanLog,
    /// How many pages in a row repeated too little to pay for the search.
    failures: usize,
    /// How many pages to leave alone for that reason.
    pause: usize,
}

enum Excerpt {
    At(Span),
    Decoded(String),
}

/// The checkpoints of one page, with the state at each.
#[derive(Default)]
pub(super) struct ScanLog {
    checkpoints: Vec<Checkpoint>,
    runs: Vec<StateRun>,
    /// The part of the page, by [`work`], that was copied.
    spared: usize,
}

impl ScanLog {
    /// The first checkpoint after the page's `base`.
    fn first_under_base(&self) -> Option<usize> {
        Some(self.runs.iter().find(|run| run.state.extractor.base.is_some())?.first)
    }
}

/// An offset, and how much had been found by then.
#[derive(Clone, Copy)]
struct Checkpoint {
    at: u32,
    links: u32,
    anchors: u32,
    scripts: u32,
}

/// The checkpoints from one on that have the same state.
struct StateRun {
    first: usize,
    state: State,
}

/// All that reading depends on or changes, but for what [`Checkpoint`] counts.
#[derive(PartialEq)]
struct State {
    context: Context,
    extractor: ExtractorState,
    usage: Usage,
    wanted: Wanted,
    rare_findings: usize,
}

impl PreviousPage {
    /// A matcher for a page of this length, if that is likely to pay.
    pub(super) fn matcher(&mut self, length: usize) -> Option<Matcher<'_>> {
        if !PAGE_BYTES.contains(&length) || !Shortcut::PreviousPage.is_on() {
            return None;
        }
        if self.pause > 0 {
            self.pause -= 1;
            return None;
        }
        let mut log = std::mem::take(&mut self.spare);
        log.checkpoints.clear();
        log.runs.clear();
        log.spared = 0;
        Some(Matcher { previous: self, log, compared_to: 0, has_links_before_base: false })
    }

    /// Keeps the page that has just been scanned, unless the one that is kept serves well.
    pub(super) fn review(&mut self, mut log: ScanLog, out: &Collector<'_>) {
        let whole = work(out.text.len(), log.checkpoints.len());
        self.failures = if log.spared < whole / 6 { self.failures + 1 } else { 0 };
        // After a pause, one page is taken and the next is compared with it.
        if self.failures.is_multiple_of(2) {
            self.pause = self.failures.min(LONGEST_PAUSE);
        }
        if log.spared < whole / 2 && self.pause == 0 {
            std::mem::swap(&mut self.log, &mut log);
            self.adopt(out);
        }
        self.spare = log;
    }

    fn adopt(&mut self, out: &Collector<'_>) {
        self.is_in_order = out.is_in_order;
        let Self { text, links, anchors, scripts, log, index, .. } = self;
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
        let first = log.first_under_base().unwrap_or(0);
        index.clear();
        index.resize((2 * log.checkpoints.len()).next_power_of_two(), (0, u32::MAX));
        for (number, checkpoint) in log.checkpoints.iter().enumerate().skip(first).rev() {
            if let Some(key) = key(text, checkpoint.at as usize) {
                let slot = key as usize & (index.len() - 1);
                index[slot] = (key, number as u32);
            }
        }
    }

    /// A checkpoint that the same bytes seem to follow as follow `at`.
    #[inline(always)]
    fn find(&self, bytes: &[u8], at: usize) -> Option<usize> {
        let wanted = key(bytes, at)?;
        let &(key, checkpoint) =
            self.index.get(wanted as usize & self.index.len().wrapping_sub(1))?;
        (key == wanted && checkpoint != u32::MAX).then_some(checkpoint as usize)
    }

    /// The checkpoints from `first` on that are in `state`.
    fn checkpoints_in(&self, state: &State, first: usize) -> Option<&[Checkpoint]> {
        let ScanLog { checkpoints, runs, .. } = &self.log;
        let next = runs.partition_point(|run| run.first <= first);
        let end = runs.get(next).map_or(checkpoints.len(), |run| run.first);
        (runs[next - 1].state == *state).then(|| &checkpoints[first..end])
    }

    /// Adds what was found between two checkpoints, as found from `at` on.
    fn copy(&self, from: Checkpoint, to: Checkpoint, at: usize, out: &mut Collector<'_>) {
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

/// Records a page's checkpoints as the scanner reads it, and takes the scanner past what it repeats.
pub(super) struct Matcher<'p> {
    previous: &'p PreviousPage,
    log: ScanLog,
    /// No byte is compared twice, which keeps the time linear.
    compared_to: usize,
    has_links_before_base: bool,
}

impl Matcher<'_> {
    /// Call this before [`Self::pass_repeat`], whenever the state may have changed.
    pub fn note_state(&mut self, context: &Context, extractor: &Extractor<'_, '_>) {
        let state = State {
            context: context.clone(),
            extractor: extractor.state(),
            usage: extractor.out.usage,
            wanted: extractor.out.wanted,
            rare_findings: extractor.out.document.rare_findings(),
        };
        let ScanLog { checkpoints, runs, .. } = &mut self.log;
        if runs.last().is_none_or(|last| last.state != state) {
            runs.push(StateRun { first: checkpoints.len(), state });
        }
    }

    /// Records a checkpoint, and says where a repeat that begins there ends.
    #[inline(always)]
    pub fn pass_repeat(&mut self, at: usize, out: &mut Collector<'_>) -> Option<usize> {
        let here = Checkpoint {
            at: at as u32,
            links: out.document.links.len() as u32,
            anchors: out.document.anchors.len() as u32,
            scripts: out.document.scripts.len() as u32,
        };
        self.log.checkpoints.push(here);
        if at < self.compared_to {
            return None;
        }
        self.copy_repeat(self.previous.find(out.text.as_bytes(), at)?, out)
    }

    #[inline(never)]
    fn copy_repeat(&mut self, checkpoint: usize, out: &mut Collector<'_>) -> Option<usize> {
        let here = *self.log.checkpoints.last()?;
        let (previous, at) = (self.previous, here.at as usize);
        let state = &self.log.runs.last()?.state;
        let (&from, later) = previous.checkpoints_in(state, checkpoint)?.split_first()?;
        let end = previous.text.len().min(later.last()?.at as usize + LOOKAHEAD);
        let earlier = &previous.text[from.at as usize..end];
        let same = vector::common_length(&out.text.as_bytes()[at..], earlier);
        let sure = same.checked_sub(LOOKAHEAD)?;
        self.compared_to = at + sure;

        let passed =
            later.iter().take_while(|checkpoint| (checkpoint.at - from.at) as usize <= sure);
        let before = self.log.checkpoints.len();
        self.log.checkpoints.extend(passed.map(|checkpoint| Checkpoint {
            at: here.at + (checkpoint.at - from.at),
            links: here.links + (checkpoint.links - from.links),
            anchors: here.anchors + (checkpoint.anchors - from.anchors),
            scripts: here.scripts + (checkpoint.scripts - from.scripts),
        }));
        let count = self.log.checkpoints.len() - before;
        let to = later[count.checked_sub(1)?];
        previous.copy(from, to, at, out);
        Shortcut::PreviousPage.fire();
        self.has_links_before_base |= state.extractor.base.is_none() && to.links > from.links;
        let length = (to.at - from.at) as usize;
        self.log.spared += work(length, count);
        Some(at + length)
    }

    /// The page's checkpoints, unless it has to be read again with no cache: copied links do not say
    /// whether a `base` further on applies to them.
    pub fn finish(self, extractor: ExtractorState) -> Option<ScanLog> {
        let has_checkpoint_under_base = self.log.first_under_base().is_some();
        (extractor.base.is_none() || has_checkpoint_under_base && !self.has_links_before_base)
            .then_some(self.log)
    }
}

fn work(bytes: usize, checkpoints: usize) -> usize {
    bytes + checkpoints * BYTES_PER_CHECKPOINT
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
