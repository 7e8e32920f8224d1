//! Which files of a tree are reached through a symbolic link, and so share their text with another.

use std::path::PathBuf;

use bstr::ByteSlice;
use hashbrown::HashMap;

use crate::error::Error;
use crate::tree::{FileId, Tree};

pub(super) struct Symlinks<'t> {
    tree: &'t Tree,
    /// The tree's top, with no symbolic link in its path.
    pub real_root: PathBuf,
    /// What [`Tree::real_path`] says of each link.
    real_paths: HashMap<&'t [u8], Option<Vec<u8>>>,
}

impl<'t> Symlinks<'t> {
    pub fn of(tree: &'t Tree) -> Result<Self, Error> {
        let real_paths = tree.symlinks().map(|link| (link, tree.real_path(link))).collect();
        Ok(Self { tree, real_root: tree.real_root()?, real_paths })
    }

    pub fn is_empty(&self) -> bool {
        self.real_paths.is_empty()
    }

    /// The links among a tree path and the directories above it, from the top down.
    pub fn above<'p>(&self, path: &'p [u8]) -> impl Iterator<Item = &'p [u8]> {
        let ends = (!self.is_empty()).then(|| path.find_iter("/").chain([path.len()]));
        let paths = ends.into_iter().flatten().map(|end| &path[..end]);
        paths.filter(|path| self.real_paths.contains_key(path))
    }

    /// The tree path, with no link in it, of what `link` leads to, if that is in the tree.
    pub fn real_path(&self, link: &[u8]) -> Option<&[u8]> {
        self.real_paths.get(link)?.as_deref()
    }

    pub fn is_linked(&self, file: FileId) -> bool {
        self.above(self.tree.path(file)).next().is_some()
    }

    /// Whether the way to the file leaves the tree, even if it comes back.
    pub fn is_outside(&self, file: FileId) -> bool {
        self.above(self.tree.path(file)).any(|link| self.real_path(link).is_none())
    }

    /// The file itself, or the one that its links lead to.
    pub fn real_file(&self, file: FileId) -> FileId {
        self.linked_files(file).last().unwrap_or(file)
    }

    /// The files whose text differs from that of a file that they are linked to, with that file,
    /// in order.
    pub fn diverging<T: Eq>(&self, text_of: impl Fn(FileId) -> T) -> Vec<(FileId, FileId)> {
        let inside = self.tree.files().filter(|&file| !self.is_outside(file));
        let with_other =
            |file| Some((file, self.linked_files(file).find(|&it| text_of(it) != text_of(file))?));
        inside.filter_map(with_other).collect()
    }

    /// For each link above the file, what the rest of its path names from where that link leads.
    fn linked_files(&self, file: FileId) -> impl Iterator<Item = FileId> {
        self.above(self.tree.path(file))
            .filter_map(move |link| self.tree.file_through(link, self.real_path(link)?, file))
    }
}
