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

    /// The place among the deployments of the one under which the problem arises.
    pub fn deployment(&self) -> usize {
        self.moved.as_ref().map_or(0, |moved| moved.order)
    }
}
