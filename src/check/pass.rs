//! One thread's pass over documents: the path that every link takes.

use std::collections::VecDeque;

use super::Checker;
use super::anchors::{AnchorSet, PageFacts, Presence, Refresh};
use super::assumptions::Assumer;
use super::candidates::Candidates;
use super::harvest::Harvest;
use super::judge::{Destination, Judge, Reach};
use super::references::{Plain, Reference, References};
use super::scope::{Anchoring, Traits};
use super::scopes::{Directories, Scopes, Standing};
use crate::extract::{Document, Link, Purpose, Source};
use crate::site::{Contexts, ERROR_PAGE, Key, Recent};
use crate::tree::FileId;

const MOST_RECENT: usize = 1 << 15;
/// So many links are looked up together.
const BATCH: usize = 32;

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
    references: References<'a>,
    /// The pages to read next, out of turn.
    pub in_demand: VecDeque<FileId>,
    pub harvest: Harvest,
}

impl<'a> Pass<'a> {
    pub fn new(checker: &'a Checker<'a>, judge: &'a Judge<'a>) -> Self {
        Self {
            checker,
            judge,
            directories: Directories::default(),
            sound: Recent::with_capacity(MOST_RECENT.min(judge.site.tree.len() * 16)),
            references: References::new(checker, judge),
            in_demand: VecDeque::new(),
            harvest: Harvest::default(),
        }
    }

    pub fn finish(mut self) -> Harvest {
        self.harvest.landings = self.references.landings;
        self.harvest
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
            if checker.pages.are_many {
                let unknown = batch[..count].iter().filter(|(_, key, (found, _))| found != key);
                self.prefetch(
                    page,
                    unknown.map(|&(index, ..)| &document.links[index]),
                    &mut scopes,
                );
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

    /// Reads what following these links will, so that the reads wait for memory together.
    fn prefetch<'l>(
        &mut self,
        page: &Page<'_>,
        links: impl Iterator<Item = &'l Link<'l>>,
        scopes: &mut Scopes<'_>,
    ) {
        let mut keys = Vec::with_capacity(BATCH);
        keys.extend(links.map(|link| {
            let (reference, fragment) = Reference::of(page, link, scopes);
            (self.references.key(&reference), fragment)
        }));
        let mut sought = Vec::with_capacity(BATCH);
        sought.extend(
            keys.iter()
                .filter_map(|&(key, fragment)| Some((self.references.known_file(key)?, fragment))),
        );
        sought.retain(|(_, fragment)| !fragment.is_empty());
        self.checker.pages.prefetch(&sought);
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
        let (checker, (reference, fragment)) = (self.checker, Reference::of(page, link, scopes));
        let Some(candidates) = candidates else { return self.references.reach(&reference) };
        let assumptions = &mut self.harvest.assumptions;
        if let Some(Plain { reach, opens_page }) = self.references.plain(&reference)
            && !checker.is_looping(reach)
        {
            let from = || Assumer::of(page, link);
            match reach
                .file()
                .map(|file| (file, assumptions.find(&checker.pages, from, file, fragment)))
            {
                Some((file, Presence::AbsentFrom(lacking))) => {
                    let verdict = self.references.verdict(&reference);
                    candidates.raise_missing_anchor(
                        link,
                        &verdict,
                        &Destination::in_place(file),
                        lacking,
                    );
                }
                Some((_, Presence::Unread(file))) => {
                    self.in_demand.extend(checker.agenda.demand(file))
                }
                _ if opens_page || !Contexts::is_alike_in_directory(&link.text) => {}
                _ => *self.sound.slot(key) = (key, reach),
            }
            return reach;
        }
        let verdict = self.references.verdict(&reference);
        candidates.raise(link, &verdict, reference.scope, assumptions);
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
        let (reference, _) = Reference::of(page, link, scopes);
        // A refresh to the page itself only reloads it, unless it does so at once and for ever.
        let only_reloads =
            link.purpose == Purpose::DelayedRedirect || link.text.contains(['#', '?']);
        match self.references.reach(&reference) {
            Reach::File(file) if Some(file) == page.file && only_reloads => None,
            Reach::File(file) => Some(Refresh::File(file)),
            Reach::Outside | Reach::RedirectedOut => Some(Refresh::OutOfTree),
            Reach::Nothing => None,
        }
    }
}
