//! Reports, one file a format.

mod groups;
mod json;
mod links;
mod rewritten;
mod text;
mod words;

use std::io::{self, Write};

pub use self::links::ListFormat;
pub use self::words::printable;
use crate::check::{Finding, Report};
use crate::files::path_from_here;

/// A form for a check's report.
#[derive(Clone, Copy, Debug, Default, Eq, PartialEq, clap::ValueEnum, serde::Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum ReportFormat {
    /// For people, grouped by cause
    #[default]
    Text,
    /// For programs, with every occurrence
    Json,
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
        }
    }

    /// The path, with `/`, that opens a finding's file from the current directory.
    fn path_of(&self, finding: &Finding) -> String {
        path_from_here(&self.dir, finding.file())
    }
}
