//! Takes every link of a site to the rules, in parallel, in six rounds.
//!
//! 1. Each document is read once, at its own URL, and so is each script that is loaded with no import map.
//!    A fragment whose page is unread is left pending.
//! 2. The pending fragments that turn out to be missing are reported.
//! 3. So are the links into loops of redirect pages.
//! 4. The scripts under import maps are checked, and then those that they load, until no new one turns up.
//! 5. Documents are checked at the alternate URLs that links lead to, until no new one turns up.
//! 6. The host's redirect rules are checked.

mod anchors;
mod cache;
mod findings;
mod hashes;
mod imports;
mod links;
mod output;
mod page;
mod pending;
mod queue;
mod shared;
mod sources;
mod worker;

use std::collections::{BTreeMap, BTreeSet};
use std::mem;

use hashbrown::HashSet;
use rayon::prelude::*;

use self::links::LinkChecker;
#[cfg(feature = "external")]
pub(super) use self::output::ExternalLink;
pub(super) use self::output::{Counts, Output};
use self::page::{Location, Page};
pub(super) use self::shared::Goal;
use self::shared::Shared;
use self::worker::Worker;
use crate::check::model::Finding;
use crate::check::rules::{Context, PageFlags};
use crate::extract::{Format, Source};
use crate::resolve::directory_of;
use crate::server::RuleFile;
use crate::site::anchors::AnchorLookup;
use crate::site::in_runs;
use crate::tree::FileId;

/// A catch-all rule gives a page endless URLs. A few of them show what breaks there.
const ALTERNATE_URLS_PER_PAGE: usize = 8;

/// Each page may have an import map of its own. A few of them show what breaks in a script.
const IMPORT_MAPS_PER_SCRIPT: usize = 8;

pub(super) struct Engine<'a> {
    shared: Shared<'a>,
}

impl<'a> Engine<'a> {
    pub fn new(context: &'a Context<'a>, goal: Goal<'a>) -> Self {
        Self { shared: Shared::new(context, goal) }
    }

    pub fn run(&mut self) -> Output {
        let mut output = self.check_documents();
        self.check_loops(&mut output);
        if self.shared.follows_scripts() {
            self.check_scripts(&mut output);
        }
        self.check_alternate_urls(&mut output);
        self.check_rule_files(&mut output);
        output
    }

    /// Whether a page only sends its readers on to another. This is known after a run.
    pub fn is_redirect_page(&self, file: FileId) -> bool {
        self.shared.index.get(file).is_some_and(|page| page.redirect.is_some())
    }

    /// The page that lacks `anchor`: `file`, or the last of the pages that it redirects to. This is
    /// known after a run.
    pub fn page_lacking(&self, file: FileId, anchor: &str) -> Option<FileId> {
        match self.shared.index.find(file, anchor) {
            AnchorLookup::MissingFrom(page) => Some(page),
            AnchorLookup::Found | AnchorLookup::Unread(_) => None,
        }
    }

    /// The documents that a run has found to be served in other directories than their own.
    pub fn with_alternate_urls(&self) -> &HashSet<FileId> {
        &self.shared.with_alternate_urls
    }

    /// The first two rounds.
    fn check_documents(&mut self) -> Output {
        let Shared { context, queue, index, goal, .. } = &self.shared;
        let files: Vec<_> =
            self.documents().filter(|&file| queue.real_path(file) == file).collect();
        let task =
            if matches!(goal, Goal::Findings { .. }) { "checking" } else { "following links" };
        context.site.begin(task, files.len());
        let mut parts = self.in_parallel(&files, |worker, &file| worker.check_first(file));
        let mut missing: Vec<_> = (parts.par_iter_mut())
            .flat_map_iter(|part| mem::take(&mut part.pending).into_missing(index))
            .collect();
        missing.par_sort_unstable_by_key(|link| (link.from, link.place.map(|it| it.span.start)));
        let by_file: Vec<_> = missing.chunk_by(|a, b| a.from == b.from).collect();
        let pending = self.in_parallel(&by_file, |worker, links| worker.report_pending(links));
        let mut output = Output::default();
        parts.into_iter().for_each(|part| output.merge(part));
        pending.into_iter().for_each(|part| output.merge_uncounted(part));
        output
    }

    fn check_loops(&mut self, output: &mut Output) {
        if self.shared.policy().is_none() {
            return;
        }
        self.shared.looping = self.shared.index.looping_pages();
        if self.shared.looping.is_empty() {
            return;
        }
        let may_lead_in = self.shared.sources.may_link_to(self.shared.looping.iter().copied());
        let read = self.documents().chain(self.scripts_with_no_import_map());
        let files: Vec<_> = read.filter(|&file| may_lead_in(file)).collect();
        let parts =
            self.in_parallel(&files, |worker, &file| worker.check(file, Location::Own(file)));
        parts.into_iter().for_each(|part| output.merge_uncounted(part));
    }

    /// The scripts that the first round has checked.
    fn scripts_with_no_import_map(&self) -> impl Iterator<Item = FileId> {
        self.scripts().filter(|&file| self.shared.queue.is_taken(file))
    }

    fn scripts(&self) -> impl Iterator<Item = FileId> {
        let documents = self.shared.context.site.documents();
        documents.filter(|&(_, format)| format == Format::JavaScript).map(|(file, _)| file)
    }

    /// A script is checked once for each import map that it is loaded under.
    fn check_scripts(&self, output: &mut Output) {
        let mut checked: BTreeMap<_, _> =
            self.scripts_with_no_import_map().map(|file| (file, vec![None])).collect();
        while !output.loads.is_empty() {
            let mut loads: Vec<_> = output.loads.drain().collect();
            loads.sort_unstable();
            let (mut first, mut again) = (Vec::new(), Vec::new());
            for (file, import_map) in loads {
                let earlier = checked.entry(file).or_default();
                if earlier.len() < IMPORT_MAPS_PER_SCRIPT && !earlier.contains(&import_map) {
                    let round = if earlier.is_empty() { &mut first } else { &mut again };
                    round.push((file, import_map.clone()));
                    earlier.push(import_map);
                }
            }
            let check = |loads| self.in_parallel(loads, |worker, load| worker.check_script(load));
            check(&first).into_iter().for_each(|part| output.merge(part));
            for mut part in check(&again) {
                output.edges.append(&mut part.edges);
                output.merge_uncounted(part);
            }
        }
        if self.shared.searches_scripts() {
            let site = self.shared.context.site;
            let unloaded: Vec<_> = (self.scripts())
                .filter(|file| !checked.contains_key(file) && site.is_source(*file))
                .collect();
            let parts = self.in_parallel(&unloaded, |worker, &file| worker.search_script(file));
            parts.into_iter().for_each(|part| output.merge_uncounted(part));
        }
        output.loaded_scripts = checked.into_keys().collect();
    }

    fn check_alternate_urls(&mut self, output: &mut Output) {
        let mut checked = BTreeMap::<FileId, Vec<Vec<String>>>::new();
        while !output.alternates.is_empty() {
            let mut alternates: Vec<_> = output.alternates.drain().collect();
            alternates.sort_unstable();
            alternates.retain(|(alternate, _)| {
                let paths = alternate.urls.iter().map(|url| directory_of(url.path()).to_owned());
                let directories = paths.collect();
                let earlier = checked.entry(alternate.file).or_default();
                let is_new =
                    earlier.len() < ALTERNATE_URLS_PER_PAGE && !earlier.contains(&directories);
                earlier.extend(is_new.then_some(directories));
                is_new
            });
            self.mark_alternate_urls(alternates.iter().map(|(url, _)| url.file), output);
            // A link keeps the finding of its first URL, so one thread takes a file's in order.
            let by_file: Vec<_> = alternates.chunk_by(|(a, _), (b, _)| a.file == b.file).collect();
            let parts = self.in_parallel(&by_file, |worker, of_file| {
                of_file.iter().for_each(|(url, from)| worker.check_alternate(url, *from));
            });
            parts.into_iter().for_each(|part| output.merge_uncounted(part));
        }
    }

    /// Notes that `files` have alternate URLs. A suggestion must work at all of them, so those that
    /// have findings from before this was known are checked again.
    fn mark_alternate_urls(&mut self, files: impl Iterator<Item = FileId>, output: &mut Output) {
        let marked = &mut self.shared.with_alternate_urls;
        let new: HashSet<_> = files.filter(|&file| marked.insert(file)).collect();
        let is_stale =
            |list: &mut Vec<Finding>| list[0].file.id.is_some_and(|id| new.contains(&id));
        let stale = output.findings.extract_if(.., is_stale);
        let stale: BTreeSet<_> = stale.filter_map(|list| list[0].file.id).collect();
        let parts = self.in_parallel(&Vec::from_iter(stale), |worker, &file| {
            worker.check(file, Location::Own(file))
        });
        parts.into_iter().for_each(|part| output.merge_uncounted(part));
    }

    /// Each file of rules is checked only under the servers that read it.
    fn check_rule_files(&self, output: &mut Output) {
        let all = self.shared.context;
        let files: BTreeMap<&str, &RuleFile> = (all.deployments.iter().rev())
            .flat_map(|deployment| deployment.server.rule_files())
            .map(|rules| (rules.name.as_str(), rules))
            .collect();
        for (name, rules) in files {
            let mut context = all.clone();
            context
                .deployments
                .retain(|it| it.server.rule_files().iter().any(|it| it.name == name));
            let urls: Vec<_> = context.servers().map(|it| it.address().url().clone()).collect();
            let source = Source::decode(&rules.bytes, Format::Rules);
            let page = Page {
                file: rules.file,
                name,
                source: &source,
                location: Location::At(&urls),
                flags: PageFlags::new(source.encoding),
                is_checked: rules.file.is_none_or(|file| !all.site.is_excluded(file)),
            };
            let mut checker = LinkChecker::new(&self.shared, &context, 1);
            checker.check_page(&page, &rules.extract(&source.text));
            output.merge(checker.output);
        }
    }

    /// Every document that has to be read, whether or not a link leads to it.
    fn documents(&self) -> impl Iterator<Item = FileId> {
        let site = self.shared.context.site;
        let is_read = move |&(file, format): &(FileId, Format)| match format {
            Format::Data => self.shared.searches_scripts() && site.is_source(file),
            Format::JavaScript | Format::Rules => false,
            _ => true,
        };
        site.documents().filter(is_read).map(|(file, _)| file)
    }

    fn in_parallel<T: Sync>(
        &self,
        items: &[T],
        work: impl Fn(&mut Worker<'_>, &T) + Sync,
    ) -> Vec<Output> {
        in_runs(items, |run| {
            let mut worker = Worker::new(&self.shared, items.len());
            run.for_each(|item| work(&mut worker, item));
            worker.finish()
        })
    }
}
