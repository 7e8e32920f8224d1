//! The three places that new contents can go.

mod copy;
mod diff;
mod in_place;
mod stage;

use super::options::Output;
use super::plan::Plan;
use super::summary::RewriteSummary;
use crate::error::Error;
use crate::tree::FileId;

pub(super) fn deliver(
    plan: &Plan<'_>,
    output: Output<'_>,
    summary: &mut RewriteSummary,
) -> Result<(), Error> {
    match output {
        Output::Copy(out) => copy::write(plan, out, summary),
        Output::InPlace => in_place::write(plan, &real_changes(plan, summary)?),
        Output::Diff(out) => diff::write(plan, &real_changes(plan, summary)?, out, summary),
    }
}

/// Proves the whole tree, and returns the real files that change, in order.
fn real_changes(plan: &Plan<'_>, summary: &mut RewriteSummary) -> Result<Vec<FileId>, Error> {
    let tree = plan.site.tree;
    let changes =
        plan.for_each("proving", &tree.files().collect::<Vec<_>>(), summary, |_, _| Ok(()))?;
    if let Some(&(linked, real)) = plan.diverging(&changes).first() {
        let other = tree.name(real).to_string();
        return Err(Error::SymlinkConflict { path: tree.os_path(linked), other });
    }
    Ok(changes.count_written(|file| !plan.symlinks.is_linked(file), summary))
}
