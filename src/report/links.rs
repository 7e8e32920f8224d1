//! The forms of a list of links.

use std::borrow::Cow;
use std::io::{self, Write};

use super::escape::printable;
use crate::list::ListedLink;
use crate::password::mask_passwords;

/// A form for a list of links.
#[derive(Clone, Copy, Debug, Default, Eq, PartialEq)]
#[non_exhaustive]
pub enum ListFormat {
    /// One link a line, with tabs between its place, its reference, its URL, its text, its `rel`,
    /// the file that it reaches and whether it works. A probable link has `probable` after them.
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
        match self {
            Self::Text => links.iter().try_for_each(|link| write_line(link, &mut out)),
            Self::Jsonl => links.iter().map(masked).try_for_each(|link| {
                serde_json::to_writer(&mut out, &link)?;
                out.write_all(b"\n")
            }),
            #[cfg(feature = "csv")]
            Self::Csv => super::csv::write(links.iter().map(masked), out),
        }
    }
}

fn write_line(link: &ListedLink, out: &mut impl Write) -> io::Result<()> {
    let link = masked(link);
    let url =
        link.resolved.url().map_or_else(|cause| format!("(not a URL: {cause})").into(), Cow::from);
    let status = match link.works {
        Some(true) => "works",
        Some(false) => "broken",
        None => "unchecked",
    };
    let [text, rel, target] = [link.text.as_deref(), link.rel.as_deref(), link.target.as_deref()]
        .map(Option::unwrap_or_default);
    let cells = [link.resolved.link(), &url, text, rel, target];
    out.write_all(printable(&link.file).as_bytes())?;
    for number in [link.line, link.column] {
        out.write_all(b":")?;
        out.write_all(itoa::Buffer::new().format(number).as_bytes())?;
    }
    for cell in cells {
        out.write_all(b"\t")?;
        out.write_all(printable(cell).as_bytes())?;
    }
    out.write_all(b"\t")?;
    out.write_all(status.as_bytes())?;
    out.write_all(if link.probable { b"\tprobable\n" } else { b"\n" })
}

/// A link's text is often its own URL.
fn masked(link: &ListedLink) -> Cow<'_, ListedLink> {
    let mut masked = Cow::Borrowed(link);
    if let Some(resolved) = link.resolved.masked() {
        masked.to_mut().resolved = resolved;
    }
    if let Some(Cow::Owned(text)) = link.text.as_deref().map(mask_passwords) {
        masked.to_mut().text = Some(text);
    }
    masked
}
