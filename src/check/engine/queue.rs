//! Which documents the first round has still to read, and which of them should not wait their turn.
//!
//! Without reading ahead, a check of the Python docs takes 7% more instructions. Without reading a
//! file once for all its symbolic links, one of the Apache manual takes 88% more.

use std::sync::atomic::{AtomicBool, AtomicU8, Ordering::Relaxed};

use crate::extract::Format;
use crate::shortcuts::Shortcut;
use crate::site::Site;
use crate::tree::FileId;

/// A page is read ahead once this many fragments wait for it. Menus link to the same few pages
/// from everywhere.
const MOST_WAITING: u8 = 32;

pub(super) struct WorkQueue {
    /// Each path through symbolic links, with the file's real path.
    by_alias: Vec<(FileId, FileId)>,
    /// The same pairs, the other way round.
    by_real_path: Vec<(FileId, FileId)>,
    files: Vec<FileState>,
}

#[derive(Default)]
struct FileState {
    is_taken: AtomicBool,
    waiting: AtomicU8,
}

impl WorkQueue {
    pub fn new(site: &Site<'_>) -> Self {
        let mut by_alias = site.tree.symlink_aliases(|alias| {
            site.format(alias).is_some_and(Format::has_anchors) && Shortcut::SymlinkAliases.is_on()
        });
        by_alias.retain(|&(alias, real)| site.format(alias) == site.format(real));
        let mut by_real_path: Vec<_> =
            by_alias.iter().map(|&(alias, real)| (real, alias)).collect();
        by_real_path.sort_unstable();
        let files = std::iter::repeat_with(FileState::default).take(site.tree.len()).collect();
        Self { by_alias, by_real_path, files }
    }

    pub fn real_path(&self, file: FileId) -> FileId {
        partners(&self.by_alias, file).next().unwrap_or(file)
    }

    /// The other paths of a file, which are checked while it is in hand.
    pub fn aliases(&self, real: FileId) -> impl Iterator<Item = FileId> {
        partners(&self.by_real_path, real).inspect(|_| Shortcut::SymlinkAliases.fire())
    }

    /// Whether this thread is the first to ask, and so has to read the file.
    pub fn take(&self, real: FileId) -> bool {
        !self.files[real.index()].is_taken.swap(true, Relaxed)
    }

    pub fn is_taken(&self, real: FileId) -> bool {
        self.files[real.index()].is_taken.load(Relaxed)
    }

    /// Counts a fragment that waits for `file`. If there are now enough, gives the file to read.
    pub fn wait_for(&self, file: FileId) -> Option<FileId> {
        let waiting = self.files[file.index()].waiting.fetch_add(1, Relaxed);
        (waiting == MOST_WAITING && Shortcut::ReadAhead.is_on()).then(|| {
            Shortcut::ReadAhead.fire();
            self.real_path(file)
        })
    }
}

fn partners(pairs: &[(FileId, FileId)], file: FileId) -> impl Iterator<Item = FileId> {
    let rest = &pairs[pairs.partition_point(|&(first, _)| first < file)..];
    rest.iter().take_while(move |&&(first, _)| first == file).map(|&(_, second)| second)
}
