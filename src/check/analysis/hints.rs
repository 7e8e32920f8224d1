//! The one likely cause of many findings: a wrong address, or a wrong server.

use std::collections::BTreeMap;
use std::sync::Arc;

use url::Url;

use crate::check::engine::Counts;
use crate::check::model::{Finding, Rule};
use crate::server::{Profile, Server};
use crate::site::Site;

/// Enough findings to tell a cause by, and few enough to try under several guesses.
const SAMPLE_SIZE: usize = 256;
const DEEPEST_PREFIX: usize = 8;

/// With a hint, the links are likely right as they are, so it withdraws guesses at others.
pub(in crate::check) fn hints(
    site: &Site<'_>,
    findings: &mut [Finding],
    counts: Counts,
) -> Vec<String> {
    let hints = likely_causes(site, findings, counts);
    let is_guess = |finding: &Finding| {
        finding.rule() == Rule::MissingTarget
            && finding.move_to().is_none()
            && finding.problem.suggestion.is_some()
    };
    for finding in findings.iter_mut().filter(|finding| !hints.is_empty() && is_guess(finding)) {
        Arc::make_mut(&mut finding.problem).suggestion = None;
    }
    hints
}

fn likely_causes(site: &Site<'_>, findings: &[Finding], counts: Counts) -> Vec<String> {
    let is_miss = |finding: &&Finding| {
        finding.move_to().is_none()
            && matches!(
                finding.rule(),
                Rule::MissingTarget | Rule::MissingPrefix | Rule::OutsideTree
            )
    };
    let misses: Vec<_> = findings.iter().filter(is_miss).collect();
    let stride = misses.len().div_ceil(SAMPLE_SIZE).max(1);
    let sample: Vec<_> = misses.into_iter().step_by(stride).collect();
    let is_most = |explained: usize| explained >= 2 && explained * 2 >= sample.len();
    // Root-relative links that work are evidence for the prefix in use.
    let prefix = likeliest_prefix(site, &sample)
        .filter(|&(_, votes)| is_most(votes) && votes * stride > counts.working_root_relative);
    let server = likeliest_server(site, &sample).filter(|&(_, votes)| is_most(votes));
    let prefix = prefix.map(|(prefix, _)| {
        format!(
            "try --base-url {}: most of the failing links are written for a tree at {prefix}",
            site.address().with_prefix(&prefix)
        )
    });
    let server = server
        .map(|(name, _)| format!("try --server {name}: it serves most of the missing targets"));
    prefix.into_iter().chain(server).collect()
}

/// The other prefix under which most of the failing links would reach a file.
fn likeliest_prefix(site: &Site<'_>, sample: &[&Finding]) -> Option<(String, usize)> {
    let address = site.address();
    if address.is_disk() {
        return None;
    }
    let lenient = server_named(site, "github-pages")?;
    let mut votes = BTreeMap::<&str, usize>::new();
    let rooted = sample.iter().filter(|finding| finding.problem.is_rooted);
    for path in rooted.filter_map(|finding| finding.problem.url.as_ref()).map(Url::path) {
        for (at, _) in path.match_indices('/').take(DEEPEST_PREFIX) {
            let (prefix, rest) = path.split_at(at + 1);
            let url = address.with_prefix(&format!("{}{rest}", address.prefix()));
            if prefix != address.prefix()
                && [&site.server, &lenient].iter().any(|server| server.file_at(url.url()).is_some())
            {
                *votes.entry(prefix).or_default() += 1;
            }
        }
    }
    let (prefix, count) = votes.into_iter().rev().max_by_key(|&(_, count)| count)?;
    Some((prefix.to_owned(), count))
}

/// Under the default server, the host that would serve most of the missing targets.
fn likeliest_server(site: &Site<'_>, sample: &[&Finding]) -> Option<(&'static str, usize)> {
    if *site.server.profile() != Profile::default() || sample.is_empty() {
        return None;
    }
    let has = |name: &str| site.tree.file(name.as_bytes()).is_some();
    // Of hosts that serve as many, the last wins: the one that the tree is configured for.
    let mut hosts = [
        ("vercel", has("vercel.json")),
        ("netlify", has("netlify.toml") || has("_redirects")),
        ("github-pages", has(".nojekyll") || has("CNAME")),
    ];
    hosts.sort_by_key(|&(_, is_configured)| is_configured);
    let votes = hosts.into_iter().filter_map(|(name, _)| {
        let server = server_named(site, name)?;
        let missing = sample.iter().filter(|finding| finding.rule() == Rule::MissingTarget);
        Some((
            name,
            missing
                .filter_map(|finding| finding.problem.url.as_ref())
                .filter(|url| server.file_at(url).is_some())
                .count(),
        ))
    });
    votes.max_by_key(|&(_, count)| count)
}

/// A guess at the server. Faults in a configuration that only it would read are not this run's.
fn server_named<'t>(site: &Site<'t>, name: &str) -> Option<Server<'t>> {
    Some(Server::new(site.tree, site.address().clone(), name.parse().ok()?, &mut Vec::new()))
}
