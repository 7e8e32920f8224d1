//! What follows from which scripts the pages load.

use std::sync::Arc;

use hashbrown::HashSet;

use crate::check::model::{Finding, Policy, Rule, Severity};
use crate::extract::Format;
use crate::site::Site;
use crate::site::scripts::named_in;
use crate::tree::FileId;

/// Nobody runs a script that no page loads, so what a move breaks in it is only a warning. So it is
/// in an error page, which has to name its base URL.
pub(in crate::check) fn soften_unloaded(
    site: &Site<'_>,
    policy: &Policy<'_>,
    loaded: &HashSet<FileId>,
    findings: &mut [Finding],
) {
    let is_error = |finding: &Finding| {
        finding.rule() == Rule::PinnedInScript && finding.severity == Severity::Error
    };
    if policy.level(Rule::PinnedInScript).is_some() {
        return;
    }
    let files = findings.iter().filter(|it| is_error(it)).filter_map(|it| it.file.id);
    let unused = unused(site, loaded, files);
    for finding in findings {
        let Some(file) = finding.file.id.filter(|_| is_error(finding)) else { continue };
        if site.server.is_error_page(file) {
            finding.severity = Severity::Warning;
        } else if unused.contains(&file) {
            finding.severity = Severity::Warning;
            Arc::make_mut(&mut finding.problem).message += "; no page loads this script";
        }
    }
}

/// The scripts among `files` that are not `loaded`, and that no page or loaded script names.
pub(in crate::check) fn unused(
    site: &Site<'_>,
    loaded: &HashSet<FileId>,
    files: impl Iterator<Item = FileId>,
) -> HashSet<FileId> {
    let is_unloaded =
        |file: &FileId| site.format(*file) == Some(Format::JavaScript) && !loaded.contains(file);
    let unloaded: HashSet<_> = files.filter(is_unloaded).collect();
    if unloaded.is_empty() {
        return unloaded;
    }
    let pages = site.documents().filter(|(_, format)| format.is_page()).map(|(file, _)| file);
    let sources: Vec<_> = pages.chain(loaded.iter().copied()).collect();
    &unloaded - &named_in(site.tree, &Vec::from_iter(unloaded.iter().copied()), &sources)
}
