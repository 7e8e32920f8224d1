//! Pointing findings at the Markdown or reStructuredText that their pages were built from.

use std::path::Path;

use crate::check::model::{Finding, Rule};
use crate::error::Error;
use crate::source_map::{self, BuiltLink};
use crate::tree::{FileId, Tree};

/// Sets the source of each finding whose line under `sources` is sure. `findings` are sorted.
pub(in crate::check) fn attach(
    sources: &Path,
    built: &Tree,
    findings: &mut [Finding],
    errors: &mut Vec<Error>,
) -> Result<(), Error> {
    let in_site = |finding: &Finding| Some(built_link(finding, finding.file.id?));
    let mut links: Vec<_> = findings.iter().filter_map(in_site).collect();
    source_map::trace(sources, built, &mut links, errors)?;
    for (finding, link) in findings.iter_mut().filter(|it| it.file.id.is_some()).zip(links) {
        finding.source = link.source;
    }
    Ok(())
}

fn built_link(finding: &Finding, page: FileId) -> BuiltLink {
    let url = finding.url();
    let target = match (&url, finding.rule()) {
        // `#x` names another page in each copy.
        (Some(url), Rule::MissingAnchor) => url.fragment().unwrap_or_default(),
        (Some(url), _) => url.as_str(),
        (None, _) => &finding.problem.link,
    };
    BuiltLink::new(page, finding.offset, (finding.rule(), target))
}
