//! `[[redirects]]` and `pretty_urls` in `netlify.toml`.

use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::dialect::Dialect;
use super::parsed::{ParsedRules, RawTarget};
use super::redirects::{implied_target, may_omit_target, netlify_action};
use super::rule::{Parameter, Rule};
use super::splat;
use crate::extract::{Holder, Layer, Malformed, Span, Syntax};

const HOLDER: Holder = Holder { element: Some("redirects"), attribute: Some("to") };

type Value<'a> = Spanned<DeValue<'a>>;

pub(super) fn parse_toml(text: &str) -> Result<DeTable<'_>, Malformed> {
    DeTable::parse(text).map(Spanned::into_inner).map_err(|error| Malformed {
        offset: error.span().map_or(0, |span| span.start as u32),
        cause: error.message().to_owned(),
    })
}

pub(super) fn read(text: &str) -> Result<ParsedRules<'_>, Malformed> {
    let top = parse_toml(text)?;
    let mut parsed = ParsedRules::new(Dialect::Netlify);
    let mut keys = ["processing", "html", "pretty_urls"].into_iter();
    let pretty_urls = top
        .get("build")
        .and_then(|build| keys.try_fold(build, |table, key| table.get_ref().get(key)));
    parsed.settings.disables_pretty_urls =
        pretty_urls.is_some_and(|flag| flag.get_ref().as_bool() == Some(false));
    let Some(redirects) = top.get("redirects") else { return Ok(parsed) };
    let entries = redirects.get_ref().as_array().ok_or_else(|| Malformed {
        offset: redirects.span().start as u32,
        cause: "redirects must be an array of tables, written [[redirects]]".to_owned(),
    })?;
    for entry in entries.iter() {
        match rule(entry, text) {
            Ok((rule, target)) => parsed.add(rule, target),
            Err(cause) => parsed.drop_rule(entry.span().start, cause),
        }
    }
    Ok(parsed)
}

fn rule<'a>(entry: &Value<'a>, text: &str) -> Result<(Rule, RawTarget<'a>), &'static str> {
    let table = entry.get_ref().as_table().ok_or("it is not a table")?;
    // The later names are older ones that Netlify still takes.
    let field = |names: &[&str]| names.iter().find_map(|&name| table.get(name));
    let source = field(&["from", "origin"]).and_then(|from| from.get_ref().as_str());
    let source = source.ok_or("it has no from")?;
    let status = match field(&["status"]).map(Spanned::get_ref) {
        None => Some(301),
        Some(DeValue::Integer(number)) => u16::from_str_radix(number.as_str(), number.radix()).ok(),
        Some(other) => other.as_str().and_then(|text| text.parse().ok()),
    };
    let action = netlify_action(status.unwrap_or(0))?;
    let target = match field(&["to", "destination"]) {
        Some(to) => written(to, text).ok_or("its to is not a string")?,
        None if may_omit_target(source, action) => implied_target(source, entry.span().start),
        None => return Err("it has no to"),
    };
    let parameters = field(&["query", "params", "parameters"]).map_or(Some(Vec::new()), parameters);
    let parameters = parameters.ok_or("its query is not a table of strings")?;
    let mut rule = splat::rule(source, parameters, action, Dialect::Netlify)?;
    let force = field(&["force"]).map_or(Some(false), |force| force.get_ref().as_bool());
    rule.is_forced = force.ok_or("its force is neither true nor false")?;
    rule.is_conditional = field(&["conditions"])
        .is_some_and(|conditions| conditions.get_ref().as_table().is_none_or(|is| !is.is_empty()));
    Ok((rule, target))
}

fn parameters(query: &Value<'_>) -> Option<Vec<Parameter>> {
    let pairs = query.get_ref().as_table()?.iter().map(|(name, value)| {
        let value = value.get_ref().as_str()?.to_owned();
        Some(Parameter { name: name.get_ref().to_string(), value })
    });
    pairs.collect()
}

fn written<'a>(value: &Value<'a>, text: &str) -> Option<RawTarget<'a>> {
    let DeValue::String(target) = value.get_ref() else { return None };
    let quoted = text.get(value.span())?;
    let is_multiline = quoted.starts_with("\"\"\"") || quoted.starts_with("'''");
    let quotes = if is_multiline { 3 } else { 1 };
    let layer = match quoted.starts_with('"') {
        true => Layer::TomlBasicString,
        false => Layer::TomlLiteralString,
    };
    Some(RawTarget {
        text: target.clone(),
        span: Span::new(value.span().start + quotes..value.span().end - quotes),
        syntax: Some(Syntax::of(layer)),
        holder: &HOLDER,
    })
}
