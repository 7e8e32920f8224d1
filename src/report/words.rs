//! Numbers and untrusted text, fit for people to read.

use std::borrow::Cow;

/// Text with control characters, and those that reorder a line, written as escapes, so that what
/// comes from a page or a file name cannot steer a terminal.
///
/// ```
/// assert_eq!(linkshift::printable("a\x1b[2J\n"), r"a\u{1b}[2J\n");
/// ```
pub fn printable(text: &str) -> Cow<'_, str> {
    let is_unsafe =
        |c: char| c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    if !text.contains(is_unsafe) {
        return text.into();
    }
    let mut escaped = String::with_capacity(text.len() + 8);
    for c in text.chars() {
        if is_unsafe(c) { escaped.extend(c.escape_default()) } else { escaped.push(c) }
    }
    escaped.into()
}

/// [`printable`], and cut short if it would fill the screen.
pub(super) fn brief(text: &str) -> Cow<'_, str> {
    const LONGEST: usize = 400;
    match text.char_indices().nth(LONGEST) {
        Some((cut, _)) => format!("{}…", printable(&text[..cut])).into(),
        None => printable(text),
    }
}

/// `1 page`, `10,137 pages`.
pub(super) fn counted(count: usize, noun: &str) -> String {
    format!("{} {noun}{}", number(count), if count == 1 { "" } else { "s" })
}

pub(super) fn number(count: usize) -> String {
    if count < 1000 {
        count.to_string()
    } else {
        format!("{},{:03}", number(count / 1000), count % 1000)
    }
}
