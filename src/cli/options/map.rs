//! The option that carries URL prefixes elsewhere.

use anyhow::{Context, Result};
use linkshift::PrefixMap;
use serde::Deserialize;

use crate::cli::config::{Key, Value, option_group};

option_group! {
    #[command(next_help_heading = "What changes")]
    pub struct MapArgs {
        /// Carry the links under one URL or path to another, as in /img/=https://cdn.example/img/
        #[arg(long, value_name = "FROM=TO")]
        #[config(Key::ANY_FILE)]
        pub map: Vec<MapArg>,
    }
}

impl MapArgs {
    pub fn maps(&self) -> Result<Vec<PrefixMap>> {
        let parse = |MapArg(text): &MapArg| {
            let parts = text.split_once('=');
            let (from, to) =
                parts.context("write FROM=TO, as in /img/=https://cdn.example/img/")?;
            anyhow::Ok(PrefixMap { from: from.parse()?, to: to.parse()? })
        };
        self.map.iter().map(|map| parse(map).context("--map")).collect()
    }
}

/// It stays text until it is used, which keeps clap from printing a password in its error message.
#[derive(Clone, Deserialize)]
#[serde(transparent)]
pub struct MapArg(String);

impl From<String> for MapArg {
    fn from(text: String) -> Self {
        Self(text)
    }
}

impl Value for MapArg {}
