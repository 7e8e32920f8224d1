//! Where a report sends its reader.

use std::borrow::Cow;
use std::path::{Component, Path, PathBuf};
use std::{env, fmt};

use super::escape::printable;
use crate::check::{Finding, Report};
use crate::files::path_from_here;
use crate::paths::{display_path, without_verbatim_prefix};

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

/// A CI service, which matches a report's paths to the files of its checkout.
#[derive(Clone, Copy)]
pub(super) enum Service {
    GitHub,
    GitLab,
}

/// Gives paths from the current directory or the top of a checkout, even where the site was named
/// by an absolute path.
pub(super) struct Locations {
    here: Option<PathBuf>,
    /// The directory that paths start at.
    top: Option<PathBuf>,
    site: String,
}

impl Locations {
    pub fn new(report: &Report) -> Self {
        Self::starting_at(report, None)
    }

    /// Starts paths at the service's checkout, if this process runs in one.
    pub fn for_service(report: &Report, service: Service) -> Self {
        let variable = match service {
            Service::GitHub => "GITHUB_WORKSPACE",
            Service::GitLab => "CI_PROJECT_DIR",
        };
        Self::starting_at(report, env::var_os(variable).map(PathBuf::from))
    }

    fn starting_at(report: &Report, checkout: Option<PathBuf>) -> Self {
        let here = env::current_dir().ok();
        let holds_here = |top: &PathBuf| here.as_ref().is_some_and(|here| here.starts_with(top));
        let top = checkout.filter(holds_here).or_else(|| here.clone());
        let mut locations = Self { here, top, site: String::new() };
        let site = locations.shortened(&report.dir).unwrap_or_else(|| report.dir.clone());
        locations.site = path_from_here(&site, "");
        locations
    }

    /// Returns the path of the site's directory.
    pub fn site(&self) -> &str {
        if self.site.is_empty() { "." } else { self.site.trim_end_matches('/') }
    }

    /// Returns the finding's location in the built site.
    pub fn built(&self, finding: &Finding) -> Location<'static> {
        let path = match finding.path_in_previous() {
            Some(path) => self.shown(path).into_owned().into(),
            None => [&self.site, finding.file()].concat().into(),
        };
        Location { path, line: finding.line(), column: finding.column() }
    }

    pub fn source<'a>(&self, finding: &'a Finding) -> Option<Location<'a>> {
        let source = finding.source()?;
        Some(Location { path: self.shown(&source.file), line: source.line, column: source.column })
    }

    fn shown<'a>(&self, path: &'a str) -> Cow<'a, str> {
        match self.shortened(Path::new(path)) {
            Some(path) => display_path(&path).into(),
            None => path.into(),
        }
    }

    /// Returns the location in the sources if it is known, and else the one in the built site.
    pub fn to_edit<'a>(&self, finding: &'a Finding) -> Location<'a> {
        self.source(finding).unwrap_or_else(|| self.built(finding))
    }

    /// Returns `path` from the top, if it lies below that.
    fn shortened(&self, path: &Path) -> Option<PathBuf> {
        let mut absolute = self.here.clone()?;
        for component in without_verbatim_prefix(path).components() {
            match component {
                Component::ParentDir => _ = absolute.pop(),
                Component::CurDir => {}
                _ => absolute.push(component),
            }
        }
        Some(absolute.strip_prefix(self.top.as_ref()?).ok()?.to_owned())
    }
}
