//! From a finding in a built page to the Markdown or reStructuredText line that it came from.
//!
//! Paths say which source a page was built from. Then all links of the two, healthy ones too, are
//! paired by their targets and the words in and around them, which tells a template's links from
//! the author's. A wrong line is worse than none, so whatever is in doubt stays unpaired.

mod dialects;
mod files;
mod language;
mod layout;
mod markdown;
mod mention;
mod pairing;
mod restructured;
mod route;
mod scan;

use std::cell::LazyCell;
use std::hash::Hash;
use std::path::Path;
use std::sync::Arc;

use hashbrown::HashMap;
use rayon::prelude::*;

use self::files::SourceFile;
use self::mention::{Mention, hash};
use crate::error::Error;
use crate::extract::{Format, Source};
use crate::position::SourceLine;
use crate::tree::{FileId, Reader, Tree};

/// A link in a built page whose source line is sought.
pub(crate) struct BuiltLink {
    page: FileId,
    offset: u32,
    fault: u64,
    pub source: Option<Arc<SourceLine>>,
}

impl BuiltLink {
    /// `fault` is what the link shares with its copy in another page.
    pub fn new(page: FileId, offset: u32, fault: impl Hash) -> Self {
        Self { page, offset, fault: hash(fault), source: None }
    }
}

/// Sets the `source` of each link whose line under `sources` is sure. `links` are sorted by page
/// and offset. Source files that cannot be read are added to `errors`.
pub(crate) fn trace(
    sources: &Path,
    built: &Tree,
    links: &mut [BuiltLink],
    errors: &mut Vec<Error>,
) -> Result<(), Error> {
    let files = files::read_all(sources, built.root(), errors)?;
    let sources_of = layout::sources_of_pages(built, &files);
    let pages = links.chunk_by_mut(|a, b| a.page == b.page).map(|links| (links[0].page, links));
    let pages = pages.filter(|&(page, _)| layout::is_page(built, page));
    let (mut originals, mut others): (Vec<_>, Vec<_>) =
        pages.partition(|(page, _)| sources_of.contains_key(page));
    let settings: Vec<_> = originals
        .par_iter_mut()
        .map(|(page, links)| trace_page(links, &mentions_of(built, *page), &sources_of[page]))
        .collect();
    let links = originals.iter().flat_map(|(_, links)| links.iter());
    let passages = Passages::of(links.zip(settings.into_iter().flatten()));
    others.par_iter_mut().for_each(|(page, links)| passages.trace(built, *page, links));
    Ok(())
}

fn mentions_of(built: &Tree, page: FileId) -> Vec<Mention> {
    // The check has read the page, and reported it if that failed.
    let mut reader = Reader::new(built);
    let html = Source::decode(reader.read(page).unwrap_or_default(), Format::Html);
    mention::of_page(&html, &built.name(page))
}

fn index_of(link: &BuiltLink, mentions: &[Mention]) -> Option<usize> {
    mentions.binary_search_by_key(&(link.offset as usize), |mention| mention.at).ok()
}

/// The wording of a link with the words before it, and with those after it.
type Setting = Option<[u64; 2]>;

/// Points one page's links at its sources, and returns their settings.
fn trace_page(
    links: &mut [BuiltLink],
    mentions: &[Mention],
    sources: &[&SourceFile],
) -> Vec<Setting> {
    let mut claims = vec![Vec::new(); mentions.len()];
    for source in sources {
        let written = source.mentions();
        let lines = source.lines_of(&written);
        for (in_page, in_source) in pairing::pair(mentions, &written) {
            claims[in_page].push(Arc::clone(&lines[in_source]));
        }
    }
    let trace_one = |link: &mut BuiltLink| {
        let index = index_of(link, mentions)?;
        if let [line] = &claims[index][..] {
            link.source = Some(Arc::clone(line));
        }
        Some(mentions[index].setting)
    };
    links.iter_mut().map(trace_one).collect()
}

/// The source lines of links, by fault and setting; `None` where those leave a doubt.
///
/// A page with no source may repeat others, as mdBook's `print.html` and a blog's index do.
struct Passages(HashMap<u64, HashMap<u64, Option<Arc<SourceLine>>>>);

impl Passages {
    fn of<'a>(links: impl Iterator<Item = (&'a BuiltLink, Setting)>) -> Self {
        let mut by_fault = HashMap::<_, HashMap<_, Option<_>>>::new();
        for (link, setting) in links {
            let lines = by_fault.entry(link.fault).or_default();
            for side in setting.into_iter().flatten() {
                let line = lines.entry(side).or_insert_with(|| link.source.clone());
                line.take_if(|line| Some(&*line) != link.source.as_ref());
            }
        }
        by_fault.retain(|_, lines| lines.values().any(Option::is_some));
        Self(by_fault)
    }

    fn trace(&self, built: &Tree, page: FileId, links: &mut [BuiltLink]) {
        let mentions = LazyCell::new(|| mentions_of(built, page));
        for link in links {
            link.source = self.0.get(&link.fault).and_then(|lines| {
                let setting = mentions[index_of(link, &mentions)?].setting;
                setting.iter().find_map(|side| lines.get(side)?.clone())
            });
        }
    }
}
