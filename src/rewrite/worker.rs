//! Works out the new content of one file at a time. Each thread has a worker of its own.

use super::compressed::{Compression, Update};
use super::document::DocumentRewriter;
use super::edits::Edits;
use super::plan::{Job, Plan};
use super::policy_sources::name_stale_policy;
use super::summary::{Note, RewriteSummary};
use crate::error::Error;
use crate::extract::{Format, Source, Wanted};
use crate::tree::{FileId, Reader};

pub(super) struct Worker<'w> {
    plan: &'w Plan<'w>,
    reader: Reader<'w>,
    document_rewriter: Option<DocumentRewriter<'w>>,
}

/// A file's content before and after.
pub(super) struct Revision<'r> {
    pub old: &'r [u8],
    pub new: Vec<u8>,
}

impl<'w> Worker<'w> {
    pub fn new(plan: &'w Plan<'w>) -> Self {
        let document_rewriter = match &plan.job {
            Job::Rewrite(link_rewriter, _) => Some(DocumentRewriter::new(link_rewriter)),
            Job::Fix(_) => None,
        };
        Self { plan, reader: Reader::new(plan.site.tree), document_rewriter }
    }

    /// The file's new content, or `None` if it stays as it is.
    pub fn content(
        &mut self,
        file: FileId,
        summary: &mut RewriteSummary,
    ) -> Result<Option<Vec<u8>>, Error> {
        let plan = self.plan;
        let mut work_out = |summary: &mut RewriteSummary| match plan.format(file) {
            Some(format) => self.document(file, format, summary),
            None => self.copy(file, summary),
        };
        if !plan.symlinks.is_outside(file) {
            return work_out(summary);
        }
        let mut unwritten = RewriteSummary::default();
        if work_out(&mut unwritten)?.is_some() {
            let has_stale_hash = [Note::HashUpdated, Note::PolicyUpdated]
                .iter()
                .any(|it| unwritten.counts.contains_key(it));
            let note = if has_stale_hash { Note::StaleHash } else { Note::OutsideTheTree };
            summary.remark_on_file(&plan.site.tree.name(file), note);
        }
        Ok(None)
    }

    /// The file's old and new content, or `None` if it stays as it is.
    pub fn revision(&mut self, file: FileId) -> Result<Option<Revision<'_>>, Error> {
        let Some(new) = self.content(file, &mut RewriteSummary::default())? else {
            return Ok(None);
        };
        Ok(Some(Revision { old: self.reader.read(file)?, new }))
    }

    fn document(
        &mut self,
        file: FileId,
        format: Format,
        summary: &mut RewriteSummary,
    ) -> Result<Option<Vec<u8>>, Error> {
        let (plan, site) = (self.plan, self.plan.site);
        let scripts =
            self.document_rewriter.as_ref().is_some_and(DocumentRewriter::searches_scripts);
        let changes_links = site.format(file).is_some()
            && (format != Format::Script || scripts)
            && !site.is_excluded(file);
        // An excluded file keeps its links, but a stale hash in it would break it.
        let sets_headers = plan.sets_headers(file);
        if !changes_links && !sets_headers && !plan.hashes.has_stale_hash(file) {
            return Ok(None);
        }
        let source = Source::decode(self.reader.read(file)?, format);
        let document = site.extract(file, &source, Wanted { scripts })?;
        let mut edits = Edits::new(&source, &document);
        if changes_links {
            Self::edit_links(plan, self.document_rewriter.as_mut(), file, &mut edits);
        }
        if let Job::Rewrite(link_rewriter, _) = &plan.job
            && (sets_headers || format.is_markup())
        {
            name_stale_policy(&mut edits, site.address(), link_rewriter.new.address());
        }
        plan.hashes.update(&mut edits, &site.server, file);
        edits.finish(
            &site.tree.name(file),
            &|source| site.extract(file, source, Wanted::default()),
            summary,
        )
    }

    fn edit_links(
        plan: &Plan<'_>,
        document_rewriter: Option<&mut DocumentRewriter<'_>>,
        file: FileId,
        edits: &mut Edits<'_>,
    ) {
        let site = plan.site;
        match (&plan.job, document_rewriter) {
            (Job::Rewrite(link_rewriter, at_several_depths), Some(document_rewriter)) => {
                document_rewriter.add_edits(
                    edits,
                    [&site.server, link_rewriter.new].map(|server| server.url_of(file)),
                    at_several_depths.contains(&file),
                );
            }
            (Job::Fix(fixes), _) => fixes.add_edits(edits, file),
            (Job::Rewrite(..), None) => {}
        }
    }

    /// A compressed file follows the file that it is a copy of, if it really is one.
    fn copy(
        &mut self,
        file: FileId,
        summary: &mut RewriteSummary,
    ) -> Result<Option<Vec<u8>>, Error> {
        let site = self.plan.site;
        let Some((compression, path)) = Compression::of(site.tree.path(file)) else {
            return Ok(None);
        };
        let Some(original) = site.tree.file(path).filter(|&it| site.format(it).is_some()) else {
            return Ok(None);
        };
        let Some(Revision { old, new }) = self.revision(original)? else { return Ok(None) };
        let old = old.to_vec();
        match compression.update(&site.tree.os_path(file), self.reader.read(file)?, &old, &new)? {
            Update::UpToDate => Ok(None),
            Update::Repacked(packed) => {
                summary.count(Note::CopyUpdated, 1);
                Ok(Some(packed))
            }
            Update::NotACopy => {
                summary.remark_on_file(&site.tree.name(file), Note::NotACopy);
                Ok(None)
            }
        }
    }
}
