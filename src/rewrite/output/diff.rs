//! The changes as a unified diff.

use std::io::{self, Write};
use std::path::{Component, Path};

use bstr::ByteSlice;
use rayon::prelude::*;
use similar::TextDiff;

use crate::error::Error;
use crate::files::path_from_here;
use crate::rewrite::contents::{Contents, Turn, Worker};
use crate::rewrite::summary::{Note, RewriteSummary};
use crate::tree::{FileId, Tree};

const FILES_AT_A_TIME: usize = 256;

pub(super) fn write(
    contents: &Contents<'_>,
    files: &[FileId],
    out: &mut dyn Write,
    summary: &mut RewriteSummary,
) -> Result<(), Error> {
    let tree = contents.site.tree;
    let (copies, files): (Vec<_>, Vec<_>) =
        files.iter().partition(|&&file| contents.turn(file) == Turn::Copies);
    summary.is_preview = true;
    summary.counts.remove(&Note::CopyUpdated);
    copies
        .into_iter()
        .for_each(|copy| summary.remark_on_file(&tree.name(copy), Note::CopyNotShown));
    let failure = |cause| Error::Write { path: "the diff".into(), cause };
    let diff_of = |worker: &mut Worker<'_>, &file: &FileId| match worker.content(file)? {
        Some(new) => unified(&label(tree, file), worker.old_content(file)?, &new).map_err(failure),
        None => Ok(Vec::new()),
    };
    for batch in files.chunks(FILES_AT_A_TIME) {
        for diff in batch.par_iter().map_init(|| contents.worker(), diff_of).collect::<Vec<_>>() {
            out.write_all(&diff?).map_err(failure)?;
        }
    }
    Ok(())
}

/// The file's path from the current directory if it lies below that, or else from the tree's top.
fn label(tree: &Tree, file: FileId) -> Vec<u8> {
    let is_below = tree
        .root()
        .components()
        .all(|part| matches!(part, Component::Normal(_) | Component::CurDir));
    let top = path_from_here(if is_below { tree.root() } else { Path::new("") }, "");
    [top.as_bytes(), tree.path(file)].concat()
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
