//! What a worker leaves behind.

use std::sync::Arc;

use hashbrown::{HashMap, HashSet};
use rayon::prelude::*;
use url::Url;

use super::imports::Load;
use super::pending::PendingFragments;
use crate::check::model::{FileRef, Finding, Place, sort_and_dedup};
use crate::check::rules::AlternateUrl;
use crate::error::Error;
use crate::position::Position;
use crate::site::AbsoluteLinks;
use crate::tree::FileId;

#[derive(Default)]
pub(in crate::check) struct Output {
    /// There is one sorted list for each time that a page was checked and had findings.
    pub(super) findings: Vec<Vec<Finding>>,
    pub(super) pending: PendingFragments,
    /// Each alternate URL, with the first file by path that links to it.
    pub(super) alternates: HashMap<Arc<AlternateUrl>, FileId>,
    /// The scripts that documents load, and that are yet to be read.
    pub(super) loads: HashSet<Load>,
    /// All scripts that pages load, by way of other scripts too.
    pub loaded_scripts: HashSet<FileId>,
    pub external_links: Vec<ExternalLink>,
    /// Which file links to which: all of them for orphans, and otherwise only to style sheets.
    pub edges: Vec<(FileId, FileId)>,
    /// The pages that are named like error pages, and that a link in another kind of page opens.
    pub linked_error_pages: HashSet<FileId>,
    pub counts: Counts,
    /// They are counted only for a site whose origin is not known.
    pub absolute_links: AbsoluteLinks,
    pub errors: Vec<Error>,
}

/// A link whose host is to be asked about it.
#[cfg_attr(not(feature = "external"), expect(dead_code))]
pub(in crate::check) struct ExternalLink {
    pub file: Arc<FileRef>,
    pub place: Place,
    pub position: Position,
    pub text: String,
    pub url: Url,
}

#[derive(Clone, Copy, Default)]
pub(in crate::check) struct Counts {
    pub pages: usize,
    pub links: usize,
    pub external: usize,
    /// Root-relative links that reach a file are evidence that the base URL's path is right.
    pub working_root_relative: usize,
}

impl Output {
    pub(super) fn add_alternate(&mut self, alternate: Arc<AlternateUrl>, from: FileId) {
        let first = self.alternates.entry(alternate).or_insert(from);
        *first = from.min(*first);
    }

    /// Takes in all that another worker left, but for its pending fragments.
    pub(super) fn merge(&mut self, mut other: Self) {
        self.external_links.append(&mut other.external_links);
        self.edges.append(&mut other.edges);
        self.linked_error_pages.extend(other.linked_error_pages.drain());
        self.counts.pages += other.counts.pages;
        self.counts.links += other.counts.links;
        self.counts.external += other.counts.external;
        self.counts.working_root_relative += other.counts.working_root_relative;
        self.absolute_links.merge(std::mem::take(&mut other.absolute_links));
        self.merge_uncounted(other);
    }

    /// Takes in what another worker left of documents that have been counted already.
    pub(super) fn merge_uncounted(&mut self, other: Self) {
        self.findings.extend(other.findings);
        self.errors.extend(other.errors);
        self.loads.extend(other.loads);
        other.alternates.into_iter().for_each(|(url, from)| self.add_alternate(url, from));
    }

    /// All findings, in the order of file and position, and for each link only its best.
    pub fn take_findings(&mut self) -> Vec<Finding> {
        let mut lists = std::mem::take(&mut self.findings);
        lists.par_sort_by(|a, b| a[0].file.cmp(&b[0].file));
        lists.par_chunk_by_mut(|a, b| a[0].file == b[0].file).for_each(|of_file| {
            if let [all, later @ ..] = of_file
                && !later.is_empty()
            {
                all.reserve_exact(later.iter().map(Vec::len).sum());
                later.iter_mut().for_each(|list| all.extend(std::mem::take(list)));
                sort_and_dedup(all);
            }
        });
        let mut findings = Vec::with_capacity(lists.iter().map(Vec::len).sum());
        lists.into_iter().for_each(|list| findings.extend(list));
        findings
    }
}
