//! Reading many files with few system calls and no allocation.

use std::io::{self, Read};
use std::path::Path;

use bstr::ByteSlice;
use walkdir::cursor::Dir;

use super::walk::os_path;
use super::{FileId, Tree, split_path};
use crate::error::Error;
use crate::limits::{FILE_BYTES, Limit};

/// Reads files of a tree into one buffer, keeping the last directory open.
pub(crate) struct Reader<'t> {
    tree: &'t Tree,
    directory: Option<(&'t [u8], Dir)>,
    buffer: Vec<u8>,
}

impl<'t> Reader<'t> {
    pub fn new(tree: &'t Tree) -> Self {
        Self { tree, directory: None, buffer: Vec::new() }
    }

    pub fn read(&mut self, file: FileId) -> Result<&[u8], Error> {
        self.buffer.clear();
        let filled = self.open(file).and_then(|opened| fill(opened, &mut self.buffer));
        match filled {
            Ok(()) if self.buffer.len() <= FILE_BYTES => Ok(&self.buffer),
            failed => Err(refusal(&self.tree.os_path(file), failed.err())),
        }
    }

    fn open(&mut self, file: FileId) -> io::Result<std::fs::File> {
        let (directory, name) = split_path(self.tree.path(file));
        let (_, handle) = match self.directory.take().filter(|(open, _)| *open == directory) {
            Some(open) => self.directory.insert(open),
            None => {
                self.directory.insert((directory, Dir::open(os_path(self.tree.root(), directory))?))
            }
        };
        handle.open_file(name.to_path_lossy())
    }
}

/// Reads a document that stands alone, which errors call `name`.
///
/// # Errors
///
/// If it cannot be read, or is larger than the limit.
pub fn read_document(name: impl AsRef<Path>, input: impl Read) -> Result<Vec<u8>, Error> {
    read_whole(Ok(input), name.as_ref())
}

/// Reads all of `input`, which errors call `path`, under the limit on file size.
pub(crate) fn read_whole(input: io::Result<impl Read>, path: &Path) -> Result<Vec<u8>, Error> {
    let mut bytes = Vec::new();
    match input.and_then(|input| fill(input, &mut bytes)) {
        Ok(()) if bytes.len() <= FILE_BYTES => Ok(bytes),
        failed => Err(refusal(path, failed.err())),
    }
}

/// Reads to the end, or to one byte past the limit. `take` also saves `File`'s `stat` and `seek`.
fn fill(input: impl Read, buffer: &mut Vec<u8>) -> io::Result<()> {
    input.take(FILE_BYTES as u64 + 1).read_to_end(buffer).map(drop)
}

fn refusal(path: &Path, cause: Option<io::Error>) -> Error {
    let path = path.to_owned();
    match cause {
        Some(cause) => Error::Read { path, cause },
        None => Error::OverLimit { path, limit: Limit::FileSize },
    }
}
