//! What a release published.

use std::path::PathBuf;

use percent_encoding::percent_decode_str;
use serde::{Deserialize, Serialize};
use url::Url;

use crate::extract::Format;
use crate::files::path_from_here;
use crate::position::Position;
use crate::resolve::{Address, split_path_end};
use crate::tree::{FileId, Tree};

/// An earlier release of a site.
pub(crate) struct Release {
    /// The directory or the file that it was read from.
    pub(super) path: PathBuf,
    pub(super) origin: Origin,
    pub published: Vec<Published>,
    /// The number of listed URLs that are not under the site's base URL, and so are left out.
    pub outside: usize,
}

/// What a release was read from, which decides how much is known of its pages.
pub(super) enum Origin {
    Build(Box<Tree>),
    /// Titles and anchors are known, but no text.
    UrlList,
    /// A sitemap or a plain list has only URLs.
    List,
}

/// A page or a download. It serialises to a line of a [`UrlList`](super::UrlList).
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Published {
    /// Its plainest URL, from the top of the site, such as `faq/`.
    pub url: String,
    /// Its path in its build. It is stored only where the URL does not imply it.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub file: String,
    /// The URLs that links gave for it, unless they all gave `url`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub linked_as: Vec<String>,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub title: String,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub anchors: Vec<Anchor>,
    /// Its file, if the release is a build.
    #[serde(skip)]
    pub id: Option<FileId>,
    /// Its place, if the release is a list.
    #[serde(skip)]
    pub position: Option<Position>,
}

/// An anchor that readers may have bookmarked or linked to.
#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(transparent)]
pub(crate) struct Anchor {
    pub name: String,
    /// Its place in the page or the list, if that is known.
    #[serde(skip)]
    pub position: Option<Position>,
}

impl Release {
    /// The path, from the current directory, of the file that shows `published`.
    pub fn path_of(&self, published: &Published) -> String {
        match self.origin {
            Origin::Build(_) => path_from_here(&self.path, &published.file),
            Origin::UrlList | Origin::List => {
                path_from_here(&self.path, "").trim_end_matches('/').to_owned()
            }
        }
    }

    /// Whether enough is known of its pages to tell where they have moved.
    pub fn has_content(&self) -> bool {
        !matches!(self.origin, Origin::List)
    }
}

impl Published {
    /// The URLs at which readers know it. Of a site that links to `/setup`, nobody has bookmarked
    /// `/setup.html`.
    pub fn urls(&self) -> impl Iterator<Item = &str> {
        let own = self.linked_as.is_empty().then_some(&self.url);
        own.into_iter().chain(&self.linked_as).map(String::as_str)
    }

    pub fn is_page(&self) -> bool {
        Format::of(self.file.as_bytes()).is_some_and(Format::is_page)
    }

    /// The path of the file that a plain server sends for a URL from the top of the site.
    pub(super) fn implied_file(url: &str) -> String {
        let path = percent_decode_str(split_path_end(url).0).decode_utf8_lossy();
        if path.is_empty() || path.ends_with('/') {
            format!("{path}index.html")
        } else {
            path.into()
        }
    }

    /// Resolves a URL from the top of the site.
    pub fn resolve(address: &Address, url: &str) -> Url {
        // No text can fail to parse as a path, and `./` makes it one.
        address.url().join(&format!("./{url}")).unwrap_or_else(|_| address.url().clone())
    }

    /// The path of `url` from the top of the site, if it is in the site.
    pub fn from_top<'u>(address: &Address, url: &'u Url) -> Option<&'u str> {
        address.path_in_tree(url).map(|path| path.strip_prefix('/').unwrap_or(path))
    }
}
