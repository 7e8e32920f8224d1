//! Pairs the pages that are gone with the pages that are new.
//!
//! A feature counts for less the more pages have it, so a theme's text and a generator's boilerplate
//! decide nothing. Only pages that share a rare feature are compared, which keeps the work near-linear.
//! Two pages are paired if they are alike, and each is clearly the other's best match.

use rayon::prelude::*;

use super::features::Feature;

/// How much the title, the headings and the text each count.
const SHARES: [f32; 3] = [0.3, 0.15, 0.55];
/// What a page has beyond all of the other counts for this little, since pages grow and shrink.
const GROWTH_PENALTY: f32 = 0.15;
/// How much of what only the old page had a match must have.
const OWN_SHARE: f32 = 0.15;
/// How far a match must be ahead of the next best.
const MARGIN: f32 = 0.05;
/// What an unchanged directory or name adds. That only decides between pages that are alike.
const PATH_BONUS: f32 = 0.06;
/// A feature that more pages than this have leads to no candidate.
const RARE: usize = 32;
const CANDIDATES: usize = 8;

#[derive(Clone, Copy, Eq, PartialEq)]
pub(super) enum Role {
    Removed,
    Added,
    /// A page of the old site that stayed, and only shows which features are common.
    OldSample,
    /// The same for the new site.
    NewSample,
}

pub(super) struct Page {
    pub role: Role,
    pub path: String,
    pub features: Vec<Feature>,
}

/// A page's features, sorted, each with its weight and with where the index has it.
type Weighted = Vec<(Feature, f32, u32)>;

struct Candidate {
    removed: usize,
    added: usize,
    similarity: f32,
    rank: f32,
}

/// Returns the position in `pages` of each removed page that has moved, and that of its successor.
/// `threshold` is the least similarity, from 0 to 1.
pub(super) fn pair(mut pages: Vec<Page>, threshold: f32) -> Vec<(usize, usize)> {
    let mut index = Vec::new();
    for (number, page) in (0u32..).zip(&mut pages) {
        index.extend(std::mem::take(&mut page.features).into_iter().map(|it| (it, number)));
    }
    index.par_sort_unstable();
    let weighted = weigh(&index, &pages);
    let compare = |removed: usize| {
        let (pages, weighted) = (&pages, &weighted);
        candidates(&weighted[removed], &index, pages).into_iter().map(move |added| {
            let similarity = similarity(&weighted[removed], &weighted[added]);
            let rank = similarity + path_bonus(&pages[removed].path, &pages[added].path);
            Candidate { removed, added, similarity, rank }
        })
    };
    let removed = (0..pages.len()).into_par_iter().filter(|&at| pages[at].role == Role::Removed);
    let candidates: Vec<_> = removed.flat_map_iter(compare).collect();

    let mut best_two = vec![[0f32; 2]; pages.len()];
    for candidate in &candidates {
        for page in [candidate.removed, candidate.added] {
            let [best, second] = best_two[page];
            best_two[page] = [best.max(candidate.rank), second.max(best.min(candidate.rank))];
        }
    }
    let is_clear = |candidate: &Candidate| {
        let is_ahead = |page: usize| candidate.rank - best_two[page][1] >= MARGIN;
        candidate.similarity >= threshold
            && is_ahead(candidate.removed)
            && is_ahead(candidate.added)
            && keeps_its_own(&weighted[candidate.removed], &weighted[candidate.added])
    };
    candidates.into_iter().filter(is_clear).map(|it| (it.removed, it.added)).collect()
}

fn weigh(index: &[(Feature, u32)], pages: &[Page]) -> Vec<Weighted> {
    let roles: Vec<_> = pages.iter().map(|page| page.role).collect();
    let mut weighted = vec![Weighted::new(); pages.len()];
    let mut start = 0;
    for holders in index.chunk_by(|a, b| a.0 == b.0) {
        let is_old = |&&(_, page): &&(Feature, u32)| {
            matches!(roles[page as usize], Role::Removed | Role::OldSample)
        };
        let old = holders.iter().filter(is_old).count();
        let weight = (old.max(holders.len() - old) as f32).powi(-2);
        for &(feature, page) in holders {
            weighted[page as usize].push((feature, weight, start));
        }
        start += holders.len() as u32;
    }
    weighted
}

/// The added pages that share most of a page's rare features.
fn candidates(features: &Weighted, index: &[(Feature, u32)], pages: &[Page]) -> Vec<usize> {
    let mut votes = Vec::new();
    for &(feature, weight, start) in features {
        let rest = &index[start as usize..];
        if rest.get(RARE).is_none_or(|&(other, _)| other != feature) {
            let holders = rest.iter().take_while(|&&(other, _)| other == feature);
            votes.extend(holders.map(|&(_, page)| (page as usize, weight)));
        }
    }
    votes.sort_by_key(|&(page, _)| page);
    let mut totals: Vec<(usize, f32)> = (votes.chunk_by(|a, b| a.0 == b.0))
        .filter(|votes| pages[votes[0].0].role == Role::Added)
        .map(|votes| (votes[0].0, votes.iter().map(|&(_, weight)| weight).sum()))
        .collect();
    totals.sort_by(|a, b| b.1.total_cmp(&a.1));
    totals.into_iter().take(CANDIDATES).map(|(page, _)| page).collect()
}

/// How much of the smaller page the larger one has, from 0 to 1.
fn similarity(a: &Weighted, b: &Weighted) -> f32 {
    let (mut shared, mut of_a, mut of_b) = ([0f32; 3], [0f32; 3], [0f32; 3]);
    let mut others = b.iter().peekable();
    for &(feature, weight, _) in a {
        of_a[feature.part()] += weight;
        while others.next_if(|other| other.0 < feature).is_some() {}
        if others.peek().is_some_and(|other| other.0 == feature) {
            shared[feature.part()] += weight;
        }
    }
    b.iter().for_each(|&(feature, weight, _)| of_b[feature.part()] += weight);
    let (mut score, mut possible) = (0.0, f32::MIN_POSITIVE);
    for (part, share) in SHARES.into_iter().enumerate() {
        let (smaller, larger) = (of_a[part].min(of_b[part]), of_a[part].max(of_b[part]));
        if larger > 0.0 {
            // A part that holds only what many pages have says little, either way.
            let share = share * larger.min(1.0).sqrt();
            score += share * shared[part] / (smaller + GROWTH_PENALTY * (larger - smaller));
            possible += share;
        }
    }
    score / possible
}

/// Whether `new` has some of what only `old` had. A sibling in a small site may be alike without that.
fn keeps_its_own(old: &Weighted, new: &Weighted) -> bool {
    let own = old.iter().filter(|&&(_, weight, _)| weight == 1.0);
    let is_kept = |own: &&(Feature, f32, u32)| new.binary_search_by_key(&own.0, |it| it.0).is_ok();
    let (count, kept) = (own.clone().count(), own.filter(is_kept).count());
    // One or two may be lost to the smallest edit.
    count <= 2 || kept as f32 >= count as f32 * OWN_SHARE
}

fn path_bonus(old: &str, new: &str) -> f32 {
    fn names(path: &str) -> Vec<&str> {
        let path = path.rsplit_once('.').map_or(path, |(stem, _)| stem);
        path.strip_suffix("/index").unwrap_or(path).rsplit('/').collect()
    }
    let (old, new) = (names(old), names(new));
    let same_names = old.iter().zip(&new).take(3).take_while(|(a, b)| a == b).count();
    PATH_BONUS * (same_names + usize::from(old[1..] == new[1..])) as f32
}
