//! Other builds on a site's host. Links may lead into them, and their own links are not read.

use std::path::PathBuf;
use std::sync::OnceLock;

use hashbrown::HashSet;

use super::bases::Bases;
use super::fragment::{is_served, is_served_by_svg};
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
    pages: Vec<OnceLock<Box<Result<MountedPage, Error>>>>,
}

struct MountedPage {
    anchors: HashSet<String>,
    redirect: Option<Redirect>,
}

/// Where a redirect page leads.
enum Redirect {
    File(FileId),
    OutOfBuild,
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
    pub fn page_without(&self, mut file: FileId, fragment: &str) -> Option<FileId> {
        const LONGEST_CHAIN: usize = 20;
        if fragment.is_empty() {
            return None;
        }
        for _ in 0..=LONGEST_CHAIN {
            let format = Format::of(self.tree.path(file)).filter(|it| it.has_anchors())?;
            let page = self.pages[file.index()].get_or_init(|| Box::new(self.read(file, format)));
            let page = page.as_ref().as_ref().ok()?;
            let has_anchor = |anchor: &str| page.anchors.contains(anchor);
            let is_served = if format == Format::Svg { is_served_by_svg } else { is_served };
            match page.redirect {
                _ if is_served(fragment, has_anchor) => return None,
                Some(Redirect::OutOfBuild) => return None,
                Some(Redirect::File(next)) => file = next,
                None => return Some(file),
            }
        }
        None
    }

    /// Why the anchors of some pages could not be checked.
    pub fn into_errors(self) -> impl Iterator<Item = Error> {
        self.pages.into_iter().filter_map(|page| page.into_inner()?.err())
    }

    fn read(&self, file: FileId, format: Format) -> Result<MountedPage, Error> {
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
                None => (RefreshTarget::OtherSite, Redirect::OutOfBuild),
            };
            document.is_redirect_page(target).then_some(redirect)
        });
        let anchors = document.anchors.iter().chain(&document.scripted_anchors);
        Ok(MountedPage { anchors: anchors.map(ToString::to_string).collect(), redirect })
    }
}
