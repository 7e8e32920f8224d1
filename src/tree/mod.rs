//! The files under a directory, as a server that follows symbolic links sees them.
//!
//! `listing` reads directories, `walk` decides which links to directories to follow, and `index`
//! holds the paths that result.

mod folded;
mod index;
mod listing;
mod path;
mod read;
mod root;
mod symlinks;
#[cfg(all(test, unix))]
mod tests;
mod walk;

use std::borrow::Cow;
use std::path::{Path, PathBuf};

use bstr::ByteSlice;
use rayon::prelude::*;

use self::folded::FoldedIndex;
use self::index::Index;
pub(crate) use self::index::{FileId, PathKind};
pub(crate) use self::path::{child_path, os_path, split_path};
pub use self::read::read_document;
pub(crate) use self::read::{Reader, read_whole};
use self::root::Root;
use crate::error::Error;

/// A directory, and the paths that were found in it.
#[derive(Default)]
pub(crate) struct Tree {
    root: Root,
    index: Index,
    folded: FoldedIndex,
}

impl Tree {
    /// Walks `root`. Directories below it that cannot be read are added to `errors`.
    pub fn walk(root: &Path, errors: &mut Vec<Error>) -> Result<Self, Error> {
        let root = Root::new(root);
        let index = Index::new(&walk::walk(&root, errors)?);
        Ok(Self { root, index, folded: FoldedIndex::default() })
    }

    /// A tree with nothing in it, for a document that stands alone.
    pub fn empty() -> Self {
        Self::default()
    }

    pub fn root(&self) -> &Path {
        self.root.path()
    }

    /// The absolute path of the top, with no symbolic link in it.
    pub fn real_root(&self) -> Result<PathBuf, Error> {
        self.root.locate(b"").map_err(|cause| Error::Read { path: self.root().to_owned(), cause })
    }

    /// The size of a table indexed by [`FileId::index`].
    pub fn len(&self) -> usize {
        self.index.nodes().len()
    }

    /// Every regular file, in the order of their paths.
    pub fn files(&self) -> impl Iterator<Item = FileId> {
        self.index.nodes().filter_map(|node| self.index.as_file(node))
    }

    /// What `of` says of each file, in a table indexed by [`FileId::index`].
    pub fn table<T: Send>(&self, of: impl Fn(FileId) -> Option<T> + Sync) -> Vec<Option<T>> {
        self.par_nodes().map(|node| of(self.index.as_file(node)?)).collect()
    }

    /// The files that pass a test, in the order of their paths.
    pub fn files_where(&self, test: impl Fn(FileId) -> bool + Sync) -> Vec<FileId> {
        self.par_nodes()
            .filter_map(|node| self.index.as_file(node).filter(|&it| test(it)))
            .collect()
    }

    fn par_nodes(&self) -> impl IndexedParallelIterator<Item = u32> {
        /// A look at fewer paths than this is not worth another thread.
        const MIN_SHARE: usize = 1024;
        self.index.nodes().into_par_iter().with_min_len(MIN_SHARE)
    }

    /// The tree path of every directory below the top, each after its parent.
    pub fn directories(&self) -> impl Iterator<Item = &[u8]> {
        let directories = self.index.nodes().skip(1).filter(|&node| self.index.is_directory(node));
        directories.map(|node| self.index.path(node))
    }

    /// The tree path of every symbolic link, each after those above it.
    pub fn symlinks(&self) -> impl Iterator<Item = &[u8]> {
        self.index.symlinks().map(|node| self.index.path(node))
    }

    /// The name of everything in the directory that was walked at this tree path.
    pub fn names_in(&self, directory: &[u8]) -> impl Iterator<Item = &[u8]> {
        let directory = self.index.find(directory);
        directory.into_iter().flat_map(|node| self.index.children(node)).map(|(_, name)| name)
    }

    pub fn path(&self, file: FileId) -> &[u8] {
        self.index.path(file.0)
    }

    /// The tree path, for people to read.
    pub fn name(&self, file: FileId) -> Cow<'_, str> {
        self.path(file).to_str_lossy()
    }

    /// The path that opens the file from the current directory.
    pub fn os_path(&self, file: FileId) -> PathBuf {
        os_path(self.root(), self.path(file))
    }

    /// What stands at exactly this tree path. The empty path is the top.
    pub fn get(&self, path: &[u8]) -> Option<PathKind> {
        self.index.get(path)
    }

    pub fn file(&self, path: &[u8]) -> Option<FileId> {
        match self.get(path)? {
            PathKind::File(file) => Some(file),
            PathKind::Directory | PathKind::DanglingSymlink => None,
        }
    }

    /// What stands at this path if letter case and Unicode normalisation are ignored, with the path
    /// as it is on disk. Of several, the one that sorts last wins, which is the one in lower case.
    pub fn get_folded(&self, path: &[u8]) -> Option<(&[u8], PathKind)> {
        let on_disk = self.index.path(*self.folded.variants(&self.index, path)?.last()?);
        Some((on_disk, self.get(on_disk)?))
    }

    /// Whether another path differs from this one only in case or normalisation.
    pub fn has_case_variant(&self, path: &[u8]) -> bool {
        self.folded.variants(&self.index, path).is_some_and(|variants| variants.len() > 1)
    }
}
