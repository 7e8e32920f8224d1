//! From links to findings.
//!
//! [`engine`] takes each link to the [`rules`], and [`analysis`] looks at what they found as a whole.

mod analysis;
mod engine;
mod model;
mod options;
mod per_link;
mod rules;
#[cfg(test)]
mod tests;

use std::path::Path;

use hashbrown::HashSet;

#[cfg(feature = "browser")]
pub(crate) use self::analysis::browser::BrowserRun;
use self::analysis::{hints, notes, reachability, removed, unrequested};
use self::engine::{Engine, Goal};
pub use self::model::{
    Baseline, ElementIgnore, Explanation, Finding, Ignore, Level, Report, Rule, Severity, Summary,
};
use self::model::{Policy, sort_and_dedup};
pub use self::options::CheckOptions;
pub(crate) use self::per_link::{LinkFinding, findings_by_file};
use self::rules::{Context, Suggester};
use crate::error::Error;
pub use crate::position::SourceLine;
use crate::server::Server;
use crate::site::{MountedBuild, Site};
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
    options.validate()?;

    // Open the site, where it is and wherever it moves to.
    let mut errors = Vec::new();
    let tree = Tree::walk(dir.as_ref(), &mut errors)?;
    let site = Site::open(&tree, &options.site, &mut errors)?;
    site.server.ensure_config_is_read(options.move_to_server.as_ref())?;
    if site.documents().all(|(file, format)| !format.is_page() || site.is_excluded(file)) {
        return Err(Error::AllPagesExcluded(tree.root().to_owned()));
    }
    let moved = moved_servers(&site, options, &mut errors)?;
    let mounted_trees = options.mounts.iter().map(|mount| Tree::walk(&mount.dir, &mut errors));
    let mounted_trees = mounted_trees.collect::<Result<Vec<_>, _>>()?;
    let mounts: Vec<_> = (mounted_trees.iter().zip(&options.mounts))
        .map(|(tree, mount)| MountedBuild::new(tree, &mount.at, &site.server))
        .collect();
    let suggester = Suggester::new(&site);
    let context = Context {
        mounts: &mounts,
        keeps_metadata: options.keep_metadata,
        checks_external: options.external.is_some(),
        ..Context::new(&site, [&site.server].into_iter().chain(&moved), &suggester)
    };
    let ignores = options.ignores();
    let policy = Policy::new(&options.levels, &ignores, &site);

    // Follow every link.
    let goal = Goal::Findings { policy: &policy, all_edges: options.orphans };
    let mut engine = Engine::new(&context, goal);
    let mut output = engine.run();
    errors.append(&mut output.errors);
    let mut findings = output.take_findings();

    // Add what takes a browser, the whole site or the network to see.
    let mut notes = Vec::new();
    #[cfg(feature = "browser")]
    let (from_browser, browser) = match &options.browser {
        Some(options) => {
            let lacking = |file, fragment: &str| engine.page_lacking(file, fragment);
            let seen =
                analysis::browser::check(&context, &policy, options, lacking, &mut findings)?;
            output.edges.extend(seen.edges);
            notes.extend(seen.note);
            (seen.findings, Some(seen.summary))
        }
        None => {
            notes.extend(analysis::offer::offer(&site, output.counts.pages, &findings));
            (Vec::new(), None)
        }
    };
    #[cfg(not(feature = "browser"))]
    let (from_browser, browser) = (Vec::new(), None);
    let sorted = findings.len();
    reachability::soften_unloaded_stylesheets(&site, &policy, &output.edges, &mut findings);
    analysis::scripts::soften_unloaded(&site, &policy, &output.loaded_scripts, &mut findings);
    if options.orphans {
        let is_redirect_page = |file| engine.is_redirect_page(file);
        findings.extend(reachability::orphans(&site, &policy, &output.edges, is_redirect_page)?);
    }
    #[cfg(feature = "external")]
    if let Some(external) = &options.external {
        match analysis::external::ask_hosts(&site, &policy, external, &mut output, &mut notes) {
            Ok(found) => findings.extend(found),
            Err(error) => errors.push(error),
        }
    }
    if findings.len() > sorted {
        sort_and_dedup(&mut findings);
    }
    unrequested::soften(&context, &policy, &output.linked_error_pages, &mut findings);
    if let Some(previous) = &options.previous {
        let removed = removed::since(previous, &site, &engine, &policy, &mut notes, &mut errors)?;
        findings.splice(..0, removed);
    }

    // Explain the findings.
    let likely_base_url = output.absolute_links.likely_base_url(&tree, site.address().prefix());
    let hints = hints::hints(&site, &mut findings, output.counts, likely_base_url.as_ref());
    if options.external.is_none() && likely_base_url.is_none() {
        notes.extend(notes::unknown_origin(&output.absolute_links));
    }
    #[cfg(feature = "sources")]
    if let Some(dir) = &options.sources {
        analysis::sources::attach(dir, &tree, &mut findings, &mut errors)?;
    }
    notes.extend(notes::take_excluded_refusals(&site, &mut errors));
    // No link is written where these stand, so they neither compete with one nor have a source.
    if !from_browser.is_empty() {
        findings.extend(from_browser);
        findings
            .sort_by(|a, b| (&a.file, a.line(), a.column()).cmp(&(&b.file, b.line(), b.column())));
    }
    if options.deny_warnings {
        policy.deny_warnings(&mut findings);
    }
    notes.extend(notes::notes(&context, &policy));
    drop(engine);
    errors.extend(mounts.into_iter().flat_map(MountedBuild::into_errors));
    // Each server reads the host's configuration, and so each meets the same fault in it.
    errors.sort_by_cached_key(Error::to_string);
    errors.dedup_by_key(|error| error.to_string());

    let summary = Summary {
        base_url: site.address().to_string(),
        base_url_source: site.address_source,
        likely_base_url: likely_base_url.map(|url| url.to_string()),
        server: site.server.profile().name().to_owned(),
        server_source: site.server_source,
        move_to: moved.iter().map(|server| server.address().to_string()).collect(),
        move_to_server: moved.first().map(|server| server.profile().name().to_owned()),
        pages: output.counts.pages,
        links: output.counts.links,
        unchecked_external: output.counts.external,
        baselined: 0,
        browser,
    };
    let dir = dir.as_ref().to_owned();
    Ok(Report {
        dir,
        summary,
        findings,
        hints: hints.texts,
        hints_explain_most: hints.explain_most,
        notes,
        stale_baseline: Vec::new(),
        errors,
    })
}

/// The documents that `server` sends in other directories than their own. A check's suggestions and
/// a rewrite both rest on this answer.
pub(crate) fn with_alternate_urls(site: &Site<'_>, server: &Server<'_>) -> HashSet<FileId> {
    let suggester = Suggester::new(site);
    let context = Context::new(site, [server], &suggester);
    let mut engine = Engine::new(&context, Goal::AlternateUrls);
    engine.run();
    engine.with_alternate_urls().clone()
}

/// Those of `scripts` that no page loads or names. A check and a rewrite both rest on this answer.
pub(crate) fn unused_scripts(site: &Site<'_>, scripts: &[FileId]) -> HashSet<FileId> {
    if scripts.is_empty() {
        return HashSet::new();
    }
    let suggester = Suggester::new(site);
    let context = Context::new(site, [&site.server], &suggester);
    let loaded = Engine::new(&context, Goal::LoadedScripts).run().loaded_scripts;
    analysis::scripts::unused(site, &loaded, scripts.iter().copied())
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
