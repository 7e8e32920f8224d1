//! What a rewrite changed, what it left, and why.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use crate::browser_options::BrowserSummary;
use crate::check::{Finding, Severity};
use crate::error::Guess;

/// The result of a rewrite. Its `Display` is the summary that the command prints.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct RewriteSummary {
    /// The directory that was read, as it was given.
    pub dir: PathBuf,
    /// The addresses that the rewrite went by, in words.
    pub addresses: String,
    /// Whether the changes were only shown.
    pub is_preview: bool,
    /// The files that changed, precompressed copies included.
    pub files_changed: usize,
    /// The links that changed.
    pub links_changed: usize,
    /// How often each thing worth noting occurred.
    pub counts: BTreeMap<Note, usize>,
    /// The occurrences that need a look, in the order of file and position.
    pub remarks: Vec<Remark>,
    /// What else the reader should know.
    pub advice: Vec<String>,
    /// What would have to be given for the fixes that are [`Note::RestsOnGuess`].
    pub guess: Option<Guess>,
    /// What a browser was shown, if one was used.
    pub browser: Option<BrowserSummary>,
    /// What the browser found to be worse after the rewrite than before it.
    pub browser_findings: Vec<Finding>,
    left_links_behind: bool,
}

/// One place that needs a look.
#[derive(Clone, Debug, Eq, Ord, PartialEq, PartialOrd)]
#[non_exhaustive]
pub struct Remark {
    /// The file, from the top of the tree.
    pub file: Arc<str>,
    /// The line before the rewrite, from 1.
    pub line: u32,
    /// The column before the rewrite, in characters, from 1.
    pub column: u32,
    /// What is there.
    pub note: Note,
    /// The link or text, as it was.
    pub link: String,
}

/// Something worth noting about a link or a file, the gravest first.
#[derive(Clone, Copy, Debug, Eq, Ord, PartialEq, PartialOrd)]
#[non_exhaustive]
pub enum Note {
    /// No text keeps the link's URL, or none can be written there. It is left, and the run fails.
    CannotBeKept,
    /// The link must change, but is not valid in the file's encoding. It is left, and the run fails.
    Undecodable,
    /// The link must have its page's origin, but its target stays behind. It is left, and the run
    /// fails.
    NeedsSameOrigin,
    /// The link's target stays behind on an origin that must now allow it by CORS. The run fails.
    NeedsCors,
    /// The link's target stays behind on an origin that a Content Security Policy allowed only as
    /// `'self'`. The run fails.
    BlockedByPolicy,
    /// Browsers do not load the link's target into a page that is opened from disk. The run fails.
    BlockedOnDisk,
    /// The link loads over `http:` into a page that moves to `https:`. The run fails.
    MixedContent,
    /// The link left the site, but leads into it at the new base URL, and breaks there. The run
    /// fails.
    CoveredByNewAddress,
    /// A hash is of something that changes, and cannot be updated. The run fails.
    StaleHash,
    /// A Content Security Policy allows the site's files only at the old URL. The run fails.
    StalePolicy,
    /// A file of redirect rules was not rewritten, and a target in it leads nowhere after the move.
    /// The run fails.
    BrokenRule,
    /// A framework has compiled the old base path into a script. The run fails.
    FrameworkBase,
    /// A script names a file by its path from the root, and will miss it. The run fails.
    PathInScript,
    /// The link goes through a redirect rule whose source or pattern names the old address. The run
    /// fails.
    RuleLeftBehind,
    /// The file is malformed here, so later links may be missed. Under a move the run fails.
    Malformed,
    /// The file needs a change, but is a symbolic link out of the tree. Under a move the run fails.
    OutsideTheTree,
    /// The link was not fixed, since the fix holds only if a guess is right.
    RestsOnGuess,
    /// The refresh was not fixed, since it would then lead back to its own page.
    WouldLoop,
    /// The target of a redirect rule was not fixed. To a host, an absolute one is a proxy or a
    /// change of domain.
    AbsoluteRuleTarget,
    /// A script or its data name a part of the site at the old address, and may build links from it.
    InScript,
    /// A script does not parse, so its links are left.
    UnparsedScript,
    /// The file still holds the old address, in a place that is no link. This is the first such place.
    Leftover,
    /// The link leads to no file, and was rewritten like any other.
    MissingTarget,
    /// The page is served at several depths, so the link was not made path-relative.
    ServedAtSeveralDepths,
    /// The link reaches the tree over the other protocol, which only an absolute link can do.
    OtherProtocol,
    /// The link is not a URL.
    Unparsable,
    /// A compressed file beside one that changed holds something else, and was left.
    NotACopy,
    /// A precompressed copy would change, but a diff cannot show that.
    CopyNotShown,
    /// The link leads to another host, or to the rest of this one by its full URL.
    External,
    /// The link is a `mailto:`, `data:` or similar URL.
    Opaque,
    /// The link is `#x`, or empty.
    SameDocument,
    /// The link, or its base, depends on a placeholder such as `{{ url }}`.
    Placeholder,
    /// The link is metadata that must stay absolute, or that keeps naming the old address.
    Metadata,
    /// The link matches a pattern to keep.
    Kept,
    /// The hash of a file, as in `integrity`, was updated.
    HashUpdated,
    /// A Content Security Policy's hash of inline code was updated.
    PolicyUpdated,
    /// A precompressed copy was updated.
    CopyUpdated,
    /// The old address was replaced in a script.
    ReplacedInScript,
}

impl Note {
    /// Whether each occurrence is a [`Remark`], and not only counted.
    pub(crate) fn needs_a_look(self) -> bool {
        self < Self::External || self == Self::ReplacedInScript
    }

    /// Whether it stands for something that no longer works, with or without a move.
    pub(crate) fn is_failure(self) -> bool {
        self < Self::RuleLeftBehind
    }
}

impl RewriteSummary {
    /// Whether every link is known to resolve as it did.
    pub fn kept_every_link(&self) -> bool {
        !self.counts.keys().any(|note| note.is_failure()) && !self.left_links_behind
    }

    /// Whether [every link is kept](Self::kept_every_link), and no browser found a new error.
    pub fn passed(&self) -> bool {
        self.kept_every_link()
            && self.browser_findings.iter().all(|finding| finding.severity() != Severity::Error)
    }

    /// Whether a script may have stopped working, though the evidence is too weak to fail the run.
    pub fn has_warnings(&self) -> bool {
        [Note::InScript, Note::UnparsedScript].iter().any(|note| self.counts.contains_key(note))
    }

    /// Gives each remark the note that `revise` returns, or drops it.
    pub(super) fn revise_remarks(&mut self, revise: impl Fn(&Remark) -> Option<Note>) {
        self.remarks.retain_mut(|remark| {
            let note = revise(remark);
            *self.counts.entry(remark.note).or_insert(1) -= 1;
            if let Some(note) = note {
                *self.counts.entry(note).or_default() += 1;
                remark.note = note;
            }
            note.is_some()
        });
        self.counts.retain(|_, count| *count > 0);
    }

    pub(super) fn count(&mut self, note: Note, times: usize) {
        if times > 0 {
            *self.counts.entry(note).or_default() += times;
        }
    }

    pub(super) fn remark_on_file(&mut self, file: &str, note: Note) {
        self.count(note, 1);
        self.remarks.push(Remark {
            file: file.into(),
            line: 1,
            column: 1,
            note,
            link: String::new(),
        });
    }

    pub(super) fn absorb_notes(&mut self, other: Self) {
        other.counts.into_iter().for_each(|(note, times)| self.count(note, times));
        self.remarks.extend(other.remarks);
    }

    pub(super) fn conclude(&mut self, is_move: bool) {
        self.remarks.sort();
        self.left_links_behind = is_move
            && [Note::RuleLeftBehind, Note::Malformed, Note::OutsideTheTree]
                .iter()
                .any(|note| self.counts.contains_key(note));
    }
}
