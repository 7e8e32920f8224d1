//! The options of `check --external`.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::{Duration, TryFromFloatSecsError};

use anyhow::Result;
use clap::ValueHint;
use linkshift::{ExternalCache, ExternalHeaders, ExternalOptions, HeaderSource};
use serde::Deserialize;

use crate::cli::config::{Flags, Key, Value, option_group};

option_group! {
    #[command(next_help_heading = "External links")]
    pub struct ExternalArgs {
        /// Also ask other hosts about the http(s) links that leave the site
        #[arg(long)]
        #[config(Key::ANY_FILE)]
        pub external: bool,

        /// Contact loopback, private and link-local addresses too
        #[arg(long)]
        #[config(Key::trusted_file("lets links reach private hosts"))]
        pub allow_private_hosts: bool,

        /// Download external pages to look for their anchors
        #[arg(long)]
        #[config(Key::ANY_FILE)]
        pub external_anchors: bool,

        /// The most requests to one host at a time [default: 6]
        #[arg(long, value_name = "N")]
        #[config(Key::ANY_FILE)]
        pub external_per_host: Option<NonZeroUsize>,

        /// How long one request may take, with its redirects [default: 20]
        #[arg(long, value_name = "SECONDS", value_parser = parse_seconds)]
        #[config(Key::ANY_FILE)]
        pub external_timeout: Option<Seconds>,

        /// How often to ask again after a failure that may pass [default: 2]
        #[arg(long, value_name = "N")]
        #[config(Key::ANY_FILE)]
        pub external_retries: Option<u32>,

        /// Send this User-Agent [default: linkshift's name and version]
        #[arg(long, value_name = "TEXT")]
        #[config(Key::ANY_FILE)]
        pub external_user_agent: Option<String>,

        /// Keep good responses in this file [default: in the user's cache folder]
        #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
        #[config(Key::trusted_file("writes a file"))]
        pub external_cache: Option<PathBuf>,

        /// Keep no responses, and use none
        #[arg(long, conflicts_with = "external_cache")]
        #[config(Key::ANY_FILE.replaced_by(&["external-cache"]))]
        pub no_external_cache: bool,

        /// How long a good response stands [default: 86400]
        #[arg(long, value_name = "SECONDS", value_parser = parse_seconds)]
        #[config(Key::ANY_FILE)]
        pub external_max_age: Option<Seconds>,

        #[arg(skip)]
        #[config(Key::trusted_file_if("reads the environment", reads_environment))]
        pub external_headers: Option<ExternalHeaders>,
    }
}

impl ExternalArgs {
    /// The options, if external links are to be checked.
    pub fn options(&self, flags: Flags<'_>) -> Result<Option<ExternalOptions>> {
        if !self.external {
            // It asks for a check that would not be made, where the others only tune one.
            if !flags.has("no-external") {
                flags.refuse(&["external-anchors"], "needs --external")?;
            }
            return Ok(None);
        }
        let mut options = ExternalOptions::default();
        options.allow_private_hosts = self.allow_private_hosts;
        options.anchors = self.external_anchors;
        options.per_host = self.external_per_host.unwrap_or(options.per_host);
        options.timeout = self.external_timeout.map_or(options.timeout, |time| time.0);
        options.retries = self.external_retries.unwrap_or(options.retries);
        options.cache_max_age = self.external_max_age.map_or(options.cache_max_age, |age| age.0);
        options.headers = self.external_headers.clone().unwrap_or_default();
        options.user_agent = self.external_user_agent.clone();
        if self.no_external_cache {
            options.cache = ExternalCache::Off;
        } else if let Some(path) = &self.external_cache {
            options.cache = ExternalCache::File(path.clone());
        }
        Ok(Some(options))
    }
}

impl Value for ExternalHeaders {}
impl Value for String {}

fn reads_environment(headers: &Option<ExternalHeaders>) -> bool {
    let hosts = headers.iter().flat_map(|hosts| hosts.values());
    hosts
        .flat_map(|host| host.values())
        .any(|source| matches!(source, HeaderSource::Environment { .. }))
}

#[derive(Clone, Copy, Deserialize)]
#[serde(try_from = "f64")]
pub struct Seconds(pub Duration);

impl Value for Seconds {}

impl TryFrom<f64> for Seconds {
    type Error = TryFromFloatSecsError;

    fn try_from(seconds: f64) -> Result<Self, Self::Error> {
        Duration::try_from_secs_f64(seconds).map(Self)
    }
}

pub fn parse_seconds(text: &str) -> Result<Seconds> {
    Ok(text.parse::<f64>()?.try_into()?)
}
