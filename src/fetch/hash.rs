//! A hash as subresource integrity and Content Security Policy write it: `sha256-` and base 64.

use std::fmt;
use std::sync::LazyLock;

use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;
use memchr::memmem::Finder;
use sha2::{Digest, Sha256, Sha384, Sha512};

use crate::extract::Span;

#[derive(Clone, Copy, Debug, Eq, Hash, Ord, PartialEq, PartialOrd)]
pub(crate) enum Algorithm {
    Sha256,
    Sha384,
    Sha512,
}

#[derive(Clone, Debug, Eq, Hash, Ord, PartialEq, PartialOrd)]
pub(crate) struct Hash {
    pub algorithm: Algorithm,
    /// In standard base 64, with no padding.
    pub digest: String,
}

/// A hash where it stands in a text.
pub(crate) struct WrittenHash {
    pub hash: Hash,
    /// The span of its digest, without the padding.
    pub span: Span,
    /// How the `'` before it is written, if it has one, as each hash of a policy does.
    pub quote: Option<&'static str>,
}

/// What an `integrity` attribute demands of a file.
pub(crate) struct Integrity {
    /// Browsers use only the strongest algorithm that is named.
    pub algorithm: Algorithm,
    /// The file must have one of these. A digest of the wrong length matches no file, and is not here.
    pub hashes: Vec<Hash>,
}

impl Integrity {
    /// Reads the attribute's value as it is written. Browsers ignore one that has no hash.
    pub fn parse(value: &str) -> Option<Self> {
        let is_named = |algorithm: &Algorithm| {
            let digests =
                value.split_ascii_whitespace().filter_map(|it| it.strip_prefix(algorithm.prefix()));
            digests.filter_map(split_digit).next().is_some()
        };
        let algorithm = Algorithm::ALL.into_iter().rfind(is_named)?;
        let hashes = find_hashes(value).into_iter().map(|written| written.hash);
        Some(Self { algorithm, hashes: hashes.filter(|it| it.algorithm == algorithm).collect() })
    }
}

impl fmt::Display for Hash {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (_, padding) = self.algorithm.digits_and_padding();
        write!(f, "{}{}{padding}", self.algorithm.prefix(), self.digest)
    }
}

const QUOTES: [&str; 6] = ["\\'", "'", "&#39;", "&#x27;", "&apos;", "\\u0027"];

/// How generators escape the two digits that are not letters or numbers.
const ESCAPED_DIGITS: [(char, &[&str]); 2] = [
    ('+', &["+", "-", "&#43;", "&#x2B;", "&#x2b;", "&plus;", "\\u002B", "\\u002b"]),
    ('/', &["/", "_", "&#47;", "&#x2F;", "&#x2f;", "&sol;", "\\/", "\\u002F", "\\u002f"]),
];

impl Algorithm {
    pub const ALL: [Self; 3] = [Self::Sha256, Self::Sha384, Self::Sha512];

    pub fn prefix(self) -> &'static str {
        match self {
            Self::Sha256 => "sha256-",
            Self::Sha384 => "sha384-",
            Self::Sha512 => "sha512-",
        }
    }

    pub fn hash(self, content: &[u8]) -> Hash {
        let digest = match self {
            Self::Sha256 => STANDARD_NO_PAD.encode(Sha256::digest(content)),
            Self::Sha384 => STANDARD_NO_PAD.encode(Sha384::digest(content)),
            Self::Sha512 => STANDARD_NO_PAD.encode(Sha512::digest(content)),
        };
        Hash { algorithm: self, digest }
    }

    /// The number of digits in a digest, and the padding that follows them.
    pub fn digits_and_padding(self) -> (usize, &'static str) {
        match self {
            Self::Sha256 => (43, "="),
            Self::Sha384 => (64, ""),
            Self::Sha512 => (86, "=="),
        }
    }
}

/// The hashes in a text of any format, in order.
pub(crate) fn find_hashes(text: &str) -> Vec<WrittenHash> {
    // The letters of a prefix may be in either case, so the search is for the rest.
    static NUMBERS: LazyLock<[Finder<'static>; 3]> =
        LazyLock::new(|| Algorithm::ALL.map(|it| Finder::new(&it.prefix()["sha".len()..])));
    let mut hashes = Vec::new();
    for (algorithm, number) in Algorithm::ALL.into_iter().zip(&*NUMBERS) {
        let starts = number.find_iter(text.as_bytes()).filter_map(|at| at.checked_sub("sha".len()));
        hashes.extend(starts.filter_map(|start| hash_at(text, start, algorithm)));
    }
    hashes.sort_by_key(|written| written.span.start);
    hashes
}

fn hash_at(text: &str, start: usize, algorithm: Algorithm) -> Option<WrittenHash> {
    let digest_start = start + algorithm.prefix().len();
    if !text.get(start..digest_start)?.eq_ignore_ascii_case(algorithm.prefix()) {
        return None;
    }
    let before = &text[..start];
    let quote = QUOTES.into_iter().find(|quote| before.ends_with(quote));
    if quote.is_none() && !ends_with_separator(before) {
        return None;
    }
    let mut rest = &text[digest_start..];
    let mut digest = String::new();
    for _ in 0..algorithm.digits_and_padding().0 {
        let (digit, after) = split_digit(rest)?;
        digest.push(digit);
        rest = after;
    }
    let span = Span::new(digest_start..text.len() - rest.len());
    Some(WrittenHash { hash: Hash { algorithm, digest }, span, quote })
}

/// A hash that is part of a file name or of a query is only a name, and must stay as it is.
fn ends_with_separator(before: &str) -> bool {
    match before.as_bytes() {
        [name @ .., b'='] => {
            name.last_chunk::<9>().is_some_and(|name| name.eq_ignore_ascii_case(b"integrity"))
        }
        [.., last] => last.is_ascii_whitespace() || b"\"`;>".contains(last),
        [] => true,
    }
}

fn split_digit(text: &str) -> Option<(char, &str)> {
    if let Some(digit) = text.chars().next().filter(char::is_ascii_alphanumeric) {
        return Some((digit, &text[1..]));
    }
    ESCAPED_DIGITS.iter().find_map(|&(digit, escapes)| {
        Some((digit, escapes.iter().find_map(|escape| text.strip_prefix(escape))?))
    })
}
