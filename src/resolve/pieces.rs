//! A resolved reference, taken apart.

use std::borrow::Cow;
use std::sync::Arc;

use encoding_rs::UTF_8;
use percent_encoding::percent_decode_str;
use serde::Serialize;
use serde::ser::{SerializeMap, Serializer};
use url::{ParseError, Position, Url};

use super::{Address, DocumentUrl, Form, join, parsed_fragment, split_fragment};
use crate::error::Error;
use crate::password::mask_passwords;

/// Resolves references against `base` as a browser does.
///
/// `base` is any absolute URL, or a path from `/` on an unnamed origin.
///
/// ```
/// let resolved = linkshift::resolve("http://example.org:8080/docs/a.html", ["../logo.png"])?;
/// assert_eq!(resolved[0].url(), Ok("http://example.org:8080/logo.png"));
/// assert_eq!(resolved[0].port(), Some(8080));
/// # Ok::<(), linkshift::Error>(())
/// ```
///
/// # Errors
///
/// If `base` is not a URL. A reference that does not parse has the error in its [`Resolved::url`].
pub fn resolve(
    base: &str,
    references: impl IntoIterator<Item = impl AsRef<str>>,
) -> Result<Vec<Resolved>, Error> {
    let base = match Url::parse(base) {
        Ok(url) if !lacks_scheme(&url) => url,
        _ => base.parse::<DocumentUrl>()?.url().clone(),
    };
    let resolve = |link: &str| Resolved::new(link, join(&base, link, UTF_8).map(Arc::new), "");
    Ok(references.into_iter().map(|reference| resolve(reference.as_ref())).collect())
}

/// `localhost:8080/docs` parses, with `localhost` as its scheme, but nobody means that.
fn lacks_scheme(url: &Url) -> bool {
    let before_slash = url.path().split('/').next().unwrap_or_default();
    url.cannot_be_a_base() && before_slash.parse::<u16>().is_ok()
}

/// A reference and the URL that it resolves to. A piece is `None` where the URL has none.
///
/// It serialises to the object that `resolve --format json` prints.
#[derive(Clone, Debug)]
pub struct Resolved {
    /// The reference, and after it the URL as it is shown.
    texts: String,
    link_length: usize,
    /// Links to one page share it, so it may lack all of the fragment but the `#`.
    url: Result<Arc<Url>, ParseError>,
}

impl PartialEq for Resolved {
    fn eq(&self, other: &Self) -> bool {
        self.link() == other.link() && self.url() == other.url()
    }
}

impl Eq for Resolved {}

/// One recipient of a `mailto:` URL.
#[derive(Clone, Debug, Eq, PartialEq, Serialize)]
pub struct Mailbox {
    /// What stands before the `@`.
    pub user: String,
    /// What stands after it.
    pub host: Option<String>,
}

impl Resolved {
    fn new(link: &str, url: Result<Arc<Url>, ParseError>, rest_of_fragment: &str) -> Self {
        let shown = url.as_deref().map_or("", Address::show);
        Self { texts: [link, shown, rest_of_fragment].concat(), link_length: link.len(), url }
    }

    /// `url` is what `link` resolves to, less what follows its `#`.
    pub(crate) fn with_fragment_of(link: &str, url: Result<Arc<Url>, ParseError>) -> Self {
        let fragment = if url.is_ok() { split_fragment(link).1 } else { "" };
        Self::new(link, url, &parsed_fragment(fragment))
    }

    /// A copy with its passwords masked, or `None` if it can hold none.
    pub(crate) fn masked(&self) -> Option<Self> {
        memchr::memchr(b'@', self.texts.as_bytes())?;
        let link = mask_passwords(self.link());
        let Some(url) = self.parsed() else { return Some(Self::new(&link, self.url.clone(), "")) };
        let rest_of_fragment = &self.shown_url()[Address::show(url).len()..];
        Some(match mask_passwords(&[url.as_str(), rest_of_fragment].concat()) {
            Cow::Owned(masked) => Self::new(&link, Url::parse(&masked).map(Arc::new), ""),
            Cow::Borrowed(_) => Self::new(&link, self.url.clone(), rest_of_fragment),
        })
    }

    fn parsed(&self) -> Option<&Url> {
        self.url.as_deref().ok()
    }

    fn shown_url(&self) -> &str {
        &self.texts[self.link_length..]
    }

    fn with_origin(&self) -> Option<&Url> {
        self.parsed().filter(|url| Address::names_origin(url))
    }

    /// The reference as written, with character references and escapes decoded.
    pub fn link(&self) -> &str {
        &self.texts[..self.link_length]
    }

    /// How much of the URL the reference spells out.
    pub fn form(&self) -> Form {
        Form::of(self.link())
    }

    /// The absolute URL (from `/` on where the origin is unnamed), or why there is none.
    pub fn url(&self) -> Result<&str, String> {
        self.url.as_ref().map(|_| self.shown_url()).map_err(ParseError::to_string)
    }

    /// Whether the URL has no authority and no path to walk, like `mailto:` and `urn:`.
    pub fn is_opaque(&self) -> bool {
        self.parsed().is_some_and(Url::cannot_be_a_base)
    }

    /// The scheme, in lower case.
    pub fn scheme(&self) -> Option<&str> {
        self.with_origin().map(Url::scheme)
    }

    /// All between the scheme's `:` and the fragment.
    pub fn scheme_specific_part(&self) -> Option<&str> {
        let url = self.with_origin().filter(|url| !Address::names_unnamed_folder(url.path()))?;
        Some(&url[Position::AfterScheme..Position::AfterQuery][1..])
    }

    /// The user information, host and port, as they stand in the URL.
    pub fn authority(&self) -> Option<&str> {
        self.with_origin().map(Url::authority).filter(|authority| !authority.is_empty())
    }

    /// The user name, and any password.
    pub fn userinfo(&self) -> Option<&str> {
        Some(self.authority()?.rsplit_once('@')?.0)
    }

    /// The host name or address.
    pub fn host(&self) -> Option<&str> {
        self.with_origin()?.host_str()
    }

    /// The port, which is the scheme's default if none is written.
    pub fn port(&self) -> Option<u16> {
        self.with_origin()?.port_or_known_default()
    }

    /// The path. An opaque URL has none.
    pub fn path(&self) -> Option<&str> {
        self.parsed().filter(|url| !url.cannot_be_a_base()).map(Address::show_path)
    }

    /// The query, without its `?`.
    pub fn query(&self) -> Option<&str> {
        self.parsed()?.query()
    }

    /// The fragment, without its `#`.
    pub fn fragment(&self) -> Option<&str> {
        Some(self.shown_url().split_once('#')?.1)
    }

    /// The query, read as form data.
    pub fn query_pairs(&self) -> Vec<(Cow<'_, str>, Cow<'_, str>)> {
        self.parsed().into_iter().flat_map(Url::query_pairs).collect()
    }

    /// The recipients of a `mailto:` URL.
    pub fn mailboxes(&self) -> Vec<Mailbox> {
        let recipients = self.parsed().filter(|url| url.scheme() == "mailto").map_or("", Url::path);
        let mailbox = |written| {
            let decoded = percent_decode_str(written).decode_utf8_lossy();
            match decoded.trim().rsplit_once('@') {
                Some((user, host)) => Mailbox { user: user.into(), host: Some(host.into()) },
                None => Mailbox { user: decoded.trim().into(), host: None },
            }
        };
        recipients.split(',').filter(|written| !written.is_empty()).map(mailbox).collect()
    }
}

impl Serialize for Resolved {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(None)?;
        map.serialize_entry("link", self.link())?;
        map.serialize_entry("form", &self.form())?;
        map.serialize_entry("resolved", &self.url().ok())?;
        map.serialize_entry("error", &self.url().err())?;
        map.serialize_entry("opaque", &self.is_opaque())?;
        map.serialize_entry("scheme", &self.scheme())?;
        map.serialize_entry("scheme_specific_part", &self.scheme_specific_part())?;
        map.serialize_entry("authority", &self.authority())?;
        map.serialize_entry("userinfo", &self.userinfo())?;
        map.serialize_entry("host", &self.host())?;
        map.serialize_entry("port", &self.port())?;
        map.serialize_entry("path", &self.path())?;
        map.serialize_entry("query", &self.query())?;
        map.serialize_entry("fragment", &self.fragment())?;
        map.serialize_entry("query_pairs", &self.query_pairs())?;
        map.serialize_entry(
            "mailboxes",
            &(self.scheme() == Some("mailto")).then(|| self.mailboxes()),
        )?;
        map.end()
    }
}
