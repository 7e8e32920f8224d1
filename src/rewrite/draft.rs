//! The changes to one document, and the proof that its new bytes read as intended.

use std::rc::Rc;
use std::sync::Arc;

use url::Url;

use super::summary::{Note, Remark, RewriteSummary};
use crate::error::Error;
use crate::extract::{Document, Edit, Link, Purpose, Source, Span};
use crate::position::Locator;
use crate::resolve::join;

/// Reads links from a document's new text, in the way that they were read from the old.
pub(super) type Extractor<'e> = dyn for<'s> Fn(&'s Source<'s>) -> Result<Document<'s>, Error> + 'e;

pub(super) struct Draft<'d> {
    pub source: &'d Source<'d>,
    pub document: &'d Document<'d>,
    /// In the order of the links.
    changes: Vec<Change>,
    /// Edits outside links, each with what it is.
    extras: Vec<(Edit, Note)>,
    remarks: Vec<(Span, Note, &'d str)>,
    counts: Vec<(Note, usize)>,
}

/// A link whose text starts with `with` in place of its first `replaced` bytes.
struct Change {
    link: usize,
    replaced: usize,
    with: Rc<str>,
    edit: Edit,
}

impl<'d> Draft<'d> {
    pub fn new(source: &'d Source<'d>, document: &'d Document<'d>) -> Self {
        Self {
            source,
            document,
            changes: Vec::new(),
            extras: Vec::new(),
            remarks: Vec::new(),
            counts: Vec::new(),
        }
    }

    /// Changes the start of a link, and says whether that can be written where it stands.
    pub fn change(&mut self, index: usize, replaced: usize, with: &Rc<str>) -> bool {
        let link = &self.document.links[index];
        let Some(edit) = link.respell(self.source, replaced, with) else { return false };
        if self.source.text[edit.span.range()] != edit.text {
            self.changes.push(Change { link: index, replaced, with: Rc::clone(with), edit });
        }
        true
    }

    pub fn edit_outside_links(&mut self, span: Span, text: String, note: Note) {
        self.extras.push((Edit { span, text }, note));
    }

    pub fn note_link(&mut self, link: &'d Link<'d>, note: Note) {
        self.note(link.span, note, &link.text);
    }

    pub fn note(&mut self, span: Span, note: Note, text: &'d str) {
        match self.counts.iter_mut().find(|(counted, _)| *counted == note) {
            Some((_, count)) => *count += 1,
            None => self.counts.push((note, 1)),
        }
        self.remarks.extend(note.needs_a_look().then_some((span, note, text)));
    }

    /// The document's new bytes, if it changes. `url` is where it will be.
    ///
    /// The bytes are read again, and must give the same links with just the changes meant. A change
    /// that does not read back is dropped; if that is not enough, the document is left as it is.
    pub fn finish(
        mut self,
        name: &str,
        url: &Url,
        extract: &Extractor<'_>,
        summary: &mut RewriteSummary,
    ) -> Result<Option<Vec<u8>>, Error> {
        let mut bytes = None;
        let mut is_first_try = true;
        while bytes.is_none() && !(self.changes.is_empty() && self.extras.is_empty()) {
            let spliced = self.splice();
            let source = Source::decode(&spliced, self.source.format);
            let misread = self.misread_links(&source, &extract(&source)?, url);
            if misread.is_empty() {
                drop(source);
                bytes = Some(spliced);
                continue;
            }
            let is_base = |&index: &usize| self.document.links[index].purpose == Purpose::Base;
            let can_drop = std::mem::take(&mut is_first_try) && !misread.iter().any(is_base);
            let dropped: Vec<_> = self
                .changes
                .extract_if(.., |change| !can_drop || misread.binary_search(&change.link).is_ok())
                .collect();
            dropped.iter().for_each(|change| {
                self.note_link(&self.document.links[change.link], Note::CannotBeKept)
            });
            if !can_drop {
                let extras = std::mem::take(&mut self.extras);
                extras.iter().for_each(|(edit, _)| {
                    self.note(edit.span, Note::CannotBeKept, &self.source.text[edit.span.range()])
                });
            }
        }
        self.report(name, summary);
        Ok(bytes)
    }

    fn splice(&self) -> Vec<u8> {
        let mut edits: Vec<_> = self
            .changes
            .iter()
            .map(|change| &change.edit)
            .chain(self.extras.iter().map(|(edit, _)| edit))
            .cloned()
            .collect();
        edits.sort_by_key(|edit| edit.span.start);
        edits.dedup_by(|later, earlier| later.span.start < earlier.span.end);
        let mut bytes = Vec::new();
        self.source.splice(&edits, &mut bytes);
        bytes
    }

    /// The indices of the links that `new` does not have as they are meant, in order.
    fn misread_links(&self, new_source: &Source<'_>, new: &Document<'_>, url: &Url) -> Vec<usize> {
        let (old, encoding) = (self.document, self.source.encoding);
        if new.links.len() != old.links.len()
            || new.anchors != old.anchors
            || new_source.encoding != encoding
        {
            return (0..old.links.len().max(1)).collect();
        }
        let mut changes = self.changes.iter().peekable();
        let mut reads_back = |index, before: &Link<'_>, after: &Link<'_>| {
            let change = changes.next_if(|change| change.link == index);
            let (start, rest) = change.map_or(("", &*before.text), |change| {
                (&change.with, &before.text[change.replaced..])
            });
            // Where a syntax has no escape, the text may differ though the URL does not.
            let is_as_meant = after.text.strip_prefix(start) == Some(rest)
                || join(url, &after.text, encoding)
                    .is_ok_and(|read| Ok(read) == join(url, &[start, rest].concat(), encoding));
            is_as_meant && after.base == before.base && after.purpose == before.purpose
        };
        let pairs = old.links.iter().zip(&new.links).enumerate();
        pairs
            .filter(|&(index, (before, after))| !reads_back(index, before, after))
            .map(|(index, _)| index)
            .collect()
    }

    fn report(mut self, name: &str, summary: &mut RewriteSummary) {
        summary.links_changed += self.changes.len();
        self.counts.iter().for_each(|&(note, times)| summary.count(note, times));
        self.extras.iter().for_each(|&(_, note)| summary.count(note, 1));
        self.remarks.sort_by_key(|(span, ..)| span.start);
        let (mut file, mut locator) = (None, Locator::new(&self.source.text));
        summary.remarks.extend(self.remarks.into_iter().map(|(span, note, text)| {
            let position = locator.locate(span.start as usize);
            let file = Arc::clone(file.get_or_insert_with(|| name.into()));
            Remark {
                file,
                line: position.line,
                column: position.column,
                note,
                link: text.to_owned(),
            }
        }));
    }
}
