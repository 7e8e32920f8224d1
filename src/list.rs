//! Every link of a tree or a document, with where it stands and what it resolves to.

use std::path::Path;
use std::sync::Arc;

use rayon::prelude::*;
use serde::Serialize;
use url::Url;

use crate::error::Error;
use crate::extract::{Document, Format, Purpose, Role, Source, Wanted};
use crate::position::Locator;
use crate::resolve::{DocumentUrl, Resolved};
use crate::server::{Profile, Server};
use crate::site::{
    Bases, Site, SiteOptions, extract_standalone, format_of_standalone, is_probable_link,
};
use crate::tree::{Reader, Tree};

const WANTED: Wanted = Wanted { scripts: false, probable: true, link_attributes: &[] };

/// One link. It serialises to the object that `list --format jsonl` prints.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct ListedLink {
    /// The file that holds it, from the top of the tree.
    pub file: Arc<str>,
    /// The line of its first character, from 1.
    pub line: u32,
    /// The column of its first character, in characters, from 1.
    pub column: u32,
    /// The element that holds it; outside markup the nearest thing, such as `@import`.
    pub element: Option<&'static str>,
    /// The attribute that holds it.
    pub attribute: Option<&'static str>,
    /// What it is to the page.
    pub role: Role,
    /// Whether it is only a probable link, which is never reported as missing.
    pub probable: bool,
    /// Where it leads, or `None` if it does not parse.
    pub scope: Option<Scope>,
    /// The reference and its URL.
    #[serde(flatten)]
    pub resolved: Resolved,
}

/// Where a link leads.
#[derive(Clone, Copy, Debug, Eq, PartialEq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Scope {
    /// Inside the tree; for a document that stands alone, on its origin.
    Internal,
    /// To another host, or to the rest of this one.
    External,
    /// To a URL with no authority and no path to walk, such as `mailto:`.
    Opaque,
}

/// The links that were found.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Listing {
    /// In the order of file and position.
    pub links: Vec<ListedLink>,
    /// The files that could not be read, or read to their end.
    pub errors: Vec<Error>,
}

/// Lists the links of the tree under `dir`.
///
/// ```
/// let listing = linkshift::list("fixtures/course", &Default::default())?;
/// assert!(listing.links.iter().any(|link| link.resolved.url() == Ok("/week4.html")));
/// # Ok::<(), linkshift::Error>(())
/// ```
///
/// # Errors
///
/// If `dir` cannot be read or holds no page.
pub fn list(dir: impl AsRef<Path>, options: &SiteOptions) -> Result<Listing, Error> {
    let mut links = Vec::new();
    let keep = |of_file| {
        links.extend(of_file);
        Ok::<_, Error>(())
    };
    let errors = list_by_file(dir, options, |of_file| of_file, keep)?;
    Ok(Listing { links, errors })
}

/// Lists a tree of any size in little memory. Each file's links go through `map`, in parallel, and
/// then to `consume`, in order. Returns what [`Listing::errors`] would hold.
///
/// # Errors
///
/// As for [`list`], and the first error of `consume`, which ends the job.
pub fn list_by_file<T: Send, E: From<Error>>(
    dir: impl AsRef<Path>,
    options: &SiteOptions,
    map: impl Fn(Vec<ListedLink>) -> T + Sync,
    mut consume: impl FnMut(T) -> Result<(), E>,
) -> Result<Vec<Error>, E> {
    const FILES_AT_A_TIME: usize = 128;
    let mut errors = Vec::new();
    let tree = Tree::walk(dir.as_ref(), &mut errors)?;
    let site = Site::open(&tree, options, &mut errors)?;
    let files: Vec<_> = site
        .documents()
        .filter(|&(file, format)| format != Format::Script && site.is_source(file))
        .collect();
    site.begin("listing", files.len());
    let list_file = |reader: &mut Reader<'_>, &(file, format)| {
        site.step();
        let source = Source::decode(reader.read_unpacked(file)?, format);
        let document = site.extract(file, &source, WANTED)?;
        let location = DocumentLocation {
            name: &tree.name(file),
            path: &tree.os_path(file),
            url: site.server.url_of(file),
            server: &site.server,
        };
        let Listing { links, errors } = location.list(&source, &document);
        Ok((map(links), errors))
    };
    for batch in files.chunks(FILES_AT_A_TIME) {
        for listed in
            batch.par_iter().map_init(|| Reader::new(&tree), list_file).collect::<Vec<_>>()
        {
            match listed {
                Ok((mapped, malformed)) => {
                    errors.extend(malformed);
                    consume(mapped)?;
                }
                Err(error) => errors.push(error),
            }
        }
    }
    Ok(errors)
}

/// Lists the links of one document, which is HTML unless the extension of `name` says otherwise.
/// With no `url`, it is at the root of an unnamed origin.
///
/// # Errors
///
/// If the document is past a limit.
pub fn list_document(
    name: impl AsRef<Path>,
    bytes: &[u8],
    url: Option<&DocumentUrl>,
) -> Result<Listing, Error> {
    let path = name.as_ref();
    let url = url.cloned().unwrap_or_else(|| DocumentUrl::at_root(path));
    let source = Source::decode(bytes, format_of_standalone(path));
    let document = extract_standalone(path, &source, WANTED)?;
    let tree = Tree::empty();
    let location = DocumentLocation {
        name: &path.to_string_lossy(),
        path,
        url: url.url().clone(),
        server: &Server::new(&tree, url.root(), Profile::default(), &mut Vec::new()),
    };
    Ok(location.list(&source, &document))
}

/// Where a document is, on disk and on the web.
struct DocumentLocation<'a> {
    name: &'a str,
    path: &'a Path,
    url: Url,
    server: &'a Server<'a>,
}

impl DocumentLocation<'_> {
    fn list(self, source: &Source<'_>, document: &Document<'_>) -> Listing {
        let file = Arc::<str>::from(self.name);
        let mut bases = Bases::new(self.url);
        let mut locator = Locator::new(&source.text);
        let written = document.links.iter().filter(|link| link.purpose != Purpose::ImpliedBase);
        let links = written.filter_map(|link| {
            let base = bases.url_for(link, &document.links, source.encoding);
            let resolved = Resolved::new(base, &link.text, source.encoding);
            let probable = link.purpose.is_probable();
            if probable && !is_probable_link(self.server, &link.text, resolved.parsed()?) {
                return None;
            }
            let position = locator.locate(link.span.start as usize);
            let scope = resolved.parsed().map(|url| match url {
                _ if url.cannot_be_a_base() => Scope::Opaque,
                _ if self.server.address().contains(url) => Scope::Internal,
                _ => Scope::External,
            });
            Some(ListedLink {
                probable,
                file: Arc::clone(&file),
                line: position.line,
                column: position.column,
                element: link.holder.element,
                attribute: link.holder.attribute,
                role: link.purpose.role(),
                scope,
                resolved,
            })
        });
        let links = links.collect();
        // A rule that a host drops hides no link, but the rest of a broken feed does.
        let malformed = document.malformed.iter().filter(|_| source.format != Format::Rules);
        let errors = malformed.map(|fault| Error::Malformed {
            path: self.path.to_owned(),
            line: locator.locate(fault.offset as usize).line,
            cause: fault.cause.clone(),
        });
        Listing { links, errors: errors.collect() }
    }
}
