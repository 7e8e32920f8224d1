//! The changes as a unified diff.

use std::io::{self, Write};
use std::{env, fs};

use bstr::ByteSlice;
use similar::udiff::UnifiedHunkHeader;
use similar::{Algorithm, ChangeTag, DiffOp, capture_diff_slices, group_diff_ops};

use crate::error::Error;
use crate::files::path_from_here;
use crate::rewrite::plan::Plan;
use crate::rewrite::summary::{Note, RewriteSummary};
use crate::rewrite::worker::{Revision, Worker};
use crate::site::in_order;
use crate::tree::FileId;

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
    in_order(&files, || Worker::new(plan), diff_of, |diff| out.write_all(&diff?).map_err(failure))
}

/// What leads from the current directory to the tree if it lies below that, and else nothing. It
/// is the real path, since git applies no patch through a symbolic link.
fn top_label(plan: &Plan<'_>) -> String {
    let here = env::current_dir().and_then(fs::canonicalize).ok();
    let below = here.and_then(|here| plan.symlinks.real_root.strip_prefix(here).ok());
    below.map_or_else(String::new, |dir| path_from_here(dir, ""))
}

fn unified(path: &[u8], old: &[u8], new: &[u8]) -> io::Result<Vec<u8>> {
    const CONTEXT_LINES: usize = 3;
    let mut diff = Vec::with_capacity(old.len() + new.len());
    write!(diff, "--- {}\n+++ {}\n", quoted("a/", path), quoted("b/", path))?;
    let [old, new] = [old, new].map(lines);
    for hunk in group_diff_ops(compare(&old, &new), CONTEXT_LINES) {
        writeln!(diff, "{}", UnifiedHunkHeader::new(&hunk))?;
        for (tag, lines) in hunk.iter().flat_map(|op| op.iter_slices(&old[..], &new[..])) {
            let sign = match tag {
                ChangeTag::Equal => b' ',
                ChangeTag::Delete => b'-',
                ChangeTag::Insert => b'+',
            };
            for line in lines {
                diff.push(sign);
                diff.extend_from_slice(line);
                if !line.ends_with(b"\n") {
                    diff.extend_from_slice(b"\n\\ No newline at end of file\n");
                }
            }
        }
    }
    diff.shrink_to_fit();
    Ok(diff)
}

/// To git, only a line feed ends a line.
fn lines(text: &[u8]) -> Vec<&[u8]> {
    let mut lines = Vec::with_capacity(bytecount::count(text, b'\n') + 1);
    lines.extend(text.lines_with_terminator());
    lines
}

/// An edit seldom adds or removes a line, so each new line nearly always stands for the old one of
/// the same number. Searching for the shortest diff instead adds about 60% on the JDK's docs.
fn compare(old: &[&[u8]], new: &[&[u8]]) -> Vec<DiffOp> {
    if old.len() != new.len() {
        return capture_diff_slices(Algorithm::Myers, old, new);
    }
    let are_equal: Vec<_> = old.iter().zip(new).map(|(old, new)| old == new).collect();
    let mut end = 0;
    let as_op = |run: &[bool]| {
        let (old_index, new_index, len) = (end, end, run.len());
        end += len;
        if run[0] {
            DiffOp::Equal { old_index, new_index, len }
        } else {
            DiffOp::Replace { old_index, old_len: len, new_index, new_len: len }
        }
    };
    are_equal.chunk_by(|a, b| a == b).map(as_op).collect()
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
