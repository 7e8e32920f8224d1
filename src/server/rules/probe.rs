//! Loops and dead ends among the rules whose targets have placeholders.
//!
//! A fixed target is a link, and is checked as one. These have no one URL to ask for, so each is
//! tried as it is written: `:splat` is a value that patterns match and no literal source does.

use std::borrow::Cow;
use std::cell::OnceCell;

use memchr::memchr2;
use percent_encoding::percent_decode_str;

use super::pattern::{Extent, Tail};
use super::rule::{Action, Rule, Subject, placeholders};
use super::set::Rules;
use crate::server::answer::MOST_REDIRECTS;
use crate::server::lookup::{Lookup, Request};

/// Each ancestor of a directory is searched for, so a longer directory is taken to exist.
const LONGEST_DIRECTORY: usize = 256;

/// The numbers of the rules that lead nowhere, each with the cause.
pub(super) fn faults(rules: &Rules, lookup: Lookup<'_>) -> Vec<(usize, String)> {
    // All rules share one budget, so that no set of rules makes this quadratic.
    let mut probe =
        Probe { rules, lookup, heads: OnceCell::new(), budget: 100_000 + 20 * rules.list.len() };
    let mut fault = |rule: &Rule| {
        let is_local = rule.target.starts_with('/') && !rule.target.starts_with("//");
        let is_foreign = rule.origin().is_some_and(|origin| !lookup.address.shares_host(origin));
        if rule.has_fixed_target || !is_local || is_foreign || rule.is_conditional {
            return None;
        }

        if probe.next(&rule.target).is_some_and(|(next, _)| next.action != Action::Refuse) {
            let loops = rule.action == Action::Redirect && probe.loops(rule);
            return loops.then(|| "this rule redirects in a loop".to_owned());
        }
        let directory = probe.absent_directory(rule).filter(|_| probe.budget > 0)?;
        Some(format!("this rule leads nowhere: the site has nothing under {directory}/"))
    };
    rules
        .list
        .iter()
        .enumerate()
        .filter_map(|(number, rule)| Some((number, fault(rule)?)))
        .collect()
}

fn path_length(url: &str) -> usize {
    memchr2(b'?', b'#', url.as_bytes()).unwrap_or(url.len())
}

struct Probe<'a> {
    rules: &'a Rules,
    lookup: Lookup<'a>,
    budget: usize,
    /// The heads of all sources, sorted.
    heads: OnceCell<Vec<&'a str>>,
}

impl<'a> Probe<'a> {
    /// The rule that matches a root-relative URL, and the subject that it matches.
    fn next<'u>(&mut self, url: &'u str) -> Option<(&'a Rule, Subject<'u>)>
    where
        'a: 'u,
    {
        let (path, rest) = url.split_at(path_length(url));
        let query =
            rest.strip_prefix('?').and_then(|rest| rest.split('#').next()).unwrap_or_default();
        self.inside(path)?;
        let subject = Subject { scheme: self.lookup.address.url().scheme(), path, query };
        let number = self.rules.first_number(&self.rules.certain, &subject, 0, &mut self.budget);
        let number = number.ok()??;
        Some((&self.rules.list[number], subject))
    }

    fn inside<'p>(&self, path: &'p str) -> Option<&'p str> {
        path.strip_prefix(self.lookup.address.prefix())
    }

    /// Whether `rule` is come back to without end. A URL that only grows is
    /// a loop if the rules are forced; if not, they stop at the first file, as they are meant to.
    fn loops(&mut self, rule: &Rule) -> bool {
        let mut url = rule.target.to_string();
        let (mut are_forced, mut has_returned) = (true, false);
        for _ in 0..MOST_REDIRECTS {
            let Some((next, subject)) = self.next(&url) else { return false };
            // A fixed target may well be a file, and a loop through it is found as a link's.
            if next.action != Action::Redirect || next.has_fixed_target {
                return false;
            }
            are_forced &= next.is_forced;
            has_returned |= std::ptr::eq(next, rule);
            match next.expand(&subject, self.rules.dialect) {
                Some(target) if *target == *rule.target => return has_returned,
                Some(target) => url = target.into_owned(),
                None => break,
            }
        }
        are_forced && has_returned
    }

    /// The directory that every target of `rule` lies in, if no file or rule is in it.
    fn absent_directory<'r>(&self, rule: &'r Rule) -> Option<&'r str> {
        let dialect = self.rules.dialect;
        let fixed = &rule.target[..placeholders(&rule.target, dialect).next()?.0.start];
        let path = &fixed[..path_length(fixed)];
        let directory = match rule.source.tail {
            Tail::Splat { extent: Extent::FromSlash, .. } => path.trim_end_matches('/'),
            _ => path.rsplit_once('/')?.0,
        };
        let inside = self.inside(directory)?;
        let path = Cow::from(percent_decode_str(inside));
        let behaviour = self.lookup.behaviour;
        let is_answered = self.lookup.entry(&path).is_some()
            || self.lookup.find_final(&Request::new(path, true)).is_ok()
            || dialect.runs_programs_at(fixed)
            || behaviour.dynamic_paths.iter().any(|dynamic| fixed.starts_with(dynamic))
            || [directory, &directory[directory.len() - inside.len() - 1..]]
                .iter()
                .any(|directory| self.has_source_below(directory));
        (!is_answered).then_some(directory)
    }

    /// Whether a source spells out `directory`, or has a placeholder for a part of it.
    fn has_source_below(&self, directory: &str) -> bool {
        let heads = self.heads.get_or_init(|| {
            let mut heads: Vec<_> = self.rules.list.iter().map(|rule| &*rule.source.head).collect();
            heads.sort_unstable();
            heads
        });
        let starts_one = |start: &str| {
            heads
                .get(heads.partition_point(|&head| head < start))
                .is_some_and(|head| head.starts_with(start))
        };
        directory.len() > LONGEST_DIRECTORY
            || heads.binary_search(&directory).is_ok()
            || starts_one(&format!("{directory}/"))
            || directory
                .match_indices('/')
                .any(|(at, _)| starts_one(&format!("{}/:", &directory[..at])))
    }
}
