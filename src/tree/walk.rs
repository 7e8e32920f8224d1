//! The parallel walk.
//!
//! Each directory is listed as soon as it is found. A symbolic link to a directory is followed the first
//! time it is met; when it is met again (through another link), or leads to a directory above
//! itself, it becomes an alias. So cycles end and links do not multiply each other.

use std::cell::RefCell;
use std::collections::hash_map::{Entry, HashMap};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Mutex, PoisonError};
use std::{fs, io, mem};

use bstr::{ByteSlice, ByteVec};
use rayon::prelude::*;
use walkdir::cursor::{Dir, ReadDirBuffer};

use super::{Node, NodeKind, below, child_path, split_path};
use crate::error::Error;
use crate::limits::{Limit, SYMLINKED_PATHS};

type TreePath = Box<[u8]>;

/// The nodes, sorted by path.
pub(super) fn walk(root: &Path, errors: &mut Vec<Error>) -> Result<Vec<Node>, Error> {
    Dir::open(root).map_err(|cause| Error::Read { path: root.to_owned(), cause })?;
    let mut walk =
        Walk { root, nodes: Vec::new(), unfollowed: Vec::new(), followed: HashMap::new(), errors };
    walk.descend(TreePath::default(), usize::MAX)?;
    let node_limit = walk.nodes.len() + SYMLINKED_PATHS;
    sort(&mut walk.nodes);
    walk.unfollowed.sort_unstable();
    // A directory that could not be listed is to be named at each of its paths.
    let real = Real {
        nodes: if walk.errors.is_empty() { walk.nodes.len() } else { 0 },
        links: walk.unfollowed.clone(),
    };
    while !walk.unfollowed.is_empty() {
        let mut links = mem::take(&mut walk.unfollowed);
        links.sort_unstable();
        for link in links {
            match walk.alias_target(&link) {
                Ok(Some(target)) => walk.nodes.push(Node {
                    path: link,
                    kind: NodeKind::Alias(target),
                    is_symlink: true,
                }),
                Ok(None) => walk.follow(link, &real, node_limit)?,
                Err(cause) => walk.errors.push(Error::Read { path: os_path(root, &link), cause }),
            }
        }
    }
    if !real.links.is_empty() {
        sort(&mut walk.nodes);
    }
    Ok(walk.nodes)
}

fn sort(nodes: &mut [Node]) {
    nodes.par_sort_by(|a, b| a.path.cmp(&b.path));
}

/// What is reached through no symbolic link.
struct Real {
    /// How many of the first nodes, which are sorted.
    nodes: usize,
    /// The links to directories, sorted.
    links: Vec<TreePath>,
}

struct Walk<'a> {
    root: &'a Path,
    nodes: Vec<Node>,
    /// Symbolic links to directories that are yet to be looked at.
    unfollowed: Vec<TreePath>,
    /// For each link that was followed: its real place, and the tree path it was followed at.
    followed: HashMap<PathBuf, TreePath>,
    errors: &'a mut Vec<Error>,
}

impl Walk<'_> {
    /// Adds what `link` leads to. A directory of the tree is copied, not listed again.
    fn follow(&mut self, link: TreePath, real: &Real, node_limit: usize) -> Result<(), Error> {
        let nodes = &self.nodes[..real.nodes];
        let is_walked =
            |path: &Vec<u8>| nodes.binary_search_by(|node| (*node.path).cmp(path)).is_ok();
        let Some(target) = self.real_path(&link).filter(is_walked) else {
            return self.descend(link, node_limit);
        };
        let prefix = child_path(&target, b"");
        let moved = |path: &[u8]| child_path(&link, &path[prefix.len()..]).into_boxed_slice();
        let (nodes, links) =
            (below(nodes, &prefix, |node| &node.path), below(&real.links, &prefix, |link| link));
        if self.nodes.len() + self.unfollowed.len() + nodes.len() + links.len() >= node_limit {
            return Err(self.too_many_paths(&link));
        }
        let copies = self.nodes[nodes].par_iter().with_min_len(1024).map(|node| Node {
            path: moved(&node.path),
            kind: node.kind.clone(),
            ..*node
        });
        let copies: Vec<_> = copies.collect();
        self.unfollowed.extend(real.links[links].iter().map(|path| moved(path)));
        self.nodes.push(Node { path: link, kind: NodeKind::Directory, is_symlink: true });
        self.nodes.extend(copies);
        Ok(())
    }

    /// Where a link really leads, if that is in the tree and not its top.
    fn real_path(&self, link: &[u8]) -> Option<Vec<u8>> {
        let [root, target] =
            [b"", link].map(|path| fs::canonicalize(os_path(self.root, path)).ok());
        let path = tree_path(target?.strip_prefix(root?).ok()?);
        (!path.is_empty()).then_some(path)
    }

    fn too_many_paths(&self, link: &[u8]) -> Error {
        Error::OverLimit { path: os_path(self.root, link), limit: Limit::SymlinkedPaths }
    }

    /// Adds `top` and all below it, short of following symbolic links to directories.
    fn descend(&mut self, top: TreePath, node_limit: usize) -> Result<(), Error> {
        let room = node_limit.saturating_sub(self.nodes.len() + self.unfollowed.len());
        let descent = Descent {
            root: self.root,
            room,
            paths: AtomicUsize::new(0),
            listings: Mutex::default(),
        };
        rayon::scope(|scope| descent.list_all(top.clone(), scope));
        if descent.paths.into_inner() > room {
            return Err(self.too_many_paths(&top));
        }
        let mut listings = descent.listings.into_inner().unwrap_or_else(PoisonError::into_inner);
        // The whole index is then nearly in order, and the errors are repeatable.
        listings.sort_unstable_by(|(a, _), (b, _)| a.cmp(b));
        for (path, listing) in listings {
            let is_symlink = path == top && !top.is_empty();
            self.nodes.push(Node { path: path.clone(), kind: NodeKind::Directory, is_symlink });
            match listing {
                Ok(listing) => {
                    self.nodes.extend(listing.leaves);
                    self.unfollowed.extend(listing.linked_directories);
                }
                Err(cause) => {
                    self.errors.push(Error::Read { path: os_path(self.root, &path), cause })
                }
            }
        }
        Ok(())
    }

    /// The tree path at which the directory that `link` leads to has been walked for it already.
    fn alias_target(&mut self, link: &[u8]) -> io::Result<Option<TreePath>> {
        let real = |path: &[u8]| fs::canonicalize(os_path(self.root, path));
        let (parent, name) = split_path(link);
        match self.followed.entry(real(parent)?.join(name.to_path_lossy())) {
            Entry::Occupied(first) => Ok(Some(first.get().clone())),
            Entry::Vacant(unseen) => {
                let target = real(link)?;
                let mut ancestor = link;
                while !ancestor.is_empty() {
                    ancestor = split_path(ancestor).0;
                    if real(ancestor)? == target {
                        return Ok(Some(ancestor.into()));
                    }
                }
                unseen.insert(link.into());
                Ok(None)
            }
        }
    }
}

/// What the threads of one descent share.
struct Descent<'a> {
    root: &'a Path,
    /// How many paths it may add, and how many it has.
    room: usize,
    paths: AtomicUsize,
    listings: Mutex<Vec<(TreePath, io::Result<Listing>)>>,
}

impl Descent<'_> {
    fn list_all<'s>(&'s self, directory: TreePath, scope: &rayon::Scope<'s>) {
        thread_local!(static BUFFER: RefCell<ReadDirBuffer> = RefCell::default());
        let mut listing = BUFFER.with_borrow_mut(|buffer| list(self.root, &directory, buffer));
        let own =
            listing.as_ref().map_or(0, |it| it.leaves.len() + it.linked_directories.len()) + 1;
        if self.paths.fetch_add(own, Relaxed) + own > self.room {
            return;
        }
        for below in listing.iter_mut().flat_map(|listing| listing.directories.drain(..)) {
            scope.spawn(|scope| self.list_all(below, scope));
        }
        self.listings.lock().unwrap_or_else(PoisonError::into_inner).push((directory, listing));
    }
}

#[derive(Default)]
struct Listing {
    leaves: Vec<Node>,
    directories: Vec<TreePath>,
    linked_directories: Vec<TreePath>,
}

/// Lists one directory. Pipes, sockets and devices are left out: no server sends them.
fn list(root: &Path, directory: &[u8], buffer: &mut ReadDirBuffer) -> io::Result<Listing> {
    let mut listing = Listing::default();
    let mut entries = Dir::open(os_path(root, directory))?.read_dir(buffer)?;
    while let Some(entry) = entries.next() {
        let entry = entry?;
        let name = entry.file_name();
        if name == ".git" {
            continue;
        }
        let path = child_path(directory, &Vec::from_os_str_lossy(name)).into_boxed_slice();
        let own_type = entry.file_type();
        let is_symlink = own_type.is_symlink();
        if own_type.is_file() {
            listing.leaves.push(Node { path, kind: NodeKind::File, is_symlink });
        } else if own_type.is_dir() {
            listing.directories.push(path);
        } else if is_symlink {
            match entry.parent().metadata(name) {
                Ok(target) if target.is_file() => {
                    listing.leaves.push(Node { path, kind: NodeKind::File, is_symlink })
                }
                Ok(target) if target.is_dir() => listing.linked_directories.push(path),
                Ok(_) => {}
                Err(_) => {
                    listing.leaves.push(Node { path, kind: NodeKind::DanglingSymlink, is_symlink })
                }
            }
        }
    }
    listing.leaves.sort_unstable_by(|a, b| a.path.cmp(&b.path));
    Ok(listing)
}

/// The path that opens a tree path from the current directory.
pub(crate) fn os_path(root: &Path, path: &[u8]) -> PathBuf {
    if path.is_empty() { root.to_owned() } else { root.join(path.to_path_lossy()) }
}

/// The tree path of a path that is relative to the top.
pub(crate) fn tree_path(relative: &Path) -> Vec<u8> {
    bstr::join("/", relative.iter().map(Vec::from_os_str_lossy))
}
