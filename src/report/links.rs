//! The forms of a list of links.

use std::borrow::Cow;
use std::io::{self, Write};

use super::escape::printable;
use crate::list::ListedLink;

/// A form for a list of links.
#[derive(Clone, Copy, Debug, Default, Eq, PartialEq)]
#[non_exhaustive]
pub enum ListFormat {
    /// One link a line: its place, its text and its URL, with tabs between. A probable link has
    /// `probable` after them.
    #[default]
    Text,
    /// One JSON object a line, with every piece of the URL.
    Jsonl,
    /// A table with a header.
    #[cfg(feature = "csv")]
    Csv,
}

impl ListFormat {
    /// Returns the text that stands before the first link.
    pub fn header(self) -> &'static str {
        match self {
            Self::Text | Self::Jsonl => "",
            #[cfg(feature = "csv")]
            Self::Csv => super::csv::HEADER,
        }
    }

    /// Writes links, with their passwords masked. `out` should be buffered.
    ///
    /// # Errors
    ///
    /// Fails if writing to `out` fails.
    pub fn write(self, links: &[ListedLink], mut out: impl Write) -> io::Result<()> {
        let mut links = links.iter().map(masked);
        match self {
            Self::Text => links.try_for_each(|link| {
                let (file, text) = (printable(&link.file), printable(link.resolved.link()));
                let url = link
                    .resolved
                    .url()
                    .map_or_else(|cause| format!("(not a URL: {cause})").into(), printable);
                let mark = if link.probable { "\tprobable" } else { "" };
                writeln!(out, "{file}:{}:{}\t{text}\t{url}{mark}", link.line, link.column)
            }),
            Self::Jsonl => links.try_for_each(|link| {
                serde_json::to_writer(&mut out, &link)?;
                out.write_all(b"\n")
            }),
            #[cfg(feature = "csv")]
            Self::Csv => super::csv::write(links, out),
        }
    }
}

fn masked(link: &ListedLink) -> Cow<'_, ListedLink> {
    match link.resolved.masked() {
        Some(resolved) => Cow::Owned(ListedLink { resolved, ..link.clone() }),
        None => Cow::Borrowed(link),
    }
}
