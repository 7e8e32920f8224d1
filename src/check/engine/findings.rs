//! From the problems of one page to its findings.

use std::sync::Arc;

use url::Url;

use super::output::{ExternalLink, Output};
use super::page::Page;
use crate::check::model::{FileRef, Finding, Policy, Problem, sort_and_dedup};
use crate::check::rules::Base;
use crate::error::Error;
use crate::extract::Link;
use crate::limits::{self, Limit};
use crate::position::{Locator, Position};
use crate::resolve::split_fragment;
use crate::tree::Tree;

/// Collects what the user's settings let through, and then locates it.
pub(super) struct PageFindings<'p> {
    page: &'p Page<'p>,
    policy: &'p Policy<'p>,
    file: Option<Arc<FileRef>>,
    findings: Vec<Finding>,
    external_links: Vec<ExternalLink>,
}

impl<'p> PageFindings<'p> {
    pub fn new(page: &'p Page<'p>, policy: &'p Policy<'p>) -> Self {
        Self { page, policy, file: None, findings: Vec::new(), external_links: Vec::new() }
    }

    pub fn push(&mut self, offset: u32, problem: impl Into<Arc<Problem>>, fragment: &str) {
        let finding = Finding::new(self.file(), offset, problem.into(), fragment);
        self.findings.extend(self.policy.filter(finding));
    }

    /// Reports a link's problem at the `<base>` that causes it.
    pub fn push_at_base(&mut self, problem: &Problem, element: &Link<'_>, base: &Base) {
        let problem = Problem {
            message: format!("under this base, {}", problem.message),
            link: element.text.to_string(),
            url: Some(base.urls[0].clone()),
            url_after_move: problem.moved.as_ref().and_then(|it| base.urls.get(it.order)).cloned(),
            suggestion: None,
            ..problem.clone()
        };
        self.push(element.span.start, problem, "");
    }

    /// Queues a request for a link, whose URL less its fragment is `url`.
    pub fn push_external(&mut self, link: &Link<'_>, mut url: Url) {
        let (_, fragment) = split_fragment(&link.text);
        if !fragment.is_empty() {
            url.set_fragment(Some(fragment));
        }
        if self.policy.wants_request(self.page.name, &link.text, &url) {
            let file = Arc::clone(self.file());
            let (offset, position) = (link.span.start, Position { line: 1, column: 1 });
            let text = link.text.to_string();
            self.external_links.push(ExternalLink { file, offset, position, text, url });
        }
    }

    /// Whether the page has more findings than are worth the memory, and so will be refused.
    pub fn are_over_limit(&self) -> bool {
        self.findings.len() > limits::FINDINGS
    }

    /// Keeps the best finding of each link. Lines are counted only here, so a clean page is spared.
    pub fn finish(mut self, tree: &Tree, output: &mut Output) {
        if self.are_over_limit() {
            let path = self.page.file.map_or_else(|| self.page.name.into(), |it| tree.os_path(it));
            return output.errors.push(Error::OverLimit { path, limit: Limit::FindingCount });
        }
        let text = &self.page.source.text;
        if !self.findings.is_empty() {
            sort_and_dedup(&mut self.findings);
            let mut locator = Locator::new(text);
            for finding in &mut self.findings {
                finding.position = locator.locate(finding.offset as usize);
            }
            self.findings.shrink_to_fit();
            output.findings.push(self.findings);
        }
        let mut locator = Locator::new(text);
        for link in self.external_links {
            let position = locator.locate(link.offset as usize);
            output.external_links.push(ExternalLink { position, ..link });
        }
    }

    fn file(&mut self) -> &Arc<FileRef> {
        let Page { file, name, .. } = *self.page;
        self.file.get_or_insert_with(|| FileRef::new(file, name))
    }
}
