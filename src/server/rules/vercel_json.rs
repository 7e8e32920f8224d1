//! `cleanUrls`, `trailingSlash`, `redirects` and `rewrites` in `vercel.json`.

use std::borrow::Cow;

use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::value::RawValue;
use url::Url;

use super::dialect::Dialect;
use super::parsed::{ParsedRules, RawTarget, offset_in};
use super::rule::{Action, Placeholder, Rule, UrlConstraints, placeholders};
use super::settings::Settings;
use super::{jsonc, vercel_source};
use crate::extract::{Holder, Layer, Malformed, Span, Syntax};

const REDIRECT: Holder = Holder { element: Some("redirects"), attribute: Some("destination") };
const REWRITE: Holder = Holder { element: Some("rewrites"), attribute: Some("destination") };

const MOST_ENTRIES: usize = 2048;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", expecting = "an object")]
struct Config<'a> {
    clean_urls: Option<bool>,
    trailing_slash: Option<bool>,
    #[serde(borrow)]
    redirects: Option<Vec<&'a RawValue>>,
    #[serde(borrow)]
    rewrites: Option<Vec<&'a RawValue>>,
    #[serde(borrow)]
    routes: Option<&'a RawValue>,
    #[serde(borrow)]
    bulk_redirects_path: Option<&'a RawValue>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", expecting = "an object")]
struct JsonRule<'a> {
    #[serde(borrow)]
    source: Cow<'a, str>,
    #[serde(borrow)]
    destination: &'a RawValue,
    permanent: Option<bool>,
    status_code: Option<u16>,
    #[serde(default)]
    has: Vec<serde_json::Value>,
    #[serde(default)]
    missing: Vec<IgnoredAny>,
}

pub(super) fn read(text: &str) -> Result<ParsedRules<'_>, Malformed> {
    let config: Config<'_> = jsonc::parse(text)?;
    let mut parsed = ParsedRules::new(Dialect::Vercel);
    parsed.settings.clean_urls = config.clean_urls.unwrap_or(false);
    parsed.settings.trailing_slash = config.trailing_slash;
    for (key, value) in
        [("routes", config.routes), ("bulkRedirectsPath", config.bulk_redirects_path)]
    {
        if let Some(value) = value {
            let cause =
                format!("{key} is not read, so links that rely on it are reported as missing");
            parsed.warn(offset_in(text, value.get()), cause);
        }
    }
    let lists = [(config.redirects, Action::Redirect), (config.rewrites, Action::Rewrite)];
    for (entries, action) in lists {
        for (number, entry) in entries.into_iter().flatten().enumerate() {
            let start = offset_in(text, entry.get());
            if number == MOST_ENTRIES {
                refuse(&mut parsed, start, "a list has more than 2,048 rules");
                break;
            }
            match rule(entry, action, text, &parsed.settings) {
                Ok((rule, target)) => parsed.add(rule, target),
                Err(Fault::NoEffect(cause)) => parsed.drop_rule(start, &cause),
                Err(Fault::Invalid(cause)) => {
                    parsed.drop_rule(start, &cause);
                    refuse(&mut parsed, start, &format!("this rule is invalid: {cause}"));
                }
            }
        }
    }
    Ok(parsed)
}

/// What is wrong with one rule.
enum Fault {
    /// Vercel refuses the whole file for it.
    Invalid(String),
    NoEffect(String),
}

fn refuse(parsed: &mut ParsedRules<'_>, offset: usize, cause: &str) {
    let cause = format!("Vercel refuses to deploy the site, since {cause}");
    parsed.refusal.get_or_insert(Malformed { offset: offset as u32, cause });
}

fn rule<'a>(
    entry: &'a RawValue,
    action: Action,
    text: &str,
    settings: &Settings,
) -> Result<(Rule, RawTarget<'a>), Fault> {
    let invalid = |cause: &str| Fault::Invalid(cause.to_owned());
    let no_effect = |cause: &str| Err(Fault::NoEffect(cause.to_owned()));
    let entry: JsonRule<'_> =
        serde_json::from_str(entry.get()).map_err(|error| invalid(&jsonc::cause(&error)))?;
    let quoted = entry.destination.get();
    let is_service = action == Action::Rewrite && quoted.starts_with('{');
    let (action, target) = match serde_json::from_str::<String>(quoted) {
        Ok(target) => (action, target),
        Err(_) if is_service => (Action::RunProgram, String::new()),
        Err(_) => return Err(invalid("its destination is not a string")),
    };
    if entry.permanent.is_some() && entry.status_code.is_some() {
        return Err(invalid("it has both permanent and statusCode"));
    }
    let source = vercel_source::parse(&entry.source).map_err(Fault::Invalid)?;
    // JavaScript takes some expressions that are not understood here, so Vercel may take this one.
    if let Some(fault) = source.fault() {
        return no_effect(&format!("its source is not a regular expression: {fault}"));
    } else if settings.clean_urls && entry.source.ends_with(".html") {
        return no_effect("cleanUrls takes .html off before any rule is tried");
    } else if settings.clean_urls && action == Action::Rewrite && is_local_html(&target) {
        return no_effect("with cleanUrls, the destination of a rewrite must leave off .html");
    } else if settings.trailing_slash == Some(false)
        && entry.source.ends_with('/')
        && entry.source != "/"
    {
        return no_effect("trailingSlash takes the final slash off before any rule is tried");
    }
    let origin = only_host(&entry.has);
    let rule = Rule {
        is_forced: action == Action::Redirect,
        is_conditional: !entry.missing.is_empty() || !entry.has.is_empty() && origin.is_none(),
        constraints: origin.map(|origin| {
            Box::new(UrlConstraints { origin: Some(origin), ..UrlConstraints::default() })
        }),
        ..Rule::new(source, if entry.status_code >= Some(400) { Action::Refuse } else { action })
    };
    let unbound = placeholders(&target, Dialect::Vercel).find(|(range, placeholder)| {
        matches!(placeholder, Placeholder::Named(name) if !rule.binds(name, Dialect::Vercel))
            && target[..range.start].ends_with('/')
    });
    if let Some((range, _)) = unbound.filter(|_| entry.has.is_empty()) {
        return Err(invalid(&format!("its source has no {}", &target[range])));
    }
    let start = offset_in(text, quoted);
    if is_service {
        return Ok((rule, RawTarget::none(start, &REWRITE)));
    }
    let target = RawTarget {
        text: target.into(),
        span: Span::new(start + 1..start + quoted.len() - 1),
        syntax: Some(Syntax::of(Layer::JsonString)),
        holder: if action == Action::Redirect { &REDIRECT } else { &REWRITE },
    };
    Ok((rule, target))
}

fn is_local_html(target: &str) -> bool {
    target.starts_with('/') && target.split('?').next().is_some_and(|path| path.ends_with(".html"))
}

/// The origin, if the only condition is one host name. That much can be judged offline.
fn only_host(conditions: &[serde_json::Value]) -> Option<Url> {
    let [condition] = conditions else { return None };
    let host = condition["value"].as_str().filter(|_| condition["type"] == "host")?;
    let host = host.replace("\\.", ".");
    let is_name = host.bytes().all(|byte| byte.is_ascii_alphanumeric() || b".-".contains(&byte));
    Url::parse(&format!("https://{host}")).ok().filter(|_| is_name)
}
