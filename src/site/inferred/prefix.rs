//! The path that a site's pages are written for, where they show it beyond doubt.

use std::collections::{BTreeMap, BTreeSet};

use super::paths::{file_for, splits, with_final_slash};
use super::sample::SampledFile;
use super::source::AddressSource;
use crate::resolve::Address;
use crate::tree::Tree;

/// Returns a path other than `/`, on an unknown origin.
pub(super) fn written_for(tree: &Tree, sample: &[SampledFile]) -> Option<(Address, AddressSource)> {
    let mut bases: Vec<_> = sample.iter().filter(|it| it.base_path.is_some()).collect();
    bases.sort_by_key(|it| tree.path(it.file) != b"index.html");
    match bases.first().and_then(|it| it.base_path.as_ref()) {
        Some(base) => Some((base.parse().ok()?, AddressSource::BaseElement)),
        None => Some((of_links(tree, sample)?, AddressSource::RootRelativeLinks)),
    }
}

/// The prefix under which most root-relative links name files that they do not name without it.
fn of_links(tree: &Tree, sample: &[SampledFile]) -> Option<Address> {
    let paths = sample.iter().flat_map(|sampled| &sampled.root_relative_paths);
    let mut paths: BTreeSet<_> = paths.map(|path| with_final_slash(path)).collect();
    paths.remove("/");
    let (working, failing): (Vec<_>, Vec<_>) =
        paths.iter().partition(|path| file_for(tree, path).is_some());
    let mut votes = BTreeMap::<&str, usize>::new();
    let mut with_inner_file = BTreeSet::new();
    for split in failing.iter().flat_map(|path| splits(tree, path)) {
        *votes.entry(split.prefix).or_default() += 1;
        if !split.is_home_page {
            with_inner_file.insert(split.prefix);
        }
    }
    let (prefix, votes) = votes.into_iter().rev().max_by_key(|&(_, votes)| votes)?;
    // With less than this, the links may simply be broken, and a hint is all that they get.
    let is_sure = votes >= 2
        && votes * 2 >= failing.len()
        && votes > working.len() * 2
        && with_inner_file.contains(prefix);
    if is_sure { prefix.parse().ok() } else { None }
}
