//! From links to findings.
//!
//! Every document is read once, in parallel. A fragment whose page has not been read yet is taken
//! to exist, and the few links that were wrong in that are checked again once all anchors are
//! known. Last come the pages that some link opens at a further URL.

mod agenda;
mod anchors;
mod assumptions;
mod baseline;
mod candidates;
mod checker;
mod finding;
mod harvest;
mod hints;
mod judge;
mod options;
#[cfg(feature = "external")]
mod outside;
mod pass;
mod policy;
mod reachable;
mod references;
mod report;
mod rule;
mod scope;
mod scopes;
mod sources;
mod suggest;
mod visit;

use std::path::Path;

use hashbrown::HashSet;

pub use self::baseline::Baseline;
use self::checker::Checker;
pub use self::finding::{Finding, SourceLine};
use self::finding::{Move, settle};
use self::judge::Judge;
pub use self::options::CheckOptions;
pub use self::policy::{Ignore, Level};
pub use self::report::{Report, Summary};
pub use self::rule::{Explanation, Rule, Severity};
use self::suggest::Suggester;
use crate::error::Error;
use crate::server::Server;
use crate::site::{OldAddress, Site};
use crate::tree::{FileId, Tree};

/// Checks every link of the tree under `dir`, in place and under each move.
///
/// ```
/// use linkshift::{CheckOptions, Rule, SiteOptions};
///
/// let options = CheckOptions {
///     site: SiteOptions {
///         base_url: Some("http://data.example.org:8080/comp348/".parse()?),
///         ..Default::default()
///     },
///     move_to: vec!["https://mirror.example.net/".parse()?],
///     ..Default::default()
/// };
/// let report = linkshift::check("fixtures/course", &options)?;
/// assert!(report.findings.iter().any(|finding| finding.rule() == Rule::PinnedOrigin));
/// # Ok::<(), linkshift::Error>(())
/// ```
///
/// # Errors
///
/// If `dir` cannot be read or holds no page, or if the options cannot work. A single file that
/// cannot be read is in [`Report::errors`], and the others are still checked.
pub fn check(dir: impl AsRef<Path>, options: &CheckOptions) -> Result<Report, Error> {
    let mut errors = Vec::new();
    let tree = Tree::walk(dir.as_ref(), &mut errors)?;
    let site = Site::open(&tree, &options.site, &mut errors)?;
    let moved = moved_servers(&site, options, &mut errors)?;
    let moves = moved
        .iter()
        .zip(1..)
        .map(|(server, order)| Move { order, to: server.address().to_string().into() });
    let suggester = Suggester::new(&site);
    let judge = Judge {
        site: &site,
        servers: [&site.server].into_iter().chain(&moved).collect(),
        moves: [None].into_iter().chain(moves.map(Some)).collect(),
        suggester: &suggester,
        keeps_metadata: options.keep_metadata,
    };
    let checker = Checker::new(&judge, options);
    let mut harvest = checker.run();
    errors.append(&mut harvest.errors);

    let mut findings = harvest.take_findings();
    let settled = findings.len();
    reachable::soften_unloaded_stylesheets(&site, &checker.policy, &harvest.edges, &mut findings);
    if options.orphans {
        // A stub is there for links from elsewhere.
        let is_stub = |file| checker.pages.get(file).is_some_and(|facts| facts.refresh.is_some());
        findings.extend(reachable::orphans(&site, &checker.policy, &harvest.edges, is_stub)?);
    }
    let mut notes = Vec::new();
    #[cfg(feature = "external")]
    if let Some(external) = &options.external {
        match outside::ask_hosts(
            &site,
            &checker.policy,
            external,
            harvest.outside_links,
            &mut notes,
        ) {
            Ok(answered) => {
                findings.extend(answered.findings);
                harvest.counts.outside -= answered.links;
            }
            Err(error) => errors.push(error),
        }
    }
    if findings.len() > settled {
        settle(&mut findings);
    }
    let hints = hints::hints(&site, &mut findings, harvest.counts);
    if options.deny_warnings {
        let denied =
            findings.iter_mut().filter(|finding| checker.policy.level(finding.rule()).is_none());
        denied.for_each(|finding| finding.severity = Severity::Error);
    }
    if let Some(sources) = &options.sources {
        sources::attach(sources, &tree, &mut findings, &mut errors)?;
    }
    if moved
        .iter()
        .any(|server| OldAddress::has_unsearchable_prefix(site.address(), server.address()))
    {
        notes.push(OldAddress::UNSEARCHABLE.to_owned());
    }
    notes.extend(
        checker
            .policy
            .unmatched_ignores()
            .map(|ignore| format!("this ignore matches no finding: {ignore}")),
    );
    let unmatched_excludes = options
        .site
        .exclude
        .iter()
        .filter(|glob| !tree.files().any(|file| glob.matches_source(&tree.name(file))));
    notes.extend(unmatched_excludes.map(|glob| format!("this exclude matches no file: `{glob}`")));

    let summary = Summary {
        base_url: site.address().to_string(),
        base_url_source: site.address_source,
        server: site.server.profile().name().to_owned(),
        move_to: moved.iter().map(|server| server.address().to_string()).collect(),
        move_to_server: moved.first().map(|server| server.profile().name().to_owned()),
        pages: harvest.counts.pages,
        links: harvest.counts.links,
        unchecked_external: harvest.counts.outside,
        baselined: 0,
    };
    // Each server reads the host's configuration, and so each meets the same fault in it.
    errors.sort_by_cached_key(Error::to_string);
    errors.dedup_by_key(|error| error.to_string());
    Ok(Report {
        dir: dir.as_ref().to_owned(),
        summary,
        findings,
        hints,
        notes,
        stale_baseline: Vec::new(),
        errors,
    })
}

/// The documents that some link opens in another directory than their own, under `server`.
pub(crate) fn documents_with_further_urls(site: &Site<'_>, server: &Server<'_>) -> HashSet<FileId> {
    let suggester = Suggester::new(site);
    let judge = Judge {
        site,
        servers: vec![server],
        moves: vec![None],
        suggester: &suggester,
        keeps_metadata: false,
    };
    let levels = Rule::ALL.iter().map(|&rule| (rule, Level::Allow)).collect();
    Checker::new(&judge, &CheckOptions { levels, ..CheckOptions::default() })
        .documents_with_further_urls()
}

fn moved_servers<'t>(
    site: &Site<'t>,
    options: &CheckOptions,
    errors: &mut Vec<Error>,
) -> Result<Vec<Server<'t>>, Error> {
    let profile = options.move_to_server.as_ref();
    if options.move_to.is_empty() && profile.is_some() {
        return Ok(vec![site.moved(None, profile, errors)?]);
    }
    let mut servers: Vec<Server<'_>> = Vec::new();
    for to in &options.move_to {
        let server = site.moved(Some(to), profile, errors)?;
        if servers.iter().all(|earlier| earlier.address() != server.address()) {
            servers.push(server);
        }
    }
    Ok(servers)
}
