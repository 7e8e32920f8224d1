//! The files under a directory, as a server that follows symbolic links sees them.
//!
//! A *tree path* is relative to the top, with `/` between its parts and none at either end. It is
//! bytes, since neither file names nor percent-decoded URLs need be UTF-8.

mod read;
mod twins;
mod walk;

use std::borrow::Cow;
use std::hash::BuildHasher;
use std::mem;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use bstr::ByteSlice;
use foldhash::fast::FixedState;
use hashbrown::{HashMap, HashTable};
use unicode_normalization::UnicodeNormalization;

pub use self::read::read_document;
pub(crate) use self::read::{Reader, read_whole};
pub(crate) use self::walk::{os_path, tree_path};
use crate::error::Error;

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
    path: Box<[u8]>,
    kind: NodeKind,
    is_symlink: bool,
}

#[derive(Clone, Eq, PartialEq)]
enum NodeKind {
    File,
    Directory,
    DanglingSymlink,
    /// A link to a directory that was walked at this other tree path.
    Alias(Box<[u8]>),
}

/// The index of a directory tree.
pub(crate) struct Tree {
    root: PathBuf,
    /// Sorted by path.
    nodes: Vec<Node>,
    by_path: HashTable<u32>,
    has_aliases: bool,
    /// By hash: the last node with that folded path, and whether there are several.
    by_folded_path: OnceLock<HashMap<u64, (u32, bool)>>,
}

impl Tree {
    /// Walks `root`. Directories below it that cannot be read are added to `errors`.
    pub fn walk(root: &Path, errors: &mut Vec<Error>) -> Result<Self, Error> {
        Ok(Self::index(root, walk::walk(root, errors)?))
    }

    /// A tree with nothing in it, for a document that stands alone.
    pub fn empty() -> Self {
        Self::index(Path::new(""), Vec::new())
    }

    fn index(root: &Path, nodes: Vec<Node>) -> Self {
        let mut by_path = HashTable::with_capacity(nodes.len());
        for (index, node) in nodes.iter().enumerate() {
            by_path
                .insert_unique(hash(&node.path), index as u32, |&i| hash(&nodes[i as usize].path));
        }
        let has_aliases = nodes.iter().any(|node| matches!(node.kind, NodeKind::Alias(_)));
        Self { root: root.to_owned(), nodes, by_path, has_aliases, by_folded_path: OnceLock::new() }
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

    fn is_file(&self, id: FileId) -> bool {
        matches!(self.nodes[id.index()].kind, NodeKind::File)
    }

    /// Every tree path but the top, in order.
    pub fn paths(&self) -> impl Iterator<Item = &[u8]> {
        self.nodes.iter().skip(1).map(|node| &*node.path)
    }

    /// The tree path of every directory below the top, each after its parent.
    pub fn directories(&self) -> impl Iterator<Item = &[u8]> {
        self.nodes
            .iter()
            .skip(1)
            .filter(|node| node.kind == NodeKind::Directory)
            .map(|node| &*node.path)
    }

    /// The tree path of every symbolic link, each after those above it.
    pub fn symlinks(&self) -> impl Iterator<Item = &[u8]> {
        self.nodes.iter().filter(|node| node.is_symlink).map(|node| &*node.path)
    }

    pub fn path(&self, file: FileId) -> &[u8] {
        &self.nodes[file.index()].path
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
        if direct.is_some() || !self.has_aliases {
            return direct;
        }
        let mut reached = Vec::new();
        for name in path.split_str("/") {
            reached = child_path(&reached, name);
            if let NodeKind::Alias(target) = &self.nodes[self.find(&reached)? as usize].kind {
                reached = target.to_vec();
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

    /// What stands at this path if letter case and Unicode normalisation are ignored, with its
    /// real path. Of several, the one that sorts last wins, which is the one in lower case.
    pub fn get_folded(&self, path: &[u8]) -> Option<(&[u8], Entry)> {
        let &(index, _) = self.folded_index().get(&hash(&fold(path)))?;
        let real_path = &self.nodes[index as usize].path;
        Some((&**real_path, self.get(real_path)?)).filter(|_| fold(real_path) == fold(path))
    }

    /// Whether another path differs from this one only in case or normalisation.
    pub fn has_twin(&self, path: &[u8]) -> bool {
        self.folded_index().get(&hash(&fold(path))).is_some_and(|&(_, has_twin)| has_twin)
    }

    fn folded_index(&self) -> &HashMap<u64, (u32, bool)> {
        self.by_folded_path.get_or_init(|| {
            let mut by_folded_path = HashMap::with_capacity(self.nodes.len());
            let mut folded = Vec::new();
            for (node, index) in self.nodes.iter().zip(0..) {
                fold_into(&node.path, &mut folded);
                let entry = by_folded_path.entry(hash(&folded));
                entry.and_modify(|last| *last = (index, true)).or_insert((index, false));
            }
            by_folded_path
        })
    }

    fn find(&self, path: &[u8]) -> Option<u32> {
        self.by_path.find(hash(path), |&index| *self.nodes[index as usize].path == *path).copied()
    }

    fn entry(&self, index: u32) -> Option<Entry> {
        match self.nodes[index as usize].kind {
            NodeKind::File => Some(Entry::File(FileId(index))),
            NodeKind::Directory => Some(Entry::Directory),
            NodeKind::DanglingSymlink => Some(Entry::DanglingSymlink),
            NodeKind::Alias(_) => None,
        }
    }
}

impl Drop for Tree {
    fn drop(&mut self) {
        drop_in_background(mem::take(&mut self.nodes));
    }
}

/// Frees a table of many small parts while the caller goes on, or ends the process.
pub(crate) fn drop_in_background(table: impl Send + 'static) {
    rayon::spawn(move || drop(table));
}

/// A tree path's directory and its last part.
pub(crate) fn split_path(path: &[u8]) -> (&[u8], &[u8]) {
    memchr::memrchr(b'/', path).map_or((b"", path), |slash| (&path[..slash], &path[slash + 1..]))
}

/// The tree path of `name` in `directory`.
pub(crate) fn child_path(directory: &[u8], name: &[u8]) -> Vec<u8> {
    if directory.is_empty() { name.to_vec() } else { [directory, b"/", name].concat() }
}

/// The items of a list, sorted by their paths, whose paths begin with `prefix`.
fn below<T>(sorted: &[T], prefix: &[u8], path: impl Fn(&T) -> &[u8]) -> Range<usize> {
    let first = sorted.partition_point(|item| path(item) < prefix);
    first..first + sorted[first..].partition_point(|item| path(item).starts_with(prefix))
}

fn hash(path: &[u8]) -> u64 {
    FixedState::default().hash_one(path)
}

fn fold(path: &[u8]) -> Vec<u8> {
    let mut folded = Vec::new();
    fold_into(path, &mut folded);
    folded
}

fn fold_into(path: &[u8], folded: &mut Vec<u8>) {
    if !path.is_ascii()
        && let Ok(text) = str::from_utf8(path)
    {
        *folded = text.to_lowercase().nfc().collect::<String>().into_bytes();
    } else {
        path.clone_into(folded);
        folded.make_ascii_lowercase();
    }
}
