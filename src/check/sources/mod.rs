//! From a finding in a built page to the Markdown or reStructuredText line that it came from.
//!
//! Paths say which source a page was built from. Then all links of the two, healthy ones too, are
//! paired by their targets and the words in and around them, which tells a template's links from
//! the author's. A wrong line is worse than none, so whatever is in doubt stays unpaired.

mod dialects;
mod files;
mod markdown;
mod mention;
mod pairing;
mod restructured;
mod routes;
mod scan;

use std::cell::LazyCell;
use std::path::Path;
use std::sync::Arc;

use hashbrown::HashMap;
use rayon::prelude::*;

use self::files::SourceFile;
use self::mention::{Mention, hash};
use super::finding::{Finding, SourceLine};
use super::rule::Rule;
use crate::error::Error;
use crate::extract::{Format, Source};
use crate::tree::{FileId, Reader, Tree};

/// Sets the `source` of each finding whose line under `sources` is sure. `findings` are sorted by
/// file and position. Source files that cannot be read are added to `errors`.
pub(super) fn attach(
    sources: &Path,
    built: &Tree,
    findings: &mut [Finding],
    errors: &mut Vec<Error>,
) -> Result<(), Error> {
    let files = files::read_all(sources, built.root(), errors)?;
    let sources_of = routes::sources_of_pages(built, &files);
    let pages = findings.chunk_by_mut(|a, b| a.origin == b.origin).filter_map(|findings| {
        Some((findings[0].origin.id.filter(|&id| routes::is_page(built, id))?, findings))
    });
    let (mut originals, mut others): (Vec<_>, Vec<_>) =
        pages.partition(|(page, _)| sources_of.contains_key(page));
    let settings: Vec<_> = originals
        .par_iter_mut()
        .map(|(page, findings)| trace(findings, &links_of(built, *page), &sources_of[page]))
        .collect();
    let findings = originals.iter().flat_map(|(_, findings)| findings.iter());
    let passages = Passages::of(findings.zip(settings.into_iter().flatten()));
    others.par_iter_mut().for_each(|(page, findings)| passages.trace(built, *page, findings));
    Ok(())
}

fn links_of(built: &Tree, page: FileId) -> Vec<Mention> {
    // The check has read the page, and reported it if that failed.
    let mut reader = Reader::new(built);
    let html = Source::decode(reader.read(page).unwrap_or_default(), Format::Html);
    mention::of_page(&html, &built.name(page))
}

fn index_of(finding: &Finding, links: &[Mention]) -> Option<usize> {
    links.binary_search_by_key(&(finding.offset as usize), |link| link.at).ok()
}

/// The wording of a finding's link with the words before it, and with those after it.
type Setting = Option<[u64; 2]>;

/// Points one page's findings at its sources, and returns their settings.
fn trace(findings: &mut [Finding], mentions: &[Mention], sources: &[&SourceFile]) -> Vec<Setting> {
    let mut claims = vec![Vec::new(); mentions.len()];
    for source in sources {
        let written = source.mentions();
        let lines = source.lines_of(&written);
        for (in_page, in_source) in pairing::pair(mentions, &written) {
            claims[in_page].push(Arc::clone(&lines[in_source]));
        }
    }
    let trace_one = |finding: &mut Finding| {
        let index = index_of(finding, mentions)?;
        if let [line] = &claims[index][..] {
            finding.source = Some(Arc::clone(line));
        }
        Some(mentions[index].setting)
    };
    findings.iter_mut().map(trace_one).collect()
}

/// The source lines of findings, by fault and setting; `None` where those leave a doubt.
///
/// A page with no source may repeat others, as mdBook's `print.html` and a blog's index do.
struct Passages(HashMap<u64, HashMap<u64, Option<Arc<SourceLine>>>>);

impl Passages {
    fn of<'a>(findings: impl Iterator<Item = (&'a Finding, Setting)>) -> Self {
        let mut by_fault = HashMap::<_, HashMap<_, Option<_>>>::new();
        for (finding, setting) in findings {
            let lines = by_fault.entry(fault(finding)).or_default();
            for side in setting.into_iter().flatten() {
                let line = lines.entry(side).or_insert_with(|| finding.source.clone());
                line.take_if(|line| Some(&*line) != finding.source.as_ref());
            }
        }
        by_fault.retain(|_, lines| lines.values().any(Option::is_some));
        Self(by_fault)
    }

    fn trace(&self, built: &Tree, page: FileId, findings: &mut [Finding]) {
        let links = LazyCell::new(|| links_of(built, page));
        for finding in findings {
            finding.source = self.0.get(&fault(finding)).and_then(|lines| {
                let setting = links[index_of(finding, &links)?].setting;
                setting.iter().find_map(|side| lines.get(side)?.clone())
            });
        }
    }
}

/// What a finding shares with its copy in another page.
fn fault(finding: &Finding) -> u64 {
    let url = finding.url();
    let target = match (&url, finding.rule()) {
        // `#x` names another page in each copy.
        (Some(url), Rule::MissingAnchor) => url.fragment().unwrap_or_default(),
        (Some(url), _) => url.as_str(),
        (None, _) => &finding.problem.link,
    };
    hash((finding.rule(), target))
}
