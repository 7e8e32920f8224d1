//! Where a tree is served.

use std::fmt;

use percent_encoding::{AsciiSet, CONTROLS, percent_encode};
use url::Url;

/// Stands in for an origin that nobody named. `.invalid` can never be a real host.
const UNNAMED_HOST: &str = "unnamed-origin.invalid";

/// What must be escaped in a tree path so that it reads back as the same path.
const TREE_PATH: &AsciiSet = &CONTROLS.add(b' ').add(b'%').add(b'#').add(b'?').add(b'\\');

/// The URL of a tree's top directory.
#[derive(Clone, Debug, Eq, PartialEq)]
pub struct Address {
    url: Url,
}

impl Address {
    /// For a test: an http(s) URL that ends in `/`.
    pub(crate) fn from_url(url: Url) -> Self {
        Self { url }
    }

    pub(crate) fn url(&self) -> &Url {
        &self.url
    }

    /// The path of the top directory, with `/` at both ends.
    pub(crate) fn prefix(&self) -> &str {
        self.url.path()
    }

    pub(crate) fn has_origin(&self) -> bool {
        self.url.host_str().is_some_and(|host| host != UNNAMED_HOST)
    }

    /// Whether `url` is on this origin, or differs only in `http` for `https` on default ports.
    pub(crate) fn shares_host(&self, url: &Url) -> bool {
        let own = &self.url;
        let is_twin = || own.port().is_none() && matches!(url.scheme(), "http" | "https");
        url.host() == own.host()
            && url.port() == own.port()
            && (url.scheme() == own.scheme() || is_twin())
    }

    /// The part of `url`'s path that lies in the tree, still percent-encoded: `/a/b.html` for a
    /// file, `/` for the top directory, and empty for the top directory without its slash.
    pub(crate) fn path_in_tree<'u>(&self, url: &'u Url) -> Option<&'u str> {
        let rest = url.path().strip_prefix(self.prefix().trim_end_matches('/'))?;
        (self.shares_host(url) && (rest.is_empty() || rest.starts_with('/'))).then_some(rest)
    }

    /// The URL that spells out a tree path. A final `/` is kept.
    pub(crate) fn url_of(&self, tree_path: &[u8]) -> Url {
        let mut url = self.url.clone();
        url.set_path(&format!("{}{}", self.prefix(), percent_encode(tree_path, TREE_PATH)));
        url
    }
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(if self.has_origin() { self.url.as_str() } else { self.prefix() })
    }
}
