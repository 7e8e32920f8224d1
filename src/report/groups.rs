//! Findings gathered by their cause.

use std::cmp::Reverse;
use std::hash::BuildHasher;

use foldhash::quality::RandomState;
use hashbrown::HashMap;
use rayon::prelude::*;
use smallvec::SmallVec;

use crate::check::Finding;

/// The findings that have one cause, in the order of file and position. Never empty.
pub(super) struct Group<'a> {
    pub findings: SmallVec<[&'a Finding; 2]>,
}

impl<'a> Group<'a> {
    /// Errors first, then the causes with most findings.
    pub fn all(findings: &'a [Finding]) -> Vec<Self> {
        let mut groups: Vec<Self> = Vec::new();
        // With a random seed, two causes have one hash in less than one run in ten million.
        let seed = RandomState::default();
        let cause =
            |it: &Finding| seed.hash_one((it.severity(), it.rule(), it.move_to(), it.cause()));
        let causes: Vec<_> = findings.par_iter().with_min_len(1024).map(cause).collect();
        let mut by_cause = HashMap::new();
        for (finding, cause) in findings.iter().zip(causes) {
            let index = *by_cause.entry(cause).or_insert(groups.len());
            if index == groups.len() {
                groups.push(Self { findings: SmallVec::new() });
            }
            groups[index].findings.push(finding);
        }
        groups.par_sort_by_key(|group| (group.first().severity(), Reverse(group.findings.len())));
        groups
    }

    /// It has the severity, rule, move and message of them all.
    pub fn first(&self) -> &'a Finding {
        self.findings[0]
    }

    pub fn by_file(&self) -> impl Iterator<Item = &[&'a Finding]> {
        self.findings.chunk_by(|a, b| a.file() == b.file())
    }

    /// Up to `most` findings, from different files if there are enough of those.
    pub fn samples(&self, most: usize) -> Vec<&'a Finding> {
        let of_files: Vec<_> = self.by_file().map(|of_file| of_file[0]).take(most).collect();
        if of_files.len() == most {
            of_files
        } else {
            self.findings.iter().copied().take(most).collect()
        }
    }
}
