//! The HTML standard's tokenizer, less what cannot move the edge of a tag or an attribute.

use std::ops::Range;

use memchr::{memchr, memchr_iter, memchr2, memmem};

use super::vector;
use crate::extract::link::Span;
use crate::extract::markup::{Attr, Name, Tag, Value};
use crate::extract::syntax::Layer;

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
/// Each attribute of a start tag goes to `attribute`, with its name as written.
#[inline(always)]
pub(super) fn token<'a>(
    bytes: &'a [u8],
    start: usize,
    is_in_foreign_content: bool,
    attribute: impl FnMut(Attr, &'a [u8], Value),
) -> (Token, usize) {
    if !bytes.get(start + 1).is_some_and(u8::is_ascii_alphabetic) {
        return other_token(bytes, start, is_in_foreign_content);
    }
    match tag(bytes, start + 1, attribute) {
        Some((tag, end)) => (Token::Start(tag), end),
        None => (Token::Nothing, bytes.len()),
    }
}

fn other_token(bytes: &[u8], start: usize, is_in_foreign_content: bool) -> (Token, usize) {
    match &bytes[start + 1..] {
        [b'/', letter, ..] if letter.is_ascii_alphabetic() => {
            match tag(bytes, start + 2, |_, _, _| {}) {
                Some((tag, end)) => (Token::End(tag), end),
                None => (Token::Nothing, bytes.len()),
            }
        }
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

#[inline(always)]
fn tag<'a>(
    bytes: &'a [u8],
    start: usize,
    mut attribute: impl FnMut(Attr, &'a [u8], Value),
) -> Option<(TagToken, usize)> {
    let (tag, mut at) = name::<Tag>(bytes, start, ENDS_TAG_NAME);
    let mut token = TagToken { tag, name: Span::new(start..at), is_self_closing: false };
    loop {
        // The usual single space is taken apart from the rest, so that it costs no turn.
        at += usize::from(*bytes.get(at)? == b' ');
        let byte = *bytes.get(at)?;
        if byte == b'>' {
            token.is_self_closing &= bytes[at - 1] == b'/';
            return Some((token, at + 1));
        }
        token.is_self_closing = byte == b'/';
        if is_in(byte, ENDS_TAG_NAME) {
            at += 1;
            continue;
        }
        let (attr, name_end) = name::<Attr>(bytes, at, ENDS_ATTRIBUTE_NAME);
        let name = &bytes[at..name_end];
        let value;
        (value, at) = match bytes.get(name_end..name_end + 2) {
            Some(b"=\"") => quoted(bytes, name_end + 2, b'"', Layer::DoubleQuotedAttribute)?,
            _ => any_value(bytes, name_end)?,
        };
        attribute(attr, name, value);
    }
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

fn first_in(bytes: &[u8], start: usize, set: u64) -> usize {
    bytes[start..].iter().position(|&byte| is_in(byte, set)).map_or(bytes.len(), |at| start + at)
}

/// Reads a name of at least one byte, and says where it ends.
#[inline(always)]
fn name<N: Name>(bytes: &[u8], start: usize, ends: u64) -> (N, usize) {
    const EACH_BYTE: u64 = u64::from_le_bytes([1; 8]);
    // Most names are up to seven letters. Those are measured, lowered and looked up as one word.
    let word = u64::from_le_bytes(vector::window(bytes, start));
    let below_letters = !(word >> 7 | word >> 6) & EACH_BYTE;
    let bits = below_letters.trailing_zeros();
    if (8..64).contains(&bits) && is_in((word >> bits) as u8, ends) {
        let key = (word | (EACH_BYTE * 0x20)) & ((1 << bits) - 1);
        return (N::from_key(key), start + bits as usize / 8);
    }
    any_name(bytes, start, ends)
}

#[inline(never)]
fn any_name<N: Name>(bytes: &[u8], start: usize, ends: u64) -> (N, usize) {
    let end = first_in(bytes, start + 1, ends);
    (N::from_html(&bytes[start..end]), end)
}

#[inline(always)]
fn quoted(bytes: &[u8], start: usize, quote: u8, layer: Layer) -> Option<(Value, usize)> {
    let (end, is_plain) = vector::find(bytes, start, quote)?;
    Some((Value { span: Span::new(start..end), layer, is_plain }, end + 1))
}

fn any_value(bytes: &[u8], name_end: usize) -> Option<(Value, usize)> {
    let rest = bytes[name_end..].trim_ascii_start();
    let Some(rest) = rest.strip_prefix(b"=") else {
        let span = Span::new(name_end..name_end);
        return Some((Value { span, layer: Layer::BareAttribute, is_plain: true }, name_end));
    };
    let start = bytes.len() - rest.trim_ascii_start().len();
    match bytes.get(start)? {
        b'"' => quoted(bytes, start + 1, b'"', Layer::DoubleQuotedAttribute),
        b'\'' => quoted(bytes, start + 1, b'\'', Layer::SingleQuotedAttribute),
        _ => {
            const UNPLAIN: u64 = ((1 << b' ') - 1) | 1 << b'&';
            let plain_end = first_in(bytes, start, ENDS_UNQUOTED_VALUE | UNPLAIN);
            let end = first_in(bytes, plain_end, ENDS_UNQUOTED_VALUE);
            let (span, is_plain) = (Span::new(start..end), end == plain_end);
            Some((Value { span, layer: Layer::UnquotedAttribute, is_plain }, end))
        }
    }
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
