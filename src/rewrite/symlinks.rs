//! Which files of a tree are reached through a symbolic link, and where they really are.

use std::fs;
use std::path::{Path, PathBuf};

use bstr::{ByteSlice, ByteVec};
use hashbrown::{HashMap, HashSet};
use rayon::prelude::*;

use crate::error::Error;
use crate::tree::{FileId, Tree, os_path};

pub(super) struct Symlinks<'t> {
    tree: &'t Tree,
    /// The tree's top, with no symbolic link in its path.
    pub real_root: PathBuf,
    links: HashSet<&'t [u8]>,
    /// For each file that is a link or lies under one: the real file, if that is in the tree.
    real_files: HashMap<FileId, Option<FileId>>,
}

impl<'t> Symlinks<'t> {
    pub fn of(tree: &'t Tree) -> Result<Self, Error> {
        let real_root = fs::canonicalize(tree.root())
            .map_err(|cause| Error::Read { path: tree.root().to_owned(), cause })?;
        let mut symlinks =
            Self { tree, real_root, links: tree.symlinks().collect(), real_files: HashMap::new() };
        let linked: Vec<_> =
            tree.files().filter(|&file| symlinks.above(tree.path(file)).next().is_some()).collect();
        let real_file = |&file: &FileId| {
            (file, symlinks.real_path(tree.path(file)).and_then(|path| tree.file(&path)))
        };
        symlinks.real_files =
            linked.par_iter().map(real_file).collect::<Vec<_>>().into_iter().collect();
        Ok(symlinks)
    }

    /// The links among a tree path and the directories above it, from the top down.
    pub fn above<'p>(&self, path: &'p [u8]) -> impl Iterator<Item = &'p [u8]> {
        let ends = (!self.links.is_empty()).then(|| path.find_iter("/").chain([path.len()]));
        ends.into_iter().flatten().map(|end| &path[..end]).filter(|path| self.links.contains(path))
    }

    /// The tree path, with no link in it, of what `path` leads to, if that is in the tree.
    pub fn real_path(&self, path: &[u8]) -> Option<Vec<u8>> {
        let real = fs::canonicalize(os_path(self.tree.root(), path)).ok()?;
        Some(tree_path(real.strip_prefix(&self.real_root).ok()?))
    }

    pub fn is_linked(&self, file: FileId) -> bool {
        self.real_files.contains_key(&file)
    }

    pub fn is_outside(&self, file: FileId) -> bool {
        self.real_files.get(&file) == Some(&None)
    }

    /// The linked files whose new text is not that of their real file, with that file, in order.
    pub fn diverging(&self, changed: &HashMap<FileId, u64>) -> Vec<(FileId, FileId)> {
        let pairs = self.real_files.iter().filter_map(|(&linked, &real)| Some((linked, real?)));
        let mut diverging: Vec<_> =
            pairs.filter(|(linked, real)| changed.get(linked) != changed.get(real)).collect();
        diverging.sort_unstable();
        diverging
    }
}

fn tree_path(relative: &Path) -> Vec<u8> {
    bstr::join("/", relative.iter().map(Vec::from_os_str_lossy))
}
