//! The options that say which links a rewrite changes, and how.

use linkshift::{Glob, RewriteOptions, Style};

use super::choice;
use crate::cli::config::{Key, Value, option_group};

option_group! {
    #[command(next_help_heading = "What changes")]
    pub struct ChangeArgs {
        /// How to write links into the site
        #[arg(long, value_parser = choice::one_of(STYLES))]
        #[config(Key::ANY_FILE)]
        pub style: Option<Style>,

        /// Give #x links the style too, for feeds and mail
        #[arg(long)]
        #[config(Key::ANY_FILE)]
        pub fragments: bool,

        /// Leave links to these targets as they are written
        #[arg(long, value_name = "GLOB")]
        #[config(Key::ANY_FILE)]
        pub keep: Vec<Glob>,

        /// Replace stale paths in the strings of scripts and JSON, with no proof
        #[arg(long)]
        #[config(Key::ANY_FILE)]
        pub replace_in_scripts: bool,
    }
}

const STYLES: &[(&str, Style, &str)] = &[
    ("absolute", Style::Absolute, "With scheme and host"),
    ("root-relative", Style::RootRelative, "From the root of the host"),
    ("relative", Style::Relative, "The shortest path from each page"),
];

impl Value for Style {}

impl ChangeArgs {
    /// The options that apply to a directory and to a single document alike.
    pub fn options(&self) -> RewriteOptions {
        RewriteOptions {
            style: self.style,
            fragments: self.fragments,
            keep: self.keep.clone(),
            replace_in_scripts: self.replace_in_scripts,
            ..RewriteOptions::default()
        }
    }
}
