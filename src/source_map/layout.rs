//! Which source each page was built from.
//!
//! A page's route ends as its source's does. The beginnings may differ, and the pair of beginnings
//! that explains most pages is taken to be the site's layout.

use std::cmp::Reverse;

use hashbrown::{HashMap, HashSet};

use super::dialects::front_matter;
use super::files::SourceFile;
use super::language::Language;
use super::route::{Route, is_index, route, stem};
use crate::extract::Format;
use crate::tree::{FileId, Tree};

/// An ending that more pages share says too little.
const MOST_NAMESAKES: usize = 16;

pub(super) fn is_page(built: &Tree, file: FileId) -> bool {
    Format::of(built.path(file)).is_some_and(Format::is_page)
}

/// A page has several sources only where the paths cannot decide.
pub(super) fn sources_of_pages<'a>(
    built: &Tree,
    files: &'a [SourceFile],
) -> HashMap<FileId, Vec<&'a SourceFile>> {
    let pages = built.files().filter(|&file| is_page(built, file));
    let pages: Vec<_> = pages.map(|page| (page, route(&built.name(page)))).collect();
    let mut by_ending = HashMap::<_, Vec<_>>::new();
    for (page, route) in &pages {
        for cut in 0..route.len().max(1) {
            by_ending.entry(&route[cut..]).or_default().push((*page, &route[..cut]));
        }
    }
    by_ending.retain(|_, pages| pages.len() <= MOST_NAMESAKES);

    let routes: Vec<_> = files.iter().map(possible_routes).collect();
    let mut candidates = Vec::new();
    let mut support = HashMap::<_, HashSet<_>>::new();
    for (file, routes) in routes.iter().enumerate() {
        let stands_for_folder = is_index(stem(&files[file].name));
        for (preference, route) in routes.iter().enumerate() {
            // Only an index file, or one with a slug, can be the top page.
            let can_be_top = stands_for_folder || route.is_empty();
            for cut in 0..route.len() + usize::from(can_be_top) {
                for &(page, beginning) in by_ending.get(&route[cut..]).into_iter().flatten() {
                    let layout = (&route[..cut], beginning);
                    support.entry(layout).or_default().insert(page);
                    candidates.push((layout, preference, file, page));
                }
            }
        }
    }
    let mut ranked: Vec<_> = candidates
        .into_iter()
        .map(|(layout, preference, file, page)| {
            let rank = (Reverse(support[&layout].len()), layout.1.len(), preference);
            (rank, file, page)
        })
        .collect();
    ranked.sort_unstable();
    ranked.dedup();

    let (mut best_of_file, mut best_of_page) = (HashMap::new(), HashMap::new());
    let mut sources = HashMap::<_, Vec<_>>::new();
    for (rank, file, page) in ranked {
        let is_beaten = |best: Option<&_>| best.is_some_and(|best| *best < rank);
        if !is_beaten(best_of_file.get(&file)) && !is_beaten(best_of_page.get(&page)) {
            best_of_file.insert(file, rank);
            best_of_page.insert(page, rank);
            sources.entry(page).or_default().push(&files[file]);
        }
    }
    sources
}

/// The likeliest first: by front matter, as it stands, without numbers, and by language.
fn possible_routes(file: &SourceFile) -> Vec<Route> {
    let (folder, name) = file.name.rsplit_once('/').unwrap_or(("", &file.name));
    let unnumbered = |path: &str| path.split('/').map(without_number).collect::<Vec<_>>().join("/");
    let mut paths = Vec::new();
    for line in front_matter(&file.text).lines() {
        let Some((key, value)) = line.split_once([':', '=']) else { continue };
        let value = value.trim().trim_matches(['"', '\'']);
        match key.trim_end() {
            _ if value.is_empty() => {}
            "slug" | "id" if !value.contains('/') => {
                // The slug of a Hugo bundle replaces its folder's name.
                let above = if is_index(stem(name)) { ".." } else { "." };
                paths.push(format!("{}/{above}/{value}", unnumbered(folder)));
            }
            "slug" | "url" | "permalink" => paths.push(value.to_owned()),
            _ => {}
        }
    }
    paths.extend([file.name.clone(), unnumbered(&file.name)]);
    if let Some((name, language)) = stem(name).rsplit_once('.') {
        // The language's folder comes first in the site, wherever in the sources the site starts.
        let folders: Vec<_> = folder.split('/').collect();
        paths.extend((0..=folders.len()).map(|cut| {
            format!("{}/{language}/{}/{name}", folders[..cut].join("/"), folders[cut..].join("/"))
        }));
    }
    let mut routes: Vec<_> = paths.iter().map(|path| route(path)).collect();
    routes.dedup();
    routes
}

/// `01-intro` and `2024-01-31-intro` as `intro`.
fn without_number(name: &str) -> &str {
    let rest = name.trim_start_matches(|c: char| c.is_ascii_digit() || "-_. ".contains(c));
    let number = &name[..name.len() - rest.len()];
    let is_prefix = number.starts_with(|c: char| c.is_ascii_digit())
        && !number.ends_with(|c: char| c.is_ascii_digit())
        && Language::of_extension(rest).is_none();
    if is_prefix { rest } else { name }
}
