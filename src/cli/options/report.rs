//! The options that shape the report of a check.

use std::path::PathBuf;

use clap::ValueHint;
use linkshift::ReportFormat;

use super::choice;
use crate::cli::config::{Key, Value, option_group};

option_group! {
    #[command(next_help_heading = "Report")]
    pub struct ReportArgs {
        /// The form of the report [default: text]
        #[arg(long, value_parser = choice::one_of(FORMATS))]
        #[config(Key::ANY_FILE)]
        pub format: Option<ReportFormat>,

        /// Also append the Markdown report to this file, as for a job summary
        #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
        #[config(Key::trusted_file("writes a file"))]
        pub summary: Option<PathBuf>,

        /// Show every finding, not samples
        #[arg(long)]
        #[config(Key::ANY_FILE)]
        pub all: bool,

        /// Also point at the Markdown or reStructuredText line under this directory
        #[arg(long, value_name = "DIR", value_hint = ValueHint::DirPath)]
        #[config(Key::ANY_FILE)]
        pub sources: Option<PathBuf>,
    }
}

const FORMATS: &[(&str, ReportFormat, &str)] = &[
    ("text", ReportFormat::Text, "For people, grouped by cause"),
    ("json", ReportFormat::Json, "For programs, with every occurrence"),
    ("sarif", ReportFormat::Sarif, "SARIF 2.1.0, for code scanning and editors"),
    ("github", ReportFormat::Github, "Annotations for GitHub Actions"),
    ("gitlab", ReportFormat::Gitlab, "GitLab's Code Quality report"),
    ("junit", ReportFormat::Junit, "JUnit XML, for Jenkins and GitLab"),
    ("markdown", ReportFormat::Markdown, "For a job summary or a comment, grouped by cause"),
    ("html", ReportFormat::Html, "One self-contained page, with filters"),
];

impl Value for ReportFormat {}
