//! One thread's pass over documents: the path that every link takes.

use std::collections::VecDeque;
use std::rc::Rc;
use std::sync::Arc;

use url::Url;

use super::Checker;
use super::anchors::{AnchorSet, PageFacts, Presence, Refresh};
use super::assumptions::Assumer;
use super::candidates::Candidates;
use super::harvest::Harvest;
use super::judge::{Judge, Reach, Verdict};
use super::scope::{Anchoring, Scope, Traits};
use super::scopes::{Directories, Scopes, Standing};
use crate::error::Error;
use crate::extract::{Document, Link, Precedent, Purpose, Source, Wanted};
use crate::resolve::{Address, split_fragment};
use crate::site::{Contexts, ERROR_PAGE, Key, Memo, Recent};
use crate::tree::{FileId, Reader};

const MOST_RECENT: usize = 1 << 15;
/// So many links are looked up together.
const BATCH: usize = 32;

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
    directories: Directories,
    /// By the shared key of a whole link, fragment and all: where it leads, with nothing to say.
    sound: Recent<Reach>,
    /// By path key: where a reference leads, or `None` if there is more to say about it.
    reaches: Memo<Option<Reach>>,
    /// By path key, for a reference that opens a page at a further URL: that page, and the first
    /// file that is known to hold the reference.
    openings: Memo<(FileId, FileId)>,
    /// By exact key. Each is much larger than a reach, and of use in one directory only.
    verdicts: Memo<Rc<Verdict>>,
    room: Vec<u8>,
    precedent: Precedent,
    in_demand: VecDeque<FileId>,
    pub harvest: Harvest,
}

/// A link, less its fragment, where it stands.
struct Reference<'r> {
    head: &'r str,
    purpose: Purpose,
    contexts: &'r Contexts,
    scope: &'r Scope,
    from: Option<FileId>,
}

impl Reference<'_> {
    fn judge(&self, checker: &Checker<'_>, judge: &Judge<'_>) -> Verdict {
        let verdict = judge.judge(self.head, self.purpose, self.scope);
        if verdict.reach == Reach::Outside {
            checker.policy.note_outside_link(self.head, &verdict.urls[0]);
        }
        verdict
    }
}

/// A reference that there is nothing to say about.
struct Plain {
    reach: Reach,
    /// Whether it opens a page at a further URL.
    opens_page: bool,
}

impl<'a> Pass<'a> {
    pub fn new(checker: &'a Checker<'a>, judge: &'a Judge<'a>) -> Self {
        Self {
            checker,
            judge,
            directories: Directories::default(),
            sound: Recent::with_capacity(MOST_RECENT.min(judge.site.tree.len() * 16)),
            // Room for a link to every file, so that the share of hits is the same at any size.
            reaches: Memo::with_capacity(100_000.max(judge.site.tree.len() * 3 / 2)),
            openings: Memo::with_capacity(100_000),
            verdicts: Memo::with_capacity(1_500),
            room: Vec::new(),
            precedent: Precedent::default(),
            in_demand: VecDeque::new(),
            harvest: Harvest::default(),
        }
    }

    /// Checks a document and its twins, unless another thread has, and then the pages in demand.
    pub fn visit_first(&mut self, reader: &mut Reader<'_>, file: FileId) {
        let agenda = &self.checker.agenda;
        let mut next = Some(file);
        while let Some(own) = next {
            if agenda.take(own) {
                let visits = [own].into_iter().chain(agenda.twins(own)).map(Visit::at_home);
                if let Err(error) = self.read(reader, own, visits) {
                    self.harvest.errors.push(error);
                    agenda.twins(own).for_each(|twin| self.visit(reader, Visit::at_home(twin)));
                }
                self.judge.site.step();
            }
            next = self.in_demand.pop_front();
        }
    }

    pub fn visit(&mut self, reader: &mut Reader<'_>, visit: Visit) {
        let visited = self.read(reader, visit.file, [visit]);
        self.harvest.errors.extend(visited.err());
    }

    /// Checks again the links of one file that assumed wrongly, which are in source order.
    pub fn recheck(&mut self, reader: &mut Reader<'_>, mistaken: &[Assumer]) {
        let (site, file) = (self.judge.site, mistaken[0].file);
        let source = reader
            .read(file)
            .ok()
            .zip(site.format(file))
            .map(|(bytes, format)| Source::decode(bytes, format));
        let excerpt = source.as_ref().and_then(|source| {
            let links = mistaken.iter().map(|it| {
                it.link.and_then(|(span, purpose)| Link::at(&source.text, span, purpose))
            });
            Some((source, Document { links: links.collect::<Option<_>>()?, ..Document::default() }))
        });
        let Some((source, document)) = &excerpt else {
            return self.visit(reader, Visit::at_home(file));
        };
        let page = Page {
            file: Some(file),
            name: &site.tree.name(file),
            source,
            document,
            is_source: true,
        };
        self.check(&page, Standing::Home(file));
    }

    /// Reads `file` once, for visits to any of its paths.
    fn read(
        &mut self,
        reader: &mut Reader<'_>,
        file: FileId,
        visits: impl IntoIterator<Item = Visit>,
    ) -> Result<(), Error> {
        let site = self.judge.site;
        let Some(format) = site.format(file) else { return Ok(()) };
        let source = &Source::decode(reader.read(file)?, format);
        let wanted = Wanted { scripts: self.checker.searches_scripts() };
        let document = site.extract_after(&mut self.precedent, file, source, wanted)?;
        for Visit { file, landing } in visits {
            let (name, is_source) = (&site.tree.name(file), site.is_source(file));
            let page = Page { file: Some(file), name, source, document: &document, is_source };
            self.harvest.counts.pages += usize::from(is_source && format.is_page());
            match landing {
                Some(landing) => self.check_landing(&page, &landing),
                None => self.check(&page, Standing::Home(file)),
            }
        }
        self.precedent.recycle(document);
        Ok(())
    }

    fn check_landing(&mut self, page: &Page<'_>, landing: &Landing) {
        let first = self.harvest.findings.len();
        self.check(page, Standing::At(&landing.urls));
        let from = self.judge.site.tree.name(landing.from);
        for finding in self.harvest.findings[first..].iter_mut().flatten() {
            let deployment = finding.problem.moved.as_ref().map_or(0, |moved| moved.order);
            let url = Address::show(&landing.urls[deployment]);
            Arc::make_mut(&mut finding.problem).message +=
                &format!(" (when {from} opens this page at {url})");
        }
    }

    pub fn check(&mut self, page: &Page<'_>, standing: Standing<'_>) {
        let mut candidates = Candidates::new(self.checker, self.judge, page);
        if page.document.links.is_empty() {
            self.facts(page, |_| None);
        } else {
            self.follow_links(page, standing, &mut candidates);
        }
        if page.is_source {
            candidates.weigh(&mut self.harvest);
        }
    }

    fn follow_links<'p>(
        &mut self,
        page: &'p Page<'p>,
        standing: Standing<'_>,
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
        let mut scopes = self.directories.scopes(self.judge, standing, traits);
        let facts = self.facts(page, |pass| pass.refresh(page, &mut scopes));
        let is_inert = |link: &Link<'_>| match link.text.as_bytes() {
            [b'#', ..] if link.base.is_none() => {
                link.text.len() == 1 || facts.is_some_and(|it| it.anchors.contains(&link.text[1..]))
            }
            text => text.starts_with(b"data:"),
        };
        let is_wanted = |index: usize| {
            page.is_source && document.opted_out.binary_search(&(index as u32)).is_err()
        };
        if page.is_source {
            self.harvest.counts.links += document.links.len() - document.opted_out.len();
        }
        let mut links = document.links.iter().enumerate().filter(|(_, link)| !is_inert(link));
        let mut batch = [(0, Key::default(), Default::default()); BATCH];
        loop {
            let mut count = 0;
            for (entry, (index, link)) in batch.iter_mut().zip(&mut links) {
                (entry.0, entry.1) = (index, scopes.shared_key(link, &document.links));
                count += 1;
            }
            for (_, key, found) in &mut batch[..count] {
                *found = *self.sound.slot(*key);
            }
            for &(index, key, (found, reach)) in &batch[..count] {
                let (link, is_wanted) = (&document.links[index], is_wanted(index));
                let reach = if found == key {
                    reach
                } else {
                    self.follow_link(page, link, key, &mut scopes, is_wanted.then_some(candidates))
                };
                self.harvest.count(page.file, link, reach, is_wanted, checker.options.orphans);
            }
            if count < BATCH {
                break;
            }
        }
        self.harvest.end_page();
        self.harvest.assumptions.review_if_due(&checker.pages);
    }

    /// A link that is not known to be sound. There are `candidates` if its findings are wanted.
    #[inline(never)]
    fn follow_link(
        &mut self,
        page: &Page<'_>,
        link: &Link<'_>,
        key: Key,
        scopes: &mut Scopes<'_>,
        candidates: Option<&mut Candidates<'_>>,
    ) -> Reach {
        let (checker, (reference, fragment)) = (self.checker, self.reference(page, link, scopes));
        let Some(candidates) = candidates else { return self.reach(&reference) };
        if let Some(Plain { reach, opens_page }) = self.plain(&reference) {
            let presence = match reach {
                Reach::File(file) if checker.is_looping(file) => Presence::AbsentFrom(file),
                Reach::File(file) => self.harvest.assumptions.find(
                    &checker.pages,
                    || Assumer::of(page, link),
                    file,
                    fragment,
                ),
                _ => Presence::Present,
            };
            match (presence, reach) {
                (Presence::Present, _)
                    if !opens_page && Contexts::is_alike_in_directory(&link.text) =>
                {
                    *self.sound.slot(key) = (key, reach)
                }
                (Presence::Unknown, Reach::File(file)) if checker.agenda.demand(file) => {
                    self.in_demand.push_back(checker.agenda.own_path(file));
                }
                _ => {}
            }
            if !matches!(presence, Presence::AbsentFrom(_)) {
                return reach;
            }
        }
        let verdict = self.verdict(&reference);
        candidates.raise(link, &verdict, reference.scope, &mut self.harvest.assumptions);
        verdict.reach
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

    fn refresh(&mut self, page: &Page<'_>, scopes: &mut Scopes<'_>) -> Option<Refresh> {
        let link = page.document.links.iter().find(|link| link.purpose.is_refresh())?;
        let (reference, _) = self.reference(page, link, scopes);
        // A refresh to the page itself only reloads it, unless it does so at once and for ever.
        let only_reloads =
            link.purpose == Purpose::DelayedRedirect || link.text.contains(['#', '?']);
        match self.reach(&reference) {
            Reach::File(file) if Some(file) == page.file && only_reloads => None,
            Reach::File(file) => Some(Refresh::File(file)),
            Reach::Outside | Reach::RedirectedOut => Some(Refresh::OutOfTree),
            Reach::Nothing => None,
        }
    }

    /// The link as a reference, and its fragment.
    #[inline(always)]
    fn reference<'r, 'l: 'r>(
        &self,
        page: &Page<'_>,
        link: &'l Link<'_>,
        scopes: &'r mut Scopes<'_>,
    ) -> (Reference<'r>, &'l str) {
        let (contexts, scope) = scopes.of(link, &page.document.links);
        let (head, fragment) = split_fragment(&link.text);
        // A stub's refresh and its fallback link are then judged once.
        let purpose = if link.purpose.is_refresh() { Purpose::Hyperlink } else { link.purpose };
        (Reference { head, purpose, contexts, scope, from: page.file }, fragment)
    }

    fn reach(&mut self, reference: &Reference<'_>) -> Reach {
        self.plain(reference).map_or_else(|| self.verdict(reference).reach, |plain| plain.reach)
    }

    #[inline(always)]
    fn plain(&mut self, reference: &Reference<'_>) -> Option<Plain> {
        let Reference { head, purpose, contexts, scope, .. } = *reference;
        let key = contexts.path_key(head, purpose, &scope.urls, &mut self.room);
        match self.reaches.get(key) {
            Some(known) => known.map(|reach| Plain { reach, opens_page: false }),
            None => self.first_sight(reference, key),
        }
    }

    /// A finding names the first file that opens its page, in whatever order files are read.
    #[cold]
    fn first_sight(&mut self, reference: &Reference<'_>, key: Key) -> Option<Plain> {
        if let Some(&(page, first)) = self.openings.get(key)
            && reference.from.is_none_or(|from| first <= from)
        {
            return Some(Plain { reach: Reach::File(page), opens_page: true });
        }
        let verdict = reference.judge(self.checker, self.judge);
        let (reach, opens_page) = (verdict.reach, verdict.landing.is_some());
        if !self.checker.is_plain(&verdict) {
            self.reaches.insert(key, None);
            let key = reference.contexts.exact_key(reference.head, reference.purpose);
            self.verdicts.insert(key, Rc::new(verdict));
            return None;
        }
        match (&verdict.landing, reference.from) {
            (None, _) => self.reaches.insert(key, Some(reach)),
            (Some((page, _)), Some(from)) => self.openings.insert(key, (*page, from)),
            (Some(_), None) => {}
        }
        self.harvest.note_landing(&verdict, reference.from);
        Some(Plain { reach, opens_page })
    }

    #[cold]
    fn verdict(&mut self, reference: &Reference<'_>) -> Rc<Verdict> {
        let key = reference.contexts.exact_key(reference.head, reference.purpose);
        let judge = || Rc::new(reference.judge(self.checker, self.judge));
        let verdict = Rc::clone(self.verdicts.get_or_insert_with(key, judge));
        self.harvest.note_landing(&verdict, reference.from);
        verdict
    }
}
