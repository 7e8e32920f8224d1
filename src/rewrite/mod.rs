//! From links to edits to files.
//!
//! Each link is proved twice before it is written. Its new text is resolved against the new base,
//! and the document's new bytes are read again to see that they hold that text and no other change.
//! An edit that no syntax could misread is spared the second.

#[cfg(feature = "browser")]
mod browser;
mod compressed;
mod decision;
mod document;
mod edits;
mod fixes;
mod hashes;
mod heading;
#[cfg(any(test, fuzzing))]
pub(crate) mod invariants;
mod leftovers;
mod maps;
mod options;
mod output;
mod pass;
mod plan;
mod policy_sources;
mod rule_files;
mod scripts;
mod standalone;
mod summary;
mod survey;
mod symlinks;
mod worker;

use std::path::Path;

use hashbrown::HashSet;

use self::decision::LinkRewriter;
use self::fixes::Fixes;
use self::heading::{begin_summary, describe_start};
use self::maps::Maps;
pub use self::maps::PrefixMap;
pub use self::options::{Output, RewriteOptions, Style};
use self::plan::Job;
pub(crate) use self::standalone::{replace_links, rewrite_standalone};
pub use self::summary::{Note, Remark, RewriteSummary};
use self::survey::survey;
use crate::check::{Report, with_alternate_urls};
use crate::error::{Error, OptionsError, all_or_nothing};
use crate::site::{Glob, GlobSet, Site, SiteOptions};
use crate::tree::{FileId, Tree};

/// Rewrites the links of the tree under `dir`.
///
/// Afterwards every link resolves to the URL that it resolved to before, carried to the new address
/// if it is in a tree that moves, and no byte outside a link has changed. A link that cannot be
/// kept is left, and named in the summary.
///
/// ```
/// use linkshift::{Output, RewriteOptions, Style};
///
/// let options = RewriteOptions { style: Some(Style::RootRelative), ..Default::default() };
/// let mut diff = Vec::new();
/// let summary = linkshift::rewrite("fixtures/course", &options, Output::Diff(&mut diff))?;
/// assert!(summary.kept_every_link() && summary.links_changed > 0);
/// # Ok::<(), linkshift::Error>(())
/// ```
///
/// # Errors
///
/// If any file cannot be read or written, if the options cannot work, or if the files are to change
/// in place while the base URL or the server is only inferred. Every file is then wholly
/// old or wholly new, and the same call finishes the job once the cause is gone.
pub fn rewrite(
    dir: impl AsRef<Path>,
    options: &RewriteOptions,
    output: Output<'_>,
) -> Result<RewriteSummary, Error> {
    if options.move_to.is_some() && matches!(output, Output::InPlace) {
        return Err(OptionsError::MoveInPlace.into());
    }
    if let Some(browser) = &options.browser {
        browser.validate()?;
        if !options.map.is_empty() {
            return Err(OptionsError::BrowserWithMap.into());
        }
    }
    let tree = all_or_nothing(|errors| Tree::walk(dir.as_ref(), errors))?;
    let site = all_or_nothing(|errors| Site::open(&tree, &options.site, errors))?;
    site.server.ensure_config_is_read(options.move_to_server.as_ref())?;
    let new = all_or_nothing(|errors| {
        site.moved(options.move_to.as_ref(), options.move_to_server.as_ref(), errors)
    })?;
    let keep = GlobSet::new(&options.keep);
    let maps = Maps::new(&options.map, site.address(), new.address());
    if matches!(output, Output::InPlace) && !maps.can_be_repeated() {
        return Err(OptionsError::MoveInPlace.into());
    }
    let link_rewriter =
        LinkRewriter { old: &site.server, new: &new, options, keep, maps, standalone: None }
            .validated()?;
    if let (Output::InPlace, Some(guess)) = (&output, site.guess()) {
        return Err(Error::Guess(guess));
    }
    let job = Job::Rewrite(&link_rewriter, served_at_several_depths(&site, &link_rewriter)?);
    let mut summary = begin_summary(dir.as_ref(), &link_rewriter, &describe_start(&site));
    summary.advice.extend_from_slice(&site.conflicts);
    #[cfg(feature = "browser")]
    let trial = browser::Trial::begin(&site, options, &output)?;
    output::deliver(&survey(&site, job, &mut summary)?, output, &mut summary)?;
    scripts::soften_unused(&site, &mut summary);
    rule_files::name_broken_rules(&site, &new, &mut summary);
    #[cfg(feature = "browser")]
    if let Some(trial) = trial {
        trial.finish(&site, &new, &mut summary)?;
    }
    summary.conclude(link_rewriter.is_move());
    Ok(summary)
}

/// Applies the suggestions of a report that are certain: those of each
/// [fixable](crate::Finding::is_fixable) finding. `options` are the ones that it was checked with.
///
/// While the base URL or the server is only inferred, just the fixes that hold without it are made, and
/// [`RewriteSummary::guess`] says so.
///
/// # Errors
///
/// As for [`rewrite`].
pub fn fix(
    report: &Report,
    options: &SiteOptions,
    output: Output<'_>,
) -> Result<RewriteSummary, Error> {
    fix_except(report, options, &[], output)
}

/// Like [`fix`], but leaves the links whose targets match a pattern in `keep`.
///
/// # Errors
///
/// As for [`rewrite`].
pub fn fix_except(
    report: &Report,
    options: &SiteOptions,
    keep: &[Glob],
    output: Output<'_>,
) -> Result<RewriteSummary, Error> {
    let tree = all_or_nothing(|errors| Tree::walk(&report.dir, errors))?;
    let site = all_or_nothing(|errors| Site::open(&tree, options, errors))?;
    let mut summary = RewriteSummary::default();
    summary.dir.clone_from(&report.dir);
    let fixes = Fixes::new(&site, report, keep);
    output::deliver(&survey(&site, Job::Fix(fixes), &mut summary)?, output, &mut summary)?;
    if summary.counts.contains_key(&Note::RestsOnGuess) {
        summary.guess = site.guess();
    }
    summary.conclude(false);
    Ok(summary)
}

/// The documents that will be served in other directories than their own, where that matters.
fn served_at_several_depths(
    site: &Site<'_>,
    link_rewriter: &LinkRewriter<'_>,
) -> Result<HashSet<FileId>, Error> {
    let matters =
        link_rewriter.options.style.map_or(link_rewriter.leaves_root(), |it| it == Style::Relative);
    if !matters || link_rewriter.is_for_disk() {
        return Ok(HashSet::new());
    }
    let mut documents = with_alternate_urls(site, &site.server);
    if link_rewriter.changes_server() {
        // A link that only the new server would open elsewhere is rewritten, and so is one that
        // only the old server does.
        let new =
            all_or_nothing(|errors| site.moved(None, Some(link_rewriter.new.profile()), errors))?;
        if !documents.is_empty() {
            documents = &documents & &with_alternate_urls(site, &new);
        }
        documents.extend(new.files_sent_at_any_depth());
    }
    Ok(documents)
}
