//! The search for a site's old base URL in the text of scripts and data.

use std::ops::Range;

use memchr::memmem::Finder;
use url::Position;

use super::paths::SLASHES;
use crate::extract::Span;
use crate::resolve::Address;

/// The address is looked for with and without its host, each with plain and escaped slashes.
const MOST_NEEDLES: usize = 2 * SLASHES.len();

/// Finds the texts that a move makes stale.
pub(super) struct OldAddress {
    needles: Vec<Needle>,
    new_scheme: String,
}

/// One stale text in a script.
#[derive(Clone)]
pub(super) struct Mention {
    pub span: Span,
    /// On disk the site has no address to put there, so this is the old text.
    pub replacement: String,
}

/// A host and prefix, or a prefix alone, without the final slash.
struct Needle {
    old: Finder<'static>,
    new: Option<String>,
    /// How a slash is written here: JSON encoders often escape it.
    slash: &'static str,
    has_host: bool,
}

impl OldAddress {
    pub fn new(from: &Address, to: &Address) -> Self {
        let mut needles = Vec::new();
        for (start, is_stale) in [
            (Position::BeforeUsername, from.has_origin() && from != to),
            (Position::BeforePath, from.prefix() != to.prefix() && from.prefix() != "/"),
        ] {
            let has_host = matches!(start, Position::BeforeUsername);
            for slash in SLASHES.into_iter().filter(|_| is_stale && !from.is_disk()) {
                let write = |address: &Address| {
                    let text = address.url()[start..].trim_end_matches('/');
                    [if has_host { "//" } else { "" }, text].concat().replace('/', slash)
                };
                // A quote in the new address must not end the string that it is put in.
                let new = (!to.is_disk()).then(|| write(to).replace('\'', "%27"));
                needles.push(Needle {
                    old: Finder::new(&write(from)).into_owned(),
                    new,
                    slash,
                    has_host,
                });
            }
        }
        Self { needles, new_scheme: format!("{}:", to.url().scheme()) }
    }

    /// Whether there is anything to search for.
    pub fn is_searchable(&self) -> bool {
        !self.needles.is_empty()
    }

    /// The mentions in one script, in order.
    pub fn mentions(&self, text: &str, script: Span) -> impl Iterator<Item = Mention> {
        let mut next: [Option<Mention>; MOST_NEEDLES] = Default::default();
        let mut from = script.start;
        std::iter::from_fn(move || {
            for (found, needle) in next.iter_mut().zip(&self.needles) {
                if from == script.start || found.as_ref().is_some_and(|it| it.span.start < from) {
                    *found = self.first_mention(needle, text, script, from);
                }
            }
            let first = next.iter().flatten().min_by_key(|mention| mention.span.start)?.clone();
            from = first.span.end;
            Some(first)
        })
    }

    fn first_mention(
        &self,
        needle: &Needle,
        text: &str,
        script: Span,
        from: u32,
    ) -> Option<Mention> {
        let Range { start, end } = script.range();
        let mut matches = needle.old.find_iter(&text.as_bytes()[from as usize..end]);
        matches.find_map(|at| {
            let (at, after) = (from as usize + at, from as usize + at + needle.old.needle().len());
            let (old_scheme, slash) = needle.extent(&text[start..at], &text[after..end])?;
            let span = Span::new(at - old_scheme.len()..after + slash.len());
            let scheme = if old_scheme.is_empty() { "" } else { &self.new_scheme };
            let replacement = needle.new.as_ref().map(|new| [scheme, new, slash].concat());
            let old = &text[span.range()];
            (span.start >= from && replacement.as_deref() != Some(old))
                .then(|| Mention { span, replacement: replacement.unwrap_or_else(|| old.into()) })
        })
    }
}

impl Needle {
    /// The scheme before a match and the slash after it, or `None` if it is part of something else.
    fn extent(&self, before: &str, after: &str) -> Option<(&'static str, &'static str)> {
        const QUOTES: [&str; 9] =
            ["\"", "'", "`", "\\\"", "\\'", "&quot;", "&#34;", "&#39;", "&#x27;"];
        let is_quoted = before.is_empty() || QUOTES.iter().any(|quote| before.ends_with(quote));
        let scheme = ["https:", "http:"]
            .into_iter()
            .find(|scheme| self.has_host && before.ends_with(scheme));
        let slash = if after.starts_with(self.slash) { self.slash } else { "" };
        let ends_here = after.is_empty()
            || QUOTES.iter().any(|quote| after.starts_with(quote))
            || self.has_host && after.starts_with(['?', '#', ' ', '\n', '\r', ')', '<', '$']);
        ((is_quoted || scheme.is_some()) && (ends_here || !slash.is_empty()))
            .then(|| (scheme.unwrap_or_default(), slash))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn replaced(from: &str, to: &str, script: &str) -> String {
        let old = OldAddress::new(&from.parse().unwrap(), &to.parse().unwrap());
        let mut text = script.to_owned();
        let mentions: Vec<_> = old.mentions(script, Span::new(0..script.len())).collect();
        for mention in mentions.iter().rev() {
            text.replace_range(mention.span.range(), &mention.replacement);
        }
        text
    }

    #[test]
    fn only_the_whole_prefix_in_quotes_is_a_mention() {
        assert_eq!(
            replaced(
                "/p/",
                "/v2/",
                r#""/p/a", '/p', "\/p\/a", \"/p/\", "/p-de/", "/x/p/", a /p/ b"#
            ),
            r#""/v2/a", '/v2', "\/v2\/a", \"/v2/\", "/p-de/", "/x/p/", a /p/ b"#
        );
    }

    #[test]
    fn the_address_is_a_mention_on_either_protocol_but_not_on_another_port_or_host() {
        assert_eq!(
            replaced(
                "http://a.org/",
                "https://b.org/n/",
                r#"see https://a.org/x "//a.org" "http://a.org:81/" "http://a.org.uk/""#
            ),
            r#"see https://b.org/n/x "//b.org/n" "http://a.org:81/" "http://a.org.uk/""#
        );
    }
}
