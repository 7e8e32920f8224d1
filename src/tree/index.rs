//! Every path of a tree, in order, and what stands at each.

use std::hash::BuildHasher;
use std::iter::successors;
use std::ops::Range;

use bstr::ByteSlice;
use foldhash::fast::FixedState;
use hashbrown::HashTable;

use super::listing::Listed;
use super::path::child_path;
use super::walk::{LinkedDirectory, Outline};

/// A file of one tree. Ids sort as the files' paths do.
#[derive(Clone, Copy, Debug, Eq, Hash, Ord, PartialEq, PartialOrd)]
pub(crate) struct FileId(pub(super) u32);

impl FileId {
    /// A number below the tree's `len`, for tables that hold something for each file.
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// What stands at a tree path.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub(crate) enum PathKind {
    File(FileId),
    Directory,
    DanglingSymlink,
}

struct Node {
    /// Where its path begins in [`Index::paths`].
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
    /// A link to a directory that was walked at another tree path, this one of [`Index::repeats`].
    Repeat(u32),
}

/// The nodes of a tree, which are known by their numbers.
#[derive(Default)]
pub(super) struct Index {
    /// The tree path of each node, one after another.
    paths: Vec<u8>,
    /// They are sorted by path, as if a directory's had a final `/`. The first is the top.
    nodes: Vec<Node>,
    by_path: HashTable<u32>,
    repeats: Vec<Vec<u8>>,
}

impl Index {
    pub fn new(outline: &Outline) -> Self {
        let mut index = Self {
            paths: Vec::with_capacity(outline.size.bytes),
            nodes: Vec::with_capacity(outline.size.paths + 1),
            ..Self::default()
        };
        index.add_nodes(outline);
        let hash_of = |&node: &u32| hash(index.path(node));
        let mut by_path = HashTable::with_capacity(index.nodes.len());
        for node in index.nodes() {
            by_path.insert_unique(hash_of(&node), node, hash_of);
        }
        Self { by_path, ..index }
    }

    /// Adds every node, in order.
    fn add_nodes(&mut self, Outline { listings, links, .. }: &Outline) {
        let unfilled = NodeKind::Directory { end: 0 };
        self.nodes.push(Node { start: 0, length: 0, kind: unfilled, is_symlink: false });
        let mut open = vec![(0, listings[0].entries())];
        while let Some((directory, entries)) = open.last_mut() {
            let (node, start) = (self.nodes.len() as u32, self.paths.len());
            let Some((name, listed)) = entries.next() else {
                self.nodes[*directory as usize].kind = NodeKind::Directory { end: node };
                open.pop();
                continue;
            };
            if *directory > 0 {
                self.paths.extend_from_within(self.nodes[*directory as usize].range());
                self.paths.push(b'/');
            }
            self.paths.extend_from_slice(name);
            let mut enter = |listing: usize| {
                open.push((node, listings[listing].entries()));
                unfilled
            };
            let kind = match listed {
                Listed::File | Listed::LinkedFile => NodeKind::File,
                Listed::DanglingSymlink => NodeKind::DanglingSymlink,
                Listed::Directory(listing) => enter(listing),
                Listed::LinkedDirectory => match links.get(&self.paths[start..]) {
                    Some(LinkedDirectory::Listing(listing)) => enter(*listing),
                    Some(LinkedDirectory::Repeat(target)) => {
                        self.repeats.push(target.clone());
                        NodeKind::Repeat(self.repeats.len() as u32 - 1)
                    }
                    None => continue,
                },
            };
            let is_symlink = !matches!(listed, Listed::File | Listed::Directory(_));
            let length = (self.paths.len() - start) as u32;
            self.nodes.push(Node { start, length, kind, is_symlink });
        }
    }

    pub fn nodes(&self) -> Range<u32> {
        0..self.nodes.len() as u32
    }

    pub fn symlinks(&self) -> impl Iterator<Item = u32> {
        self.nodes().filter(|&node| self.is_symlink(node))
    }

    pub fn path(&self, node: u32) -> &[u8] {
        &self.paths[self.nodes[node as usize].range()]
    }

    pub fn is_symlink(&self, node: u32) -> bool {
        self.nodes[node as usize].is_symlink
    }

    pub fn is_directory(&self, node: u32) -> bool {
        matches!(self.nodes[node as usize].kind, NodeKind::Directory { .. })
    }

    pub fn as_file(&self, node: u32) -> Option<FileId> {
        (self.nodes[node as usize].kind == NodeKind::File).then_some(FileId(node))
    }

    pub fn find(&self, path: &[u8]) -> Option<u32> {
        self.by_path.find(hash(path), |&node| self.path(node) == path).copied()
    }

    /// What stands at a path, which may lead through links that were not walked again.
    pub fn get(&self, path: &[u8]) -> Option<PathKind> {
        let direct = self.find(path).and_then(|node| self.kind(node));
        if direct.is_some() || self.repeats.is_empty() {
            return direct;
        }
        let mut reached = Vec::new();
        for name in path.split_str("/") {
            reached = child_path(&reached, name);
            if let NodeKind::Repeat(repeat) = self.nodes[self.find(&reached)? as usize].kind {
                reached.clone_from(&self.repeats[repeat as usize]);
            }
        }
        self.kind(self.find(&reached)?)
    }

    /// The nodes directly below one, with their names.
    pub fn children(&self, parent: u32) -> impl Iterator<Item = (u32, &[u8])> + Clone {
        let name_start = if parent == 0 { 0 } else { self.path(parent).len() + 1 };
        self.below(parent, |_| false).map(move |node| (node, &self.path(node)[name_start..]))
    }

    /// The files at or below a symbolic link that are behind no further link.
    pub fn files_behind(&self, link: u32) -> impl Iterator<Item = FileId> {
        let below = self.below(link, |node| !node.is_symlink).filter(|&it| !self.is_symlink(it));
        [link].into_iter().chain(below).filter_map(|node| self.as_file(node))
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

    fn kind(&self, node: u32) -> Option<PathKind> {
        match self.nodes[node as usize].kind {
            NodeKind::File => Some(PathKind::File(FileId(node))),
            NodeKind::Directory { .. } => Some(PathKind::Directory),
            NodeKind::DanglingSymlink => Some(PathKind::DanglingSymlink),
            NodeKind::Repeat(_) => None,
        }
    }
}

pub(super) fn hash(path: &[u8]) -> u64 {
    FixedState::default().hash_one(path)
}
