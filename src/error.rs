//! What stops a run, or leaves it not to be trusted.

use std::io;
use std::path::PathBuf;

use crate::limits::Limit;

/// Why a job, or its work on one file, could not be done.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A file or directory could not be read.
    #[error("{}: cannot read: {cause}", path.display())]
    Read {
        /// The file or directory.
        path: PathBuf,
        /// What the system said.
        cause: io::Error,
    },
    /// A file or directory could not be written.
    #[error("{}: cannot write: {cause}", path.display())]
    Write {
        /// The file or directory.
        path: PathBuf,
        /// What the system said.
        cause: io::Error,
    },
    /// A file is past one of the stated limits.
    #[error("{}: refused: {limit}", path.display())]
    OverLimit {
        /// The file.
        path: PathBuf,
        /// The limit that it passes.
        limit: Limit,
    },
    /// A file is not in the format that it should be in.
    #[error("{}:{line}: {cause}", path.display())]
    Malformed {
        /// The file.
        path: PathBuf,
        /// The line at fault, from 1.
        line: u32,
        /// What is wrong there.
        cause: String,
    },
    /// The directory holds no HTML page, so a pass would mean nothing.
    #[error("{}: no HTML page found; name the directory that holds the built site", .0.display())]
    NoPages(PathBuf),
    /// The files are laid out so that the job cannot be done safely. Nothing has been written.
    #[error("{}: {cause}", path.display())]
    Unsafe {
        /// The file that stands in the way.
        path: PathBuf,
        /// Why, and the remedy.
        cause: String,
    },
    /// The options cannot work. The text gives the remedy.
    #[error("{0}")]
    Usage(String),
}
