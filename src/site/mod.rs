//! A tree as a site: its address, its server, and the documents in it.

pub(crate) mod anchors;
mod bases;
mod cache;
mod cache_key;
mod formats;
pub(crate) mod fragment;
mod glob;
mod inferred;
mod mount;
mod options;
mod probable;
mod runs;
pub(crate) mod scripts;
mod versions;

use std::path::Path;

pub(crate) use self::bases::{Bases, base_url};
pub(crate) use self::cache::{BoundedCache, DirectMappedCache};
pub(crate) use self::cache_key::{BaseKeys, CacheKey};
pub use self::glob::Glob;
pub(crate) use self::glob::GlobSet;
pub(crate) use self::inferred::{AbsoluteLinks, describe_sources, servers_with_signs};
pub use self::inferred::{AddressSource, ServerSource};
use self::inferred::{Inference, server_of_domain};
pub use self::mount::Mount;
pub(crate) use self::mount::MountedBuild;
pub use self::options::{Progress, SiteOptions};
pub(crate) use self::probable::is_probable_link;
pub(crate) use self::runs::{in_order, in_runs};
pub(crate) use self::versions::version_folder;
use crate::error::{Error, Guess, OptionsError};
use crate::extract::{
    Document, Format, LinkAttribute, PreviousPage, Source, Wanted, extract, extract_after,
};
use crate::limits::Limit;
use crate::resolve::Address;
use crate::server::{Profile, Server};
use crate::tree::{FileId, Tree};

/// A tree where it is served now.
pub(crate) struct Site<'t> {
    pub tree: &'t Tree,
    pub server: Server<'t>,
    pub address_source: AddressSource,
    pub server_source: ServerSource,
    /// What speaks against the inferred base URL or server.
    pub conflicts: Vec<String>,
    pub options: &'t SiteOptions,
    formats: Vec<Option<Format>>,
    excludes: GlobSet<'t>,
    only: GlobSet<'t>,
    pub link_attributes: &'static [LinkAttribute],
}

impl<'t> Site<'t> {
    pub fn open(
        tree: &'t Tree,
        options: &'t SiteOptions,
        errors: &mut Vec<Error>,
    ) -> Result<Self, Error> {
        let mut formats = tree.table(|file| Format::of(tree.path(file)));
        let pages: Vec<_> = tree
            .files()
            .filter(|file| formats[file.index()].is_some_and(Format::is_page))
            .collect();
        if pages.is_empty() {
            // A directory that could not be listed is the likelier cause.
            return Err(errors.pop().unwrap_or_else(|| Error::NoPages(tree.root().to_owned())));
        }
        let Inference { address, address_source, profile, server_source, conflicts } =
            inferred::infer(tree, &formats, &pages, options);
        let address = address.with_aliases(&options.aliases);
        let server = Server::new(tree, address, profile, errors);
        let excludes = GlobSet::new(&options.exclude);
        let only = GlobSet::new(&options.only);
        for file in server.rule_files().iter().filter_map(|rules| rules.file) {
            formats[file.index()] = Some(Format::Rules);
        }
        formats::refine(tree, &server, &mut formats);
        let link_attributes = LinkAttribute::intern(&options.link_attributes);
        Ok(Self {
            tree,
            server,
            address_source,
            server_source,
            conflicts,
            options,
            formats,
            excludes,
            only,
            link_attributes,
        })
    }

    pub fn address(&self) -> &Address {
        self.server.address()
    }

    /// What was inferred about the deployment, if anything was. Nothing in the site's own files may
    /// change on the strength of it.
    pub fn guess(&self) -> Option<Guess> {
        let base_url = self.address_source.evidence().map(|_| self.address().to_string());
        let server = self.server_source.evidence().map(|_| self.server.profile().name().to_owned());
        match (base_url, server) {
            (Some(base_url), Some(server)) => Some(Guess::Both { base_url, server }),
            (Some(base_url), None) => Some(Guess::BaseUrl(base_url)),
            (None, server) => server.map(Guess::Server),
        }
    }

    /// Whether neither the options nor the site name its origin. Its absolute links to itself then
    /// pass for external ones.
    pub fn lacks_origin(&self) -> bool {
        !matches!(self.address_source, AddressSource::Given | AddressSource::Disk)
            && !self.address().has_origin()
    }

    /// The same tree at another address, on another kind of server, or both.
    pub fn moved(
        &self,
        to: Option<&Address>,
        profile: Option<&Profile>,
        errors: &mut Vec<Error>,
    ) -> Result<Server<'t>, Error> {
        // An inferred host does not follow the site to another host's own domain.
        let new_host = match (to, self.server_source.evidence()) {
            (Some(to), Some(_)) => server_of_domain(to),
            _ => None,
        };
        let new_host = new_host.and_then(|name| self.server.profile().on_host(name));
        let profile = profile.or(new_host.as_ref()).unwrap_or(self.server.profile());
        let address = match (to, profile.is_disk()) {
            (None, true) => Address::disk(),
            (Some(_), true) => return Err(OptionsError::UrlOnDisk.into()),
            (to, false) if self.server.profile().is_disk() => to.cloned().unwrap_or_default(),
            (Some(to), false) => self.address().moved_to(to)?,
            (None, false) => self.address().clone(),
        };
        Ok(Server::new(self.tree, address, profile.clone(), errors))
    }

    pub fn format(&self, file: FileId) -> Option<Format> {
        self.formats[file.index()]
    }

    /// Every file of a format that we read, in the order of their paths.
    pub fn documents(&self) -> impl Iterator<Item = (FileId, Format)> {
        self.tree.files().filter_map(|file| Some((file, self.format(file)?)))
    }

    /// Whether the links in this file matter: the host sends it, and it is not excluded.
    pub fn is_source(&self, file: FileId) -> bool {
        !self.is_excluded(file)
            && (self.format(file) == Some(Format::Rules) || self.server.publishes(file))
    }

    pub fn is_excluded(&self, file: FileId) -> bool {
        let has_patterns = !self.excludes.is_empty() || !self.only.is_empty();
        has_patterns && self.is_excluded_path(&self.tree.name(file))
    }

    pub fn is_excluded_path(&self, path: &str) -> bool {
        let is_in = |set: &GlobSet<'_>| set.matching_source(path).next().is_some();
        !self.excludes.is_empty() && is_in(&self.excludes)
            || !self.only.is_empty() && !is_in(&self.only)
    }

    pub fn extract<'a>(
        &self,
        file: FileId,
        source: &'a Source<'_>,
        wanted: Wanted,
    ) -> Result<Document<'a>, Error> {
        let wanted = Wanted { link_attributes: self.link_attributes, ..wanted };
        self.extract_with(file, source, || extract(source, wanted))
    }

    /// For a run of neighbouring files, which have much in common.
    pub fn extract_after<'a>(
        &self,
        previous_page: &mut PreviousPage,
        file: FileId,
        source: &'a Source<'_>,
        wanted: Wanted,
    ) -> Result<Document<'a>, Error> {
        let wanted = Wanted { link_attributes: self.link_attributes, ..wanted };
        self.extract_with(file, source, || extract_after(previous_page, source, wanted))
    }

    fn extract_with<'a>(
        &self,
        file: FileId,
        source: &'a Source<'_>,
        extract: impl FnOnce() -> Result<Document<'a>, Limit>,
    ) -> Result<Document<'a>, Error> {
        match self.server.rule_files().iter().find(|rules| rules.file == Some(file)) {
            Some(rules) => Ok(rules.extract(&source.text)),
            None => {
                extract().map_err(|limit| Error::OverLimit { path: self.tree.os_path(file), limit })
            }
        }
    }

    pub fn begin(&self, task: &'static str, steps: usize) {
        if let Some(progress) = &self.options.progress {
            progress.begin(task, steps);
        }
    }

    pub fn step(&self) {
        if let Some(progress) = &self.options.progress {
            progress.step();
        }
    }
}

/// The format of a document that stands alone: HTML, unless its name says otherwise.
pub(crate) fn format_of_standalone(name: &Path) -> Format {
    let name = name.file_name().unwrap_or_default().as_encoded_bytes();
    match Format::of(name) {
        Some(Format::Data) if name.ends_with(b"manifest.json") => Format::Manifest,
        format => format.unwrap_or(Format::Html),
    }
}

/// Finds the links of a document that stands alone, and that errors call `name`.
pub(crate) fn extract_standalone<'a>(
    name: &Path,
    source: &'a Source<'_>,
    wanted: Wanted,
) -> Result<Document<'a>, Error> {
    extract(source, wanted).map_err(|limit| Error::OverLimit { path: name.to_owned(), limit })
}
