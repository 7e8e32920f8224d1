//! The result of a check.

use std::path::PathBuf;

use super::finding::Finding;
use super::rule::Severity;
use crate::browser_options::BrowserSummary;
use crate::error::Error;
use crate::site::{AddressSource, ServerSource};

/// All that a check found.
#[derive(Debug)]
#[non_exhaustive]
pub struct Report {
    /// The directory that was checked, as it was given.
    pub dir: PathBuf,
    /// What was checked.
    pub summary: Summary,
    /// Every occurrence, in the order of file and position.
    pub findings: Vec<Finding>,
    /// Options to try, where the base URL or the server is likely wrong; the likeliest first.
    pub hints: Vec<String>,
    /// Whether the hints would clear most of the missing targets.
    pub(crate) hints_explain_most: bool,
    /// What else the reader should know, such as an ignore that matches nothing.
    pub notes: Vec<String>,
    /// The entries of a baseline that no longer occur.
    pub stale_baseline: Vec<String>,
    /// What could not be read. With any, the findings are incomplete.
    pub errors: Vec<Error>,
}

/// What a check covered.
#[derive(Clone, Debug, serde::Serialize)]
#[non_exhaustive]
pub struct Summary {
    /// The tree's address; a path alone where the origin is unnamed.
    pub base_url: String,
    /// How the address is known.
    pub base_url_source: AddressSource,
    /// Where the origin is not known, the base URL under which absolute links name the site's pages.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub likely_base_url: Option<String>,
    /// The name of the server profile.
    pub server: String,
    /// How the server is known.
    pub server_source: ServerSource,
    /// The addresses that the tree was tried at.
    pub move_to: Vec<String>,
    /// The name of the server profile there, if there is a move.
    pub move_to_server: Option<String>,
    /// The HTML pages whose links were checked.
    pub pages: usize,
    /// The links in all files.
    pub links: usize,
    /// The links that leave the tree and were not followed.
    pub unchecked_external: usize,
    /// The findings that a baseline holds, and that are left out for that.
    pub baselined: usize,
    /// What a browser was shown, if one was used.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub browser: Option<BrowserSummary>,
}

impl Report {
    /// The number of findings of one severity.
    pub fn count(&self, severity: Severity) -> usize {
        self.findings.iter().filter(|finding| finding.severity() == severity).count()
    }

    /// Whether every file was read and no finding is an error.
    pub fn passed(&self) -> bool {
        self.errors.is_empty() && self.findings.iter().all(|it| it.severity() != Severity::Error)
    }
}
