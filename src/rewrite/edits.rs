//! The changes to one document, and the proof that its new bytes read as intended.

use std::borrow::Cow;
use std::mem::take;
use std::sync::Arc;

use url::Url;

use super::summary::{Note, Remark, RewriteSummary};
use crate::error::Error;
use crate::extract::{Document, Edit, Format, Link, Source, Span};
use crate::position::Locator;
use crate::resolve::{Form, is_same_path};
use crate::shortcuts::Shortcut;

/// Reads links from a document's new text, in the way that they were read from the old.
pub(super) type Extractor<'e> = dyn for<'s> Fn(&'s Source<'s>) -> Result<Document<'s>, Error> + 'e;

/// Makes edits to a document, and gives its new text or bytes.
pub(crate) type Splice<T> = fn(&Source<'_>, &[Edit]) -> T;

pub(super) struct Edits<'d> {
    pub source: &'d Source<'d>,
    pub document: &'d Document<'d>,
    /// The changed links, in the order of the document.
    changes: Vec<Change>,
    /// The edit that makes each of the `changes`.
    of_links: Vec<Edit>,
    /// The edits outside links, each with the note that counts it.
    outside_links: Vec<(Edit, Note)>,
    remarks: Vec<(Span, Note, Cow<'d, str>)>,
    counts: Vec<(Note, usize)>,
    /// The links that lose their page's origin and have no other fault, each with its URL.
    pub left_behind: Vec<(&'d Link<'d>, Url)>,
    /// Whether the caller chose the new texts, so that a changed link need not stay one of its kind.
    /// An empty `src` is no link, for example.
    pub has_arbitrary_texts: bool,
}

/// A link whose text starts with `with` in place of its first `replaced` bytes.
struct Change {
    link: usize,
    replaced: usize,
    with: Arc<str>,
}

impl<'d> Edits<'d> {
    pub fn new(source: &'d Source<'d>, document: &'d Document<'d>) -> Self {
        Self {
            source,
            document,
            changes: Vec::with_capacity(document.links.len()),
            of_links: Vec::with_capacity(document.links.len()),
            outside_links: Vec::new(),
            remarks: Vec::new(),
            counts: Vec::new(),
            left_behind: Vec::new(),
            has_arbitrary_texts: false,
        }
    }

    /// Changes the start of a link, or says why that cannot be done.
    pub fn change(&mut self, index: usize, replaced: usize, with: &Arc<str>) -> Result<(), Note> {
        let edit = edit_for(self.source, &self.document.links[index], replaced, with)?;
        if self.source.text[edit.span.range()] != *edit.text {
            self.changes.push(Change { link: index, replaced, with: Arc::clone(with) });
            self.of_links.push(edit);
        }
        Ok(())
    }

    pub fn edit_outside_links(&mut self, span: Span, text: String, note: Note) {
        self.outside_links.push((Edit { span, text: text.into() }, note));
    }

    /// Whether an offset lies in an edit outside links, or in a text that has a remark.
    pub fn has_dealt_with(&self) -> impl Fn(usize) -> bool + use<> {
        let edited = self.outside_links.iter().map(|(edit, _)| edit.span);
        let remarked = self.remarks.iter().filter(|(_, note, _)| *note == Note::InScript);
        let mut spans: Vec<_> = edited.chain(remarked.map(|&(span, ..)| span)).collect();
        spans.sort_unstable_by_key(|span| span.start);
        move |offset| {
            let before = &spans[..spans.partition_point(|span| span.start as usize <= offset)];
            before.last().is_some_and(|span| span.range().contains(&offset))
        }
    }

    pub fn note_link(&mut self, link: &'d Link<'d>, note: Note) {
        self.note(link.span, note, &link.text);
    }

    pub fn note(&mut self, span: Span, note: Note, text: &'d str) {
        self.note_with(span, note, text);
    }

    /// Like [`Self::note`], with a text that need not be the document's.
    pub fn note_with(&mut self, span: Span, note: Note, text: impl Into<Cow<'d, str>>) {
        match self.counts.iter_mut().find(|(counted, _)| *counted == note) {
            Some((_, count)) => *count += 1,
            None => self.counts.push((note, 1)),
        }
        self.remarks.extend(note.needs_a_look().then(|| (span, note, text.into())));
    }

    /// The document's new bytes, if it changes.
    ///
    /// The bytes are read again, and must give the same links with just the changes meant. A change
    /// that does not read back is dropped; if that is not enough, the document is left as it is.
    pub fn finish(
        self,
        name: &str,
        extract: &Extractor<'_>,
        summary: &mut RewriteSummary,
    ) -> Result<Option<Vec<u8>>, Error> {
        self.finish_with(|source, edits| source.spliced_bytes(edits), name, extract, summary)
    }

    /// Like [`Self::finish`], with the result in the form that `splice` gives it.
    pub fn finish_with<T: AsRef<[u8]>>(
        mut self,
        splice: Splice<T>,
        name: &str,
        extract: &Extractor<'_>,
        summary: &mut RewriteSummary,
    ) -> Result<Option<T>, Error> {
        let mut is_first_try = true;
        let bytes = loop {
            if !self.has_edits() {
                break None;
            }
            let bytes = splice(self.source, &self.in_order());
            if self.are_inert(bytes.as_ref()) && Shortcut::InertEdits.take() {
                break Some(bytes);
            }
            let misread = {
                let source = self.source.revised(bytes.as_ref());
                self.misread_links(&source, &extract(&source)?)
            };
            match misread {
                Some(links) if links.is_empty() => break Some(bytes),
                Some(links) if is_first_try && !self.has_base_among(&links) => {
                    self.drop_changes(|link| links.binary_search(&link).is_ok());
                }
                _ => self.drop_everything(),
            }
            is_first_try = false;
        };
        self.report(name, summary);
        Ok(bytes)
    }

    /// Whether the edits are sure to read back from `bytes`. Reading them again would add 46 to 61% to
    /// the instructions of `absolutize`.
    fn are_inert(&self, bytes: &[u8]) -> bool {
        let is_inert = |(change, edit): (&Change, &Edit)| {
            self.document.links[change.link].is_inert(edit, self.source)
        };
        self.source.format == Format::Html
            && !self.has_arbitrary_texts
            && self.outside_links.is_empty()
            && self.changes.iter().zip(&self.of_links).all(is_inert)
            && self.source.is_utf8_as(bytes)
    }

    pub fn has_edits(&self) -> bool {
        !self.changes.is_empty() || !self.outside_links.is_empty()
    }

    /// The document's bytes with the edits so far, which are not yet proved.
    pub fn splice(&self) -> Vec<u8> {
        self.source.spliced_bytes(&self.in_order())
    }

    fn in_order(&self) -> Cow<'_, [Edit]> {
        if self.outside_links.is_empty() {
            return Cow::Borrowed(&self.of_links);
        }
        let outside_links = self.outside_links.iter().map(|(edit, _)| edit);
        let mut edits: Vec<_> = self.of_links.iter().chain(outside_links).cloned().collect();
        edits.sort_by_key(|edit| edit.span.start);
        edits.dedup_by(|later, earlier| later.span.start < earlier.span.end);
        Cow::Owned(edits)
    }

    /// The indices of the links that `new` does not have as they are meant, in order. Returns
    /// `None` if it is not the same document at all.
    fn misread_links(&self, new_source: &Source<'_>, new: &Document<'_>) -> Option<Vec<usize>> {
        let old = self.document;
        let mut unlinked = old.links.len().checked_sub(new.links.len())?;
        if unlinked > 0 && !self.has_arbitrary_texts
            || new.anchors != old.anchors
            || new.code.syntax_errors.len() != old.code.syntax_errors.len()
            || new_source.encoding != self.source.encoding
        {
            return None;
        }
        let mut changes = self.changes.iter().peekable();
        let mut new_links = new.links.iter().peekable();
        let mut misread = Vec::new();
        for (index, before) in old.links.iter().enumerate() {
            let change = changes.next_if(|change| change.link == index);
            let (start, rest) = match change {
                Some(change) => (&*change.with, &before.text[change.replaced..]),
                None => ("", &*before.text),
            };
            // A value that proved to be no link may have been replaced as a script's text.
            let may_be_any_text =
                change.is_none() && before.purpose.is_probable() && !self.outside_links.is_empty();
            let reads_back = |after: &&Link<'_>| {
                let is_same_kind = after.base == before.base && after.purpose == before.purpose;
                (may_be_any_text
                    || after.text.strip_prefix(start) == Some(rest)
                    || is_equivalent(&after.text, &[start, rest].concat()))
                    && (is_same_kind || self.has_arbitrary_texts)
            };
            if new_links.next_if(reads_back).is_some() {
                continue;
            }
            if change.is_some() && unlinked > 0 {
                unlinked -= 1;
            } else {
                new_links.next();
                misread.push(index);
            }
        }
        Some(misread)
    }

    /// The links under a base were written for its new text, and stand or fall with it.
    fn has_base_among(&self, links: &[usize]) -> bool {
        let mut bases = self.document.links.iter().filter_map(|link| link.base);
        bases.any(|base| links.binary_search(&(base as usize)).is_ok())
    }

    fn drop_changes(&mut self, is_dropped: impl Fn(usize) -> bool) {
        for (change, edit) in take(&mut self.changes).into_iter().zip(take(&mut self.of_links)) {
            if is_dropped(change.link) {
                self.note_link(&self.document.links[change.link], Note::CannotBeKept);
            } else {
                self.changes.push(change);
                self.of_links.push(edit);
            }
        }
    }

    fn drop_everything(&mut self) {
        self.drop_changes(|_| true);
        for (Edit { span, .. }, _) in take(&mut self.outside_links) {
            self.note(span, Note::CannotBeKept, &self.source.text[span.range()]);
        }
    }

    /// Adds the counts and remarks to the summary.
    pub fn report(mut self, name: &str, summary: &mut RewriteSummary) {
        summary.links_changed += self.changes.len();
        self.counts.iter().for_each(|&(note, times)| summary.count(note, times));
        for &(Edit { span, ref text }, note) in &self.outside_links {
            summary.count(note, 1);
            if note.needs_a_look() {
                let old = &self.source.text[span.range()];
                self.remarks.push((span, note, format!("\"{old}\" to \"{text}\"").into()));
            }
        }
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
                link: text.into_owned(),
            }
        }));
    }
}

/// The edit that puts `with` in place of the first `replaced` bytes of a link's text.
pub(super) fn edit_for(
    source: &Source<'_>,
    link: &Link<'_>,
    replaced: usize,
    with: &Arc<str>,
) -> Result<Edit, Note> {
    // Invalid bytes in a query or a fragment are copied, and so do no harm.
    let replaces_invalid_bytes =
        source.is_undecodable(link) && link.text[..replaced].contains(char::REPLACEMENT_CHARACTER);
    let takes_them_from_base = source.has_invalid_bytes && with.contains("%EF%BF%BD");
    if replaces_invalid_bytes || takes_them_from_base {
        return Err(Note::Undecodable);
    }
    link.edit_start(source, replaced, with).ok_or(Note::CannotBeKept)
}

/// Whether `read` is `meant` as a syntax with no escapes must hold it: with a character
/// percent-encoded, or behind `./`. A server takes the two for the same.
fn is_equivalent(read: &str, meant: &str) -> bool {
    let dotless = read.strip_prefix("./").filter(|_| Form::of(meant) == Form::PathRelative);
    [Some(read), dotless].into_iter().flatten().any(|read| is_same_path(read, meant))
}
