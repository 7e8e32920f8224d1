//! The way that every link takes, from top to bottom.

use std::borrow::Cow;
use std::collections::VecDeque;
use std::sync::Arc;

use super::cache::{LinkCache, Lookup, RecentLink};
use super::findings::PageFindings;
use super::hashes::FileHashes;
use super::output::Output;
use super::page::{KeyedBase, Page, PageBases};
use super::pending::PendingLink;
use super::shared::{Goal, Shared};
use crate::check::model::{Place, Problem};
use crate::check::rules::{self, Context, Destination, Evaluation, Reference, Target};
use crate::extract::{Document, Format, Layer, Link, Purpose, RefreshTarget, Role, is_url_like};
use crate::fetch::Integrity;
use crate::resolve::{split_fragment, split_path_end};
use crate::shortcuts::Shortcut;
use crate::site::anchors::{AnchorLookup, AnchorSet, IndexedPage, Redirect};
use crate::site::fragment::without_directive;
use crate::tree::FileId;

/// So many links are looked up in the cache before any is checked, so that the reads overlap.
const BATCH: usize = 32;

/// Checks the links of the pages that one thread reads.
pub(super) struct LinkChecker<'a> {
    shared: &'a Shared<'a>,
    /// A file of redirect rules has a context of its own, with only the servers that read it.
    context: &'a Context<'a>,
    cache: LinkCache<'a>,
    hashes: FileHashes,
    /// The files that are to be read out of turn.
    pub read_next: VecDeque<FileId>,
    /// The scripts that the last page loads.
    pub scripts: Vec<FileId>,
    pub output: Output,
}

/// A link in its page.
struct Occurrence<'o> {
    page: &'o Page<'o>,
    document: &'o Document<'o>,
    link: &'o Link<'o>,
    base: &'o KeyedBase,
    reference: Reference<'o>,
    fragment: &'o str,
}

impl<'a> LinkChecker<'a> {
    /// `documents` is how many it may check.
    pub fn new(shared: &'a Shared<'a>, context: &'a Context<'a>, documents: usize) -> Self {
        Self {
            shared,
            context,
            cache: LinkCache::new(context, documents),
            hashes: FileHashes::default(),
            read_next: VecDeque::new(),
            scripts: Vec::new(),
            output: Output::default(),
        }
    }

    pub fn check_page(&mut self, page: &Page<'_>, document: &Document<'_>) {
        let mut bases = self.cache.bases(page);
        let anchors = self.index_page(page, document, &mut bases).map(|it| &it.anchors);
        let mut findings = self.findings_of(page);
        let mut targets = Vec::new();
        let has_anchor = |id: &str| anchors.is_some_and(|anchors| anchors.contains(id));
        let mut links = (0..)
            .zip(&document.links)
            .filter(|(_, link)| !rules::is_self_contained(link, has_anchor));
        let source = page.file.map(|file| self.shared.sources.part_of(file));
        let (mut indices, mut recent) = ([0; BATCH], [RecentLink::default(); BATCH]);
        loop {
            let mut count = 0;
            for (index, link) in links.by_ref().take(BATCH) {
                let base = bases.of_directory(link, &document.links);
                (indices[count], recent[count]) = (index, RecentLink::new(link, base));
                count += 1;
            }
            if count == 0 {
                break;
            }
            self.cache.recall(&mut recent[..count]);
            for (&index, &recent) in indices[..count].iter().zip(&recent) {
                let link = &document.links[index as usize];
                let is_checked =
                    page.is_checked && document.opted_out.binary_search(&index).is_err();
                let target = recent.working().unwrap_or_else(|| {
                    let at = Occurrence::new(page, document, link, bases.of(link, &document.links));
                    let findings = if is_checked { findings.as_mut() } else { None };
                    self.check_link(&at, findings.map(|findings| (findings, recent)))
                });
                if let (Some(source), Some(target)) = (source, target.file()) {
                    self.shared.sources.note(source, target);
                }
                if link.purpose != Purpose::Hyperlink
                    && rules::markup::may_apply(link, !document.integrity.is_empty())
                    && is_checked
                    && let Some(findings) = &mut findings
                {
                    let at = Occurrence::new(page, document, link, bases.of(link, &document.links));
                    self.check_markup(&at, index, target, findings);
                }
                targets.extend(self.tally(link, target, is_checked));
            }
        }
        if let Some(from) = page.file {
            targets.sort_unstable();
            targets.dedup();
            self.output.edges.extend(targets.into_iter().map(|to| (from, to)));
        }
        if let Some(mut findings) = findings {
            self.output.counts.pages += usize::from(page.source.format.is_page());
            self.output.counts.links += self.count(document);
            let searches = &self.shared.searches;
            for (offset, problem) in
                rules::file::problems(self.context, searches, page.name, page.source, document)
            {
                findings.push_at_offset(offset, problem);
            }
            document.dropped.iter().for_each(|dropped| findings.push_dropped(dropped));
            findings.review(self.context, document);
            findings.finish(self.context.site.tree, &mut self.output);
        }
        self.output.pending.review_if_due(&self.shared.index);
    }

    /// Counts a link, and gives its target if the edge to that is to be kept.
    #[inline(always)]
    fn tally(&mut self, link: &Link<'_>, target: Target, is_checked: bool) -> Option<FileId> {
        let counts = &mut self.output.counts;
        if is_checked && target == Target::External {
            counts.external += 1;
            if self.shared.counts_absolute_links {
                self.output.absolute_links.add(&link.text);
            }
        }
        let file = target.file()?;
        counts.working_root_relative += usize::from(link.text.starts_with('/'));
        if link.purpose.role() != Role::Navigation
            && self.context.site.format(file) == Some(Format::JavaScript)
        {
            self.scripts.push(file);
        }
        let wants_all_edges = matches!(self.shared.goal, Goal::Findings { all_edges: true, .. });
        // A sitemap lists orphans too, and no reader follows it.
        let is_kept = link.purpose == Purpose::Stylesheet
            || wants_all_edges && link.purpose != Purpose::SitemapEntry;
        is_kept.then_some(file)
    }

    /// Probable links are left out, so that the number is the same with and without a move.
    fn count(&self, document: &Document<'_>) -> usize {
        let checked = document.links.len() - document.opted_out.len();
        if !self.context.has_probable_links() {
            return checked;
        }
        let probable = (0..).zip(&document.links).filter(|(index, link)| {
            link.purpose.is_probable() && document.opted_out.binary_search(index).is_err()
        });
        checked - probable.count()
    }

    /// Reports problems of a page that its links do not show, each at its offset.
    pub fn report_problems(&mut self, page: &Page<'_>, problems: &[(u32, Problem)]) {
        let Some(mut findings) = self.findings_of(page) else { return };
        problems
            .iter()
            .for_each(|(offset, problem)| findings.push_at_offset(*offset, problem.clone()));
        findings.finish(self.context.site.tree, &mut self.output);
    }

    /// Checks a link that is not known to work. If its findings are `wanted` they have a place, and
    /// so has the knowledge that it works.
    #[inline(never)]
    fn check_link(
        &mut self,
        at: &Occurrence<'_>,
        wanted: Option<(&mut PageFindings<'_>, RecentLink)>,
    ) -> Target {
        if wanted.as_ref().is_some_and(|(findings, _)| findings.are_over_limit()) {
            return Target::Nothing;
        }
        if at.page.source.is_undecodable(at.link) && !at.link.purpose.is_probable() {
            return self.check_undecodable(at, wanted.map(|(findings, _)| findings));
        }
        let lookup = self.cache.look_up(at.reference, &at.base.keys);
        let target = lookup.target();
        if let Lookup::Evaluated(evaluation) = &lookup {
            self.note(at, evaluation);
        }
        let is_error_page = self.note_error_page(at, target);
        let Some((findings, recent)) = wanted else { return target };
        let is_looping = target.file().is_some_and(|file| self.shared.looping.contains(&file));
        match &lookup {
            Lookup::Clean(_) => {
                let has_fragment =
                    |file| self.find_fragment(at, &Destination::current(file), findings);
                if target.file().is_none_or(has_fragment) && !is_looping && !is_error_page {
                    self.cache.note_working(at.link, recent, target);
                }
            }
            Lookup::Evaluated(evaluation) => self.report(at, evaluation, findings),
        }
        if is_looping && let Some(problem) = rules::fragment::refresh_loop(at.reference) {
            findings.push(at.link, problem, at.fragment);
        }
        target
    }

    /// Applies the rules that need the element of the link, which is the page's `index`th.
    #[inline(never)]
    fn check_markup(
        &mut self,
        at: &Occurrence<'_>,
        index: u32,
        target: Target,
        out: &mut PageFindings<'_>,
    ) {
        let context = self.context;
        let Occurrence { link, reference, fragment, .. } = *at;
        if link.purpose.role() != Role::Resource {
            if let Some(problem) =
                self.cache.relative_metadata(reference, &at.base.keys, link, target)
            {
                out.push(link, problem, fragment);
            }
            return;
        }
        if target.file().is_some() && target.file() == at.page.file {
            return;
        }
        let hashed = &at.document.integrity;
        let integrity = hashed
            .binary_search_by_key(&index, |it| it.link)
            .ok()
            .and_then(|found| Integrity::parse(&at.page.source.text[hashed[found].span.range()]));
        for problem in rules::markup::blocked(context, reference, link, target, integrity.is_some())
        {
            out.push(link, problem, fragment);
        }
        // Browsers do not verify icons and manifests.
        if let (Some(Integrity { algorithm, hashes }), Target::File(file)) = (integrity, target)
            && !matches!(link.purpose, Purpose::Media | Purpose::Manifest)
        {
            match self.hashes.of(context.site.tree, file, algorithm) {
                Ok(hash) if hashes.contains(hash) => {}
                Ok(hash) => {
                    out.push(
                        link,
                        rules::markup::stale_integrity(context, reference, file, hash),
                        fragment,
                    );
                }
                Err(error) => self.output.errors.push(error),
            }
        }
    }

    /// Of a link that does not decode, only a path that does can be checked.
    #[cold]
    fn check_undecodable(
        &mut self,
        at: &Occurrence<'_>,
        mut findings: Option<&mut PageFindings<'_>>,
    ) -> Target {
        let problem = rules::file::undecodable_link(at.page.source, at.link);
        if let Some(findings) = &mut findings {
            findings.push(at.link, problem, "");
        }
        if split_path_end(&at.link.text).0.contains(char::REPLACEMENT_CHARACTER) {
            return Target::Nothing;
        }
        let mut evaluation = rules::evaluate(self.context, at.reference);
        evaluation.destinations.clear();
        evaluation.mounted = None;
        evaluation.needs_request = false;
        self.note(at, &evaluation);
        if let Some(findings) = findings {
            self.report(at, &evaluation, findings);
        }
        evaluation.target
    }

    /// Keeps what matters of an evaluation even if the link's findings are not wanted.
    fn note(&mut self, at: &Occurrence<'_>, evaluation: &Evaluation) {
        if let (Some(alternate), Some(from)) = (&evaluation.alternate, at.page.file) {
            self.output.add_alternate(Arc::clone(alternate), from);
        }
        if evaluation.target == Target::External
            && let (Some(policy), Some(url)) = (self.shared.policy(), &evaluation.url)
        {
            policy.note_external_link(at.reference.text, url);
        }
    }

    /// Whether the target is named like an error page. A link that opens one shows that it is an
    /// ordinary page, unless the link stands in another, as that of a language menu does.
    fn note_error_page(&mut self, at: &Occurrence<'_>, target: Target) -> bool {
        let pages = &self.shared.named_like_error_pages;
        let Some(file) = target.file().filter(|file| pages.contains(file)) else { return false };
        let purpose = at.link.purpose;
        let opens = purpose.role() == Role::Navigation || purpose == Purpose::Frame;
        if opens && !at.page.file.is_some_and(|from| pages.contains(&from)) {
            self.output.linked_error_pages.insert(file);
        }
        true
    }

    fn report(&mut self, at: &Occurrence<'_>, evaluation: &Evaluation, out: &mut PageFindings<'_>) {
        for problem in &evaluation.problems {
            match at.link.base {
                Some(index) if problem.blames_base => {
                    out.push_at_base(
                        at.link,
                        problem,
                        &at.document.links[index as usize],
                        &at.base.base,
                    );
                }
                _ => out.push(at.link, fit_suggestion(problem, at.link), at.fragment),
            }
        }
        for destination in &evaluation.destinations {
            self.find_fragment(at, destination, out);
        }
        if let Some(file) = evaluation.mounted
            && let Some(problem) =
                rules::mounted::missing_anchor(self.context, at.reference, file, at.fragment)
        {
            out.push(at.link, problem, at.fragment);
        }
        if evaluation.needs_request
            && let Some(url) = &evaluation.url
        {
            out.push_external(at.link, url.clone());
        }
    }

    /// Whether the link's fragment is known to be at `destination`. If not, it is reported or waits.
    #[inline(always)]
    fn find_fragment(
        &mut self,
        at: &Occurrence<'_>,
        destination: &Destination,
        findings: &mut PageFindings<'_>,
    ) -> bool {
        let fragment = destination.fragment.as_deref().unwrap_or(at.fragment);
        match self.shared.index.find(destination.file, fragment) {
            AnchorLookup::Found => return true,
            AnchorLookup::MissingFrom(lacking) => {
                let at_hand = (at.page.file == Some(lacking)).then_some(&*at.document.anchors);
                let problem =
                    self.missing_anchor(&at.link.text, at.base, destination, lacking, at_hand);
                findings.push(at.link, problem, at.fragment);
            }
            AnchorLookup::Unread(unread) => {
                if let Some(from) = at.page.file {
                    let link =
                        PendingLink { from, place: at.place(destination), to: destination.file };
                    self.output.pending.push(link, fragment);
                }
                self.read_next.extend(self.shared.queue.wait_for(unread));
            }
        }
        false
    }

    /// Reports the links of a page whose fragments were pending, each with the file that it reaches.
    pub fn report_pending(&mut self, page: &Page<'_>, links: &[(Place, FileId)]) {
        let mut bases = self.cache.bases(page);
        let Some(mut findings) = self.findings_of(page) else { return };
        for &(place, to) in links {
            // The file may have changed since it was first read.
            let Some(text) = page.source.text.get(place.span.range()) else { continue };
            let (_, fragment) = split_fragment(text);
            if let AnchorLookup::MissingFrom(lacking) = self.shared.index.find(to, fragment) {
                let destination = &Destination::current(to);
                let problem =
                    self.missing_anchor(text, bases.of_text(text), destination, lacking, None);
                findings.push(place, problem, fragment);
            }
        }
        findings.finish(self.context.site.tree, &mut self.output);
    }

    /// The problem of a link whose anchor `lacking` does not have, with any suggestion.
    /// `at_hand` are the anchors of `lacking`, if that is the page in hand.
    #[inline(never)]
    fn missing_anchor(
        &mut self,
        link: &str,
        base: &KeyedBase,
        destination: &Destination,
        lacking: FileId,
        at_hand: Option<&[Cow<'_, str>]>,
    ) -> Arc<Problem> {
        let (text, fragment) = split_fragment(link);
        let reference = Reference { text, purpose: Purpose::Hyperlink, base: &base.base };
        let problem = self.cache.missing_anchor(reference, &base.keys, destination, lacking);
        if destination.fragment.is_some() {
            return problem;
        }
        let real = self.shared.queue.real_path(lacking);
        let Some(anchor) = self.context.suggester.anchor_for(real, fragment, at_hand) else {
            return problem;
        };
        let directive = &fragment[without_directive(fragment).len()..];
        Arc::new(Problem::clone(&problem).suggest(Some([text, anchor, directive].concat())))
    }

    fn findings_of<'p>(&self, page: &'p Page<'p>) -> Option<PageFindings<'p>>
    where
        'a: 'p,
    {
        let policy = self.shared.policy()?;
        page.is_checked.then(|| PageFindings::new(page, policy, self.context.site.link_attributes))
    }

    /// Records what links to this page need to know of it, if that has not been done.
    fn index_page(
        &mut self,
        page: &Page<'_>,
        document: &Document<'_>,
        bases: &mut PageBases<'_>,
    ) -> Option<&'a IndexedPage> {
        if !page.source.format.has_anchors() {
            return None;
        }
        Some(self.shared.index.record(page.file?, || IndexedPage {
            anchors: AnchorSet::of(document),
            redirect: self.redirect(page, document, bases),
        }))
    }

    fn redirect(
        &mut self,
        page: &Page<'_>,
        document: &Document<'_>,
        bases: &mut PageBases<'_>,
    ) -> Option<Redirect> {
        let link = document.refresh_link()?;
        let at = Occurrence::new(page, document, link, bases.of(link, &document.links));
        let (target, redirect) = match self.check_link(&at, None) {
            Target::File(file) if Some(file) == page.file => {
                (RefreshTarget::SamePage, Redirect::File(file))
            }
            Target::File(file) => (RefreshTarget::SameSite, Redirect::File(file)),
            Target::External | Target::RedirectedOut | Target::Mounted => {
                (RefreshTarget::OtherSite, Redirect::External)
            }
            Target::Nothing => return None,
        };
        document.is_redirect_page(target).then_some(redirect)
    }
}

/// Without its `./`, a module specifier would be a name for the import map.
fn fit_suggestion(problem: &Arc<Problem>, link: &Link<'_>) -> Arc<Problem> {
    match &problem.suggestion {
        Some(bare)
            if link.syntax.layers().next() == Some(Layer::ModuleSpecifier)
                && !is_url_like(bare) =>
        {
            Arc::new(Problem::clone(problem).suggest(Some(format!("./{bare}"))))
        }
        _ => Arc::clone(problem),
    }
}

impl<'o> Occurrence<'o> {
    #[inline(always)]
    fn new(
        page: &'o Page<'o>,
        document: &'o Document<'o>,
        link: &'o Link<'o>,
        base: &'o KeyedBase,
    ) -> Self {
        let (text, fragment) = split_fragment(&link.text);
        let reference = Reference { text, purpose: link.purpose, base: &base.base };
        Self { page, document, link, base, reference, fragment }
    }

    /// The link's place, if it reads as it is written there and leads straight to `destination`.
    #[inline(always)]
    fn place(&self, destination: &Destination) -> Option<Place> {
        let Link { text, span, base, .. } = self.link;
        let stands_alone = matches!(text, Cow::Borrowed(text) if text.len() == span.range().len())
            && base.is_none()
            && *destination == Destination::current(destination.file);
        (stands_alone && Shortcut::PendingSpans.is_on()).then(|| self.link.into())
    }
}
