//! A list of links as CSV.

use std::borrow::Cow;
use std::io::{self, Write};

use serde::Serialize;

use super::escape::printable;
use crate::extract::Role;
use crate::list::{ListedLink, Scope};
use crate::resolve::Form;

pub(super) const HEADER: &str = "file,line,column,element,attribute,role,scope,link,form,resolved,error,opaque,\
    scheme,scheme_specific_part,authority,userinfo,host,port,path,query,fragment,query_pairs,mailboxes,probable,\
    text,rel,target,works,rule\n";

pub(super) fn write<'a>(
    mut links: impl Iterator<Item = Cow<'a, ListedLink>>,
    out: impl Write,
) -> io::Result<()> {
    let mut table = csv::WriterBuilder::new().has_headers(false).from_writer(out);
    links.try_for_each(|link| table.serialize(row(&link)))?;
    table.flush()
}

type Cell<'a> = Option<Cow<'a, str>>;
type Location<'a> = (Cell<'a>, u32, u32, Option<&'a str>, Option<&'a str>, Role, Option<Scope>);
type Reference<'a> = (Cell<'a>, Form, Cell<'a>, Option<String>, bool);

/// Returns a link's cells, in the order of [`HEADER`].
fn row(link: &ListedLink) -> impl Serialize {
    let url = &link.resolved;
    let place: Location<'_> = (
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
        link.probable,
        [link.text.as_deref(), link.rel.as_deref(), link.target.as_deref()].map(cell),
        link.works,
        link.rule,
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
