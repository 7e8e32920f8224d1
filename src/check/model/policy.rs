//! The user's say in what counts: severities and ignores.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use url::Url;

use super::finding::Finding;
use super::rule::{Rule, Severity};
use crate::extract::Holder;
use crate::site::{Glob, GlobSet, Site};
use crate::tree::FileId;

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

impl Ignore {
    fn is_empty(&self) -> bool {
        self.rule.is_none() && self.source.is_none() && self.target.is_none()
    }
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

/// An [`Ignore`] for only the links in some element or attribute. Names match in any letter case.
#[derive(Clone, Debug, Default)]
pub struct ElementIgnore {
    /// The [element](Finding::element), such as `img`.
    pub element: Option<String>,
    /// The [attribute](Finding::attribute), such as `srcset`.
    pub attribute: Option<String>,
    /// What else a finding must match.
    pub ignore: Ignore,
}

impl ElementIgnore {
    /// Whether no part is set, so that it would match every finding.
    pub fn is_empty(&self) -> bool {
        self.element.is_none() && self.attribute.is_none() && self.ignore.is_empty()
    }

    fn matches_holder(&self, holder: Option<&Holder>) -> bool {
        let matches = |wanted: &Option<String>, name: Option<&str>| match wanted {
            Some(wanted) => name.is_some_and(|name| name.eq_ignore_ascii_case(wanted)),
            None => true,
        };
        matches(&self.element, holder.and_then(|it| it.element))
            && matches(&self.attribute, holder.and_then(|it| it.attribute))
    }
}

impl From<Ignore> for ElementIgnore {
    fn from(ignore: Ignore) -> Self {
        Self { ignore, ..Self::default() }
    }
}

impl fmt::Display for ElementIgnore {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let parts = [
            (!self.ignore.is_empty()).then(|| self.ignore.to_string()),
            self.element.as_ref().map(|name| format!("element `{name}`")),
            self.attribute.as_ref().map(|name| format!("attribute `{name}`")),
        ];
        f.write_str(&parts.into_iter().flatten().collect::<Vec<_>>().join(", "))
    }
}

/// Applies the user's severities and ignores, and remembers which ignores were of use.
pub(in crate::check) struct Policy<'a> {
    levels: &'a BTreeMap<Rule, Level>,
    /// Each ignore, and whether it has matched.
    ignores: Vec<(&'a ElementIgnore, AtomicBool)>,
    by_target: Index<'a>,
    /// The ignores that have a source and no target.
    by_source: Index<'a>,
    /// The positions of the ignores that have neither.
    by_rule: Vec<usize>,
    has_external_links: AtomicBool,
    site: &'a Site<'a>,
}

/// One pattern of each of some ignores, and the positions of those ignores.
struct Index<'a> {
    globs: GlobSet<'a>,
    positions: Vec<usize>,
}

impl<'a> Index<'a> {
    fn new(ignores: &'a [ElementIgnore], glob: impl Fn(&'a Ignore) -> Option<&'a Glob>) -> Self {
        let globs = ignores.iter().enumerate().filter_map(|(at, it)| Some((at, glob(&it.ignore)?)));
        let (positions, globs): (Vec<_>, Vec<_>) = globs.unzip();
        Self { globs: GlobSet::new(globs), positions }
    }
}

/// The parts of a link that an ignore is matched against.
struct Subject<'s> {
    rule: Rule,
    file: &'s str,
    holder: Option<&'s Holder>,
    link: &'s str,
    url: Option<&'s Url>,
    target: Option<FileId>,
}

impl<'a> Policy<'a> {
    pub fn new(
        levels: &'a BTreeMap<Rule, Level>,
        ignores: &'a [ElementIgnore],
        site: &'a Site<'a>,
    ) -> Self {
        let has_no_pattern = |&at: &usize| {
            ignores[at].ignore.source.is_none() && ignores[at].ignore.target.is_none()
        };
        Self {
            levels,
            ignores: ignores.iter().map(|ignore| (ignore, AtomicBool::new(false))).collect(),
            by_target: Index::new(ignores, |ignore| ignore.target.as_ref()),
            by_source: Index::new(ignores, |ignore| {
                if ignore.target.is_none() { ignore.source.as_ref() } else { None }
            }),
            by_rule: (0..ignores.len()).filter(has_no_pattern).collect(),
            has_external_links: AtomicBool::new(false),
            site,
        }
    }

    /// Gives a finding the user's severity, or drops it.
    pub fn filter(&self, mut finding: Finding) -> Option<Finding> {
        match self.level(finding.rule()) {
            Some(Level::Allow) => return None,
            Some(Level::Warn) => finding.severity = Severity::Warning,
            Some(Level::Deny) => finding.severity = Severity::Error,
            None => {}
        }
        let is_ignored = !self.ignores.is_empty()
            && self.ignores(&Subject {
                rule: finding.rule(),
                file: finding.file(),
                holder: finding.holder,
                link: &finding.link(),
                url: finding.url().as_deref(),
                target: finding.problem.target,
            });
        (!is_ignored).then_some(finding)
    }

    /// Marks a finding that no reader meets. An error becomes a warning that gives the reason, unless
    /// the user has set its rule's severity.
    pub fn soften(&self, finding: &mut Finding, reason: &str) {
        finding.is_unrequested = true;
        if finding.severity == Severity::Error && self.level(finding.rule()).is_none() {
            finding.severity = Severity::Warning;
            Arc::make_mut(&mut finding.problem).message.extend(["; ", reason]);
        }
    }

    /// Whether the host of an external link in `file` should be asked about it.
    pub fn wants_request(&self, file: &str, holder: &Holder, link: &str, url: &Url) -> bool {
        let holder = Some(holder);
        let is_wanted = |rule| {
            self.level(rule) != Some(Level::Allow)
                && !self.ignores(&Subject {
                    rule,
                    file,
                    holder,
                    link,
                    url: Some(url),
                    target: None,
                })
        };
        is_wanted(Rule::DeadExternal)
            || is_wanted(Rule::MovedExternal)
            || url.fragment().is_some() && is_wanted(Rule::MissingAnchor)
    }

    fn ignores(&self, subject: &Subject<'_>) -> bool {
        let Subject { rule, file, holder, link, url, target } = *subject;
        let Self { by_target, by_source, .. } = self;
        let reached = target.map(|target| self.site.tree.name(target));
        let by_file = reached
            .iter()
            .flat_map(|name| by_target.globs.matching_file(name, url.and_then(Url::fragment)));
        let by_link = by_target.globs.matching_link(link, url, self.site.address());
        let candidates = (by_link.chain(by_file).map(|number| by_target.positions[number]))
            .chain(by_source.globs.matching_source(file).map(|number| by_source.positions[number]))
            .chain(self.by_rule.iter().copied());
        let mut is_ignored = false;
        for (candidate, has_matched) in candidates.map(|position| &self.ignores[position]) {
            let ignore = &candidate.ignore;
            if ignore.rule.is_none_or(|wanted| wanted == rule)
                && candidate.matches_holder(holder)
                && ignore.source.as_ref().is_none_or(|glob| glob.matches_source(file))
            {
                has_matched.store(true, Relaxed);
                is_ignored = true;
            }
        }
        is_ignored
    }

    /// Makes errors of the warnings, but for those of rules whose severity the user has set.
    pub fn deny_warnings(&self, findings: &mut [Finding]) {
        for finding in findings.iter_mut().filter(|finding| self.level(finding.rule()).is_none()) {
            finding.severity = Severity::Error;
        }
    }

    pub fn level(&self, rule: Rule) -> Option<Level> {
        self.levels.get(&rule).copied()
    }

    /// An ignore for external links has its use even in a run that does not ask for them.
    pub fn note_external_link(&self, written: &str, url: &Url) {
        if self.ignores.is_empty() {
            return;
        }
        self.has_external_links.store(true, Relaxed);
        for number in self.by_target.globs.matching_link(written, Some(url), self.site.address()) {
            let (ElementIgnore { ignore, .. }, has_matched) =
                &self.ignores[self.by_target.positions[number]];
            if ignore.rule.is_none_or(|rule| rule == Rule::DeadExternal) {
                has_matched.store(true, Relaxed);
            }
        }
    }

    pub fn unmatched_ignores(&self) -> impl Iterator<Item = &ElementIgnore> {
        let unmatched =
            self.ignores.iter().filter(|(ElementIgnore { ignore, .. }, has_matched)| {
                let is_for_all_external =
                    ignore.rule == Some(Rule::DeadExternal) && ignore.target.is_none();
                let has_use = is_for_all_external && self.has_external_links.load(Relaxed);
                !has_use && !has_matched.load(Relaxed)
            });
        unmatched.map(|&(ignore, _)| ignore)
    }
}
