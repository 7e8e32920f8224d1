//! `cleanUrls`, `trailingSlash`, `redirects` and `rewrites` in `vercel.json`.

use std::borrow::Cow;

use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::value::RawValue;
use url::Url;

use super::dialect::Dialect;
use super::parsed::{ParsedRules, RawTarget, offset_in};
use super::rule::{Action, Placeholder, Rule, UrlConstraints, placeholders};
use super::vercel_source;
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
    let config: Config<'_> = serde_json::from_str(text).map_err(|error| {
        let lines_before = text.split_inclusive('\n').take(error.line().saturating_sub(1));
        Malformed { offset: lines_before.map(str::len).sum::<usize>() as u32, cause: cause(&error) }
    })?;
    let mut parsed = ParsedRules::new(Dialect::Vercel);
    parsed.settings.clean_urls = config.clean_urls.unwrap_or(false);
    parsed.settings.trailing_slash = config.trailing_slash;
    if let Some(routes) = config.routes {
        let cause = "routes is not read, so links that rely on it are reported as missing";
        parsed.warn(offset_in(text, routes.get()), cause);
    }
    let lists = [(config.redirects, Action::Redirect), (config.rewrites, Action::Rewrite)];
    for (entries, action) in lists {
        for (number, entry) in entries.into_iter().flatten().enumerate() {
            let start = offset_in(text, entry.get());
            if number == MOST_ENTRIES {
                parsed.warn(start, "Vercel takes 2,048 rules in a list, so none from here on");
                break;
            }
            match rule(entry, action, text, &parsed) {
                Ok((rule, target)) => parsed.add(rule, target),
                Err(cause) => parsed.drop_rule(start, &cause),
            }
        }
    }
    Ok(parsed)
}

/// The message without its position, which is given apart.
fn cause(error: &serde_json::Error) -> String {
    let message = error.to_string();
    message.rsplit_once(" at line ").map_or(&*message, |(cause, _)| cause).to_owned()
}

fn rule<'a>(
    entry: &'a RawValue,
    action: Action,
    text: &str,
    parsed: &ParsedRules<'_>,
) -> Result<(Rule, RawTarget<'a>), String> {
    let entry: JsonRule<'_> = serde_json::from_str(entry.get()).map_err(|error| cause(&error))?;
    let quoted = entry.destination.get();
    let target: String =
        serde_json::from_str(quoted).map_err(|_| "its destination is not a string")?;
    if entry.permanent.is_some() && entry.status_code.is_some() {
        return Err("it has both permanent and statusCode".to_owned());
    }
    let source = vercel_source::parse(&entry.source)?;
    let settings = parsed.settings;
    if settings.clean_urls && entry.source.ends_with(".html") {
        return Err("cleanUrls takes .html off before any rule is tried".to_owned());
    } else if settings.clean_urls && action == Action::Rewrite && is_local_html(&target) {
        return Err("with cleanUrls, the destination of a rewrite must leave off .html".to_owned());
    } else if settings.trailing_slash == Some(false)
        && entry.source.ends_with('/')
        && entry.source != "/"
    {
        return Err("trailingSlash takes the final slash off before any rule is tried".to_owned());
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
        return Err(format!("its source has no {}", &target[range]));
    }
    let start = offset_in(text, quoted);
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
