//! The `Redirect` and `ErrorDocument` lines of Apache's `.htaccess`.

use std::borrow::Cow;

use percent_encoding::utf8_percent_encode;
use url::Url;

use super::dialect::{DECODED_PATH, Dialect};
use super::parsed::{LONGEST_FIELD, ParsedRules, RawTarget, offset_in};
use super::pattern::{Extent, Pattern, Tail};
use super::rule::{Action, Rule};
use crate::extract::{Holder, Layer, Malformed, Span, Syntax};
use crate::server::downloads::is_download;

const HOLDER: Holder = Holder { element: Some("Redirect"), attribute: Some("URL") };

pub(super) fn read(text: &str) -> Result<ParsedRules<'_>, Malformed> {
    let mut parsed = ParsedRules::new(Dialect::Apache);
    // For each open section, whether what is in it, and in those around it, always applies.
    let mut sections = vec![true];
    let mut rest = text;
    while !rest.is_empty() {
        let words = take_line(&mut rest);
        let Some((&name, arguments)) = words.split_first() else { continue };
        let offset = offset_in(text, name);
        let applies = sections.last() == Some(&true);
        match name.to_ascii_lowercase().as_str() {
            comment if comment.starts_with('#') => {}
            end if end.starts_with("</") => sections.truncate((sections.len() - 1).max(1)),
            // Every module is taken to be loaded.
            "<ifmodule" => {
                let is_negated = arguments.first().is_some_and(|module| module.starts_with('!'));
                sections.push(applies && !is_negated);
            }
            start if start.starts_with('<') => {
                sections.push(false);
                parsed.unread.insert(format!("{}>", name.trim_end_matches('>')));
            }
            _ if !applies => {}
            directive @ ("redirect" | "redirectpermanent" | "redirecttemp") => {
                let takes_status = directive == "redirect";
                let redirect = Redirect::parse(arguments, takes_status).map_err(|cause| {
                    let cause = format!("Apache answers every request with an error: {cause}");
                    Malformed { offset: offset as u32, cause }
                })?;
                let offset = redirect.target.map_or(offset, |target| offset_in(text, target));
                redirect.add_to(&mut parsed, offset);
            }
            "errordocument" => {
                let page = arguments.get(1).filter(|page| page.starts_with('/'));
                parsed.settings.error_pages.extend(page.map(|&page| page.to_owned()));
            }
            _ => _ = parsed.unread.insert(name.to_owned()),
        }
    }
    Ok(parsed)
}

/// Takes the words of one line, less their quotes. A final backslash continues the line.
fn take_line<'a>(rest: &mut &'a str) -> Vec<&'a str> {
    let mut words = Vec::new();
    loop {
        let (line, after) = rest.split_once('\n').unwrap_or((rest, &rest[rest.len()..]));
        *rest = after;
        let continued = line.trim_end_matches('\r').strip_suffix('\\');
        let mut line = continued.unwrap_or(line).trim_ascii();
        while !line.is_empty() {
            let split = match line.strip_prefix(['"', '\'']) {
                Some(quoted) => quoted.split_once(&line[..1]).or(Some((quoted, ""))),
                None => line.split_once([' ', '\t']),
            };
            let (word, after) = split.unwrap_or((line, ""));
            words.push(word);
            line = after.trim_ascii_start();
        }
        if continued.is_none() {
            return words;
        }
    }
}

struct Redirect<'a> {
    source: &'a str,
    /// A status that is no redirect, such as `gone`, has no target.
    target: Option<&'a str>,
}

impl<'a> Redirect<'a> {
    fn parse(arguments: &[&'a str], takes_status: bool) -> Result<Self, &'static str> {
        let status = arguments.first().filter(|_| takes_status).and_then(|word| status(word));
        let paths = &arguments[usize::from(status.is_some())..];
        let is_url = |target: &str| target.starts_with('/') || Url::parse(target).is_ok();
        match (status.unwrap_or(302), paths) {
            (300..400, &[source, target]) if is_url(target) => {
                Ok(Self { source, target: Some(target) })
            }
            (300..400, [_, _]) => Err("the target of a Redirect must be a URL, or a path from /"),
            // With no source, it is for every path.
            (300..400, &[target]) if takes_status && is_url(target) => {
                Ok(Self { source: "/", target: Some(target) })
            }
            (300..400, _) => {
                Err("Redirect takes a status, a path and a URL, and no comment on the same line")
            }
            (_, &[source]) => Ok(Self { source, target: None }),
            (_, []) => Ok(Self { source: "/", target: None }),
            _ => Err("a Redirect whose status is not 3xx takes a path and no URL"),
        }
    }

    /// A source also stands for every path below it, whose rest is added to the target.
    fn add_to(self, parsed: &mut ParsedRules<'a>, offset: usize) {
        let Self { source, target } = self;
        if !source.starts_with('/') {
            return parsed.drop_rule(offset, "its source is not a path that starts with /");
        } else if source.len() > LONGEST_FIELD {
            return parsed.drop_rule(offset, "its source is longer than 4,096 bytes");
        }
        let path = utf8_percent_encode(source, DECODED_PATH).to_string();
        let mut add = |pattern, action, text: Cow<'a, str>, syntax| {
            let span = Span::new(offset..offset + target.map_or(0, str::len));
            let rule = Rule { is_forced: true, ..Rule::new(pattern, action) };
            parsed.add(rule, RawTarget { text, span, syntax, holder: &HOLDER });
        };
        let (head, extent) = match path.strip_suffix('/') {
            Some(head) => (head, Extent::AfterSlash),
            None => (&*path, Extent::FromSlash),
        };
        let tail = Tail::Splat { prefix: Box::default(), name: "splat".into(), extent };
        let all_below = Pattern { head: head.into(), tail };
        let Some(target) = target else { return add(all_below, Action::Refuse, "".into(), None) };
        // Only a file's URL is a link. A directory's may well have no index.
        if is_file_like(source) || is_file_like(target) {
            let exact = Pattern { head: path.as_str().into(), tail: Tail::Nothing };
            add(exact, Action::Redirect, target.into(), Some(Syntax::of(Layer::SpaceList)));
        }
        if !is_file_like(source) || !is_file_like(target) {
            add(all_below, Action::Redirect, format!("{target}:splat").into(), None);
        }
    }
}

fn status(word: &str) -> Option<u16> {
    match word.to_ascii_lowercase().as_str() {
        "permanent" => Some(301),
        "temp" => Some(302),
        "seeother" => Some(303),
        "gone" => Some(410),
        number => number.parse().ok(),
    }
}

fn is_file_like(url: &str) -> bool {
    const PAGES: [&str; 7] = [".html", ".htm", ".shtml", ".php", ".asp", ".css", ".js"];
    let path = url.split(['?', '#']).next().unwrap_or_default();
    is_download(path.as_bytes()) || PAGES.iter().any(|extension| path.ends_with(extension))
}
