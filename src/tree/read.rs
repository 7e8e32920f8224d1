//! Reading many files with few system calls and no allocation.
//!
//! With `File::open` and `read_to_end`, a check of the Rust or GTK docs takes 8% to 10% longer.

use std::fs::File;
use std::io::{self, Read, Seek};
use std::path::Path;

use bstr::ByteSlice;
use walkdir::cursor::Dir;

use super::Tree;
use super::index::FileId;
use super::path::{os_path, split_path};
use crate::error::Error;
use crate::limits::{FILE_BYTES, Limit};

/// Reads files of a tree into one buffer, keeping the last directory open.
pub(crate) struct Reader<'t> {
    tree: &'t Tree,
    /// The last file's directory, how many of its files were opened in a row, and its handle.
    directory: &'t [u8],
    opened: usize,
    handle: Option<Dir>,
    buffer: Buffer,
    /// The file that the buffer holds, and its length.
    last: Option<(FileId, usize)>,
    /// It holds the start of a file, or what a compressed one holds.
    extra: Vec<u8>,
}

impl<'t> Reader<'t> {
    pub fn new(tree: &'t Tree) -> Self {
        Self {
            tree,
            directory: b"",
            opened: 0,
            handle: None,
            buffer: Buffer::default(),
            last: None,
            extra: Vec::new(),
        }
    }

    pub fn read(&mut self, file: FileId) -> Result<&[u8], Error> {
        self.last = None;
        match self.open(file).and_then(|opened| self.buffer.fill(opened)) {
            Ok(length) if length <= FILE_BYTES => {
                self.last = Some((file, length));
                Ok(&self.buffer.space()[..length])
            }
            failed => Err(refusal(&self.tree.os_path(file), failed.err())),
        }
    }

    /// Like [`Self::read`], but gives the same bytes again if this is the file that was read last.
    pub fn as_last_read(&mut self, file: FileId) -> Result<&[u8], Error> {
        match self.last {
            Some((last, length)) if last == file => Ok(&self.buffer.space()[..length]),
            _ => self.read(file),
        }
    }

    /// At most `length` bytes from the start of a file, if it can be read.
    pub fn read_start(&mut self, file: FileId, length: usize) -> Option<&[u8]> {
        self.extra.clear();
        self.extra.reserve(length);
        self.open(file).ok()?.take(length as u64).read_to_end(&mut self.extra).ok()?;
        Some(&self.extra)
    }

    /// Like [`Self::read`], but gives what a `.gz` file holds. One that is damaged is given as it is.
    pub fn read_unpacked(&mut self, file: FileId) -> Result<&[u8], Error> {
        #[cfg(feature = "precompressed")]
        if self.tree.path(file).ends_with(b".gz") {
            let path = self.tree.os_path(file);
            match read_whole(Ok(flate2::read::MultiGzDecoder::new(self.read(file)?)), &path) {
                Ok(content) => {
                    self.extra = content;
                    return Ok(&self.extra);
                }
                Err(error @ Error::OverLimit { .. }) => return Err(error),
                Err(_) => {}
            }
        }
        self.read(file)
    }

    fn open(&mut self, file: FileId) -> io::Result<File> {
        /// Many sites have a directory for each page, which would not pay for opening it.
        const OPENED_BY_PATH: usize = 2;
        let (directory, name) = split_path(self.tree.path(file));
        if directory != self.directory {
            (self.directory, self.opened, self.handle) = (directory, 0, None);
        }
        self.opened += 1;
        let handle = match &mut self.handle {
            Some(handle) => handle,
            None if self.opened <= OPENED_BY_PATH => return File::open(self.tree.os_path(file)),
            none => none.insert(Dir::open(os_path(self.tree.root(), directory))?),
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
    match input.and_then(|input| input.take(FILE_BYTES as u64 + 1).read_to_end(&mut bytes)) {
        Ok(length) if length <= FILE_BYTES => Ok(bytes),
        failed => Err(refusal(path, failed.err())),
    }
}

/// Space that starts on a page boundary. Some processors copy from the page cache to such an
/// address at twice the speed.
#[derive(Default)]
struct Buffer {
    bytes: Vec<u8>,
    /// How many files in a row would have fitted in far less.
    small_files: usize,
}

impl Buffer {
    const ALIGNMENT: usize = 4096;
    const HEADROOM: usize = 64 << 10;
    /// More space than this is given back once the large files seem to be over.
    const ORDINARY_SIZE: usize = 1 << 20;
    const PATIENCE: usize = 16;

    fn space(&mut self) -> &mut [u8] {
        let start = self.bytes.as_ptr().addr().wrapping_neg() % Self::ALIGNMENT;
        self.bytes.get_mut(start..).unwrap_or_default()
    }

    /// Reads a file to the start of the space, and returns its length, or one past the limit.
    ///
    /// `read_to_end` would ask for the size first, or else start each file with small reads.
    fn fill(&mut self, mut file: File) -> io::Result<usize> {
        if self.small_files >= Self::PATIENCE && self.bytes.len() > Self::ORDINARY_SIZE {
            *self = Self::default();
        }
        let mut length = 0;
        loop {
            if length == self.space().len() {
                let size =
                    usize::try_from(file.metadata()?.len()).unwrap_or(usize::MAX).max(length);
                if size > FILE_BYTES {
                    return Ok(size);
                }
                // Starting again spares holding the old space and the new at once.
                *self = Self::default();
                self.bytes = vec![0; size + size / 8 + Self::HEADROOM];
                file.rewind()?;
                length = 0;
            }
            match file.read(&mut self.space()[length..]) {
                Ok(0) => break,
                Ok(count) => length += count,
                Err(cause) if cause.kind() == io::ErrorKind::Interrupted => {}
                Err(cause) => return Err(cause),
            }
        }
        self.small_files = if length > Self::ORDINARY_SIZE { 0 } else { self.small_files + 1 };
        Ok(length)
    }
}

fn refusal(path: &Path, cause: Option<io::Error>) -> Error {
    let path = path.to_owned();
    match cause {
        Some(cause) => Error::Read { path, cause },
        None => Error::OverLimit { path, limit: Limit::FileSize },
    }
}
