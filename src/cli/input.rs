//! A file or standard input, as a document that stands alone.

use std::fs::File;
use std::io;
use std::path::Path;

use anyhow::{Context, Result};
use linkshift::{DocumentUrl, read_document};

pub fn is_directory(input: &Path) -> bool {
    input != "-" && input.is_dir()
}

pub fn read(input: &Path) -> Result<Vec<u8>> {
    if input == "-" {
        return Ok(read_document("standard input", io::stdin().lock())?);
    }
    let file = File::open(input).with_context(|| format!("{}: cannot read", input.display()))?;
    Ok(read_document(input, file)?)
}

/// The configuration's addresses name a tree, so only a flag can give a document's URL.
pub fn document_url(flag: &'static str, value: Option<&str>) -> Result<Option<DocumentUrl>> {
    value.map(|url| url.parse().context(flag)).transpose()
}
