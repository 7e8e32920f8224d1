//! What the site's files say themselves, to tell it from what scripts add.

use hashbrown::{HashMap, HashSet};
use url::Url;

use crate::browser::{Host, Location};
use crate::extract::{Source, Wanted};
use crate::position::{Locator, Position};
use crate::resolve::join;
use crate::server::Outcome;
use crate::site::Bases;
use crate::tree::{FileId, Reader};

/// The links that are written in one file, which a check has seen without a browser.
#[derive(Default)]
pub(super) struct WrittenLinks {
    /// Each link as it is written, and as a whole URL, which some scripts put in its place.
    pub texts: HashSet<String>,
    /// Each URL less its fragment, with the place of the first link to it.
    pub urls: HashMap<Url, Position>,
}

/// Reads each file at most once for each URL that it is served at.
pub(super) struct Written<'a> {
    host: Host<'a>,
    by_url: HashMap<Url, WrittenLinks>,
}

impl<'a> Written<'a> {
    pub fn new(host: Host<'a>) -> Self {
        Self { host, by_url: HashMap::new() }
    }

    /// The links of the file that is served at `url`.
    pub fn at(&mut self, url: &Url) -> &WrittenLinks {
        let host = self.host;
        self.by_url.entry(url.clone()).or_insert_with(|| read(host, url).unwrap_or_default())
    }

    /// Where a script stands in the page at `page`: the line that ran, or the tag that loads it.
    pub fn place_of(&mut self, script: Option<&Location>, page: &Url) -> Position {
        let line = match script {
            Some(script) if script.url.path() == page.path() => script.line,
            Some(script) if let Some(&tag) = self.at(page).urls.get(&script.url) => return tag,
            _ => None,
        };
        Position { line: line.unwrap_or(1), column: 1 }
    }
}

/// The file that the browser gets for `url`.
pub(super) fn served_file(host: Host<'_>, url: &Url) -> Option<FileId> {
    match host.server.answer(url).outcome {
        Outcome::File(file) | Outcome::Fallback(file) => Some(file),
        Outcome::Elsewhere | Outcome::Missing(_) | Outcome::Loop => None,
    }
}

fn read(host: Host<'_>, url: &Url) -> Option<WrittenLinks> {
    let file = served_file(host, url)?;
    let mut reader = Reader::new(host.site.tree);
    let source = Source::decode(reader.read(file).ok()?, host.site.format(file)?);
    let document = host.site.extract(file, &source, Wanted::default()).ok()?;
    let mut bases = Bases::new(url.clone());
    let mut locator = Locator::new(&source.text);
    let mut written = WrittenLinks::default();
    for link in document.links.iter().filter(|link| link.purpose.needs_file()) {
        written.texts.insert(link.text.to_string());
        let base = bases.url_for(link, &document.links, source.encoding);
        if let Ok(mut url) = join(base, &link.text, source.encoding) {
            written.texts.insert(url.to_string());
            url.set_fragment(None);
            written.urls.entry(url).or_insert_with(|| locator.locate(link.span.start as usize));
        }
    }
    Some(written)
}
