//! A redirect on its way from being needed to being proved.

use url::Url;

use super::plan::{Moved, Obstacle};
use crate::releases::{Published, Removed, keeps_alive};
use crate::resolve::Address;
use crate::site::Site;
use crate::tree::FileId;

/// The redirect that a page which has moved needs.
pub(super) struct Wanted<'r> {
    pub published: &'r Published,
    /// The dead URLs that readers are known to have. Each of them must work.
    pub known: Vec<Url>,
    /// Its other usual URLs that are dead, which get a rule too if they can.
    pub others: Vec<Url>,
    pub target: FileId,
    pub target_url: Url,
    pub obstacle: Option<Obstacle>,
}

impl<'r> Wanted<'r> {
    pub fn new(removed: &Removed<'r>, target: FileId, site: &Site<'_>) -> Self {
        let published = removed.published;
        let as_seen = |url| site.server.as_rules_see(url);
        let resolve = |url| as_seen(Published::resolve(site.address(), url));
        let is_dead = |url: &Url| !keeps_alive(&site.server.answer(url));
        let known: Vec<_> = published.urls().map(resolve).filter(is_dead).collect();
        let usual = site.server.usual_urls(published.file.as_bytes());
        let mut others: Vec<_> = usual.into_iter().map(as_seen).collect();
        others.retain(|url| !known.contains(url) && is_dead(url) && !site.server.has_rule_for(url));
        let has_rule = known.iter().any(|url| site.server.has_rule_for(url));
        let obstacle = has_rule.then_some(Obstacle::HasRule);
        Self { published, known, others, target, target_url: site.server.url_of(target), obstacle }
    }

    pub fn is_possible(&self) -> bool {
        self.obstacle.is_none()
    }

    pub fn to_moved(&self) -> Moved {
        let from = self.known.first().map_or("", Address::show_path).to_owned();
        let to = Some(Address::show_path(&self.target_url).to_owned());
        Moved { from, to, obstacle: self.obstacle }
    }
}
