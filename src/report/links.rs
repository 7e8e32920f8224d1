//! The forms of a list of links.

use std::borrow::Cow;
use std::io::{self, Write};

use serde::Serialize;

use super::words::printable;
use crate::extract::Role;
use crate::list::{ListedLink, Scope};
use crate::resolve::Form;

/// A form for a list of links.
#[derive(Clone, Copy, Debug, Default, Eq, PartialEq)]
#[non_exhaustive]
pub enum ListFormat {
    /// One link a line: its place, its text and its URL, with tabs between
    #[default]
    Text,
    /// One JSON object a line, with every piece of the URL
    Jsonl,
    /// A table with a header
    Csv,
}

const CSV_HEADER: &str = "file,line,column,element,attribute,role,scope,link,form,resolved,error,opaque,\
    scheme,scheme_specific_part,authority,userinfo,host,port,path,query,fragment,query_pairs,mailboxes\n";

impl ListFormat {
    /// What stands before the first link.
    pub fn header(self) -> &'static str {
        if self == Self::Csv { CSV_HEADER } else { "" }
    }

    /// Writes links. `out` should be buffered.
    ///
    /// # Errors
    ///
    /// Those of `out`.
    pub fn write(self, links: &[ListedLink], mut out: impl Write) -> io::Result<()> {
        match self {
            Self::Text => links.iter().try_for_each(|link| {
                let (file, text) = (printable(&link.file), printable(link.resolved.link()));
                let url = link
                    .resolved
                    .url()
                    .map_or_else(|cause| format!("(not a URL: {cause})").into(), printable);
                writeln!(out, "{file}:{}:{}\t{text}\t{url}", link.line, link.column)
            }),
            Self::Jsonl => links.iter().try_for_each(|link| {
                serde_json::to_writer(&mut out, link)?;
                out.write_all(b"\n")
            }),
            Self::Csv => {
                let mut table = csv::WriterBuilder::new().has_headers(false).from_writer(out);
                links.iter().try_for_each(|link| table.serialize(row(link)))?;
                table.flush()
            }
        }
    }
}

type Cell<'a> = Option<Cow<'a, str>>;
type Place<'a> = (Cell<'a>, u32, u32, Option<&'a str>, Option<&'a str>, Role, Option<Scope>);
type Reference<'a> = (Cell<'a>, Form, Cell<'a>, Option<String>, bool);

/// The cells under [`CSV_HEADER`].
fn row(link: &ListedLink) -> impl Serialize {
    let url = &link.resolved;
    let place: Place<'_> = (
        cell(Some(&link.file)),
        link.line,
        link.column,
        link.element,
        link.attribute,
        link.role,
        link.scope,
    );
    let reference: Reference<'_> = (
        cell(Some(url.link())),
        url.form(),
        cell(url.url().ok()),
        url.url().err(),
        url.is_opaque(),
    );
    let origin =
        [url.scheme(), url.scheme_specific_part(), url.authority(), url.userinfo(), url.host()]
            .map(cell);
    let rest = [url.path(), url.query(), url.fragment()].map(cell);
    (
        place,
        reference,
        origin,
        url.port(),
        rest,
        json_cell(&url.query_pairs()),
        json_cell(&url.mailboxes()),
    )
}

/// A spreadsheet would run a cell that starts like a formula; after a `'` it is text.
fn cell(text: Option<&str>) -> Cell<'_> {
    let text = printable(text?);
    Some(if text.trim_start().starts_with(['=', '+', '-', '@']) {
        format!("'{text}").into()
    } else {
        text
    })
}

fn json_cell(items: &[impl Serialize]) -> Option<String> {
    Some(items)
        .filter(|items| !items.is_empty())
        .and_then(|items| serde_json::to_string(items).ok())
}
