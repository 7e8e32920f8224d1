//! What to check.

use std::collections::BTreeMap;
use std::path::PathBuf;

use super::model::{ElementIgnore, Ignore, Level, Rule};
use crate::browser_options::BrowserOptions;
use crate::error::{Error, OptionsError};
use crate::external_options::ExternalOptions;
use crate::resolve::Address;
use crate::server::Profile;
use crate::site::{Mount, SiteOptions};

/// The options of [`check`](crate::check). Set what you need, and take the rest from
/// `..Default::default()`, since more may be added.
#[derive(Clone, Debug, Default)]
pub struct CheckOptions {
    /// Where and how the tree is served now.
    pub site: SiteOptions,
    /// Other builds that are served with the site. Links into them are checked, anchors too; their
    /// own links are not.
    pub mounts: Vec<Mount>,
    /// Addresses to try the tree at. A path alone keeps the origin.
    pub move_to: Vec<Address>,
    /// The server after a move, if it is another. It may stand without `move_to`.
    pub move_to_server: Option<Profile>,
    /// Whether metadata is meant to keep naming the present address, as on a preview or a mirror.
    /// It needs a move.
    pub keep_metadata: bool,
    /// Findings to drop.
    pub ignore: Vec<Ignore>,
    /// Findings to drop by their element or attribute.
    pub ignore_elements: Vec<ElementIgnore>,
    /// Severities in place of the rules' own.
    pub levels: BTreeMap<Rule, Level>,
    /// Whether warnings become errors, but for rules that are set to [`Level::Warn`].
    pub deny_warnings: bool,
    /// Whether to look for files that nothing reachable links to.
    pub orphans: bool,
    /// The earlier release, whose URLs must still be answered: the directory of its build, the file
    /// of a [`UrlList`](crate::UrlList), a sitemap, or a list with one URL or path a line.
    pub previous: Option<PathBuf>,
    /// The Markdown or reStructuredText that the tree was built from, to point findings there.
    /// It needs the cargo feature `sources`.
    pub sources: Option<PathBuf>,
    /// How to check outside links. With `None` the network is never touched.
    /// It needs the cargo feature `external`.
    pub external: Option<ExternalOptions>,
    /// How to load pages in a browser. With `None` no script runs.
    /// It needs the cargo feature `browser`.
    pub browser: Option<BrowserOptions>,
}

impl CheckOptions {
    /// The ignores of both kinds.
    pub(super) fn ignores(&self) -> Vec<ElementIgnore> {
        let of_any_element = self.ignore.iter().cloned().map(ElementIgnore::from);
        of_any_element.chain(self.ignore_elements.iter().cloned()).collect()
    }

    /// Refuses the options that a check would ignore, before any work is done.
    pub(super) fn validate(&self) -> Result<(), Error> {
        let lacks = |feature, job: &str| Err(Error::MissingFeature { feature, job: job.into() });
        if self.external.is_some() && !cfg!(feature = "external") {
            return lacks("external", "checking external links");
        }
        if self.sources.is_some() && !cfg!(feature = "sources") {
            return lacks("sources", "tracing findings to their sources");
        }
        if self.keep_metadata && self.move_to.is_empty() && self.move_to_server.is_none() {
            return Err(OptionsError::MetadataWithoutMove.into());
        }
        if !self.mounts.is_empty() && self.site.server.is_disk() {
            return Err(OptionsError::MountOnDisk.into());
        }
        if self.ignores().iter().any(ElementIgnore::is_empty) {
            return Err(OptionsError::EmptyIgnore.into());
        }
        self.browser.as_ref().map_or(Ok(()), BrowserOptions::validate)
    }
}
