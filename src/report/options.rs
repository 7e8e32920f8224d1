//! How a report is written.

/// A form for a check's report.
#[derive(Clone, Copy, Debug, Default, Eq, PartialEq, serde::Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum ReportFormat {
    /// For people, grouped by cause.
    #[default]
    Text,
    /// For programs, with every occurrence.
    Json,
    /// SARIF 2.1.0, for code scanning and editors.
    Sarif,
    /// Annotations for GitHub Actions.
    Github,
    /// GitLab's Code Quality report.
    Gitlab,
    /// JUnit XML, for Jenkins and GitLab.
    Junit,
    /// For a job summary or a comment, grouped by cause.
    Markdown,
    /// One self-contained page, with filters.
    Html,
}

/// How a report is written.
#[derive(Clone, Copy, Debug, Default)]
pub struct ReportOptions {
    /// The format.
    pub format: ReportFormat,
    /// Whether a format for people shows every finding, where it would show samples.
    pub all: bool,
    /// Whether text has a terminal's colour codes.
    pub color: bool,
}

impl ReportOptions {
    /// Returns how many items of a list to show, which is `most` unless all are asked for.
    pub(super) fn cap(self, most: usize) -> usize {
        if self.all { usize::MAX } else { most }
    }
}
