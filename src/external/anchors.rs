//! The anchors of an external page.

use std::collections::{BTreeSet, HashSet};

use encoding_rs::Encoding;
use reqwest::Response;
use reqwest::header::{CONTENT_ENCODING, CONTENT_TYPE, HeaderMap};
use url::{Position, Url};

use super::failure::Failure;
use crate::extract::{Document, Format, RefreshTarget, Source, Wanted, extract};
use crate::site::fragment::is_served;

/// The most of a page that is read.
pub(super) const BODY_BYTES: usize = 16 << 20;

/// Whether only the page can tell if it serves a fragment.
pub(super) fn needs_page(fragment: &str) -> bool {
    !is_served(fragment, is_line_number)
}

/// Code hosts serve `#L10` by script.
fn is_line_number(name: &str) -> bool {
    name.strip_prefix('L').is_some_and(|rest| {
        rest.starts_with(|first: char| first.is_ascii_digit())
            && rest.chars().all(|next| matches!(next, '0'..='9' | 'L' | 'C' | '-'))
    })
}

/// The fragments that a page was not seen to serve.
#[derive(Default)]
pub(super) struct MissingAnchors {
    pub fragments: BTreeSet<String>,
    /// Whether some of the page went unread, so that they may exist after all.
    pub is_unverified: bool,
}

/// An HTML page, or as much of it as the cap allows.
pub(super) struct Body {
    url: Url,
    bytes: Vec<u8>,
    format: Format,
    encoding: Option<&'static Encoding>,
    is_whole: bool,
}

impl Body {
    /// Returns `None` if it is not HTML, since other types give fragments meanings of their own.
    pub async fn read(mut response: Response) -> Result<Option<Self>, Failure> {
        let Some((format, encoding)) = html_type(response.headers()) else { return Ok(None) };
        let compression = response.headers().get(CONTENT_ENCODING);
        let mut is_whole = compression.is_none_or(|name| name == "identity");
        let mut bytes = Vec::new();
        while is_whole
            && let Some(chunk) =
                response.chunk().await.map_err(|error| Failure::of_error(&error))?
        {
            let room = BODY_BYTES - bytes.len();
            is_whole = chunk.len() <= room;
            bytes.extend_from_slice(&chunk[..chunk.len().min(room)]);
        }
        Ok(Some(Self { url: response.url().clone(), bytes, format, encoding, is_whole }))
    }

    pub fn missing_anchors(self, mut fragments: BTreeSet<String>) -> MissingAnchors {
        // The header's encoding outranks the page's `meta`, and so does a byte order mark.
        let bytes = match self.encoding {
            Some(encoding) => format!("\u{feff}{}", encoding.decode(&self.bytes).0).into_bytes(),
            None => self.bytes,
        };
        let source = Source::decode(&bytes, self.format);
        let Ok(page) = extract(&source, Wanted::default()) else {
            return MissingAnchors { fragments, is_unverified: true };
        };
        // A redirect page's script may hand the fragment on to the page that it leads to.
        if refresh_target(&page, &self.url).is_some_and(|target| page.is_redirect_page(target)) {
            return MissingAnchors::default();
        }
        let anchors: HashSet<&str> =
            page.anchors.iter().chain(&page.scripted_anchors).map(AsRef::as_ref).collect();
        // Code hosts prefix the ids in rendered Markdown, and map fragments to them by script.
        let has_prefixed = |name: &str| anchors.contains(format!("user-content-{name}").as_str());
        let has_anchor = |name: &str| {
            anchors.contains(name) || has_prefixed(name) || has_prefixed(&name.to_lowercase())
        };
        fragments.retain(|fragment| !is_served(fragment, has_anchor));
        MissingAnchors { fragments, is_unverified: !self.is_whole }
    }
}

fn refresh_target(page: &Document<'_>, page_url: &Url) -> Option<RefreshTarget> {
    let link = page.refresh_link()?;
    let base = link.base.and_then(|base| page_url.join(&page.links[base as usize].text).ok());
    let target = base.as_ref().unwrap_or(page_url).join(&link.text).ok()?;
    Some(if target[..Position::AfterPath] == page_url[..Position::AfterPath] {
        RefreshTarget::SamePage
    } else if target.host() == page_url.host() {
        RefreshTarget::SameSite
    } else {
        RefreshTarget::OtherSite
    })
}

fn html_type(headers: &HeaderMap) -> Option<(Format, Option<&'static Encoding>)> {
    let content_type = headers.get(CONTENT_TYPE)?.to_str().ok()?.to_ascii_lowercase();
    let mut parts = content_type.split(';').map(str::trim);
    let format = match parts.next()? {
        "text/html" => Format::Html,
        "application/xhtml+xml" => Format::Xhtml,
        _ => return None,
    };
    let label = parts.find_map(|part| part.strip_prefix("charset="));
    let encoding = label.and_then(|label| Encoding::for_label(label.trim_matches('"').as_bytes()));
    Some((format, encoding))
}
