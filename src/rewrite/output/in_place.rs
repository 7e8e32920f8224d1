//! Replacing files where they are, in an order that lets a second run finish an interrupted one.

use std::io::Write;
use std::{fs, io};

use hashbrown::HashMap;

use crate::error::Error;
use crate::files::{FileVersion, TEMPORARY_PREFIX, replace_unchanged};
use crate::rewrite::plan::Plan;
use crate::rewrite::summary::RewriteSummary;
use crate::tree::{FileId, split_path};

pub(super) fn write(plan: &Plan<'_>, files: &[FileId]) -> Result<(), Error> {
    let tree = plan.site.tree;
    let failure = |file, cause| Error::Write { path: tree.os_path(file), cause };
    // A rename would replace a read-only file all the same, but somebody has marked it as not to be changed.
    let is_read_only = |&&file: &&FileId| {
        fs::metadata(tree.os_path(file)).is_ok_and(|it| it.permissions().readonly())
    };
    if let Some(&file) = files.iter().find(is_read_only) {
        return Err(failure(file, io::Error::other("the file is read-only; nothing was written")));
    }
    let is_stray = |&file: &FileId| {
        split_path(tree.path(file)).1.starts_with(TEMPORARY_PREFIX.as_bytes())
            && !plan.symlinks.is_linked(file)
    };
    for stray in tree.files().filter(is_stray) {
        fs::remove_file(tree.os_path(stray)).map_err(|cause| failure(stray, cause))?;
    }
    // Each file is read again after this, so an earlier edit is part of its new content.
    let versions: HashMap<_, _> =
        files.iter().map(|&file| (file, FileVersion::of(&tree.os_path(file)))).collect();
    for files in plan.in_write_order(files) {
        plan.for_each("writing", &files, &mut RewriteSummary::default(), |file, content| {
            content.map_or(Ok(()), |content| {
                let version = versions.get(&file).and_then(Option::as_ref);
                replace_unchanged(&tree.os_path(file), version, |out| out.write_all(content))
            })
        })?;
    }
    Ok(())
}
