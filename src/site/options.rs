//! What every job needs to know about a tree.

use std::fmt;
use std::sync::Arc;

use super::Glob;
use crate::extract::LinkAttribute;
use crate::resolve::Address;
use crate::server::Profile;

/// Where and how a tree is served now, and which of its files to read.
#[derive(Clone, Debug, Default)]
pub struct SiteOptions {
    /// Where the tree is served. With `None` it is inferred from the site, or else is the root of
    /// an unnamed origin.
    pub base_url: Option<Address>,
    /// Other base URLs of the same site, such as its `www.` name, a staging host or an old domain.
    /// Links to them are checked, and moved, like links to the base URL. A path alone is on the
    /// base URL's origin.
    pub aliases: Vec<Address>,
    /// How the server maps URLs to files. With the default it is inferred from the site and its base
    /// URL, or else is `plain`.
    pub server: Profile,
    /// Files whose links are left alone. They remain targets.
    pub exclude: Vec<Glob>,
    /// If there are any, the links of all other files are left alone, as if those were excluded.
    pub only: Vec<Glob>,
    /// Attributes that hold links on any element, besides those that are known to.
    pub link_attributes: Vec<LinkAttribute>,
    /// Told how far the job has come.
    pub progress: Option<Arc<dyn Progress>>,
}

/// Hears how far a job has come, from any of its threads.
pub trait Progress: Send + Sync {
    /// A task of this many steps starts, and any earlier one is over.
    fn begin(&self, task: &'static str, steps: usize);

    /// One step is done.
    fn step(&self);
}

impl fmt::Debug for dyn Progress {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Progress")
    }
}
