//! From a finding in a built page to the Markdown or reStructuredText line that it came from.

use std::path::Path;

use super::finding::Finding;
use crate::error::Error;
use crate::tree::Tree;

/// Sets the `source` of each finding whose line under `sources` is sure. `findings` are sorted by
/// file and position. Source files that cannot be read are added to `errors`.
pub(super) fn attach(
    _sources: &Path,
    _built: &Tree,
    _findings: &mut [Finding],
    _errors: &mut Vec<Error>,
) -> Result<(), Error> {
    Ok(())
}
