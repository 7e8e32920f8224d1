//! The three places that new contents can go.

mod copy;
mod diff;
mod in_place;
mod stage;

use super::contents::Contents;
use super::options::Output;
use super::summary::RewriteSummary;
use crate::error::Error;
use crate::tree::FileId;

pub(super) fn deliver(
    contents: &Contents<'_>,
    output: Output<'_>,
    summary: &mut RewriteSummary,
) -> Result<(), Error> {
    match output {
        Output::Copy(out) => copy::write(contents, out, summary),
        Output::InPlace => in_place::write(contents, &real_changes(contents, summary)?),
        Output::Diff(out) => diff::write(contents, &real_changes(contents, summary)?, out, summary),
    }
}

/// Proves the whole tree, and returns the real files that change, in order.
fn real_changes(
    contents: &Contents<'_>,
    summary: &mut RewriteSummary,
) -> Result<Vec<FileId>, Error> {
    let tree = contents.site.tree;
    let changes =
        contents.for_each("proving", &tree.files().collect::<Vec<_>>(), summary, |_, _| Ok(()))?;
    if let Some(&(linked, real)) = contents.diverging(&changes).first() {
        let other = tree.name(real).to_string();
        return Err(Error::SymlinkConflict { path: tree.os_path(linked), other });
    }
    Ok(changes.settle(|file| !contents.symlinks.is_linked(file), summary))
}
