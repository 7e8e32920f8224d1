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
    serde_json::from_str(json).map_err(|error| Malformed::in_json(json, &error))
}

pub(super) fn cause(error: &serde_json::Error) -> String {
    Malformed::in_json("", error).cause
}
