//! Where a tree, or a single document, is served.

use std::borrow::Cow;
use std::cmp::Reverse;
use std::fmt;
use std::path::Path;
use std::str::FromStr;
use std::sync::LazyLock;

use percent_encoding::{AsciiSet, CONTROLS, percent_decode_str, percent_encode};
use url::{Host, Position, Url};

use super::reference::split_path_end;
use crate::error::{Error, OptionsError, UrlError};

/// Stands in for an origin that nobody named. `.invalid` can never be a real host.
const UNNAMED_ORIGIN: &str = "https://unnamed-origin.invalid";

/// Stands in for the folder on disk that a site is opened from, which nobody knows. Its two names
/// end in dots so that [`Address::show`] can cut `./a.html` and `../a.html` out of a URL.
const UNNAMED_FOLDER: &str = "file:///unnamed-parent../unnamed-folder./";
const UNNAMED_FOLDER_NAMES: [&str; 2] = ["unnamed-folder.", "unnamed-parent.."];

static UNNAMED_ROOT: LazyLock<Url> = LazyLock::new(|| constant_url(UNNAMED_ORIGIN));

/// What must be escaped in a tree path so that it reads back as the same path.
const TREE_PATH: &AsciiSet = &CONTROLS.add(b' ').add(b'%').add(b'#').add(b'?').add(b'\\');

/// <https://fetch.spec.whatwg.org/#port-blocking>
const BLOCKED_PORTS: [u16; 83] = [
    0, 1, 7, 9, 11, 13, 15, 17, 19, 20, 21, 22, 23, 25, 37, 42, 43, 53, 69, 77, 79, 87, 95, 101,
    102, 103, 104, 109, 110, 111, 113, 115, 117, 119, 123, 135, 137, 139, 143, 161, 179, 389, 427,
    465, 512, 513, 514, 515, 526, 530, 531, 532, 540, 548, 554, 556, 563, 587, 601, 636, 989, 990,
    993, 995, 1719, 1720, 1723, 2049, 3659, 4045, 4190, 5060, 5061, 6000, 6566, 6665, 6666, 6667,
    6668, 6669, 6679, 6697, 10080,
];

/// The URL of a tree's top directory.
///
/// It is parsed from an http(s) URL or from a path alone, with or without the final slash. The
/// default is the root of an unnamed origin.
///
/// ```
/// let address: linkshift::Address = "https://example.org/docs".parse()?;
/// assert_eq!(address.to_string(), "https://example.org/docs/");
/// assert!("localhost:8080/docs".parse::<linkshift::Address>().is_err());
/// # Ok::<(), linkshift::Error>(())
/// ```
#[derive(Clone, Debug, Eq, PartialEq, serde::Deserialize)]
#[serde(try_from = "String")]
pub struct Address {
    url: Url,
    /// The other URLs of the same directory, with the longest first.
    aliases: Vec<Url>,
}

impl Address {
    fn new(url: Url) -> Self {
        Self { url, aliases: Vec::new() }
    }

    /// Where a tree is when its pages are opened from disk.
    pub(crate) fn disk() -> Self {
        Self::new(constant_url(UNNAMED_FOLDER))
    }

    pub(crate) fn url(&self) -> &Url {
        &self.url
    }

    /// The path of the top directory, with `/` at both ends.
    pub(crate) fn prefix(&self) -> &str {
        self.url.path()
    }

    pub(crate) fn has_origin(&self) -> bool {
        self.url.has_host() && !is_unnamed(&self.url)
    }

    pub(crate) fn is_secure(&self) -> bool {
        self.has_origin() && self.url.scheme() == "https"
    }

    /// The address that `to` means for a site that is here now. A path alone keeps the origin.
    pub(crate) fn moved_to(&self, to: &Self) -> Result<Self, Error> {
        let url = move_url(&self.url, &to.url)?;
        Ok(if url == self.url { self.clone() } else { Self::new(url) })
    }

    /// The address that `other` means beside this one. A path alone takes this origin.
    pub(crate) fn beside(&self, other: &Self) -> Self {
        if other.has_origin() { other.clone() } else { self.with_prefix(other.prefix()) }
    }

    /// The same address, for a tree that also [contains](Self::contains) the URLs under `aliases`.
    pub(crate) fn with_aliases(self, aliases: &[Self]) -> Self {
        let mut aliases: Vec<_> = aliases.iter().map(|alias| self.beside(alias).url).collect();
        aliases.sort_by_key(|alias| Reverse(alias.path().len()));
        Self { aliases, ..self }
    }

    pub(crate) fn aliases(&self) -> &[Url] {
        &self.aliases
    }

    /// The URL under this address itself that means the same as one under an alias.
    pub(crate) fn without_alias<'u>(&self, url: &'u Url) -> Cow<'u, Url> {
        if !self.is_under_alias(url) {
            return Cow::Borrowed(url);
        }
        self.carry(url, self).map_or(Cow::Borrowed(url), Cow::Owned)
    }

    fn is_under_alias(&self, url: &Url) -> bool {
        !self.aliases.is_empty() && path_under(&self.url, url).is_none() && self.contains(url)
    }

    /// This origin, with another path.
    pub(crate) fn with_prefix(&self, prefix: &str) -> Self {
        let mut url = self.url.clone();
        url.set_path(prefix);
        Self::new(url)
    }

    /// Whether `url` is on this origin, or differs only in `http` for `https` on default ports.
    pub(crate) fn shares_host(&self, url: &Url) -> bool {
        shares_host(&self.url, url)
    }

    /// The part of `url`'s path that lies in the tree, still percent-encoded: `/a/b.html` for a
    /// file, `/` for the top directory, and empty for the top directory without its slash.
    pub(crate) fn path_in_tree<'u>(&self, url: &'u Url) -> Option<&'u str> {
        path_under(&self.url, url)
            .or_else(|| self.aliases.iter().find_map(|alias| path_under(alias, url)))
    }

    pub(crate) fn contains(&self, url: &Url) -> bool {
        self.path_in_tree(url).is_some()
    }

    /// The URL that spells out a tree path. A final `/` is kept.
    pub(crate) fn url_of(&self, tree_path: &[u8]) -> Url {
        let mut path = String::with_capacity(self.prefix().len() + tree_path.len());
        path.extend([self.prefix()].into_iter().chain(percent_encode(tree_path, TREE_PATH)));
        let mut url = self.url.clone();
        url.set_path(&path);
        url
    }

    /// Where `url` is once the tree has moved to `to`, if it is in the tree.
    pub(crate) fn carry(&self, url: &Url, to: &Self) -> Option<Url> {
        let rest = self.path_in_tree(url)?;
        if self == to && !self.is_under_alias(url) {
            return Some(url.clone());
        }
        let top = to.url.as_str().strip_suffix('/')?;
        Url::parse(&[top, rest, &url[Position::AfterPath..]].concat()).ok()
    }

    /// A URL as reports print it: from `/` on where the origin is unnamed, and from the site's
    /// own folder on disk.
    pub(crate) fn show(url: &Url) -> &str {
        if is_unnamed(url) {
            return &url[Position::BeforePath..];
        }
        let text = url.as_str();
        if url.scheme() == "file" {
            for name in UNNAMED_FOLDER_NAMES {
                if let Some(at) = text.find(name) {
                    return &text[at + name.trim_end_matches('.').len()..];
                }
            }
        }
        text
    }

    /// A URL's path as reports print it.
    pub(crate) fn show_path(url: &Url) -> &str {
        if Self::names_unnamed_folder(url.path()) {
            split_path_end(Self::show(url)).0
        } else {
            url.path()
        }
    }

    /// Whether a reference names part of the stand-in for the folder on disk.
    pub(crate) fn names_unnamed_folder(reference: &str) -> bool {
        UNNAMED_FOLDER_NAMES.iter().any(|name| reference.contains(name))
    }

    pub(crate) fn is_disk(&self) -> bool {
        self.url.scheme() == "file"
    }

    pub(crate) fn names_origin(url: &Url) -> bool {
        !is_unnamed(url)
    }
}

impl Default for Address {
    fn default() -> Self {
        Self::new(UNNAMED_ROOT.clone())
    }
}

impl FromStr for Address {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let mut url = parse_served_url(text)?;
        if let Some(port) = url.port().filter(|port| BLOCKED_PORTS.contains(port)) {
            return Err(UrlError::BlockedPort(port).into());
        }
        if url.query().is_some() || url.fragment().is_some() {
            let bare = Self::show(&url).split(['?', '#']).next().unwrap_or_default();
            return Err(UrlError::QueryOrFragment(bare.to_owned()).into());
        }
        if !url.path().ends_with('/') {
            url.set_path(&format!("{}/", url.path()));
        }
        Ok(Self::new(url))
    }
}

impl TryFrom<String> for Address {
    type Error = Error;

    fn try_from(text: String) -> Result<Self, Error> {
        text.parse()
    }
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(if self.is_disk() { "file:" } else { Self::show(&self.url) })
    }
}

/// The URL of a document that stands alone: an http(s) URL or a path, with any port and query.
#[derive(Clone, Debug, Eq, PartialEq)]
pub struct DocumentUrl {
    url: Url,
}

impl DocumentUrl {
    /// A file of this name, at the root of an unnamed origin. `-` is the root itself.
    pub(crate) fn at_root(file: &Path) -> Self {
        let name = file.file_name().filter(|name| *name != "-").unwrap_or_default();
        Self { url: Address::default().url_of(name.as_encoded_bytes()) }
    }

    pub(crate) fn url(&self) -> &Url {
        &self.url
    }

    pub(crate) fn moved_to(&self, to: &Self) -> Result<Self, Error> {
        move_url(&self.url, &to.url).map(|url| Self { url })
    }

    /// The directory that the document is in.
    pub(crate) fn directory(&self) -> Address {
        Address::new(self.url.join("./").unwrap_or_else(|_| self.url.clone()))
    }

    /// The root of the document's origin.
    pub(crate) fn root(&self) -> Address {
        Address::new(self.url.join("/").unwrap_or_else(|_| self.url.clone()))
    }
}

impl FromStr for DocumentUrl {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        Ok(Self { url: parse_served_url(text)? })
    }
}

/// Whether the host is this machine, as far as can be told without asking.
pub(crate) fn is_loopback(url: &Url) -> bool {
    match url.host() {
        Some(Host::Domain(name)) => {
            name.trim_end_matches('.').rsplit('.').next() == Some("localhost")
        }
        Some(Host::Ipv4(ip)) => ip.is_loopback() || ip.is_unspecified(),
        Some(Host::Ipv6(ip)) => ip.to_canonical().is_loopback() || ip.is_unspecified(),
        None => false,
    }
}

/// Whether two URLs are the same, or differ only in `http` for `https` on default ports.
pub(crate) fn same_but_for_tls(a: &Url, b: &Url) -> bool {
    shares_host(a, b) && a[Position::BeforePath..] == b[Position::BeforePath..]
}

/// The part of `url`'s path from the last slash of the directory `top` on.
fn path_under<'u>(top: &Url, url: &'u Url) -> Option<&'u str> {
    let mut rest = url.path();
    if url.as_str().starts_with(top.as_str()) {
        return rest.get(top.path().len() - 1..);
    } else if !shares_host(top, url) {
        return None;
    }
    for wanted in top.path().split_terminator('/').skip(1) {
        rest = rest.strip_prefix('/')?;
        let (segment, after) = rest.split_at(rest.find('/').unwrap_or(rest.len()));
        // Servers decode before they compare: `/%7Esam/` is `/~sam/`.
        if segment != wanted && !percent_decode_str(segment).eq(percent_decode_str(wanted)) {
            return None;
        }
        rest = after;
    }
    Some(rest)
}

fn shares_host(a: &Url, b: &Url) -> bool {
    let is_default_http =
        |url: &Url| url.port().is_none() && matches!(url.scheme(), "http" | "https");
    a.host_str() == b.host_str()
        && a.port() == b.port()
        && (a.scheme() == b.scheme() || is_default_http(a) && is_default_http(b))
}

fn is_unnamed(url: &Url) -> bool {
    &url[..Position::BeforePath] == UNNAMED_ORIGIN
}

fn constant_url(text: &'static str) -> Url {
    Url::parse(text).expect("the constant is a URL")
}

fn move_url(from: &Url, to: &Url) -> Result<Url, Error> {
    if is_unnamed(to) {
        let mut moved = from.clone();
        moved.set_path(to.path());
        moved.set_query(to.query());
        Ok(moved)
    } else if is_unnamed(from) {
        Err(OptionsError::MoveNeedsOrigin { path: from.path().to_owned(), to: to.to_string() }
            .into())
    } else {
        Ok(to.clone())
    }
}

fn parse_served_url(text: &str) -> Result<Url, UrlError> {
    let is_path = text.starts_with('/') && !text[1..].starts_with(['/', '\\']);
    let url = match if is_path { UNNAMED_ROOT.join(text) } else { Url::parse(text) } {
        Ok(url) if matches!(url.scheme(), "http" | "https") => url,
        Ok(url) if url.scheme() == "file" => return Err(UrlError::File),
        Ok(url) if url.has_authority() => return Err(UrlError::OtherScheme(url.scheme().into())),
        Ok(_) | Err(url::ParseError::RelativeUrlWithoutBase) => return Err(UrlError::NoScheme),
        Err(cause) => return Err(UrlError::Invalid(cause.to_string())),
    };
    if !url.username().is_empty() || url.password().is_some() {
        return Err(UrlError::Credentials);
    }
    Ok(url)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn address(text: &str) -> Address {
        text.parse().unwrap()
    }

    #[test]
    fn a_url_is_in_the_tree_by_whole_decoded_segments_on_either_protocol() {
        let home = address("https://a.example/~sam/docs");
        for (url, rest) in [
            ("https://a.example/~sam/docs/a.html", Some("/a.html")),
            ("http://a.example/%7esam/docs/", Some("/")),
            ("https://a.example/~sam/docs", Some("")),
            ("https://a.example/~sam/docs-old/", None),
            ("https://a.example/~sam", None),
            ("https://a.example:8443/~sam/docs/", None),
            ("ftp://a.example/~sam/docs/", None),
        ] {
            assert_eq!(home.path_in_tree(&url.parse().unwrap()), rest, "{url}");
        }
    }

    #[test]
    fn each_refusal_gives_its_remedy() {
        for (text, remedy) in [
            ("localhost:8080/docs", "start with http://"),
            ("docs", "start with http://"),
            ("//a.example/", "start with http://"),
            ("https://sam:secret@a.example/", "leave it out"),
            ("https://a.example/d/?q", "write https://a.example/d/"),
            ("/d#f", "write /d"),
            ("http://a.example:6000/", "use another"),
        ] {
            let message = text.parse::<Address>().unwrap_err().to_string();
            assert!(message.contains(remedy) && !message.contains("secret"), "{text}: {message}");
        }
    }

    #[test]
    fn a_url_on_disk_is_shown_from_the_folder_of_the_site() {
        for reference in ["./", "./d/a.html?q#f", "../a.html", "file:///etc/a.html"] {
            assert_eq!(Address::show(&Address::disk().url().join(reference).unwrap()), reference);
        }
    }

    #[test]
    fn a_path_alone_keeps_the_origin() {
        let moved = address("http://a.example:8080/x/").moved_to(&address("/y")).unwrap();
        assert_eq!(moved.to_string(), "http://a.example:8080/y/");
        assert!(address("/x/").moved_to(&address("https://b.example/")).is_err());
    }
}
