//! Works out the new content of one file at a time. Each thread has a worker of its own.

use super::compressed::{Compression, Update};
use super::document::DocumentRewriter;
use super::edits::Edits;
use super::plan::{Job, Plan};
use super::policy_sources::name_stale_policy;
use super::summary::{Note, RewriteSummary};
use crate::error::Error;
use crate::extract::{Document, Format, Malformed, PreviousPage, Source, Wanted, sniff};
use crate::tree::{FileId, Reader};

pub(super) struct Worker<'w> {
    plan: &'w Plan<'w>,
    reader: Reader<'w>,
    previous_page: PreviousPage,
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
        let reader = Reader::new(plan.site.tree);
        Self { plan, reader, previous_page: PreviousPage::default(), document_rewriter }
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
            None => {
                self.name_leftover(file, summary)?;
                self.copy(file, summary)
            }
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
        Ok(Some(Revision { old: self.reader.as_last_read(file)?, new }))
    }

    fn document(
        &mut self,
        file: FileId,
        format: Format,
        summary: &mut RewriteSummary,
    ) -> Result<Option<Vec<u8>>, Error> {
        let (plan, site) = (self.plan, self.plan.site);
        let wanted = self.document_rewriter.as_ref().map(DocumentRewriter::wanted);
        let wanted = wanted.unwrap_or_default();
        let changes_links = site.format(file).is_some()
            && (format != Format::Data || wanted.scripts)
            && !site.is_excluded(file);
        // An excluded file keeps its links, but a stale hash in it would break it.
        let sets_headers = plan.sets_headers(file);
        if !changes_links && !sets_headers && !plan.hashes.has_stale_hash(file) {
            return self.name_leftover(file, summary).map(|()| None);
        }
        let source = Source::decode(self.reader.read_unpacked(file)?, format);
        let document = match site.extract_after(&mut self.previous_page, file, &source, wanted) {
            // No page may load it, which is known only in the end.
            Err(Error::OverLimit { limit, .. }) if format == Format::JavaScript => Document {
                malformed: vec![Malformed { offset: 0, cause: limit.to_string() }],
                ..Document::default()
            },
            extracted => extracted?,
        };
        let mut edits = Edits::new(&source, &document);
        if changes_links {
            Self::edit_links(plan, self.document_rewriter.as_mut(), file, &mut edits);
        } else if let Some(document_rewriter) = &self.document_rewriter {
            document_rewriter.name_leftover(&mut edits, &[]);
        }
        if let Job::Rewrite(link_rewriter, _) = &plan.job {
            plan.policies.name_blocked_links(&mut edits, link_rewriter);
            if sets_headers || format.is_markup() {
                name_stale_policy(&mut edits, link_rewriter);
            }
        }
        plan.hashes.update(&mut edits, &site.server, file);
        let content = edits.finish(
            &site.tree.name(file),
            &|source| site.extract(file, source, Wanted { scripts: false, ..wanted }),
            summary,
        )?;
        match (content, Compression::of(site.tree.path(file))) {
            (Some(content), Some((compression, _))) => {
                compression.repack(&site.tree.os_path(file), &content).map(Some)
            }
            (content, _) => Ok(content),
        }
    }

    /// Looks for the old address in a file whose links, if it has any, stay as they are.
    fn name_leftover(&mut self, file: FileId, summary: &mut RewriteSummary) -> Result<(), Error> {
        let site = self.plan.site;
        let Some(document_rewriter) = &self.document_rewriter else { return Ok(()) };
        if !document_rewriter.names_leftovers()
            || !self.reader.read_start(file, sniff::SNIFFED_BYTES).is_some_and(sniff::is_text)
        {
            return Ok(());
        }
        let bytes = match self.reader.read(file) {
            // A file of data may be of any size, and is copied unread.
            Err(Error::OverLimit { .. }) => return Ok(()),
            read => read?,
        };
        let source = Source::decode(bytes, site.format(file).unwrap_or(Format::Data));
        let document = Document::default();
        let mut edits = Edits::new(&source, &document);
        document_rewriter.name_leftover(&mut edits, &[]);
        edits.report(&site.tree.name(file), summary);
        Ok(())
    }

    fn edit_links(
        plan: &Plan<'_>,
        document_rewriter: Option<&mut DocumentRewriter<'_>>,
        file: FileId,
        edits: &mut Edits<'_>,
    ) {
        match (&plan.job, document_rewriter) {
            (Job::Rewrite(link_rewriter, at_several_depths), Some(document_rewriter)) => {
                document_rewriter.add_edits(
                    edits,
                    link_rewriter.urls_of(file),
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
