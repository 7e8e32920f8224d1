//! What a pass over some documents leaves behind.

use rayon::prelude::*;

use super::assumptions::Assumptions;
use super::finding::{Finding, settle};
use super::judge::Reach;
use super::visit::Visit;
use crate::error::Error;
use crate::extract::{Link, Purpose};
use crate::tree::FileId;

#[derive(Default)]
pub(super) struct Harvest {
    /// Those of each visit that had any, settled.
    pub findings: Vec<Vec<Finding>>,
    /// The links to ask other hosts about, as the findings that they may become.
    pub outside_links: Vec<Finding>,
    pub assumptions: Assumptions,
    pub landings: Vec<Visit>,
    /// Which file links to which: all of them for `--orphans`, else only to style sheets.
    pub edges: Vec<(FileId, FileId)>,
    pub counts: Counts,
    pub errors: Vec<Error>,
    /// The edges of the document in hand.
    new_edges: Vec<(FileId, FileId)>,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Counts {
    pub pages: usize,
    pub links: usize,
    pub outside: usize,
    /// Root-relative links that reach a file: evidence that the tree's prefix is right.
    pub sound_root_relative: usize,
}

impl Harvest {
    #[inline]
    pub fn count(
        &mut self,
        from: Option<FileId>,
        link: &Link<'_>,
        reach: Reach,
        is_wanted: bool,
        wants_every_edge: bool,
    ) {
        match reach {
            Reach::File(to) => {
                self.counts.sound_root_relative += usize::from(link.text.starts_with('/'));
                // A sitemap lists orphans too, and no reader follows it.
                let is_edge = link.purpose == Purpose::Stylesheet
                    || wants_every_edge && link.purpose != Purpose::SitemapEntry;
                self.new_edges.extend(from.filter(|_| is_edge).map(|from| (from, to)));
            }
            Reach::Outside => self.counts.outside += usize::from(is_wanted),
            Reach::RedirectedOut | Reach::Nothing => {}
        }
    }

    pub fn end_page(&mut self) {
        self.new_edges.sort_unstable();
        self.new_edges.dedup();
        self.edges.append(&mut self.new_edges);
    }

    /// Takes in all that another pass left, but for its assumptions.
    pub fn absorb(&mut self, other: Self) {
        self.findings.extend(other.findings);
        self.outside_links.extend(other.outside_links);
        self.landings.extend(other.landings);
        self.edges.extend(other.edges);
        self.errors.extend(other.errors);
        self.counts.pages += other.counts.pages;
        self.counts.links += other.counts.links;
        self.counts.outside += other.counts.outside;
        self.counts.sound_root_relative += other.counts.sound_root_relative;
    }

    /// Takes in what passes left of documents that have been counted already.
    pub fn absorb_revisits(&mut self, parts: Vec<Self>) {
        for part in parts {
            self.findings.extend(part.findings);
            self.landings.extend(part.landings);
            self.errors.extend(part.errors);
        }
    }

    /// The findings of all visits, settled.
    pub fn take_findings(&mut self) -> Vec<Finding> {
        let mut visits = std::mem::take(&mut self.findings);
        visits.sort_by(|a, b| a[0].origin.cmp(&b[0].origin));
        visits.par_chunk_by_mut(|a, b| a[0].origin == b[0].origin).for_each(|of_file| {
            if let [first, later @ ..] = of_file
                && !later.is_empty()
            {
                first.extend(later.iter_mut().flat_map(std::mem::take));
                settle(first);
            }
        });
        let length: usize = visits.iter().map(Vec::len).sum();
        let mut visits = visits.into_iter();
        let mut findings = visits.next().unwrap_or_default();
        findings.reserve_exact(length - findings.len());
        visits.for_each(|of_file| findings.extend(of_file));
        findings
    }
}
