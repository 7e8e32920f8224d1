//! Paths on disk.

use std::path::Path;

use crate::paths::display_path;

pub(crate) fn parent_of(path: &Path) -> &Path {
    path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// The path, with `/`, that opens a file of the tree under `dir` from the current directory.
pub(crate) fn path_from_here(dir: &Path, file: &str) -> String {
    let written = display_path(dir);
    match written.strip_prefix("./").unwrap_or(&written).trim_end_matches('/') {
        "" | "." if !dir.has_root() => file.to_owned(),
        written => format!("{written}/{file}"),
    }
}
