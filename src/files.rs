//! Writing files so that none is ever seen half written.

use std::fs;
use std::io::{self, BufWriter};
use std::path::Path;

use crate::error::Error;

/// Starts the name of every temporary file, so that a later run can tell what a killed one left.
pub(crate) const TEMPORARY_PREFIX: &str = ".linkshift-tmp-";

/// Replaces, or creates, the file at `path` by renaming a complete one onto it. It keeps its
/// permissions.
pub(crate) fn replace_file(
    path: &Path,
    write: impl FnOnce(&mut BufWriter<&fs::File>) -> io::Result<()>,
) -> Result<(), Error> {
    let attempt = || {
        let mut builder = tempfile::Builder::new();
        // The usual permissions of a new file, where a temporary one would be private.
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o666));
        let temporary = builder.prefix(TEMPORARY_PREFIX).tempfile_in(parent_of(path))?;
        if let Ok(old) = fs::metadata(path) {
            temporary.as_file().set_permissions(old.permissions())?;
        }
        let mut out = BufWriter::with_capacity(1 << 16, temporary.as_file());
        write(&mut out)?;
        out.into_inner().map_err(io::IntoInnerError::into_error)?;
        temporary.persist(path).map(drop).map_err(|failure| failure.error)
    };
    attempt().map_err(|cause| Error::Write { path: path.to_owned(), cause })
}

pub(crate) fn parent_of(path: &Path) -> &Path {
    path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// The path, with `/`, that opens a file of the tree under `dir` from the current directory.
pub(crate) fn path_from_here(dir: &Path, file: &str) -> String {
    let written = dir.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/");
    match written.strip_prefix("./").unwrap_or(&written).trim_end_matches('/') {
        "" | "." if !dir.has_root() => file.to_owned(),
        written => format!("{written}/{file}"),
    }
}
