//! The options of `check --external`.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::{Args, ValueHint};
use linkshift::{ExternalCache, ExternalOptions};

use super::config::{Config, Seconds};

#[derive(Args)]
#[command(next_help_heading = "Outside links")]
pub struct ExternalArgs {
    /// Also ask other hosts about the http(s) links that leave the tree
    #[arg(long)]
    external: bool,
    /// Contact loopback, private and link-local addresses too
    #[arg(long)]
    allow_private_hosts: bool,
    /// Download outside pages to look for their anchors
    #[arg(long)]
    external_anchors: bool,
    /// The most requests to one host at a time [default: 6]
    #[arg(long, value_name = "N")]
    external_per_host: Option<NonZeroUsize>,
    /// How long one request may take [default: 20]
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    external_timeout: Option<Seconds>,
    /// How often to ask again after a failure that may pass [default: 2]
    #[arg(long, value_name = "N")]
    external_retries: Option<u32>,
    /// Keep good answers in this file [default: in the user's cache folder]
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    external_cache: Option<PathBuf>,
    /// Keep no answers, and use none
    #[arg(long, conflicts_with = "external_cache")]
    no_external_cache: bool,
    /// How long a good answer stands [default: 86400]
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    external_max_age: Option<Seconds>,
}

impl ExternalArgs {
    pub fn options(self, config: &Config) -> Option<ExternalOptions> {
        let mut options = (self.external || config.external).then(ExternalOptions::default)?;
        options.allow_private_hosts = self.allow_private_hosts || config.allow_private_hosts;
        options.anchors = self.external_anchors || config.external_anchors;
        options.per_host =
            self.external_per_host.or(config.external_per_host).unwrap_or(options.per_host);
        options.timeout = self
            .external_timeout
            .or(config.external_timeout)
            .map_or(options.timeout, |time| time.0);
        options.retries =
            self.external_retries.or(config.external_retries).unwrap_or(options.retries);
        options.cache_max_age = self
            .external_max_age
            .or(config.external_max_age)
            .map_or(options.cache_max_age, |age| age.0);
        let cache = |is_off, file: Option<PathBuf>| {
            if is_off { Some(ExternalCache::Off) } else { file.map(ExternalCache::File) }
        };
        let configured = cache(config.no_external_cache, config.external_cache.clone());
        options.cache =
            cache(self.no_external_cache, self.external_cache).or(configured).unwrap_or_default();
        options.headers = config.external_headers.clone();
        Some(options)
    }
}

fn seconds(text: &str) -> anyhow::Result<Seconds> {
    Ok(text.parse::<f64>()?.try_into()?)
}
