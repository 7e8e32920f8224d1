//! How a site's base URL and its server are known.

use std::fmt;

use serde::Serialize;

/// How a site's base URL is known.
#[derive(Clone, Copy, Debug, Eq, PartialEq, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum AddressSource {
    /// It was given.
    Given,
    /// The `CNAME` file names its domain.
    Cname,
    /// Most canonical links agree on it.
    Canonical,
    /// Most `og:url` values agree on it.
    OpenGraph,
    /// Most sitemap entries agree on it.
    Sitemap,
    /// Most feed items agree on it.
    Feed,
    /// The site's metadata names another version, and the directory is named for this one.
    VersionFolder,
    /// The `<base href>` of the home page or the error page gives its path. Its origin is unknown.
    BaseElement,
    /// Most root-relative links name files under its path. Its origin is unknown.
    RootRelativeLinks,
    /// The site states none, so it is the root of an unknown origin.
    Unstated,
    /// Pages are opened from disk.
    Disk,
}

impl AddressSource {
    /// What the base URL was inferred from, such as `canonical links`, if it was inferred.
    pub fn evidence(self) -> Option<&'static str> {
        Some(match self {
            Self::Cname => "the CNAME file",
            Self::Canonical => "canonical links",
            Self::OpenGraph => "og:url values",
            Self::Sitemap => "the sitemap",
            Self::Feed => "the feed",
            Self::VersionFolder => "the site's metadata and the name of its version folder",
            Self::BaseElement => "<base href>",
            Self::RootRelativeLinks => "root-relative links",
            Self::Given | Self::Unstated | Self::Disk => return None,
        })
    }
}

impl fmt::Display for AddressSource {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self, self.evidence()) {
            (_, Some(evidence)) => write!(f, "base URL inferred from {evidence}"),
            (Self::Given, _) => f.write_str("as given"),
            (Self::Disk, _) => f.write_str("opened from disk"),
            _ => f.write_str("base URL unknown; set it with --base-url"),
        }
    }
}

/// How the kind of server is known.
#[derive(Clone, Copy, Debug, Eq, PartialEq, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum ServerSource {
    /// It was given.
    Given,
    /// Nothing names a host, so it is `plain`.
    Default,
    /// The base URL is on the host's own domain.
    Domain,
    /// The site has a `CNAME` file, and no other host's.
    Cname,
    /// The site has this file, which only that host reads.
    #[serde(untagged)]
    File(&'static str),
}

impl ServerSource {
    /// What the server was inferred from, such as `netlify.toml`, if it was inferred.
    pub fn evidence(self) -> Option<&'static str> {
        match self {
            Self::Domain => Some("the domain"),
            Self::Cname => Some("the CNAME file"),
            Self::File(name) => Some(name),
            Self::Given | Self::Default => None,
        }
    }
}

/// Says how both are known, as in `base URL inferred from the feed; server inferred from the domain`.
pub(crate) fn describe_sources(address: AddressSource, server: ServerSource) -> String {
    match (address.evidence(), server.evidence()) {
        (_, None) => address.to_string(),
        (Some(one), Some(other)) if one == other => format!("both inferred from {one}"),
        (_, Some(evidence)) if address == AddressSource::Given => {
            format!("server inferred from {evidence}")
        }
        (_, Some(evidence)) => format!("{address}; server inferred from {evidence}"),
    }
}
