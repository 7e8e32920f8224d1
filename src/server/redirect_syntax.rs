//! What must be known of a server's redirects to keep them, and to add one.

use url::Url;

use super::answer::MOST_REDIRECTS;
use super::behaviour::Redirects;
use super::model::Server;
use super::rules::{Dialect, Rules};

/// The language in which a host takes redirects.
#[derive(Clone, Copy, Eq, PartialEq)]
pub(crate) enum RedirectSyntax {
    /// `_redirects`, as each host that has it reads it.
    Lines {
        ignores_final_slash: bool,
        has_decoded_sources: bool,
    },
    Vercel,
    Nginx,
    Apache,
}

impl RedirectSyntax {
    /// The name of the file that holds the rules. nginx has none that goes with the site.
    pub fn file_name(self) -> Option<&'static str> {
        match self {
            Self::Lines { .. } => Some("_redirects"),
            Self::Vercel => Some("vercel.json"),
            Self::Apache => Some(".htaccess"),
            Self::Nginx => None,
        }
    }
}

impl Server<'_> {
    /// Returns `None` for a host that takes no rules that we can write.
    pub fn redirect_syntax(&self) -> Option<RedirectSyntax> {
        let lines = |dialect: Dialect| RedirectSyntax::Lines {
            ignores_final_slash: dialect.ignores_final_slash(),
            has_decoded_sources: dialect == Dialect::Gitlab,
        };
        match self.behaviour.redirects {
            Redirects::None if self.profile.is_based_on("nginx") => Some(RedirectSyntax::Nginx),
            // Nothing says that this host reads `_redirects`, unless the site has one already.
            Redirects::Plain if self.rule_files.is_empty() => None,
            Redirects::None | Redirects::Firebase => None,
            Redirects::Plain | Redirects::Netlify => Some(lines(Dialect::Netlify)),
            Redirects::CloudflarePages | Redirects::CloudflareWorkers => {
                Some(lines(Dialect::Cloudflare))
            }
            Redirects::GitlabPages => Some(lines(Dialect::Gitlab)),
            Redirects::Vercel => Some(RedirectSyntax::Vercel),
            Redirects::Apache => Some(RedirectSyntax::Apache),
        }
    }

    /// Whether somebody has decided what `url` answers: a rule other than a catch-all matches it.
    pub fn has_rule_for(&self, url: &Url) -> bool {
        let found = self.rules.as_ref().and_then(|rules| rules.first(url, None).ok().flatten());
        found.is_some_and(|found| !found.rule.is_catch_all())
    }

    /// The URLs that redirect rules name one by one.
    pub fn redirected_urls(&self) -> impl Iterator<Item = Url> {
        let sources = self.rules.iter().flat_map(Rules::literal_redirect_sources);
        sources.filter_map(|source| {
            let from_root = self.address.url().join(source).ok()?;
            // Most hosts also take a source from the top of the site.
            if self.address.contains(&from_root) {
                Some(from_root)
            } else {
                self.address.url().join(&format!(".{source}")).ok()
            }
        })
    }

    /// Where a request for `url` is once the host has made the redirects that come before any rule.
    pub fn as_rules_see(&self, mut url: Url) -> Url {
        let lookup = self.lookup();
        for _ in 0..MOST_REDIRECTS {
            let next = lookup.request(&url).and_then(|request| lookup.early_redirect(&request));
            let Some(next) = next else { break };
            url = lookup.url(&next);
        }
        url
    }

    /// The URLs at which readers would commonly have reached a file at this tree path.
    pub fn usual_urls(&self, path: &[u8]) -> Vec<Url> {
        let mut paths = vec![path];
        if let Some(index) = self.as_index(path) {
            let length = index.path.len();
            paths.extend([&path[..length], &path[..length + usize::from(length > 0)]]);
        } else {
            let extensions = self.behaviour.extensions.iter();
            paths.extend(extensions.filter_map(|added| path.strip_suffix(added.as_bytes())));
        }
        paths.into_iter().map(|path| self.address.url_of(path)).collect()
    }
}
