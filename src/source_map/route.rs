//! A *route* is a path less all that generators change in one: `Guide/index.md`, `guide/README.md`
//! and `guide.html` have one route.

use percent_encoding::percent_decode_str;

use super::language::Language;
use crate::extract::Format;

pub(super) type Route = Vec<String>;

/// The route of a path, with its `.` and `..` applied.
pub(super) fn route(path: &str) -> Route {
    let mut route = Route::new();
    for name in path.split('/') {
        match name {
            "" | "." => {}
            ".." => drop(route.pop()),
            name => route.push(squashed(stem(name))),
        }
    }
    route.pop_if(|name| is_index(name));
    route
}

/// Only the letters and digits, percent-decoded and in lower case.
pub(super) fn squashed(text: &str) -> String {
    let decoded = percent_decode_str(text).decode_utf8_lossy();
    decoded.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

pub(super) fn stem(path: &str) -> &str {
    let name = path.rsplit_once('/').map_or(path, |(_, name)| name);
    let is_page = || Format::of(name.as_bytes()).is_some_and(Format::is_page);
    match name.rsplit_once('.') {
        Some((stem, extension)) if Language::of_extension(extension).is_some() || is_page() => stem,
        _ => name,
    }
}

pub(super) fn is_index(stem: &str) -> bool {
    ["index", "_index", "readme"].iter().any(|name| stem.eq_ignore_ascii_case(name))
}
