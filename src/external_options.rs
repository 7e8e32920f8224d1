//! How external links are checked.
//!
//! These types exist in every build, so that the `external` feature changes no struct.

use std::collections::BTreeMap;
use std::fmt;
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Duration;

use serde::Deserialize;

/// How external links are checked.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ExternalOptions {
    /// Whether loopback, private and link-local addresses may be contacted.
    pub allow_private_hosts: bool,
    /// Whether pages are downloaded to look for the anchors that links name.
    pub anchors: bool,
    /// The most requests that one host is sent at a time.
    pub per_host: NonZeroUsize,
    /// How long one request may take with all its redirects, from connecting to the last byte
    /// that is read.
    pub timeout: Duration,
    /// How many more times a request is made after a failure that may pass.
    pub retries: u32,
    /// Where good answers are kept between runs.
    pub cache: ExternalCache,
    /// How long a good answer stands for.
    pub cache_max_age: Duration,
    /// Request headers, by host.
    pub headers: ExternalHeaders,
    /// The `User-Agent` for every host that `headers` gives none.
    pub user_agent: Option<String>,
}

impl Default for ExternalOptions {
    fn default() -> Self {
        Self {
            allow_private_hosts: false,
            anchors: false,
            // As many connections as a browser opens.
            per_host: const { NonZeroUsize::new(6).unwrap() },
            timeout: Duration::from_secs(20),
            retries: 2,
            cache: ExternalCache::default(),
            cache_max_age: Duration::from_hours(24),
            headers: ExternalHeaders::default(),
            user_agent: None,
        }
    }
}

/// Where good answers are kept between runs.
#[derive(Clone, Debug, Default, Eq, PartialEq)]
pub enum ExternalCache {
    /// `linkshift/external.json` in the user's cache folder.
    #[default]
    User,
    /// This file.
    File(PathBuf),
    /// No cache is read or written.
    Off,
}

#[cfg(feature = "external")]
impl ExternalCache {
    pub(crate) fn path(&self) -> Option<PathBuf> {
        match self {
            Self::User => Some(dirs::cache_dir()?.join("linkshift").join("external.json")),
            Self::File(path) => Some(path.clone()),
            Self::Off => None,
        }
    }
}

/// Request headers by host, then by name.
///
/// A host is written `example.org` or `example.org:8443`. Its headers go over plain HTTP only if it
/// is written `http://example.org`, or has a private address.
pub type ExternalHeaders = BTreeMap<String, BTreeMap<String, HeaderSource>>;

/// Where the value of a header comes from. `Debug` does not show the value.
#[derive(Clone, Deserialize, Eq, PartialEq)]
#[serde(untagged, deny_unknown_fields, expecting = "expected a string, or { env = \"VARIABLE\" }")]
pub enum HeaderSource {
    /// The value itself.
    Value(String),
    /// An environment variable, which keeps a secret out of the configuration.
    Environment {
        /// The name of the variable, which must start with `LINKSHIFT_`.
        env: String,
    },
}

impl fmt::Debug for HeaderSource {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Value(_) => f.debug_tuple("Value").finish_non_exhaustive(),
            Self::Environment { env } => f.debug_struct("Environment").field("env", env).finish(),
        }
    }
}
