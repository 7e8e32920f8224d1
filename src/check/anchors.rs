//! What is kept of each page for the links that lead to it: its anchors, and where it refreshes to.

use std::hash::{BuildHasher, Hasher};
use std::hint::black_box;
use std::sync::{LazyLock, OnceLock};

use foldhash::quality::RandomState;
use hashbrown::HashSet;

use crate::extract::{Document, Format};
use crate::resolve::parsed_fragment;
use crate::site::Site;
use crate::site::fragment::{is_served, is_served_by_svg};
use crate::tree::{FileId, drop_in_background};

/// A page's anchors, as a table of 32-bit hashes: a fraction of the memory, and one read of it for a
/// look-up. The seed is random, and one missing anchor in a billion passes for one that is there.
pub(super) struct AnchorSet {
    /// Each hash is in the first free slot from its own on. A free one holds zero.
    slots: Box<[u32]>,
}

impl AnchorSet {
    /// So many slots are compared at once, which is mostly enough.
    const WINDOW: usize = 4;

    pub fn of(document: &Document<'_>) -> Self {
        let count = document.anchors.len() + document.scripted_anchors.len();
        let mut set = Self { slots: vec![0; count * 2].into() };
        for anchor in document.anchors.iter().chain(&document.scripted_anchors) {
            let (first, hash) = set.place(anchor);
            if let Some(slot) = set.probe(first, hash) {
                set.slots[slot] = hash;
            }
        }
        set
    }

    #[inline]
    pub fn contains(&self, anchor: &str) -> bool {
        let (first, hash) = self.place(anchor);
        let window = self.slots[first..].first_chunk::<{ Self::WINDOW }>();
        window.is_some_and(|window| window.iter().fold(false, |found, &it| found | (it == hash)))
            || self.probe(first, hash).is_some_and(|slot| self.slots[slot] == hash)
    }

    /// An anchor's own slot, and its hash.
    #[inline(always)]
    fn place(&self, anchor: &str) -> (usize, u32) {
        static SEED: LazyLock<RandomState> = LazyLock::new(RandomState::default);
        let mut hasher = SEED.build_hasher();
        hasher.write(anchor.as_bytes());
        let hash = hasher.finish();
        let slot = ((hash >> 32) * self.slots.len() as u64) >> 32;
        (slot as usize, (hash as u32).max(1))
    }

    /// The slot that has the hash, or would get it.
    #[inline(always)]
    fn probe(&self, first: usize, hash: u32) -> Option<usize> {
        (first..self.slots.len())
            .chain(0..first)
            .find(|&slot| [0, hash].contains(&self.slots[slot]))
    }
}

pub(super) struct PageFacts {
    pub anchors: AnchorSet,
    pub refresh: Option<Refresh>,
}

/// Where a page's meta refresh leads.
#[derive(Clone, Copy)]
pub(super) enum Refresh {
    File(FileId),
    OutOfTree,
}

/// Whether a fragment leads anywhere.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub(super) enum Presence {
    Present,
    /// This file, the last of any chain of stubs, lacks it.
    AbsentFrom(FileId),
    /// This page has not been read yet, or could not be.
    Unread(FileId),
}

/// The facts of every page that has been read so far, by any thread.
pub(super) struct Pages<'a> {
    site: &'a Site<'a>,
    facts: Vec<OnceLock<PageFacts>>,
    /// Whether their tables are far larger than a processor's caches, so that it pays to prefetch.
    pub are_many: bool,
}

impl<'a> Pages<'a> {
    pub fn new(site: &'a Site<'a>) -> Self {
        let facts = std::iter::repeat_with(OnceLock::new).take(site.tree.len()).collect();
        Self { site, facts, are_many: site.documents().count() > 1 << 16 }
    }

    pub fn get(&self, file: FileId) -> Option<&PageFacts> {
        self.facts[file.index()].get()
    }

    pub fn record(&self, file: FileId, facts: impl FnOnce() -> PageFacts) -> &PageFacts {
        self.facts[file.index()].get_or_init(facts)
    }

    /// Reads what [`Self::find`] will, in loops so short that the reads wait for memory together.
    pub fn prefetch(&self, sought: &[(FileId, &str)]) {
        let facts = |&(file, _): &(FileId, &str)| self.get(file);
        black_box(sought.iter().filter_map(facts).count());
        let slots = sought.iter().filter_map(|sought| {
            let anchors = &facts(sought)?.anchors;
            anchors.slots.get(anchors.place(sought.1).0)
        });
        black_box(slots.collect::<Vec<_>>().into_iter().max());
    }

    /// Looks for a fragment, as it is written, in a file and in the pages that it refreshes to.
    #[inline(always)]
    pub fn find(&self, file: FileId, written: &str) -> Presence {
        match self.get(file) {
            Some(facts) if facts.anchors.contains(written) => Presence::Present,
            None if self.site.format(file).is_some_and(Format::has_anchors) => {
                Presence::Unread(file)
            }
            _ => self.find_by_every_rule(file, written),
        }
    }

    #[inline(never)]
    fn find_by_every_rule(&self, first: FileId, written: &str) -> Presence {
        const LONGEST_CHAIN: usize = 20;
        let (mut file, fragment) = (first, &*parsed_fragment(written));
        for _ in 0..=LONGEST_CHAIN {
            // Other types, such as PDF, define their own fragments.
            let Some(format) = self.site.format(file).filter(|format| format.has_anchors()) else {
                break;
            };
            let Some(facts) = self.get(file) else { return Presence::Unread(file) };
            let has_anchor = |anchor: &str| facts.anchors.contains(anchor);
            let is_served = if format == Format::Svg { is_served_by_svg } else { is_served };
            match facts.refresh {
                _ if is_served(fragment, has_anchor) => break,
                Some(Refresh::OutOfTree) => break,
                Some(Refresh::File(next)) => file = next,
                None => return Presence::AbsentFrom(file),
            }
        }
        Presence::Present
    }

    /// The stubs from which refreshes never reach a page.
    pub fn looping_stubs(&self) -> HashSet<FileId> {
        let next = |file| match self.get(file)?.refresh? {
            Refresh::File(next) => Some(next),
            Refresh::OutOfTree => None,
        };
        let mut looping = HashSet::new();
        let mut seen = vec![false; self.facts.len()];
        let mut chain = Vec::new();
        for mut file in self.site.tree.files() {
            chain.clear();
            while let Some(following) = next(file).filter(|_| !seen[file.index()]) {
                seen[file.index()] = true;
                chain.push(file);
                file = following;
            }
            if chain.contains(&file) || looping.contains(&file) {
                looping.extend(&chain);
            }
        }
        looping
    }
}

impl Drop for Pages<'_> {
    fn drop(&mut self) {
        drop_in_background(std::mem::take(&mut self.facts));
    }
}
