//! How the hosts differ in matching rules.

use std::borrow::Cow;

use memchr::memchr2;
use percent_encoding::{AsciiSet, CONTROLS, percent_decode_str, percent_encode};

/// What the URL parser escapes in a path.
pub(super) const PATH: &AsciiSet =
    &CONTROLS.add(b' ').add(b'"').add(b'<').add(b'>').add(b'`').add(b'{').add(b'}').add(b'^');
/// What must be escaped again in a path that has been decoded.
pub(super) const DECODED_PATH: &AsciiSet = &PATH.add(b'%').add(b'#').add(b'?').add(b'\\');

#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub(in crate::server) enum Dialect {
    Netlify,
    Cloudflare,
    Gitlab,
    Vercel,
    Firebase,
    Apache,
}

impl Dialect {
    pub fn ignores_final_slash(self) -> bool {
        matches!(self, Self::Netlify | Self::Gitlab)
    }

    /// Whether a source must have the path of the site's base URL in front.
    pub(super) fn needs_prefix(self) -> bool {
        matches!(self, Self::Gitlab | Self::Apache)
    }

    pub(super) fn ignores_case(self) -> bool {
        self == Self::Gitlab
    }

    /// The steps after which a search for a rule is given up. Only Netlify takes any number of
    /// rules, and all of its sources can be indexed; the others may each have to be tried.
    pub(super) fn search_budget(self) -> usize {
        if self == Self::Netlify { 500 } else { 5000 }
    }

    /// Whether a rule's target is, by convention, a function and not a file.
    pub fn runs_programs_at(self, path: &str) -> bool {
        match self {
            Self::Netlify => path.starts_with("/.netlify/"),
            Self::Vercel => path == "/api" || path.starts_with("/api/"),
            Self::Cloudflare | Self::Gitlab | Self::Firebase | Self::Apache => false,
        }
    }

    /// A URL's path as sources are compared with it. Hosts that decode it get one fixed encoding.
    pub(super) fn subject(self, path: &str) -> Cow<'_, str> {
        if self == Self::Apache && path.contains("//") {
            let mut merged = path.as_bytes().to_vec();
            merged.dedup_by(|next, last| *next == b'/' && *last == b'/');
            return self.subject(&String::from_utf8_lossy(&merged)).into_owned().into();
        }
        if matches!(self, Self::Cloudflare | Self::Vercel)
            || memchr2(b'%', b'^', path.as_bytes()).is_none()
        {
            return path.into();
        }
        let decoded: Vec<u8> = percent_decode_str(path).collect();
        percent_encode(&decoded, DECODED_PATH).to_string().into()
    }

    /// The length of the placeholder name that `text` starts with.
    pub(super) fn name_length(self, text: &str) -> usize {
        // Apache has no placeholders. This one is put at the end of a target for the rest of a path.
        if self == Self::Apache {
            return if text == "splat" { text.len() } else { 0 };
        }
        let fits = |&(at, byte): &(usize, u8)| match byte {
            b'a'..=b'z' | b'A'..=b'Z' => true,
            b'_' => self != Self::Gitlab && (at > 0 || self != Self::Cloudflare),
            b'0'..=b'9' => self == Self::Firebase || self != Self::Gitlab && at > 0,
            _ => false,
        };
        text.bytes().enumerate().take_while(fits).count()
    }

    /// The name of the placeholder that `segment` is, as a whole.
    pub(super) fn placeholder(self, segment: &str) -> Option<&str> {
        let name = segment.strip_prefix(':')?;
        (!name.is_empty() && self.name_length(name) == name.len()).then_some(name)
    }
}
