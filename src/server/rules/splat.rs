//! Sources with `*` and `:name`, as `_redirects` and `netlify.toml` have them.

use std::borrow::Cow;

use memchr::memchr_iter;
use percent_encoding::utf8_percent_encode;
use url::Url;

use super::dialect::{DECODED_PATH, Dialect, PATH};
use super::parsed::LONGEST_FIELD;
use super::pattern::{ExpressionBuilder, Extent, Pattern, Tail, segments};
use super::rule::{Action, Parameter, Rule, UrlConstraints};

/// No real rule has more parameters. Matching takes time quadratic in their number.
const MOST_PARAMETERS: usize = 32;

/// The bytes that no dialect escapes or decodes in a path.
const IS_USUAL: [bool; 256] = {
    let mut table = [false; 256];
    let mut byte = 0;
    while byte < 128u8 {
        table[byte as usize] =
            byte.is_ascii_alphanumeric() || matches!(byte, b'/' | b'-' | b'_' | b'.' | b':' | b'*');
        byte += 1;
    }
    table
};

/// The rule for a source, less its target, or why the host takes no such source.
pub(super) fn rule(
    source: &str,
    parameters: Vec<Parameter>,
    action: Action,
    dialect: Dialect,
) -> Result<Rule, &'static str> {
    if source.len() > LONGEST_FIELD {
        return Err("its source is longer than 4,096 bytes");
    }
    if parameters.len() > MOST_PARAMETERS {
        return Err("it has more than 32 query parameters");
    }
    let (origin, path) = split_origin(source)?;
    // One quick pass spares nearly every source the slower ones.
    let is_usual = path.starts_with('/') && path.bytes().all(|byte| IS_USUAL[usize::from(byte)]);
    match dialect {
        Dialect::Cloudflare if origin.is_some() => return Err("a source cannot name a host"),
        Dialect::Gitlab if origin.is_none() && !path.starts_with('/') => {
            return Err("a source must start with /");
        }
        Dialect::Netlify if path.starts_with("/.netlify") => return Err("/.netlify is reserved"),
        _ if !is_usual && path.contains(['?', '#']) => {
            return Err("a source is a path, with no query or fragment");
        }
        _ => {}
    }
    let path = if is_usual { path.into() } else { normalise(path, dialect) };
    let has_constraints = origin.is_some() || !parameters.is_empty();
    Ok(Rule {
        is_forced: dialect == Dialect::Cloudflare,
        constraints: has_constraints.then(|| Box::new(UrlConstraints { origin, parameters })),
        ..Rule::new(pattern(&path, dialect)?, action)
    })
}

pub(super) fn is_url(text: &str) -> bool {
    let starts =
        |with: &str| text.get(..with.len()).is_some_and(|is| is.eq_ignore_ascii_case(with));
    !text.starts_with('/') && (starts("http://") || starts("https://"))
}

fn split_origin(source: &str) -> Result<(Option<Url>, &str), &'static str> {
    if !is_url(source) {
        return Ok((None, source));
    }
    let end = source.match_indices('/').nth(2).map_or(source.len(), |(at, _)| at);
    let origin = Url::parse(&source[..end]).map_err(|_| "its source is not a valid URL")?;
    Ok((Some(origin), &source[end..]))
}

/// Spells a source as [`Dialect::subject`] spells the paths that it should match.
fn normalise(path: &str, dialect: Dialect) -> Cow<'_, str> {
    let escaped = if dialect == Dialect::Gitlab { DECODED_PATH } else { PATH };
    let mut path = Cow::from(utf8_percent_encode(path, escaped));
    if dialect == Dialect::Netlify
        && let Cow::Owned(recoded) = dialect.subject(&path)
    {
        path = recoded.into();
    }
    if path.starts_with('/') { path } else { format!("/{path}").into() }
}

fn pattern(path: &str, dialect: Dialect) -> Result<Pattern, &'static str> {
    let path = if dialect.ignores_final_slash() { path.trim_end_matches('/') } else { path };
    let splats = memchr_iter(b'*', path.as_bytes()).count();
    let final_splat = path.strip_suffix('*').and_then(|rest| rest.rsplit_once('/'));
    let is_simple = match dialect {
        Dialect::Cloudflare if splats > 1 => return Err("a source can have only one *"),
        Dialect::Cloudflare => {
            let is_whole = |segment| !has_name(segment) || dialect.placeholder(segment).is_some();
            segments(path).all(is_whole) && (splats == 0 || final_splat.is_some())
        }
        Dialect::Gitlab if segments(path).any(|name| name != "*" && name.contains('*')) => {
            return Err("a * must be a whole segment");
        }
        Dialect::Gitlab => splats == usize::from(final_splat.is_some()),
        _ if splats > usize::from(final_splat.is_some()) => {
            return Err("a * can stand only at the end of a source");
        }
        _ => true,
    };
    Ok(match final_splat {
        _ if !is_simple => expression(path, dialect),
        None => Pattern { head: path.into(), tail: Tail::Nothing },
        Some((head, prefix)) => {
            let extent = match dialect.ignores_final_slash() {
                true => Extent::OrNothing,
                false => Extent::AfterSlash,
            };
            let tail = Tail::Splat { prefix: prefix.into(), name: "splat".into(), extent };
            Pattern { head: head.into(), tail }
        }
    })
}

/// Whether Cloudflare finds a placeholder anywhere in `text`.
pub(super) fn has_name(text: &str) -> bool {
    text.as_bytes().windows(2).any(|pair| pair[0] == b':' && pair[1].is_ascii_alphabetic())
}

fn expression(path: &str, dialect: Dialect) -> Pattern {
    let mut builder = ExpressionBuilder::default();
    if dialect == Dialect::Gitlab {
        for segment in segments(path) {
            if segment == "*" {
                builder.syntax("(?:/");
                builder.group("splat", ".*");
                builder.syntax(")?");
            } else if let Some(name) = dialect.placeholder(segment) {
                builder.literal("/");
                builder.group(name, "[^/]+");
            } else {
                builder.literal(&format!("/{segment}"));
            }
        }
    } else {
        let mut copied = 0;
        for (at, mark) in path.match_indices(['*', ':']) {
            let length = if mark == "*" { 0 } else { dialect.name_length(&path[at + 1..]) };
            if mark == "*" || length > 0 {
                builder.literal(&path[copied..at]);
                copied = at + 1 + length;
                match mark {
                    "*" => builder.group("splat", ".*"),
                    _ => builder.group(&path[at + 1..copied], "[^/]+"),
                }
            }
        }
        builder.literal(&path[copied..]);
    }
    builder.finish(path, |mark| matches!(mark, '*' | ':'), dialect)
}
