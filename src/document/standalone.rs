//! The jobs that can be done on one document.

use std::borrow::Cow;
use std::path::Path;

use super::document_type::{DocumentType, detected_format};
use crate::error::Error;
use crate::extract::{Document, Edit, Format, Source, Wanted};
use crate::limits::{FILE_BYTES, Limit};
use crate::list::{self, ListedLink, Listing, list_standalone};
use crate::resolve::DocumentUrl;
use crate::rewrite::{
    Note, RewriteOptions, RewriteSummary, Style, replace_links, rewrite_standalone,
};
use crate::site::extract_standalone;

/// A document that is no file of a site. Its jobs use no thread and no file.
///
/// `T` is what a job gives back: a `String` for a text, and a `Vec<u8>` for bytes.
///
/// ```
/// use linkshift::{DocumentType, DocumentUrl, StandaloneDocument};
///
/// let url: DocumentUrl = "https://example.org/css/site.css".parse()?;
/// let sheet = StandaloneDocument::from_bytes(b"p { background: url(../a.png) }")
///     .at(url)
///     .of_type(DocumentType::Css)
///     .absolutize()?;
/// assert_eq!(sheet, b"p { background: url(https://example.org/a.png) }");
/// # Ok::<(), linkshift::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct StandaloneDocument<'a, T = String> {
    content: Content<'a>,
    splice: fn(&Source<'_>, &[Edit]) -> T,
    name: Option<&'a Path>,
    url: Option<DocumentUrl>,
    document_type: Option<DocumentType>,
    fragments: bool,
}

#[derive(Clone, Copy, Debug)]
enum Content<'a> {
    Text(&'a str),
    Bytes(&'a [u8]),
}

impl<'a> StandaloneDocument<'a, String> {
    /// A document that is decoded already, so that any encoding that it declares is passed over.
    pub fn from_text(text: &'a str) -> Self {
        Self::new(Content::Text(text), |source, edits| source.spliced_text(edits))
    }
}

impl<'a> StandaloneDocument<'a, Vec<u8>> {
    /// A document in the encoding that it declares, or else in UTF-8. A rewrite keeps the encoding.
    pub fn from_bytes(bytes: &'a [u8]) -> Self {
        Self::new(Content::Bytes(bytes), |source, edits| source.spliced_bytes(edits))
    }
}

impl<'a, T: AsRef<[u8]>> StandaloneDocument<'a, T> {
    fn new(content: Content<'a>, splice: fn(&Source<'_>, &[Edit]) -> T) -> Self {
        Self { content, splice, name: None, url: None, document_type: None, fragments: false }
    }

    /// Sets its own URL. With none it is at the root of an unnamed origin.
    pub fn at(self, url: impl Into<Option<DocumentUrl>>) -> Self {
        Self { url: url.into(), ..self }
    }

    /// Sets the name that results and errors give it, which is `-` by default.
    pub fn named(self, name: &'a (impl AsRef<Path> + ?Sized)) -> Self {
        Self { name: Some(name.as_ref()), ..self }
    }

    /// Sets how it is read. By default the extension of its name says, or else its first bytes.
    pub fn of_type(self, document_type: impl Into<Option<DocumentType>>) -> Self {
        Self { document_type: document_type.into(), ..self }
    }

    /// Sets whether [`Self::absolutize`] changes `#x` hyperlinks too, as feeds and mails need.
    pub fn with_fragments(self, fragments: bool) -> Self {
        Self { fragments, ..self }
    }

    /// Does what [`absolutize`](crate::absolutize) does.
    ///
    /// # Errors
    ///
    /// If its URL has no origin, if it is past a limit, if it is malformed XML or JSON, or if a link
    /// cannot be written. [`Self::rewrite`] gives what can be done in the last two cases.
    pub fn absolutize(&self) -> Result<T, Error> {
        let style = Some(Style::Absolute);
        let options = RewriteOptions { style, fragments: self.fragments, ..Default::default() };
        let source = self.source()?;
        let rewritten =
            rewrite_standalone(self.splice, self.name(), &source, &self.url(), None, &options)?;
        self.whole(&source, rewritten)
    }

    /// Does what [`links`](crate::links) does. Ranges are in the text or the bytes as they were given.
    ///
    /// # Errors
    ///
    /// If it is past a limit, or is malformed XML or JSON. [`Self::list`] gives the links of that.
    pub fn links(&self) -> Result<Vec<ListedLink>, Error> {
        let source = self.source()?;
        self.all_links(&source, &extract_standalone(self.name(), &source, Wanted::default())?)
    }

    /// Does what [`map_links`](crate::map_links) does. Each link's URL is the one that it had, even
    /// if `map` changes the `<base>`.
    ///
    /// # Errors
    ///
    /// As for [`Self::links`], and if a new text cannot be written in its place.
    pub fn map_links(
        &self,
        mut map: impl FnMut(&ListedLink) -> Option<String>,
    ) -> Result<T, Error> {
        let source = self.source()?;
        let document = extract_standalone(self.name(), &source, Wanted::default())?;
        // Only probable links and those of a site's indexes are left out of a list.
        let links = self.all_links(&source, &document)?;
        debug_assert_eq!(links.len(), document.links.len());
        let replacements = links.iter().enumerate().filter_map(|(at, link)| Some((at, map(link)?)));
        self.whole(
            &source,
            replace_links(self.splice, self.name(), &source, &document, replacements)?,
        )
    }

    /// Does what [`list_document`](crate::list_document) does.
    ///
    /// # Errors
    ///
    /// If it is past a limit.
    pub fn list(&self) -> Result<Listing, Error> {
        let source = self.source()?;
        let document = extract_standalone(self.name(), &source, list::WANTED)?;
        Ok(list_standalone(self.name(), &source, &document, &self.url()))
    }

    /// Does what [`rewrite_document`](crate::rewrite_document) does.
    ///
    /// # Errors
    ///
    /// As for that function.
    pub fn rewrite(
        &self,
        move_to: Option<&DocumentUrl>,
        options: &RewriteOptions,
    ) -> Result<(T, RewriteSummary), Error> {
        rewrite_standalone(self.splice, self.name(), &self.source()?, &self.url(), move_to, options)
    }

    fn name(&self) -> &'a Path {
        self.name.unwrap_or(Path::new("-"))
    }

    fn url(&self) -> Cow<'_, DocumentUrl> {
        self.url
            .as_ref()
            .map_or_else(|| Cow::Owned(DocumentUrl::at_root(self.name())), Cow::Borrowed)
    }

    fn source(&self) -> Result<Source<'a>, Error> {
        let bytes = match self.content {
            Content::Text(text) => text.as_bytes(),
            Content::Bytes(bytes) => bytes,
        };
        if bytes.len() > FILE_BYTES {
            return Err(Error::OverLimit { path: self.name().to_owned(), limit: Limit::FileSize });
        }
        let detected = || detected_format(self.name, bytes);
        let format = self.document_type.map_or_else(detected, DocumentType::format);
        let source = match self.content {
            Content::Text(text) => Source::of_text(text, format),
            Content::Bytes(bytes) => Source::decode(bytes, format),
        };
        Ok(Source { is_standalone: true, ..source })
    }

    fn all_links(
        &self,
        source: &Source<'_>,
        document: &Document<'_>,
    ) -> Result<Vec<ListedLink>, Error> {
        let Listing { links, errors } = list_standalone(self.name(), source, document, &self.url());
        match errors.into_iter().next() {
            Some(malformed) if faults_hide_links(source) => Err(malformed),
            _ => Ok(links),
        }
    }

    /// The result of a rewrite, unless that left some link as it should not be.
    fn whole(
        &self,
        source: &Source<'_>,
        (content, summary): (T, RewriteSummary),
    ) -> Result<T, Error> {
        for remark in summary.remarks {
            let (path, line) = (self.name().to_owned(), remark.line);
            if remark.note == Note::Malformed && faults_hide_links(source) {
                return Err(Error::Malformed { path, line, cause: remark.link });
            }
            if remark.note.is_failure() {
                let is_undecodable = remark.note == Note::Undecodable;
                let column = remark.column;
                return Err(Error::LinkNotWritten { path, line, column, is_undecodable });
            }
        }
        Ok(content)
    }
}

/// All that can be malformed in HTML is JSON in a `script`, which browsers pass over too.
fn faults_hide_links(source: &Source<'_>) -> bool {
    source.format != Format::Html
}
