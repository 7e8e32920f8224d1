//! The rules of one server, and the search for the first that matches a URL.

use globset::{GlobBuilder, GlobSet};
use memchr::memchr_iter;
use url::Url;

use super::dialect::Dialect;
use super::index::Index;
use super::pattern::Undecided;
use super::rule::{Action, Rule, Subject};
use crate::resolve::Address;

/// All the rules of one server, in the order in which they are tried.
pub(in crate::server) struct Rules {
    pub dialect: Dialect,
    pub(super) list: Vec<Rule>,
    pub(super) certain: Index,
    conditional: Index,
    /// The unconditional rules that beat a file, or `None` if all rules do.
    forced: Option<Index>,
    /// The number of segments in the address's path, if sources may leave that off.
    optional_depth: Option<usize>,
}

/// A rule that applies to a URL.
pub(in crate::server) struct Match<'r> {
    pub rule: &'r Rule,
    pub number: usize,
    dialect: Dialect,
    /// How much of the URL's path the source leaves off.
    skipped: usize,
}

type Found<'r> = Result<Option<Match<'r>>, Undecided>;

impl Rules {
    pub(super) fn new(list: Vec<Rule>, dialect: Dialect, address: &Address) -> Self {
        let is_here = |rule: &Rule| rule.origin().is_none_or(|origin| address.shares_host(origin));
        let is_certain = |rule: &Rule| is_here(rule) && !rule.is_conditional;
        let depth = address.prefix().matches('/').count() - 1;
        Self {
            certain: Index::new(&list, dialect, is_certain),
            conditional: Index::new(&list, dialect, |rule| is_here(rule) && rule.is_conditional),
            forced: (list.iter().any(|rule| !rule.is_forced))
                .then(|| Index::new(&list, dialect, |rule| is_certain(rule) && rule.is_forced)),
            optional_depth: (depth > 0 && !dialect.needs_prefix()).then_some(depth),
            dialect,
            list,
        }
    }

    /// The first rule that matches `url` for every visitor, of those that follow `after`.
    pub fn first(&self, url: &Url, after: Option<&Match<'_>>) -> Found<'_> {
        self.search(&self.certain, url, after.map_or(0, |after| after.number + 1))
    }

    /// The targets that rules send at the URL that was asked for, where a rule has only one.
    pub fn fixed_rewrite_targets(&self) -> impl Iterator<Item = &str> {
        let sends = self.list.iter().filter(|rule| {
            rule.has_fixed_target && !rule.has_no_target() && rule.action != Action::Redirect
        });
        sends.map(|rule| &*rule.target)
    }

    /// The URL paths that are sent by rules whose targets use only some of their placeholders.
    /// `None` if there is no such rule.
    pub fn catch_all_targets(&self) -> Option<GlobSet> {
        let patterns = self.list.iter().filter_map(|rule| rule.catch_all_glob(self.dialect));
        let globs = patterns
            .filter_map(|pattern| GlobBuilder::new(&pattern).literal_separator(true).build().ok());
        GlobSet::new(globs).ok().filter(|set| !set.is_empty())
    }

    /// The directories that rules also show at another depth.
    pub fn aliased_directories(&self) -> impl Iterator<Item = &str> {
        self.list.iter().filter_map(|rule| rule.aliased_directory(self.dialect))
    }

    /// Whether the rule that matches `url` builds its target from it.
    pub fn fills_in(&self, url: &Url) -> bool {
        self.first(url, None).is_ok_and(|found| found.is_some_and(|it| !it.rule.has_fixed_target))
    }

    /// The sources of the redirects that are for one path.
    pub fn literal_redirect_sources(&self) -> impl Iterator<Item = &str> {
        let is_literal = |rule: &&Rule| rule.action == Action::Redirect && rule.source.is_literal();
        self.list.iter().filter(is_literal).map(|rule| &*rule.source.head)
    }

    pub fn may_beat_files(&self) -> bool {
        !self.forced.as_ref().unwrap_or(&self.certain).is_empty()
    }

    /// The first rule that matches, if it is one that beats a file.
    pub fn first_if_forced(&self, url: &Url) -> Found<'_> {
        match &self.forced {
            Some(forced) if self.search(forced, url, 0)?.is_none() => Ok(None),
            _ => Ok(self.first(url, None)?.filter(|found| found.rule.is_forced)),
        }
    }

    /// The first rule that matches `url` for some visitors only, if no other comes before it.
    pub fn first_conditional(&self, url: &Url) -> Option<Match<'_>> {
        let found = self.search(&self.conditional, url, 0).ok()??;
        let certain = self.first(url, None).ok()?;
        certain.is_none_or(|certain| certain.number > found.number).then_some(found)
    }

    fn search(&self, index: &Index, url: &Url, from: usize) -> Found<'_> {
        if index.is_empty() {
            return Ok(None);
        }
        let dialect = self.dialect;
        let search = |skipped| {
            let number = with_subject(url, skipped, dialect, |subject| {
                self.first_number(index, subject, from, &mut dialect.search_budget())
            })?;
            Ok(number.map(|number| Match { rule: &self.list[number], number, dialect, skipped }))
        };
        let Some(depth) = self.optional_depth else { return search(0) };
        let path = url.path();
        let prefix = memchr_iter(b'/', path.as_bytes()).nth(depth).unwrap_or(path.len());
        // The earlier rule wins, so that a final `/*` does not hide sources without the prefix.
        Ok([search(0)?, search(prefix)?].into_iter().flatten().min_by_key(|found| found.number))
    }

    pub(super) fn first_number(
        &self,
        index: &Index,
        subject: &Subject<'_>,
        from: usize,
        budget: &mut usize,
    ) -> Result<Option<usize>, Undecided> {
        index.first(subject, self.dialect, budget, |number| {
            Ok(number >= from && self.list[number].matches(subject, self.dialect, |_, _| {})?)
        })
    }
}

impl Match<'_> {
    /// Where the rule leads from `url`. `None` if that cannot be worked out.
    pub fn target(&self, url: &Url) -> Option<Url> {
        let text = with_subject(url, self.skipped, self.dialect, |subject| {
            self.rule.expand(subject, self.dialect)
        })?;
        let mut target = url.join(&text).ok()?;
        let keeps_query = self.dialect != Dialect::Gitlab && self.rule.parameters().is_empty();
        if keeps_query && target.query().is_none() {
            target.set_query(url.query());
        }
        Some(target)
    }
}

fn with_subject<T>(
    url: &Url,
    skipped: usize,
    dialect: Dialect,
    act: impl FnOnce(&Subject<'_>) -> T,
) -> T {
    let path = url.path().get(skipped..).filter(|path| !path.is_empty()).unwrap_or("/");
    let path = &dialect.subject(path);
    act(&Subject { scheme: url.scheme(), path, query: url.query().unwrap_or_default() })
}
