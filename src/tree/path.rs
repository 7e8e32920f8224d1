//! Tree paths.
//!
//! A *tree path* is relative to the top, with `/` between its parts and none at either end. It is
//! bytes, since neither file names nor percent-decoded URLs need be UTF-8.

use std::path::{Path, PathBuf};

use bstr::ByteVec;

use crate::paths;

/// A tree path's directory and its last part.
pub(crate) fn split_path(path: &[u8]) -> (&[u8], &[u8]) {
    memchr::memrchr(b'/', path).map_or((b"", path), |slash| (&path[..slash], &path[slash + 1..]))
}

/// The tree path of `name` in `directory`.
pub(crate) fn child_path(directory: &[u8], name: &[u8]) -> Vec<u8> {
    if directory.is_empty() { name.to_vec() } else { [directory, b"/", name].concat() }
}

/// The path that opens a tree path from the current directory.
pub(crate) fn os_path(root: &Path, path: &[u8]) -> PathBuf {
    if path.is_empty() { root.to_owned() } else { paths::join(root, path) }
}

/// The tree path of a path that is relative to the top.
pub(super) fn tree_path(relative: &Path) -> Vec<u8> {
    bstr::join("/", relative.iter().map(Vec::from_os_str_lossy))
}
