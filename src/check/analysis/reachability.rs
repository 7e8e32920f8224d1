//! What follows from which files link to which: unused style sheets, and orphans.

use std::sync::Arc;

use bstr::ByteSlice;

use crate::check::model::{FileRef, Finding, Policy, Problem, Rule};
use crate::error::Error;
use crate::extract::Format;
use crate::server::Outcome;
use crate::site::Site;
use crate::tree::{FileId, split_path};

/// Nobody sees what is broken in a style sheet that no page loads, so it is only a warning.
pub(in crate::check) fn soften_unloaded_stylesheets(
    site: &Site<'_>,
    policy: &Policy<'_>,
    edges: &[(FileId, FileId)],
    findings: &mut [Finding],
) {
    let is_css = |file| site.format(file) == Some(Format::Css);
    if !findings.iter().any(|finding| finding.file.id.is_some_and(is_css)) {
        return;
    }
    let (imports, loads): (Vec<_>, Vec<_>) = edges.iter().partition(|&&(from, _)| is_css(from));
    let loaded = reached(site, loads.into_iter().map(|(_, to)| to).collect(), imports);
    for finding in findings {
        let is_unloaded = finding.file.id.is_some_and(|file| is_css(file) && !loaded[file.index()]);
        if is_unloaded {
            policy.soften(finding, "no page loads this style sheet");
        }
    }
}

pub(in crate::check) fn orphans(
    site: &Site<'_>,
    policy: &Policy<'_>,
    edges: &[(FileId, FileId)],
    is_redirect_page: impl Fn(FileId) -> bool,
) -> Result<Vec<Finding>, Error> {
    let tree = site.tree;
    let top = match site.server.answer(site.address().url()).outcome {
        Outcome::File(file) | Outcome::Fallback(file) => Some(file),
        _ => tree.file(b"index.html"),
    };
    let top = top.ok_or_else(|| Error::NoHomePage(tree.root().to_owned()))?;
    let error_pages = tree.files().filter(|&file| site.server.is_error_page(file));
    let roots = error_pages.chain([top]).collect();
    let reached = reached(site, roots, edges.to_vec());
    // A redirect page is there for links from elsewhere.
    let unreached = tree.files().filter(|&file| !reached[file.index()] && site.is_source(file));
    let orphans = unreached
        .filter(|&file| !is_redirect_page(file) && !is_found_by_name(site, file))
        .filter_map(|file| {
            let kind = if site.format(file).is_some_and(Format::is_page) { "page" } else { "file" };
            let message = format!(
                "readers cannot reach this {kind} by any chain of links from the home page"
            );
            let holder = FileRef::new(Some(file), tree.name(file));
            let problem = Problem {
                link: holder.name.clone(),
                url: Some(site.server.url_of(file)),
                ..Problem::warning(Rule::Orphan, message)
            };
            policy.filter(Finding::new(&holder, 0, Arc::new(problem), ""))
        });
    Ok(orphans.collect())
}

/// Whether hosts, browsers or crawlers find the file with no link.
fn is_found_by_name(site: &Site<'_>, file: FileId) -> bool {
    const NAMES: [&str; 11] = [
        "404.html",
        "CNAME",
        "_headers",
        "_redirects",
        "apple-touch-icon.png",
        "favicon.ico",
        "llms.txt",
        "netlify.toml",
        "objects.inv",
        "robots.txt",
        "vercel.json",
    ];
    let path = site.tree.path(file);
    let name = split_path(path).1;
    let is_companion = |ending: &str| {
        path.strip_suffix(ending.as_bytes()).is_some_and(|of| site.tree.file(of).is_some())
    };
    NAMES.iter().any(|known| known.as_bytes() == name)
        || path.split_str("/").any(|part| part.starts_with(b"."))
        || name.starts_with(b"sitemap") && site.format(file) == Some(Format::Xml)
        || [".gz", ".br", ".zst", ".map"].into_iter().any(is_companion)
}

/// For each file, whether `edges` lead to it from `roots`.
fn reached(site: &Site<'_>, mut roots: Vec<FileId>, mut edges: Vec<(FileId, FileId)>) -> Vec<bool> {
    edges.sort_unstable();
    let mut reached = vec![false; site.tree.len()];
    while let Some(file) = roots.pop() {
        if !std::mem::replace(&mut reached[file.index()], true) {
            let first = edges.partition_point(|&(from, _)| from < file);
            roots.extend(
                edges[first..].iter().take_while(|&&(from, _)| from == file).map(|&(_, to)| to),
            );
        }
    }
    reached
}
