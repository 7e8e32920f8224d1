//! URL prefixes that go elsewhere, whether or not the site moves.

use url::Url;

use crate::resolve::{Address, same_but_for_tls};

/// Carries the links under one URL prefix to another. A prefix ends with a whole segment.
#[derive(Clone, Debug, Eq, PartialEq)]
pub struct PrefixMap {
    /// The prefix that links have now. A path alone is on the site's present origin.
    pub from: Address,
    /// The prefix that they get. A path alone is on the origin that the site has afterwards.
    pub to: Address,
}

/// The maps of one rewrite, each with its origins.
pub(super) struct Maps<'a> {
    all: Vec<PrefixMap>,
    old_site: &'a Address,
    new_site: &'a Address,
}

impl<'a> Maps<'a> {
    pub fn new(maps: &[PrefixMap], old_site: &'a Address, new_site: &'a Address) -> Self {
        let with_origins = |map: &PrefixMap| PrefixMap {
            from: old_site.beside(&map.from),
            to: new_site.beside(&map.to),
        };
        Self { all: maps.iter().map(with_origins).collect(), old_site, new_site }
    }

    pub fn all(&self) -> &[PrefixMap] {
        &self.all
    }

    /// Where the map with the longest matching prefix sends `url`. A move of the site counts as a map.
    pub fn carry(&self, url: &Url) -> Option<Url> {
        if self.all.is_empty() {
            return None;
        }
        let unaliased = self.old_site.without_alias(url);
        let matches = self.all.iter().filter_map(|map| {
            let url = [url, &*unaliased].into_iter().find(|url| map.from.contains(url))?;
            Some((map, url))
        });
        let (map, url) = matches.max_by_key(|(map, _)| map.from.prefix().len())?;
        let follows_site = self.old_site != self.new_site
            && self.old_site.contains(url)
            && map.from.prefix().len() < self.old_site.prefix().len();
        if follows_site { None } else { map.from.carry(url, &map.to) }
    }

    /// Whether a second rewrite of the result would change nothing, as one in place needs.
    pub fn can_be_repeated(&self) -> bool {
        let overlap = |a: &Address, b: &Address| a.contains(b.url()) || b.contains(a.url());
        let mut moving =
            self.all.iter().filter(|map| !same_but_for_tls(map.from.url(), map.to.url()));
        moving.all(|map| {
            // The relative links in a file under `from` are rewritten for its new place.
            let stays_on_host =
                overlap(&map.from, self.old_site) && map.from.shares_host(map.to.url());
            !stays_on_host && self.all.iter().all(|other| !overlap(&map.to, &other.from))
        })
    }
}
