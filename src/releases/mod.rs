//! The URLs that an earlier release of a site published, and what has become of them.
//!
//! [`build`], [`list`] and [`url_list`] read a release from each of its forms. [`removed`] asks the
//! new site for its URLs, and [`matching`] says where the pages that are gone have moved.

mod build;
mod features;
mod list;
mod matching;
mod published;
mod removed;
mod url_list;

use std::fs::File;
use std::path::Path;

pub(crate) use self::build::AnchorFilter;
use self::published::Origin;
pub(crate) use self::published::{Published, Release};
pub(crate) use self::removed::{Removed, keeps_alive, removed};
pub use self::url_list::UrlList;
use crate::error::Error;
use crate::extract::{Format, Source};
use crate::site::{Site, SiteOptions};
use crate::tree::{Tree, read_whole};

/// Reads the release at `path`, of which `site` is the successor. `filter` spares the work on
/// anchors that are of no interest.
pub(crate) fn read(
    path: &Path,
    site: &Site<'_>,
    filter: AnchorFilter<'_>,
    errors: &mut Vec<Error>,
) -> Result<Release, Error> {
    if path.is_dir() {
        let tree = Tree::walk(path, errors)?;
        // A fault in the old build's rules is past correcting, and stops nothing here.
        let old = Site::open(&tree, site.options, &mut Vec::new())?;
        let published = build::published(&old, Some(filter), errors);
        drop(old);
        let origin = Origin::Build(Box::new(tree));
        return Ok(Release { path: path.to_owned(), origin, published, outside: 0 });
    }
    let bytes = read_whole(File::open(path), path)?;
    let text = Source::decode(&bytes, Format::Data).text;
    let mut release = if url_list::has_header(&text) {
        url_list::read(path, &text)?
    } else {
        list::read(path, &bytes, site.address())?
    };
    if release.published.is_empty() {
        return Err(Error::NoUrls(path.to_owned()));
    }
    release.published.retain(|it| !site.is_excluded_path(&it.file));
    Ok(release)
}

/// Lists what the site under `dir` publishes, for a later release to be checked against.
///
/// The URLs of a `previous` release are listed too, as far as redirects keep them alive.
///
/// ```
/// let list = linkshift::published_urls("fixtures/course", &Default::default(), None)?;
/// assert!(list.urls().any(|url| url == "week4.html"));
/// # Ok::<(), linkshift::Error>(())
/// ```
///
/// # Errors
///
/// If `dir` holds no page, or if any page or `previous` cannot be read.
pub fn published_urls(
    dir: impl AsRef<Path>,
    options: &SiteOptions,
    previous: Option<&Path>,
) -> Result<UrlList, Error> {
    let mut errors = Vec::new();
    let tree = Tree::walk(dir.as_ref(), &mut errors)?;
    let site = Site::open(&tree, options, &mut errors)?;
    let mut published = build::published(&site, None, &mut errors);
    if let Some(path) = previous {
        let release = read(path, &site, &|_, anchors| anchors.clear(), &mut errors)?;
        let is_alive = |old: &Published| old.urls().all(|url| removed::is_alive(&site, url));
        // The page at the end of the redirect has the title and the anchors now.
        let bare = |old| Published { title: String::new(), anchors: Vec::new(), ..old };
        let carried = release.published.into_iter().filter(is_alive).map(bare);
        // They know the file that a URL once had, and so go before the sources of today's rules.
        let first_rule = published.partition_point(|it| it.id.is_some());
        published.splice(first_rule..first_rule, carried);
    }
    errors.into_iter().next().map_or(Ok(UrlList::new(published)), Err)
}
