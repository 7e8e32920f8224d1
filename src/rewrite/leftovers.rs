//! Where a file still holds the old address after a move, outside its links.

use std::fmt::Write;
use std::ops::Range;

use fancy_regex::Regex;
use url::{Position, Url};

use crate::extract::Format;
use crate::resolve::Address;

/// How far before a host or a path its scheme, or the mark before it, may begin.
const CONTEXT_BYTES: usize = 96;
/// How much of a URL is shown after the old address.
const SHOWN_BYTES: usize = 80;

/// The last byte of a slash, however it is spelled. A search that begins with all the spellings takes
/// several times as long.
const END_OF_SLASH: &str = "[/fF;]";

/// Finds the old address, however its punctuation is escaped.
pub(super) struct Leftovers {
    /// The host and path of the old address or of an alias, with no final slash.
    old_url: Option<Regex>,
    /// The path alone, if it changes and is more than `/`.
    old_path: Option<Regex>,
    /// The same of the new address, which may hold the old one.
    new: Vec<Regex>,
    /// The scheme and slashes at the end of a text.
    ends_in_scheme: Regex,
    /// What may stand just before a path: a quote, a space, a bracket and so on.
    ends_in_opener: Regex,
    ends_in_slash: Regex,
    starts_with_slash: Regex,
    starts_with_quote: Regex,
    /// Whether the two addresses differ only in their scheme, and the old one is `https:`.
    only_scheme: Option<bool>,
}

impl Leftovers {
    /// Gives `None` if the move leaves no text stale.
    pub fn new(from: &Address, to: &Address) -> Option<Self> {
        if from == to || from.is_disk() || to.is_disk() {
            return None;
        }
        let url = |address: &Address, aliases: &[Url]| {
            let named =
                [address.url()].into_iter().chain(aliases).filter(|it| Address::names_origin(it));
            let patterns: Vec<_> =
                named.map(|it| spelled(it[Position::BeforeHost..].trim_end_matches('/'))).collect();
            if patterns.is_empty() { None } else { regex(&format!("(?i){}", patterns.join("|"))) }
        };
        let path = |address: &Address| {
            let is_searchable = address.prefix() != "/" && from.prefix() != to.prefix();
            let text = address.prefix().trim_end_matches('/').strip_prefix('/')?;
            is_searchable.then(|| regex(&format!("{END_OF_SLASH}{}", spelled(text))))?
        };
        let (old_url, old_path) = (url(from, from.aliases()), path(from));
        if old_url.is_none() && old_path.is_none() {
            return None;
        }
        let is_same_place = from.url()[Position::BeforeHost..] == to.url()[Position::BeforeHost..];
        let new = if is_same_place { [None, None] } else { [url(to, &[]), path(to)] };
        let slash = spelled("/");
        let quote = format!("{}|{}|`", spelled("\""), spelled("'"));
        let opener = ["=", "(", " "].map(spelled).join("|");
        Some(Self {
            old_url,
            old_path,
            new: new.into_iter().flatten().collect(),
            ends_in_scheme: regex(&format!("(?i)(?:https?{})?{slash}{slash}$", spelled(":")))?,
            ends_in_opener: regex(&format!(r"(?:^|[\s<>\[,^]|\\[nt]|{quote}|{opener})$"))?,
            ends_in_slash: regex(&format!("{slash}$"))?,
            starts_with_slash: regex(&format!("^{slash}"))?,
            starts_with_quote: regex(&format!("^(?:{quote})"))?,
            only_scheme: is_same_place.then(|| from.is_secure()),
        })
    }

    /// The first mention of the old address that is no identifier, and whose start is not one that
    /// `is_dealt_with`. It comes with what follows it in its URL.
    pub fn first(
        &self,
        text: &str,
        format: Format,
        is_dealt_with: impl Fn(usize) -> bool,
    ) -> Option<Range<usize>> {
        let is_left = |mention: &Range<usize>| {
            !is_dealt_with(mention.start) && !is_identifier(&text[..mention.start], format)
        };
        let first_of = |old: &Option<Regex>, mention: fn(&Self, &str, Range<usize>) -> _| {
            let matches = old.as_ref()?.find_iter(text).flatten().map(|found| found.range());
            let mut mentions = matches.filter_map(|found| {
                let start: Option<usize> = mention(self, text, found.clone());
                let mention = start?..found.end;
                (is_left(&mention) && !self.is_in_new_address(text, found)).then_some(mention)
            });
            mentions.next()
        };
        let firsts = [first_of(&self.old_url, Self::url), first_of(&self.old_path, Self::path)];
        let first = firsts.into_iter().flatten().min_by_key(|mention| mention.start)?;
        let rest = &text[first.end..text.floor_char_boundary(first.end + SHOWN_BYTES)];
        let ends_url = |it: char| it.is_whitespace() || "\"'`<>()[]".contains(it);
        let rest = rest.split(ends_url).next().unwrap_or_default().trim_end_matches('\\');
        Some(first.start..first.end + rest.len())
    }

    /// Where the URL starts, if the host and path at `found` are those of a URL.
    fn url(&self, text: &str, found: Range<usize>) -> Option<usize> {
        let (before, after) = (context_before(text, found.start), &text[found.end..]);
        if continues_name(after) {
            return None;
        }
        if let Some(scheme) = self.ends_in_scheme.find(before).ok().flatten() {
            let lowered = scheme.as_str().to_ascii_lowercase();
            let is_stale = self.only_scheme.is_none_or(|was_secure| {
                lowered.starts_with("http") && lowered.starts_with("https") == was_secure
            });
            return is_stale.then(|| found.start - scheme.as_str().len());
        }
        // With no scheme, a host alone is a name in prose, unless it is all of a file such as CNAME.
        let has_path = matches(&self.starts_with_slash, after) || text[found.clone()].contains('/');
        let is_whole_file = found.start == 0 && after.trim_ascii().is_empty();
        let is_url = matches(&self.ends_in_opener, before) && (has_path || is_whole_file);
        (is_url && self.only_scheme.is_none()).then_some(found.start)
    }

    /// Where the path at `found` starts, if it is the beginning of a root-relative URL.
    fn path(&self, text: &str, found: Range<usize>) -> Option<usize> {
        let after = &text[found.end..];
        let is_whole =
            matches(&self.starts_with_slash, after) || matches(&self.starts_with_quote, after);
        if !is_whole {
            return None;
        }
        let slash_end = found.start + 1;
        let slash = self.ends_in_slash.find(context_before(text, slash_end)).ok()??;
        let start = slash_end - slash.as_str().len();
        matches(&self.ends_in_opener, context_before(text, start)).then_some(start)
    }

    fn is_in_new_address(&self, text: &str, found: Range<usize>) -> bool {
        const REACH: usize = 1 << 10;
        let start = text.floor_char_boundary(found.start.saturating_sub(REACH));
        let around = &text[start..text.floor_char_boundary(found.end + REACH)];
        let mut news = self.new.iter().flat_map(|new| new.find_iter(around).flatten());
        news.any(|new| {
            let (new_start, new_end) = (start + new.start(), start + new.end());
            new_start <= found.start && found.end <= new_end && !continues_name(&text[new_end..])
        })
    }
}

/// A pattern for a text whose punctuation may be escaped as in JSON, scripts, regular expressions,
/// URLs or markup, even more than once.
fn spelled(text: &str) -> String {
    let mut pattern = String::new();
    for character in text.chars() {
        if character.is_ascii_alphanumeric() {
            pattern.push(character);
            continue;
        }
        let code = u32::from(character);
        let named = match character {
            '/' => "|&sol;",
            ':' => "|&colon;",
            '"' => "|&quot;",
            '\'' => "|&apos;",
            _ => "",
        };
        // Writing to a string cannot fail.
        let _ = write!(
            pattern,
            r"(?:\\{{0,7}}\x{code:02x}|(?i:\\{{1,4}}(?:u00|x){code:02x}|%(?:25){{0,3}}{code:02x}|&(?:amp;)?#(?:0{{0,4}}{code}|x0{{0,4}}{code:02x});){named})"
        );
    }
    pattern
}

/// This fails only for an address so long that its pattern is past the size limit.
fn regex(pattern: &str) -> Option<Regex> {
    Regex::new(pattern).ok()
}

fn matches(regex: &Regex, text: &str) -> bool {
    regex.is_match(text).unwrap_or(false)
}

fn context_before(text: &str, offset: usize) -> &str {
    &text[text.floor_char_boundary(offset.saturating_sub(CONTEXT_BYTES))..offset]
}

/// Whether a text makes the host or the directory before it another one.
fn continues_name(after: &str) -> bool {
    match after.as_bytes() {
        [b'.', next, ..] => next.is_ascii_alphanumeric(),
        [b':', next, ..] => next.is_ascii_digit(),
        [next, ..] => next.is_ascii_alphanumeric() || matches!(next, b'-' | b'_'),
        [] => false,
    }
}

/// Whether a URL that follows `before` identifies a feed, an entry or an app, and so must stay.
fn is_identifier(before: &str, format: Format) -> bool {
    let before = context_before(before, before.len()).trim_end();
    match format {
        Format::Xml => {
            let before = before.strip_suffix("<![CDATA[").unwrap_or(before).trim_end();
            let tag = before.strip_suffix('>').and_then(|it| it.rsplit_once('<'));
            let name = tag.and_then(|(_, tag)| tag.split_ascii_whitespace().next());
            matches!(name, Some("guid" | "id" | "atom:id"))
                || ["rdf:about=\"", "rdf:resource=\""].iter().any(|it| before.ends_with(it))
        }
        Format::JsonFeed | Format::Manifest => {
            let key = before.strip_suffix('"').and_then(|it| it.trim_end().strip_suffix(':'));
            key.is_some_and(|key| key.trim_end().ends_with("\"id\""))
        }
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn leftover<'t>(from: &str, to: &str, text: &'t str) -> Option<&'t str> {
        let leftovers = Leftovers::new(&from.parse().unwrap(), &to.parse().unwrap()).unwrap();
        leftovers.first(text, Format::Xml, |_| false).map(|range| &text[range])
    }

    #[test]
    fn the_old_address_is_found_in_any_escaping() {
        for url in [
            "https://a.example/docs/x",
            "http://A.Example/docs",
            "//a.example/docs/",
            "a.example/docs/x",
            r"https:\/\/a.example\/docs\/x",
            r"https:\\/\\/a.example\\/docs\\/x",
            r"https:\u002F\u002fa.example\u002Fdocs\u002F",
            r"https\x3a\x2f\x2fa.example\x2fdocs",
            r"https://a\.example/docs/",
            "https%3A%2F%2Fa.example%2Fdocs%2Fx",
            "https%253a%252f%252fa.example%252fdocs",
            "https:&#x2F;&#47;a.example&sol;docs",
            "/docs/x",
            r"\/docs\/x",
            "%2Fdocs%2Fx",
        ] {
            let text = format!("é u={url} and more");
            assert_eq!(leftover("https://a.example/docs/", "https://b.example/", &text), Some(url));
        }
    }

    #[test]
    fn other_places_and_identifiers_are_not_leftovers() {
        for text in [
            "https://a.example/other/ https://a.example/docs-old/ https://a.example/docs.html",
            "https://www.a.example/docs/ https://a.example.org/docs/ https://a.example:81/docs/",
            "https://c.example/docs/ ../docs/x </docs> /en/docs/",
            "<guid isPermaLink=\"true\">https://a.example/docs/1</guid>",
            "<id>\n <![CDATA[https://a.example/docs/1]]></id>",
        ] {
            assert_eq!(leftover("https://a.example/docs/", "https://b.example/", text), None);
        }
        let prose = "Write to me@a.example, or see a.example.";
        assert_eq!(leftover("https://a.example/", "https://b.example/", prose), None);
    }

    #[test]
    fn the_old_address_as_a_part_of_the_new_is_no_leftover() {
        let (top, below) = ("https://a.example/", "https://a.example/v2/");
        assert_eq!(leftover(top, below, "https://a.example/v2/x"), None);
        assert_eq!(leftover(top, below, "https://a.example/v20"), Some("https://a.example/v20"));
        assert_eq!(leftover(below, top, "https://a.example/v2/x"), Some("https://a.example/v2/x"));
        let both = "https://a.example/1 //a.example/2 http://a.example/3";
        assert_eq!(leftover("http://a.example/", top, both), Some("http://a.example/3"));
    }
}
