//! Writing a redirect in each host's language, so that a file's name stays text in it.

use std::borrow::Cow;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use serde::Deserialize;
use serde_json::json;
use serde_json::value::RawValue;

use crate::server::RedirectSyntax;

/// What is left as it is means nothing in any of the syntaxes, nor in HTML or JavaScript.
const NOT_INERT: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~').remove(b'/').remove(b'%');

/// Spells a URL's path so that it can stand anywhere as a target.
pub(super) fn inert(path: &str) -> String {
    utf8_percent_encode(path, NOT_INERT).to_string()
}

/// A rule that sends the path `from` to the path `to`, if the syntax can say `from`.
pub(super) fn rule(syntax: RedirectSyntax, from: &str, to: &str) -> Option<String> {
    let to = inert(to);
    Some(match syntax {
        RedirectSyntax::Lines { has_decoded_sources, .. } => {
            let text = percent_decode_str(from).decode_utf8_lossy();
            let from = if has_decoded_sources { decoded(from)? } else { from.into() };
            let is_name = |rest: &str| rest.starts_with(|it: char| it.is_alphabetic() || it == '_');
            let is_pattern = text.contains('*') || text.split(':').skip(1).any(is_name);
            if is_pattern || from.contains(char::is_whitespace) {
                return None;
            }
            format!("{from} {to} 301")
        }
        RedirectSyntax::Vercel => {
            let mut source = String::new();
            for character in from.chars() {
                source.extend(":(){}*+?\\".contains(character).then_some('\\'));
                source.push(character);
            }
            let (source, to) = (json!(source), json!(to));
            format!("{{\"source\": {source}, \"destination\": {to}, \"permanent\": true}}")
        }
        RedirectSyntax::Nginx => {
            format!("location = \"{}\" {{ return 301 \"{to}$is_args$args\"; }}", decoded(from)?)
        }
        RedirectSyntax::Apache => format!("Redirect 301 \"{}\" \"{to}\"", decoded(from)?),
    })
}

/// The path as a server has it after decoding, if that can stand between double quotes.
fn decoded(path: &str) -> Option<Cow<'_, str>> {
    let text = percent_decode_str(path).decode_utf8().ok()?;
    let is_special = |character: char| character.is_control() || matches!(character, '"' | '\\');
    // Apache fills in `${NAME}` anywhere in a line.
    (!text.contains(is_special) && !text.contains("${")).then_some(text)
}

/// The text of a file of rules once `rules` are added. No byte of `existing` changes.
///
/// They go first, since a catch-all would hide them, and no other rule has their sources. On Apache
/// they go last, since each also takes the paths below its source.
pub(super) fn add_rules(syntax: RedirectSyntax, existing: &str, rules: &[&str]) -> String {
    if rules.is_empty() {
        return existing.to_owned();
    }
    let newline = if existing.contains("\r\n") { "\r\n" } else { "\n" };
    let body = existing.trim_start_matches('\u{feff}');
    let mark = &existing[..existing.len() - body.len()];
    let lines = || rules.join(newline) + newline;
    match syntax {
        RedirectSyntax::Lines { .. } | RedirectSyntax::Nginx => [mark, &lines(), body].concat(),
        // The blank line ends a last line that has no end, or that a backslash continues.
        RedirectSyntax::Apache if body.is_empty() => lines(),
        RedirectSyntax::Apache => [existing, newline, &lines()].concat(),
        RedirectSyntax::Vercel => [mark, &add_to_json(body, rules, newline)].concat(),
    }
}

fn add_to_json(existing: &str, rules: &[&str], newline: &str) -> String {
    #[derive(Deserialize)]
    struct Config<'a> {
        #[serde(borrow)]
        redirects: Option<&'a RawValue>,
    }
    let existing = if existing.is_empty() { "{\n}\n" } else { existing };
    let entries = rules.iter().map(|rule| format!("{newline}    {rule}")).collect::<Vec<_>>();
    let list = serde_json::from_str::<Config<'_>>(existing).ok().and_then(|it| it.redirects);
    let (opener, added) = match list {
        Some(list) => (list.get().as_ptr().addr() - existing.as_ptr().addr(), entries.join(",")),
        None => (
            existing.find('{').unwrap_or(0),
            format!("{newline}  \"redirects\": [{}{newline}  ]", entries.join(",")),
        ),
    };
    let (before, after) = existing.split_at(existing.ceil_char_boundary(opener + 1));
    let comma = if after.trim_start().starts_with([']', '}']) { "" } else { "," };
    [before, &added, comma, after].concat()
}

/// A page that sends its readers to `reference`, with their query and fragment if scripts run.
/// Both URLs must be [`inert`], apart from the origin of `canonical`.
pub(super) fn page(reference: &str, canonical: Option<&str>) -> String {
    let canonical = canonical.map(|url| format!("<link rel=\"canonical\" href=\"{url}\">\n"));
    format!(
        "<!doctype html>\n\
         <html lang=\"en\">\n\
         <meta charset=\"utf-8\">\n\
         <title>This page has moved</title>\n\
         {}<script>location.replace(\"{reference}\" + location.search + location.hash)</script>\n\
         <meta http-equiv=\"refresh\" content=\"0; url={reference}\">\n\
         <p><a href=\"{reference}\">This page has moved.</a></p>\n\
         </html>\n",
        canonical.unwrap_or_default()
    )
}
