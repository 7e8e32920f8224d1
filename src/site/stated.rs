//! The address that a tree states about itself.

use std::collections::BTreeMap;
use std::fmt;
use std::fs::File;
use std::io::Read;

use percent_encoding::percent_decode_str;
use rayon::prelude::*;
use url::{Position, Url};

use super::ERROR_PAGE;
use crate::extract::{Format, Purpose, Source, Wanted, extract};
use crate::resolve::{Address, is_loopback};
use crate::tree::{FileId, Tree, child_path, read_whole};

const SAMPLE_SIZE: usize = 16;
/// Far enough to get past the style sheets that some generators inline before their metadata.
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
struct Statement {
    purpose: Purpose,
    /// The addresses under which the URL is that page's.
    addresses: Vec<String>,
}

pub(super) fn address(tree: &Tree, pages: &[FileId]) -> (Address, AddressSource) {
    let mut sampled: Vec<_> =
        tree.file(b"index.html").into_iter().chain(sample(pages).copied()).collect();
    sampled.retain(|&page| tree.path(page) != ERROR_PAGE);
    sampled.sort_unstable();
    sampled.dedup();
    let is_sitemap = |&file: &FileId| {
        let path = tree.path(file);
        path.starts_with(b"sitemap") && Format::of(path) == Some(Format::Xml)
    };
    sampled.extend(tree.files().filter(is_sitemap).take(3));
    let statements: Vec<_> =
        sampled.par_iter().filter_map(|&file| statements(tree, file)).flatten_iter().collect();
    [
        (Purpose::Canonical, AddressSource::Canonical),
        (Purpose::OpenGraphUrl, AddressSource::OpenGraph),
        (Purpose::SitemapEntry, AddressSource::Sitemap),
    ]
    .into_iter()
    .find_map(|(purpose, source)| {
        Some((majority(statements.iter().filter(|s| s.purpose == purpose))?, source))
    })
    .unwrap_or((Address::default(), AddressSource::Unstated))
}

fn sample<T>(items: &[T]) -> impl Iterator<Item = &T> {
    items.iter().step_by(items.len().div_ceil(SAMPLE_SIZE).max(1))
}

/// Of addresses with equal support the shortest wins, since it explains more of each URL.
fn majority<'a>(statements: impl Iterator<Item = &'a Statement>) -> Option<Address> {
    let mut votes = BTreeMap::<&str, usize>::new();
    let mut voters = 0;
    for statement in statements {
        voters += 1;
        for address in &statement.addresses {
            *votes.entry(address).or_default() += 1;
        }
    }
    let (address, count) = votes.into_iter().rev().max_by_key(|&(_, count)| count)?;
    address.parse().ok().filter(|_| count * 2 > voters)
}

/// A file that cannot be read states nothing here; the job that needs it reports it.
fn statements(tree: &Tree, file: FileId) -> Option<Vec<Statement>> {
    let path = tree.os_path(file);
    let bytes =
        read_whole(File::open(&path).map(|opened| opened.take(SAMPLED_BYTES)), &path).ok()?;
    let source = Source::decode(&bytes, Format::of(tree.path(file))?);
    let mut links = extract(&source, Wanted::default()).ok()?.links;
    // A stub's canonical link names the page that it leads to.
    if links.iter().any(|link| link.purpose.is_refresh()) {
        return None;
    }
    links.retain(|link| {
        matches!(link.purpose, Purpose::Canonical | Purpose::OpenGraphUrl | Purpose::SitemapEntry)
    });
    let statements = sample(&links).filter_map(|link| {
        let url = Url::parse(&link.text)
            .ok()
            .filter(|url| matches!(url.scheme(), "http" | "https") && !is_loopback(url))?;
        let is_meant = |page| link.purpose == Purpose::SitemapEntry || page == file;
        Some(Statement { purpose: link.purpose, addresses: addresses(tree, &url, is_meant) })
    });
    Some(statements.collect())
}

/// Each way to split `url` into an address and the path of a page that is meant.
fn addresses(tree: &Tree, url: &Url, is_meant: impl Fn(FileId) -> bool) -> Vec<String> {
    const DEEPEST_PREFIX: usize = 32;
    let path = format!("{}/", url.path().trim_end_matches('/'));
    let is_page_path = |rest: &str| {
        let rest: Vec<u8> = percent_decode_str(rest.trim_end_matches('/')).collect();
        let as_directory =
            ["index.html", "index.htm"].map(|index| child_path(&rest, index.as_bytes()));
        let as_file = [[&rest, &b".html"[..]].concat(), rest];
        as_file.iter().chain(&as_directory).filter_map(|path| tree.file(path)).any(&is_meant)
    };
    let names_file = |prefix: &str| {
        Format::of(prefix.trim_end_matches('/').as_bytes()).is_some_and(Format::is_page)
    };
    (path.match_indices('/').take(DEEPEST_PREFIX))
        .map(|(at, _)| path.split_at(at + 1))
        .filter(|(prefix, rest)| is_page_path(rest) && !names_file(prefix))
        .map(|(prefix, _)| [&url[..Position::BeforePath], prefix].concat())
        .collect()
}
