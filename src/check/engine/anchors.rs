//! What is kept of each page for the links that lead to it: its anchors, and where it redirects.

use std::hash::{BuildHasher, Hasher};
use std::sync::{LazyLock, OnceLock};

use foldhash::quality::RandomState;
use hashbrown::{HashSet, HashTable};

use crate::extract::{Document, Format};
use crate::resolve::parsed_fragment;
use crate::site::Site;
use crate::site::fragment::{is_served, is_served_by_svg};
use crate::tree::{FileId, drop_in_background};

/// A page's anchors, as hashes, which take a fraction of the memory. The seed is random, and less
/// than one missing anchor in a billion passes for one that is there.
pub(super) struct AnchorSet(HashTable<u32>);

impl AnchorSet {
    pub fn of(document: &Document<'_>) -> Self {
        let mut table =
            HashTable::with_capacity(document.anchors.len() + document.scripted_anchors.len());
        for anchor in document.anchors.iter().chain(&document.scripted_anchors) {
            let (hash, check) = Self::hash(anchor);
            // The table has its full size already, so it never asks for an entry's hash again.
            table.entry(hash, |&other| other == check, |_| 0).or_insert(check);
        }
        Self(table)
    }

    #[inline]
    pub fn contains(&self, anchor: &str) -> bool {
        let (hash, check) = Self::hash(anchor);
        self.0.find(hash, |&other| other == check).is_some()
    }

    /// The table takes the two ends of a hash for an entry's place, and the entry holds its middle.
    #[inline(always)]
    fn hash(anchor: &str) -> (u64, u32) {
        static SEED: LazyLock<RandomState> = LazyLock::new(RandomState::default);
        let mut hasher = SEED.build_hasher();
        hasher.write(anchor.as_bytes());
        let hash = hasher.finish();
        (hash, (hash >> 24) as u32)
    }
}

pub(super) struct IndexedPage {
    pub anchors: AnchorSet,
    pub redirect: Option<Redirect>,
}

/// Where a redirect page leads.
#[derive(Clone, Copy)]
pub(super) enum Redirect {
    File(FileId),
    External,
}

/// Whether a fragment leads anywhere.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub(super) enum AnchorLookup {
    Found,
    /// This file, the last of any chain of redirect pages, lacks it.
    MissingFrom(FileId),
    /// This page has not been read yet, or could not be.
    Unread(FileId),
}

/// Every page that any thread has read so far.
pub(super) struct PageIndex<'a> {
    site: &'a Site<'a>,
    pages: Vec<OnceLock<IndexedPage>>,
}

impl<'a> PageIndex<'a> {
    pub fn new(site: &'a Site<'a>) -> Self {
        let pages = std::iter::repeat_with(OnceLock::new).take(site.tree.len()).collect();
        Self { site, pages }
    }

    pub fn get(&self, file: FileId) -> Option<&IndexedPage> {
        self.pages[file.index()].get()
    }

    pub fn record(&self, file: FileId, page: impl FnOnce() -> IndexedPage) -> &IndexedPage {
        self.pages[file.index()].get_or_init(page)
    }

    /// Looks for a fragment, as it is written, in a file and in the pages that it refreshes to.
    #[inline(always)]
    pub fn find(&self, file: FileId, written: &str) -> AnchorLookup {
        match self.get(file) {
            _ if written.is_empty() => AnchorLookup::Found,
            Some(page) if page.anchors.contains(written) => AnchorLookup::Found,
            None if self.site.format(file).is_some_and(Format::has_anchors) => {
                AnchorLookup::Unread(file)
            }
            _ => self.find_slowly(file, written),
        }
    }

    #[inline(never)]
    fn find_slowly(&self, first: FileId, written: &str) -> AnchorLookup {
        const LONGEST_CHAIN: usize = 20;
        let (mut file, fragment) = (first, &*parsed_fragment(written));
        for _ in 0..=LONGEST_CHAIN {
            // Other types, such as PDF, define their own fragments.
            let Some(format) = self.site.format(file).filter(|format| format.has_anchors()) else {
                break;
            };
            let Some(page) = self.get(file) else { return AnchorLookup::Unread(file) };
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

    /// The redirect pages from which refreshes never reach another kind of page.
    pub fn looping_pages(&self) -> HashSet<FileId> {
        let next = |file| match self.get(file)?.redirect? {
            Redirect::File(next) => Some(next),
            Redirect::External => None,
        };
        let mut looping = HashSet::new();
        let mut seen = vec![false; self.pages.len()];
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

impl Drop for PageIndex<'_> {
    fn drop(&mut self) {
        drop_in_background(std::mem::take(&mut self.pages));
    }
}
