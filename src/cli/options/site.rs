//! The options that say where and how the site is served.

use std::path::PathBuf;

use anyhow::Result;
use clap::ValueHint;
use linkshift::{DocumentUrl, Glob, LinkAttribute, Profile, SiteOptions};

use super::choice;
use super::url::UrlArg;
use crate::cli::config::{Flags, Key, Value, option_group};

option_group! {
    #[command(next_help_heading = "Where the site is")]
    pub struct SiteArgs {
        /// Where it is served: a URL, or a path alone [default: inferred from the site]
        #[arg(long, value_name = "URL", value_hint = ValueHint::Url)]
        #[config(Key::ANY_FILE)]
        pub base_url: Option<UrlArg>,

        /// Another URL of the same site, such as its www. name, a staging host or an old domain;
        /// links to it are checked and moved too
        #[arg(long, value_name = "URL", value_hint = ValueHint::Url)]
        #[config(Key::ANY_FILE)]
        pub alias: Vec<UrlArg>,

        /// How the host maps URLs to files [default: inferred from the site, or else plain]
        #[arg(long, value_name = "NAME", value_parser = choice::server())]
        #[config(Key::ANY_FILE)]
        pub server: Option<Profile>,

        /// The host's netlify.toml or vercel.json, if it is not at the top of the site
        #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
        #[config(Key::ANY_FILE)]
        pub server_config: Option<PathBuf>,

        /// Skip the links in these files; they remain targets
        #[arg(long, value_name = "GLOB")]
        #[config(Key::ANY_FILE)]
        pub exclude: Vec<Glob>,

        /// Skip the links in all files but these; the others remain targets
        #[arg(long, value_name = "GLOB")]
        #[config(Key::ANY_FILE.replaced_by(&["only"]))]
        pub only: Vec<Glob>,

        /// Also treat this attribute as a link, on any element
        #[arg(long, value_name = "NAME")]
        #[config(Key::ANY_FILE)]
        pub link_attribute: Vec<LinkAttribute>,
    }
}

impl Value for Glob {}

impl Value for LinkAttribute {}

impl SiteArgs {
    /// The options for a directory.
    pub fn options(&self) -> Result<SiteOptions> {
        Ok(SiteOptions {
            base_url: self.base_url.as_ref().map(|url| url.address("--base-url")).transpose()?,
            aliases: self.alias.iter().map(|url| url.address("--alias")).collect::<Result<_>>()?,
            server: self.with_server_config(self.server.clone().unwrap_or_default()),
            exclude: self.exclude.clone(),
            only: self.only.clone(),
            link_attributes: self.link_attribute.clone(),
            progress: None,
        })
    }

    /// The URL of a single document, to which the group's other options do not apply.
    pub fn document_url(&self, flags: Flags<'_>) -> Result<Option<DocumentUrl>> {
        let for_site = ["alias", "server", "server-config", "exclude", "only", "link-attribute"];
        flags.refuse(&for_site, NEEDS_DIRECTORY)?;
        self.base_url.as_ref().map_or(Ok(None), |url| url.document_url("--base-url"))
    }

    /// Has `server` read the file that `--server-config` names.
    pub fn with_server_config(&self, server: Profile) -> Profile {
        match &self.server_config {
            Some(path) => server.with_config_file(path.clone()),
            None => server,
        }
    }
}

/// Why a flag is refused for a single document.
pub const NEEDS_DIRECTORY: &str = "does not apply to a single file; name a directory";
