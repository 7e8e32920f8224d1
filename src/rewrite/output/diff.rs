//! The changes as a unified diff.

use std::io::{self, Write};
use std::{env, fs};

use bstr::ByteSlice;
use rayon::prelude::*;
use similar::TextDiff;

use crate::error::Error;
use crate::files::path_from_here;
use crate::rewrite::plan::Plan;
use crate::rewrite::summary::{Note, RewriteSummary};
use crate::rewrite::worker::{Revision, Worker};
use crate::tree::FileId;

const FILES_AT_A_TIME: usize = 256;

pub(super) fn write(
    plan: &Plan<'_>,
    files: &[FileId],
    out: &mut dyn Write,
    summary: &mut RewriteSummary,
) -> Result<(), Error> {
    let tree = plan.site.tree;
    let (copies, files): (Vec<_>, Vec<_>) = files.iter().partition(|&&file| plan.is_copy(file));
    summary.is_preview = true;
    summary.counts.remove(&Note::CopyUpdated);
    copies
        .into_iter()
        .for_each(|copy| summary.remark_on_file(&tree.name(copy), Note::CopyNotShown));
    let failure = |cause| Error::Write { path: "the diff".into(), cause };
    let top = top_label(plan);
    let diff_of = |worker: &mut Worker<'_>, &file: &FileId| match worker.revision(file)? {
        Some(Revision { old, new }) => {
            unified(&[top.as_bytes(), tree.path(file)].concat(), old, &new).map_err(failure)
        }
        None => Ok(Vec::new()),
    };
    for batch in files.chunks(FILES_AT_A_TIME) {
        for diff in batch.par_iter().map_init(|| Worker::new(plan), diff_of).collect::<Vec<_>>() {
            out.write_all(&diff?).map_err(failure)?;
        }
    }
    Ok(())
}

/// What leads from the current directory to the tree if it lies below that, and else nothing. It
/// is the real path, since git applies no patch through a symbolic link.
fn top_label(plan: &Plan<'_>) -> String {
    let here = env::current_dir().and_then(fs::canonicalize).ok();
    let below = here.and_then(|here| plan.symlinks.real_root.strip_prefix(here).ok());
    below.map_or_else(String::new, |dir| path_from_here(dir, ""))
}

fn unified(path: &[u8], old: &[u8], new: &[u8]) -> io::Result<Vec<u8>> {
    let mut diff = format!("--- {}\n+++ {}\n", quoted("a/", path), quoted("b/", path)).into_bytes();
    // To git, only a line feed ends a line.
    let [old, new] = [old, new].map(|text| text.lines_with_terminator().collect::<Vec<_>>());
    for hunk in TextDiff::from_slices(&old, &new).unified_diff().iter_hunks() {
        writeln!(diff, "{}", hunk.header())?;
        for change in hunk.iter_changes() {
            write!(diff, "{}", change.tag())?;
            diff.extend(change.value());
            if !change.value().ends_with(b"\n") {
                diff.extend(b"\n\\ No newline at end of file\n");
            }
        }
    }
    Ok(diff)
}

/// A path as git writes it: in quotes, with octal escapes, unless it is plain.
fn quoted(side: &str, path: &[u8]) -> String {
    let is_plain = |byte: &u8| byte.is_ascii_graphic() && !matches!(byte, b'"' | b'\\');
    let escaped: String =
        path.iter()
            .map(|byte| {
                if is_plain(byte) { char::from(*byte).to_string() } else { format!("\\{byte:03o}") }
            })
            .collect();
    if path.iter().all(is_plain) {
        format!("{side}{escaped}")
    } else {
        format!("\"{side}{escaped}\"")
    }
}
