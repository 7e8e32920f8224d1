//! Making untrusted text safe to show.

use std::borrow::Cow;

use crate::bytes::{self, is_in};
use crate::password::mask_passwords;

/// Makes text from a page or a file name safe to show. Control characters, and those that reorder a
/// line, become escapes, so that they cannot steer a terminal. Passwords in URLs are masked.
///
/// ```
/// assert_eq!(linkshift::printable("a\x1b[2J\n"), r"a\u{1b}[2J\n");
/// assert_eq!(linkshift::printable("ftp://sam:secret@example.org/"), "ftp://sam:***@example.org/");
/// ```
#[inline]
pub fn printable(text: &str) -> Cow<'_, str> {
    if is_plain(text.as_bytes()) {
        return text.into();
    }
    match mask_passwords(text) {
        Cow::Borrowed(text) => escape_controls(text),
        Cow::Owned(masked) => escape_controls(&masked).into_owned().into(),
    }
}

/// Whether [`printable`] is sure to leave a text as it is.
#[inline(always)]
fn is_plain(text: &[u8]) -> bool {
    bytes::all(text, |byte| is_in(byte, b' ', b'~') & (byte != b'@'))
}

fn escape_controls(text: &str) -> Cow<'_, str> {
    let is_unsafe = |c: char| {
        c.is_control()
            || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
            // XML forbids these two.
            || matches!(c, '\u{fffe}' | '\u{ffff}')
    };
    if !text.contains(is_unsafe) {
        return text.into();
    }
    let mut escaped = String::with_capacity(text.len() + 8);
    for c in text.chars() {
        if is_unsafe(c) { escaped.extend(c.escape_default()) } else { escaped.push(c) }
    }
    escaped.into()
}

/// Like [`printable`], but cuts short a text that would fill the screen.
pub(super) fn truncated(text: &str) -> Cow<'_, str> {
    const LONGEST: usize = 400;
    if text.len() <= LONGEST {
        return printable(text);
    }
    // Masking comes first, since a cut could take away the `@` that marks a password.
    let masked = mask_passwords(text);
    match masked.char_indices().nth(LONGEST) {
        Some((cut, _)) => format!("{}…", escape_controls(&masked[..cut])).into(),
        None => printable(text),
    }
}

/// Replaces each ASCII character for which `escape` has a replacement.
pub(super) fn escaped(text: &str, escape: impl Fn(u8) -> Option<&'static str>) -> Cow<'_, str> {
    if bytes::all(text.as_bytes(), |byte| escape(byte).is_none()) {
        return text.into();
    }
    let mut escaped = String::with_capacity(text.len() + 16);
    let mut copied = 0;
    for (at, byte) in text.bytes().enumerate() {
        if let Some(replacement) = escape(byte) {
            escaped.extend([&text[copied..at], replacement]);
            copied = at + 1;
        }
    }
    (escaped + &text[copied..]).into()
}
