//! The user's say in what counts: severities and ignores.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use url::Url;

use super::finding::Finding;
use super::options::CheckOptions;
use super::rule::{Rule, Severity};
use crate::site::{Glob, Site};

/// What to make of a rule's findings.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub enum Level {
    /// Drop them.
    Allow,
    /// Make them warnings.
    Warn,
    /// Make them errors.
    Deny,
}

/// Drops the findings that match all of the parts that are set.
#[derive(Clone, Debug, Default, serde::Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Ignore {
    /// The rule.
    pub rule: Option<Rule>,
    /// The file that holds the link, or a directory above it.
    pub source: Option<Glob>,
    /// The link's path in the tree, or its URL, with or without its `#fragment`.
    pub target: Option<Glob>,
}

impl fmt::Display for Ignore {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let parts = [
            self.rule.map(|rule| format!("rule {rule}")),
            self.source.as_ref().map(|glob| format!("source `{glob}`")),
            self.target.as_ref().map(|glob| format!("target `{glob}`")),
        ];
        f.write_str(&parts.into_iter().flatten().collect::<Vec<_>>().join(", "))
    }
}

pub(super) struct Policy<'a> {
    levels: &'a BTreeMap<Rule, Level>,
    /// Each with whether it has matched.
    ignores: Vec<(&'a Ignore, AtomicBool)>,
    site: &'a Site<'a>,
}

impl<'a> Policy<'a> {
    pub fn new(options: &'a CheckOptions, site: &'a Site<'a>) -> Self {
        Self {
            levels: &options.levels,
            ignores: options.ignore.iter().map(|ignore| (ignore, AtomicBool::new(false))).collect(),
            site,
        }
    }

    /// Sets the finding's severity, and says whether it stays.
    pub fn admit(&self, finding: &mut Finding) -> bool {
        match self.level(finding.rule()) {
            Some(Level::Allow) => return false,
            Some(Level::Warn) => finding.severity = Severity::Warning,
            Some(Level::Deny) => finding.severity = Severity::Error,
            None => {}
        }
        let mut stays = true;
        for (ignore, has_matched) in &self.ignores {
            let matches_target = |glob: &Glob| {
                let url = finding.url();
                let fragment = url.as_deref().and_then(Url::fragment);
                glob.matches_link(&finding.link(), url.as_deref(), self.site.address())
                    || finding
                        .problem
                        .reached
                        .is_some_and(|file| glob.matches_file(&self.site.tree.name(file), fragment))
            };
            if (stays || !has_matched.load(Relaxed))
                && ignore.rule.is_none_or(|rule| rule == finding.rule())
                && ignore.source.as_ref().is_none_or(|glob| glob.matches_source(finding.file()))
                && ignore.target.as_ref().is_none_or(matches_target)
            {
                has_matched.store(true, Relaxed);
                stays = false;
            }
        }
        stays
    }

    pub fn level(&self, rule: Rule) -> Option<Level> {
        self.levels.get(&rule).copied()
    }

    /// An ignore for outside links has its use even in a run that does not ask for them.
    pub fn note_outside_link(&self, written: &str, url: &Url) {
        for (ignore, has_matched) in &self.ignores {
            if !has_matched.load(Relaxed)
                && ignore.rule.is_none_or(|rule| rule == Rule::DeadExternal)
                && ignore
                    .target
                    .as_ref()
                    .is_none_or(|glob| glob.matches_link(written, Some(url), self.site.address()))
                && (ignore.rule.is_some() || ignore.target.is_some())
            {
                has_matched.store(true, Relaxed);
            }
        }
    }

    pub fn unmatched_ignores(&self) -> impl Iterator<Item = &Ignore> {
        self.ignores
            .iter()
            .filter(|(_, has_matched)| !has_matched.load(Relaxed))
            .map(|&(ignore, _)| ignore)
    }
}
