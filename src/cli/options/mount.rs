//! The option that puts other builds on the site's host.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use linkshift::Mount;
use serde::Deserialize;

use super::url::UrlArg;
use crate::cli::config::{Key, Value, option_group};

option_group! {
    #[command(next_help_heading = "Where the site is")]
    pub struct MountArgs {
        /// Another build that the host serves at PATH, as in /api/=target/doc; links into it are
        /// checked, and its own links are not
        #[arg(long, value_name = "PATH=DIR", value_parser = |text: &str| MountArg::try_from(text.to_owned()))]
        #[config(Key::ANY_FILE)]
        pub mount: Vec<MountArg>,
    }
}

impl MountArgs {
    pub fn mounts(&self) -> Result<Vec<Mount>> {
        let mount = |MountArg { at, dir }: &MountArg| {
            Ok(Mount { at: at.address("--mount")?, dir: dir.clone() })
        };
        self.mount.iter().map(mount).collect()
    }
}

#[derive(Clone, Deserialize)]
#[serde(try_from = "String")]
pub struct MountArg {
    at: UrlArg,
    dir: PathBuf,
}

impl TryFrom<String> for MountArg {
    type Error = anyhow::Error;

    fn try_from(text: String) -> Result<Self> {
        let parts = text.split_once('=').filter(|(at, dir)| !at.is_empty() && !dir.is_empty());
        let (at, dir) =
            parts.context("a mount is a path and a directory, as in /api/=target/doc")?;
        Ok(Self { at: at.to_owned().into(), dir: dir.into() })
    }
}

impl Value for MountArg {
    fn rebase(&mut self, directory: &Path) {
        self.dir.rebase(directory);
    }
}
