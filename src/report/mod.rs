//! Reports, one file a format.

#[cfg(feature = "csv")]
mod csv;
mod escape;
mod fingerprints;
mod github;
mod gitlab;
mod groups;
mod html;
mod json;
mod junit;
mod links;
mod locations;
mod markdown;
mod messages;
mod numbers;
mod options;
mod rewritten;
mod sarif;
mod text;

use std::io::{self, Write};

pub use self::escape::printable;
pub use self::links::ListFormat;
pub use self::options::{ReportFormat, ReportOptions};
use crate::check::Report;

impl Report {
    /// Writes the report. `out` should be buffered.
    ///
    /// # Errors
    ///
    /// Fails if writing to `out` fails.
    pub fn write(&self, options: ReportOptions, mut out: impl Write) -> io::Result<()> {
        match options.format {
            ReportFormat::Text => text::write(self, options, &mut out),
            ReportFormat::Json => json::write(self, &mut out),
            ReportFormat::Sarif => sarif::write(self, &mut out),
            ReportFormat::Github => github::write(self, &mut out),
            ReportFormat::Gitlab => gitlab::write(self, &mut out),
            ReportFormat::Junit => junit::write(self, &mut out),
            ReportFormat::Markdown => markdown::write(self, options, &mut out),
            ReportFormat::Html => html::write(self, &mut out),
        }
    }
}
