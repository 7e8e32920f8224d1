//! The markers by which an element takes its links, and those inside it, out of a check.
//!
//! What is inside an element takes a tree to tell, and the scanner passes over classes. So a page is
//! read for them only when it has something to report.

use memchr::memchr_iter;

/// Each works as the name of an attribute, and as a class.
pub(super) const MARKERS: [&str; 2] = ["data-linkshift-ignore", "data-proofer-ignore"];

/// Whether a marker stands anywhere in a text.
pub(super) fn has_marker(text: &str) -> bool {
    let bytes = text.as_bytes();
    let mut starts = memchr_iter(b'-', bytes).filter_map(|dash| dash.checked_sub("data".len()));
    starts.any(|start| {
        MARKERS.iter().any(|marker| {
            let found = bytes.get(start..start + marker.len());
            found.is_some_and(|found| found.eq_ignore_ascii_case(marker.as_bytes()))
        })
    })
}
