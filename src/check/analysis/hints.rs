//! The options to try, where a wrong base URL or a wrong server is the likely cause of findings.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use hashbrown::HashMap;
use rayon::prelude::*;
use url::{Position, Url};

use crate::check::engine::Counts;
use crate::check::model::{Finding, Rule, Severity};
use crate::resolve::Address;
use crate::server::Server;
use crate::site::{ServerSource, Site, servers_with_signs};

/// Enough findings to tell a cause by, and few enough to try under several guesses.
const SAMPLE_SIZE: usize = 256;
const DEEPEST_PREFIX: usize = 8;
/// These are tried with no sign of them in the site. Of those that serve as much, the first wins.
const COMMON_SERVERS: [&str; 4] = ["plain", "github-pages", "netlify", "vercel"];

#[derive(Default)]
pub(in crate::check) struct Hints {
    /// The likeliest comes first.
    pub texts: Vec<String>,
    /// Whether most of the links that miss their targets would work under a hint.
    pub explain_most: bool,
}

/// `likely_base_url` is the one that the site's absolute links suggest.
///
/// If hints explain most misses, the links are likely right as they are, and so the guesses at
/// other links are withdrawn.
pub(in crate::check) fn hints(
    site: &Site<'_>,
    findings: &mut [Finding],
    counts: Counts,
    likely_base_url: Option<&Address>,
) -> Hints {
    let mut hints = likely_causes(site, findings, counts);
    if let Some(url) = likely_base_url {
        hints.texts.push(format!(
            "try --base-url {url}: the site's links suggest that it is served there. Until its domain is known, absolute links to its own pages and mixed content are not checked"
        ));
    }
    let is_guess = |finding: &&mut Finding| {
        finding.rule() == Rule::MissingTarget
            && finding.move_to().is_none()
            && finding.problem.suggestion.is_some()
    };
    if hints.explain_most {
        for finding in findings.iter_mut().filter(is_guess) {
            Arc::make_mut(&mut finding.problem).suggestion = None;
        }
    }
    hints
}

fn likely_causes(site: &Site<'_>, findings: &[Finding], counts: Counts) -> Hints {
    let is_miss = |finding: &&Finding| {
        finding.move_to().is_none()
            && matches!(
                finding.rule(),
                Rule::MissingTarget | Rule::MissingPrefix | Rule::OutsideTree
            )
    };
    let misses: Vec<_> = findings.iter().filter(is_miss).collect();
    let stride = misses.len().div_ceil(SAMPLE_SIZE).max(1);
    let sample: Vec<_> = misses.iter().copied().step_by(stride).collect();
    let is_most = |explained: usize| explained >= 2 && explained * 2 >= sample.len();
    let mut texts = Vec::new();

    // Root-relative links that work are evidence for the prefix in use.
    if let Some((prefix, votes)) = likeliest_prefix(site, &sample)
        && is_most(votes)
        && votes * stride > counts.working_root_relative
    {
        let url = site.address().with_prefix(&prefix);
        texts.push(format!(
            "try --base-url {url}: most of the failing links are written for a site at {prefix}"
        ));
    }
    if !matches!(site.server_source, ServerSource::Default | ServerSource::File(_)) {
        return Hints { explain_most: !texts.is_empty(), texts };
    }
    let with_signs = servers_with_signs(site.tree).map(|(name, _)| name);
    if let Some((name, served)) = best_server(site, with_signs.chain(COMMON_SERVERS), &sample)
        && is_most(served)
    {
        texts.push(format!("try --server {name}: it serves most of the missing targets"));
        return Hints { texts, explain_most: true };
    }
    let explain_most = !texts.is_empty();
    texts.extend(hint_from_signs(site, findings));
    Hints { texts, explain_most }
}

/// The other prefix under which most of the failing links would reach a file.
fn likeliest_prefix(site: &Site<'_>, sample: &[&Finding]) -> Option<(String, usize)> {
    let address = site.address();
    if address.is_disk() {
        return None;
    }
    let lenient = server_named(site, "github-pages")?;
    let mut paths = HashMap::<&str, usize>::new();
    let rooted = sample.iter().filter(|finding| finding.problem.is_rooted);
    for url in rooted.filter_map(|finding| finding.problem.url.as_ref()) {
        *paths.entry(url.path()).or_default() += 1;
    }
    let splits = paths.into_iter().flat_map(|(path, count)| {
        let slashes = path.match_indices('/').take(DEEPEST_PREFIX);
        slashes.map(move |(at, _)| (path.split_at(at + 1), count))
    });
    let splits: Vec<_> = splits.filter(|((prefix, _), _)| *prefix != address.prefix()).collect();
    let reaches_file = |((_, rest), _): &((&str, &str), usize)| {
        let url = address.with_prefix(&format!("{}{rest}", address.prefix()));
        [&site.server, &lenient].iter().any(|server| server.file_at(url.url()).is_some())
    };
    let mut votes = BTreeMap::<&str, usize>::new();
    // Any missing directory could be taken for the prefix of the home page.
    let mut with_inner_file = BTreeSet::new();
    for ((prefix, rest), count) in splits.into_par_iter().filter(reaches_file).collect::<Vec<_>>() {
        *votes.entry(prefix).or_default() += count;
        if !matches!(rest, "" | "index.html") {
            with_inner_file.insert(prefix);
        }
    }
    votes.retain(|prefix, _| with_inner_file.contains(prefix));
    let (prefix, count) = votes.into_iter().rev().max_by_key(|&(_, count)| count)?;
    Some((prefix.to_owned(), count))
}

/// A host that the site has a file for is worth a hint if it would clear a single error.
fn hint_from_signs(site: &Site<'_>, findings: &[Finding]) -> Option<String> {
    let is_error = |it: &&Finding| it.severity() == Severity::Error && it.move_to().is_none();
    let misses: Vec<_> = findings.iter().filter(is_error).collect();
    let signs: Vec<_> = servers_with_signs(site.tree).collect();
    let (name, served) = best_server(site, signs.iter().map(|&(name, _)| name), &misses)?;
    let (_, file) = signs.iter().find(|&&(server, _)| server == name)?;
    Some(format!(
        "try --server {name}: the site has a {file} file, and that host would clear {served} of the errors"
    ))
}

/// The first of the servers that would answer the most `misses`, and their number, unless it is 0.
fn best_server(
    site: &Site<'_>,
    names: impl Iterator<Item = &'static str>,
    misses: &[&Finding],
) -> Option<(&'static str, usize)> {
    let mut names = names.filter(|&name| name != site.server.profile().name()).peekable();
    names.peek()?;
    let mut urls = HashMap::<&str, (&Url, usize)>::new();
    let missing =
        misses.iter().filter(|it| matches!(it.rule(), Rule::MissingTarget | Rule::CaseMismatch));
    for url in missing.filter_map(|finding| finding.problem.url.as_ref()) {
        urls.entry(&url[..Position::AfterQuery]).or_insert((url, 0)).1 += 1;
    }
    if urls.is_empty() {
        return None;
    }
    let urls: Vec<_> = urls.into_values().collect();
    let mut best = None;
    for name in names {
        let server = server_named(site, name)?;
        let answered = urls.par_iter().filter(|(url, _)| server.file_at(url).is_some());
        let served: usize = answered.map(|(_, count)| count).sum();
        if served > best.map_or(0, |(_, most)| most) {
            best = Some((name, served));
        }
    }
    best
}

/// A guess at the server. Faults in a configuration that only it would read are not this run's.
fn server_named<'t>(site: &Site<'t>, name: &str) -> Option<Server<'t>> {
    let profile = site.server.profile().on_host(name)?;
    Some(Server::new(site.tree, site.address().clone(), profile, &mut Vec::new()))
}
