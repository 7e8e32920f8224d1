//! The encoding that a page's `meta` declares.
//!
//! A page is searched for the word `charset` before it is tokenized. Without that, a check of pages
//! that declare no encoding takes about 2.5 times the instructions.

use encoding_rs::{Encoding, WINDOWS_1252, X_USER_DEFINED};
use memchr::memchr;

use super::tokenizer::{self, Token};
use crate::extract::markup::{Attr, Tag};
use crate::extract::vector::with_window;
use crate::shortcuts::Shortcut;

const PRESCAN_BYTES: usize = 1024;

/// The first `meta` that the parser meets has the last word, however late it comes. Failing that,
/// the prescan's counts, which may stand in what is only text.
pub(in crate::extract) fn declared_encoding(bytes: &[u8]) -> Option<&'static Encoding> {
    if !mentions_charset(bytes) && Shortcut::CharsetSearch.take() {
        return None;
    }
    let prescanned = &bytes[..bytes.len().min(PRESCAN_BYTES)];
    let encoding = first_declaration(bytes, tokenizer::raw_text_end)
        .or_else(|| first_declaration(prescanned, |_, _, _| None))?;
    Some(if encoding == X_USER_DEFINED { WINDOWS_1252 } else { encoding })
}

fn mentions_charset(bytes: &[u8]) -> bool {
    const CHUNK: usize = 128;
    (0..bytes.len()).step_by(CHUNK).any(|start| {
        with_window!(bytes, start, chunk: CHUNK + 6 => {
            let has = |at: usize, letter: u8| chunk[at] | 0x20 == letter;
            let is_likely = (0..CHUNK).fold(false, |found, at| {
                found | (has(at, b'c') & has(at + 1, b'h') & has(at + 4, b's') & has(at + 6, b't'))
            });
            is_likely && chunk.windows(7).any(|word| word.eq_ignore_ascii_case(b"charset"))
        })
    })
}

fn first_declaration(
    bytes: &[u8],
    raw_text_end: fn(&[u8], usize, Tag) -> Option<usize>,
) -> Option<&'static Encoding> {
    let mut at = 0;
    loop {
        at += memchr(b'<', &bytes[at..])?;
        let (mut charset, mut pragma, mut content) = (None, None, None);
        let (token, end) = tokenizer::token(bytes, at, false, |attr, _, value| {
            let slot = match attr {
                Attr::Charset => &mut charset,
                Attr::HttpEquiv => &mut pragma,
                Attr::Content => &mut content,
                _ => return,
            };
            slot.get_or_insert(&bytes[value.span.range()]);
        });
        at = end;
        let Token::Start(start) = token else { continue };
        if start.tag == Tag::Meta {
            let has_pragma = pragma.is_some_and(|it| it.eq_ignore_ascii_case(b"content-type"));
            let in_content = if has_pragma { content.and_then(charset_parameter) } else { None };
            let mut labels = [charset, in_content].into_iter().flatten();
            if let Some(encoding) = labels.find_map(Encoding::for_label) {
                return Some(encoding);
            }
        }
        at = raw_text_end(bytes, at, start.tag).unwrap_or(at);
    }
}

/// The label in `text/html; charset=label`.
fn charset_parameter(content: &[u8]) -> Option<&[u8]> {
    let names =
        content.windows(7).enumerate().filter(|(_, it)| it.eq_ignore_ascii_case(b"charset"));
    let mut values =
        names.filter_map(|(at, _)| content[at + 7..].trim_ascii_start().strip_prefix(b"="));
    match values.next()?.trim_ascii_start() {
        [quote @ (b'"' | b'\''), rest @ ..] => Some(&rest[..memchr(*quote, rest)?]),
        value => value.split(|&byte| byte.is_ascii_whitespace() || byte == b';').next(),
    }
}
