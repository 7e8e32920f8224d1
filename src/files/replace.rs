//! Replacing a file so that it is never seen half written, and nobody else's edit is lost.

use std::fs;
use std::io::{self, BufWriter, Write};
use std::path::Path;
use std::time::SystemTime;

use super::attributes::copy_attributes;
use super::path::parent_of;
use crate::error::Error;
use crate::paths::verbatim;

/// Starts the name of every temporary file, so that a later run can tell what a killed one left.
pub(crate) const TEMPORARY_PREFIX: &str = ".linkshift-tmp-";

/// What the file system says of a file, which differs after an edit of it.
#[derive(Eq, PartialEq)]
pub(crate) struct FileVersion {
    length: u64,
    modified: Option<SystemTime>,
    /// An editor may save by a rename.
    #[cfg(unix)]
    inode: u64,
}

impl FileVersion {
    /// Returns `None` if there is no such file.
    pub fn of(path: &Path) -> Option<Self> {
        #[cfg(unix)]
        use std::os::unix::fs::MetadataExt;

        let metadata = fs::symlink_metadata(path).ok()?;
        Some(Self {
            length: metadata.len(),
            modified: metadata.modified().ok(),
            #[cfg(unix)]
            inode: metadata.ino(),
        })
    }
}

/// Replaces, or creates, the file at `path` by renaming a complete one onto it. It keeps its
/// owner, group, permissions and extended attributes.
pub(crate) fn replace_file(
    path: &Path,
    write: impl FnOnce(&mut BufWriter<&fs::File>) -> io::Result<()>,
) -> Result<(), Error> {
    let replacement = prepare(path, write).map_err(|cause| failure(path, cause))?;
    replacement.persist(verbatim(path)).map_err(|error| failure(path, error.error))
}

/// Like [`replace_file`], but leaves a file that is no longer at `version`.
pub(crate) fn replace_unchanged(
    path: &Path,
    version: Option<&FileVersion>,
    write: impl FnOnce(&mut BufWriter<&fs::File>) -> io::Result<()>,
) -> Result<(), Error> {
    let replacement = prepare(path, write).map_err(|cause| failure(path, cause))?;
    // No system renames on a condition, so this is the last thing before the rename.
    if version.is_none() || FileVersion::of(path).as_ref() != version {
        return Err(Error::ChangedMeanwhile(path.to_owned()));
    }
    replacement.persist(verbatim(path)).map_err(|error| failure(path, error.error))
}

/// Creates a file, and the directories above it. It fails if anything is at `path`.
pub(crate) fn create_file(path: &Path, content: &[u8]) -> Result<(), Error> {
    let file = fs::create_dir_all(parent_of(path))
        .and_then(|()| prepare(path, |out| out.write_all(content)))
        .map_err(|cause| failure(path, cause))?;
    file.persist_noclobber(verbatim(path)).map_err(|error| failure(path, error.error))
}

/// Writes the new file beside `path`.
fn prepare(
    path: &Path,
    write: impl FnOnce(&mut BufWriter<&fs::File>) -> io::Result<()>,
) -> io::Result<tempfile::TempPath> {
    let is_new = !path.exists();
    // Windows would refuse the rename, and say only that access is denied.
    if cfg!(windows) && !is_new && fs::metadata(path)?.permissions().readonly() {
        return Err(io::Error::new(io::ErrorKind::PermissionDenied, "the file is read-only"));
    }
    let mut builder = tempfile::Builder::new();
    if is_new {
        // A temporary file would be private, so ask for the usual permissions.
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o666));
    }
    let temporary = builder.prefix(TEMPORARY_PREFIX).tempfile_in(parent_of(&verbatim(path)))?;
    if !is_new {
        copy_attributes(path, temporary.path())??;
    }
    let mut out = BufWriter::with_capacity(1 << 16, temporary.as_file());
    write(&mut out)?;
    out.into_inner().map_err(io::IntoInnerError::into_error)?;
    Ok(temporary.into_temp_path())
}

fn failure(path: &Path, cause: io::Error) -> Error {
    Error::Write { path: path.to_owned(), cause }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_edit_made_while_the_replacement_is_written_is_kept() {
        let edits: [fn(&Path) -> io::Result<()>; 3] = [
            |page| fs::write(page, "a longer text"),
            |page| {
                let saved = page.with_extension("swp");
                fs::write(&saved, "new").and_then(|()| fs::rename(saved, page))
            },
            |page| fs::remove_file(page),
        ];
        for (edit, expected) in edits.into_iter().zip([Some("a longer text"), Some("new"), None]) {
            let dir = tempfile::tempdir().unwrap();
            let page = dir.path().join("a.html");
            fs::write(&page, "old").unwrap();
            let version = FileVersion::of(&page);
            let result = replace_unchanged(&page, version.as_ref(), |out| {
                out.write_all(b"rewritten").and_then(|()| edit(&page))
            });
            assert!(matches!(result, Err(Error::ChangedMeanwhile(_))), "{result:?}");
            assert_eq!(fs::read_to_string(&page).ok().as_deref(), expected);
            assert_eq!(fs::read_dir(&dir).unwrap().count(), usize::from(expected.is_some()));
        }
    }
}
