//! What the reader should know about a run, apart from its findings.

use std::collections::{BTreeSet, HashMap};

use bstr::ByteSlice;
use rayon::prelude::*;

use crate::check::model::Policy;
use crate::check::rules::Context;
use crate::error::Error;
use crate::server::Server;
use crate::site::{AbsoluteLinks, Glob, GlobSet, Site};
use crate::tree::{PathKind, Tree};

pub(in crate::check) fn notes(context: &Context<'_>, policy: &Policy<'_>) -> Vec<String> {
    let site = context.site;
    let mut notes = site.conflicts.clone();
    for ignore in policy.unmatched_ignores() {
        notes.push(format!("this ignore matches no finding: {ignore}"));
    }
    for glob in unmatched_globs(site, &site.options.exclude) {
        notes.push(format!("this exclude matches no file: `{glob}`"));
    }
    for glob in unmatched_globs(site, &site.options.only) {
        notes.push(format!("this --only pattern matches no file: `{glob}`"));
    }
    notes.extend(symlinks_that_leave(site.tree));
    // All the moves are to one kind of server, and so have the same notes.
    for note in context.servers().take(2).flat_map(Server::notes) {
        if !notes.contains(&note) {
            notes.push(note);
        }
    }
    notes
}

/// Says what goes unchecked while the site's origin is not known, if anything does.
pub(in crate::check) fn unknown_origin(links: &AbsoluteLinks) -> Option<String> {
    let (host, to_host) = links.most_linked_host()?;
    Some(format!(
        "the site's domain is not known, so mixed content was not checked, and absolute links to its own pages \
         were taken for external ones; --base-url gives the domain. Of the hosts that could be this site, {host} has the most links ({to_host} of {})",
        links.count()
    ))
}

/// Turns the errors of excluded files that are past a limit into notes. Such a file is read only
/// for its anchors, and excluding it is the way to check the rest of the site.
pub(in crate::check) fn take_excluded_refusals(
    site: &Site<'_>,
    errors: &mut Vec<Error>,
) -> Vec<String> {
    if errors.is_empty() {
        return Vec::new();
    }
    let excluded = site.documents().filter(|&(file, _)| site.is_excluded(file));
    let excluded: HashMap<_, _> =
        excluded.map(|(file, _)| (site.tree.os_path(file), file)).collect();
    let mut notes = BTreeSet::new();
    errors.retain(|error| {
        let Error::OverLimit { path, limit } = error else { return true };
        let Some(name) = excluded.get(path).map(|&file| site.tree.name(file)) else { return true };
        notes.insert(format!(
            "links to the anchors of the excluded {name} are not checked: {limit}"
        ));
        false
    });
    notes.into_iter().collect()
}

fn unmatched_globs<'g>(site: &Site<'_>, globs: &'g [Glob]) -> impl Iterator<Item = &'g Glob> {
    let mut has_matched = vec![false; globs.len()];
    if !globs.is_empty() {
        let set = GlobSet::new(globs);
        for file in site.tree.files() {
            set.matching_source(&site.tree.name(file))
                .for_each(|number| has_matched[number] = true);
        }
    }
    globs.iter().zip(has_matched).filter(|(_, has_matched)| !has_matched).map(|(glob, _)| glob)
}

/// What such a link leads to is here now, but a deploy that copies the link leaves it behind.
fn symlinks_that_leave(tree: &Tree) -> Option<String> {
    let symlinks: Vec<_> = tree.symlinks().collect();
    let leaving: Vec<_> = symlinks
        .into_par_iter()
        .filter(|link| {
            tree.get(link) != Some(PathKind::DanglingSymlink) && tree.real_path(link).is_none()
        })
        .collect();
    let links = match leaving[..] {
        [] => return None,
        [only] => format!("{} is a symbolic link that leaves", only.as_bstr()),
        [first, ..] => {
            format!(
                "{} and {} more are symbolic links that leave",
                first.as_bstr(),
                leaving.len() - 1
            )
        }
    };
    Some(format!(
        "{links} the site's directory; the files there count as present, so the deploy must copy them"
    ))
}
