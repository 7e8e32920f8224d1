//! What is wrong with a reference, apart from where it stands.

use std::sync::Arc;

use url::Url;

use super::rule::{Rule, Severity};
use crate::site::scripts::Framework;
use crate::tree::FileId;

/// What a rule returns. All findings of one reference share it.
#[derive(Clone, Debug)]
pub(in crate::check) struct Problem {
    pub rule: Rule,
    /// The severity before the user's settings.
    pub severity: Severity,
    /// The move that causes the problem.
    pub moved: Option<Move>,
    /// The message names only the cause, so that findings with one cause have one message.
    pub message: String,
    /// The place in the message where each finding names its own anchor, if it does.
    pub anchor_at: Option<usize>,
    pub shared_cause: Option<SharedCause>,
    /// The reference. It and its URLs lack the finding's fragment, and so does a suggestion that
    /// is not for another anchor.
    pub link: String,
    pub url: Option<Url>,
    pub url_after_move: Option<Url>,
    /// The file that the server sends for `url`.
    pub target: Option<FileId>,
    pub suggestion: Option<String>,
    /// Whether the page's `<base>` is at fault, and so gets the finding.
    pub blames_base: bool,
    /// Whether the link or its base writes the path from the root of the host.
    pub is_rooted: bool,
    /// The framework whose compiled base is the evidence. A run in a browser can overrule that.
    pub framework: Option<&'static Framework>,
}

/// A cause that a problem has in common with others that have other messages, such as a folder
/// that does not exist.
#[derive(Clone, Debug)]
pub(in crate::check) struct SharedCause {
    pub text: String,
    /// How many bytes of the message it stands for. What is added later holds for the cause too.
    pub replaces: usize,
    /// How many different messages must have the cause before a report shows them as one.
    pub fewest: usize,
}

/// One of the moves that a check tries.
#[derive(Clone, Debug, Eq, Ord, PartialEq, PartialOrd)]
pub(in crate::check) struct Move {
    /// Its place among the deployments, of which the current one is the first.
    pub order: usize,
    pub to: Arc<str>,
}

impl Problem {
    pub fn new(rule: Rule, severity: Severity, message: impl Into<String>) -> Self {
        Self {
            rule,
            severity,
            moved: None,
            message: message.into(),
            anchor_at: None,
            shared_cause: None,
            link: String::new(),
            url: None,
            url_after_move: None,
            target: None,
            suggestion: None,
            blames_base: false,
            is_rooted: false,
            framework: None,
        }
    }

    pub fn error(rule: Rule, message: impl Into<String>) -> Self {
        Self::new(rule, Severity::Error, message)
    }

    pub fn warning(rule: Rule, message: impl Into<String>) -> Self {
        Self::new(rule, Severity::Warning, message)
    }

    pub fn suggest(self, suggestion: Option<String>) -> Self {
        Self { suggestion, ..self }
    }

    /// Lets reports show the problem together with all others that have this cause.
    pub fn share_cause(&mut self, text: String) {
        self.share_cause_among(2, text);
    }

    /// The same, for a cause that only shows once there are `fewest` different problems.
    pub fn share_cause_among(&mut self, fewest: usize, text: String) {
        self.shared_cause = Some(SharedCause { text, replaces: self.message.len(), fewest });
    }

    /// The place among the deployments of the one under which the problem arises.
    pub fn deployment(&self) -> usize {
        self.moved.as_ref().map_or(0, |moved| moved.order)
    }
}
