//! The HTML standard's tokenizer, less what cannot move the edge of a tag or an attribute.
//!
//! It compares for `<a ` and the commonest attributes first. Without that, a check takes 9% more
//! instructions on Rust's docs and 5% more on the JDK's.

use std::ops::Range;

use fearless_simd::{Level, Simd, dispatch};
use memchr::{memchr, memchr_iter, memchr2, memmem};

use crate::extract::link::Span;
use crate::extract::markup::{Attr, Name, Tag, Value};
use crate::extract::syntax::Layer;
use crate::extract::vector;
use crate::shortcuts::Shortcut;

/// What begins at a `<`.
pub(super) enum Token {
    Start(TagToken),
    End(TagToken),
    /// A comment, a doctype or a processing instruction.
    Comment,
    /// The range of a CDATA section's text.
    Cdata(Range<usize>),
    /// The `<` is only text.
    Text,
    /// `</>`, or a tag that the end of the file cuts short.
    Nothing,
}

#[derive(Clone, Copy)]
pub(super) struct TagToken {
    pub tag: Tag,
    pub name: Span,
    pub is_self_closing: bool,
}

/// Reads the token at the `<` at `start`, and says where it ends.
///
/// Each attribute of a tag goes to `attribute`, with its name as written.
pub(super) fn token<'a>(
    bytes: &'a [u8],
    start: usize,
    is_in_foreign_content: bool,
    attribute: impl FnMut(Attr, &'a [u8], Value),
) -> (Token, usize) {
    let Some(name) = tag_name_start(bytes, start) else {
        return other_token(bytes, start, is_in_foreign_content);
    };
    match dispatch!(Level::new(), simd => tag(simd, bytes, name, attribute)) {
        Some((tag, end)) if name == start + 1 => (Token::Start(tag), end),
        Some((tag, end)) => (Token::End(tag), end),
        None => (Token::Nothing, bytes.len()),
    }
}

/// Where the name begins, if the `<` at `start` opens a start tag or an end tag.
#[inline(always)]
pub(super) fn tag_name_start(bytes: &[u8], start: usize) -> Option<usize> {
    match bytes.get(start + 1..start + 3)? {
        [letter, _] if letter.is_ascii_alphabetic() => Some(start + 1),
        [b'/', letter] if letter.is_ascii_alphabetic() => Some(start + 2),
        _ => None,
    }
}

/// Like [`token`], for all but tags.
pub(super) fn other_token(
    bytes: &[u8],
    start: usize,
    is_in_foreign_content: bool,
) -> (Token, usize) {
    match &bytes[start + 1..] {
        [letter] if letter.is_ascii_alphabetic() => (Token::Nothing, bytes.len()),
        [b'/', b'>', ..] => (Token::Nothing, start + 3),
        [b'!', b'-', b'-', ..] => (Token::Comment, comment_end(bytes, start)),
        rest if is_in_foreign_content && rest.starts_with(b"![CDATA[") => {
            let text = start + "<![CDATA[".len();
            match memmem::find(&bytes[text..], b"]]>") {
                Some(length) => (Token::Cdata(text..text + length), text + length + 3),
                None => (Token::Cdata(text..bytes.len()), bytes.len()),
            }
        }
        rest @ ([b'!' | b'?', ..] | [b'/', _, ..]) => {
            (Token::Comment, memchr(b'>', rest).map_or(bytes.len(), |end| start + end + 2))
        }
        _ => (Token::Text, start + 1),
    }
}

fn comment_end(bytes: &[u8], start: usize) -> usize {
    // In `<!-->` the opening dashes also close; in `<!--!>` they do not.
    let dashes = &bytes[start + 2..];
    let closes = |&end: &usize| dashes[..end].ends_with(b"--") || dashes[2..end].ends_with(b"--!");
    memchr_iter(b'>', dashes).find(closes).map_or(bytes.len(), |end| start + end + 3)
}

/// Reads the tag whose name begins at `start`, unless the end of the file cuts it short.
// Unoptimised, this takes 250 KB of stack on Arm, which the scanner would hold for each `srcdoc`.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn tag<'a, S: Simd>(
    simd: S,
    bytes: &'a [u8],
    start: usize,
    mut attribute: impl FnMut(Attr, &'a [u8], Value),
) -> Option<(TagToken, usize)> {
    let (tag, mut at) = if begins(vector::word(bytes, start), b"a ") && Shortcut::CommonNames.take()
    {
        (Tag::A, start + 1)
    } else {
        name(simd, bytes, start, ENDS_TAG_NAME)
    };
    let token = |is_self_closing| TagToken { tag, name: Span::new(start..at), is_self_closing };
    let (open, self_closing) = (token(false), token(true));
    loop {
        let word = vector::word(bytes, at);
        if begins(word, b">") {
            return Some((open, at + 1));
        }
        // The commonest attributes, as they are commonly written, take one comparison each.
        macro_rules! short_cuts {
            ($($opener:literal),*) => {$(
                if begins(word, $opener) && Shortcut::CommonNames.take() {
                    const NAME: &[u8] = $opener.split_at($opener.len() - 1).0.trim_ascii_start();
                    let value;
                    (value, at) = self::value(simd, bytes, at + $opener.len())?;
                    attribute(const { Attr::named(NAME) }, NAME, value);
                    continue;
                }
            )*};
        }
        short_cuts!(b" href=", b" class=", b" title=", b" id=", b" name=");

        at += usize::from(begins(word, b" "));
        match bytes.get(at..)? {
            [] => return None,
            [b'>', ..] => return Some((open, at + 1)),
            [b'/', b'>', ..] => return Some((self_closing, at + 2)),
            [byte, ..] if is_in(*byte, ENDS_TAG_NAME) => at += 1,
            _ => {
                let (attr, name_end) = name(simd, bytes, at, ENDS_ATTRIBUTE_NAME);
                let name = &bytes[at..name_end];
                let sign = skip_whitespace(bytes, name_end);
                let value;
                (value, at) = match bytes.get(sign)? {
                    b'=' => self::value(simd, bytes, sign + 1)?,
                    _ => (Value::plain(name_end..name_end, Layer::BareAttribute), sign),
                };
                attribute(attr, name, value);
            }
        }
    }
}

#[inline(always)]
fn begins<const N: usize>(word: u64, start: &[u8; N]) -> bool {
    let mut expected = [0; 8];
    expected[..N].copy_from_slice(start);
    word & u64::MAX >> (64 - 8 * N) == u64::from_le_bytes(expected)
}

/// Sets of bytes below 64, a bit for each.
const WHITESPACE: u64 = 1 << b'\t' | 1 << b'\n' | 1 << b'\x0C' | 1 << b'\r' | 1 << b' ';
const ENDS_UNQUOTED_VALUE: u64 = WHITESPACE | 1 << b'>';
const ENDS_TAG_NAME: u64 = ENDS_UNQUOTED_VALUE | 1 << b'/';
const ENDS_ATTRIBUTE_NAME: u64 = ENDS_TAG_NAME | 1 << b'=';

#[inline(always)]
fn is_in(byte: u8, set: u64) -> bool {
    byte < 64 && set >> byte & 1 != 0
}

#[cold]
fn first_in(bytes: &[u8], start: usize, set: u64) -> usize {
    bytes[start..].iter().position(|&byte| is_in(byte, set)).map_or(bytes.len(), |at| start + at)
}

#[inline(always)]
fn skip_whitespace(bytes: &[u8], mut at: usize) -> usize {
    while bytes.get(at).is_some_and(|&byte| is_in(byte, WHITESPACE)) {
        at += 1;
    }
    at
}

/// Reads a name of at least one byte, and says where it ends.
#[inline(always)]
fn name<N: Name, S: Simd>(simd: S, bytes: &[u8], start: usize, ends: u64) -> (N, usize) {
    let end = vector::find_stop(simd, bytes, start + 1, *b"/=>");
    if !bytes.get(end).is_some_and(|&byte| is_in(byte, ends)) {
        return (N::OTHER, first_in(bytes, end, ends));
    }
    (N::at(bytes, start..end), end)
}

/// Reads what follows an `=`, and says where it ends.
#[inline(always)]
fn value<S: Simd>(simd: S, bytes: &[u8], start: usize) -> Option<(Value, usize)> {
    if *bytes.get(start)? == b'"' {
        return quoted(simd, bytes, start, b'"', Layer::DoubleQuotedAttribute);
    }
    let start = skip_whitespace(bytes, start);
    match *bytes.get(start)? {
        b'"' => quoted(simd, bytes, start, b'"', Layer::DoubleQuotedAttribute),
        b'\'' => quoted(simd, bytes, start, b'\'', Layer::SingleQuotedAttribute),
        _ => {
            let stop = vector::find_stop(simd, bytes, start, *b"&>");
            let is_plain = is_in(*bytes.get(stop)?, ENDS_UNQUOTED_VALUE);
            let end = if is_plain { stop } else { first_in(bytes, stop, ENDS_UNQUOTED_VALUE) };
            Some((Value { is_plain, ..Value::plain(start..end, Layer::UnquotedAttribute) }, end))
        }
    }
}

#[inline(always)]
fn quoted<S: Simd>(
    simd: S,
    bytes: &[u8],
    open: usize,
    quote: u8,
    layer: Layer,
) -> Option<(Value, usize)> {
    let (close, is_plain) = vector::find(simd, bytes, open + 1, quote)?;
    Some((Value { is_plain, ..Value::plain(open + 1..close, layer) }, close + 1))
}

/// Where the text that begins at `start` ends, if the HTML element holds text and no markup.
pub(super) fn raw_text_end(bytes: &[u8], start: usize, tag: Tag) -> Option<usize> {
    use Tag::*;
    let text = &bytes[start..];
    let length = match tag {
        Script => script_length(text),
        Title | Textarea | Style | Xmp | Iframe | Noembed | Noframes => {
            memchr_iter(b'<', text).find(|&at| is_tag(&text[at..], "</", tag))
        }
        Plaintext => None,
        _ => return None,
    };
    Some(start + length.unwrap_or(text.len()))
}

fn is_tag(text: &[u8], opener: &str, tag: Tag) -> bool {
    let name = tag.text().as_bytes();
    text.strip_prefix(opener.as_bytes()).is_some_and(|rest| {
        rest.get(name.len()).is_some_and(|&after| is_in(after, ENDS_TAG_NAME))
            && rest[..name.len()].eq_ignore_ascii_case(name)
    })
}

fn script_length(text: &[u8]) -> Option<usize> {
    #[derive(PartialEq)]
    enum State {
        Normal,
        /// After `<!--`.
        Escaped,
        /// After `<!--` and `<script`, where `</script` does not end the element.
        DoubleEscaped,
    }
    let (mut state, mut at) = (State::Normal, 0);
    loop {
        at += match state {
            State::Normal => memchr(b'<', &text[at..])?,
            _ => memchr2(b'<', b'>', &text[at..])?,
        };
        let rest = &text[at..];
        state = match state {
            _ if rest[0] == b'>' && text[..at].ends_with(b"--") => State::Normal,
            State::DoubleEscaped if is_tag(rest, "</", Tag::Script) => State::Escaped,
            _ if is_tag(rest, "</", Tag::Script) => return Some(at),
            State::Normal if rest.starts_with(b"<!--") => State::Escaped,
            State::Escaped if is_tag(rest, "<", Tag::Script) => State::DoubleEscaped,
            state => state,
        };
        at += 1;
    }
}
