//! The parallel walk.
//!
//! Directories are listed a level at a time. A symbolic link to a directory is followed the first
//! time it is met; when it is met again (through another link), or leads to a directory above
//! itself, it becomes an alias. So cycles end and links do not multiply each other.

use std::collections::hash_map::{Entry, HashMap};
use std::path::{Path, PathBuf};
use std::{fs, io, mem};

use bstr::{ByteSlice, ByteVec};
use rayon::prelude::*;
use walkdir::cursor::{Dir, ReadDirBuffer};

use super::{Node, NodeKind, child_path, split_path};
use crate::error::Error;
use crate::limits::{Limit, SYMLINKED_PATHS};

type TreePath = Box<[u8]>;

pub(super) fn walk(root: &Path, errors: &mut Vec<Error>) -> Result<Vec<Node>, Error> {
    Dir::open(root).map_err(|cause| Error::Read { path: root.to_owned(), cause })?;
    let mut walk =
        Walk { root, nodes: Vec::new(), unfollowed: Vec::new(), followed: HashMap::new(), errors };
    walk.descend(TreePath::default(), usize::MAX)?;
    let node_limit = walk.nodes.len() + SYMLINKED_PATHS;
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
                Ok(None) => walk.descend(link, node_limit)?,
                Err(cause) => walk.errors.push(Error::Read { path: os_path(root, &link), cause }),
            }
        }
    }
    Ok(walk.nodes)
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
    /// Adds `top` and all below it, short of following symbolic links to directories.
    fn descend(&mut self, top: TreePath, node_limit: usize) -> Result<(), Error> {
        let root = self.root;
        let mut level = vec![top.clone()];
        while !level.is_empty() {
            let listings: Vec<_> = (level.par_iter())
                .map_init(ReadDirBuffer::new, |buffer, directory| list(root, directory, buffer))
                .collect();
            for (path, listing) in mem::take(&mut level).into_iter().zip(listings) {
                match listing {
                    Ok(listing) => {
                        self.nodes.extend(listing.leaves);
                        self.unfollowed.extend(listing.linked_directories);
                        level.extend(listing.directories);
                    }
                    Err(cause) => {
                        self.errors.push(Error::Read { path: os_path(root, &path), cause })
                    }
                }
                let is_symlink = path == top && !top.is_empty();
                self.nodes.push(Node { path, kind: NodeKind::Directory, is_symlink });
            }
            if self.nodes.len() + self.unfollowed.len() > node_limit {
                return Err(Error::OverLimit {
                    path: os_path(root, &top),
                    limit: Limit::SymlinkedPaths,
                });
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
    // Sorted here, in parallel, the whole index is nearly in order and the errors are repeatable.
    listing.leaves.sort_unstable_by(|a, b| a.path.cmp(&b.path));
    listing.directories.sort_unstable();
    Ok(listing)
}

/// The path that opens a tree path from the current directory.
pub(crate) fn os_path(root: &Path, path: &[u8]) -> PathBuf {
    if path.is_empty() { root.to_owned() } else { root.join(path.to_path_lossy()) }
}
