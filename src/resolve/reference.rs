//! A reference as written, and the one way to resolve it.

use std::borrow::Cow;

use encoding_rs::{EncoderResult, Encoding, UTF_8};
use memchr::memchr2;
use percent_encoding::{AsciiSet, CONTROLS, percent_decode_str, utf8_percent_encode};
use url::{ParseError, Url};

use crate::bytes;

/// How much of a URL a reference spells out.
#[derive(Clone, Copy, Debug, Eq, PartialEq, serde::Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Form {
    /// `https://example.org/a`, `mailto:sam@example.org`
    Absolute,
    /// `//example.org/a`
    SchemeRelative,
    /// `/a`
    RootRelative,
    /// `a`, `../a`
    PathRelative,
    /// `?q`
    QueryOnly,
    /// `#f`
    FragmentOnly,
    /// Nothing, or only whitespace.
    Empty,
}

impl Form {
    pub(crate) fn of(reference: &str) -> Self {
        let mut bytes = significant_bytes(reference);
        match bytes.next() {
            None => Self::Empty,
            Some(b'#') => Self::FragmentOnly,
            Some(b'?') => Self::QueryOnly,
            Some(b'/' | b'\\') if matches!(bytes.next(), Some(b'/' | b'\\')) => {
                Self::SchemeRelative
            }
            Some(b'/' | b'\\') => Self::RootRelative,
            Some(first) => {
                let ends_scheme =
                    |byte: &u8| !byte.is_ascii_alphanumeric() && !b"+-.".contains(byte);
                let has_scheme =
                    first.is_ascii_alphabetic() && bytes.find(ends_scheme) == Some(b':');
                if has_scheme { Self::Absolute } else { Self::PathRelative }
            }
        }
    }

    pub(crate) fn has_host(self) -> bool {
        matches!(self, Self::Absolute | Self::SchemeRelative)
    }

    pub(crate) fn is_same_document(self) -> bool {
        matches!(self, Self::FragmentOnly | Self::Empty)
    }
}

/// The bytes that the URL parser looks at.
fn significant_bytes(reference: &str) -> impl Iterator<Item = u8> {
    let bytes = reference.bytes().skip_while(|&byte| byte <= b' ');
    bytes.filter(|byte| !matches!(byte, b'\t' | b'\n' | b'\r'))
}

/// Resolves a reference that stands in a document of this encoding.
pub(crate) fn join(
    base: &Url,
    reference: &str,
    encoding: &'static Encoding,
) -> Result<Url, ParseError> {
    let reference = without_surplus_slashes(base, reference);
    let options = Url::options().base_url(Some(base));
    match encoding.output_encoding() {
        encoding if encoding == UTF_8 => options.parse(reference),
        encoding => {
            options.encoding_override(Some(&|query| encode_query(query, encoding))).parse(reference)
        }
    }
}

/// Browsers read `///host` as `//host`, where the `url` crate finds an empty host.
fn without_surplus_slashes<'r>(base: &Url, reference: &'r str) -> &'r str {
    let start = reference.len() - reference.trim_start_matches(|c| c <= ' ').len();
    let rest = reference[start..].trim_start_matches(['/', '\\', '\t', '\n', '\r']);
    let mut slashes = reference[..reference.len() - rest.len()].rmatch_indices(['/', '\\']);
    match (slashes.nth(1), slashes.next()) {
        (Some((last_two, _)), Some(_)) if base.is_special() && base.scheme() != "file" => {
            &reference[last_two..]
        }
        _ => reference,
    }
}

/// <https://url.spec.whatwg.org/#string-percent-encode-after-encoding>
fn encode_query<'q>(mut query: &'q str, encoding: &'static Encoding) -> Cow<'q, [u8]> {
    let mut encoder = encoding.new_encoder();
    let mut bytes = Vec::new();
    loop {
        // Room for the longest character, with the escape sequences of ISO-2022-JP.
        bytes.reserve(query.len() + 16);
        let (result, read) =
            encoder.encode_from_utf8_to_vec_without_replacement(query, &mut bytes, true);
        query = &query[read..];
        match result {
            EncoderResult::InputEmpty => return bytes.into(),
            EncoderResult::OutputFull => {}
            EncoderResult::Unmappable(lacking) => {
                bytes.extend(format!("%26%23{}%3B", u32::from(lacking)).bytes())
            }
        }
    }
}

/// A reference up to and with its `#`, and the fragment after that.
#[inline(always)]
pub(crate) fn split_fragment(reference: &str) -> (&str, &str) {
    reference.split_at(find_number_sign(reference.as_bytes()).map_or(reference.len(), |at| at + 1))
}

/// This runs for every link, and links are too short for a call to `memchr` to pay.
#[inline(always)]
fn find_number_sign(bytes: &[u8]) -> Option<usize> {
    const ONES: u64 = u64::MAX / 0xFF;
    let find_in = |word: &[u8; 8], start: usize| {
        let differences = u64::from_le_bytes(*word) ^ (ONES * u64::from(b'#'));
        let zero_bytes = differences.wrapping_sub(ONES) & !differences & (ONES << 7);
        (zero_bytes != 0).then(|| start + zero_bytes.trailing_zeros() as usize / 8)
    };
    let Some(last) = bytes.last_chunk() else { return bytes.iter().position(|&byte| byte == b'#') };
    let mut words = bytes.as_chunks().0.iter().enumerate();
    words
        .find_map(|(index, word)| find_in(word, index * 8))
        .or_else(|| find_in(last, bytes.len() - 8))
}

/// A reference up to the end of its path, and its query and fragment.
pub(crate) fn split_path_end(reference: &str) -> (&str, &str) {
    reference.split_at(memchr2(b'?', b'#', reference.as_bytes()).unwrap_or(reference.len()))
}

/// A path up to and with its last `/`.
pub(crate) fn directory_of(path: &str) -> &str {
    &path[..memchr::memrchr(b'/', path.as_bytes()).map_or(0, |at| at + 1)]
}

/// Whether a server takes two paths for the same one.
pub(crate) fn is_same_path(a: &str, b: &str) -> bool {
    a == b || percent_decode_str(a).eq(percent_decode_str(b))
}

/// A fragment as the URL parser leaves it.
pub(crate) fn parsed_fragment(written: &str) -> Cow<'_, str> {
    /// <https://url.spec.whatwg.org/#fragment-percent-encode-set>
    const FRAGMENT: &AsciiSet = &CONTROLS.add(b' ').add(b'"').add(b'<').add(b'>').add(b'`');
    // This has no branch, so that it is vectorised. `<` is `>` but for one bit.
    let is_kept =
        |byte: u8| byte.is_ascii_graphic() & (byte != b'"') & (byte | 2 != b'>') & (byte != b'`');
    if bytes::all(written.as_bytes(), is_kept) {
        return written.into();
    }
    let lines = written.trim_end_matches(|c| c <= ' ').split(['\t', '\n', '\r']);
    let mut parsed = String::with_capacity(written.len() + 16);
    parsed.extend(lines.flat_map(|line| utf8_percent_encode(line, FRAGMENT)));
    parsed.into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn forms_are_told_as_the_url_parser_tells_them() {
        for (reference, form) in [
            (" \t", Form::Empty),
            ("ht\ntp://a", Form::Absolute),
            ("Help:Index.html", Form::Absolute),
            ("./Help:Index.html", Form::PathRelative),
            ("1a:b", Form::PathRelative),
            ("/\n\\a", Form::SchemeRelative),
            ("\\a", Form::RootRelative),
            (" ?q", Form::QueryOnly),
            ("#", Form::FragmentOnly),
        ] {
            assert_eq!(Form::of(reference), form, "{reference:?}");
        }
    }

    #[test]
    fn only_the_query_is_in_the_encoding_of_the_page() {
        let base = "http://a/".parse().unwrap();
        let url = join(&base, "é?é→#é", encoding_rs::WINDOWS_1252).unwrap();
        assert_eq!(url.as_str(), "http://a/%C3%A9?%E9%26%238594%3B#%C3%A9");
    }

    #[test]
    fn the_fragment_follows_the_first_number_sign_wherever_that_is() {
        for (before, after) in (0..20).flat_map(|before| (0..20).map(move |after| (before, after)))
        {
            let (head, fragment) = ("\"".repeat(before) + "#", "é#".repeat(after));
            assert_eq!(split_fragment(&format!("{head}{fragment}")), (&*head, &*fragment));
            assert_eq!(split_fragment(&head[..before]), (&head[..before], ""));
        }
    }

    #[test]
    fn a_fragment_is_parsed_as_the_url_parser_does_it() {
        let base: Url = "http://a/".parse().unwrap();
        for character in ('\0'..='\u{a0}').chain(['é', '😀']) {
            for written in [format!("{character}a{character}b"), format!("a{character}")] {
                let url = base.join(&format!("#{written}")).unwrap();
                assert_eq!(Some(&*parsed_fragment(&written)), url.fragment());
            }
        }
    }

    #[test]
    fn surplus_slashes_come_before_a_host() {
        let base = "http://a/b".parse().unwrap();
        assert_eq!(join(&base, "///\\h/p", UTF_8).unwrap().as_str(), "http://h/p");
    }
}
