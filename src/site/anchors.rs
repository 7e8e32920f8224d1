//! What is kept of a page for the links that lead to it: its anchors, and where it redirects.

use std::hash::{BuildHasher, Hasher};
use std::sync::LazyLock;

use foldhash::quality::RandomState;

use super::fragment::{is_served, is_served_by_svg};
use crate::extract::{Document, Format};
use crate::tree::FileId;

/// No chain of redirect pages is followed further than this.
pub(crate) const LONGEST_CHAIN: usize = 20;

/// A page's anchors, as a table of 32-bit hashes: a fraction of the memory, and one read of it for a
/// look-up. The seed is random, and one missing anchor in a billion passes for one that is there.
pub(crate) struct AnchorSet {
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
            let (first, hash) = set.slot_and_hash(anchor);
            if let Some(slot) = set.probe(first, hash) {
                set.slots[slot] = hash;
            }
        }
        set
    }

    #[inline]
    pub fn contains(&self, anchor: &str) -> bool {
        let (first, hash) = self.slot_and_hash(anchor);
        let window = self.slots[first..].first_chunk::<{ Self::WINDOW }>();
        window.is_some_and(|window| window.iter().fold(false, |found, &it| found | (it == hash)))
            || self.probe(first, hash).is_some_and(|slot| self.slots[slot] == hash)
    }

    /// An anchor's own slot, and its hash.
    #[inline(always)]
    fn slot_and_hash(&self, anchor: &str) -> (usize, u32) {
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

pub(crate) struct IndexedPage {
    pub anchors: AnchorSet,
    pub redirect: Option<Redirect>,
}

/// Where a redirect page leads.
#[derive(Clone, Copy)]
pub(crate) enum Redirect {
    File(FileId),
    External,
}

/// Whether a fragment leads anywhere.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub(crate) enum AnchorLookup {
    Found,
    /// This file, the last of any chain of redirect pages, lacks it.
    MissingFrom(FileId),
    /// This page has not been read yet, or could not be.
    Unread(FileId),
}

/// Looks for the fragment of a parsed URL in a file, and in the pages that it refreshes to.
pub(crate) fn find_anchor<'p>(
    mut file: FileId,
    fragment: &str,
    format_of: impl Fn(FileId) -> Option<Format>,
    read: impl Fn(FileId, Format) -> Option<&'p IndexedPage>,
) -> AnchorLookup {
    for _ in 0..=LONGEST_CHAIN {
        // Other types, such as PDF, define their own fragments.
        let Some(format) = format_of(file).filter(|format| format.has_anchors()) else { break };
        let Some(page) = read(file, format) else { return AnchorLookup::Unread(file) };
        let has_anchor = |anchor: &str| page.anchors.contains(anchor);
        let is_served = if format == Format::Svg { is_served_by_svg } else { is_served };
        match page.redirect {
            _ if is_served(fragment, has_anchor) => break,
            Some(Redirect::External) => break,
            Some(Redirect::File(next)) => file = next,
            None => return AnchorLookup::MissingFrom(file),
        }
    }
    AnchorLookup::Found
}
