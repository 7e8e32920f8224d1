//! `check`, and its report.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::str::FromStr;

use linkshift::{CheckOptions, Error, Ignore, ReportOptions, SiteOptions};
use pyo3::exceptions::PyOSError;
use pyo3::prelude::*;

use crate::errors::{exception, name_of, named};

/// Check every link of the site in a directory, where it is and after each move.
#[pyfunction]
#[pyo3(signature = (
    directory, *, base_url = None, server = None, exclude = None, ignore = None, move_to = None,
    move_to_server = None, keep_metadata = false, orphans = false, deny_warnings = false, jobs = None,
))]
#[expect(clippy::too_many_arguments, reason = "they are keyword arguments")]
pub fn check(
    py: Python<'_>,
    directory: PathBuf,
    base_url: Option<&str>,
    server: Option<&str>,
    exclude: Option<Vec<String>>,
    ignore: Option<Vec<String>>,
    move_to: Option<Vec<String>>,
    move_to_server: Option<&str>,
    keep_metadata: bool,
    orphans: bool,
    deny_warnings: bool,
    jobs: Option<NonZeroUsize>,
) -> PyResult<Report> {
    let to_ignore = |target| Ignore { target: Some(target), ..Ignore::default() };
    let options = CheckOptions {
        site: SiteOptions {
            base_url: base_url.map(parse).transpose()?,
            server: server.map(parse).transpose()?.unwrap_or_default(),
            exclude: parse_each(exclude)?,
            ..SiteOptions::default()
        },
        ignore: parse_each(ignore)?.into_iter().map(to_ignore).collect(),
        move_to: parse_each(move_to)?,
        move_to_server: move_to_server.map(parse).transpose()?,
        keep_metadata,
        orphans,
        deny_warnings,
        ..CheckOptions::default()
    };
    // The threads of a global pool would be missing in a process that `multiprocessing` forks.
    let pool = rayon::ThreadPoolBuilder::new().num_threads(jobs.map_or(0, NonZeroUsize::get));
    let pool = pool.build().map_err(|cause| PyOSError::new_err(cause.to_string()))?;
    let report = py.detach(|| pool.install(|| linkshift::check(directory, &options)));
    Ok(Report(report.map_err(exception)?))
}

fn parse<T: FromStr<Err = Error>>(text: &str) -> PyResult<T> {
    text.parse().map_err(exception)
}

fn parse_each<T: FromStr<Err = Error>>(texts: Option<Vec<String>>) -> PyResult<Vec<T>> {
    texts.iter().flatten().map(|text| parse(text)).collect()
}

/// All that a check found.
#[pyclass(frozen, module = "linkshift")]
pub struct Report(linkshift::Report);

#[pymethods]
impl Report {
    /// Whether every file was read and no finding is an error.
    #[getter]
    fn passed(&self) -> bool {
        self.0.passed()
    }

    /// Every occurrence, in the order of file and position.
    #[getter]
    fn findings(&self) -> Vec<Finding> {
        self.0.findings.iter().map(Finding::from).collect()
    }

    /// What could not be read. With any, the findings are incomplete.
    #[getter]
    fn errors(&self) -> Vec<String> {
        self.0.errors.iter().map(Error::to_string).collect()
    }

    #[getter]
    fn hints(&self) -> &[String] {
        &self.0.hints
    }

    #[getter]
    fn notes(&self) -> &[String] {
        &self.0.notes
    }

    #[getter]
    fn base_url(&self) -> &str {
        &self.0.summary.base_url
    }

    #[getter]
    fn pages(&self) -> usize {
        self.0.summary.pages
    }

    #[getter]
    fn links(&self) -> usize {
        self.0.summary.links
    }

    /// Return the report as the command prints it.
    #[pyo3(signature = (format = "text", *, all = false))]
    fn render(&self, py: Python<'_>, format: &str, all: bool) -> PyResult<String> {
        let options = ReportOptions { format: named("format", format)?, all, ..Default::default() };
        let mut text = Vec::new();
        py.detach(|| self.0.write(options, &mut text))?;
        Ok(String::from_utf8_lossy(&text).into_owned())
    }

    fn __repr__(&self) -> String {
        format!("<Report of {} pages with {} findings>", self.pages(), self.0.findings.len())
    }
}

/// One occurrence of a link that is broken, will break, or is fragile.
#[pyclass(frozen, get_all, module = "linkshift")]
pub struct Finding {
    rule: String,
    severity: String,
    file: String,
    line: u32,
    column: u32,
    link: String,
    resolved: Option<String>,
    move_to: Option<String>,
    resolved_after_move: Option<String>,
    message: String,
    suggestion: Option<String>,
}

impl From<&linkshift::Finding> for Finding {
    fn from(finding: &linkshift::Finding) -> Self {
        Self {
            rule: name_of(finding.rule()),
            severity: name_of(finding.severity()),
            file: finding.file().into(),
            line: finding.line(),
            column: finding.column(),
            link: finding.link().into(),
            resolved: finding.resolved().map(Into::into),
            move_to: finding.move_to().map(Into::into),
            resolved_after_move: finding.resolved_after_move().map(Into::into),
            message: finding.message().into(),
            suggestion: finding.suggestion().map(Into::into),
        }
    }
}

#[pymethods]
impl Finding {
    fn __repr__(&self) -> String {
        let file = linkshift::printable(&self.file);
        format!("<Finding {} at {file}:{}:{}>", self.rule, self.line, self.column)
    }
}
