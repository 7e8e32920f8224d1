//! The value of an option that takes a URL.

use anyhow::{Context, Result};
use linkshift::{Address, DocumentUrl};
use serde::Deserialize;

use crate::cli::config::Value;

#[derive(Clone, Deserialize)]
#[serde(from = "Address")]
pub enum UrlArg {
    /// A flag's URL stays text until it is known whether it names a directory or a document. That
    /// also keeps clap from printing a password in its error message.
    Flag(String),
    /// A URL in the configuration file always names a directory.
    File(Address),
}

impl UrlArg {
    /// The URL as that of a directory. An error names `flag`.
    pub fn address(&self, flag: &'static str) -> Result<Address> {
        match self {
            Self::Flag(text) => text.parse().context(flag),
            Self::File(address) => Ok(address.clone()),
        }
    }

    /// The URL as that of a single document, which only a flag can give.
    pub fn document_url(&self, flag: &'static str) -> Result<Option<DocumentUrl>> {
        match self {
            Self::Flag(text) => text.parse().map(Some).context(flag),
            Self::File(_) => Ok(None),
        }
    }
}

impl From<String> for UrlArg {
    fn from(text: String) -> Self {
        Self::Flag(text)
    }
}

impl From<Address> for UrlArg {
    fn from(address: Address) -> Self {
        Self::File(address)
    }
}

impl Value for UrlArg {}
