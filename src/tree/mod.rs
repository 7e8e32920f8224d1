//! The files under a directory, as a server that follows symbolic links sees them.

mod folded;
mod index;
mod listing;
mod path;
mod read;
mod twins;
mod walk;

use std::borrow::Cow;
use std::hash::BuildHasher;
use std::iter::successors;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use bstr::ByteSlice;
use foldhash::fast::FixedState;
use hashbrown::HashTable;
use rayon::prelude::*;

use self::folded::Alike;
pub(crate) use self::path::{child_path, os_path, split_path, tree_path};
pub use self::read::read_document;
pub(crate) use self::read::{Reader, read_whole};
use crate::error::Error;

/// A look at fewer paths than this is not worth another thread.
const MIN_SHARE: usize = 4096;

/// A file of one [`Tree`]. Ids sort as the files' paths do.
#[derive(Clone, Copy, Debug, Eq, Hash, Ord, PartialEq, PartialOrd)]
pub(crate) struct FileId(u32);

impl FileId {
    /// Below [`Tree::len`], for tables that hold something for each file.
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// What stands at a tree path.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub(crate) enum Entry {
    File(FileId),
    Directory,
    DanglingSymlink,
}

struct Node {
    /// The place of its path in [`Tree::paths`].
    start: usize,
    length: u32,
    kind: NodeKind,
    is_symlink: bool,
}

impl Node {
    fn range(&self) -> Range<usize> {
        self.start..self.start + self.length as usize
    }
}

#[derive(Clone, Copy, Eq, PartialEq)]
enum NodeKind {
    File,
    /// All below it comes next, up to the node `end`.
    Directory {
        end: u32,
    },
    DanglingSymlink,
    /// A link to a directory that was walked at another tree path, this one of [`Tree::aliases`].
    Alias(u32),
}

/// The index of a directory tree.
#[derive(Default)]
pub(crate) struct Tree {
    root: PathBuf,
    /// The tree path of each node, one after another.
    paths: Vec<u8>,
    /// Sorted by path, as if a directory's had a final `/`. The first is the top.
    nodes: Vec<Node>,
    by_path: HashTable<u32>,
    aliases: Vec<Vec<u8>>,
    /// The links that show a real directory of the tree once more, each with its own path.
    copies: Vec<(u32, Vec<u8>)>,
    folded: OnceLock<Alike>,
}

impl Tree {
    /// Walks `root`. Directories below it that cannot be read are added to `errors`.
    pub fn walk(root: &Path, errors: &mut Vec<Error>) -> Result<Self, Error> {
        let outline = walk::walk(root, errors)?;
        let tree = Self::index(root, &outline);
        drop_in_background(outline);
        Ok(tree)
    }

    /// A tree with nothing in it, for a document that stands alone.
    pub fn empty() -> Self {
        Self::default()
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    /// The size of a table indexed by [`FileId::index`].
    pub fn len(&self) -> usize {
        self.nodes.len()
    }

    /// Every regular file, in the order of their paths.
    pub fn files(&self) -> impl Iterator<Item = FileId> {
        (0..self.nodes.len() as u32).map(FileId).filter(|&id| self.is_file(id))
    }

    /// What `of` says of each file, in a table indexed by [`FileId::index`].
    pub fn table<T: Send>(&self, of: impl Fn(FileId) -> Option<T> + Sync) -> Vec<Option<T>> {
        let ids = (0..self.nodes.len() as u32).into_par_iter().with_min_len(MIN_SHARE).map(FileId);
        ids.map(|id| if self.is_file(id) { of(id) } else { None }).collect()
    }

    fn is_file(&self, id: FileId) -> bool {
        self.nodes[id.index()].kind == NodeKind::File
    }

    /// The tree path of every directory below the top, each after its parent.
    pub fn directories(&self) -> impl Iterator<Item = &[u8]> {
        let is_directory = |node: &&Node| matches!(node.kind, NodeKind::Directory { .. });
        self.nodes.iter().skip(1).filter(is_directory).map(|node| &self.paths[node.range()])
    }

    /// The tree path of every symbolic link, each after those above it.
    pub fn symlinks(&self) -> impl Iterator<Item = &[u8]> {
        self.nodes.iter().filter(|node| node.is_symlink).map(|node| &self.paths[node.range()])
    }

    /// The name of everything in the directory that was walked at this tree path.
    pub fn names_in(&self, directory: &[u8]) -> impl Iterator<Item = &[u8]> {
        let children = self.find(directory).into_iter().flat_map(|node| self.children(node));
        children.map(|(_, name)| name)
    }

    pub fn path(&self, file: FileId) -> &[u8] {
        self.path_of(file.0)
    }

    /// The tree path, for people to read.
    pub fn name(&self, file: FileId) -> Cow<'_, str> {
        self.path(file).to_str_lossy()
    }

    /// The path that opens the file from the current directory.
    pub fn os_path(&self, file: FileId) -> PathBuf {
        os_path(&self.root, self.path(file))
    }

    /// What stands at exactly this tree path. The empty path is the top.
    pub fn get(&self, path: &[u8]) -> Option<Entry> {
        let direct = self.find(path).and_then(|index| self.entry(index));
        if direct.is_some() || self.aliases.is_empty() {
            return direct;
        }
        let mut reached = Vec::new();
        for name in path.split_str("/") {
            reached = child_path(&reached, name);
            if let NodeKind::Alias(alias) = self.nodes[self.find(&reached)? as usize].kind {
                reached.clone_from(&self.aliases[alias as usize]);
            }
        }
        self.entry(self.find(&reached)?)
    }

    pub fn file(&self, path: &[u8]) -> Option<FileId> {
        match self.get(path)? {
            Entry::File(file) => Some(file),
            Entry::Directory | Entry::DanglingSymlink => None,
        }
    }

    fn path_of(&self, node: u32) -> &[u8] {
        &self.paths[self.nodes[node as usize].range()]
    }

    /// The first node that follows `node` and is not below it.
    fn after(&self, node: u32) -> u32 {
        if let NodeKind::Directory { end } = self.nodes[node as usize].kind {
            end
        } else {
            node + 1
        }
    }

    /// The nodes below `top`, in order, but for those in directories that `is_entered` rejects.
    fn below(
        &self,
        top: u32,
        is_entered: impl Fn(&Node) -> bool + Clone,
    ) -> impl Iterator<Item = u32> + Clone {
        let end = self.after(top);
        let inside = move |node: u32| Some(node).filter(|&node| node < end);
        successors(inside(top + 1), move |&node| {
            inside(if is_entered(&self.nodes[node as usize]) { node + 1 } else { self.after(node) })
        })
    }

    /// The nodes directly below one, with their names.
    fn children(&self, parent: u32) -> impl Iterator<Item = (u32, &[u8])> + Clone {
        let name_start = if parent == 0 { 0 } else { self.path_of(parent).len() + 1 };
        self.below(parent, |_| false).map(move |node| (node, &self.path_of(node)[name_start..]))
    }

    fn find(&self, path: &[u8]) -> Option<u32> {
        self.by_path.find(hash(path), |&node| self.path_of(node) == path).copied()
    }

    fn entry(&self, node: u32) -> Option<Entry> {
        match self.nodes[node as usize].kind {
            NodeKind::File => Some(Entry::File(FileId(node))),
            NodeKind::Directory { .. } => Some(Entry::Directory),
            NodeKind::DanglingSymlink => Some(Entry::DanglingSymlink),
            NodeKind::Alias(_) => None,
        }
    }
}

/// Frees a table of many small parts while the caller goes on, or ends the process.
pub(crate) fn drop_in_background(table: impl Send + 'static) {
    rayon::spawn(move || drop(table));
}

fn hash(path: &[u8]) -> u64 {
    FixedState::default().hash_one(path)
}
