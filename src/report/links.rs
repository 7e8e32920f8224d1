//! The forms of a list of links.

use std::borrow::Cow;
use std::io::{self, Write};

use super::escape::{count_doubtful, printable};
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
            Self::Text => {
                let mut line = Vec::new();
                links.iter().try_for_each(|link| out.write_all(safe_line(link, &mut line)))
            }
            Self::Jsonl => links.iter().map(masked).try_for_each(|link| {
                serde_json::to_writer(&mut out, &link)?;
                out.write_all(b"\n")
            }),
            #[cfg(feature = "csv")]
            Self::Csv => super::csv::write(links.iter().map(masked), out),
        }
    }
}

/// Nearly every line is safe as it is, which one look at the whole shows far sooner than one at each
/// cell.
fn safe_line<'l>(link: &ListedLink, line: &'l mut Vec<u8>) -> &'l [u8] {
    let separators = write_line(link, line, |text| text.into());
    if count_doubtful(line) > separators {
        write_line(&masked(link), line, printable);
    }
    line
}

/// Replaces the contents of `line`, and returns how many tabs and line ends are its own.
fn write_line(link: &ListedLink, line: &mut Vec<u8>, show: impl Fn(&str) -> Cow<'_, str>) -> usize {
    let url =
        link.resolved.url().map_or_else(|cause| format!("(not a URL: {cause})").into(), Cow::from);
    let status = match link.works {
        Some(true) => "works",
        Some(false) => "broken",
        None => "unchecked",
    };
    let [text, rel, target] = [link.text.as_deref(), link.rel.as_deref(), link.target.as_deref()]
        .map(Option::unwrap_or_default);
    let cells = [link.resolved.link(), &url, text, rel, target, status, "probable"];
    let cells = &cells[..cells.len() - usize::from(!link.probable)];
    line.clear();
    line.extend_from_slice(show(&link.file).as_bytes());
    for number in [link.line, link.column] {
        line.push(b':');
        line.extend_from_slice(itoa::Buffer::new().format(number).as_bytes());
    }
    for cell in cells {
        line.push(b'\t');
        line.extend_from_slice(show(cell).as_bytes());
    }
    line.push(b'\n');
    cells.len() + 1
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
