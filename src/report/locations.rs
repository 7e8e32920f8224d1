//! Where a report sends its reader.

use std::borrow::Cow;
use std::fmt;
use std::path::Path;

use super::escape::printable;
use crate::check::{Finding, Report};
use crate::files::path_from_here;

/// A position in a file. The path is written with `/` on every system.
pub(super) struct Location<'a> {
    pub path: Cow<'a, str>,
    pub line: u32,
    pub column: u32,
}

impl fmt::Display for Location<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}:{}", printable(&self.path), self.line, self.column)
    }
}

/// Gives paths from the current directory, even where the site was named by an absolute path: CI
/// services match only those to the files of a repository.
pub(super) struct Locations {
    here: Option<String>,
    tree: String,
}

impl Locations {
    pub fn new(report: &Report) -> Self {
        let as_prefix = |dir: &Path| path_from_here(dir, "");
        let here = std::env::current_dir().ok().map(|here| as_prefix(&here));
        let mut locations = Self { here, tree: String::new() };
        locations.tree = locations.shortened(&as_prefix(&report.dir)).to_owned();
        locations
    }

    /// Returns the finding's location in the built site.
    pub fn built(&self, finding: &Finding) -> Location<'static> {
        let path = [&self.tree, finding.file()].concat().into();
        Location { path, line: finding.line(), column: finding.column() }
    }

    pub fn source<'a>(&self, finding: &'a Finding) -> Option<Location<'a>> {
        let source = finding.source()?;
        let path = self.shortened(&source.file).into();
        Some(Location { path, line: source.line, column: source.column })
    }

    /// Returns the location in the sources if it is known, and else the one in the built site.
    pub fn to_edit<'a>(&self, finding: &'a Finding) -> Location<'a> {
        self.source(finding).unwrap_or_else(|| self.built(finding))
    }

    fn shortened<'a>(&self, path: &'a str) -> &'a str {
        self.here.as_deref().and_then(|here| path.strip_prefix(here)).unwrap_or(path)
    }
}
