//! From the links of one document to what a list says of them.

use std::path::Path;
use std::sync::Arc;

use encoding_rs::Encoding;
use url::{ParseError, Url};

use super::link::{ListedLink, Listing, Scope};
use crate::check::{LinkFinding, Rule, Severity};
use crate::error::Error;
use crate::extract::{Document, Format, Labels, Link, Purpose, Source};
use crate::position::Locator;
use crate::resolve::{Resolved, join, split_fragment};
use crate::server::{Outcome, Server};
use crate::shortcuts::Shortcut;
use crate::site::{BaseKeys, Bases, BoundedCache, base_url, is_probable_link};
use crate::tree::Tree;

/// Where a document is, on disk and on the web.
pub(super) struct Location<'a> {
    pub name: &'a str,
    pub path: &'a Path,
    pub url: Url,
}

/// Each thread has one, with its own cache. Without that, listing an MkDocs site takes 23% more
/// instructions.
pub(super) struct Lister<'a> {
    tree: &'a Tree,
    server: &'a Server<'a>,
    destinations: BoundedCache<Destination>,
}

/// Where a reference leads, less its fragment.
#[derive(Clone)]
struct Destination {
    url: Result<Arc<Url>, ParseError>,
    scope: Option<Scope>,
    file: Option<Arc<str>>,
}

struct Base {
    url: Url,
    encoding: &'static Encoding,
    keys: BaseKeys,
}

impl Base {
    fn new(url: Url, encoding: &'static Encoding) -> Self {
        Self { keys: BaseKeys::new(std::slice::from_ref(&url), encoding), url, encoding }
    }
}

impl<'a> Lister<'a> {
    pub fn new(tree: &'a Tree, server: &'a Server<'a>) -> Self {
        Self { tree, server, destinations: BoundedCache::with_capacity(25_000) }
    }

    /// `findings` are what a check found in the document, in source order.
    pub fn list(
        &mut self,
        location: Location<'_>,
        source: &Source<'_>,
        document: &Document<'_>,
        findings: &[LinkFinding],
    ) -> Listing {
        let file = Arc::<str>::from(location.name);
        let mut bases = Bases::new(Base::new(location.url, source.encoding));
        let mut locator = Locator::new(&source.text);
        let mut byte_offset = source.byte_offsets();
        let mut labels = Labels::new(&source.text);
        let mut links = Vec::with_capacity(document.links.len());
        for (index, link) in (0..).zip(&document.links) {
            if link.purpose == Purpose::ImpliedBase {
                continue;
            }
            let base = bases.of(link, &document.links, |fallback, base, _| {
                let url = base_url(&fallback.url, &base.text, source.encoding);
                Base::new(url.unwrap_or_else(|| fallback.url.clone()), source.encoding)
            });
            let Destination { url, scope, file: target } = self.destination(link, base);
            let probable = link.purpose.is_probable();
            let is_link = |url| is_probable_link(self.server, &link.text, url);
            if probable && !url.as_deref().is_ok_and(is_link) {
                continue;
            }
            let finding = findings.binary_search_by_key(&link.span.start, |it| it.offset);
            let finding = finding.ok().map(|at| findings[at]);
            let is_checked = document.opted_out.binary_search(&index).is_err();
            let position = locator.locate(link.span.start as usize);
            let label = labels.of(link);
            links.push(ListedLink {
                file: Arc::clone(&file),
                line: position.line,
                column: position.column,
                element: link.holder.element,
                attribute: link.holder.attribute,
                role: link.purpose.role(),
                probable,
                scope,
                resolved: Resolved::with_fragment_of(&link.text, url),
                text: label.text,
                rel: label.rel,
                works: works(finding, is_checked && target.is_some()),
                target,
                rule: finding.map(|finding| finding.rule),
                range: byte_offset(link.span.start)..byte_offset(link.span.end),
            });
        }
        // A rule that a host drops hides no link, but the rest of a broken feed does.
        let malformed = document.malformed.iter().filter(|_| source.format != Format::Rules);
        let errors = malformed.map(|fault| Error::Malformed {
            path: location.path.to_owned(),
            line: locator.locate(fault.offset as usize).line,
            cause: fault.cause.clone(),
        });
        Listing { links, errors: errors.collect() }
    }

    fn destination(&mut self, link: &Link<'_>, base: &Base) -> Destination {
        let (reference, _) = split_fragment(&link.text);
        let key = base.keys.written_key(reference, link.purpose);
        if let Some(known) = self.destinations.get(key)
            && Shortcut::ListedReferences.take()
        {
            return known.clone();
        }
        let url = join(&base.url, reference, base.encoding);
        let scope = url.as_ref().ok().map(|url| match url {
            _ if url.cannot_be_a_base() => Scope::Opaque,
            _ if self.server.address().contains(url) => Scope::Internal,
            _ => Scope::External,
        });
        let file = match (&url, scope) {
            (Ok(url), Some(Scope::Internal)) if link.purpose.needs_file() => self.file_at(url),
            _ => None,
        };
        let destination = Destination { url: url.map(Arc::new), scope, file };
        self.destinations.insert(key, destination.clone());
        destination
    }

    /// The name of the file that the server sends for a URL, after any redirects.
    fn file_at(&self, url: &Url) -> Option<Arc<str>> {
        match self.server.answer(url).outcome {
            Outcome::File(file) | Outcome::Fallback(file) => Some(self.tree.name(file).into()),
            _ => None,
        }
    }
}

/// A missing anchor is only a warning where a script may add it, so nobody knows if that link works.
fn works(finding: Option<LinkFinding>, reaches_file: bool) -> Option<bool> {
    match finding {
        Some(LinkFinding { severity: Severity::Error, .. }) => Some(false),
        Some(LinkFinding { rule: Rule::MissingAnchor, .. }) => None,
        _ => reaches_file.then_some(true),
    }
}
