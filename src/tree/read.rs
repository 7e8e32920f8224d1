//! Reading files, under the limit on their size.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use super::Tree;
use super::index::FileId;
use crate::error::Error;
use crate::limits::{FILE_BYTES, Limit};

/// Reads files of a tree, one after another, into one buffer.
pub(crate) struct Reader<'t> {
    tree: &'t Tree,
    buffer: Vec<u8>,
}

impl<'t> Reader<'t> {
    pub fn new(tree: &'t Tree) -> Self {
        Self { tree, buffer: Vec::new() }
    }

    pub fn read(&mut self, file: FileId) -> Result<&[u8], Error> {
        let path = self.tree.os_path(file);
        match self.fill(&path) {
            Ok(length) if length <= FILE_BYTES => Ok(&self.buffer),
            failed => Err(refusal(&path, failed.err())),
        }
    }

    /// At most `length` bytes from the start of a file, if it can be read.
    pub fn read_start(&mut self, file: FileId, length: usize) -> Option<&[u8]> {
        self.buffer.clear();
        self.buffer.reserve(length);
        let opened = File::open(self.tree.os_path(file)).ok()?;
        opened.take(length as u64).read_to_end(&mut self.buffer).ok()?;
        Some(&self.buffer)
    }

    /// Like [`Self::read`], but gives what a `.gz` file holds. One that is damaged is given as it is.
    pub fn read_unpacked(&mut self, file: FileId) -> Result<&[u8], Error> {
        self.read(file)?;
        #[cfg(feature = "precompressed")]
        if self.tree.path(file).ends_with(b".gz") {
            let unpacker = flate2::read::MultiGzDecoder::new(&self.buffer[..]);
            match read_whole(Ok(unpacker), &self.tree.os_path(file)) {
                Ok(content) => self.buffer = content,
                Err(error @ Error::OverLimit { .. }) => return Err(error),
                Err(_) => {}
            }
        }
        Ok(&self.buffer)
    }

    /// Gives the file's length. If that is past the limit, the file is not read.
    fn fill(&mut self, path: &Path) -> io::Result<usize> {
        /// A buffer larger than this is given back before a far smaller file is read.
        const LARGE: usize = 1 << 20;
        let file = File::open(path)?;
        let size = usize::try_from(file.metadata()?.len()).unwrap_or(usize::MAX);
        if size > FILE_BYTES {
            return Ok(size);
        }
        if size > self.buffer.capacity() || self.buffer.capacity() > LARGE.max(size * 8) {
            // Freeing it first spares holding the old buffer and the new at once.
            self.buffer = Vec::new();
        }
        self.buffer.clear();
        self.buffer.reserve(size);
        file.take(FILE_BYTES as u64 + 1).read_to_end(&mut self.buffer)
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
    match input.and_then(|input| input.take(FILE_BYTES as u64 + 1).read_to_end(&mut bytes)) {
        Ok(length) if length <= FILE_BYTES => Ok(bytes),
        failed => Err(refusal(path, failed.err())),
    }
}

fn refusal(path: &Path, cause: Option<io::Error>) -> Error {
    let path = path.to_owned();
    match cause {
        Some(cause) => Error::Read { path, cause },
        None => Error::OverLimit { path, limit: Limit::FileSize },
    }
}
