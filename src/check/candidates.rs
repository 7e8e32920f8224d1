//! From all that is wrong in one document to its findings.

use std::sync::Arc;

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
use crate::site::fragment::{anchor_name, without_directive};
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
                Some(Destination::in_place(file))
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
                self.raise_missing_anchor(link, verdict, destination, lacking);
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
        if checker.is_looping(verdict.reach) && link.purpose.needs_file() {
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

    /// Adds that `lacking`, where the link ends at `destination`, does not have its anchor.
    pub fn raise_missing_anchor(
        &mut self,
        link: &Link<'_>,
        verdict: &Verdict,
        destination: &Destination,
        lacking: FileId,
    ) {
        let (judge, deployment) = (self.judge, destination.deployment);
        let (head, fragment) = split_fragment(&link.text);
        let closest = destination
            .fragment
            .is_none()
            .then(|| self.closest_anchor(lacking, fragment))
            .flatten();
        let problem = || {
            let mut message = format!("{} has no anchor #", judge.site.tree.name(lacking));
            let anchor_at = destination.fragment.is_none().then_some(message.len());
            message.extend(destination.fragment.as_deref().map(anchor_name));
            let directive = &fragment[without_directive(fragment).len()..];
            Arc::new(Problem {
                anchor_at,
                moved: judge.moves[deployment].clone(),
                link: head.to_owned(),
                url: Some(verdict.urls[0].clone()),
                reached: Some(destination.file),
                url_after_move: (deployment > 0).then(|| verdict.urls[deployment].clone()),
                suggestion: closest.map(|anchor| [head, anchor, directive].concat()),
                ..Problem::new(Rule::MissingAnchor, Severity::Error, message)
            })
        };
        let key = (deployment, lacking, closest.map(|_| fragment.into()));
        let problem =
            Arc::clone(verdict.missing_anchors.borrow_mut().entry(key).or_insert_with(problem));
        self.add(link.span.start, problem, fragment);
    }

    fn closest_anchor(&self, lacking: FileId, fragment: &str) -> Option<&'p str> {
        // A page whose links are checked again comes without its anchors.
        let in_hand = Some(&*self.page.document.anchors)
            .filter(|anchors| self.page.file == Some(lacking) && !anchors.is_empty());
        self.judge.suggester.anchor_for(self.checker.agenda.own_path(lacking), fragment, in_hand)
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
