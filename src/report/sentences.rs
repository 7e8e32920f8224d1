//! What several formats say in the same words. All of it is [`printable`](super::printable), and
//! none of it is escaped for a format.

use std::borrow::Cow;

use super::places::Places;
use super::words::{brief, counted};
use crate::check::{Finding, Report, Rule, Severity};

/// The link, unless the finding is about a whole file.
pub(super) fn link_of(finding: &Finding) -> Option<Cow<'_, str>> {
    Some(finding.link()).filter(|link| !link.is_empty() && finding.rule() != Rule::Orphan)
}

/// A finding in one line, for a reader who sees no other and is shown [`Places::to_edit`].
pub(super) fn describe(finding: &Finding, places: &Places) -> String {
    let mut line = String::with_capacity(256);
    if let Some(link) = link_of(finding) {
        line.extend([&brief(&link), ": "]);
    }
    if let Some(to) = finding.move_to() {
        line.extend(["after the move to ", &brief(to), ", "]);
    }
    line.push_str(&brief(finding.message()));
    if let Some(suggestion) = finding.suggestion() {
        line.extend(["; write ", &brief(&suggestion)]);
    }
    if finding.source().is_some() {
        line.extend([" (built as ", &places.built(finding).to_string(), ")"]);
    }
    line
}

/// Something that a report says beside its findings.
pub(super) struct Aside {
    pub kind: AsideKind,
    pub text: String,
}

#[derive(Clone, Copy, Eq, PartialEq, serde::Serialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum AsideKind {
    RunError,
    Hint,
    Note,
    Stale,
}

impl AsideKind {
    pub fn title(self) -> &'static str {
        match self {
            Self::RunError => "The check is incomplete",
            Self::Hint => "Hint",
            Self::Note => "Note",
            Self::Stale => "In the baseline, but no longer found",
        }
    }
}

/// The most urgent first.
pub(super) fn asides(report: &Report) -> Vec<Aside> {
    let run_errors: Vec<_> = report.errors.iter().map(ToString::to_string).collect();
    let lists = [
        (AsideKind::RunError, &run_errors),
        (AsideKind::Hint, &report.hints),
        (AsideKind::Note, &report.notes),
        (AsideKind::Stale, &report.stale_baseline),
    ];
    let mut asides = Vec::new();
    for (kind, texts) in lists {
        asides.extend(texts.iter().map(|text| Aside { kind, text: brief(text).into_owned() }));
    }
    asides
}

/// `passed`, `failed` or `incomplete`.
pub(super) fn verdict(report: &Report) -> &'static str {
    match (report.errors.is_empty(), report.passed()) {
        (false, _) => "incomplete",
        (true, false) => "failed",
        (true, true) => "passed",
    }
}

/// The counts, in a sentence that holds no text from the tree.
pub(super) fn totals(report: &Report) -> String {
    let summary = &report.summary;
    let mut sentence = format!(
        "{} and {} in {} of {}",
        counted(report.count(Severity::Error), "error"),
        counted(report.count(Severity::Warning), "warning"),
        counted(summary.links, "link"),
        counted(summary.pages, "page"),
    );
    for (count, noun, fate) in [
        (summary.baselined, "finding", "known from the baseline"),
        (summary.unchecked_external, "external link", "not checked"),
    ] {
        if count > 0 {
            sentence += &format!("; {} {fate}", counted(count, noun));
        }
    }
    sentence + "."
}
