//! From all that is wrong in one document to its findings.

use std::sync::Arc;

use percent_encoding::percent_decode_str;
use url::Url;

use super::Checker;
use super::anchors::Presence;
use super::assumptions::{Assumer, Assumptions};
use super::finding::{Finding, Origin, Problem, settle};
use super::harvest::Harvest;
use super::judge::{Destination, Judge, Reach, Verdict};
use super::pass::Page;
use super::rule::{Rule, Severity};
use super::scope::Scope;
use crate::extract::{Format, Link, Purpose};
use crate::position::Locator;
use crate::resolve::split_fragment;
use crate::site::fragment::without_directive;
use crate::tree::FileId;

pub(super) struct Candidates<'p> {
    checker: &'p Checker<'p>,
    judge: &'p Judge<'p>,
    page: &'p Page<'p>,
    origin: Option<Arc<Origin>>,
    /// Those that the user's settings admit, not yet weighed against each other or located.
    findings: Vec<Finding>,
}

impl<'p> Candidates<'p> {
    pub fn new(checker: &'p Checker<'p>, judge: &'p Judge<'p>, page: &'p Page<'p>) -> Self {
        Self { checker, judge, page, origin: None, findings: Vec::new() }
    }

    /// Adds all that is wrong with one link.
    pub fn raise(
        &mut self,
        link: &Link<'_>,
        verdict: &Verdict,
        scope: &Scope,
        assumptions: &mut Assumptions,
    ) {
        let (checker, page) = (self.checker, self.page);
        let (offset, (head, fragment)) = (link.span.start, split_fragment(&link.text));
        for problem in &verdict.problems {
            match link
                .base
                .filter(|_| problem.blames_base)
                .map(|index| &page.document.links[index as usize])
            {
                Some(base) => self.add(base.span.start, of_base(problem, base, scope), ""),
                None => self.add(offset, Arc::clone(problem), fragment),
            }
        }
        let only_destination = match verdict.reach {
            Reach::File(file) if verdict.destinations.is_empty() && !verdict.ignores_fragment => {
                Some(Destination { deployment: 0, file, fragment: None })
            }
            _ => None,
        };
        for destination in only_destination.iter().chain(&verdict.destinations) {
            let sought = destination.fragment.as_deref().unwrap_or(fragment);
            if let Presence::AbsentFrom(lacking) = assumptions.find(
                &checker.pages,
                || Assumer::of(page, link),
                destination.file,
                sought,
            ) {
                let mut known = verdict.missing_anchors.borrow_mut();
                let problem =
                    known.entry((destination.deployment, fragment.into())).or_insert_with(|| {
                        Arc::new(self.missing_anchor(link, verdict, destination, lacking, sought))
                    });
                self.add(offset, Arc::clone(problem), "");
            }
        }
        let mut add_error = |rule, message| {
            let (link, url) = (head.to_owned(), verdict.urls.first().cloned());
            self.add(
                offset,
                Problem { link, url, ..Problem::new(rule, Severity::Error, message) },
                fragment,
            );
        };
        if matches!(verdict.reach, Reach::File(file) if checker.is_looping(file))
            && link.purpose.needs_file()
        {
            add_error(
                Rule::RedirectLoop,
                "the link enters a circle of refreshes, and never reaches a page",
            );
        }
        if checker.asks_for(verdict) && link.purpose.needs_file() && link.purpose != Purpose::Query
        {
            // Its host's answer gives it a message, or withdraws it.
            add_error(Rule::DeadExternal, "");
        }
    }

    /// Keeps the best of each link's candidates, and locates those.
    pub fn weigh(mut self, harvest: &mut Harvest) {
        self.raise_about_file();
        if self.findings.is_empty() {
            return;
        }
        let is_question = |finding: &mut Finding| finding.rule() == Rule::DeadExternal;
        let mut questions: Vec<_> = self.findings.extract_if(.., is_question).collect();
        settle(&mut self.findings);
        for findings in [&mut self.findings, &mut questions] {
            let mut locator = Locator::new(&self.page.source.text);
            findings
                .iter_mut()
                .for_each(|finding| finding.position = locator.locate(finding.offset as usize));
        }
        self.findings.shrink_to_fit();
        harvest.findings.extend(Some(self.findings).filter(|findings| !findings.is_empty()));
        harvest.outside_links.append(&mut questions);
    }

    fn add(&mut self, offset: u32, problem: impl Into<Arc<Problem>>, fragment: &str) {
        let origin = self.origin.get_or_insert_with(|| {
            Arc::new(Origin { id: self.page.file, name: self.page.name.to_owned() })
        });
        let mut finding = Finding::new(origin, offset, problem.into(), fragment);
        if self.checker.policy.admit(&mut finding) {
            self.findings.push(finding);
        }
    }

    /// Adds what is wrong in the file apart from its links.
    fn raise_about_file(&mut self) {
        let (Page { source, document, .. }, judge) = (self.page, self.judge);
        let rule = if source.format == Format::Rules {
            Rule::UncheckedRedirect
        } else {
            Rule::MalformedFile
        };
        for fault in &document.malformed {
            let problem = Problem::new(rule, Severity::Warning, fault.cause.clone());
            self.add(fault.offset, Problem { moved: judge.moves[0].clone(), ..problem }, "");
        }
        for (old_address, moved) in self.checker.old_addresses.iter().zip(&judge.moves[1..]) {
            let first_in = |&script| old_address.mentions(&source.text, script).next();
            let Some(first) = document.scripts.iter().find_map(first_in) else { continue };
            let link = source.text[first.span.range()].to_owned();
            let message = format!(
                "scripts or data name {link}, and may build links from it; build the site again for the new address"
            );
            let problem = Problem::new(Rule::PinnedInScript, Severity::Warning, message)
                .suggest(Some(first.replacement));
            self.add(first.span.start, Problem { moved: moved.clone(), link, ..problem }, "");
        }
    }

    fn missing_anchor(
        &self,
        link: &Link<'_>,
        verdict: &Verdict,
        destination: &Destination,
        lacking: FileId,
        fragment: &str,
    ) -> Problem {
        let (head, own_fragment) = split_fragment(&link.text);
        let (name, deployment) = (without_directive(fragment), destination.deployment);
        let decoded = percent_decode_str(name).decode_utf8_lossy();
        let message = format!("{} has no anchor #{decoded}", self.judge.site.tree.name(lacking));
        let is_the_links_own = destination.fragment.is_none();
        let anchor =
            is_the_links_own.then(|| self.judge.suggester.anchor_for(lacking, &decoded)).flatten();
        let url_under = |deployment: usize| {
            let mut url: Url = verdict.urls[deployment].clone();
            url.set_fragment(head.ends_with('#').then_some(own_fragment));
            url
        };
        Problem {
            moved: self.judge.moves[deployment].clone(),
            link: link.text.to_string(),
            url: Some(url_under(0)),
            reached: Some(destination.file),
            url_after_move: (deployment > 0).then(|| url_under(deployment)),
            suggestion: anchor.map(|anchor| [head, anchor, &fragment[name.len()..]].concat()),
            ..Problem::new(Rule::MissingAnchor, Severity::Error, message)
        }
    }
}

/// A link's problem, as the problem of the base that causes it.
fn of_base(problem: &Problem, base: &Link<'_>, scope: &Scope) -> Problem {
    let deployment = problem.moved.as_ref().map(|moved| moved.order);
    Problem {
        message: format!("under this base, {}", problem.message),
        link: base.text.to_string(),
        url: Some(scope.urls[0].clone()),
        url_after_move: deployment.and_then(|order| scope.urls.get(order)).cloned(),
        suggestion: None,
        ..problem.clone()
    }
}
