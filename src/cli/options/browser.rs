//! The options of `--browser`.

use std::path::PathBuf;

use anyhow::Result;
use clap::ValueHint;
use linkshift::{BrowserOptions, Glob};

use super::external::{Seconds, parse_seconds};
use crate::cli::config::{Flags, Key, option_group};

option_group! {
    #[command(next_help_heading = "Browser")]
    pub struct BrowserArgs {
        /// Also load pages in Chrome, Chromium or Edge, offline, to see what their scripts do
        #[arg(long)]
        #[config(Key::trusted_file("runs the site's scripts in a browser"))]
        pub browser: bool,

        /// The browser's program [default: the one that is installed]
        #[arg(long, value_name = "FILE", value_hint = ValueHint::ExecutablePath)]
        #[config(Key::trusted_file("runs a program"))]
        pub browser_path: Option<PathBuf>,

        /// Load the pages that match [default: up to 12 that stand for the rest]
        #[arg(long, value_name = "GLOB")]
        #[config(Key::ANY_FILE.replaced_by(&["browser-pages"]))]
        pub browser_pages: Vec<Glob>,

        /// How long one page may take before it is given up [default: 30]
        #[arg(long, value_name = "SECONDS", value_parser = parse_seconds)]
        #[config(Key::ANY_FILE)]
        pub browser_timeout: Option<Seconds>,
    }
}

impl BrowserArgs {
    /// The options, if a browser is to be used.
    pub fn options(&self, flags: Flags<'_>) -> Result<Option<BrowserOptions>> {
        if !self.browser {
            if !flags.has("no-browser") {
                let names = ["browser-path", "browser-pages", "browser-timeout"];
                flags.refuse(&names, "needs --browser")?;
            }
            return Ok(None);
        }
        let mut options = BrowserOptions::default();
        options.program = self.browser_path.clone();
        options.pages = self.browser_pages.clone();
        options.timeout = self.browser_timeout.map_or(options.timeout, |time| time.0);
        Ok(Some(options))
    }
}
