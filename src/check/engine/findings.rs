//! From the problems of one page to its findings.

use std::sync::Arc;

use hashbrown::HashSet;
use url::Url;

use super::output::{ExternalLink, Output};
use super::page::{KeyedBase, Page};
use crate::check::model::{FileRef, Finding, Place, Policy, Problem, Severity, sort_and_dedup};
use crate::check::rules::{self, Base, Context};
use crate::error::Error;
use crate::extract::{Document, Dropped, Link, LinkAttribute, Purpose, Span, opt_outs};
use crate::limits::{self, Limit};
use crate::position::{Locator, Position};
use crate::resolve::split_fragment;
use crate::tree::Tree;

/// Collects what the user's settings let through, and then locates it.
pub(super) struct PageFindings<'p> {
    page: &'p Page<'p>,
    policy: &'p Policy<'p>,
    file: Option<Arc<FileRef>>,
    link_attributes: &'static [LinkAttribute],
    /// The offsets of the links that opt out, once there has been something to report.
    opt_outs: Option<Vec<u32>>,
    findings: Vec<Finding>,
    external_links: Vec<ExternalLink>,
}

impl<'p> PageFindings<'p> {
    pub fn new(
        page: &'p Page<'p>,
        policy: &'p Policy<'p>,
        link_attributes: &'static [LinkAttribute],
    ) -> Self {
        Self {
            page,
            policy,
            file: None,
            link_attributes,
            opt_outs: None,
            findings: Vec::new(),
            external_links: Vec::new(),
        }
    }

    /// Reports the problem of a link.
    pub fn push(
        &mut self,
        link: impl Into<Place>,
        problem: impl Into<Arc<Problem>>,
        fragment: &str,
    ) {
        let place = link.into();
        if !self.opts_out(place.span) {
            let finding = Finding::at(self.file(), place, problem.into(), fragment);
            self.findings.extend(self.policy.filter(finding));
        }
    }

    pub fn push_dropped(&mut self, dropped: &Dropped) {
        if let Some(problem) = rules::file::dropped(dropped) {
            let Dropped { span, holder, .. } = *dropped;
            self.push(Place { span, holder, purpose: Purpose::Resource }, problem, "");
        }
    }

    /// Reports a problem of the file that is not that of a link.
    pub fn push_at_offset(&mut self, offset: u32, problem: Problem) {
        let finding = Finding::new(self.file(), offset, problem.into(), "");
        self.findings.extend(self.policy.filter(finding));
    }

    /// Reports a link's problem at the `<base>` that causes it.
    pub fn push_at_base(
        &mut self,
        link: &Link<'_>,
        problem: &Problem,
        element: &Link<'_>,
        base: &Base,
    ) {
        if self.opts_out(link.span) {
            return;
        }
        let problem = Problem {
            message: format!("under this base, {}", problem.message),
            link: element.text.to_string(),
            url: Some(base.urls[0].clone()),
            url_after_move: problem.moved.as_ref().and_then(|it| base.urls.get(it.order)).cloned(),
            suggestion: None,
            ..problem.clone()
        };
        self.push(element, problem, "");
    }

    /// Queues a request for a link, whose URL less its fragment is `url`.
    pub fn push_external(&mut self, link: &Link<'_>, mut url: Url) {
        let (_, fragment) = split_fragment(&link.text);
        if !fragment.is_empty() {
            url.set_fragment(Some(fragment));
        }
        if !self.opts_out(link.span)
            && self.policy.wants_request(self.page.name, link.holder, &link.text, &url)
        {
            let file = Arc::clone(self.file());
            let (place, position) = (link.into(), Position { line: 1, column: 1 });
            let text = link.text.to_string();
            self.external_links.push(ExternalLink { file, place, position, text, url });
        }
    }

    /// Applies the rules that judge an error by the rest of its page.
    pub fn review(&mut self, context: &Context<'_>, document: &Document<'_>) {
        let (page, links) = (self.page, &document.links);
        let is_reviewed = |link: &Link<'_>| link.base.is_some() || link.purpose == Purpose::Font;
        if self.findings.is_empty() || !links.iter().any(is_reviewed) {
            return;
        }
        let is_error = |finding: &Finding| finding.problem.severity == Severity::Error;
        let fonts = self.findings.iter().filter(|it| it.purpose == Some(Purpose::Font));
        let broken_fonts: HashSet<_> = fonts
            .filter(|it| is_error(it))
            .map(|it| (it.offset, it.problem.deployment()))
            .collect();
        let mut without_base = None;
        for finding in self.findings.iter_mut().filter(|it| is_error(it)) {
            let Ok(index) = links.binary_search_by_key(&finding.offset, |it| it.span.start) else {
                continue;
            };
            if let Some(base) = links[index].base {
                let without_base = without_base.get_or_insert_with(|| {
                    rules::WithoutBase::new(KeyedBase::of_page(context, page).base, document)
                });
                let base = &links[base as usize];
                without_base.blame(context, &mut finding.problem, &links[index], base);
            }
            if finding.purpose == Some(Purpose::Font) {
                let deployments = [0, finding.problem.deployment()];
                let works = |link: &Link<'_>| {
                    !deployments.iter().any(|&it| broken_fonts.contains(&(link.span.start, it)))
                };
                if let Some(reason) = rules::font::excuse(&page.source.text, links, index, works) {
                    self.policy.soften(finding, reason);
                }
            }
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
            let position = locator.locate(link.place.span.start as usize);
            output.external_links.push(ExternalLink { position, ..link });
        }
    }

    fn opts_out(&mut self, link: Span) -> bool {
        let offsets =
            self.opt_outs.get_or_insert_with(|| opt_outs(self.page.source, self.link_attributes));
        offsets.binary_search(&link.start).is_ok()
    }

    fn file(&mut self) -> &Arc<FileRef> {
        let Page { file, name, .. } = *self.page;
        self.file.get_or_insert_with(|| FileRef::new(file, name))
    }
}
