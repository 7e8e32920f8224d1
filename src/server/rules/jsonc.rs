//! JSON that may have comments and trailing commas, as `firebase.json` and `wrangler.jsonc` do.

use serde::Deserialize;

use crate::extract::Malformed;

/// Turns comments and trailing commas into spaces, so that all else keeps its offset.
pub(super) fn to_json(text: &str) -> String {
    let mut json = text.to_owned();
    // A comment that never ends leaves text that the JSON parser refuses, with a position.
    let _ = json_strip_comments::strip(&mut json);
    json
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
