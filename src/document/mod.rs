//! One document, held in memory: a page, a fragment, a mail, a feed or a style sheet.

mod document_type;
mod standalone;
#[cfg(test)]
mod tests;

use std::path::Path;

pub use self::document_type::DocumentType;
pub use self::standalone::StandaloneDocument;
use crate::error::Error;
use crate::list::{ListedLink, Listing};
use crate::resolve::DocumentUrl;
use crate::rewrite::{RewriteOptions, RewriteSummary};

/// Makes every link of a document absolute, and changes nothing else. `base` is its own URL.
///
/// `#x` links stay as they are. [`StandaloneDocument`] can change that, and takes bytes and other
/// formats.
///
/// ```
/// let html = linkshift::absolutize(r#"<img src="../a.png">"#, "https://example.org/blog/post/")?;
/// assert_eq!(html, r#"<img src="https://example.org/blog/a.png">"#);
/// # Ok::<(), linkshift::Error>(())
/// ```
///
/// # Errors
///
/// If `base` is not an http(s) URL, and as for [`StandaloneDocument::absolutize`].
pub fn absolutize(html: &str, base: &str) -> Result<String, Error> {
    text_at(html, base)?.absolutize()
}

/// Returns the links of a document, in order. `base` is its own URL.
///
/// ```
/// let html = r#"<a href="?page=2&amp;q=x" rel="next">Older <b>posts</b></a>"#;
/// let links = linkshift::links(html, "https://example.org/blog/")?;
/// assert_eq!(links[0].url(), Some("https://example.org/blog/?page=2&q=x"));
/// assert_eq!(&html[links[0].range.clone()], "?page=2&amp;q=x");
/// assert_eq!(links[0].text.as_deref(), Some("Older posts"));
/// # Ok::<(), linkshift::Error>(())
/// ```
///
/// # Errors
///
/// If `base` is neither an http(s) URL nor a path, and as for [`StandaloneDocument::links`].
pub fn links(html: &str, base: &str) -> Result<Vec<ListedLink>, Error> {
    text_at(html, base)?.links()
}

/// Replaces each link of a document by what `map` returns for it, escaped for its place. A link for
/// which it returns `None` stays as it is. `base` is the document's own URL.
///
/// ```
/// let html = r#"<a href=a.html>A</a> <p style="background: url(b.png)">"#;
/// let proxied = linkshift::map_links(html, "https://example.org/", |link| {
///     let url = link.url().filter(|_| link.role == linkshift::Role::Resource)?;
///     Some(format!("/proxy?w=80&url={url}"))
/// })?;
/// assert!(proxied.ends_with(r#"url(/proxy?w=80&amp;url=https://example.org/b.png)">"#));
/// # Ok::<(), linkshift::Error>(())
/// ```
///
/// # Errors
///
/// If `base` is neither an http(s) URL nor a path, and as for [`StandaloneDocument::map_links`].
pub fn map_links(
    html: &str,
    base: &str,
    map: impl FnMut(&ListedLink) -> Option<String>,
) -> Result<String, Error> {
    text_at(html, base)?.map_links(map)
}

fn text_at<'a>(text: &'a str, url: &str) -> Result<StandaloneDocument<'a>, Error> {
    Ok(StandaloneDocument::from_text(text).at(url.parse::<DocumentUrl>()?))
}

/// Lists the links of one document, which is HTML unless `name` or its first bytes say otherwise.
/// With no `url`, it is at the root of an unnamed origin.
///
/// # Errors
///
/// If the document is past a limit.
pub fn list_document(
    name: impl AsRef<Path>,
    bytes: &[u8],
    url: Option<&DocumentUrl>,
) -> Result<Listing, Error> {
    StandaloneDocument::from_bytes(bytes).named(name.as_ref()).at(url.cloned()).list()
}

/// Rewrites the links of one document, which is HTML unless `name` or its first bytes say otherwise.
///
/// `url` is the document's own URL; with `None` it is at the root of an unnamed origin. Its origin
/// counts as the tree. If it moves, `move_to` is its new URL, and its directory is the tree.
///
/// ```
/// use linkshift::{RewriteOptions, Style};
///
/// let url = "https://example.org/docs/a.html".parse()?;
/// let options = RewriteOptions { style: Some(Style::Absolute), ..Default::default() };
/// let (page, _) = linkshift::rewrite_document("a.html", b"<img src=b.png>", Some(&url), None, &options)?;
/// assert_eq!(page, b"<img src=https://example.org/docs/b.png>");
/// # Ok::<(), linkshift::Error>(())
/// ```
///
/// # Errors
///
/// If the document is past a limit, or if the options cannot work. Those that apply to a whole site
/// must be left unset: `site`, `move_to`, `move_to_server` and `browser`.
pub fn rewrite_document(
    name: impl AsRef<Path>,
    bytes: &[u8],
    url: Option<&DocumentUrl>,
    move_to: Option<&DocumentUrl>,
    options: &RewriteOptions,
) -> Result<(Vec<u8>, RewriteSummary), Error> {
    let document = StandaloneDocument::from_bytes(bytes).named(name.as_ref()).at(url.cloned());
    document.rewrite(move_to, options)
}
