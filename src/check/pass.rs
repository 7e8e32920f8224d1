//! One thread's pass over documents: from their links to findings.

use std::rc::Rc;
use std::sync::Arc;

use percent_encoding::percent_decode_str;
use url::Url;

use super::Checker;
use super::anchors::{AnchorSet, PageFacts, Presence, Refresh};
use super::finding::{Finding, Origin, Problem, settle};
use super::harvest::Harvest;
use super::judge::{Destination, Judge, Reach, Verdict};
use super::rule::{Rule, Severity};
use super::scope::{Anchoring, Scope, Traits};
use crate::error::Error;
use crate::extract::{Document, Link, Purpose, Source, Wanted};
use crate::position::Locator;
use crate::resolve::{Address, split_fragment};
use crate::site::fragment::without_directive;
use crate::site::{Bases, ContextNamer, Contexts, ERROR_PAGE, Memo};
use crate::tree::{FileId, Reader};

/// A document to check, and where.
#[derive(Clone, Debug, Eq, Ord, PartialEq, PartialOrd)]
pub(super) struct Visit {
    pub file: FileId,
    /// `None` for the document's own URL.
    pub landing: Option<Box<Landing>>,
}

/// Further URLs of a document, one for each deployment, at which a link opens it.
#[derive(Clone, Debug, Eq, Ord, PartialEq, PartialOrd)]
pub(super) struct Landing {
    pub urls: Vec<Url>,
    pub from: FileId,
}

pub(super) struct Pass<'a> {
    checker: &'a Checker<'a>,
    judge: &'a Judge<'a>,
    namer: ContextNamer<Traits>,
    /// By shared key: where a reference leads, or `None` if there is more to say about it.
    reaches: Memo<Option<Reach>>,
    /// By exact key. Each is much larger than a reach, and of use in one directory only.
    verdicts: Memo<Rc<Verdict>>,
    pub harvest: Harvest,
}

/// The document in hand.
pub(super) struct Page<'p> {
    pub file: Option<FileId>,
    pub name: &'p str,
    pub source: &'p Source<'p>,
    pub document: &'p Document<'p>,
    /// Whether its findings are wanted. If not, it still has anchors and leads to other files.
    pub is_source: bool,
}

/// A finding that is yet to be weighed and located.
struct Candidate<'p> {
    offset: u32,
    problem: Arc<Problem>,
    fragment: &'p str,
}

/// What one document's links have come to so far.
struct Tally<'p> {
    page: &'p Page<'p>,
    anchors: AnchorSet,
    refresh: Option<Refresh>,
    candidates: Vec<Candidate<'p>>,
}

impl<'a> Pass<'a> {
    pub fn new(checker: &'a Checker<'a>, judge: &'a Judge<'a>) -> Self {
        Self {
            checker,
            judge,
            namer: ContextNamer::default(),
            reaches: Memo::with_capacity(50_000),
            verdicts: Memo::with_capacity(3_000),
            harvest: Harvest::default(),
        }
    }

    pub fn visit(&mut self, reader: &mut Reader<'_>, visit: &Visit) -> Result<(), Error> {
        let (site, file) = (self.judge.site, visit.file);
        let Some(format) = site.format(file) else { return Ok(()) };
        let source = Source::decode(reader.read(file)?, format);
        let document =
            site.extract(file, &source, Wanted { scripts: self.checker.searches_scripts() })?;
        let page = Page {
            file: Some(file),
            name: &site.tree.name(file),
            source: &source,
            document: &document,
            is_source: site.is_source(file),
        };
        self.harvest.counts.pages += usize::from(page.is_source && format.is_page());
        let Some(landing) = &visit.landing else {
            self.check(
                &page,
                self.judge.servers.iter().map(|server| server.url_of(file)).collect(),
            );
            return Ok(());
        };
        let first = self.harvest.findings.len();
        self.check(&page, landing.urls.clone());
        for finding in &mut self.harvest.findings[first..] {
            let deployment = finding.problem.moved.as_ref().map_or(0, |moved| moved.order);
            let (url, from) =
                (Address::show(&landing.urls[deployment]), site.tree.name(landing.from));
            Arc::make_mut(&mut finding.problem).message +=
                &format!(" (when {from} opens this page at {url})");
        }
        Ok(())
    }

    /// Checks a document that is at `urls`, one for each deployment.
    pub fn check(&mut self, page: &Page<'_>, urls: Vec<Url>) {
        let document = page.document;
        let traits = Traits {
            encoding: page.source.encoding,
            is_error_page: page.name.as_bytes() == ERROR_PAGE,
            upgrades_insecure_requests: document.upgrades_insecure_requests,
            anchoring: Anchoring::Page,
            is_outside: false,
        };
        let own = Scope { urls, traits };
        let mut scopes = Bases::new((self.namer.contexts(&own.urls, traits), own));
        let mut tally =
            Tally { page, anchors: AnchorSet::of(document), refresh: None, candidates: Vec::new() };
        for (index, link) in (0..).zip(&document.links) {
            let is_wanted = page.is_source && document.opted_out.binary_search(&index).is_err();
            self.harvest.counts.links += usize::from(is_wanted);
            if link.base.is_none()
                && link
                    .text
                    .strip_prefix('#')
                    .is_some_and(|name| name.is_empty() || tally.anchors.contains(name))
            {
                continue;
            }
            let (contexts, scope) = scopes.of(link, &document.links, |(_, outer), base, _| {
                let scope = outer.under(base, &self.judge.servers);
                (self.namer.contexts(&scope.urls, scope.traits), scope)
            });
            self.follow(&mut tally, link, scope, contexts, is_wanted);
        }
        if let Some(file) = page.file.filter(|_| page.source.format.has_anchors()) {
            self.checker
                .pages
                .record(file, PageFacts { anchors: tally.anchors, refresh: tally.refresh });
        }
        self.harvest.end_page();
        if page.is_source {
            let about_file = self.checker.problems_of_file(page, self.judge);
            let candidates = about_file.map(|(offset, problem)| Candidate {
                offset,
                problem: Arc::new(problem),
                fragment: "",
            });
            tally.candidates.extend(candidates);
            self.weigh(page, tally.candidates);
        }
    }

    /// The path of every link. It costs one look in the memo unless there is something to say.
    #[inline]
    fn follow<'p>(
        &mut self,
        tally: &mut Tally<'p>,
        link: &'p Link<'p>,
        scope: &Scope,
        contexts: &Contexts,
        is_wanted: bool,
    ) {
        if link.text.starts_with("data:") {
            return;
        }
        let (head, fragment) = split_fragment(&link.text);
        let key = contexts.shared_key(head, link.purpose);
        let mut verdict = None;
        let plain_reach = self.reaches.get(key).copied().unwrap_or_else(|| {
            let fresh = verdict.insert(self.judge_anew(tally.page, head, link.purpose, scope));
            let plain_reach = self.checker.is_plain(fresh).then_some(fresh.reach);
            self.reaches.insert(key, plain_reach);
            plain_reach
        });
        let is_settled = plain_reach.is_some_and(|reach| match reach {
            Reach::File(file) if is_wanted => {
                self.lacks_anchor(tally, file, fragment).is_none() && !link.purpose.is_refresh()
            }
            _ => !link.purpose.is_refresh(),
        });
        let reach = match plain_reach {
            Some(reach) if is_settled => reach,
            _ => {
                let verdict =
                    self.verdict(tally.page, head, link.purpose, scope, contexts, verdict);
                if link.purpose.is_refresh() {
                    tally.refresh = refresh(tally.page.file, link, &verdict);
                }
                if is_wanted {
                    self.raise(tally, link, &verdict, scope);
                }
                verdict.reach
            }
        };
        self.harvest.count(tally.page.file, link, reach, is_wanted, self.checker.options.orphans);
    }

    fn verdict(
        &mut self,
        page: &Page<'_>,
        head: &str,
        purpose: Purpose,
        scope: &Scope,
        contexts: &Contexts,
        fresh: Option<Verdict>,
    ) -> Rc<Verdict> {
        let key = contexts.exact_key(head, purpose);
        if let Some(known) = self.verdicts.get(key) {
            return Rc::clone(known);
        }
        let verdict = Rc::new(fresh.unwrap_or_else(|| self.judge_anew(page, head, purpose, scope)));
        self.verdicts.insert(key, Rc::clone(&verdict));
        verdict
    }

    fn judge_anew(
        &mut self,
        page: &Page<'_>,
        head: &str,
        purpose: Purpose,
        scope: &Scope,
    ) -> Verdict {
        let mut verdict = self.judge.judge(head, purpose, scope);
        if let (Some((file, urls)), Some(from)) = (verdict.landing.take(), page.file) {
            self.harvest
                .landings
                .push(Visit { file, landing: Some(Box::new(Landing { urls, from })) });
        }
        if verdict.reach == Reach::Outside {
            self.checker.policy.note_outside_link(head, &verdict.urls[0]);
        }
        verdict
    }

    /// The page that lacks the fragment. If that cannot be known yet, it is assumed to be there.
    #[inline]
    fn lacks_anchor(&mut self, tally: &Tally<'_>, file: FileId, fragment: &str) -> Option<FileId> {
        if fragment.is_empty() || tally.page.file == Some(file) && tally.anchors.contains(fragment)
        {
            return None;
        }
        match self.checker.pages.find(file, fragment) {
            Presence::Present => None,
            Presence::AbsentFrom(page) => Some(page),
            Presence::Unknown => {
                self.harvest.assumptions.extend(tally.page.file, file, fragment);
                None
            }
        }
    }

    /// Turns all that is wrong with one link into candidates.
    fn raise<'p>(
        &mut self,
        tally: &mut Tally<'p>,
        link: &'p Link<'p>,
        verdict: &Verdict,
        scope: &Scope,
    ) {
        let (offset, (head, fragment)) = (link.span.start, split_fragment(&link.text));
        for problem in &verdict.problems {
            let base = link
                .base
                .filter(|_| problem.blames_base)
                .map(|index| &tally.page.document.links[index as usize]);
            tally.candidates.push(match base {
                Some(base) => Candidate {
                    offset: base.span.start,
                    problem: Arc::new(of_base(problem, base, scope)),
                    fragment: "",
                },
                None => Candidate { offset, problem: Arc::clone(problem), fragment },
            });
        }
        let about_link = |problem| Problem {
            link: head.to_owned(),
            url: verdict.urls.first().cloned(),
            ..problem
        };
        let plain = match verdict.reach {
            Reach::File(file) if verdict.destinations.is_empty() && !verdict.is_fallback => {
                Some(Destination { deployment: 0, file, fragment: None })
            }
            _ => None,
        };
        for destination in plain.iter().chain(&verdict.destinations) {
            let sought = destination.fragment.as_deref().unwrap_or(fragment);
            if let Some(page) = self.lacks_anchor(tally, destination.file, sought) {
                let problem = self.missing_anchor(link, verdict, destination, page, sought);
                tally.candidates.push(Candidate {
                    offset,
                    problem: Arc::new(problem),
                    fragment: "",
                });
            }
        }
        if link.purpose.is_refresh()
            && tally.page.file.is_some_and(|file| self.checker.is_looping(file))
        {
            let problem = Problem::new(
                Rule::RedirectLoop,
                Severity::Error,
                "these refreshes lead in a circle, and never to a page",
            );
            tally.candidates.push(Candidate {
                offset,
                problem: Arc::new(about_link(problem)),
                fragment,
            });
        }
        if self.checker.asks_for(verdict)
            && link.purpose.needs_file()
            && link.purpose != Purpose::Query
        {
            let question = Problem::new(Rule::DeadExternal, Severity::Error, "");
            tally.candidates.push(Candidate {
                offset,
                problem: Arc::new(about_link(question)),
                fragment,
            });
        }
    }

    fn missing_anchor(
        &self,
        link: &Link<'_>,
        verdict: &Verdict,
        destination: &Destination,
        page: FileId,
        fragment: &str,
    ) -> Problem {
        let (head, own_fragment) = split_fragment(&link.text);
        let name = without_directive(fragment);
        let decoded = percent_decode_str(name).decode_utf8_lossy();
        let message = format!("{} has no anchor #{decoded}", self.judge.site.tree.name(page));
        let anchor = destination
            .fragment
            .is_none()
            .then(|| self.judge.suggester.anchor_for(page, &decoded))
            .flatten();
        let with_fragment = |url: &Url| {
            let mut url = url.clone();
            url.set_fragment(head.ends_with('#').then_some(own_fragment));
            url
        };
        Problem {
            moved: self.judge.moves[destination.deployment].clone(),
            link: link.text.to_string(),
            url: verdict.urls.first().map(with_fragment),
            url_after_move: verdict
                .urls
                .get(destination.deployment)
                .filter(|_| destination.deployment > 0)
                .map(with_fragment),
            suggestion: anchor.map(|anchor| [head, anchor, &fragment[name.len()..]].concat()),
            ..Problem::new(Rule::MissingAnchor, Severity::Error, message)
        }
    }

    /// Applies the user's settings, keeps the best of each link's candidates, and locates those.
    fn weigh(&mut self, page: &Page<'_>, candidates: Vec<Candidate<'_>>) {
        if candidates.is_empty() {
            return;
        }
        let origin = Arc::new(Origin { id: page.file, name: page.name.to_owned() });
        let findings = candidates
            .into_iter()
            .map(|it| Finding::new(&origin, it.offset, it.problem, it.fragment));
        let admitted = findings
            .filter_map(|mut finding| self.checker.policy.admit(&mut finding).then_some(finding));
        let (mut questions, mut findings): (Vec<_>, Vec<_>) =
            admitted.partition(|finding| finding.rule() == Rule::DeadExternal);
        settle(&mut findings);
        for located in [&mut findings, &mut questions] {
            let mut locator = Locator::new(&page.source.text);
            located
                .iter_mut()
                .for_each(|finding| finding.position = locator.locate(finding.offset as usize));
        }
        self.harvest.findings.append(&mut findings);
        self.harvest.outside_links.append(&mut questions);
    }
}

/// A refresh to the page itself only reloads it, unless it does so at once and for ever.
fn refresh(page: Option<FileId>, link: &Link<'_>, verdict: &Verdict) -> Option<Refresh> {
    match verdict.reach {
        Reach::File(file)
            if Some(file) == page
                && (link.purpose != Purpose::Redirect || link.text.contains(['#', '?'])) =>
        {
            None
        }
        Reach::File(file) => Some(Refresh::File(file)),
        Reach::Outside | Reach::RedirectedOut => Some(Refresh::OutOfTree),
        Reach::Nothing => None,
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
