//! The pages that a host sends at URLs other than their own, in place of a missing file.
//!
//! A path-relative link in such a page resolves at any depth, so it cannot be relied on.

use crate::tree::split_path;

/// Whether `path` is one of a profile's error pages. An entry that starts with `/` is a path from
/// the top of the site, and any other is a file name in any directory.
pub(super) fn is_listed(path: &[u8], error_pages: &[String]) -> bool {
    error_pages.iter().any(|entry| match entry.strip_prefix('/') {
        Some(from_top) => from_top.as_bytes() == path,
        None => entry.as_bytes() == split_path(path).1,
    })
}

/// Whether `path` has a name that people give to error pages, such as `fr/404.html`, `50x.html`,
/// `404/index.html` or `error.html`.
pub(crate) fn has_customary_name(path: &[u8]) -> bool {
    let endings = ["/index.html", ".html", ".htm", ".shtml"];
    let Some(page) = endings.iter().find_map(|ending| path.strip_suffix(ending.as_bytes())) else {
        return false;
    };
    // A language may follow the status, as in `404.fr.html`.
    let name = split_path(page).1.split(|&byte| byte == b'.').next().unwrap_or_default();
    matches!(name, b"200" | b"401" | b"403" | b"404" | b"410" | b"40x" | b"4xx")
        || matches!(name, b"500" | b"502" | b"503" | b"504" | b"50x" | b"5xx")
        || page == b"error"
}
