//! Vercel's sources, which are in the syntax of path-to-regexp 6.

use super::dialect::Dialect;
use super::parsed::LONGEST_FIELD;
use super::pattern::{ExpressionBuilder, Extent, Pattern, Tail, segments};

const DIALECT: Dialect = Dialect::Vercel;

fn is_special(mark: char) -> bool {
    matches!(mark, ':' | '(' | '{' | '}' | '*' | '+' | '?' | '\\')
}

pub(super) fn parse(source: &str) -> Result<Pattern, String> {
    if source.len() > LONGEST_FIELD {
        return Err("its source is longer than 4,096 bytes".to_owned());
    }
    if let Some(pattern) = simple(source) {
        return Ok(pattern);
    }
    expression(source).map_err(|cause| format!("its source has {cause}"))
}

/// Parses a source of whole segments, of which the last may be `(.*)`, `:name(.*)` or `:name*`.
fn simple(source: &str) -> Option<Pattern> {
    let is_whole =
        |segment: &str| !segment.contains(is_special) || DIALECT.placeholder(segment).is_some();
    let (head, last) = source.rsplit_once('/')?;
    if !source.starts_with('/') || !segments(head).all(is_whole) {
        return None;
    } else if is_whole(last) {
        return Some(Pattern { head: source.into(), tail: Tail::Nothing });
    }
    let (name, extent) = match last.strip_suffix("(.*)") {
        Some("") => ("", Extent::AfterSlash),
        Some(name) => (DIALECT.placeholder(name)?, Extent::AfterSlash),
        None => (DIALECT.placeholder(last.strip_suffix('*')?)?, Extent::Segments),
    };
    let tail = Tail::Splat { prefix: Box::default(), name: name.to_owned().into(), extent };
    Some(Pattern { head: head.into(), tail })
}

/// A parameter, or a `{…}` group with or without one.
#[derive(Default)]
struct Part<'a> {
    prefix: String,
    /// The name, which may be empty, and the expression.
    parameter: Option<(&'a str, &'a str)>,
    suffix: String,
}

fn expression(source: &str) -> Result<Pattern, &'static str> {
    let mut builder = ExpressionBuilder::default();
    let mut rest = source;
    loop {
        let mut literal = take_text(&mut rest);
        let mut part = Part::default();
        if rest.is_empty() {
            builder.literal(&literal);
            return Ok(builder.finish(source, is_special, DIALECT));
        } else if let Some(inside) = rest.strip_prefix('{') {
            rest = inside;
            part.prefix = take_text(&mut rest);
            part.parameter = take_parameter(&mut rest)?;
            part.suffix = take_text(&mut rest);
            rest = rest.strip_prefix('}').ok_or("a { that is not closed")?;
        } else {
            let parameter = take_parameter(&mut rest)?;
            part.parameter = Some(parameter.ok_or("a *, +, ? or } that follows no parameter")?);
            if literal.ends_with(['/', '.']) {
                part.prefix = literal.split_off(literal.len() - 1);
            }
        }
        let (modifier, after) = rest.split_at(usize::from(rest.starts_with(['*', '+', '?'])));
        rest = after;
        builder.literal(&literal);
        part.write(modifier, &mut builder);
    }
}

impl Part<'_> {
    fn write(&self, modifier: &str, builder: &mut ExpressionBuilder) {
        let (prefix, suffix) =
            (fancy_regex::escape(&self.prefix), fancy_regex::escape(&self.suffix));
        builder.syntax(&format!("(?:{prefix}"));
        let outer = match (self.parameter, modifier) {
            (Some((name, one)), "*" | "+") => {
                builder.group(name, &format!("(?:{one})(?:{suffix}{prefix}(?:{one}))*"));
                if modifier == "*" { "?" } else { "" }
            }
            (Some((name, one)), _) => {
                builder.group(name, one);
                modifier
            }
            (None, _) => modifier,
        };
        builder.syntax(&format!("{suffix}){outer}"));
    }
}

/// Takes text up to the next mark that is not escaped.
fn take_text(rest: &mut &str) -> String {
    let mut text = String::new();
    let mut marks = rest.chars();
    while let Some(mark) = marks.next() {
        match mark {
            '\\' => text.extend(marks.next()),
            _ if is_special(mark) => break,
            _ => text.push(mark),
        }
        *rest = marks.as_str();
    }
    text
}

/// Takes `:name`, `:name(expression)` or `(expression)`.
fn take_parameter<'a>(rest: &mut &'a str) -> Result<Option<(&'a str, &'a str)>, &'static str> {
    let mut name = "";
    if let Some(named) = rest.strip_prefix(':') {
        (name, *rest) = named.split_at(DIALECT.name_length(named));
        if name.is_empty() {
            return Err("a : with no name");
        }
    }
    let Some(inside) = rest.strip_prefix('(') else {
        return Ok((!name.is_empty()).then_some((name, "[^/]+?")));
    };
    let mut depth = 1;
    let mut marks = inside.char_indices();
    while let Some((at, mark)) = marks.next() {
        match mark {
            '\\' => drop(marks.next()),
            '(' if !inside[at + 1..].starts_with('?') => {
                return Err("a capturing group inside another; write (?:…)");
            }
            '(' => depth += 1,
            ')' if depth > 1 => depth -= 1,
            ')' if at == 0 || inside.starts_with('?') => {
                return Err("a group that is empty or starts with ?");
            }
            ')' => {
                *rest = &inside[at + 1..];
                return Ok(Some((name, &inside[..at])));
            }
            _ => {}
        }
    }
    Err("a ( that is not closed")
}
