//! One thread's pass over documents: the path that every link takes.

use std::rc::Rc;
use std::sync::Arc;

use url::Url;

use super::Checker;
use super::anchors::{AnchorSet, PageFacts, Refresh};
use super::candidates::Candidates;
use super::harvest::Harvest;
use super::judge::{Judge, Reach, Verdict};
use super::scope::{Anchoring, Scope, Traits};
use crate::error::Error;
use crate::extract::{Document, Link, Purpose, Source, Wanted};
use crate::resolve::{Address, split_fragment};
use crate::site::{Bases, ContextNamer, Contexts, ERROR_PAGE, Memo};
use crate::tree::{FileId, Reader};

/// A document to check, and where.
#[derive(Clone, Debug, Eq, Ord, PartialEq, PartialOrd)]
pub(super) struct Visit {
    pub file: FileId,
    /// `None` for the document's own URL.
    pub landing: Option<Box<Landing>>,
}

impl Visit {
    pub fn at_home(file: FileId) -> Self {
        Self { file, landing: None }
    }
}

/// Further URLs of a document, one for each deployment, at which a link opens it.
#[derive(Clone, Debug, Eq, Ord, PartialEq, PartialOrd)]
pub(super) struct Landing {
    pub urls: Vec<Url>,
    pub from: FileId,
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

type Scopes = Bases<(Contexts, Scope)>;

/// A link, less its fragment, where it stands.
struct Reference<'r> {
    head: &'r str,
    purpose: Purpose,
    contexts: &'r Contexts,
    scope: &'r Scope,
    from: Option<FileId>,
}

impl<'a> Pass<'a> {
    pub fn new(checker: &'a Checker<'a>, judge: &'a Judge<'a>) -> Self {
        Self {
            checker,
            judge,
            namer: ContextNamer::default(),
            // Room for a link to every file, so that the share of hits is the same at any size.
            reaches: Memo::with_capacity(100_000.max(judge.site.tree.len() * 3 / 2)),
            verdicts: Memo::with_capacity(1_500),
            harvest: Harvest::default(),
        }
    }

    pub fn visit(&mut self, reader: &mut Reader<'_>, visit: &Visit) -> Result<(), Error> {
        let (site, file) = (self.judge.site, visit.file);
        let Some(format) = site.format(file) else { return Ok(()) };
        let source = Source::decode(reader.read(file)?, format);
        let wanted = Wanted { scripts: self.checker.searches_scripts() };
        let document = site.extract(file, &source, wanted)?;
        let (name, is_source) = (&site.tree.name(file), site.is_source(file));
        let page = Page { file: Some(file), name, source: &source, document: &document, is_source };
        self.harvest.counts.pages += usize::from(is_source && format.is_page());
        let Some(landing) = &visit.landing else {
            self.check(&page, || {
                self.judge.servers.iter().map(|server| server.url_of(file)).collect()
            });
            return Ok(());
        };
        let first = self.harvest.findings.len();
        self.check(&page, || landing.urls.clone());
        let from = site.tree.name(landing.from);
        for finding in &mut self.harvest.findings[first..] {
            let deployment = finding.problem.moved.as_ref().map_or(0, |moved| moved.order);
            let url = Address::show(&landing.urls[deployment]);
            Arc::make_mut(&mut finding.problem).message +=
                &format!(" (when {from} opens this page at {url})");
        }
        Ok(())
    }

    /// Checks a document that is at `urls`, one for each deployment.
    pub fn check(&mut self, page: &Page<'_>, urls: impl FnOnce() -> Vec<Url>) {
        let mut candidates = Candidates::new(self.checker, self.judge, page);
        if page.document.links.is_empty() {
            self.facts(page, |_| None);
        } else {
            self.follow_links(page, urls(), &mut candidates);
        }
        if page.is_source {
            candidates.weigh(&mut self.harvest);
        }
    }

    fn follow_links<'p>(
        &mut self,
        page: &'p Page<'p>,
        urls: Vec<Url>,
        candidates: &mut Candidates<'p>,
    ) {
        let (checker, document) = (self.checker, page.document);
        let traits = Traits {
            encoding: page.source.encoding,
            is_error_page: page.name.as_bytes() == ERROR_PAGE
                && !self.judge.servers[0].profile().is_disk(),
            is_sent_by_rule: page.file.is_some_and(|file| checker.sent_by_rules.contains(&file)),
            upgrades_insecure_requests: document.upgrades_insecure_requests,
            anchoring: Anchoring::Page,
            is_outside: false,
        };
        let mut scopes = Bases::new((self.namer.contexts(&urls, traits), Scope { urls, traits }));
        let facts = self.facts(page, |pass| pass.refresh(page, &mut scopes));
        let is_own_anchor =
            |name: &str| name.is_empty() || facts.is_some_and(|facts| facts.anchors.contains(name));
        for (index, link) in (0..).zip(&document.links) {
            let is_wanted = page.is_source && document.opted_out.binary_search(&index).is_err();
            self.harvest.counts.links += usize::from(is_wanted);
            if link.base.is_none() && link.text.strip_prefix('#').is_some_and(is_own_anchor)
                || link.text.starts_with("data:")
            {
                continue;
            }
            // A link costs one look in the memo, unless there is something to say about it.
            let (reference, fragment) = self.reference(page, link, &mut scopes);
            let is_settled = |reach: &Reach, harvest: &mut Harvest| match *reach {
                Reach::File(file) if is_wanted => {
                    !checker.is_looping(file)
                        && harvest
                            .assumptions
                            .lacks_anchor(&checker.pages, page.file, file, fragment)
                            .is_none()
                }
                _ => true,
            };
            let reach = self
                .plain_reach(&reference)
                .filter(|reach| is_settled(reach, &mut self.harvest))
                .unwrap_or_else(|| {
                    let verdict = self.verdict(&reference);
                    if is_wanted {
                        candidates.raise(
                            link,
                            &verdict,
                            reference.scope,
                            &mut self.harvest.assumptions,
                        );
                    }
                    verdict.reach
                });
            self.harvest.count(page.file, link, reach, is_wanted, checker.options.orphans);
        }
        self.harvest.end_page();
        self.harvest.assumptions.review_if_due(&checker.pages);
    }

    /// Records what later pages need to know of this one, if that has not been done.
    fn facts(
        &mut self,
        page: &Page<'_>,
        refresh: impl FnOnce(&mut Self) -> Option<Refresh>,
    ) -> Option<&'a PageFacts> {
        let file = page.file.filter(|_| page.source.format.has_anchors())?;
        Some(self.checker.pages.record(file, || PageFacts {
            anchors: AnchorSet::of(page.document),
            refresh: refresh(self),
        }))
    }

    fn refresh(&mut self, page: &Page<'_>, scopes: &mut Scopes) -> Option<Refresh> {
        let link = page.document.links.iter().find(|link| link.purpose.is_refresh())?;
        let (reference, _) = self.reference(page, link, scopes);
        // A refresh to the page itself only reloads it, unless it does so at once and for ever.
        let only_reloads =
            link.purpose == Purpose::DelayedRedirect || link.text.contains(['#', '?']);
        match self.plain_reach(&reference).unwrap_or_else(|| self.verdict(&reference).reach) {
            Reach::File(file) if Some(file) == page.file && only_reloads => None,
            Reach::File(file) => Some(Refresh::File(file)),
            Reach::Outside | Reach::RedirectedOut => Some(Refresh::OutOfTree),
            Reach::Nothing => None,
        }
    }

    /// The link as a reference, and its fragment.
    #[inline(always)]
    fn reference<'r, 'l: 'r>(
        &mut self,
        page: &Page<'_>,
        link: &'l Link<'_>,
        scopes: &'r mut Scopes,
    ) -> (Reference<'r>, &'l str) {
        let (contexts, scope) = scopes.of(link, &page.document.links, |(_, outer), base, _| {
            let scope = outer.under(base, &self.judge.servers);
            (self.namer.contexts(&scope.urls, scope.traits), scope)
        });
        let (head, fragment) = split_fragment(&link.text);
        // A stub's refresh and its fallback link are then judged once.
        let purpose = if link.purpose.is_refresh() { Purpose::Hyperlink } else { link.purpose };
        (Reference { head, purpose, contexts, scope, from: page.file }, fragment)
    }

    /// Where a reference leads, if there is nothing more to say about it.
    #[inline(always)]
    fn plain_reach(&mut self, reference: &Reference<'_>) -> Option<Reach> {
        let key = reference.contexts.shared_key(reference.head, reference.purpose);
        self.reaches.get(key).copied().unwrap_or_else(|| {
            let reach = self.first_sight(reference);
            self.reaches.insert(key, reach);
            reach
        })
    }

    #[cold]
    fn first_sight(&mut self, reference: &Reference<'_>) -> Option<Reach> {
        let verdict = self.judge_anew(reference);
        if self.checker.is_plain(&verdict) {
            return Some(verdict.reach);
        }
        self.verdicts.insert(
            reference.contexts.exact_key(reference.head, reference.purpose),
            Rc::new(verdict),
        );
        None
    }

    #[cold]
    fn verdict(&mut self, reference: &Reference<'_>) -> Rc<Verdict> {
        let key = reference.contexts.exact_key(reference.head, reference.purpose);
        self.verdicts.get(key).cloned().unwrap_or_else(|| {
            let verdict = Rc::new(self.judge_anew(reference));
            self.verdicts.insert(key, Rc::clone(&verdict));
            verdict
        })
    }

    fn judge_anew(&mut self, reference: &Reference<'_>) -> Verdict {
        let mut verdict = self.judge.judge(reference.head, reference.purpose, reference.scope);
        if let (Some((file, urls)), Some(from)) = (verdict.landing.take(), reference.from) {
            let landing = Some(Box::new(Landing { urls, from }));
            self.harvest.landings.push(Visit { file, landing });
        }
        if verdict.reach == Reach::Outside {
            self.checker.policy.note_outside_link(reference.head, &verdict.urls[0]);
        }
        verdict
    }
}
