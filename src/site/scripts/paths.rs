//! Finds the paths from the root that stand in quotes, and what they name in the site.

use percent_encoding::percent_decode_str;

use crate::extract::{Format, unescape_script};
use crate::resolve::Address;
use crate::tree::{PathKind, Tree, child_path};

/// The ways in which scripts and JSON write a slash.
pub(super) const SLASHES: [&str; 4] = ["/", "\\/", "\\u002F", "\\u002f"];

/// A longer text is no path. The limit keeps the search linear.
const LONGEST_PATH: usize = 1024;

/// What a path names, with no help from the server: minified code is full of texts like `"/./"`.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub(super) enum Named {
    /// A file other than a page.
    File,
    /// A page, perhaps by its directory or without its extension.
    Page,
    /// A directory that is no page, or the start of a name in a directory.
    Directory,
}

/// A path in a text.
#[derive(Clone, Copy)]
pub(super) struct Path {
    pub start: usize,
    /// It ends before any query or fragment.
    pub end: usize,
    /// How its first slash is written.
    pub slash: &'static str,
}

impl Path {
    /// The paths that follow a quote, a template's substitution or `url(`, in order.
    pub fn all_in(text: &str) -> impl Iterator<Item = Self> {
        let bytes = text.as_bytes();
        memchr::memchr2_iter(b'/', b'\\', bytes).filter_map(move |at| {
            let is_opened = matches!(bytes[..at], [.., b'"' | b'\'' | b'`' | b'}'])
                || bytes[..at].ends_with(b"url(");
            is_opened.then(|| Self::at(text, at))?
        })
    }

    /// The path that starts at `start`.
    pub fn at(text: &str, start: usize) -> Option<Self> {
        let slash = SLASHES.into_iter().find(|slash| text[start..].starts_with(slash))?;
        let is_in_parentheses = text[..start].ends_with('(');
        let rest = &text.as_bytes()[start..];
        let ends_path = |at: usize| match rest[at..] {
            [b'\\', b'/' | b'u' | b'x', ..] => false,
            [b'"' | b'\'' | b'`' | b'\\' | b'?' | b'#' | b'<' | b'}' | b'\n' | b'\r', ..] => true,
            [b'$', b'{', ..] | [] => true,
            [b')', ..] => is_in_parentheses,
            _ => rest[at..].starts_with(b"&quot;"),
        };
        let length = (0..=rest.len().min(LONGEST_PATH)).find(|&at| ends_path(at))?;
        Some(Self { start, end: start + length, slash })
    }

    /// What it names in a site at `address`. The top of the site does not count.
    pub fn named(self, text: &str, tree: &Tree, address: &Address) -> Option<Named> {
        let path = in_tree(&unescape_script(&text[self.start..self.end]), address)?;
        if path.is_empty() {
            return None;
        }
        let stem = path.strip_suffix(b"/").unwrap_or(&path);
        let is_page = |path: &[u8]| tree.file(path).is_some();
        if tree.file(&path).is_some() {
            let is_page = Format::of(&path).is_some_and(Format::is_page);
            Some(if is_page { Named::Page } else { Named::File })
        } else if stem.is_empty() {
            None
        } else if is_page(&child_path(stem, b"index.html")) || is_page(&[stem, b".html"].concat()) {
            Some(Named::Page)
        } else {
            let directory = &path[..path.iter().rposition(|&byte| byte == b'/')?];
            (!directory.is_empty() && is_directory(tree, directory)).then_some(Named::Directory)
        }
    }
}

/// The decoded part of a path from the root that lies in a site at `address`.
pub(super) fn in_tree(path: &str, address: &Address) -> Option<Vec<u8>> {
    let path: Vec<u8> = percent_decode_str(path).collect();
    let prefix: Vec<u8> = percent_decode_str(address.prefix()).collect();
    if prefix.strip_suffix(b"/") == Some(&path) {
        return Some(Vec::new());
    }
    path.strip_prefix(&*prefix).map(<[u8]>::to_vec)
}

pub(super) fn is_directory(tree: &Tree, path: &[u8]) -> bool {
    tree.get(path) == Some(PathKind::Directory)
}
