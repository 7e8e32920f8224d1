//! One parallel pass over a site's files, which works out the new content of each.

use std::hash::BuildHasher;
use std::sync::{Mutex, PoisonError};

use foldhash::quality::FixedState;
use hashbrown::HashMap;

use super::plan::Plan;
use super::summary::RewriteSummary;
use super::worker::Worker;
use crate::error::Error;
use crate::site::in_runs;
use crate::tree::FileId;

/// The files that change.
pub(super) struct Changes(HashMap<FileId, Change>);

struct Change {
    links: usize,
    /// A hash of the new content, which tells whether a symbolic link still matches its target.
    digest: Option<u64>,
}

impl Plan<'_> {
    /// Works out the new content of `files` in parallel, and hands each to `take`, with `None` if
    /// it stays. Of several failures, the first file's counts.
    pub fn for_each(
        &self,
        task: &'static str,
        files: &[FileId],
        summary: &mut RewriteSummary,
        take: impl Fn(FileId, Option<&[u8]>) -> Result<(), Error> + Sync,
    ) -> Result<Changes, Error> {
        self.site.begin(task, files.len());
        let first_failure = Mutex::new(None::<(FileId, Error)>);
        let failure = || first_failure.lock().unwrap_or_else(PoisonError::into_inner);
        let is_before_failure =
            |&&file: &&FileId| failure().as_ref().is_none_or(|(at, _)| file < *at);
        let parts = in_runs(files, |run| {
            let (mut worker, mut part, mut changes) =
                (Worker::new(self), RewriteSummary::default(), Vec::new());
            for &file in run.filter(is_before_failure) {
                let taken = worker.content(file, &mut part).and_then(|content| {
                    let links = std::mem::take(&mut part.links_changed);
                    changes.extend(content.as_ref().map(|it| (file, self.change(links, it))));
                    take(file, content.as_deref())
                });
                if let Err(error) = taken {
                    let mut first = failure();
                    *first = first.take().filter(|(at, _)| *at < file).or(Some((file, error)));
                }
                self.site.step();
            }
            (part, changes)
        });
        if let Some((_, error)) = failure().take() {
            return Err(error);
        }
        let (summaries, changes): (Vec<_>, Vec<_>) = parts.into_iter().unzip();
        summaries.into_iter().for_each(|part| summary.absorb_notes(part));
        Ok(Changes(changes.into_iter().flatten().collect()))
    }

    /// The files that are linked to another but need a different text, with that other, in order.
    pub fn diverging(&self, changes: &Changes) -> Vec<(FileId, FileId)> {
        self.symlinks.diverging(|file| changes.0.get(&file).map(|change| change.digest))
    }

    fn change(&self, links: usize, content: &[u8]) -> Change {
        let digest = (!self.symlinks.is_empty()).then(|| FixedState::default().hash_one(content));
        Change { links, digest }
    }
}

impl Changes {
    /// Counts the files that are written, and their links, and returns those files in order.
    pub fn count_written(
        self,
        is_written: impl Fn(FileId) -> bool,
        summary: &mut RewriteSummary,
    ) -> Vec<FileId> {
        let mut files = Vec::new();
        for (file, change) in self.0.into_iter().filter(|&(file, _)| is_written(file)) {
            summary.links_changed += change.links;
            files.push(file);
        }
        summary.files_changed += files.len();
        files.sort_unstable();
        files
    }
}
