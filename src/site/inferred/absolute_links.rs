//! What the absolute links of a site with no known origin say about where it may be.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::hash::BuildHasher;

use foldhash::quality::FixedState;
use hashbrown::HashMap;
use rayon::prelude::*;
use url::Position;

use super::hosts::is_on_github_domain;
use super::paths::{published_url, splits, with_final_slash};
use crate::extract::Format;
use crate::resolve::{Address, split_path_end};
use crate::site::versions::is_version;
use crate::tree::Tree;

/// About so many of a host's URLs are looked up in the site.
const SAMPLE_SIZE: usize = 64;

/// How often each `http:` or `https:` URL is linked to, less its query and its fragment.
#[derive(Default)]
pub(crate) struct AbsoluteLinks(HashMap<String, usize>);

impl AbsoluteLinks {
    /// Counts a link, if it is an absolute one.
    pub fn add(&mut self, link: &str) {
        if link.starts_with("https://") || link.starts_with("http://") {
            *self.0.entry_ref(split_path_end(link).0).or_default() += 1;
        }
    }

    pub fn merge(&mut self, other: Self) {
        for (url, count) in other.0 {
            *self.0.entry(url).or_default() += count;
        }
    }

    pub fn count(&self) -> usize {
        self.0.values().sum()
    }

    /// Of the hosts that could be the site's, the one that the most links go to, and their number.
    pub fn most_linked_host(&self) -> Option<(String, usize)> {
        let mut hosts = HashMap::<&str, usize>::new();
        for (url, count) in &self.0 {
            *hosts.entry(host_of(url)).or_default() += count;
        }
        let mut hosts = Vec::from_iter(hosts);
        hosts.sort_unstable_by_key(|&(host, count)| (Reverse(count), host));
        hosts.into_iter().find_map(|(host, count)| {
            // Parsing leaves out any user name and password.
            let url = published_url(&format!("https://{host}/"))?;
            Some((url[Position::BeforeHost..Position::AfterPort].to_owned(), count))
        })
    }

    /// The base URL that the links suggest, for a site that so far is taken to be at `prefix`.
    pub fn likely_base_url(&self, tree: &Tree, prefix: &str) -> Option<Address> {
        if prefix == "/" {
            return self.named_pages(tree);
        }
        let named = self.named_pages(tree).filter(|address| address.prefix() == prefix);
        named.or_else(|| self.github_project(prefix))
    }

    /// The GitHub Pages site at `prefix`, if links lead to it or to its repository.
    fn github_project(&self, prefix: &str) -> Option<Address> {
        let project = prefix.trim_matches('/');
        let mut sites = BTreeMap::<String, usize>::new();
        for (url, count) in &self.0 {
            let domain = match url.split('/').skip(2).take(3).collect::<Vec<_>>()[..] {
                ["github.com", owner, repository] if repository == project => {
                    format!("{owner}.github.io")
                }
                [domain, first, ..] if first == project => domain.to_owned(),
                _ => continue,
            };
            *sites.entry(format!("https://{}{prefix}", domain.to_lowercase())).or_default() +=
                count;
        }
        let sites = sites.into_iter().filter_map(|(url, count)| Some((url.parse().ok()?, count)));
        let on_github = sites.filter(|(address, _)| is_on_github_domain(address));
        on_github.max_by_key(|&(_, count)| count).map(|(address, _)| address)
    }

    /// The base URL under which links name several pages of the site, and mostly do.
    fn named_pages(&self, tree: &Tree) -> Option<Address> {
        let mut by_host = HashMap::<&str, Vec<&str>>::new();
        for url in self.0.keys() {
            by_host.entry(host_of(url)).or_default().push(url);
        }
        let by_host: Vec<_> = by_host.into_values().filter(|urls| urls.len() > 1).collect();
        let candidates = by_host.into_par_iter().filter_map(|mut urls| {
            // Hashes pick the sample, so that it does not depend on the order of the links.
            let stride = urls.len().div_ceil(SAMPLE_SIZE);
            urls.retain(|url| FixedState::default().hash_one(url).is_multiple_of(stride as u64));
            let (base_url, pages) = likely_on_host(tree, &urls)?;
            Some((pages * stride, Reverse(base_url)))
        });
        let (_, Reverse(base_url)) = candidates.max()?;
        base_url.parse().ok()
    }
}

fn host_of(url: &str) -> &str {
    url.split('/').nth(2).unwrap_or_default()
}

/// For the URLs of one host, the likely base URL and the number of pages that they name under it.
fn likely_on_host(tree: &Tree, urls: &[&str]) -> Option<(String, usize)> {
    let urls: Vec<_> = urls.iter().filter_map(|url| published_url(url)).collect();
    let paths: Vec<_> = urls.iter().map(|url| with_final_slash(url.path())).collect();
    let mut files = BTreeMap::<&str, Vec<_>>::new();
    for split in paths.iter().flat_map(|path| splits(tree, path)).filter(|it| !it.is_home_page) {
        files.entry(split.prefix).or_default().push(split.file);
    }
    let (prefix, mut files) = files.into_iter().rev().max_by_key(|(_, files)| files.len())?;
    // Documentation often links to its other versions, and nothing says which one this is.
    if prefix.split('/').any(is_version) {
        return None;
    }
    let below = paths.iter().filter(|path| path.len() > prefix.len() && path.starts_with(prefix));
    let is_most = files.len() * 2 > below.count();
    // A library's files are often both in the site and on a CDN, so only pages count.
    files.retain(|&file| Format::of(tree.path(file)).is_some_and(Format::is_page));
    files.sort_unstable();
    files.dedup();
    let most_secure = urls.iter().max_by_key(|url| url.scheme() == "https")?;
    let base_url = [&most_secure[..Position::BeforePath], prefix].concat();
    (is_most && files.len() > 1).then_some((base_url, files.len()))
}
