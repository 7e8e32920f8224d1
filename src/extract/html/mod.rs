//! HTML, read as a browser with scripting off reads it.

use super::document::{Document, Wanted};
use crate::limits::Limit;

pub(super) fn extract(_text: &str, _wanted: Wanted) -> Result<Document<'_>, Limit> {
    Ok(Document::default())
}
