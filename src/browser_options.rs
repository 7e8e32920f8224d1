//! How pages are loaded in a browser, and how far that went.
//!
//! These types exist in every build, so that the `browser` feature changes no struct.

use std::path::PathBuf;
use std::time::Duration;

use crate::error::{Error, OptionsError};
use crate::site::Glob;

/// How pages are loaded in a browser.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct BrowserOptions {
    /// The browser's program. With `None` it is the Chrome, Chromium or Edge that is installed.
    pub program: Option<PathBuf>,
    /// The pages to load. With none, a few are chosen that stand for the rest.
    pub pages: Vec<Glob>,
    /// How long one page may take to go quiet before it is given up.
    pub timeout: Duration,
}

impl Default for BrowserOptions {
    fn default() -> Self {
        Self { program: None, pages: Vec::new(), timeout: Duration::from_secs(30) }
    }
}

impl BrowserOptions {
    pub(crate) fn validate(&self) -> Result<(), Error> {
        if !cfg!(feature = "browser") {
            let job = "loading pages in a browser".into();
            return Err(Error::MissingFeature { feature: "browser", job });
        }
        if self.timeout.is_zero() || self.timeout > Duration::from_hours(1) {
            return Err(OptionsError::BrowserTimeout.into());
        }
        Ok(())
    }
}

/// What a browser was shown of a site.
#[derive(Clone, Debug, serde::Serialize)]
#[non_exhaustive]
pub struct BrowserSummary {
    /// The pages that were loaded, each at every base URL.
    pub loaded_pages: Vec<String>,
    /// The number of pages that the site has.
    pub pages: usize,
    /// The number of resources outside the site that pages asked for, and did not get.
    pub withheld: usize,
}
