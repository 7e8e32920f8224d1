//! Which documents the first round has still to read, and which of them should not wait their turn.

use std::sync::atomic::{AtomicBool, AtomicU8, Ordering::Relaxed};

use crate::extract::Format;
use crate::site::Site;
use crate::tree::FileId;

/// A page is read out of turn once this many links have had to assume an anchor of it. Menus link
/// to the same few pages from everywhere.
const DEMAND: u8 = 32;

pub(super) struct Agenda {
    /// Each path through symbolic links, with the file's own path.
    by_twin: Vec<(FileId, FileId)>,
    /// The same pairs, the other way round.
    by_own_path: Vec<(FileId, FileId)>,
    files: Vec<Turn>,
}

#[derive(Default)]
struct Turn {
    is_taken: AtomicBool,
    demand: AtomicU8,
}

impl Agenda {
    pub fn new(site: &Site<'_>) -> Self {
        let mut by_twin =
            site.tree.twins(|twin| site.format(twin).is_some_and(Format::has_anchors));
        by_twin.retain(|&(twin, own)| site.format(twin) == site.format(own));
        let mut by_own_path: Vec<_> = by_twin.iter().map(|&(twin, own)| (own, twin)).collect();
        by_own_path.sort_unstable();
        let files = std::iter::repeat_with(Turn::default).take(site.tree.len()).collect();
        Self { by_twin, by_own_path, files }
    }

    pub fn own_path(&self, file: FileId) -> FileId {
        partners(&self.by_twin, file).next().unwrap_or(file)
    }

    /// The further paths of a file, which are checked while it is in hand.
    pub fn twins(&self, own: FileId) -> impl Iterator<Item = FileId> {
        partners(&self.by_own_path, own)
    }

    /// True for the first thread that asks.
    pub fn take(&self, own: FileId) -> bool {
        !self.files[own.index()].is_taken.swap(true, Relaxed)
    }

    /// Counts a link that waits for `file`. If there are now enough, gives the file to read.
    pub fn demand(&self, file: FileId) -> Option<FileId> {
        let waiting = self.files[file.index()].demand.fetch_add(1, Relaxed);
        (waiting == DEMAND).then(|| self.own_path(file))
    }
}

fn partners(pairs: &[(FileId, FileId)], file: FileId) -> impl Iterator<Item = FileId> {
    let rest = &pairs[pairs.partition_point(|&(first, _)| first < file)..];
    rest.iter().take_while(move |&&(first, _)| first == file).map(|&(_, second)| second)
}
