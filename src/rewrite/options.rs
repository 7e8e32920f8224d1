//! What to rewrite, and where the result goes.

use std::io::Write;
use std::path::Path;

use super::maps::PrefixMap;
use crate::browser_options::BrowserOptions;
use crate::resolve::Address;
use crate::server::Profile;
use crate::site::{Glob, SiteOptions};

/// The options of [`rewrite`](crate::rewrite). Set what you need, and take the rest from
/// `..Default::default()`, since more may be added.
#[derive(Clone, Debug, Default)]
pub struct RewriteOptions {
    /// Where and how the tree is served now.
    pub site: SiteOptions,
    /// How to write links. With `None`, only those that a move breaks change.
    pub style: Option<Style>,
    /// The address at which the result must work. A path alone keeps the origin.
    pub move_to: Option<Address>,
    /// The server on which the result must work. Links are spelled so that it finds the same files.
    pub move_to_server: Option<Profile>,
    /// URL prefixes whose links go elsewhere. The longest that matches a link applies. No file is
    /// moved, but the links in a file under a prefix are written for its new place.
    pub map: Vec<PrefixMap>,
    /// Whether `#x` navigation links take the style too, for feeds and mail.
    pub fragments: bool,
    /// The targets whose links are left as they are written.
    pub keep: Vec<Glob>,
    /// Whether metadata keeps naming the present address, as on a preview or a mirror.
    pub keep_metadata: bool,
    /// Whether the strings of scripts and JSON that the move makes stale are replaced, with no proof.
    pub replace_in_scripts: bool,
    /// How to load pages in a browser, before the rewrite and after it. With `None` no script runs.
    /// It needs the cargo feature `browser`.
    pub browser: Option<BrowserOptions>,
}

/// A way to write links.
#[derive(Clone, Copy, Debug, Eq, PartialEq, serde::Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Style {
    /// With scheme and host
    Absolute,
    /// From the root of the host
    RootRelative,
    /// The shortest path from each page
    Relative,
}

/// Where a rewritten tree goes.
pub enum Output<'a> {
    /// A full copy, less `.git`, in this new or empty directory, which appears only when complete.
    Copy(&'a Path),
    /// Each file that changes is replaced by a rename.
    InPlace,
    /// No file is written, and this gets a unified diff.
    Diff(&'a mut dyn Write),
}
