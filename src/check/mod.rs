//! From links to findings.
//!
//! [`engine`] takes each link to the [`rules`], and [`analysis`] looks at what they found as a whole.

mod analysis;
mod engine;
mod model;
mod options;
mod per_link;
mod phases;
mod rules;
#[cfg(test)]
mod tests;

use std::path::Path;

use hashbrown::HashSet;

#[cfg(feature = "browser")]
pub(crate) use self::analysis::browser::BrowserRun;
use self::engine::{Engine, Goal};
use self::model::Policy;
pub use self::model::{
    Baseline, ElementIgnore, Explanation, Finding, Ignore, Level, Report, Rule, Severity, Summary,
};
pub use self::options::CheckOptions;
pub(crate) use self::per_link::{LinkFinding, findings_by_file};
use self::phases::Check;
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

    let mut check = Check::follow_links(options, &context, &policy, errors);
    #[cfg(feature = "browser")]
    check.ask_browser()?;
    check.analyse()?;
    let mut report = check.explain()?;

    report.errors.extend(mounts.into_iter().flat_map(MountedBuild::into_errors));
    // Each server reads the host's configuration, and so each meets the same fault in it.
    keep_one_of_each(&mut report.errors);
    Ok(report)
}

/// Sorts errors by their messages, and drops repeats.
pub(crate) fn keep_one_of_each(errors: &mut Vec<Error>) {
    errors.sort_by_cached_key(Error::to_string);
    errors.dedup_by_key(|error| error.to_string());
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
