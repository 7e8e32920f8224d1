//! What a browser is asked to do with a page, and what it saw there.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Deserializer};
use url::Url;

/// A page to load.
pub(crate) struct Visit {
    pub url: Url,
    pub follow: Follow,
}

/// Which link to click once the page has loaded.
pub(crate) enum Follow {
    Nothing,
    /// One that leads to another page of the site.
    AnyLink,
    /// The one that was clicked in another load of this page.
    Link(LinkChoice),
}

/// Names a link in a way that does not depend on the site's base URL.
#[derive(Clone, Debug)]
pub(crate) struct LinkChoice {
    pub label: String,
    /// How many links before it have the same label.
    pub rank: usize,
}

/// All that was seen on one visit.
#[derive(Debug, Default)]
pub(crate) struct Load {
    /// The page, up to the end of the scroll through it.
    pub landing: Stage,
    /// The link that was clicked, and what came of that.
    pub followed: Option<(LinkChoice, Stage)>,
    pub timeout: Option<Timeout>,
}

impl Load {
    pub fn stages(&self) -> impl Iterator<Item = &Stage> {
        [&self.landing].into_iter().chain(self.followed.as_ref().map(|(_, stage)| stage))
    }
}

/// Why a page was given up.
#[derive(Clone, Copy, Debug, Eq, Ord, PartialEq, PartialOrd)]
pub(crate) enum Timeout {
    /// It goes on making requests, or loading itself again.
    NeverQuiet,
    /// It opens one dialog after another.
    Dialogs,
    /// A script does not return.
    Unresponsive,
}

/// What happened between a navigation and the quiet after it.
#[derive(Debug, Default)]
pub(crate) struct Stage {
    /// Each URL that was asked for, without its fragment.
    pub requests: BTreeMap<Url, Request>,
    pub errors: BTreeSet<UncaughtError>,
    /// The URL outside the site that the tab tried to go to. It stayed where it was.
    pub left_for: Option<Url>,
    /// The URL at which the last document was loaded. A script may have changed it since.
    pub document: Option<Url>,
    /// The document at the end, if the page could be asked for it.
    pub snapshot: Option<Snapshot>,
}

#[derive(Debug)]
pub(crate) struct Request {
    pub resource_type: ResourceType,
    /// Whether it is a `GET` or a `HEAD`, and so needs a file.
    pub reads: bool,
    /// The script, style sheet or page that made it.
    pub initiator: Option<Location>,
}

/// What the browser wants a response for.
#[derive(Clone, Copy, Debug, Default, Deserialize, Eq, PartialEq)]
pub(crate) enum ResourceType {
    Document,
    Stylesheet,
    Script,
    #[serde(alias = "XHR")]
    Fetch,
    Image,
    Media,
    Font,
    #[default]
    #[serde(other)]
    Other,
}

impl ResourceType {
    /// Whether scripts or further requests may wait for the response.
    pub fn is_awaited(self) -> bool {
        matches!(self, Self::Document | Self::Stylesheet | Self::Script | Self::Fetch)
    }
}

#[derive(Clone, Debug, Eq, Ord, PartialEq, PartialOrd)]
pub(crate) struct Location {
    pub url: Url,
    /// The line, from 1.
    pub line: Option<u32>,
}

#[derive(Debug, Eq, Ord, PartialEq, PartialOrd)]
pub(crate) struct UncaughtError {
    pub message: String,
    pub thrower: Option<Location>,
}

/// A document as its scripts have left it.
#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Snapshot {
    #[serde(deserialize_with = "parse_url")]
    pub url: Url,
    #[serde(deserialize_with = "parse_url")]
    pub base_url: Url,
    pub html: String,
    /// The text that a reader sees.
    pub text: String,
    /// The links that a click would follow in this tab, the visible ones first.
    pub(super) links: Vec<ClickableLink>,
}

#[derive(Debug, Deserialize)]
pub(super) struct ClickableLink {
    pub href: String,
    pub label: String,
}

fn parse_url<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Url, D::Error> {
    String::deserialize(deserializer)?.parse().map_err(serde::de::Error::custom)
}
