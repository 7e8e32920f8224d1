//! What a check finds.

use std::borrow::Cow;
use std::cmp::Ordering;
use std::sync::{Arc, OnceLock};

use url::Url;

use super::problem::Problem;
use super::rule::{Rule, Severity};
use crate::extract::{Holder, Link, Purpose, Role, Span};
use crate::position::{Position, SourceLine};
use crate::resolve::{Address, Form, parsed_fragment};
use crate::site::fragment::anchor_name;
use crate::tree::FileId;

/// A file that findings stand in.
#[derive(Debug, Eq, Ord, PartialEq, PartialOrd)]
pub(in crate::check) struct FileRef {
    /// `None` for a host's configuration that lies outside the tree.
    pub id: Option<FileId>,
    pub name: String,
    /// For a file of an earlier release, the path from the current directory that shows it.
    pub in_previous: Option<String>,
}

impl FileRef {
    pub fn new(id: Option<FileId>, name: impl Into<String>) -> Arc<Self> {
        Arc::new(Self { id, name: name.into(), in_previous: None })
    }
}

/// Where a link stands in its file, and what it is for.
#[derive(Clone, Copy, Debug)]
pub(in crate::check) struct Place {
    pub span: Span,
    pub holder: &'static Holder,
    pub purpose: Purpose,
}

impl From<&Link<'_>> for Place {
    fn from(&Link { span, holder, purpose, .. }: &Link<'_>) -> Self {
        Self { span, holder, purpose }
    }
}

/// One occurrence of a link that is broken, will break, or is fragile.
#[derive(Clone, Debug)]
pub struct Finding {
    pub(in crate::check) file: Arc<FileRef>,
    /// Where the link starts in the file's decoded text.
    pub(in crate::check) offset: u32,
    pub(in crate::check) position: Position,
    /// A finding about a whole file has no holder and no purpose.
    pub(in crate::check) holder: Option<&'static Holder>,
    pub(in crate::check) purpose: Option<Purpose>,
    /// Whether no browser asks for the link, or for the file that it stands in.
    pub(in crate::check) is_unrequested: bool,
    pub(in crate::check) severity: Severity,
    pub(in crate::check) problem: Arc<Problem>,
    /// What follows the `#` that the problem's reference ends in.
    pub(in crate::check) fragment: Box<str>,
    pub(in crate::check) source: Option<Arc<SourceLine>>,
    /// The message with the anchor in it, once that has been asked for.
    pub(in crate::check) message: OnceLock<Box<str>>,
}

impl Finding {
    /// Its position is the top of the file until it is located.
    pub(in crate::check) fn new(
        file: &Arc<FileRef>,
        offset: u32,
        problem: Arc<Problem>,
        fragment: &str,
    ) -> Self {
        Self {
            file: Arc::clone(file),
            offset,
            position: Position { line: 1, column: 1 },
            holder: None,
            purpose: None,
            is_unrequested: false,
            severity: problem.severity,
            problem,
            fragment: fragment.into(),
            source: None,
            message: OnceLock::new(),
        }
    }

    /// A finding about the link at `place`.
    pub(in crate::check) fn at(
        file: &Arc<FileRef>,
        place: Place,
        problem: Arc<Problem>,
        fragment: &str,
    ) -> Self {
        Self {
            holder: Some(place.holder),
            purpose: Some(place.purpose),
            ..Self::new(file, place.span.start, problem, fragment)
        }
    }

    /// The rule that found it.
    pub fn rule(&self) -> Rule {
        self.problem.rule
    }

    /// Its severity, after the user's settings.
    pub fn severity(&self) -> Severity {
        self.severity
    }

    /// The file that holds the link, from the top of the tree, with `/`.
    pub fn file(&self) -> &str {
        &self.file.name
    }

    pub(crate) fn is_in_same_file(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.file, &other.file) || self.file() == other.file()
    }

    /// For a finding about an earlier release, the path of the page or the list that its line and
    /// column are in.
    pub(crate) fn path_in_previous(&self) -> Option<&str> {
        self.file.in_previous.as_deref()
    }

    /// The line of the link's first character, from 1.
    pub fn line(&self) -> u32 {
        self.position.line
    }

    /// The column of the link's first character, in characters, from 1.
    pub fn column(&self) -> u32 {
        self.position.column
    }

    /// The element that holds the link. Outside markup it is the nearest thing, such as `@import`.
    pub fn element(&self) -> Option<&'static str> {
        self.holder?.element
    }

    /// The attribute that holds the link.
    pub fn attribute(&self) -> Option<&'static str> {
        self.holder?.attribute
    }

    /// Whether readers follow or load the link, as they do not with metadata.
    pub(crate) fn is_met_by_readers(&self) -> bool {
        // Other links resolve against a base or a prefix, and readers choose a version from a menu.
        let is_metadata = self.purpose.is_some_and(|purpose| {
            purpose.role() == Role::Metadata
                && !matches!(purpose, Purpose::Base | Purpose::Prefix | Purpose::Version)
        });
        !is_metadata && !self.is_unrequested
    }

    /// The reference as written, with character references and escapes decoded.
    pub fn link(&self) -> Cow<'_, str> {
        extended(&self.problem.link, &self.fragment)
    }

    /// What the link resolves to now, from `/` on where the origin is unnamed.
    pub fn resolved(&self) -> Option<Cow<'_, str>> {
        self.show(self.problem.url.as_ref())
    }

    /// The address of the move that causes the finding, or `None` for one in place.
    pub fn move_to(&self) -> Option<&str> {
        self.problem.moved.as_ref().map(|moved| &*moved.to)
    }

    /// What the link resolves to after that move.
    pub fn resolved_after_move(&self) -> Option<Cow<'_, str>> {
        self.show(self.problem.url_after_move.as_ref())
    }

    /// The cause. Findings that have one cause have one message.
    pub fn message(&self) -> &str {
        match self.problem.anchor_at {
            None => &self.problem.message,
            Some(_) => self.message.get_or_init(|| self.cause(&mut String::new()).into()),
        }
    }

    /// The message, for a caller that does not need it kept and lends a buffer for it.
    pub(crate) fn cause<'a>(&'a self, buffer: &'a mut String) -> &'a str {
        let message = &self.problem.message;
        let Some(at) = self.problem.anchor_at else { return message };
        buffer.clear();
        buffer.extend([&message[..at], &anchor_name(&self.fragment), &message[at..]]);
        buffer
    }

    /// The cause that the finding has in common with findings of other messages, if it has one,
    /// and how many different messages it takes to show.
    pub(crate) fn shared_cause(&self) -> Option<(String, usize)> {
        let cause = self.problem.shared_cause.as_ref()?;
        let added = self.problem.message.get(cause.replaces..)?;
        Some(([&cause.text, added].concat(), cause.fewest))
    }

    /// What to write instead, where one candidate is clearly best.
    pub fn suggestion(&self) -> Option<Cow<'_, str>> {
        let kept = if self.rule() == Rule::MissingAnchor { "" } else { &self.fragment };
        Some(extended(self.problem.suggestion.as_ref()?, kept))
    }

    /// For `pinned-in-script`, the framework whose compiled base path is the evidence.
    pub fn framework(&self) -> Option<&'static str> {
        self.problem.framework.map(|framework| framework.name)
    }

    /// Whether the suggestion is only a guess at what the author meant.
    pub fn is_guess(&self) -> bool {
        self.problem.suggestion.is_some()
            && match self.rule() {
                Rule::MissingAnchor | Rule::MalformedLink => true,
                Rule::MissingTarget => self.move_to().is_none(),
                _ => false,
            }
    }

    /// Whether the suggestion is certain, so that [`fix`](crate::fix) applies it.
    pub fn is_fixable(&self) -> bool {
        self.problem.suggestion.as_deref().is_some_and(|suggestion| match self.rule() {
            Rule::CaseMismatch | Rule::MissingPrefix => true,
            // One that names the new prefix would break the link until the move.
            Rule::PinnedOrigin => {
                self.move_to().is_none() || Form::of(suggestion) == Form::PathRelative
            }
            _ => false,
        })
    }

    /// Where the link was written, if sources were given and the match is sure.
    pub fn source(&self) -> Option<&SourceLine> {
        self.source.as_deref()
    }

    /// Where the link starts in the file's decoded text.
    pub(crate) fn offset(&self) -> u32 {
        self.offset
    }

    /// The page of the site that the link reaches, if the finding is that it lacks the link's anchor.
    #[cfg(feature = "browser")]
    pub(in crate::check) fn page_without_anchor(&self) -> Option<FileId> {
        self.problem.anchor_at.and(self.problem.target)
    }

    /// The URL with its fragment.
    pub(in crate::check) fn url(&self) -> Option<Cow<'_, Url>> {
        let mut url = Cow::Borrowed(self.problem.url.as_ref()?);
        if !self.fragment.is_empty() {
            url.to_mut().set_fragment(Some(&self.fragment));
        }
        Some(url)
    }

    fn show<'a>(&self, url: Option<&'a Url>) -> Option<Cow<'a, str>> {
        Some(extended(Address::show(url?), &parsed_fragment(&self.fragment)))
    }

    fn is_at_same_link(&self, other: &Self) -> bool {
        self.offset == other.offset
            && self.file == other.file
            && self.is_about_file() == other.is_about_file()
    }

    /// Such a finding may share its place with a link, and does not compete with the link's.
    pub(in crate::check) fn is_about_file(&self) -> bool {
        matches!(self.rule(), Rule::MalformedFile | Rule::UncheckedRedirect | Rule::Orphan)
    }
}

fn extended<'a>(head: &'a str, tail: &str) -> Cow<'a, str> {
    if tail.is_empty() { head.into() } else { [head, tail].concat().into() }
}

/// Sorts findings by file and position, and keeps for each link its best one in place and for
/// each move. An error in place stands alone; a move's finding replaces a warning in place.
pub(in crate::check) fn sort_and_dedup(findings: &mut Vec<Finding>) {
    let rank = |finding: &Finding| {
        let order = finding.problem.deployment();
        (finding.offset, finding.is_about_file(), order, finding.severity, finding.rule())
    };
    let compare = |a: &Finding, b: &Finding| {
        let by_file =
            if Arc::ptr_eq(&a.file, &b.file) { Ordering::Equal } else { a.file.cmp(&b.file) };
        by_file.then_with(|| rank(a).cmp(&rank(b)))
    };
    // Findings are mostly in order, and sorting would first allocate space for half of them.
    if !findings.is_sorted_by(|a, b| compare(a, b).is_le()) {
        findings.sort_by(compare);
    }
    findings.dedup_by(|later, kept| {
        if !later.is_at_same_link(kept) {
            return false;
        }
        if later.problem.moved == kept.problem.moved {
            return true;
        }
        if kept.problem.moved.is_some() {
            return false;
        }
        if kept.severity == Severity::Warning {
            std::mem::swap(later, kept);
        }
        true
    });
}
