//! `cleanUrls`, `trailingSlash`, `redirects` and `rewrites` under `hosting` in `firebase.json`.

use std::path::Path;

use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::value::RawValue;

use super::dialect::Dialect;
use super::parsed::{LONGEST_FIELD, ParsedRules, RawTarget, offset_in};
use super::rule::{Action, Rule};
use super::{firebase_source, jsonc};
use crate::extract::{Holder, Layer, Malformed, Span, Syntax};

const REDIRECT: Holder = Holder { element: Some("redirects"), attribute: Some("destination") };
const REWRITE: Holder = Holder { element: Some("rewrites"), attribute: Some("destination") };

#[derive(Deserialize)]
#[serde(expecting = "an object")]
struct Config<Hosting> {
    hosting: Hosting,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", expecting = "an object")]
struct HostedSite<'a> {
    public: Option<String>,
    clean_urls: Option<bool>,
    trailing_slash: Option<bool>,
    i18n: Option<IgnoredAny>,
    #[serde(borrow, default)]
    redirects: Vec<&'a RawValue>,
    #[serde(borrow, default)]
    rewrites: Vec<&'a RawValue>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", expecting = "an object")]
struct JsonRule<'a> {
    #[serde(alias = "glob")]
    source: Option<String>,
    regex: Option<String>,
    #[serde(borrow)]
    destination: Option<&'a RawValue>,
    #[serde(alias = "run", alias = "dynamicLinks")]
    function: Option<IgnoredAny>,
}

/// `directory` is the real path of the site, which tells which is meant if the file has several.
pub(super) fn read(text: &str, directory: &Path) -> Result<ParsedRules<'static>, Malformed> {
    let json = jsonc::to_json(text);
    let site = site(&json, directory)?;
    let mut parsed = ParsedRules::new(Dialect::Firebase);
    parsed.settings.clean_urls = site.clean_urls.unwrap_or(false);
    parsed.settings.trailing_slash = site.trailing_slash;
    parsed.unread.extend(site.i18n.map(|_| "i18n".to_owned()));
    for (entries, action) in [(site.redirects, Action::Redirect), (site.rewrites, Action::Rewrite)]
    {
        for entry in entries {
            match rule(entry.get(), action, &json) {
                Ok((rule, target)) => parsed.add(rule, target),
                Err(cause) => parsed.drop_rule(offset_in(&json, entry.get()), &cause),
            }
        }
    }
    Ok(parsed)
}

fn site<'a>(json: &'a str, directory: &Path) -> Result<HostedSite<'a>, Malformed> {
    let hosting = jsonc::parse::<Config<&RawValue>>(json)?.hosting.get();
    if !hosting.starts_with('[') {
        return Ok(jsonc::parse::<Config<_>>(json)?.hosting);
    }
    let sites: Vec<HostedSite<'_>> = jsonc::parse::<Config<_>>(json)?.hosting;
    let is_only_one = sites.len() == 1;
    let is_meant = |site: &HostedSite<'_>| {
        let public = site.public.as_ref().map(|public| public.trim_start_matches("./"));
        is_only_one || public.is_some_and(|public| directory.ends_with(public))
    };
    sites.into_iter().find(is_meant).ok_or_else(|| Malformed {
        offset: offset_in(json, hosting) as u32,
        cause: "none of the sites under hosting has this directory as its public one".to_owned(),
    })
}

fn rule(text: &str, action: Action, json: &str) -> Result<(Rule, RawTarget<'static>), String> {
    let entry: JsonRule<'_> = serde_json::from_str(text).map_err(|error| jsonc::cause(&error))?;
    let source = match (&entry.source, &entry.regex) {
        (Some(long), _) | (_, Some(long)) if long.len() > LONGEST_FIELD => {
            return Err("its source is longer than 4,096 bytes".to_owned());
        }
        (Some(glob), _) => firebase_source::glob(glob),
        (None, Some(regex)) => firebase_source::regex(regex),
        (None, None) => return Err("it has no source or regex".to_owned()),
    };
    if let Some(fault) = source.fault() {
        return Err(format!("its source is not a valid pattern: {fault}"));
    }
    let is_redirect = action == Action::Redirect;
    let holder = if is_redirect { &REDIRECT } else { &REWRITE };
    if entry.function.is_some() {
        let target = RawTarget::none(offset_in(json, text), holder);
        return Ok((Rule::new(source, Action::RunProgram), target));
    }
    let quoted = entry.destination.ok_or("it has no destination")?.get();
    let destination: String =
        serde_json::from_str(quoted).map_err(|_| "its destination is not a string")?;
    // A path is from the root, even if it has no first slash.
    let is_whole = destination.starts_with('/') || destination.contains("://");
    let start = offset_in(json, quoted);
    let target = RawTarget {
        text: if is_whole { destination.into() } else { format!("/{destination}").into() },
        span: Span::new(start + 1..start + quoted.len() - 1),
        syntax: is_whole.then(|| Syntax::of(Layer::JsonString)),
        holder,
    };
    Ok((Rule { is_forced: is_redirect, ..Rule::new(source, action) }, target))
}
