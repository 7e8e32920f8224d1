//! What a move makes stale in scripts, apart from their links: it is replaced, or it is named.

use super::edits::Edits;
use super::summary::{Note, Remark, RewriteSummary};
use crate::check::unused_scripts;
use crate::extract::{Format, Span};
use crate::site::Site;
use crate::site::scripts::{Evidence, Pinned};

/// Replaces what it may and can of `found`, and judges the file by what is left.
pub(super) fn replace_or_name(edits: &mut Edits<'_>, found: Vec<Pinned>, may_replace: bool) {
    let text = &edits.source.text;
    let mut has_weak_remark = false;
    for Pinned { span, evidence, replacement } in found {
        let old = &text[span.range()];
        match (replacement, evidence) {
            (Some(new), _) if may_replace => {
                edits.edit_outside_links(span, new, Note::ReplacedInScript);
            }
            (_, Evidence::Framework(framework)) => {
                let advice = format!("{}: set `{}`", framework.name, framework.setting);
                edits.note_with(span, Note::FrameworkBase, advice);
            }
            (_, Evidence::File) => edits.note(span, Note::PathInScript, old),
            // One remark names the file.
            (_, Evidence::Weak) if has_weak_remark => {}
            (_, Evidence::Weak) => {
                has_weak_remark = true;
                edits.note(span, Note::InScript, old);
            }
        }
    }
}

pub(super) fn name_syntax_errors(edits: &mut Edits<'_>) {
    for error in &edits.document.code.syntax_errors {
        edits.note(
            Span { start: error.offset, end: error.offset },
            Note::UnparsedScript,
            &error.cause,
        );
    }
}

/// A script that no page loads fails no run. Nor does one in an error page, which has to name its
/// base URL. To learn which are loaded takes another pass, so that waits for a reason.
pub(super) fn soften_unused(site: &Site<'_>, summary: &mut RewriteSummary) {
    let file_of = |remark: &Remark| site.tree.file(remark.file.as_bytes());
    let is_pinned = |note| matches!(note, Note::FrameworkBase | Note::PathInScript);
    let matters_if_run = |note: Note| match note {
        Note::StaleHash => false,
        Note::Malformed | Note::UnparsedScript | Note::MissingTarget => true,
        note => note.is_failure(),
    };
    let in_doubt = summary.remarks.iter().filter(|it| matters_if_run(it.note)).filter_map(file_of);
    let scripts: Vec<_> =
        in_doubt.filter(|&file| site.format(file) == Some(Format::JavaScript)).collect();
    let unused = unused_scripts(site, &scripts);
    summary.revise_remarks(|remark| {
        let Some(file) = file_of(remark) else { return Some(remark.note) };
        let is_unused = unused.contains(&file);
        match remark.note {
            note if is_pinned(note) && (is_unused || site.server.is_error_page(file)) => {
                Some(Note::InScript)
            }
            note if is_unused && matters_if_run(note) => None,
            note => Some(note),
        }
    });
}
