//! One thread's means to work out the new content of files.

use super::compressed::{Compression, Update};
use super::contents::{Contents, Goal};
use super::draft::Draft;
use super::policy_sources::name_stale_policy;
use super::restyle::Restyler;
use super::summary::{Note, RewriteSummary};
use crate::error::Error;
use crate::extract::{Format, Source, Wanted};
use crate::site::ERROR_PAGE;
use crate::tree::{FileId, Reader};

pub(super) struct Worker<'w> {
    contents: &'w Contents<'w>,
    reader: Reader<'w>,
    restyler: Option<Restyler<'w>>,
}

/// A file's content before and after.
pub(super) struct Revision<'r> {
    pub old: &'r [u8],
    pub new: Vec<u8>,
}

impl<'w> Worker<'w> {
    pub fn new(contents: &'w Contents<'w>) -> Self {
        let restyler = match &contents.goal {
            Goal::Restyle(decider, _) => Some(Restyler::new(decider)),
            Goal::Fix(_) => None,
        };
        Self { contents, reader: Reader::new(contents.site.tree), restyler }
    }

    /// The file's new content, or `None` if it stays as it is.
    pub fn content(
        &mut self,
        file: FileId,
        summary: &mut RewriteSummary,
    ) -> Result<Option<Vec<u8>>, Error> {
        let contents = self.contents;
        let mut work_out = |summary: &mut RewriteSummary| match contents.format(file) {
            Some(format) => self.document(file, format, summary),
            None => self.copy(file, summary),
        };
        if !contents.symlinks.is_outside(file) {
            return work_out(summary);
        }
        let mut unwritten = RewriteSummary::default();
        if work_out(&mut unwritten)?.is_some() {
            let has_stale_hash = [Note::HashUpdated, Note::PolicyUpdated]
                .iter()
                .any(|it| unwritten.counts.contains_key(it));
            let note = if has_stale_hash { Note::StaleHash } else { Note::OutsideTheTree };
            summary.remark_on_file(&contents.site.tree.name(file), note);
        }
        Ok(None)
    }

    /// `None` if the file stays as it is.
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
        let (contents, site) = (self.contents, self.contents.site);
        let scripts = self.restyler.as_ref().is_some_and(Restyler::searches_scripts);
        let changes_links = site.format(file).is_some()
            && (format != Format::Script || scripts)
            && !site.is_excluded(file);
        // An excluded file keeps its links, but a stale hash in it would break it.
        let sets_headers = contents.sets_headers(file);
        if !changes_links && !sets_headers && !contents.hashes.has_stale_hash(file) {
            return Ok(None);
        }
        let source = Source::decode(self.reader.read(file)?, format);
        let document = site.extract(file, &source, Wanted { scripts })?;
        let mut draft = Draft::new(&source, &document);
        if changes_links {
            Self::draft_links(contents, self.restyler.as_mut(), file, &mut draft);
        }
        if let Goal::Restyle(decider, _) = &contents.goal
            && (sets_headers || format.is_markup())
        {
            name_stale_policy(&mut draft, site.address(), decider.new.address());
        }
        contents.hashes.update(&mut draft, &site.server, file);
        draft.finish(
            &site.tree.name(file),
            &|source| site.extract(file, source, Wanted::default()),
            summary,
        )
    }

    fn draft_links(
        contents: &Contents<'_>,
        restyler: Option<&mut Restyler<'_>>,
        file: FileId,
        draft: &mut Draft<'_>,
    ) {
        let site = contents.site;
        match (&contents.goal, restyler) {
            (Goal::Restyle(decider, with_further_urls), Some(restyler)) => {
                let is_served_at_several_depths =
                    site.tree.path(file) == ERROR_PAGE || with_further_urls.contains(&file);
                restyler.draft(
                    draft,
                    [&site.server, decider.new].map(|server| server.url_of(file)),
                    is_served_at_several_depths,
                );
            }
            (Goal::Fix(fixes), _) => fixes.draft(draft, file),
            (Goal::Restyle(..), None) => {}
        }
    }

    /// A compressed file follows the file that it is a copy of, if it really is one.
    fn copy(
        &mut self,
        file: FileId,
        summary: &mut RewriteSummary,
    ) -> Result<Option<Vec<u8>>, Error> {
        let site = self.contents.site;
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
