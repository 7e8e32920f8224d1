//! The pages and anchors that an earlier release published, and that the site has lost.

use std::path::Path;
use std::sync::Arc;

use hashbrown::HashMap;

use crate::check::engine::Engine;
use crate::check::model::{FileRef, Finding, Policy, Problem, Rule, Severity};
use crate::error::Error;
use crate::paths::display_path;
use crate::position::Position;
use crate::releases::{self, Published, Release, Removed};
use crate::resolve::Address;
use crate::server::{MissReason, Outcome};
use crate::site::Site;
use crate::tree::FileId;

/// Compares the site, which `engine` has read, with the release at `previous`. The findings are in
/// the order of its files.
pub(in crate::check) fn since(
    previous: &Path,
    site: &Site<'_>,
    engine: &Engine<'_>,
    policy: &Policy<'_>,
    notes: &mut Vec<String>,
    errors: &mut Vec<Error>,
) -> Result<Vec<Finding>, Error> {
    let keep_lost = |url: &str, anchors: &mut Vec<&str>| {
        if let Some(file) = page_with_anchors(site, url) {
            anchors.retain(|anchor| engine.page_lacking(file, anchor).is_some());
        }
    };
    let release = releases::read(previous, site, &keep_lost, errors)?;
    let removed = releases::removed(&release, site);
    let by_url: HashMap<_, _> = removed.iter().map(|it| (&it.published.url, it)).collect();
    let mut findings = Vec::new();
    for published in &release.published {
        match by_url.get(&published.url) {
            Some(removed) => findings.push(removed_page(&release, removed, site)),
            None => findings.extend(removed_anchors(&release, published, site, engine)),
        }
    }
    let mut findings: Vec<_> = findings.into_iter().filter_map(|it| policy.filter(it)).collect();
    findings.sort_by(|a, b| (a.file(), a.position).cmp(&(b.file(), b.position)));

    if findings.iter().any(|finding| finding.problem.suggestion.is_some()) {
        notes.push("`linkshift redirects` writes the redirects for the pages that moved".into());
    }
    if release.outside > 0 {
        let (path, address, count) = (display_path(previous), site.address(), release.outside);
        notes.push(format!("{path}: URLs that are not under {address} were not checked ({count})"));
    }
    Ok(findings)
}

/// The file in which a fragment of `url` is looked for. A redirect may set a fragment of its own.
fn page_with_anchors(site: &Site<'_>, url: &str) -> Option<FileId> {
    let answer = site.server.answer(&Published::resolve(site.address(), url));
    let keeps_fragment = answer.redirected_to.is_none_or(|url| url.fragment().is_none());
    match answer.outcome {
        Outcome::File(file) if keeps_fragment => Some(file),
        _ => None,
    }
}

fn removed_page(release: &Release, removed: &Removed<'_>, site: &Site<'_>) -> Finding {
    let Removed { published, url, answer, moved_to } = removed;
    let link = if url.is_empty() { "./" } else { url };
    let resolved = Published::resolve(site.address(), url);
    let fate = match &answer.outcome {
        Outcome::Fallback(file) => {
            format!("now only a catch-all answers, with {}", site.tree.name(*file))
        }
        Outcome::Loop => "now its redirects never end".into(),
        Outcome::Missing(miss) if let MissReason::Unpublished(why) = miss.reason => {
            format!("now it is not: {why}")
        }
        _ if site.server.has_rule_for(&resolved) => "now the rule for it leads to no page".into(),
        _ => "is now gone".into(),
    };
    let mut problem = Problem {
        link: link.to_owned(),
        url: Some(resolved),
        ..Problem::error(Rule::RemovedPage, format!("{link} was published, and {fate}"))
    };
    if let Some(file) = *moved_to {
        let url = site.server.url_of(file);
        let from_top = Published::from_top(site.address(), &url).unwrap_or(Address::show(&url));
        let to = if from_top.is_empty() { "./" } else { from_top };
        problem.message += &format!("; it has moved to {to}");
        problem.suggestion = Some(to.to_owned());
    }
    if let Some(point) = answer.unverified {
        problem.severity = Severity::Warning;
        problem.message += &format!(" (not verified: {point})");
    }
    located(Finding::new(&file_of(release, published), 0, problem.into(), ""), published.position)
}

fn removed_anchors(
    release: &Release,
    published: &Published,
    site: &Site<'_>,
    engine: &Engine<'_>,
) -> Vec<Finding> {
    if published.anchors.is_empty() {
        return Vec::new();
    }
    let Some(page) = published.urls().find_map(|url| page_with_anchors(site, url)) else {
        return Vec::new();
    };
    let file = file_of(release, published);
    let mut problem = None;
    let lost = published.anchors.iter().filter_map(|anchor| {
        let lacking = engine.page_lacking(page, &anchor.name)?;
        let problem = problem.get_or_insert_with(|| {
            let message = format!("{} has lost a published anchor", site.tree.name(lacking));
            let link = format!("{}#", published.url);
            let url = Some(Published::resolve(site.address(), &link));
            Arc::new(Problem { link, url, ..Problem::warning(Rule::RemovedAnchor, message) })
        });
        let finding = Finding::new(&file, 0, Arc::clone(problem), &anchor.name);
        Some(located(finding, anchor.position.or(published.position)))
    });
    lost.collect()
}

fn file_of(release: &Release, published: &Published) -> Arc<FileRef> {
    let in_previous = Some(release.path_of(published));
    Arc::new(FileRef { id: None, name: published.file.clone(), in_previous })
}

fn located(finding: Finding, position: Option<Position>) -> Finding {
    Finding { position: position.unwrap_or(finding.position), ..finding }
}
