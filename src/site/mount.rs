//! Other builds on a site's host. Links may lead into them, and their own links are not read.

use std::path::PathBuf;
use std::sync::OnceLock;

use super::anchors::{AnchorLookup, AnchorSet, IndexedPage, Redirect, find_anchor};
use super::bases::Bases;
use crate::error::Error;
use crate::extract::{Format, RefreshTarget, Source, Wanted, extract};
use crate::resolve::{Address, join};
use crate::server::Server;
use crate::tree::{FileId, Reader, Tree};

/// Another built directory that is served with the site, such as an API reference.
#[derive(Clone, Debug)]
pub struct Mount {
    /// Where it is served. A path alone, such as `/api/`, is on the site's origin.
    pub at: Address,
    /// The directory that holds it.
    pub dir: PathBuf,
}

/// A mounted directory, on the same kind of server as the site.
pub(crate) struct MountedBuild<'t> {
    pub tree: &'t Tree,
    pub server: Server<'t>,
    /// A page is read when the first link to one of its anchors is met.
    pages: Vec<OnceLock<Box<Result<IndexedPage, Error>>>>,
}

impl<'t> MountedBuild<'t> {
    pub fn new(tree: &'t Tree, at: &Address, site: &Server<'_>) -> Self {
        // The host's configuration belongs to the site, whose own server reports its faults.
        let server =
            Server::new(tree, site.address().beside(at), site.profile().clone(), &mut Vec::new());
        let pages = std::iter::repeat_with(OnceLock::new).take(tree.len()).collect();
        Self { tree, server, pages }
    }

    /// The page that lacks `fragment`: `file`, or the last of the redirect pages that start there.
    pub fn page_without(&self, file: FileId, fragment: &str) -> Option<FileId> {
        if fragment.is_empty() {
            return None;
        }
        let read = |file: FileId, format| {
            let page = self.pages[file.index()].get_or_init(|| Box::new(self.read(file, format)));
            page.as_ref().as_ref().ok()
        };
        match find_anchor(file, fragment, |file| Format::of(self.tree.path(file)), read) {
            AnchorLookup::MissingFrom(page) => Some(page),
            AnchorLookup::Found | AnchorLookup::Unread(_) => None,
        }
    }

    /// Why the anchors of some pages could not be checked.
    pub fn into_errors(self) -> impl Iterator<Item = Error> {
        self.pages.into_iter().filter_map(|page| page.into_inner()?.err())
    }

    fn read(&self, file: FileId, format: Format) -> Result<IndexedPage, Error> {
        let mut reader = Reader::new(self.tree);
        let source = Source::decode(reader.read(file)?, format);
        let document = extract(&source, Wanted::default())
            .map_err(|limit| Error::OverLimit { path: self.tree.os_path(file), limit })?;
        let redirect = document.refresh_link().and_then(|link| {
            let mut bases = Bases::new(self.server.url_of(file));
            let base = bases.url_for(link, &document.links, source.encoding);
            let url = join(base, &link.text, source.encoding).ok()?;
            let (target, redirect) = match self.server.file_at(&url) {
                Some(next) if next == file => return None,
                Some(next) => (RefreshTarget::SameSite, Redirect::File(next)),
                None => (RefreshTarget::OtherSite, Redirect::External),
            };
            document.is_redirect_page(target).then_some(redirect)
        });
        Ok(IndexedPage { anchors: AnchorSet::of(&document), redirect })
    }
}
