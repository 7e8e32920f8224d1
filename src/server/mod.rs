//! What a static host answers for a URL.

use std::path::PathBuf;

use percent_encoding::percent_decode_str;
use url::Url;

use crate::error::Error;
use crate::extract::Document;
use crate::resolve::Address;
use crate::tree::{Entry, FileId, Tree, child_path};

/// How a server maps URLs to files.
#[derive(Clone, Debug, Default, PartialEq, serde::Deserialize)]
pub struct Profile {}

impl Profile {
    /// The names of the built-in profiles.
    pub fn names() -> impl Iterator<Item = &'static str> {
        ["plain"].into_iter()
    }

    /// The name that messages use.
    pub fn name(&self) -> &str {
        "plain"
    }

    /// Reads the host's `netlify.toml` or `vercel.json` from `path`, not from the top of the tree.
    pub fn with_config_file(self, _path: PathBuf) -> Self {
        self
    }

    /// Whether pages are opened from disk, with no server.
    pub(crate) fn is_disk(&self) -> bool {
        false
    }
}

impl std::str::FromStr for Profile {
    type Err = Error;

    fn from_str(_name: &str) -> Result<Self, Error> {
        Ok(Self {})
    }
}

/// A tree, served at an address by a kind of server.
pub(crate) struct Server<'t> {
    tree: &'t Tree,
    address: Address,
    profile: Profile,
}

/// How a request ends.
pub(crate) struct Answer {
    pub outcome: Outcome,
    /// The last URL asked for, if there was a redirect. It has a fragment only if a redirect set
    /// one, which then replaces the link's own.
    pub redirected_to: Option<Url>,
    /// The behaviour of the host that the outcome rests on, if that is not verified.
    pub doubt: Option<&'static str>,
}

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
pub(crate) struct Miss {
    /// The tree path that was last looked for, with a final `/` if the URL had one.
    pub path: Vec<u8>,
    pub reason: MissReason,
}

pub(crate) enum MissReason {
    NoFile,
    DanglingSymlink,
    NoIndex,
    /// The file is in the tree, but the host leaves it out. The text says why, as a clause.
    Unpublished(&'static str),
    /// The request would succeed with this tree path, which differs in case or normalisation.
    OtherCase(Vec<u8>),
}

/// A file of redirect rules that a server reads.
pub(crate) struct RuleFile {
    /// What findings call it: its path from the top of the tree.
    pub name: String,
    /// `None` if it lies outside the tree.
    pub file: Option<FileId>,
    pub bytes: Vec<u8>,
}

impl RuleFile {
    /// The rule targets in `text`, which is this file's or a rewritten form of it, as links, and
    /// the rules that the host drops or that cannot be judged offline, as `malformed`.
    pub fn extract<'a>(&self, _text: &'a str) -> Document<'a> {
        Document::default()
    }
}

impl<'t> Server<'t> {
    /// Rule files that cannot be read are added to `errors`.
    pub fn new(
        tree: &'t Tree,
        address: Address,
        profile: Profile,
        _errors: &mut Vec<Error>,
    ) -> Self {
        Self { tree, address, profile }
    }

    pub fn address(&self) -> &Address {
        &self.address
    }

    pub fn profile(&self) -> &Profile {
        &self.profile
    }

    pub fn rule_files(&self) -> &[RuleFile] {
        &[]
    }

    /// Follows a request for `url`, whose fragment is ignored, to its end.
    pub fn answer(&self, url: &Url) -> Answer {
        let answer = |outcome| Answer { outcome, redirected_to: None, doubt: None };
        let Some(rest) = self.address.path_in_tree(url) else { return answer(Outcome::Elsewhere) };
        let path: Vec<u8> = percent_decode_str(rest.trim_matches('/')).collect();
        let missing = |reason| Outcome::Missing(Miss { path: path.clone(), reason });
        answer(match self.tree.get(&path) {
            Some(Entry::File(file)) => Outcome::File(file),
            Some(Entry::Directory) => match self.tree.file(&child_path(&path, b"index.html")) {
                Some(file) => Outcome::File(file),
                None => missing(MissReason::NoIndex),
            },
            Some(Entry::DanglingSymlink) => missing(MissReason::DanglingSymlink),
            None => missing(MissReason::NoFile),
        })
    }

    /// The URL that a file ends up at when it is asked for by its plainest one.
    pub fn url_of(&self, file: FileId) -> Url {
        let path = self.tree.path(file);
        self.address.url_of(path.strip_suffix(b"index.html").unwrap_or(path))
    }

    /// Whether the host publishes this file at all.
    pub fn publishes(&self, _file: FileId) -> bool {
        true
    }

    /// Why `other` finds a file for `other_url` where this server does not find it for `url`:
    /// "github-pages adds .html; s3 does not".
    pub fn difference(&self, _url: &Url, _other: &Server<'_>, _other_url: &Url) -> Option<String> {
        None
    }
}
