//! Which symbolic links to directories are followed.
//!
//! One is followed the first time it is met. When it is met again (through another link), or leads
//! to a directory above itself, it is a *repeat*: paths through it can be looked up, but are not
//! listed. So cycles end, and links do not multiply each other.
//!
//! A link to a real directory of the tree shares that directory's listing. Without that, a check of
//! Asio's docs, which has two such links, takes twice as long.

use std::collections::HashMap;
use std::path::PathBuf;
use std::{io, mem};

use bstr::ByteSlice;
use walkdir::cursor::Dir;

use super::listing::{Listed, Listing, descend};
use super::path::{child_path, os_path, split_path};
use super::root::Root;
use crate::error::Error;
use crate::limits::{Limit, SYMLINKED_BYTES, SYMLINKED_PATHS};
use crate::shortcuts::Shortcut;

/// All that is needed to build every path of a tree.
#[derive(Default)]
pub(super) struct Outline {
    /// The first is the top's.
    pub listings: Vec<Listing>,
    /// The links to directories, by tree path. One that could not be looked at is missing.
    pub links: HashMap<Vec<u8>, LinkedDirectory>,
    pub size: Size,
}

/// What a symbolic link to a directory shows.
pub(super) enum LinkedDirectory {
    /// It shows the listing with this index.
    Listing(usize),
    /// It shows what was walked at this other tree path.
    Repeat(Vec<u8>),
}

/// How many paths there are below the top, and no less than their length.
#[derive(Clone, Copy, Default)]
pub(super) struct Size {
    pub paths: usize,
    pub bytes: usize,
}

pub(super) fn walk(root: &Root, errors: &mut Vec<Error>) -> Result<Outline, Error> {
    Dir::open(root.path()).map_err(|cause| Error::Read { path: root.path().to_owned(), cause })?;
    let mut walk = Walk {
        root,
        outline: Outline::default(),
        limit: Size { paths: usize::MAX, bytes: usize::MAX },
        unfollowed: Vec::new(),
        followed: HashMap::new(),
        locations: HashMap::new(),
        errors,
    };
    walk.descend(b"")?;
    let Size { paths, bytes } = walk.outline.size;
    walk.limit = Size { paths: paths + SYMLINKED_PATHS, bytes: bytes + SYMLINKED_BYTES };
    // A directory that could not be listed is to be named at each of its paths.
    let may_share = walk.errors.is_empty() && Shortcut::SharedListings.is_on();
    while !walk.unfollowed.is_empty() {
        let mut links = mem::take(&mut walk.unfollowed);
        links.sort_unstable();
        for link in links {
            let directory = match walk.repeated_path(&link) {
                Ok(Some(path)) => LinkedDirectory::Repeat(path),
                Ok(None) if may_share && let Some(listing) = walk.real_listing(&link) => {
                    Shortcut::SharedListings.fire();
                    walk.survey(&link, listing)?;
                    LinkedDirectory::Listing(listing)
                }
                Ok(None) => LinkedDirectory::Listing(walk.descend(&link)?),
                Err(cause) => {
                    walk.errors.push(Error::Read { path: os_path(root.path(), &link), cause });
                    continue;
                }
            };
            walk.outline.links.insert(link, directory);
        }
    }
    Ok(walk.outline)
}

struct Walk<'a> {
    root: &'a Root,
    outline: Outline,
    limit: Size,
    /// Symbolic links to directories that are yet to be looked at.
    unfollowed: Vec<Vec<u8>>,
    /// For each link that was followed: its own location, and the tree path it was followed at.
    followed: HashMap<PathBuf, Vec<u8>>,
    /// The locations that have been asked for, by tree path.
    locations: HashMap<Vec<u8>, PathBuf>,
    errors: &'a mut Vec<Error>,
}

impl Walk<'_> {
    /// Lists `top` and all below it, and gives the index of its listing.
    fn descend(&mut self, top: &[u8]) -> Result<usize, Error> {
        let most_paths = self.limit.paths - self.outline.size.paths;
        let listing =
            descend(self.root.path(), top, most_paths, &mut self.outline.listings, self.errors)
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
        Error::OverLimit { path: os_path(self.root.path(), link), limit: Limit::SymlinkedPaths }
    }

    /// The tree path at which the directory that `link` leads to has been walked for it already.
    fn repeated_path(&mut self, link: &[u8]) -> io::Result<Option<Vec<u8>>> {
        let (parent, name) = split_path(link);
        let own_location = self.locate(parent)?.join(name.to_path_lossy());
        if let Some(first) = self.followed.get(&own_location) {
            return Ok(Some(first.clone()));
        }
        let target = self.locate(link)?;
        let mut ancestor = link;
        while !ancestor.is_empty() {
            ancestor = split_path(ancestor).0;
            if self.locate(ancestor)? == target {
                return Ok(Some(ancestor.into()));
            }
        }
        self.followed.insert(own_location, link.into());
        Ok(None)
    }

    /// The listing of the directory that a link leads to, if it is in the tree.
    fn real_listing(&mut self, link: &[u8]) -> Option<usize> {
        let path = self.root.tree_path_at(&self.locate(link).ok()?)?;
        let step = |listing: usize, name| self.outline.listings[listing].directory(name);
        path.split_str("/").try_fold(0, step)
    }

    fn locate(&mut self, path: &[u8]) -> io::Result<PathBuf> {
        if let Some(location) = self.locations.get(path) {
            return Ok(location.clone());
        }
        let location = self.root.locate(path)?;
        self.locations.insert(path.to_vec(), location.clone());
        Ok(location)
    }
}
