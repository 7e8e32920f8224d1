//! Writing a full copy of the tree, which appears only when it is complete.

use std::ffi::OsString;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::{fs, io};

use hashbrown::HashSet;

use crate::error::Error;
use crate::files::{TEMPORARY_PREFIX, parent_of};
use crate::rewrite::contents::Contents;
use crate::rewrite::summary::RewriteSummary;
use crate::tree::{FileId, os_path, split_path};

pub(super) fn write(
    contents: &Contents<'_>,
    out: &Path,
    summary: &mut RewriteSummary,
) -> Result<(), Error> {
    let failure = |cause| Error::Write { path: out.to_owned(), cause };
    let real_out = vacant_place(out, &contents.symlinks.real_root)?;
    // Always the same name, so that a run clears what a killed one left.
    let mut name = OsString::from(TEMPORARY_PREFIX);
    name.push(real_out.file_name().unwrap_or_default());
    let stage = real_out.with_file_name(name);
    if stage.symlink_metadata().is_ok() {
        remove_stage(&stage).map_err(failure)?;
    }
    fs::create_dir_all(&stage).map_err(failure)?;
    let published =
        Copy { contents, stage: &stage, out, real_out: &real_out }.fill(summary).and_then(|()| {
            // Only Unix renames onto an empty directory.
            if cfg!(not(unix)) && real_out.exists() {
                fs::remove_dir(&real_out).map_err(failure)?;
            }
            fs::rename(&stage, &real_out).map_err(failure)
        });
    if published.is_err() {
        // The first failure is the one to tell, and the next run clears the stage in any case.
        let _ = remove_stage(&stage);
    }
    published
}

/// The stage takes the permissions of the tree's directories, which may forbid emptying them.
fn remove_stage(stage: &Path) -> io::Result<()> {
    #[cfg(unix)]
    if stage.symlink_metadata()?.is_dir() {
        fs::set_permissions(stage, std::os::unix::fs::PermissionsExt::from_mode(0o700))?;
        for entry in fs::read_dir(stage)? {
            let entry = entry?;
            if entry.file_type()?.is_dir() {
                remove_stage(&entry.path())?;
            }
        }
    }
    fs::remove_dir_all(stage)
}

/// The real path of `out`, which must be a new or empty directory outside the tree.
fn vacant_place(out: &Path, real_root: &Path) -> Result<PathBuf, Error> {
    let refuse = |cause: &str| Err(Error::Unsafe { path: out.to_owned(), cause: cause.into() });
    let failure = |cause| Error::Write { path: out.to_owned(), cause };
    let out: PathBuf = std::path::absolute(out).map_err(failure)?.components().collect();
    let existing = out.ancestors().find(|path| path.symlink_metadata().is_ok()).unwrap_or(&out);
    if existing == out && out.is_symlink() {
        return refuse(
            "this is a symbolic link, and nothing is written through one; name a new or empty directory",
        );
    }
    let to_make = out.strip_prefix(existing).unwrap_or(&out);
    let real: PathBuf =
        fs::canonicalize(existing).map_err(failure)?.join(to_make).components().collect();
    if to_make.iter().any(|part| part == "..") {
        return refuse(
            "this path climbs out of a directory that does not exist; name it without `..`",
        );
    }
    if real.starts_with(real_root) {
        return refuse("the copy cannot go inside the tree; name a directory outside it");
    }
    if fs::canonicalize(".").is_ok_and(|here| here == real) {
        return refuse(
            "the finished copy would replace the current directory; name a new one in it",
        );
    }
    if existing == out && !fs::read_dir(&out).is_ok_and(|mut entries| entries.next().is_none()) {
        return refuse("this exists and is not an empty directory; remove it, or name another");
    }
    Ok(real)
}

struct Copy<'a> {
    contents: &'a Contents<'a>,
    stage: &'a Path,
    /// What errors call the copy.
    out: &'a Path,
    real_out: &'a Path,
}

impl Copy<'_> {
    /// A symbolic link stays one unless something at or below it needs a text of its own.
    fn fill(&self, summary: &mut RewriteSummary) -> Result<(), Error> {
        let (tree, symlinks) = (self.contents.site.tree, &self.contents.symlinks);
        let (real_directories, linked_directories): (Vec<_>, Vec<_>) =
            tree.directories().partition(|path| symlinks.above(path).next().is_none());
        real_directories.iter().try_for_each(|path| self.at(path, fs::create_dir))?;
        let files: Vec<_> = tree.files().collect();
        let changes = self.contents.for_each("rewriting", &files, summary, |file, content| {
            if symlinks.is_linked(file) { Ok(()) } else { self.file(file, content) }
        })?;

        let diverging = self.contents.diverging(&changes);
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
        self.contents.for_each(
            "rewriting",
            &own,
            &mut RewriteSummary::default(),
            |file, content| self.file(file, content),
        )?;
        let mut kept =
            tree.symlinks().filter(|link| !replaced.contains(link) && is_real(split_path(link).0));
        kept.try_for_each(|link| self.symlink(link))?;
        changes.settle(|file| is_real(tree.path(file)), summary);

        // Last, since a directory may forbid writing in it.
        let mut directories = linked_directories
            .iter()
            .rev()
            .chain(real_directories.iter().rev())
            .copied()
            .chain([&b""[..]]);
        directories.try_for_each(|path| {
            self.at(path, |to| fs::set_permissions(to, self.permissions(path)?))
        })
    }

    fn file(&self, file: FileId, content: Option<&[u8]>) -> Result<(), Error> {
        let tree = self.contents.site.tree;
        let Some(content) = content else {
            let from = tree.os_path(file);
            return self.at(tree.path(file), |to| fs::copy(&from, to).map(drop)).map_err(|error| {
                match fs::File::open(&from) {
                    Ok(_) => error,
                    Err(cause) => Error::Read { path: from, cause },
                }
            });
        };
        self.at(tree.path(file), |to| {
            let mut copy = fs::File::create_new(to)?;
            copy.set_permissions(self.permissions(tree.path(file))?)?;
            copy.write_all(content)
        })
    }

    /// Makes a link that leads to the copy of what it led to, or to the same thing outside.
    fn symlink(&self, link: &[u8]) -> Result<(), Error> {
        let original = os_path(self.contents.site.tree.root(), link);
        self.at(link, |to| {
            let (written, place) = (fs::read_link(&original)?, os_path(self.real_out, link));
            let destination = match self.contents.symlinks.real_path(link) {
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

    fn permissions(&self, path: &[u8]) -> io::Result<fs::Permissions> {
        Ok(fs::metadata(os_path(self.contents.site.tree.root(), path))?.permissions())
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
