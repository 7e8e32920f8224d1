//! The new content of any file of a tree. It depends only on the old tree, so a file can be asked
//! for twice, and a run that was cut short can be repeated.

use std::hash::BuildHasher;
use std::sync::{Arc, Mutex, PoisonError};

use foldhash::quality::FixedState;
use hashbrown::{HashMap, HashSet};

use super::compressed::Compression;
use super::decision::Decider;
use super::draft::Draft;
use super::fixes::Fixes;
use super::integrity::Hashes;
use super::restyle::Restyler;
use super::summary::{Note, RewriteSummary};
use super::symlinks::Symlinks;
use crate::error::Error;
use crate::extract::{Format, Source, Wanted};
use crate::resolve::join;
use crate::server::{Outcome, Server};
use crate::site::{Bases, ERROR_PAGE, Site, in_runs};
use crate::tree::{FileId, Reader};

/// What is done to the links.
pub(super) enum Goal<'a> {
    /// With the documents that links open in other directories than their own.
    Restyle(&'a Decider<'a>, HashSet<FileId>),
    Fix(Fixes<'a>),
}

pub(super) struct Contents<'a> {
    pub site: &'a Site<'a>,
    pub symlinks: Symlinks<'a>,
    goal: Goal<'a>,
    /// Of the files that some `integrity` is of; `None` for one that does not change.
    hashes: Mutex<HashMap<FileId, Option<Arc<Hashes>>>>,
}

/// When a file is written in place. Each needs the old content of those in later turns.
#[derive(Clone, Copy, Eq, Ord, PartialEq, PartialOrd)]
pub(super) enum Turn {
    Copies,
    /// What can hold an `integrity` hash.
    Markup,
    Resources,
}

impl<'a> Contents<'a> {
    pub fn new(site: &'a Site<'a>, goal: Goal<'a>) -> Result<Self, Error> {
        Ok(Self { site, symlinks: Symlinks::of(site.tree)?, goal, hashes: Mutex::default() })
    }

    pub fn turn(&self, file: FileId) -> Turn {
        match self.site.format(file) {
            None => Turn::Copies,
            Some(Format::Html | Format::Xhtml | Format::Svg | Format::Xml) => Turn::Markup,
            Some(_) => Turn::Resources,
        }
    }

    /// Works out the new content of `files` in parallel, and hands each to `take`, with `None` if
    /// it stays. Returns a hash of each new content. Of several failures, the first file's counts.
    pub fn for_each(
        &self,
        task: &'static str,
        files: &[FileId],
        summary: &mut RewriteSummary,
        take: impl Fn(FileId, Option<&[u8]>) -> Result<(), Error> + Sync,
    ) -> Result<HashMap<FileId, u64>, Error> {
        self.site.begin(task, files.len());
        let first_failure = Mutex::new(None::<(FileId, Error)>);
        let failure = || first_failure.lock().unwrap_or_else(PoisonError::into_inner);
        let parts = in_runs(files, |run| {
            let (mut worker, mut changed) = (self.worker(), Vec::new());
            for &file in
                run.filter(|&&file| failure().as_ref().is_none_or(|(failed, _)| file < *failed))
            {
                let taken = worker.content(file).and_then(|content| {
                    changed.extend(
                        content
                            .as_ref()
                            .map(|content| (file, FixedState::default().hash_one(content))),
                    );
                    take(file, content.as_deref())
                });
                if let Err(error) = taken {
                    let mut first = failure();
                    *first =
                        first.take().filter(|(failed, _)| *failed < file).or(Some((file, error)));
                }
                self.site.step();
            }
            (worker.summary, changed)
        });
        if let Some((_, error)) = failure().take() {
            return Err(error);
        }
        let (summaries, changed): (Vec<_>, Vec<_>) = parts.into_iter().unzip();
        summaries.into_iter().for_each(|part| summary.absorb(part));
        Ok(changed.into_iter().flatten().collect())
    }

    pub fn worker(&self) -> Worker<'_> {
        let restyler = match &self.goal {
            Goal::Restyle(decider, _) => Some(Restyler::new(decider)),
            Goal::Fix(_) => None,
        };
        Worker {
            contents: self,
            reader: Reader::new(self.site.tree),
            restyler,
            summary: RewriteSummary::default(),
        }
    }

    fn destination(&self) -> &Server<'a> {
        match &self.goal {
            Goal::Restyle(decider, _) => decider.new,
            Goal::Fix(_) => &self.site.server,
        }
    }

    fn update_hashes(&self, file: FileId, draft: &mut Draft<'_>) -> Result<(), Error> {
        let (server, document, encoding) =
            (&self.site.server, draft.document, draft.source.encoding);
        let mut bases = Bases::new(server.url_of(file));
        for integrity in &document.integrity {
            let link = &document.links[integrity.link as usize];
            let url = join(bases.url_for(link, &document.links, encoding), &link.text, encoding);
            if let Some(url) = url.ok().filter(|url| server.address().contains(url))
                && let Outcome::File(target) = server.answer(&url).outcome
                && self.turn(target) == Turn::Resources
                && let Some(hashes) = self.hashes_of(target)?
            {
                hashes.update(draft, integrity.span);
            }
        }
        Ok(())
    }

    fn hashes_of(&self, file: FileId) -> Result<Option<Arc<Hashes>>, Error> {
        let known = || self.hashes.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(hashes) = known().get(&file) {
            return Ok(hashes.clone());
        }
        let mut worker = self.worker();
        let hashes = match worker.content(file)? {
            Some(new) => Some(Arc::new(Hashes::of(worker.old_content(file)?, &new))),
            None => None,
        };
        known().insert(file, hashes.clone());
        Ok(hashes)
    }
}

/// One thread's means to work out contents.
pub(super) struct Worker<'w> {
    contents: &'w Contents<'w>,
    reader: Reader<'w>,
    restyler: Option<Restyler<'w>>,
    summary: RewriteSummary,
}

impl Worker<'_> {
    /// The file's new content, or `None` if it stays as it is.
    pub fn content(&mut self, file: FileId) -> Result<Option<Vec<u8>>, Error> {
        let Contents { site, symlinks, .. } = self.contents;
        let mut summary = RewriteSummary::default();
        let content = match site.format(file) {
            Some(format) => self.document(file, format, &mut summary)?,
            None => self.copy(file, &mut summary)?,
        };
        if !symlinks.is_outside(file) {
            self.summary.absorb(summary);
            return Ok(content);
        }
        if content.is_some() {
            self.summary.remark_on_file(&site.tree.name(file), Note::OutsideTheTree);
        }
        Ok(None)
    }

    pub fn old_content(&mut self, file: FileId) -> Result<&[u8], Error> {
        self.reader.read(file)
    }

    fn document(
        &mut self,
        file: FileId,
        format: Format,
        summary: &mut RewriteSummary,
    ) -> Result<Option<Vec<u8>>, Error> {
        let (contents, site) = (self.contents, self.contents.site);
        let wanted =
            Wanted { scripts: self.restyler.as_ref().is_some_and(Restyler::searches_scripts) };
        if format == Format::Script && !wanted.scripts {
            return Ok(None);
        }
        let source = Source::decode(self.reader.read(file)?, format);
        let document = site.extract(file, &source, wanted)?;
        let mut draft = Draft::new(&source, &document);
        let (name, url, new_url) =
            (site.tree.name(file), site.server.url_of(file), contents.destination().url_of(file));
        match (&contents.goal, &mut self.restyler) {
            _ if site.is_excluded(file) => {}
            (Goal::Restyle(_, with_further_urls), Some(restyler)) => {
                let is_served_at_several_depths =
                    name.as_bytes() == ERROR_PAGE || with_further_urls.contains(&file);
                restyler.draft(&mut draft, [url, new_url.clone()], is_served_at_several_depths);
            }
            (Goal::Fix(fixes), _) => fixes.draft(&mut draft, &name, url, &site.server),
            (Goal::Restyle(..), None) => {}
        }
        if !document.integrity.is_empty() {
            contents.update_hashes(file, &mut draft)?;
        }
        draft.finish(
            &name,
            &new_url,
            &|source| site.extract(file, source, Wanted::default()),
            summary,
        )
    }

    /// A compressed file follows the file that it is a copy of, if it really is one.
    fn copy(
        &mut self,
        file: FileId,
        summary: &mut RewriteSummary,
    ) -> Result<Option<Vec<u8>>, Error> {
        let Contents { site, symlinks, .. } = self.contents;
        let Some((compression, original, format)) =
            Compression::of(site.tree.path(file)).and_then(|(compression, path)| {
                let original =
                    site.tree.file(path).filter(|&original| !symlinks.is_outside(original))?;
                Some((compression, original, site.format(original)?))
            })
        else {
            return Ok(None);
        };
        let Some(new) = self.document(original, format, &mut RewriteSummary::default())? else {
            return Ok(None);
        };
        let old = self.reader.read(original)?.to_vec();
        match compression.unpack(self.reader.read(file)?, old.len().max(new.len()) + 1) {
            Ok(content) if content == new => Ok(None),
            Ok(content) if content == old => {
                summary.count(Note::CopyUpdated, 1);
                compression
                    .pack(&new)
                    .map(Some)
                    .map_err(|cause| Error::Write { path: site.tree.os_path(file), cause })
            }
            _ => {
                summary.remark_on_file(&site.tree.name(file), Note::NotACopy);
                Ok(None)
            }
        }
    }
}
