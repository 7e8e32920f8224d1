//! Patterns for files and for the targets of links.

use std::fmt;
use std::str::FromStr;

use globset::{GlobBuilder, GlobMatcher};
use percent_encoding::percent_decode_str;
use url::{Position, Url};

use crate::error::Error;
use crate::resolve::Address;

/// A pattern such as `drafts/*`, `*.pdf` or `https://example.org/*`. A `*` also matches `/`.
#[derive(Clone, Debug, serde::Deserialize)]
#[serde(try_from = "String")]
pub struct Glob {
    written: String,
    matcher: GlobMatcher,
}

impl Glob {
    /// Whether it matches this tree path, or a directory above it.
    fn covers(&self, path: &str) -> bool {
        let directories = path.match_indices('/').flat_map(|(at, _)| [&path[..at], &path[..=at]]);
        directories.chain([path]).any(|path| self.matcher.is_match(path))
    }

    /// Whether it matches a tree path, with or without a fragment.
    pub(crate) fn matches_file(&self, path: &str, fragment: Option<&str>) -> bool {
        let mut spellings = fragment
            .into_iter()
            .flat_map(|it| [it.into(), percent_decode_str(it).decode_utf8_lossy()]);
        self.covers(path)
            || spellings.any(|fragment| self.matcher.is_match(format!("{path}#{fragment}")))
    }

    /// Whether it matches a source file, whose path it may write from `/`.
    pub(crate) fn matches_source(&self, path: &str) -> bool {
        self.covers(path) || self.written.starts_with('/') && self.covers(&format!("/{path}"))
    }

    /// Whether it matches a link as it is written, by its URL, or by its path in the tree, in
    /// each case with or without its fragment.
    pub(crate) fn matches_link(&self, written: &str, url: Option<&Url>, address: &Address) -> bool {
        let is_match = |text: &str| self.matcher.is_match(text);
        let Some(url) = url else { return is_match(written) };
        let whole = |from| {
            [Position::AfterPath, Position::AfterQuery, Position::AfterFragment]
                .map(|to| &url[from..to])
        };
        let in_tree = |path: &str| {
            let path = percent_decode_str(path.trim_start_matches('/')).decode_utf8_lossy();
            self.matches_file(&path, url.fragment())
        };
        is_match(written)
            || Address::names_origin(url) && whole(Position::BeforeScheme).into_iter().any(is_match)
            || address.shares_host(url) && whole(Position::BeforePath).into_iter().any(is_match)
            || address.path_in_tree(url).is_some_and(in_tree)
    }
}

impl FromStr for Glob {
    type Err = Error;

    fn from_str(written: &str) -> Result<Self, Error> {
        let pattern = written.strip_prefix("./").unwrap_or(written);
        match GlobBuilder::new(pattern).backslash_escape(true).build() {
            Ok(glob) => Ok(Self { written: written.to_owned(), matcher: glob.compile_matcher() }),
            Err(cause) => Err(Error::Usage(format!("bad glob `{written}`: {}", cause.kind()))),
        }
    }
}

impl TryFrom<String> for Glob {
    type Error = Error;

    fn try_from(written: String) -> Result<Self, Error> {
        written.parse()
    }
}

impl fmt::Display for Glob {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.written)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_link_matches_by_tree_path_or_url_with_or_without_its_fragment() {
        let address = "https://a.example/docs/".parse().unwrap();
        let url = "https://a.example/docs/api/caf%C3%A9.html?v=1#x".parse().unwrap();
        let matches =
            |glob: &str| glob.parse::<Glob>().unwrap().matches_link("é", Some(&url), &address);
        for glob in [
            "api",
            "./api/",
            "*.html",
            "api/café.html#x",
            "/docs/api/*",
            "https://a.example/*.html",
        ] {
            assert!(matches(glob), "{glob}");
        }
        for glob in ["ap", "docs/*", "*.html#y", "https://b.example/*"] {
            assert!(!matches(glob), "{glob}");
        }
    }
}
