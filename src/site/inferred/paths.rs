//! Which files a URL may name, while neither the site's prefix nor its server is known.

use percent_encoding::percent_decode_str;
use url::Url;

use crate::extract::Format;
use crate::resolve::is_loopback;
use crate::tree::{FileId, Tree, child_path};

/// These show a project's repository, whose paths and home page look like those of its site.
const CODE_HOSTS: [&str; 4] = ["github.com", "gitlab.com", "bitbucket.org", "codeberg.org"];

/// One way to read a URL's path as a prefix and the path of a file.
pub(super) struct Split<'p> {
    /// It has `/` at both ends.
    pub prefix: &'p str,
    pub file: FileId,
    /// Any directory's URL can be read as the home page's, so that is little evidence.
    pub is_home_page: bool,
}

/// Each way to split `path`, with the shortest prefix first. `path` ends in `/`.
pub(super) fn splits<'p>(tree: &Tree, path: &'p str) -> impl Iterator<Item = Split<'p>> {
    const DEEPEST_PREFIX: usize = 32;
    let slashes = path.match_indices('/').map(|(at, _)| at).take(DEEPEST_PREFIX);
    let is_directory =
        |&at: &usize| Format::of(&path.as_bytes()[..at]).is_none_or(|it| !it.is_page());
    slashes.take_while(is_directory).filter_map(move |at| {
        let (prefix, rest) = path.split_at(at + 1);
        let file = file_for(tree, rest)?;
        let is_home_page = matches!(tree.path(file), b"index.html" | b"index.htm");
        Some(Split { prefix, file, is_home_page })
    })
}

/// `path` with one final slash, as [`splits`] takes it.
pub(super) fn with_final_slash(path: &str) -> String {
    format!("{}/", path.trim_end_matches('/'))
}

/// The file that some common host sends for a percent-encoded path from the top of the site.
pub(super) fn file_for(tree: &Tree, path: &str) -> Option<FileId> {
    let path: Vec<u8> = percent_decode_str(path.trim_matches('/')).collect();
    tree.file(&[&path, &b".html"[..]].concat())
        .or_else(|| tree.file(&path))
        .or_else(|| tree.file(&child_path(&path, b"index.html")))
        .or_else(|| tree.file(&child_path(&path, b"index.htm")))
}

/// Parses an absolute URL at which a site could be published.
pub(super) fn published_url(text: &str) -> Option<Url> {
    let url = Url::parse(text).ok()?;
    let is_published = matches!(url.scheme(), "http" | "https")
        && !is_loopback(&url)
        && !CODE_HOSTS.contains(&url.host_str()?);
    is_published.then_some(url)
}
