//! The options that say where the site moves to.

use anyhow::{Result, bail};
use clap::ValueHint;
use linkshift::{Address, DocumentUrl, Profile};

use super::choice;
use super::site::{NEEDS_DIRECTORY, SiteArgs};
use super::url::UrlArg;
use crate::cli::config::{Flags, Key, option_group};

option_group! {
    #[command(next_help_heading = "Moves")]
    pub struct MoveArgs {
        /// The URL at which links must work after a move; a path alone keeps the origin; `check`
        /// takes several
        #[arg(long, value_name = "URL", value_hint = ValueHint::Url)]
        #[config(Key::ANY_FILE.replaced_by(&["move-to"]))]
        pub move_to: Vec<UrlArg>,

        /// The host after the move [default: --server]
        #[arg(long, value_name = "NAME", value_parser = choice::server(), hide_possible_values = true)]
        #[config(Key::ANY_FILE)]
        pub move_to_server: Option<Profile>,

        /// Let canonical links, feeds and sitemaps name the old URL, as on a preview
        #[arg(long)]
        #[config(Key::ANY_FILE)]
        pub keep_metadata: bool,
    }
}

impl MoveArgs {
    pub fn addresses(&self) -> Result<Vec<Address>> {
        self.move_to.iter().map(|url| url.address("--move-to")).collect()
    }

    /// The new base URL, for a job that can take only one.
    pub fn only_address(&self) -> Result<Option<Address>> {
        only(self.addresses()?)
    }

    /// The new URL of a single document.
    pub fn document_url(&self, flags: Flags<'_>) -> Result<Option<DocumentUrl>> {
        flags.refuse(&["move-to-server"], NEEDS_DIRECTORY)?;
        let urls = self.move_to.iter().filter_map(|url| url.document_url("--move-to").transpose());
        only(urls.collect::<Result<_>>()?)
    }

    pub fn server(&self, site: &SiteArgs) -> Option<Profile> {
        self.move_to_server.clone().map(|server| site.with_server_config(server))
    }
}

fn only<T>(mut urls: Vec<T>) -> Result<Option<T>> {
    if urls.len() > 1 {
        bail!("there are several move-to URLs, and a rewrite is for one; give --move-to once");
    }
    Ok(urls.pop())
}
