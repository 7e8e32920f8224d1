//! Which pages are worth a browser's time.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::hash::BuildHasher;

use foldhash::quality::FixedState;
use url::Position;

use crate::error::{BrowserError, Error};
use crate::extract::{Format, RefreshTarget, Source, Wanted};
use crate::site::{Bases, Glob, Site, in_runs};
use crate::tree::{FileId, Reader};

/// The most pages that are chosen unasked.
pub(super) const MOST_PAGES: usize = 12;

pub(super) struct Selection {
    pub pages: Vec<FileId>,
    /// How many more pages have script files of their own, or lack anchors.
    pub passed_over: usize,
}

/// The pages whose links matter.
pub(super) fn pages<'s>(site: &'s Site<'_>) -> impl Iterator<Item = FileId> + 's {
    let documents = site.documents();
    documents.filter(|&(file, it)| it.is_page() && site.is_source(file)).map(|(file, _)| file)
}

pub(super) fn matching(site: &Site<'_>, globs: &[Glob]) -> Result<Selection, Error> {
    let mut chosen = BTreeSet::new();
    for glob in globs {
        let mut matches =
            pages(site).filter(|&page| glob.matches_source(&site.tree.name(page))).peekable();
        if matches.peek().is_none() {
            return Err(BrowserError::NoSuchPage(glob.to_string()).into());
        }
        chosen.extend(matches);
    }
    Ok(Selection { pages: chosen.into_iter().collect(), passed_over: 0 })
}

/// The home page, and then in turn a page for the next commonest set of script files and the page
/// that lacks the next most anchors. Any room left goes to pages whose inline scripts differ.
pub(super) fn representative(
    site: &Site<'_>,
    missing_anchors: &BTreeMap<FileId, usize>,
) -> Selection {
    // An error page is never seen at its own URL.
    let candidates: Vec<_> = pages(site).filter(|&page| !site.server.is_error_page(page)).collect();
    let scripts: BTreeMap<FileId, Scripts> = in_runs(&candidates, |run| {
        let mut reader = Reader::new(site.tree);
        let read = |&page: &FileId| Some((page, Scripts::of(site, &mut reader, page)?));
        run.filter_map(read).collect::<Vec<_>>()
    })
    .into_iter()
    .flatten()
    .collect();

    let home = site.server.file_at(site.address().url()).filter(|it| candidates.contains(it));
    let mut lacking: Vec<_> =
        missing_anchors.keys().copied().filter(|page| scripts.contains_key(page)).collect();
    lacking.sort_by_key(|page| Reverse(missing_anchors[page]));
    // A page that is loaded anyway stands for its scripts.
    let is_wanted =
        |page| Some(page) == home || lacking.iter().take(MOST_PAGES / 2).any(|&it| it == page);
    let by_files = one_for_each(&scripts, |it| it.files, is_wanted);
    let is_chosen =
        |page| is_wanted(page) || by_files.iter().take(MOST_PAGES).any(|&it| it == page);
    let by_inline = one_for_each(&scripts, |it| (it.files, it.inline), is_chosen);

    let turns = 0..by_files.len().max(lacking.len());
    let in_turn = turns.flat_map(|turn| by_files.get(turn).into_iter().chain(lacking.get(turn)));
    let mut seen = BTreeSet::new();
    let mut chosen: Vec<_> =
        home.iter().chain(in_turn).copied().filter(|&it| seen.insert(it)).collect();
    let passed_over = chosen.len().saturating_sub(MOST_PAGES);
    chosen.extend(by_inline.into_iter().filter(|&page| seen.insert(page)));
    if chosen.is_empty() {
        chosen.extend(candidates.first());
    }
    chosen.truncate(MOST_PAGES);
    chosen.sort_unstable();
    Selection { pages: chosen, passed_over }
}

/// One page for each key, the key that most pages have first.
fn one_for_each<K: Ord>(
    scripts: &BTreeMap<FileId, Scripts>,
    key: impl Fn(&Scripts) -> K,
    is_preferred: impl Fn(FileId) -> bool,
) -> Vec<FileId> {
    let mut groups = BTreeMap::<K, Vec<FileId>>::new();
    for (&page, of_page) in scripts {
        groups.entry(key(of_page)).or_default().push(page);
    }
    let mut groups: Vec<_> = groups.into_values().collect();
    groups.sort_by_key(|group| (Reverse(group.len()), group[0]));
    let preferred = |group: &[FileId]| group.iter().copied().find(|&page| is_preferred(page));
    groups.iter().map(|group| preferred(group).unwrap_or(group[0])).collect()
}

/// Hashes of the scripts that a page runs.
struct Scripts {
    files: u64,
    inline: u64,
}

impl Scripts {
    /// There are none if the page runs no script, only redirects, or cannot be read.
    fn of(site: &Site<'_>, reader: &mut Reader<'_>, page: FileId) -> Option<Self> {
        let format = site.format(page).unwrap_or(Format::Html);
        let source = Source::decode(reader.read(page).ok()?, format);
        let document =
            site.extract(page, &source, Wanted { scripts: true, ..Wanted::default() }).ok()?;
        if document.is_redirect_page(RefreshTarget::OtherSite) {
            return None;
        }
        let mut bases = Bases::new(site.server.url_of(page));
        let mut files = BTreeSet::new();
        for link in document.links.iter().filter(|link| link.holder.element == Some("script")) {
            let url = bases.url_for(link, &document.links, source.encoding).join(&link.text);
            files.extend(url.ok().map(|url| url[..Position::AfterPath].to_owned()));
        }
        // The other spans are attributes, and JSON is data that differs from page to page.
        let inline: BTreeSet<_> = (document.scripts.iter())
            .filter(|span| source.text[..span.start as usize].ends_with('>'))
            .map(|span| source.text[span.range()].trim())
            .filter(|code| !code.is_empty() && !code.starts_with(['{', '[']))
            .collect();
        if files.is_empty() && inline.is_empty() {
            return None;
        }
        let hasher = FixedState::default();
        Some(Self { files: hasher.hash_one(files), inline: hasher.hash_one(inline) })
    }
}
