//! The source files under a directory.

use std::fs::{self, File};
use std::io;
use std::path::Path;
use std::sync::Arc;

use rayon::prelude::*;
use walkdir::WalkDir;

use super::language::Language;
use super::mention::Mention;
use super::scan::Scan;
use super::{markdown, restructured};
use crate::error::Error;
use crate::extract::{Format, Source};
use crate::files::path_from_here;
use crate::paths::{display_path, is_reserved};
use crate::position::{Locator, Position, SourceLine};
use crate::tree::{os_path, read_whole};

pub(super) struct SourceFile {
    /// From the top of the sources, with `/`.
    pub name: String,
    path_from_here: String,
    language: Language,
    pub text: String,
}

impl SourceFile {
    /// Its links, in the order in which a page would show them.
    pub fn mentions(&self) -> Vec<Mention> {
        let mut scan = Scan::new(&self.text);
        match self.language {
            Language::Markdown | Language::Mdx => markdown::read(&mut scan, self.language),
            Language::Restructured => restructured::read(&mut scan),
        }
        scan.finish(&self.name)
    }

    /// The place of each mention's target.
    pub fn lines_of(&self, mentions: &[Mention]) -> Vec<Arc<SourceLine>> {
        // Definitions put targets out of order, and the locator is quick only in order.
        let mut order: Vec<_> = (0..mentions.len()).collect();
        order.sort_by_key(|&index| mentions[index].at);
        let mut locator = Locator::new(&self.text);
        let locate = |index: usize| {
            let Position { line, column } = locator.locate(mentions[index].at);
            (index, Arc::new(SourceLine { file: self.path_from_here.clone(), line, column }))
        };
        let mut lines: Vec<_> = order.into_iter().map(locate).collect();
        lines.sort_by_key(|&(index, _)| index);
        lines.into_iter().map(|(_, line)| line).collect()
    }
}

/// Reads the sources under `dir`, but for those in hidden folders, installed packages and `built`.
pub(super) fn read_all(
    dir: &Path,
    built: &Path,
    errors: &mut Vec<Error>,
) -> Result<Vec<SourceFile>, Error> {
    let unreadable = |path: &Path, cause: io::Error| Error::Read { path: path.to_owned(), cause };
    let top =
        fs::read_dir(dir).and(fs::canonicalize(dir)).map_err(|cause| unreadable(dir, cause))?;
    let built = fs::canonicalize(built).ok();
    let built = built.as_ref().and_then(|built| built.strip_prefix(&top).ok());
    let walk =
        WalkDir::new(dir).min_depth(1).sort_by_file_name().into_iter().filter_entry(|entry| {
            let is_installed =
                entry.file_name() == "node_modules" || entry.file_name() == "site-packages";
            !entry.is_hidden() && !is_installed && Some(entry.relative_path()) != built
        });
    let mut found = Vec::new();
    for entry in walk {
        match entry {
            Ok(entry) => {
                let extension = entry.path().extension().and_then(|extension| extension.to_str());
                let language = extension.and_then(Language::of_extension);
                let Some(language) = language else { continue };
                let name = display_path(entry.relative_path());
                let path = if is_reserved(name.as_bytes()) {
                    os_path(dir, name.as_bytes())
                } else {
                    entry.path().to_owned()
                };
                if path.is_file() {
                    found.push((path, name, language));
                }
            }
            Err(failure) => {
                let path = failure.path().unwrap_or(dir).to_owned();
                errors.push(unreadable(&path, failure.into()));
            }
        }
    }
    let read: Vec<_> = found
        .into_par_iter()
        .map(|(path, name, language)| {
            let bytes = read_whole(File::open(&path), &path)?;
            let text = Source::decode(&bytes, Format::Data).text.into_owned();
            let path_from_here = path_from_here(dir, &name);
            Ok(SourceFile { name, path_from_here, language, text })
        })
        .collect();
    Ok(read.into_iter().filter_map(|file| file.map_err(|error| errors.push(error)).ok()).collect())
}
