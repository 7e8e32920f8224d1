//! Every link of a tree or a document, with where it stands and what it resolves to.

mod link;
mod lister;

use std::path::Path;

pub use self::link::{ListedLink, Listing, Scope};
use self::lister::{Lister, Location};
use crate::check::{LinkFinding, findings_by_file, keep_one_of_each};
use crate::error::Error;
use crate::extract::{Document, Format, PreviousPage, Source, Wanted};
use crate::resolve::DocumentUrl;
use crate::server::{Profile, Server};
use crate::site::scripts::add_chunk_links;
use crate::site::{Site, SiteOptions, in_order};
use crate::tree::{FileId, Reader, Tree};

pub(crate) const WANTED: Wanted =
    Wanted { scripts: false, all_opt_outs: false, probable: true, link_attributes: &[] };

/// Lists the links of the site under `dir`, each with whether a check finds that it works.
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
    let mut errors = Vec::new();
    let tree = Tree::walk(dir.as_ref(), &mut errors)?;
    let site = Site::open(&tree, options, &mut errors)?;
    let (findings, loaded_scripts) = findings_by_file(&site, &mut errors)?;
    let is_listed = |&(file, format): &(FileId, Format)| match format {
        Format::Data => false,
        Format::JavaScript => loaded_scripts.contains(&file) && site.is_source(file),
        _ => site.is_source(file),
    };
    let files: Vec<_> = site.documents().filter(is_listed).collect();
    site.begin("listing", files.len());
    let list_file = |worker: &mut Worker<'_>, &(file, format): &(FileId, Format)| {
        site.step();
        let findings = findings.get(&*tree.name(file)).map_or(&[][..], Vec::as_slice);
        worker.list(file, format, findings).map(|Listing { links, errors }| (map(links), errors))
    };
    let consume_file = |listed| match listed {
        Ok((mapped, malformed)) => {
            errors.extend(malformed);
            consume(mapped)
        }
        Err(error) => {
            errors.push(error);
            Ok(())
        }
    };
    in_order(&files, || Worker::new(&site), list_file, consume_file)?;
    // The check has met the same files.
    keep_one_of_each(&mut errors);
    Ok(errors)
}

/// Lists the links of a document that stands alone at `url`.
pub(crate) fn list_standalone(
    name: &Path,
    source: &Source<'_>,
    document: &Document<'_>,
    url: &DocumentUrl,
) -> Listing {
    let tree = Tree::empty();
    let server = Server::new(&tree, url.root(), Profile::default(), &mut Vec::new());
    let location = Location { name: &name.to_string_lossy(), path: name, url: url.url().clone() };
    Lister::new(&tree, &server).list(location, source, document, &[])
}

/// Reads and lists the files of a site, one at a time.
struct Worker<'a> {
    site: &'a Site<'a>,
    reader: Reader<'a>,
    previous_page: PreviousPage,
    lister: Lister<'a>,
}

impl<'a> Worker<'a> {
    fn new(site: &'a Site<'a>) -> Self {
        Self {
            site,
            reader: Reader::new(site.tree),
            previous_page: PreviousPage::default(),
            lister: Lister::new(site.tree, &site.server),
        }
    }

    fn list(
        &mut self,
        file: FileId,
        format: Format,
        findings: &[LinkFinding],
    ) -> Result<Listing, Error> {
        let site = self.site;
        let source = Source::decode(self.reader.read_unpacked(file)?, format);
        let mut document = site.extract_after(&mut self.previous_page, file, &source, WANTED)?;
        add_chunk_links(&site.server, file, &mut document);
        let location = Location {
            name: &site.tree.name(file),
            path: &site.tree.os_path(file),
            url: site.server.url_of(file),
        };
        Ok(self.lister.list(location, &source, &document, findings))
    }
}
