//! How external links are checked.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Duration;

use super::headers::ExternalHeaders;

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

impl ExternalCache {
    pub(super) fn path(&self) -> Option<PathBuf> {
        match self {
            Self::User => Some(dirs::cache_dir()?.join("linkshift").join("external.json")),
            Self::File(path) => Some(path.clone()),
            Self::Off => None,
        }
    }
}
