//! Findings gathered by their cause.

use std::cmp::Reverse;
use std::hash::BuildHasher;

use foldhash::quality::RandomState;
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
        // With a random seed, two causes have one hash in less than one run in ten million.
        let seed = RandomState::default();
        let cause =
            |it: &Finding| seed.hash_one((it.severity(), it.rule(), it.move_to(), it.cause()));
        let mut by_cause: Vec<_> =
            findings.par_iter().with_min_len(1024).map(cause).zip(0..findings.len()).collect();
        by_cause.par_sort_unstable();
        let mut groups: Vec<_> = by_cause.chunk_by(|a, b| a.0 == b.0).collect();
        groups.par_sort_by_cached_key(|group| {
            (findings[group[0].1].severity(), Reverse(group.len()), group[0].1)
        });
        let group = |members: &[(u64, usize)]| Self {
            findings: members.iter().map(|&(_, index)| &findings[index]).collect(),
        };
        groups.into_par_iter().with_min_len(1024).map(group).collect()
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
