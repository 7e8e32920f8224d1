//! The file in which a site records what it publishes.

use std::io::Write;
use std::path::Path;

use serde::Deserialize;

use super::published::{Origin, Published, Release};
use crate::error::{DestinationError, Error};
use crate::files::{replace_file, replaceable};
use crate::position::Position;

const VERSION: u32 = 1;
const HEADER_START: &str = "{\"linkshift_urls\":";

#[derive(Deserialize)]
struct Header {
    linkshift_urls: u32,
}

/// The pages and downloads that a site publishes, each with its title and the anchors that matter.
///
/// It holds no text and no positions, so it changes only when one of those does.
#[derive(Clone, Debug)]
pub struct UrlList(Vec<Published>);

impl UrlList {
    /// Of two entries with one URL, the first is kept.
    pub(super) fn new(mut published: Vec<Published>) -> Self {
        published.sort_by(|a, b| a.url.cmp(&b.url));
        published.dedup_by(|later, kept| later.url == kept.url);
        for entry in &mut published {
            entry.anchors.sort_by(|a, b| a.name.cmp(&b.name));
            if entry.file == Published::implied_file(&entry.url) {
                entry.file.clear();
            }
        }
        Self(published)
    }

    /// The URLs from the top of the site, sorted.
    pub fn urls(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(|published| published.url.as_str())
    }

    /// Writes the list as JSON Lines. The file is wholly old or wholly new at any time. If `path`
    /// is a symbolic link, the file that it leads to is replaced.
    ///
    /// # Errors
    ///
    /// If it cannot be written, or if `path` exists and is neither such a list nor an empty file.
    pub fn write(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        let path = replaceable(path.as_ref(), has_header, DestinationError::NotAUrlList)?;
        replace_file(&path, |out| {
            writeln!(out, "{HEADER_START}{VERSION}}}")?;
            self.0.iter().try_for_each(|published| {
                serde_json::to_writer(&mut *out, published)?;
                out.write_all(b"\n")
            })
        })
    }
}

pub(super) fn has_header(text: &str) -> bool {
    text.trim_start().starts_with(HEADER_START)
}

pub(super) fn read(path: &Path, text: &str) -> Result<Release, Error> {
    let malformed = |line, cause| Error::Malformed { path: path.to_owned(), line, cause };
    let damaged = |line, cause: serde_json::Error| {
        let cause = cause.to_string().replace(" at line 1 ", " at ");
        malformed(line, format!("this line of the list of URLs is damaged: {cause}"))
    };
    let mut lines = (1..).zip(text.lines()).filter(|(_, line)| !line.trim().is_empty());
    if let Some((number, line)) = lines.next() {
        let header: Header = serde_json::from_str(line).map_err(|cause| damaged(number, cause))?;
        if header.linkshift_urls != VERSION {
            let cause = format!(
                "version {} is not known to this release, which reads version {VERSION}",
                header.linkshift_urls
            );
            return Err(malformed(number, cause));
        }
    }
    let mut published = Vec::new();
    for (number, line) in lines.filter(|(_, line)| !line.starts_with('#')) {
        let mut entry: Published =
            serde_json::from_str(line).map_err(|cause| damaged(number, cause))?;
        if entry.file.is_empty() {
            entry.file = Published::implied_file(&entry.url);
        }
        entry.position = Some(Position { line: number, column: 1 });
        published.push(entry);
    }
    Ok(Release { path: path.to_owned(), origin: Origin::UrlList, published, outside: 0 })
}
