//! The directory at the top of a tree, and where the paths below it really are.

use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::{fs, io};

use super::path::{os_path, tree_path};

#[derive(Default)]
pub(super) struct Root {
    path: PathBuf,
    /// The top's own location. A tree with no symbolic link never asks for it.
    location: OnceLock<Option<PathBuf>>,
}

impl Root {
    pub fn new(path: &Path) -> Self {
        Self { path: path.to_owned(), location: OnceLock::new() }
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The *location* of a tree path: the absolute path that is left when every link is followed.
    pub fn locate(&self, path: &[u8]) -> io::Result<PathBuf> {
        fs::canonicalize(os_path(&self.path, path))
    }

    /// The tree path of a location, if that is under the top.
    pub fn tree_path_at(&self, location: &Path) -> Option<Vec<u8>> {
        let top = self.location.get_or_init(|| self.locate(b"").ok()).as_ref()?;
        Some(tree_path(location.strip_prefix(top).ok()?))
    }
}
