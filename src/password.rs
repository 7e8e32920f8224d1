//! Masking the passwords in URLs, so that they reach no log, report or baseline.

use std::borrow::Cow;
use std::ops::Range;

use crate::bytes;

const MASK: &str = "***";
const SLASHES: [char; 2] = ['/', '\\'];
/// A URL parser skips these wherever they stand.
const SKIPPED: [char; 3] = ['\t', '\n', '\r'];
/// After these, a parser looks for an authority even with no slashes, as in `https:sam:pw@host`.
const SPECIAL_SCHEMES: [&str; 5] = ["http:", "https:", "ftp:", "ws:", "wss:"];

/// Replaces each password in `text` with `***`. The text is a link as it was written, or a message
/// that holds URLs.
pub(crate) fn mask_passwords(text: &str) -> Cow<'_, str> {
    if bytes::all(text.as_bytes(), |byte| byte != b'@') {
        return text.into();
    }
    let mut masked = String::new();
    let mut copied = 0;
    let mut mask = |password: Range<usize>| {
        if password.start >= copied {
            masked.extend([&text[copied..password.start], MASK]);
            copied = password.end;
        }
    };
    if let Some(password) = password_of_link(text) {
        mask(password);
    }
    // Further URLs may stand in a sentence, where a space ends them, or in a link's query.
    for (slashes, _) in text.match_indices("//") {
        let start = slashes + 2;
        let ends_authority = |c: char| is_delimiter(c) || c.is_whitespace();
        let end = text[start..].find(ends_authority).map_or(text.len(), |length| start + length);
        if let Some(password) = password_in(text, start..end) {
            mask(password);
        }
    }
    if copied == 0 { text.into() } else { (masked + &text[copied..]).into() }
}

/// The password of the URL that `link` starts with, read as leniently as a browser reads it.
fn password_of_link(link: &str) -> Option<Range<usize>> {
    let start = authority_start(link)?;
    let end = link[start..].find(is_delimiter).map_or(link.len(), |length| start + length);
    let authority = &link[start..end];
    if authority.contains('@') {
        return password_in(link, start..end);
    }
    // A `/`, `?` or `#` in a password cuts the authority short, and leaves a port that is none.
    let (_, port) = authority.split_once(':')?;
    let first_word = port.split(char::is_whitespace).next().unwrap_or_default();
    if authority.starts_with('[') || first_word.bytes().all(|byte| byte.is_ascii_digit()) {
        return None;
    }
    password_in(link, start..end + link[end..].find('@')? + 1)
}

fn authority_start(link: &str) -> Option<usize> {
    let link_start = link.trim_start_matches(|c| c <= ' ');
    let is_in_scheme =
        |c: char| c.is_ascii_alphanumeric() || "+-.".contains(c) || SKIPPED.contains(&c);
    let after_scheme = link_start.trim_start_matches(is_in_scheme).strip_prefix(':');
    let (scheme, rest) =
        link_start.split_at(after_scheme.map_or(0, |it| link_start.len() - it.len()));
    let authority = rest.trim_start_matches(|c| SLASHES.contains(&c) || SKIPPED.contains(&c));
    let slashes = rest[..rest.len() - authority.len()].matches(SLASHES).count();
    let scheme = scheme.replace(SKIPPED, "").to_ascii_lowercase();
    (slashes >= 2 || SPECIAL_SCHEMES.contains(&&*scheme)).then(|| link.len() - authority.len())
}

/// The password runs from the first `:` of an authority to its last `@`.
fn password_in(text: &str, authority: Range<usize>) -> Option<Range<usize>> {
    let (userinfo, _) = text[authority.clone()].rsplit_once('@')?;
    let password = authority.start + userinfo.find(':')? + 1..authority.start + userinfo.len();
    (!password.is_empty()).then_some(password)
}

fn is_delimiter(c: char) -> bool {
    matches!(c, '/' | '\\' | '?' | '#')
}

#[cfg(test)]
mod tests {
    use url::Url;

    use super::mask_passwords;

    #[test]
    fn only_the_password_is_masked() {
        for (text, masked) in [
            ("https://sam:pw@a.example:8080/x@y", "https://sam:***@a.example:8080/x@y"),
            ("//sam:p:w@d@a.example", "//sam:***@a.example"),
            (" HTTP:\\\\sam:p w@a.example", " HTTP:\\\\sam:***@a.example"),
            ("https:sam:pw@a.example", "https:sam:***@a.example"),
            ("https://sam:p#w/d@a.example/", "https://sam:***@a.example/"),
            ("/go?to=ftp://:pw@a.example/", "/go?to=ftp://:***@a.example/"),
            ("jdbc:mysql://sam:pw@db/", "jdbc:mysql://sam:***@db/"),
            ("from //a:é@b/ to //c:2@d/", "from //a:***@b/ to //c:***@d/"),
        ] {
            assert_eq!(mask_passwords(text), masked);
            assert_eq!(mask_passwords(masked), masked);
        }
        for text in [
            "mailto:sam@a.example",
            "https://sam@a.example:8080/",
            "https://a.example:8080/@sam",
            "https://[::1]/pkg@1.0",
            "https://a.example/a:b@c",
            "img/a:b@2x.png",
            "see https://a.example:8080 or ask sam@a.example",
        ] {
            assert_eq!(mask_passwords(text), text);
        }
    }

    #[test]
    fn no_password_that_the_url_parser_finds_is_left() {
        const PARTS: [&str; 16] = [
            "http:", "https:", "ht\ntps:", "x:", "//", "/", "\\", ":", ":", "@", "@", "a", "é",
            " ", "\t", "1",
        ];
        let base = Url::parse("https://a.example/").unwrap();
        let password = |link: &str| Some(base.join(link).ok()?.password()?.to_owned());
        let mut random = fastrand::Rng::with_seed(1);
        let mut masked = 0;
        for _ in 0..50_000 {
            let link: String = (0..random.usize(1..9)).map(|_| PARTS[random.usize(..16)]).collect();
            if password(&link).is_some() {
                assert_eq!(password(&mask_passwords(&link)).as_deref(), Some("***"), "{link:?}");
                masked += 1;
            }
        }
        assert!(masked > 50, "{masked}");
    }
}
