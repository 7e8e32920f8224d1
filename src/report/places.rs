//! Where a report sends its reader.

use std::borrow::Cow;
use std::fmt;
use std::path::Path;

use super::words::printable;
use crate::check::{Finding, Report};
use crate::files::path_from_here;

/// A place in a file, whose path has `/`.
pub(super) struct Place<'a> {
    pub path: Cow<'a, str>,
    pub line: u32,
    pub column: u32,
}

impl fmt::Display for Place<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}:{}", printable(&self.path), self.line, self.column)
    }
}

/// Gives paths from the current directory, even where the tree was named by an absolute path: CI
/// services match only those to the files of a repository.
pub(super) struct Places {
    here: Option<String>,
    tree: String,
}

impl Places {
    pub fn new(report: &Report) -> Self {
        let as_prefix = |dir: &Path| path_from_here(dir, "");
        let here = std::env::current_dir().ok().map(|here| as_prefix(&here));
        let mut places = Self { here, tree: String::new() };
        places.tree = places.shortened(&as_prefix(&report.dir)).to_owned();
        places
    }

    /// In the tree that was checked.
    pub fn built(&self, finding: &Finding) -> Place<'static> {
        let path = [&self.tree, finding.file()].concat().into();
        Place { path, line: finding.line(), column: finding.column() }
    }

    pub fn source<'a>(&self, finding: &'a Finding) -> Option<Place<'a>> {
        let source = finding.source()?;
        let path = self.shortened(&source.file).into();
        Some(Place { path, line: source.line, column: source.column })
    }

    /// The source line if it is known, else the built one.
    pub fn to_edit<'a>(&self, finding: &'a Finding) -> Place<'a> {
        self.source(finding).unwrap_or_else(|| self.built(finding))
    }

    fn shortened<'a>(&self, path: &'a str) -> &'a str {
        self.here.as_deref().and_then(|here| path.strip_prefix(here)).unwrap_or(path)
    }
}
