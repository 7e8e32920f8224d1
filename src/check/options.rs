//! What to check.

use std::collections::BTreeMap;
use std::path::PathBuf;

use super::model::{Ignore, Level, Rule};
#[cfg(feature = "external")]
use crate::external::ExternalOptions;
use crate::resolve::Address;
use crate::server::Profile;
use crate::site::SiteOptions;

/// The options of [`check`](crate::check). Set what you need, and take the rest from
/// `..Default::default()`, since more may be added.
#[derive(Clone, Debug, Default)]
pub struct CheckOptions {
    /// Where and how the tree is served now.
    pub site: SiteOptions,
    /// Addresses to try the tree at. A path alone keeps the origin.
    pub move_to: Vec<Address>,
    /// The server after a move, if it is another. It may stand without `move_to`.
    pub move_to_server: Option<Profile>,
    /// Whether metadata is meant to keep naming the present address, as on a preview or a mirror.
    pub keep_metadata: bool,
    /// Findings to drop.
    pub ignore: Vec<Ignore>,
    /// Severities in place of the rules' own.
    pub levels: BTreeMap<Rule, Level>,
    /// Whether warnings become errors, but for rules that are set to [`Level::Warn`].
    pub deny_warnings: bool,
    /// Whether to look for files that nothing reachable links to.
    pub orphans: bool,
    /// The Markdown or reStructuredText that the tree was built from, to point findings there.
    pub sources: Option<PathBuf>,
    /// How to check outside links. With `None` the network is never touched.
    #[cfg(feature = "external")]
    pub external: Option<ExternalOptions>,
}

impl CheckOptions {
    pub(super) fn is_online(&self) -> bool {
        #[cfg(feature = "external")]
        return self.external.is_some();
        #[cfg(not(feature = "external"))]
        false
    }
}
