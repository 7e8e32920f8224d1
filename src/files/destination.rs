//! Whether a file that the user names for a result may be replaced.

use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};

use encoding_rs::UTF_8;

use crate::error::{DestinationError, Error};
use crate::paths::is_device;

/// Returns the file that a result at `path` replaces, if nothing else would be lost by that.
///
/// `is_earlier_result` is given the start of an existing file, after any marker of a merge conflict,
/// since a file that a merge has damaged must be possible to write again. If it says no, and the file
/// is not empty, the error is `refusal`.
pub(crate) fn replaceable(
    path: &Path,
    is_earlier_result: impl FnOnce(&str) -> bool,
    refusal: DestinationError,
) -> Result<PathBuf, Error> {
    let refuse = |cause| Err(Error::Destination { path: path.to_owned(), cause });
    let failure = |cause| Error::Write { path: path.to_owned(), cause };
    if is_device(path) {
        return refuse(DestinationError::NotAFile);
    }
    if path.symlink_metadata().is_err() {
        return Ok(path.to_owned());
    }
    if !path.is_file() {
        return refuse(DestinationError::NotAFile);
    }
    let mut start = Vec::new();
    File::open(path).and_then(|file| file.take(256).read_to_end(&mut start)).map_err(failure)?;
    let (text, ..) = UTF_8.decode(&start);
    let line = text.lines().find(|line| !line.starts_with("<<<<<<<")).unwrap_or_default();
    if !start.is_empty() && !is_earlier_result(line) {
        return refuse(refusal);
    }
    if path.is_symlink() { fs::canonicalize(path).map_err(failure) } else { Ok(path.to_owned()) }
}
