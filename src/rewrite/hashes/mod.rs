//! Keeps hashes in step with the files and the inline code that they are of.
//!
//! A hash is found by its text, wherever it stands: in a tag, a `template`, a script or a host's
//! configuration. It is matched to what has that hash before the rewrite. No file can hold the
//! hash of a file that holds its own, so the files can be put in order.

mod integrity;
mod policy;

use hashbrown::HashMap;

use self::integrity::FileHashes;
pub(super) use self::policy::{InlineHashes, update_own_policy};
use super::edits::Edits;
use crate::fetch::{Hash, find_hashes};
use crate::server::Server;
use crate::tree::FileId;

/// What is known of a site's hashes before any file is written.
#[derive(Default)]
pub(super) struct Hashes {
    /// The files that hold hashes, with those hashes.
    pub holders: HashMap<FileId, Vec<Hash>>,
    pub of_files: FileHashes,
    /// For the policies that apply to the whole site.
    pub of_inline_code: InlineHashes,
}

impl Hashes {
    /// Adds the edits to the hashes that `file` holds.
    pub fn update(&self, edits: &mut Edits<'_>, server: &Server<'_>, file: FileId) {
        if !self.holders.contains_key(&file) {
            return;
        }
        let written = find_hashes(&edits.source.text);
        self.of_files.update(edits, &written, server, file);
        if edits.source.format.is_markup() {
            update_own_policy(edits);
        } else {
            self.of_inline_code.update(edits, &written);
        }
    }

    pub fn has_stale_hash(&self, file: FileId) -> bool {
        self.holders.get(&file).is_some_and(|held| held.iter().any(|hash| self.is_stale(hash)))
    }

    /// Whether the rewrite changes something that has this hash.
    pub fn is_stale(&self, hash: &Hash) -> bool {
        self.of_files.is_stale(hash) || self.of_inline_code.is_stale(hash)
    }
}
