//! The anchors of the pages that have been read, and the loops among their redirects.

use std::sync::OnceLock;

use hashbrown::HashSet;

use crate::extract::Format;
use crate::resolve::parsed_fragment;
use crate::site::Site;
use crate::site::anchors::{AnchorLookup, IndexedPage, Redirect, find_anchor};
use crate::tree::FileId;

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
        let format_of = |file| self.site.format(file);
        find_anchor(first, &parsed_fragment(written), format_of, |file, _| self.get(file))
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
