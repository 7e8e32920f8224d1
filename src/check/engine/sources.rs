//! Roughly which files link to each file.
//!
//! That a link leads into a loop of redirect pages is known only once all pages are read, and to keep
//! every link until then would take much memory. So the site is cut into parts, and only the parts
//! that link into a loop are checked again. To check all of them adds 89% on the Python docs with one loop.

use std::iter::repeat_with;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use crate::tree::{FileId, Tree};

/// For each file, the parts of the site that link to it.
pub(super) struct LinkSources(Vec<AtomicU32>);

/// Some runs of neighbouring files, with a bit for each.
#[derive(Clone, Copy)]
pub(super) struct Parts(u32);

impl LinkSources {
    pub fn new(tree: &Tree) -> Self {
        Self(repeat_with(AtomicU32::default).take(tree.len()).collect())
    }

    pub fn part_of(&self, file: FileId) -> Parts {
        Parts(1 << (file.index() as u64 * u64::from(u32::BITS) / self.0.len() as u64))
    }

    #[inline(always)]
    pub fn note(&self, Parts(source): Parts, target: FileId) {
        let known = &self.0[target.index()];
        // Writing every time would have the threads take the cache line from each other.
        if known.load(Relaxed) & source == 0 {
            known.fetch_or(source, Relaxed);
        }
    }

    /// A test that holds for each file that links to one of `targets`, and for few others.
    pub fn may_link_to(&self, targets: impl Iterator<Item = FileId>) -> impl Fn(FileId) -> bool {
        let parts = targets.fold(0, |parts, file| parts | self.0[file.index()].load(Relaxed));
        move |file| self.part_of(file).0 & parts != 0
    }
}
