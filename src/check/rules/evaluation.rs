//! What the rules make of one reference.

use std::sync::Arc;

use smallvec::SmallVec;
use url::Url;

use crate::check::model::Problem;
use crate::tree::FileId;

/// All that can be said of a reference without its fragment, or the contents of other files.
#[derive(Debug, Default)]
pub(in crate::check) struct Evaluation {
    pub target: Target,
    /// The URL now, if the reference parses.
    pub url: Option<Url>,
    pub problems: Vec<Arc<Problem>>,
    /// Each file that must have the link's fragment.
    pub destinations: SmallVec<[Destination; 1]>,
    /// The file of a mounted build that must have the link's fragment.
    pub mounted: Option<MountedFile>,
    pub alternate: Option<Arc<AlternateUrl>>,
    /// Whether another host is to be asked about the link.
    pub needs_request: bool,
    /// Whether a problem quotes a relative link, and so holds only in the directory of its base.
    pub depends_on_directory: bool,
}

impl Evaluation {
    /// Whether the target is all that there is to know: the link works if that has its fragment.
    pub fn is_clean(&self) -> bool {
        // Every field is named, so that a new one cannot be lost in the cache.
        let Self {
            target,
            url: _,
            problems,
            destinations,
            mounted,
            alternate,
            needs_request,
            depends_on_directory: _,
        } = self;
        problems.is_empty()
            && destinations[..] == *target.file().map(Destination::current).as_slice()
            && mounted.is_none()
            && alternate.is_none()
            && !needs_request
    }
}

/// Where a reference leads now.
#[derive(Clone, Copy, Debug, Default, Eq, PartialEq)]
pub(in crate::check) enum Target {
    File(FileId),
    /// A redirect takes it out of the site.
    RedirectedOut,
    /// A mounted build answers it.
    Mounted,
    External,
    /// It is opaque, is broken, or needs no file.
    #[default]
    Nothing,
}

impl Target {
    pub fn file(self) -> Option<FileId> {
        if let Self::File(file) = self { Some(file) } else { None }
    }
}

/// The file in which a request ends under one deployment.
#[derive(Clone, Debug, Eq, PartialEq)]
pub(in crate::check) struct Destination {
    pub deployment: usize,
    pub file: FileId,
    /// The fragment that a redirect sets in place of the link's own.
    pub fragment: Option<String>,
}

impl Destination {
    pub fn current(file: FileId) -> Self {
        Self { deployment: 0, file, fragment: None }
    }
}

/// A file of the mounted build with this number.
#[derive(Clone, Copy, Debug)]
pub(in crate::check) struct MountedFile {
    pub mount: usize,
    pub file: FileId,
}

/// A URL in another directory than its own at which a link opens a page or style sheet.
#[derive(Debug, Eq, Hash, Ord, PartialEq, PartialOrd)]
pub(in crate::check) struct AlternateUrl {
    pub file: FileId,
    /// There is one URL for each deployment.
    pub urls: Vec<Url>,
}
