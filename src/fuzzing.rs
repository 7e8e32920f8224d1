//! What the targets under `fuzz/` call. Each function panics on a fault.

use crate::{extract, rewrite, server};

/// The scanner finds what html5ever finds.
pub fn html_agrees_with_html5ever(bytes: &[u8]) {
    extract::invariants::html_agrees_with_html5ever(bytes);
}

/// What a page repeats of the one before it is found as if it were read.
pub fn repeats(bytes: &[u8]) {
    let (first, rest) = bytes.split_at(bytes.len() / 4);
    let (second, third) = rest.split_at(bytes.len() / 2);
    let wanted = extract::Wanted {
        scripts: bytes.len().is_multiple_of(2),
        probable: bytes.len() % 4 < 2,
        ..Default::default()
    };
    extract::invariants::shuffled_parts_repeat([first, second, third], wanted);
}

/// The grammars within attribute values give spans that hold their URLs.
pub fn srcset_and_refresh(value: &str) {
    extract::invariants::srcset_and_refresh(value);
}

/// In every format, spans are in order and links can be written back.
pub fn any_format(bytes: &[u8]) {
    extract::invariants::any_format(bytes);
}

/// Any text is read as rules in each dialect, and requests under them end.
pub fn redirect_rules(bytes: &[u8]) {
    server::invariants::redirect_rules(bytes);
}

/// A rewritten document keeps the promise.
pub fn promise(bytes: &[u8]) {
    rewrite::invariants::promise(bytes);
}
