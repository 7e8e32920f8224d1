//! Findings gathered by their cause.

use std::cmp::Reverse;
use std::hash::BuildHasher;

use foldhash::quality::RandomState;
use hashbrown::HashTable;
use rayon::prelude::*;
use smallvec::SmallVec;

use crate::check::{Finding, Rule, Severity};

/// The findings that have one cause, in the order of file and position. There is at least one.
pub(super) struct Group<'a> {
    pub severity: Severity,
    pub rule: Rule,
    pub findings: SmallVec<[&'a Finding; 2]>,
}

impl<'a> Group<'a> {
    /// Groups findings by cause. Errors come first, and then the causes with most findings.
    pub fn all(findings: &'a [Finding]) -> Vec<Self> {
        // With a random seed, two causes have one hash in less than one run in ten million.
        let seed = RandomState::default();
        let cause = |buffer: &mut String, it: &Finding| {
            seed.hash_one((it.severity(), it.rule(), it.move_to(), it.cause(buffer)))
        };
        let causes: Vec<_> =
            findings.par_iter().with_min_len(1024).map_init(String::new, cause).collect();
        let mut numbers = HashTable::<(u64, usize)>::new();
        let mut groups = Vec::new();
        for (finding, cause) in findings.iter().zip(causes) {
            let known = numbers.entry(cause, |&(other, _)| other == cause, |&(other, _)| other);
            let new = || {
                let (severity, rule) = (finding.severity(), finding.rule());
                groups.push(Self { severity, rule, findings: SmallVec::new() });
                (cause, groups.len() - 1)
            };
            let &(_, number) = known.or_insert_with(new).get();
            groups[number].findings.push(finding);
        }
        groups.sort_by_key(|group| (group.severity, Reverse(group.findings.len())));
        groups
    }

    /// Returns the first finding, whose move and message are those of the whole group.
    pub fn first(&self) -> &'a Finding {
        self.findings[0]
    }

    pub fn by_file(&self) -> impl Iterator<Item = &[&'a Finding]> {
        self.findings.chunk_by(|a, b| a.file() == b.file())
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
