//! The options that compare a site with its earlier release.

use std::path::PathBuf;

use clap::ValueHint;

use crate::cli::config::{Key, option_group};

option_group! {
    #[command(next_help_heading = "Published URLs")]
    pub struct PreviousArgs {
        /// The earlier release: its build, a file from --write-urls, a sitemap or a list of URLs
        #[arg(long, value_name = "OLD", value_hint = ValueHint::AnyPath)]
        #[config(Key::ANY_FILE)]
        pub previous: Option<PathBuf>,
    }
}

option_group! {
    #[command(next_help_heading = "Published URLs")]
    pub struct UrlListArgs {
        /// Record the site's pages, downloads and anchors in this file, for a later --previous
        #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
        #[config(Key::trusted_file("writes a file"))]
        pub write_urls: Option<PathBuf>,
    }
}

option_group! {
    #[command(next_help_heading = "The redirects")]
    pub struct RedirectArgs {
        /// Make HTML pages that redirect, even for a host that takes rules
        #[arg(long)]
        #[config(Key::ANY_FILE)]
        pub redirect_pages: bool,

        /// Add them to the site, instead of printing them
        #[arg(long)]
        #[config(Key::trusted_file("edits the site's files"))]
        pub write: bool,
    }
}
