//! The rounds of a check, and what its threads share.

use std::collections::BTreeMap;
use std::sync::OnceLock;

use hashbrown::HashSet;
use rayon::prelude::*;

use super::agenda::Agenda;
use super::anchors::Pages;
use super::assumptions::Assumer;
use super::harvest::Harvest;
use super::judge::{Judge, Reach, Verdict};
use super::options::CheckOptions;
use super::pass::{Page, Pass};
use super::policy::Policy;
use super::scopes::Standing;
use super::visit::Visitor;
use crate::extract::{Format, Source};
use crate::resolve::{Address, directory_of};
use crate::server::RuleFile;
use crate::site::{OldAddress, in_runs};
use crate::tree::FileId;

/// A catch-all rule gives a page endless URLs. A few of them show what breaks there.
const LANDINGS_PER_PAGE: usize = 8;

pub(super) struct Checker<'a> {
    pub judge: &'a Judge<'a>,
    pub options: &'a CheckOptions,
    pub policy: Policy<'a>,
    pub agenda: Agenda,
    pub pages: Pages<'a>,
    /// What each move makes stale in scripts.
    pub old_addresses: Vec<OldAddress>,
    pub sent_by_rules: HashSet<FileId>,
    /// Known after the first round.
    looping_stubs: OnceLock<HashSet<FileId>>,
}

impl<'a> Checker<'a> {
    pub fn new(judge: &'a Judge<'a>, options: &'a CheckOptions) -> Self {
        let home = judge.site.address();
        Self {
            judge,
            options,
            policy: Policy::new(options, judge.site),
            agenda: Agenda::new(judge.site),
            pages: Pages::new(judge.site),
            old_addresses: judge.servers[1..]
                .iter()
                .map(|moved| OldAddress::new(home, moved.address()))
                .collect(),
            sent_by_rules: judge
                .servers
                .iter()
                .flat_map(|server| server.files_sent_by_rules())
                .collect(),
            looping_stubs: OnceLock::new(),
        }
    }

    pub fn run(&self) -> Harvest {
        let mut parts = self.first_round("checking");
        let mistaken = parts
            .par_iter_mut()
            .flat_map_iter(|part| std::mem::take(&mut part.assumptions).into_mistaken(&self.pages));
        let mut mistaken: Vec<_> = mistaken.collect();
        // Loops are rare, and which pages link into one has not been kept.
        if !self.looping_stubs.get_or_init(|| self.pages.looping_stubs()).is_empty() {
            mistaken = self.documents().map(|file| Assumer { file, link: None }).collect();
        }
        mistaken.par_sort_unstable_by_key(|it| (it.file, it.link.map(|(span, _)| span.start)));

        let mut harvest = Harvest::default();
        parts.into_iter().for_each(|part| harvest.absorb(part));
        let by_file: Vec<_> = mistaken.chunk_by(|a, b| a.file == b.file).collect();
        harvest.absorb_revisits(self.round(&by_file, |visitor, links| visitor.recheck(links)));
        self.visit_landings(&mut harvest);
        self.check_rule_files(&mut harvest);
        harvest
    }

    /// The documents that some link opens in another directory than their own.
    pub fn documents_with_further_urls(&self) -> HashSet<FileId> {
        let parts = self.first_round("finding pages");
        parts.iter().flat_map(|part| &part.landings).map(|visit| visit.file).collect()
    }

    /// Every document that has to be read.
    fn documents(&self) -> impl Iterator<Item = FileId> {
        let site = self.judge.site;
        let is_read = move |&(file, format): &(FileId, Format)| match format {
            Format::Script => self.searches_scripts() && site.is_source(file),
            Format::Rules => false,
            _ => true,
        };
        site.documents().filter(is_read).map(|(file, _)| file)
    }

    /// Checks every document at its own URL.
    fn first_round(&self, task: &'static str) -> Vec<Harvest> {
        let files: Vec<_> =
            self.documents().filter(|&file| self.agenda.own_path(file) == file).collect();
        self.judge.site.begin(task, files.len());
        self.round(&files, |visitor, &file| visitor.visit_first(file))
    }

    fn round<T: Sync>(
        &self,
        items: &[T],
        visit: impl Fn(&mut Visitor<'_>, &T) + Sync,
    ) -> Vec<Harvest> {
        in_runs(items, |run| {
            let mut visitor = Visitor::new(self);
            run.for_each(|item| visit(&mut visitor, item));
            visitor.finish()
        })
    }

    fn visit_landings(&self, harvest: &mut Harvest) {
        let mut visited = BTreeMap::<FileId, Vec<Vec<String>>>::new();
        while !harvest.landings.is_empty() {
            let mut visits = std::mem::take(&mut harvest.landings);
            visits.sort_unstable();
            visits.retain(|visit| {
                let urls = visit.landing.iter().flat_map(|landing| &landing.urls);
                let directories = urls.map(|url| directory_of(url.path()).to_owned()).collect();
                let earlier = visited.entry(visit.file).or_default();
                let is_new = earlier.len() < LANDINGS_PER_PAGE && !earlier.contains(&directories);
                earlier.extend(is_new.then_some(directories));
                is_new
            });
            // A link keeps the finding of its first visit, so one thread makes a file's in order.
            let by_file: Vec<_> = visits.chunk_by(|a, b| a.file == b.file).collect();
            harvest.absorb_revisits(self.round(&by_file, |visitor, visits| {
                visits.iter().for_each(|visit| visitor.visit(visit.clone()));
            }));
        }
    }

    /// Each file of rules is judged only under the servers that read it.
    fn check_rule_files(&self, harvest: &mut Harvest) {
        let Judge { site, servers, moves, .. } = self.judge;
        let files: BTreeMap<&str, &RuleFile> = (servers.iter().rev())
            .flat_map(|server| server.rule_files())
            .map(|rules| (rules.name.as_str(), rules))
            .collect();
        for (name, rules) in files {
            let readers = servers
                .iter()
                .zip(moves)
                .filter(|(server, _)| server.rule_files().iter().any(|it| it.name == name));
            let (servers, moves): (Vec<_>, _) =
                readers.map(|(&server, moved)| (server, moved.clone())).unzip();
            let urls: Vec<_> =
                servers.iter().map(|server| server.address().url().clone()).collect();
            let judge = Judge { servers, moves, ..*self.judge };
            let source = Source::decode(&rules.bytes, Format::Rules);
            let is_source = rules.file.is_none_or(|file| !site.is_excluded(file));
            let page = Page {
                file: rules.file,
                name,
                source: &source,
                document: &rules.extract(&source.text),
                is_source,
            };
            let mut pass = Pass::new(self, &judge);
            pass.check(&page, Standing::At(&urls));
            harvest.absorb(pass.finish());
        }
    }

    pub fn searches_scripts(&self) -> bool {
        self.old_addresses.iter().any(OldAddress::is_searchable)
    }

    /// Whether a link leads into a circle of stubs.
    pub fn is_looping(&self, reach: Reach) -> bool {
        self.looping_stubs
            .get()
            .zip(reach.file())
            .is_some_and(|(stubs, file)| stubs.contains(&file))
    }

    /// Whether there is nothing to say about a reference, if its fragment is in the file it reaches.
    pub fn is_plain(&self, verdict: &Verdict) -> bool {
        verdict.problems.is_empty()
            && verdict.destinations.is_empty()
            && !verdict.ignores_fragment
            && !self.asks_for(verdict)
    }

    /// Whether another host is to be asked about a reference.
    pub fn asks_for(&self, verdict: &Verdict) -> bool {
        let is_askable =
            |url| Address::names_origin(url) && matches!(url.scheme(), "http" | "https");
        self.options.is_online() && verdict.reach == Reach::Outside && is_askable(&verdict.urls[0])
    }
}
