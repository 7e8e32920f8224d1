//! What a list says of a link.

use std::ops::Range;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::check::Rule;
use crate::error::Error;
use crate::extract::Role;
use crate::resolve::Resolved;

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
    /// The text of an `a`, or else the `alt` of its image; the `alt` of an image or an `area`.
    pub text: Option<String>,
    /// The `rel` of its element.
    pub rel: Option<String>,
    /// The file of the site that it reaches.
    pub target: Option<Arc<str>>,
    /// Whether it works, fragment and all, or `None` if a check of the site's files cannot tell.
    pub works: Option<bool>,
    /// The rule by which a check reports it.
    pub rule: Option<Rule>,
    /// The bytes of its file in which it is written, with any escapes and without quotes.
    #[serde(skip)]
    pub range: Range<usize>,
}

impl ListedLink {
    /// The absolute URL, or `None` if the reference does not parse.
    pub fn url(&self) -> Option<&str> {
        self.resolved.url().ok()
    }
}

/// Where a link leads.
#[derive(Clone, Copy, Debug, Eq, PartialEq, Deserialize, Serialize)]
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
