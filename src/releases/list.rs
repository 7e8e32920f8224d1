//! A release that is known only by its URLs: a sitemap, or a plain list.

use std::collections::BTreeMap;
use std::path::Path;

use url::Url;

use super::published::{Anchor, Origin, Published, Release};
use crate::error::Error;
use crate::extract::{Format, Purpose, Source, Wanted};
use crate::position::{Locator, Position};
use crate::resolve::{Address, Form, split_path_end};
use crate::site::extract_standalone;
use crate::site::fragment::anchor_name;

/// A URL as it is listed.
struct Entry {
    text: String,
    position: Position,
}

pub(super) fn read(path: &Path, bytes: &[u8], address: &Address) -> Result<Release, Error> {
    let source = Source::decode(bytes, Format::Xml);
    let entries = if source.text.trim_start().starts_with('<') {
        sitemap(path, &source)?
    } else {
        lines(path, &source)?
    };
    // Paths are from the root of the host, unless none of them can be.
    let is_path = |entry: &&Entry| Form::of(&entry.text) == Form::RootRelative;
    let has_prefix =
        |entry: &Entry| address.url().join(&entry.text).is_ok_and(|url| address.contains(&url));
    let paths_are_from_top = !entries.iter().filter(is_path).any(has_prefix);

    let mut by_url = BTreeMap::<String, Published>::new();
    let mut outside = 0;
    for Entry { text, position } in &entries {
        let url = resolve(text, address, paths_are_from_top)
            .map_err(|cause| malformed(path, position.line, format!("not a URL: {cause}")))?;
        let Some(from_top) = Published::from_top(address, &url) else {
            outside += 1;
            continue;
        };
        let query = &url[url::Position::AfterPath..url::Position::AfterQuery];
        let position = Some(*position);
        let published = by_url.entry([from_top, query].concat()).or_insert_with_key(|url| {
            let file = Published::implied_file(url);
            Published { url: url.clone(), file, position, ..Published::default() }
        });
        let name = anchor_name(url.fragment().unwrap_or_default());
        if !name.is_empty() {
            published.anchors.push(Anchor { name: name.into_owned(), position });
        }
    }
    if by_url.is_empty() && outside > 0 {
        let base_url = address.to_string();
        return Err(Error::UrlsOutsideSite { path: path.to_owned(), base_url });
    }
    let mut published: Vec<_> = by_url.into_values().collect();
    for page in &mut published {
        page.anchors.sort_by(|a, b| a.name.cmp(&b.name));
        page.anchors.dedup_by(|a, b| a.name == b.name);
    }
    Ok(Release { path: path.to_owned(), origin: Origin::List, published, outside })
}

fn resolve(
    text: &str,
    address: &Address,
    paths_are_from_top: bool,
) -> Result<Url, url::ParseError> {
    let url = address.url().join(text)?;
    match Form::of(text) {
        Form::RootRelative if paths_are_from_top => Ok(Published::resolve(address, &text[1..])),
        // A site that names no origin may be at any.
        form if form.has_host() && !address.has_origin() => {
            let root = if address.is_disk() { address.clone() } else { address.with_prefix("/") };
            let path = &url[url::Position::BeforePath..];
            Ok(Published::resolve(&root, path.strip_prefix('/').unwrap_or(path)))
        }
        _ => Ok(url),
    }
}

fn sitemap(path: &Path, source: &Source<'_>) -> Result<Vec<Entry>, Error> {
    let document = extract_standalone(path, source, Wanted::default())?;
    let mut locator = Locator::new(&source.text);
    if source.text.contains("<sitemapindex") {
        let cause = "this is an index of sitemaps; name a sitemap that it lists, or the build";
        return Err(malformed(path, 1, cause));
    }
    let mut links =
        document.links.iter().filter(|link| link.purpose == Purpose::SitemapEntry).peekable();
    if links.peek().is_none() && !source.text.contains("<urlset") {
        let cause = "this is markup, but no sitemap; name a build's directory, a sitemap or a list";
        return Err(malformed(path, 1, cause));
    }
    if let Some(fault) = document.malformed.first() {
        return Err(malformed(path, locator.locate(fault.offset as usize).line, &fault.cause));
    }
    let entries = links.map(|link| Entry {
        text: link.text.trim().to_owned(),
        position: locator.locate(link.span.start as usize),
    });
    Ok(entries.collect())
}

fn lines(path: &Path, source: &Source<'_>) -> Result<Vec<Entry>, Error> {
    if source.text.contains('\0') {
        return Err(malformed(path, 1, "this is not text; if it is compressed, unpack it first"));
    }
    let mut entries = Vec::new();
    let lines = source.text.lines().flat_map(|line| line.split('\r'));
    for (number, line) in (1..).zip(lines) {
        let uncommented = line.split(" #").next().and_then(|rest| rest.split("\t#").next());
        // Lists that were joined have a byte order mark inside.
        let text = uncommented.unwrap_or(line).trim_start_matches('\u{feff}').trim();
        if text.is_empty() || text.starts_with('#') {
            continue;
        }
        if source.has_invalid_bytes && text.contains(char::REPLACEMENT_CHARACTER) {
            return Err(malformed(path, number, "this line is not UTF-8; save the list as UTF-8"));
        }
        if !is_url_or_path(text) {
            let cause = "this line is neither an http(s) URL nor a path; a list has one a line";
            return Err(malformed(path, number, cause));
        }
        entries
            .push(Entry { text: text.to_owned(), position: Position { line: number, column: 1 } });
    }
    Ok(entries)
}

/// Nearly any text parses as a relative URL. This tells a list from prose, a table, JSON, a file of
/// redirect rules or a merge conflict.
fn is_url_or_path(text: &str) -> bool {
    let is_other_scheme =
        Url::parse(text).is_ok_and(|url| !matches!(url.scheme(), "http" | "https"));
    let is_foreign = |mark: char| mark.is_control() || matches!(mark, '<' | '>' | '"' | '{' | '}');
    let has_second_url = [" /", " http:", " https:"].iter().any(|start| text.contains(start));
    let path = split_path_end(text).0;
    let is_spaced_name = !has_second_url
        && (path.ends_with('/') || Format::of(path.as_bytes()).is_some_and(Format::is_page));
    !is_other_scheme
        && !text.contains(is_foreign)
        && !text.starts_with(['[', '='])
        && (!text.contains(' ') || is_spaced_name || text.starts_with('/') && !has_second_url)
}

fn malformed(path: &Path, line: u32, cause: impl Into<String>) -> Error {
    Error::Malformed { path: path.to_owned(), line, cause: cause.into() }
}
