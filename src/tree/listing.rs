//! Listing directories in parallel, each as soon as it is found.

use std::cell::RefCell;
use std::io;
use std::ops::Range;
use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Mutex, PoisonError};

use bstr::ByteVec;
use rayon::prelude::*;
use walkdir::cursor::{Dir, ReadDirBuffer};

use super::path::{child_path, os_path};
use crate::error::Error;

/// What one directory holds. Every path that leads to the directory shares it.
#[derive(Default)]
pub(super) struct Listing {
    /// A directory's name has a final `/`, so that it sorts where the paths in it do.
    names: Vec<u8>,
    /// These are sorted by name.
    entries: Vec<(Range<usize>, Listed)>,
}

#[derive(Clone, Copy)]
pub(super) enum Listed {
    File,
    LinkedFile,
    DanglingSymlink,
    /// The number is the index of its own listing.
    Directory(usize),
    LinkedDirectory,
}

impl Listing {
    /// Pipes, sockets and devices are left out: no server sends them.
    fn read(directory: &Path, buffer: &mut ReadDirBuffer, count: &AtomicUsize) -> io::Result<Self> {
        let mut listing = Self::default();
        let mut entries = Dir::open(directory)?.read_dir(buffer)?;
        while let Some(entry) = entries.next() {
            let entry = entry?;
            let name = entry.file_name();
            let listed = match entry.file_type() {
                _ if name == ".git" => continue,
                own if own.is_file() => Listed::File,
                own if own.is_dir() => Listed::Directory(count.fetch_add(1, Relaxed)),
                own if !own.is_symlink() => continue,
                _ => match entry.parent().metadata(name) {
                    Ok(target) if target.is_file() => Listed::LinkedFile,
                    Ok(target) if target.is_dir() => Listed::LinkedDirectory,
                    Ok(_) => continue,
                    Err(_) => Listed::DanglingSymlink,
                },
            };
            let start = listing.names.len();
            listing.names.extend_from_slice(&Vec::from_os_str_lossy(name));
            if matches!(listed, Listed::Directory(_) | Listed::LinkedDirectory) {
                listing.names.push(b'/');
            }
            listing.entries.push((start..listing.names.len(), listed));
        }
        Ok(listing)
    }

    fn sort(&mut self) {
        let names = &self.names;
        self.entries.par_sort_unstable_by_key(|(name, _)| &names[name.clone()]);
    }

    pub fn entries(&self) -> impl ExactSizeIterator<Item = (&[u8], Listed)> {
        self.entries.iter().map(|(name, listed)| {
            let name = &self.names[name.clone()];
            (name.strip_suffix(b"/").unwrap_or(name), *listed)
        })
    }

    /// This is no less than the length of all names.
    pub fn name_bytes(&self) -> usize {
        self.names.len()
    }

    /// The index of the listing of a real directory in this one.
    pub fn directory(&self, name: &[u8]) -> Option<usize> {
        let wanted = [name, b"/"].concat();
        let at = self.entries.binary_search_by(|(name, _)| self.names[name.clone()].cmp(&wanted));
        match self.entries[at.ok()?].1 {
            Listed::Directory(listing) => Some(listing),
            _ => None,
        }
    }
}

/// Adds the listings of `top` and of all below it, short of following symbolic links, and gives
/// the index of the first. It gives up once there are more than `most_paths`.
///
/// A directory that cannot be read is empty, and is added to `errors`.
pub(super) fn descend(
    root: &Path,
    top: &[u8],
    most_paths: usize,
    listings: &mut Vec<Listing>,
    errors: &mut Vec<Error>,
) -> Option<usize> {
    let first = listings.len();
    let descent = Descent {
        root,
        most_paths,
        paths: AtomicUsize::new(0),
        count: AtomicUsize::new(first + 1),
        listings: Mutex::new(listings),
        failures: Mutex::default(),
    };
    rayon::scope(|scope| descent.list(top.to_vec(), first, scope));
    let mut failures = descent.failures.into_inner().unwrap_or_else(PoisonError::into_inner);
    failures.sort_unstable_by(|(a, _), (b, _)| a.cmp(b));
    let error = |(path, cause): (Vec<u8>, _)| Error::Read { path: os_path(root, &path), cause };
    errors.extend(failures.into_iter().map(error));
    (descent.paths.into_inner() <= most_paths).then_some(first)
}

/// What the threads of one descent share.
struct Descent<'a> {
    root: &'a Path,
    most_paths: usize,
    /// How many paths it has found.
    paths: AtomicUsize,
    /// How many indices have been given to listings.
    count: AtomicUsize,
    listings: Mutex<&'a mut Vec<Listing>>,
    failures: Mutex<Vec<(Vec<u8>, io::Error)>>,
}

impl Descent<'_> {
    fn list<'s>(&'s self, directory: Vec<u8>, index: usize, scope: &rayon::Scope<'s>) {
        thread_local!(static BUFFER: RefCell<ReadDirBuffer> = RefCell::default());
        let path = os_path(self.root, &directory);
        let read = BUFFER.with_borrow_mut(|buffer| Listing::read(&path, buffer, &self.count));
        let mut listing = read.unwrap_or_else(|cause| {
            let mut failures = self.failures.lock().unwrap_or_else(PoisonError::into_inner);
            failures.push((directory.clone(), cause));
            Listing::default()
        });
        if self.paths.fetch_add(listing.entries.len(), Relaxed) + listing.entries.len()
            > self.most_paths
        {
            return;
        }
        for (name, listed) in listing.entries() {
            if let Listed::Directory(index) = listed {
                let below = child_path(&directory, name);
                scope.spawn(move |scope| self.list(below, index, scope));
            }
        }
        listing.sort();
        let mut listings = self.listings.lock().unwrap_or_else(PoisonError::into_inner);
        if listings.len() <= index {
            listings.resize_with(index + 1, Listing::default);
        }
        listings[index] = listing;
    }
}
