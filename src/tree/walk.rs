//! Which symbolic links to directories are followed.
//!
//! One is followed the first time it is met. When it is met again (through another link), or leads
//! to a directory above itself, it becomes an alias. So cycles end and links do not multiply each
//! other.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::{fs, io, mem};

use bstr::ByteSlice;
use walkdir::cursor::Dir;

use super::listing::{Listed, Listing, descend};
use super::{child_path, os_path, split_path, tree_path};
use crate::error::Error;
use crate::limits::{Limit, SYMLINKED_BYTES, SYMLINKED_PATHS};

/// All that is needed to spell out every path of a tree.
#[derive(Default)]
pub(super) struct Outline {
    /// The first is the top's.
    pub listings: Vec<Listing>,
    /// By tree path. A link to a directory that could not be looked at is missing.
    pub links: HashMap<Vec<u8>, Lead>,
    pub size: Size,
}

/// What a symbolic link to a directory shows.
pub(super) enum Lead {
    /// This listing. If it is that of a real directory of the tree, `own_path` is where.
    Listing { listing: usize, own_path: Option<Vec<u8>> },
    /// What was walked at this other tree path.
    Alias(Vec<u8>),
}

/// How many paths there are below the top, and no less than their length.
#[derive(Clone, Copy, Default)]
pub(super) struct Size {
    pub paths: usize,
    pub bytes: usize,
}

pub(super) fn walk(root: &Path, errors: &mut Vec<Error>) -> Result<Outline, Error> {
    Dir::open(root).map_err(|cause| Error::Read { path: root.to_owned(), cause })?;
    let mut walk = Walk {
        root,
        outline: Outline::default(),
        limit: Size { paths: usize::MAX, bytes: usize::MAX },
        unfollowed: Vec::new(),
        followed: HashMap::new(),
        places: HashMap::new(),
        errors,
    };
    walk.descend(b"")?;
    let Size { paths, bytes } = walk.outline.size;
    walk.limit = Size { paths: paths + SYMLINKED_PATHS, bytes: bytes + SYMLINKED_BYTES };
    // A directory that could not be listed is to be named at each of its paths.
    let may_share = walk.errors.is_empty();
    while !walk.unfollowed.is_empty() {
        let mut links = mem::take(&mut walk.unfollowed);
        links.sort_unstable();
        for link in links {
            let lead = match walk.alias_target(&link) {
                Ok(Some(target)) => Lead::Alias(target),
                Ok(None) => match walk.real_directory(&link).filter(|_| may_share) {
                    Some((own_path, listing)) => {
                        walk.survey(&link, listing)?;
                        Lead::Listing { listing, own_path: Some(own_path) }
                    }
                    None => Lead::Listing { listing: walk.descend(&link)?, own_path: None },
                },
                Err(cause) => {
                    walk.errors.push(Error::Read { path: os_path(root, &link), cause });
                    continue;
                }
            };
            walk.outline.links.insert(link, lead);
        }
    }
    Ok(walk.outline)
}

struct Walk<'a> {
    root: &'a Path,
    outline: Outline,
    limit: Size,
    /// Symbolic links to directories that are yet to be looked at.
    unfollowed: Vec<Vec<u8>>,
    /// For each link that was followed: its real place, and the tree path it was followed at.
    followed: HashMap<PathBuf, Vec<u8>>,
    /// Where some tree paths really lead.
    places: HashMap<Vec<u8>, PathBuf>,
    errors: &'a mut Vec<Error>,
}

impl Walk<'_> {
    /// Lists `top` and all below it, and gives the index of its listing.
    fn descend(&mut self, top: &[u8]) -> Result<usize, Error> {
        let room = self.limit.paths - self.outline.size.paths;
        let listing = descend(self.root, top, room, &mut self.outline.listings, self.errors)
            .ok_or_else(|| self.too_many_paths(top))?;
        self.survey(top, listing).map(|()| listing)
    }

    /// Counts the paths that a listing has at `top`, and notes the links to directories among them.
    fn survey(&mut self, top: &[u8], listing: usize) -> Result<(), Error> {
        let mut directories = vec![(top.to_vec(), listing)];
        while let Some((directory, listing)) = directories.pop() {
            let (listing, size) = (&self.outline.listings[listing], &mut self.outline.size);
            size.paths += listing.entries().len();
            size.bytes += listing.entries().len() * (directory.len() + 1) + listing.name_bytes();
            if size.paths > self.limit.paths || size.bytes > self.limit.bytes {
                return Err(self.too_many_paths(top));
            }
            for (name, listed) in listing.entries() {
                match listed {
                    Listed::Directory(own) => directories.push((child_path(&directory, name), own)),
                    Listed::LinkedDirectory => self.unfollowed.push(child_path(&directory, name)),
                    Listed::File | Listed::LinkedFile | Listed::DanglingSymlink => {}
                }
            }
        }
        Ok(())
    }

    fn too_many_paths(&self, link: &[u8]) -> Error {
        Error::OverLimit { path: os_path(self.root, link), limit: Limit::SymlinkedPaths }
    }

    /// The tree path at which the directory that `link` leads to has been walked for it already.
    fn alias_target(&mut self, link: &[u8]) -> io::Result<Option<Vec<u8>>> {
        let (parent, name) = split_path(link);
        let own_place = self.place(parent)?.join(name.to_path_lossy());
        if let Some(first) = self.followed.get(&own_place) {
            return Ok(Some(first.clone()));
        }
        let (target, mut ancestor) = (self.place(link)?, link);
        while !ancestor.is_empty() {
            ancestor = split_path(ancestor).0;
            if self.place(ancestor)? == target {
                return Ok(Some(ancestor.into()));
            }
        }
        self.followed.insert(own_place, link.into());
        Ok(None)
    }

    /// The path and listing of the directory that a link leads to, if it is in the tree.
    fn real_directory(&mut self, link: &[u8]) -> Option<(Vec<u8>, usize)> {
        let path = tree_path(self.place(link).ok()?.strip_prefix(self.place(b"").ok()?).ok()?);
        let step = |listing: usize, name| self.outline.listings[listing].directory(name);
        let listing = path.split_str("/").try_fold(0, step)?;
        Some((path, listing))
    }

    fn place(&mut self, path: &[u8]) -> io::Result<PathBuf> {
        if let Some(place) = self.places.get(path) {
            return Ok(place.clone());
        }
        let place = fs::canonicalize(os_path(self.root, path))?;
        self.places.insert(path.to_vec(), place.clone());
        Ok(place)
    }
}
