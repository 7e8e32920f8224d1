//! Which published URLs a site no longer answers, and which of its files they have moved to.

use std::hash::BuildHasher;

use foldhash::quality::FixedState;
use hashbrown::{HashMap, HashSet};
use rayon::prelude::*;

use super::features;
use super::matching::{self, Page, Role};
use super::published::{Origin, Published, Release};
use crate::extract::{Format, Outline, Source};
use crate::server::{Answer, Outcome};
use crate::site::Site;
use crate::tree::{FileId, Reader, Tree, split_path};

/// The least similarity of two pages whose text is known.
const THRESHOLD: f32 = 0.45;
/// Without the text, a title must not be enough where the headings differ.
const THRESHOLD_WITHOUT_TEXT: f32 = 0.72;
/// The pages that stayed are sampled all over the site, and beside each one that did not.
const SPREAD_SAMPLES: usize = 128;
const NEIGHBOURS: usize = 3;

/// A page or a download that a bookmark no longer reaches.
pub(crate) struct Removed<'r> {
    pub published: &'r Published,
    /// One of its URLs that is dead.
    pub url: &'r str,
    /// How a request for that URL ends.
    pub answer: Answer,
    pub moved_to: Option<FileId>,
}

/// A catch-all's page is not what the reader came for.
pub(crate) fn keeps_alive(answer: &Answer) -> bool {
    matches!(answer.outcome, Outcome::File(_) | Outcome::Elsewhere)
}

fn ask(site: &Site<'_>, url: &str) -> Answer {
    site.server.answer(&Published::resolve(site.address(), url))
}

pub(super) fn is_alive(site: &Site<'_>, url: &str) -> bool {
    keeps_alive(&ask(site, url))
}

/// Finds what `site` has lost of `release`, in the release's order.
pub(crate) fn removed<'r>(release: &'r Release, site: &Site<'_>) -> Vec<Removed<'r>> {
    let fates: Vec<_> = release.published.par_iter().map(|it| fate(it, site)).collect();
    let successors: HashSet<_> = fates.iter().filter_map(|(file, _)| *file).collect();
    let is_lost: Vec<_> = fates.iter().map(|(file, it)| file.is_none() && it.is_some()).collect();
    let mut moves = HashMap::new();
    if release.has_content() {
        moves.extend(moved_pages(release, &is_lost, site, &successors));
    }
    if let Origin::Build(old) = &release.origin {
        moves.extend(moved_downloads(release, &is_lost, old, site));
    }
    let with_move = |(at, (_, removed)): (usize, (_, Option<Removed<'r>>))| {
        let removed = removed?;
        Some(Removed { moved_to: removed.moved_to.or(moves.get(&at).copied()), ..removed })
    };
    fates.into_iter().enumerate().filter_map(with_move).collect()
}

/// The file that any of its URLs still reaches, and its loss if any of them is dead.
fn fate<'r>(published: &'r Published, site: &Site<'_>) -> (Option<FileId>, Option<Removed<'r>>) {
    let own = (!published.linked_as.is_empty()).then_some(published.url.as_str());
    let mut successor = None;
    let mut first_dead = None;
    for url in own.into_iter().chain(published.urls()) {
        let answer = ask(site, url);
        if let Outcome::File(file) = answer.outcome {
            successor.get_or_insert(file);
        } else if !keeps_alive(&answer) {
            first_dead.get_or_insert((url, answer));
        }
    }
    let is_removed = |_: &_| !published.urls().all(|url| is_alive(site, url));
    let removed = (first_dead.filter(is_removed)).map(|(url, answer)| Removed {
        published,
        url,
        answer,
        moved_to: successor,
    });
    (successor, removed)
}

/// Pairs the positions of lost pages in `release` with pages that no old URL leads to.
fn moved_pages(
    release: &Release,
    is_lost: &[bool],
    site: &Site<'_>,
    successors: &HashSet<FileId>,
) -> Vec<(usize, FileId)> {
    let old_pages = (0..is_lost.len()).filter(|&at| release.published[at].is_page());
    let old = with_samples(old_pages.collect(), |at| is_lost[at], Role::Removed, Role::OldSample);
    let new_pages = site.documents().filter(|&(file, format)| {
        format.is_page() && site.server.publishes(file) && !site.server.is_error_page(file)
    });
    // A page that is excluded is missing from the release, and yet is not new.
    let is_added = |file| !successors.contains(&file) && !site.is_excluded(file);
    let new_pages = new_pages.map(|(file, _)| file).collect();
    let new = with_samples(new_pages, is_added, Role::Added, Role::NewSample);
    if old.is_empty() || new.is_empty() {
        return Vec::new();
    }

    site.begin("matching pages", old.len() + new.len());
    let old_tree = match &release.origin {
        Origin::Build(tree) => Some(&**tree),
        Origin::UrlList | Origin::List => None,
    };
    // A page that cannot be read has been reported, and matches nothing.
    let read = |tree: &Tree, file| {
        site.step();
        let mut reader = Reader::new(tree);
        let source = Source::decode(reader.read(file).unwrap_or_default(), Format::Html);
        features::of_page(&Outline::of(&source.text), old_tree.is_some())
    };
    let of_old = old.par_iter().map(|&(at, role)| {
        let published = &release.published[at];
        let features = match old_tree.zip(published.id) {
            Some((tree, file)) => read(tree, file),
            None => features::of_listed(published),
        };
        Page { role, path: published.file.clone(), features }
    });
    let of_new = new.par_iter().map(|&(file, role)| Page {
        role,
        path: site.tree.name(file).into_owned(),
        features: read(site.tree, file),
    });
    let threshold = if old_tree.is_some() { THRESHOLD } else { THRESHOLD_WITHOUT_TEXT };
    let pairs = matching::pair(of_old.chain(of_new).collect(), threshold);
    pairs.into_iter().map(|(from, to)| (old[from].0, new[to - old.len()].0)).collect()
}

/// The pages that have changed, and a sample of the others. With no change there is no sample.
fn with_samples<T: Copy>(
    pages: Vec<T>,
    has_changed: impl Fn(T) -> bool,
    changed: Role,
    sample: Role,
) -> Vec<(T, Role)> {
    let changes: Vec<_> = pages.iter().map(|&page| has_changed(page)).collect();
    if !changes.contains(&true) {
        return Vec::new();
    }
    let stride = pages.len().div_ceil(SPREAD_SAMPLES);
    let with_role = |(at, page): (usize, T)| {
        let nearby =
            &changes[at.saturating_sub(NEIGHBOURS)..changes.len().min(at + NEIGHBOURS + 1)];
        let role = if changes[at] { changed } else { sample };
        (nearby.contains(&true) || at % stride == 0).then_some((page, role))
    };
    pages.into_iter().enumerate().filter_map(with_role).collect()
}

/// Pairs the positions of lost downloads in `release` with new files that have the same bytes.
fn moved_downloads(
    release: &Release,
    is_lost: &[bool],
    old: &Tree,
    site: &Site<'_>,
) -> Vec<(usize, FileId)> {
    let size = |tree: &Tree, file| tree.os_path(file).metadata().map_or(0, |it| it.len());
    let hash = |tree: &Tree, file| {
        Reader::new(tree).read(file).ok().map(|bytes| FixedState::default().hash_one(bytes))
    };
    let lost =
        release.published.iter().enumerate().filter(|&(at, it)| is_lost[at] && !it.is_page());
    let lost: Vec<_> = lost.filter_map(|(at, published)| Some((at, published.id?))).collect();
    let sizes: HashSet<_> =
        lost.iter().map(|&(_, file)| size(old, file)).filter(|&size| size > 0).collect();
    if sizes.is_empty() {
        return Vec::new();
    }
    let mut by_content = HashMap::<u64, Vec<FileId>>::new();
    for file in site.tree.files() {
        let is_new = old.file(site.tree.path(file)).is_none() && site.server.publishes(file);
        if is_new
            && sizes.contains(&size(site.tree, file))
            && let Some(hash) = hash(site.tree, file)
        {
            by_content.entry(hash).or_default().push(file);
        }
    }
    let moved = |(at, file): (usize, FileId)| {
        let copies = by_content.get(&hash(old, file)?)?;
        let name = split_path(old.path(file)).1;
        let mut best = (copies.iter())
            .filter(|&&copy| copies.len() == 1 || split_path(site.tree.path(copy)).1 == name);
        let first = *best.next()?;
        best.next().is_none().then_some((at, first))
    };
    lost.into_iter().filter_map(moved).collect()
}
