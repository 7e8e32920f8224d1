//! Inferring a site's base URL from the URLs that it gives for its own pages.

use std::collections::BTreeMap;
use std::fmt;
use std::fs::File;
use std::io::Read;

use percent_encoding::percent_decode_str;
use rayon::prelude::*;
use url::{Position, Url};

use crate::extract::{Format, Purpose, Source, Wanted, extract};
use crate::resolve::{Address, is_loopback};
use crate::server::Profile;
use crate::tree::{FileId, Tree, child_path, read_whole};

const SAMPLE_SIZE: usize = 16;
/// This much gets past the style sheets that some generators inline before their metadata.
const SAMPLED_BYTES: u64 = 512 << 10;

/// How a tree's address is known.
#[derive(Clone, Copy, Debug, Eq, PartialEq, serde::Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum AddressSource {
    /// It was given.
    Given,
    /// Most canonical links agree on it.
    Canonical,
    /// Most `og:url` values agree on it.
    OpenGraph,
    /// Most sitemap entries agree on it.
    Sitemap,
    /// The tree states none, so it is the root of an unnamed origin.
    Unstated,
    /// Pages are opened from disk.
    Disk,
}

impl fmt::Display for AddressSource {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Given => "as given",
            Self::Canonical => "as its canonical links state",
            Self::OpenGraph => "as its og:url values state",
            Self::Sitemap => "as its sitemap states",
            Self::Unstated => "the tree states no address; --base-url names one",
            Self::Disk => "opened from disk",
        })
    }
}

/// One URL that the tree gives for a page of its own.
struct Evidence {
    purpose: Purpose,
    /// The addresses under which the URL is that page's.
    addresses: Vec<String>,
}

pub(super) fn address(
    tree: &Tree,
    formats: &[Option<Format>],
    pages: &[FileId],
    profile: &Profile,
) -> (Address, AddressSource) {
    let mut sampled: Vec<_> =
        tree.file(b"index.html").into_iter().chain(sample(pages).copied()).collect();
    sampled.retain(|&page| !profile.is_error_page(tree.path(page)));
    sampled.sort_unstable();
    sampled.dedup();
    let is_sitemap = |&file: &FileId| {
        formats[file.index()] == Some(Format::Xml) && tree.path(file).starts_with(b"sitemap")
    };
    sampled.extend(tree.files().filter(is_sitemap).take(3));
    let by_file: Vec<_> =
        sampled.par_iter().filter_map(|&file| Some((file, evidence_in(tree, file)?))).collect();
    let is_widespread = |purpose| {
        let has_evidence = |evidence: &[Evidence]| evidence.iter().any(|it| it.purpose == purpose);
        let with_evidence: Vec<_> =
            by_file.iter().filter(|(_, evidence)| has_evidence(evidence)).collect();
        // A few posts that name their copies on another site say nothing of this one.
        purpose == Purpose::SitemapEntry
            || with_evidence.len() * 2 >= by_file.len()
            || with_evidence.iter().any(|(file, _)| tree.path(*file) == b"index.html")
    };
    let agreed = |(purpose, source)| {
        let all = by_file.iter().flat_map(|(_, evidence)| evidence);
        let address = majority(all.filter(|item| item.purpose == purpose))?;
        is_widespread(purpose).then_some((address, source))
    };
    let kinds = [
        (Purpose::Canonical, AddressSource::Canonical),
        (Purpose::OpenGraphUrl, AddressSource::OpenGraph),
        (Purpose::SitemapEntry, AddressSource::Sitemap),
    ];
    kinds.into_iter().find_map(agreed).unwrap_or((Address::default(), AddressSource::Unstated))
}

fn sample<T>(items: &[T]) -> impl Iterator<Item = &T> {
    items.iter().step_by(items.len().div_ceil(SAMPLE_SIZE).max(1))
}

/// Of addresses with equal support the shortest wins, since it explains more of each URL.
fn majority<'a>(evidence: impl Iterator<Item = &'a Evidence>) -> Option<Address> {
    let mut votes = BTreeMap::<&str, usize>::new();
    let mut voters = 0;
    for item in evidence {
        voters += 1;
        for address in &item.addresses {
            *votes.entry(address).or_default() += 1;
        }
    }
    let (address, count) = votes.into_iter().rev().max_by_key(|&(_, count)| count)?;
    address.parse().ok().filter(|_| count * 2 > voters)
}

/// Returns `None` for a file that has no say. If it cannot be read, the job that needs it reports
/// that.
fn evidence_in(tree: &Tree, file: FileId) -> Option<Vec<Evidence>> {
    let path = tree.os_path(file);
    let bytes =
        read_whole(File::open(&path).map(|opened| opened.take(SAMPLED_BYTES)), &path).ok()?;
    let source = Source::decode(&bytes, Format::of(tree.path(file))?);
    let mut links = extract(&source, Wanted::default()).ok()?.links;
    // A redirect page's canonical link names the page that it leads to.
    if links.is_empty() || links.iter().any(|link| link.purpose.is_refresh()) {
        return None;
    }
    links.retain(|link| {
        matches!(link.purpose, Purpose::Canonical | Purpose::OpenGraphUrl | Purpose::SitemapEntry)
    });
    let evidence = sample(&links).filter_map(|link| {
        let url = Url::parse(&link.text)
            .ok()
            .filter(|url| matches!(url.scheme(), "http" | "https") && !is_loopback(url))?;
        let splits = splits(tree, &url);
        let is_entry = link.purpose == Purpose::SitemapEntry;
        // A copy of `en/index.html` at the top names that page, not an address that ends in `en/`.
        let names_another = splits.first().is_some_and(|&(_, page)| page != file)
            && splits.iter().any(|&(_, page)| page == file);
        let addresses = splits
            .into_iter()
            .filter(|&(_, page)| is_entry || page == file)
            .map(|(address, _)| address);
        (!names_another).then(|| Evidence { purpose: link.purpose, addresses: addresses.collect() })
    });
    Some(evidence.collect())
}

/// Each way to split `url` into an address and the path of a page, the shortest address first.
fn splits(tree: &Tree, url: &Url) -> Vec<(String, FileId)> {
    const DEEPEST_PREFIX: usize = 32;
    let path = format!("{}/", url.path().trim_end_matches('/'));
    let mut splits = Vec::new();
    for (at, _) in path.match_indices('/').take(DEEPEST_PREFIX) {
        let (prefix, rest) = path.split_at(at + 1);
        if Format::of(&prefix.as_bytes()[..at]).is_some_and(Format::is_page) {
            break;
        }
        let rest: Vec<u8> = percent_decode_str(rest.trim_end_matches('/')).collect();
        let [index, short_index] =
            ["index.html", "index.htm"].map(|name| child_path(&rest, name.as_bytes()));
        let page = [[&rest, &b".html"[..]].concat(), rest, index, short_index]
            .iter()
            .find_map(|path| tree.file(path));
        splits.extend(page.map(|page| ([&url[..Position::BeforePath], prefix].concat(), page)));
    }
    splits
}
