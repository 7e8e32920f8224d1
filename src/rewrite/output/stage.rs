//! The staging directory, in which a copy is built before it is renamed into place.
//!
//! Each run has one of its own, so runs cannot disturb each other. A locked file beside it tells
//! other runs that it is in use, and the system frees that lock if the run is killed.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

use crate::files::{TEMPORARY_PREFIX, parent_of};

const LOCK_SUFFIX: &str = ".lock";

/// The directory is removed when this is dropped, unless it has been published.
pub(super) struct Stage {
    path: PathBuf,
    _lock: NamedTempFile,
}

impl Stage {
    /// Makes an empty directory beside `out`, and clears those that killed runs left there.
    pub fn beside(out: &Path) -> io::Result<Self> {
        let parent = parent_of(out);
        fs::create_dir_all(parent)?;
        clear_abandoned(parent);
        let lock = tempfile::Builder::new()
            .prefix(TEMPORARY_PREFIX)
            .suffix(LOCK_SUFFIX)
            .rand_bytes(12)
            .tempfile_in(parent)?;
        // Where a file system has no locks, no other run can take this one either.
        let _ = lock.as_file().lock();
        let path = lock.path().with_extension("");
        fs::create_dir(&path)?;
        Ok(Self { path, _lock: lock })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Renames the directory to `out`. That fails if `out` holds anything.
    pub fn publish(self, out: &Path) -> io::Result<()> {
        // Only Unix renames onto an empty directory.
        if cfg!(not(unix)) && out.exists() {
            fs::remove_dir(out)?;
        }
        fs::rename(&self.path, out)
    }
}

impl Drop for Stage {
    fn drop(&mut self) {
        // The directory is gone if it was published. If not, an earlier failure is the one to tell.
        let _ = remove(&self.path);
    }
}

/// What cannot be cleared, such as another user's directory, is not in this run's way.
fn clear_abandoned(parent: &Path) {
    for entry in fs::read_dir(parent).into_iter().flatten().flatten() {
        let name = entry.file_name();
        let name = name.to_string_lossy();
        if name.starts_with(TEMPORARY_PREFIX)
            && name.ends_with(LOCK_SUFFIX)
            && entry.file_type().is_ok_and(|kind| kind.is_file())
            && let Ok(lock) = File::options().write(true).open(entry.path())
            && lock.try_lock().is_ok()
        {
            let _ = remove(&entry.path().with_extension(""));
            let _ = fs::remove_file(entry.path());
        }
    }
}

/// A stage takes the permissions of the site's directories, which may forbid emptying them.
fn remove(stage: &Path) -> io::Result<()> {
    #[cfg(unix)]
    if stage.symlink_metadata()?.is_dir() {
        fs::set_permissions(stage, std::os::unix::fs::PermissionsExt::from_mode(0o700))?;
        for entry in fs::read_dir(stage)? {
            let entry = entry?;
            if entry.file_type()?.is_dir() {
                remove(&entry.path())?;
            }
        }
    }
    fs::remove_dir_all(stage)
}
