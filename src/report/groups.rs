//! Findings gathered by their cause.

use std::borrow::Cow;
use std::cmp::Reverse;
use std::hash::BuildHasher;

use foldhash::quality::RandomState;
use hashbrown::{HashMap, HashSet, HashTable};
use rayon::prelude::*;
use smallvec::SmallVec;

use crate::check::{Finding, Rule, Severity};
use crate::site::version_folder;

/// Fewer findings than this are not worth another thread.
const SHARE: usize = 1024;

/// The findings that have one cause, in the order of file and position. There is at least one.
pub(super) struct Group<'a> {
    pub severity: Severity,
    pub rule: Rule,
    pub findings: SmallVec<[&'a Finding; 2]>,
    /// What they have in common, if they have different messages.
    shared_cause: Option<String>,
}

impl<'a> Group<'a> {
    /// Groups findings by cause. Errors come first. Within a severity, what readers meet comes
    /// before metadata, and then the causes with most findings come first.
    pub fn all(findings: &'a [Finding]) -> Vec<Self> {
        // With a random seed, two causes have one hash in less than one run in ten million.
        let seed = RandomState::default();
        let hash_causes = |(findings, causes): (&[Finding], &mut [u64])| {
            let (mut buffer, mut causes) = (String::new(), causes.iter_mut());
            for of_file in findings.chunk_by(Finding::is_in_same_file) {
                let version = version_folder(of_file[0].file());
                for (it, hash) in of_file.iter().zip(&mut causes) {
                    let cause = without_version(it.cause(&mut buffer), version);
                    *hash = seed.hash_one((it.severity(), it.rule(), it.move_to(), cause));
                }
            }
        };
        let mut causes = vec![0; findings.len()];
        findings.par_chunks(SHARE).zip(causes.par_chunks_mut(SHARE)).for_each(hash_causes);
        let mut numbers = HashTable::<(u64, usize)>::new();
        let mut groups = Vec::new();
        for (finding, cause) in findings.iter().zip(causes) {
            let known = numbers.entry(cause, |&(other, _)| other == cause, |&(other, _)| other);
            let new = || {
                let (severity, rule) = (finding.severity(), finding.rule());
                groups.push(Self { severity, rule, findings: SmallVec::new(), shared_cause: None });
                (cause, groups.len() - 1)
            };
            let &(_, number) = known.or_insert_with(new).get();
            groups[number].findings.push(finding);
        }
        Self::merge_by_shared_cause(&mut groups);
        groups.par_sort_by_cached_key(|group| {
            let is_met = group.findings.iter().any(|finding| finding.is_met_by_readers());
            (group.severity, !is_met, Reverse(group.findings.len()))
        });
        groups
    }

    fn merge_by_shared_cause(groups: &mut Vec<Self>) {
        let mut by_cause = HashMap::<_, Vec<usize>>::new();
        for (number, group) in groups.iter().enumerate() {
            let first = group.first();
            if let Some((cause, fewest)) = first.shared_cause() {
                let cause = in_any_version(&cause, first).into_owned();
                let key = (fewest, group.severity, group.rule, first.move_to(), cause);
                by_cause.entry(key).or_default().push(number);
            }
        }
        for ((fewest, ..), numbers) in by_cause {
            if numbers.len() >= fewest {
                let parts = numbers.iter().map(|&it| std::mem::take(&mut groups[it].findings));
                let mut findings: SmallVec<_> = parts.flatten().collect();
                // They all lie in the report's one list, which is in order.
                findings.sort_unstable_by_key(|&finding| std::ptr::from_ref(finding));
                let merged = &mut groups[numbers[0]];
                merged.findings = findings;
                merged.shared_cause = merged.first().shared_cause().map(|(cause, _)| cause);
            }
        }
        groups.retain(|group| !group.findings.is_empty());
    }

    /// Returns the first finding, whose move is that of the whole group.
    pub fn first(&self) -> &'a Finding {
        self.findings[0]
    }

    /// Returns words that hold for all of the findings.
    pub fn message(&self) -> Cow<'_, str> {
        let message = self.shared_cause.as_deref().unwrap_or_else(|| self.first().message());
        if self.versions() > 1 { in_any_version(message, self.first()) } else { message.into() }
    }

    /// Counts the version folders that have some of the findings, if all are in one.
    pub fn versions(&self) -> usize {
        let folders = self.by_file().map(|of_file| version_folder(of_file[0].file()));
        folders.collect::<Option<HashSet<_>>>().map_or(0, |folders| folders.len())
    }

    pub fn by_file(&self) -> impl Iterator<Item = &[&'a Finding]> {
        self.findings.chunk_by(|a, b| a.is_in_same_file(b))
    }

    /// Returns up to `most` findings, from different files if there are enough of those.
    pub fn samples(&self, most: usize) -> Vec<&'a Finding> {
        let of_files: Vec<_> = self.by_file().map(|of_file| of_file[0]).take(most).collect();
        if of_files.len() == most {
            of_files
        } else {
            self.findings.iter().copied().take(most).collect()
        }
    }
}

/// Puts `*` for the version folder that a finding stands in, wherever its message names that.
fn in_any_version<'m>(message: &'m str, finding: &Finding) -> Cow<'m, str> {
    without_version(message, version_folder(finding.file()))
}

fn without_version<'m>(message: &'m str, version: Option<&str>) -> Cow<'m, str> {
    let Some(version) = version.filter(|it| message.contains(it)) else { return message.into() };
    let general =
        |part: &'m str| match part.strip_suffix('/').and_then(|it| it.strip_suffix(version)) {
            Some(before) if before.is_empty() || before.ends_with(' ') => [before, "*/"],
            _ => [part, ""],
        };
    message.split_inclusive('/').flat_map(general).collect::<String>().into()
}
