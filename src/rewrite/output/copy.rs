//! Writing a full copy of the tree, which appears only when it is complete.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::{fs, io};

use hashbrown::HashSet;

use super::stage::Stage;
use crate::error::{DestinationError, Error};
use crate::files::{copy_attributes, parent_of};
use crate::rewrite::plan::Plan;
use crate::rewrite::summary::RewriteSummary;
use crate::tree::{FileId, os_path, split_path};

pub(super) fn write(
    plan: &Plan<'_>,
    out: &Path,
    summary: &mut RewriteSummary,
) -> Result<(), Error> {
    let failure = |cause| Error::Write { path: out.to_owned(), cause };
    let real_out = vacant_place(out, &plan.symlinks.real_root)?;
    let stage = Stage::beside(&real_out).map_err(failure)?;
    Copy { plan, stage: stage.path(), out, real_out: &real_out }.fill(summary)?;
    stage.publish(&real_out).map_err(|cause| match cause.kind() {
        io::ErrorKind::DirectoryNotEmpty | io::ErrorKind::AlreadyExists => {
            Error::Destination { path: out.to_owned(), cause: DestinationError::FilledMeanwhile }
        }
        _ => failure(cause),
    })
}

/// The real path of `out`, which must be a new or empty directory outside the site.
fn vacant_place(out: &Path, real_root: &Path) -> Result<PathBuf, Error> {
    let refuse = |cause| Err(Error::Destination { path: out.to_owned(), cause });
    let failure = |cause| Error::Write { path: out.to_owned(), cause };
    let out: PathBuf = std::path::absolute(out).map_err(failure)?.components().collect();
    let existing = out.ancestors().find(|path| path.symlink_metadata().is_ok()).unwrap_or(&out);
    if existing == out && out.is_symlink() {
        return refuse(DestinationError::Symlink);
    }
    let to_make = out.strip_prefix(existing).unwrap_or(&out);
    let real: PathBuf =
        fs::canonicalize(existing).map_err(failure)?.join(to_make).components().collect();
    if to_make.iter().any(|part| part == "..") {
        return refuse(DestinationError::MissingParent);
    }
    if real.starts_with(real_root) {
        return refuse(DestinationError::InsideSite);
    }
    if fs::canonicalize(".").is_ok_and(|here| here == real) {
        return refuse(DestinationError::CurrentDirectory);
    }
    if existing == out && !fs::read_dir(&out).is_ok_and(|mut entries| entries.next().is_none()) {
        return refuse(DestinationError::NotEmpty);
    }
    Ok(real)
}

struct Copy<'a> {
    plan: &'a Plan<'a>,
    stage: &'a Path,
    /// What errors call the copy.
    out: &'a Path,
    real_out: &'a Path,
}

impl Copy<'_> {
    /// A symbolic link stays one unless something at or below it needs a text of its own.
    fn fill(&self, summary: &mut RewriteSummary) -> Result<(), Error> {
        let (tree, symlinks) = (self.plan.site.tree, &self.plan.symlinks);
        let (real_directories, linked_directories): (Vec<_>, Vec<_>) =
            tree.directories().partition(|path| symlinks.above(path).next().is_none());
        real_directories.iter().try_for_each(|path| self.at(path, fs::create_dir))?;
        let files: Vec<_> = tree.files().collect();
        let changes = self.plan.for_each("rewriting", &files, summary, |file, content| {
            if symlinks.is_linked(file) { Ok(()) } else { self.file(file, content) }
        })?;

        let diverging = self.plan.diverging(&changes);
        let replaced: HashSet<_> =
            diverging.iter().flat_map(|&(linked, _)| symlinks.above(tree.path(linked))).collect();
        let is_real = |path: &[u8]| symlinks.above(path).all(|link| replaced.contains(link));
        let linked_directories: Vec<_> =
            linked_directories.into_iter().filter(|path| is_real(path)).collect();
        linked_directories.iter().try_for_each(|path| self.at(path, fs::create_dir))?;
        let own: Vec<_> = files
            .iter()
            .copied()
            .filter(|&file| symlinks.is_linked(file) && is_real(tree.path(file)))
            .collect();
        self.plan.for_each(
            "rewriting",
            &own,
            &mut RewriteSummary::default(),
            |file, content| self.file(file, content),
        )?;
        let mut kept =
            tree.symlinks().filter(|link| !replaced.contains(link) && is_real(split_path(link).0));
        kept.try_for_each(|link| self.symlink(link))?;
        changes.count_written(|file| is_real(tree.path(file)), summary);

        // Directories get their permissions last, since one may forbid writing in it.
        let mut directories = linked_directories
            .iter()
            .rev()
            .chain(real_directories.iter().rev())
            .copied()
            .chain([&b""[..]]);
        directories.try_for_each(|path| self.at(path, |to| self.copy_attributes(path, &to)))
    }

    fn file(&self, file: FileId, content: Option<&[u8]>) -> Result<(), Error> {
        let tree = self.plan.site.tree;
        let Some(content) = content else {
            let from = tree.os_path(file);
            let copy = |to: PathBuf| {
                fs::copy(&from, &to)?;
                self.copy_attributes(tree.path(file), &to)
            };
            return self.at(tree.path(file), copy).map_err(|error| match fs::File::open(&from) {
                Ok(_) => error,
                Err(cause) => Error::Read { path: from, cause },
            });
        };
        self.at(tree.path(file), |to| {
            let mut copy = fs::File::create_new(&to)?;
            self.copy_attributes(tree.path(file), &to)?;
            copy.write_all(content)
        })
    }

    /// Makes a link that leads to the copy of what it led to, or to the same thing outside.
    fn symlink(&self, link: &[u8]) -> Result<(), Error> {
        let original = os_path(self.plan.site.tree.root(), link);
        self.at(link, |to| {
            let (written, place) = (fs::read_link(&original)?, os_path(self.real_out, link));
            let destination = match self.plan.symlinks.real_path(link) {
                Some(inside) => Some(os_path(self.real_out, inside)),
                None => fs::canonicalize(&original).ok(),
            };
            let target = match destination {
                Some(outside) if !outside.starts_with(self.real_out) && written.is_absolute() => {
                    written
                }
                Some(destination) => {
                    pathdiff::diff_paths(&destination, parent_of(&place)).unwrap_or(destination)
                }
                None => written,
            };
            make_symlink(
                if target.as_os_str().is_empty() { Path::new(".") } else { &target },
                &to,
                original.is_dir(),
            )
        })
    }

    /// As with `cp -a`, an owner or attribute that this user cannot set is no failure, since the
    /// original still has it.
    fn copy_attributes(&self, path: &[u8], to: &Path) -> io::Result<()> {
        copy_attributes(&os_path(self.plan.site.tree.root(), path), to).map(drop)
    }

    /// Does something at a tree path of the copy.
    fn at(&self, path: &[u8], act: impl FnOnce(PathBuf) -> io::Result<()>) -> Result<(), Error> {
        act(os_path(self.stage, path))
            .map_err(|cause| Error::Write { path: os_path(self.out, path), cause })
    }
}

#[cfg(unix)]
fn make_symlink(target: &Path, link: &Path, _is_directory: bool) -> io::Result<()> {
    std::os::unix::fs::symlink(target, link)
}

#[cfg(windows)]
fn make_symlink(target: &Path, link: &Path, is_directory: bool) -> io::Result<()> {
    use std::os::windows::fs::{symlink_dir, symlink_file};
    if is_directory { symlink_dir(target, link) } else { symlink_file(target, link) }
}
