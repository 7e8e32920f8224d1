//! The base URL under which a site's metadata names the site's own pages.

use std::collections::BTreeMap;

use url::{Position, Url};

use super::paths::{file_for, published_url, splits, with_final_slash};
use super::sample::SampledFile;
use super::source::AddressSource;
use super::versions::differ_in_version;
use crate::resolve::Address;
use crate::tree::{FileId, Tree};

/// The kinds of metadata, with the most reliable first.
const KINDS: [AddressSource; 4] = [
    AddressSource::Canonical,
    AddressSource::OpenGraph,
    AddressSource::Sitemap,
    AddressSource::Feed,
];

/// For each kind of metadata, the base URL that most of it agrees on. The most reliable is first.
pub(super) fn addresses(tree: &Tree, sample: &[SampledFile]) -> Vec<(Address, AddressSource)> {
    KINDS.into_iter().filter_map(|kind| Some((agreed(tree, sample, kind)?, kind))).collect()
}

#[derive(Default)]
struct Support {
    votes: usize,
    /// The votes of URLs that name another file than the home page.
    inner_votes: usize,
}

fn agreed(tree: &Tree, sample: &[SampledFile], kind: AddressSource) -> Option<Address> {
    let is_list = matches!(kind, AddressSource::Sitemap | AddressSource::Feed);
    let mut support = BTreeMap::<String, Support>::new();
    let mut voters = Vec::new();
    let mut urls = Vec::new();
    for sampled in sample {
        let of_kind = sampled.stated_urls.iter().filter(|(source, _)| *source == kind);
        for url in of_kind.filter_map(|(_, text)| published_url(text)) {
            let own_page = (!is_list).then_some(sampled.file);
            if vote(tree, &url, own_page, &mut support) {
                voters.push(sampled.file);
                urls.push(url);
            }
        }
    }
    // Of base URLs with equal support the shortest wins, since it explains more of each URL.
    let (address, best) = support.into_iter().rev().max_by_key(|(_, support)| support.votes)?;
    // A list may name many pages that are gone, which is just what a check should find.
    let inner_votes = best.inner_votes + metadata_naming_files(tree, sample, &address);
    let votes = if is_list && inner_votes > 1 {
        urls.iter().filter(|url| url.as_str().starts_with(&address)).count().max(best.votes)
    } else {
        best.votes
    };
    if votes * 2 <= voters.len() {
        return None;
    }
    voters.dedup();
    let is_credible = match kind {
        AddressSource::Sitemap => true,
        // A feed may gather the posts of other sites.
        AddressSource::Feed => inner_votes > 0,
        // A few posts that name their copies on another site say nothing of this one.
        _ => {
            voters.len() * 2 >= sample.iter().filter(|it| it.is_ordinary_page).count()
                || voters.iter().any(|&file| tree.path(file) == b"index.html")
        }
    };
    if is_credible { address.parse().ok() } else { None }
}

/// How many URLs such as `og:image` name a file under `address`, and so bear it out.
fn metadata_naming_files(tree: &Tree, sample: &[SampledFile], address: &str) -> usize {
    let urls = sample.iter().flat_map(|sampled| &sampled.metadata_urls);
    let paths = urls.filter_map(|url| url.strip_prefix(address));
    paths.filter(|path| !path.is_empty() && file_for(tree, path).is_some()).count()
}

/// Adds a vote for each base URL under which `url` names `own_page`, or any file if there is none.
/// Returns whether the URL has a say.
fn vote(
    tree: &Tree,
    url: &Url,
    own_page: Option<FileId>,
    support: &mut BTreeMap<String, Support>,
) -> bool {
    let path = with_final_slash(url.path());
    let splits: Vec<_> = splits(tree, &path).collect();
    let is_own = |file| {
        own_page.is_none_or(|own| own == file || differ_in_version(tree.path(own), tree.path(file)))
    };
    // A copy of `en/index.html` at the top names that page, not a base URL that ends in `en/`.
    if splits.first().is_some_and(|it| !is_own(it.file)) && splits.iter().any(|it| is_own(it.file))
    {
        return false;
    }
    for split in splits.iter().filter(|split| is_own(split.file)) {
        let support =
            support.entry([&url[..Position::BeforePath], split.prefix].concat()).or_default();
        support.votes += 1;
        support.inner_votes += usize::from(!split.is_home_page);
    }
    true
}
