//! The limits past which input is refused. All are far above real use.

/// A limit on input. Past one, the file is refused and the run is not to be trusted.
#[derive(Clone, Copy, Debug, Eq, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Limit {
    /// The size of a file that is read for links.
    #[error("it is larger than the limit of {} MiB", FILE_BYTES >> 20)]
    FileSize,
    /// The length of one link. `data:` URLs are exempt.
    #[error("a link is longer than the limit of {} MiB", LINK_BYTES >> 20)]
    LinkLength,
    /// The paths that symbolic links to directories add to a tree.
    #[error("symbolic links add more paths to the tree than the limit of {SYMLINKED_PATHS}")]
    SymlinkedPaths,
}

pub(crate) const FILE_BYTES: usize = 256 << 20;
pub(crate) const LINK_BYTES: usize = 2 << 20;
pub(crate) const SYMLINKED_PATHS: usize = 1_000_000;
