//! Reports, one file a format.

mod github;
mod groups;
mod html;
mod json;
mod junit;
mod links;
mod markdown;
mod places;
mod rewritten;
mod sarif;
mod sentences;
mod text;
mod words;

use std::io::{self, Write};

pub use self::links::ListFormat;
pub use self::words::printable;
use crate::check::{Finding, Report};
use crate::files::path_from_here;

/// A form for a check's report.
#[derive(Clone, Copy, Debug, Default, Eq, PartialEq, serde::Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum ReportFormat {
    /// For people, grouped by cause
    #[default]
    Text,
    /// For programs, with every occurrence
    Json,
    /// SARIF 2.1.0, for code scanning and editors
    Sarif,
    /// Annotations for GitHub Actions
    Github,
    /// JUnit XML, for Jenkins and GitLab
    Junit,
    /// For a job summary or a comment, grouped by cause
    Markdown,
    /// One self-contained page, with filters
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
    /// How many to show of a list that is cut at `most`, unless all is asked for.
    fn cap(self, most: usize) -> usize {
        if self.all { usize::MAX } else { most }
    }
}

impl Report {
    /// Writes the report. `out` should be buffered.
    ///
    /// # Errors
    ///
    /// Those of `out`.
    pub fn write(&self, options: ReportOptions, mut out: impl Write) -> io::Result<()> {
        match options.format {
            ReportFormat::Text => text::write(self, options, &mut out),
            ReportFormat::Json => json::write(self, &mut out),
            ReportFormat::Sarif => sarif::write(self, &mut out),
            ReportFormat::Github => github::write(self, &mut out),
            ReportFormat::Junit => junit::write(self, &mut out),
            ReportFormat::Markdown => markdown::write(self, options, &mut out),
            ReportFormat::Html => html::write(self, &mut out),
        }
    }

    /// The path, with `/`, that opens a finding's file from the current directory.
    fn path_of(&self, finding: &Finding) -> String {
        path_from_here(&self.dir, finding.file())
    }
}
