//! Making untrusted text safe to show.

use std::borrow::Cow;

use crate::password::mask_passwords;

/// Makes text from a page or a file name safe to show. Control characters, and those that reorder a
/// line, become escapes, so that they cannot steer a terminal. Passwords in URLs are masked.
///
/// ```
/// assert_eq!(linkshift::printable("a\x1b[2J\n"), r"a\u{1b}[2J\n");
/// assert_eq!(linkshift::printable("ftp://sam:secret@example.org/"), "ftp://sam:***@example.org/");
/// ```
pub fn printable(text: &str) -> Cow<'_, str> {
    if count_doubtful(text.as_bytes()) == 0 {
        return text.into();
    }
    match mask_passwords(text) {
        Cow::Borrowed(text) => escape_controls(text),
        Cow::Owned(masked) => escape_controls(&masked).into_owned().into(),
    }
}

/// Counts the bytes that may be a reason for [`printable`] to change a text.
pub(super) fn count_doubtful(text: &[u8]) -> usize {
    let count = |chunk: &[u8; 32]| {
        let is_doubtful = |&byte: &u8| !matches!(byte, b' '..=b'~') | (byte == b'@');
        usize::from(chunk.iter().map(is_doubtful).map(u8::from).sum::<u8>())
    };
    let (chunks, rest) = text.as_chunks();
    let mut last = [b' '; _];
    last[..rest.len()].copy_from_slice(rest);
    chunks.iter().map(count).sum::<usize>() + count(&last)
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

/// Looks at every byte, with no early exit, which lets the compiler vectorise it.
fn has_byte(text: &str, is_sought: impl Fn(u8) -> bool) -> bool {
    text.bytes().fold(false, |found, byte| found | is_sought(byte))
}

/// Replaces each ASCII character for which `escape` has a replacement.
pub(super) fn escaped(text: &str, escape: impl Fn(u8) -> Option<&'static str>) -> Cow<'_, str> {
    if !has_byte(text, |byte| escape(byte).is_some()) {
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
