//! JSON that may have comments and trailing commas, as `firebase.json` and `wrangler.jsonc` do.

use memchr::memmem;
use serde::Deserialize;

use crate::extract::Malformed;

/// Turns comments and trailing commas into spaces, so that all else keeps its offset.
pub(super) fn to_json(text: &str) -> String {
    let mut bytes = text.as_bytes().to_vec();
    let mut at = 0;
    let mut is_in_string = false;
    let mut last_comma = None;
    while at < bytes.len() {
        match (is_in_string, &bytes[at..]) {
            (true, [b'\\', ..]) => at += 1,
            (true, [byte, ..]) => is_in_string = *byte != b'"',
            (false, [b'/', kind @ (b'/' | b'*'), rest @ ..]) => {
                let end: &[u8] = if *kind == b'/' { b"\n" } else { b"*/" };
                let length = 2 + memmem::find(rest, end).map_or(rest.len(), |it| it + end.len());
                let comment = bytes[at..at + length].iter_mut();
                comment.filter(|byte| **byte != b'\n').for_each(|byte| *byte = b' ');
            }
            (false, &[byte, ..]) if !byte.is_ascii_whitespace() => {
                if let (Some(comma), b']' | b'}') = (last_comma, byte) {
                    bytes[comma] = b' ';
                }
                last_comma = (byte == b',').then_some(at);
                is_in_string = byte == b'"';
            }
            _ => {}
        }
        at += 1;
    }
    String::from_utf8_lossy(&bytes).into_owned()
}

pub(super) fn parse<'a, T: Deserialize<'a>>(json: &'a str) -> Result<T, Malformed> {
    serde_json::from_str(json).map_err(|error| {
        let lines_before = json.split_inclusive('\n').take(error.line().saturating_sub(1));
        Malformed { offset: lines_before.map(str::len).sum::<usize>() as u32, cause: cause(&error) }
    })
}

/// The message without its position, which is given apart.
pub(super) fn cause(error: &serde_json::Error) -> String {
    let message = error.to_string();
    message.rsplit_once(" at line ").map_or(&*message, |(cause, _)| cause).to_owned()
}
