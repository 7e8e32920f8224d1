//! What is kept of each page for the links that lead to it: its anchors, and where it refreshes to.

use std::hash::BuildHasher;
use std::sync::OnceLock;

use foldhash::quality::FixedState;
use hashbrown::{HashSet, HashTable};

use crate::extract::{Document, Format};
use crate::resolve::parsed_fragment;
use crate::site::Site;
use crate::site::fragment::{is_served, is_served_by_svg};
use crate::tree::{FileId, drop_in_background};

/// A page's anchors, as 64-bit hashes: a fraction of the memory, and no false match in practice.
#[derive(Default)]
pub(super) struct AnchorSet(HashTable<u64>);

impl AnchorSet {
    pub fn of(document: &Document<'_>) -> Self {
        let mut hashes =
            HashTable::with_capacity(document.anchors.len() + document.scripted_anchors.len());
        for anchor in document.anchors.iter().chain(&document.scripted_anchors) {
            let hash = hash(anchor);
            hashes.entry(hash, |&other| other == hash, |&other| other).or_insert(hash);
        }
        Self(hashes)
    }

    #[inline]
    pub fn contains(&self, anchor: &str) -> bool {
        let hash = hash(anchor);
        self.0.find(hash, |&other| other == hash).is_some()
    }
}

#[inline]
fn hash(anchor: &str) -> u64 {
    FixedState::default().hash_one(anchor.as_bytes())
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
    /// The page has not been read yet, or could not be.
    Unknown,
}

/// The facts of every page that has been read so far, by any thread.
pub(super) struct Pages<'a> {
    site: &'a Site<'a>,
    facts: Vec<OnceLock<PageFacts>>,
}

impl<'a> Pages<'a> {
    pub fn new(site: &'a Site<'a>) -> Self {
        Self { site, facts: std::iter::repeat_with(OnceLock::new).take(site.tree.len()).collect() }
    }

    pub fn get(&self, file: FileId) -> Option<&PageFacts> {
        self.facts[file.index()].get()
    }

    pub fn record(&self, file: FileId, facts: impl FnOnce() -> PageFacts) -> &PageFacts {
        self.facts[file.index()].get_or_init(facts)
    }

    /// Looks for a fragment, as it is written, in a file and in the pages that it refreshes to.
    #[inline(always)]
    pub fn find(&self, file: FileId, written: &str) -> Presence {
        match self.get(file) {
            Some(facts) if facts.anchors.contains(written) => Presence::Present,
            None if self.site.format(file).is_some_and(Format::has_anchors) => Presence::Unknown,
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
            let Some(facts) = self.get(file) else { return Presence::Unknown };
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
