//! The hashes of the files that `integrity` attributes name.

use hashbrown::HashMap;
use hashbrown::hash_map::Entry;

use crate::error::Error;
use crate::fetch::{Algorithm, Hash};
use crate::tree::{FileId, Reader, Tree};

/// Pages repeat their scripts and style sheets, so each thread hashes a file once.
#[derive(Default)]
pub(super) struct FileHashes(HashMap<(FileId, Algorithm), Hash>);

impl FileHashes {
    pub fn of(&mut self, tree: &Tree, file: FileId, algorithm: Algorithm) -> Result<&Hash, Error> {
        Ok(match self.0.entry((file, algorithm)) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => new.insert(algorithm.hash(Reader::new(tree).read(file)?)),
        })
    }
}
