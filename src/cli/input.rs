//! A file or standard input, as a standalone document.

use std::fs::File;
use std::io;
use std::path::Path;

use anyhow::{Context, Result};
use linkshift::{display_path, read_document};

pub fn is_directory(input: &Path) -> bool {
    input != "-" && input.is_dir()
}

pub fn read(input: &Path) -> Result<Vec<u8>> {
    if input == "-" {
        return Ok(read_document("standard input", io::stdin().lock())?);
    }
    let file =
        File::open(input).with_context(|| format!("{}: cannot read", display_path(input)))?;
    Ok(read_document(input, file)?)
}
