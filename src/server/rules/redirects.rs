//! `_redirects`, as each host reads it.

use hashbrown::HashSet;
use memchr::memchr2_iter;
use url::form_urlencoded;

use super::dialect::Dialect;
use super::parsed::{ParsedRules, RawTarget, offset_in};
use super::rule::{Action, Parameter, Rule};
use super::splat::{self, has_name, is_url};
use crate::extract::{Holder, Layer, Span, Syntax};

const HOLDER: Holder = Holder { element: Some("redirect"), attribute: Some("to") };

const CLOUDFLARE_STATIC_RULES: usize = 2000;
const CLOUDFLARE_DYNAMIC_RULES: usize = 100;
const CLOUDFLARE_LINE_LENGTH: usize = 2000;
const GITLAB_RULES: usize = 1000;
const GITLAB_BYTES: usize = 64 << 10;

/// A rule and its target, which Netlify lets some rules leave out.
type Line<'a> = Result<(Rule, Option<&'a str>), &'static str>;

pub(super) fn read(text: &str, dialect: Dialect) -> ParsedRules<'_> {
    let mut parsed = ParsedRules::new(dialect);
    if dialect == Dialect::Gitlab && text.len() > GITLAB_BYTES {
        parsed.warn(0, "GitLab Pages ignores a _redirects file of more than 64 KB");
        return parsed;
    }
    let mut cloudflare = Cloudflare::default();
    let mut fields = Vec::new();

    let mut line_start = 0;
    for line_end in memchr2_iter(b'\n', b'\r', text.as_bytes()).chain([text.len()]) {
        let line = &text[std::mem::replace(&mut line_start, line_end + 1)..line_end];
        split_fields(line, &mut fields);
        let uncommented = fields.iter().take_while(|field| !field.starts_with('#')).count();
        if uncommented == 0 {
            continue;
        }
        let start = offset_in(text, fields[0]);
        let read = match dialect {
            Dialect::Cloudflare => cloudflare.line(&fields[..uncommented], line.trim().len()),
            Dialect::Gitlab if parsed.rules.len() == GITLAB_RULES => {
                parsed.warn(start, "GitLab Pages reads 1,000 rules, so none from here on");
                break;
            }
            Dialect::Gitlab => gitlab_line(&fields),
            _ => netlify_line(&fields[..uncommented]),
        };
        if cloudflare.dynamic_rules > CLOUDFLARE_DYNAMIC_RULES {
            let cause = "Cloudflare reads 100 rules from the first with * or :name, \
                         so none from here on";
            parsed.warn(start, cause);
            break;
        }
        if dialect == Dialect::Cloudflare && read.is_ok() && fields[0].contains(['?', '#']) {
            let cause = "Cloudflare drops the query and fragment of a source, so this rule \
                         applies to every request for the path";
            parsed.warn(start, cause);
        }
        match read {
            Ok((rule, Some(target))) => {
                let at = offset_in(text, target);
                let span = Span::new(at..at + target.len());
                let syntax = Some(Syntax::of(Layer::SpaceList));
                parsed.add(rule, RawTarget { text: target.into(), span, syntax, holder: &HOLDER });
            }
            Ok((rule, None)) => parsed.add(rule, implied_target(fields[0], start)),
            Err(cause) => parsed.drop_rule(start, cause),
        }
    }
    parsed.settings.asks_for_fallback = cloudflare.asks_for_fallback;
    parsed
}

fn split_fields<'a>(line: &'a str, fields: &mut Vec<&'a str>) {
    fields.clear();
    let mut start = 0;
    for end in memchr2_iter(b' ', b'\t', line.as_bytes()).chain([line.len()]) {
        if start < end {
            fields.push(&line[start..end]);
        }
        start = end + 1;
    }
}

/// Whether Netlify takes a rule from `source` that has no target.
pub(super) fn may_omit_target(source: &str, action: Action) -> bool {
    source.ends_with("/*") && action == Action::Rewrite
}

/// The target of a rule that has none, whose source stands at `offset`.
pub(super) fn implied_target(source: &str, offset: usize) -> RawTarget<'static> {
    let text = source.replace('*', ":splat").into();
    RawTarget { text, span: Span::new(offset..offset), syntax: None, holder: &HOLDER }
}

pub(super) fn netlify_action(status: u16) -> Result<Action, &'static str> {
    match status {
        200..300 => Ok(Action::Rewrite),
        300..400 => Ok(Action::Redirect),
        400..600 => Ok(Action::Refuse),
        _ => Err("its status is not an HTTP status"),
    }
}

fn is_target(text: &str) -> bool {
    text.starts_with('/') || is_url(text)
}

const NO_TARGET: &str = "it has no target that starts with /, http:// or https://";

fn netlify_line<'a>(fields: &[&'a str]) -> Line<'a> {
    let (source, rest) = (fields[0], &fields[1..]);
    let (query, target, rest) = match rest.iter().position(|field| is_target(field)) {
        Some(at) => (&rest[..at], Some(rest[at]), &rest[at + 1..]),
        None => (&[][..], None, rest),
    };
    let (status, conditions) = match rest.split_first() {
        Some((status, _)) if status.contains('=') => {
            return Err("a condition needs a status before it");
        }
        Some((status, conditions)) => (*status, conditions),
        None => ("301", rest),
    };
    let code = status.strip_suffix('!').unwrap_or(status);
    let action = netlify_action(code.parse().unwrap_or(0));
    if target.is_none() && !action.is_ok_and(|action| may_omit_target(source, action)) {
        return Err(NO_TARGET);
    }
    // Netlify passes over a field that is not name=value.
    let is_pair = |field: &&&str| field.contains('=');
    let pairs =
        query.iter().filter(is_pair).flat_map(|field| form_urlencoded::parse(field.as_bytes()));
    let parameters =
        pairs.map(|(name, value)| Parameter { name: name.into(), value: value.into() });

    let mut rule = splat::rule(source, parameters.collect(), action?, Dialect::Netlify)?;
    rule.is_forced = code != status;
    let is_signature = |field: &&str| field.starts_with("Sign=") || field.starts_with("Signed=");
    rule.is_conditional = !conditions.iter().filter(is_pair).all(is_signature);
    Ok((rule, target))
}

fn gitlab_line<'a>(fields: &[&'a str]) -> Line<'a> {
    let (source, target, action) = match *fields {
        [source, target] | [source, target, "301" | "302"] => (source, target, Action::Redirect),
        [source, target, "200"] => (source, target, Action::Rewrite),
        _ => return Err("GitLab Pages takes a source, a target, and 200, 301 or 302, and no more"),
    };
    if !is_target(target) {
        return Err(NO_TARGET);
    } else if action == Action::Rewrite && is_url(target) {
        return Err("GitLab Pages cannot rewrite to another site");
    }
    Ok((splat::rule(source, Vec::new(), action, Dialect::Gitlab)?, Some(target)))
}

/// What Cloudflare remembers from line to line.
#[derive(Default)]
struct Cloudflare<'a> {
    sources: HashSet<&'a str>,
    static_rules: usize,
    dynamic_rules: usize,
    asks_for_fallback: bool,
}

impl<'a> Cloudflare<'a> {
    fn line(&mut self, fields: &[&'a str], length: usize) -> Line<'a> {
        let (source, target, action) = match *fields {
            _ if length > CLOUDFLARE_LINE_LENGTH => {
                return Err("it is longer than 2,000 characters");
            }
            [source, target] | [source, target, "301" | "302" | "303" | "307" | "308"] => {
                (source, target, Action::Redirect)
            }
            [source, target, "200"] => (source, target, Action::Rewrite),
            [_, _, _] => {
                return Err("Cloudflare takes only 200, 301, 302, 303, 307 and 308, with no !");
            }
            _ => return Err("Cloudflare takes a source, a target and a status, and no more"),
        };
        let source = source.split(['?', '#']).next().unwrap_or_default();
        let rule = splat::rule(source, Vec::new(), action, Dialect::Cloudflare)?;
        if self.dynamic_rules > 0 || source.contains('*') || has_name(source) {
            self.dynamic_rules += 1;
        } else {
            self.static_rules += 1;
            if self.static_rules > CLOUDFLARE_STATIC_RULES {
                return Err("Cloudflare reads 2,000 rules without * or :name");
            }
        }
        let leads_to_index = target.ends_with("/index") || target.ends_with("/index.html");
        if !target.starts_with('/') && !target.starts_with("https://") {
            Err("it has no target that starts with / or https://")
        } else if action == Action::Rewrite && is_url(target) {
            Err("Cloudflare cannot rewrite to another site")
        } else if (source.ends_with("/*") || source.ends_with('/'))
            && leads_to_index
            && !is_url(target)
        {
            self.asks_for_fallback |= source == "/*" && action == Action::Rewrite;
            Err("Cloudflare takes a rule from a directory to an index page for a loop")
        } else if !self.sources.insert(source) {
            Err("an earlier rule has the same source")
        } else {
            Ok((rule, Some(target)))
        }
    }
}
