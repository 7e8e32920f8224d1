//! How a request ends.

use url::Url;

use crate::tree::FileId;

/// Browsers follow this many redirects, and no more.
pub(super) const MOST_REDIRECTS: usize = 20;

/// How a request ends.
#[derive(Debug)]
pub(crate) struct Answer {
    pub outcome: Outcome,
    /// The last URL asked for, if there was a redirect. It has a fragment only if a redirect set
    /// one, which then replaces the link's own.
    pub redirected_to: Option<Url>,
    /// The behaviour of the host that the outcome rests on, if that is not verified.
    pub unverified: Option<&'static str>,
}

#[derive(Debug, Eq, PartialEq)]
pub(crate) enum Outcome {
    File(FileId),
    /// A catch-all rule or a host's own fallback answers with this file, as it would for any path.
    Fallback(FileId),
    /// A redirect or proxy rule leads out of the tree, or a rule that cannot be judged offline
    /// may answer.
    Elsewhere,
    Missing(Miss),
    Loop,
}

/// Why a server has nothing at a URL.
#[derive(Debug, Eq, PartialEq)]
pub(crate) struct Miss {
    /// The tree path that was last looked for, with a final `/` if the URL had one.
    pub path: Vec<u8>,
    pub reason: MissReason,
}

#[derive(Debug, Eq, PartialEq)]
pub(crate) enum MissReason {
    NoFile,
    DanglingSymlink,
    NoIndex,
    /// The file is in the tree, but the host leaves it out. The text says why, as a clause.
    Unpublished(&'static str),
    /// The request would succeed with this tree path, which differs in case or normalisation.
    OtherCase(Vec<u8>),
}

impl Outcome {
    pub(super) fn is_failure(&self) -> bool {
        matches!(self, Self::Missing(_) | Self::Loop)
    }
}
