//! Finding and reading the configuration file.

use std::fmt::Display;
use std::fs::File;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow};
use linkshift::display_path;
use toml::de::DeTable;

pub const DEFAULT_NAME: &str = "linkshift.toml";

pub struct ConfigFile {
    pub path: PathBuf,
    /// Whether `--config` names the file. One that was only found in the current directory may
    /// have come with someone else's checkout.
    pub is_trusted: bool,
    text: String,
}

impl ConfigFile {
    /// Reads the file that `--config` names, or else `linkshift.toml` if there is one.
    pub fn find(named: Option<&Path>) -> Result<Option<Self>> {
        let path = match named {
            Some(path) => path,
            None if Path::new(DEFAULT_NAME).symlink_metadata().is_ok() => Path::new(DEFAULT_NAME),
            None => return Ok(None),
        };
        let file =
            File::open(path).with_context(|| format!("{}: cannot read", display_path(path)))?;
        let bytes = linkshift::read_document(path, file)?;
        let (text, ..) = encoding_rs::UTF_8.decode(&bytes);
        Ok(Some(Self { path: path.to_owned(), is_trusted: named.is_some(), text: text.into() }))
    }

    /// The directory that the file's relative paths start from.
    pub(super) fn directory(&self) -> &Path {
        self.path.parent().unwrap_or(Path::new(""))
    }

    pub(super) fn parse(&self) -> Result<DeTable<'_>> {
        match DeTable::parse(&self.text) {
            Ok(table) => Ok(table.into_inner()),
            Err(cause) => Err(self.toml_error(&cause, 0)),
        }
    }

    /// The parser's own display is not used, since it quotes the line, which may hold a secret.
    pub(super) fn toml_error(&self, cause: &toml::de::Error, offset: usize) -> anyhow::Error {
        self.error_at(cause.span().map_or(offset, |span| span.start), cause.message())
    }

    pub(super) fn error_at(&self, offset: usize, message: impl Display) -> anyhow::Error {
        let line = self.text[..offset].matches('\n').count() + 1;
        anyhow!("{}:{line}: {message}", display_path(&self.path))
    }
}
