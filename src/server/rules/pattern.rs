//! The paths that a rule's source stands for.
//!
//! Nearly all sources are whole segments and perhaps a final splat. Those are matched directly;
//! the rest become regular expressions, which are compiled when a path first gets close.

use std::sync::OnceLock;

use fancy_regex::{Regex, RegexBuilder};

use super::dialect::Dialect;

const BACKTRACK_LIMIT: usize = 10_000;
const COMPILED_BYTES: usize = 1 << 20;

pub(super) struct Pattern {
    /// The leading whole segments. Each follows a `/`, and is either literal or one `:name`.
    pub head: Box<str>,
    pub tail: Tail,
}

/// What follows the head.
pub(super) enum Tail {
    Nothing,
    /// A slash, `prefix`, and then anything.
    Splat {
        prefix: Box<str>,
        name: Name,
        extent: Extent,
    },
    /// An expression that decides for the whole path, head included.
    Expression(Box<Expression>),
}

pub(super) type Name = std::borrow::Cow<'static, str>;

#[derive(Clone, Copy, Eq, PartialEq)]
pub(super) enum Extent {
    /// `/a/*` needs `/a/`.
    AfterSlash,
    /// `/a/*` also matches `/a`.
    OrNothing,
    /// The same, and the value starts with the slash.
    FromSlash,
    /// `/a/:rest*`: none or more segments that are not empty, so no final slash.
    Segments,
}

pub(super) struct Expression {
    text: String,
    /// What each group named `g0`, `g1`, … binds.
    names: Vec<String>,
    /// Text that every match holds.
    needle: String,
    compiled: OnceLock<Option<Regex>>,
}

/// Builds an [`Expression`] from left to right.
#[derive(Default)]
pub(super) struct ExpressionBuilder {
    text: String,
    names: Vec<String>,
    needle: String,
}

impl ExpressionBuilder {
    pub fn literal(&mut self, literal: &str) {
        self.text.push_str(&fancy_regex::escape(literal));
        if literal.len() > self.needle.len() {
            literal.clone_into(&mut self.needle);
        }
    }

    pub fn syntax(&mut self, syntax: &str) {
        self.text.push_str(syntax);
    }

    pub fn group(&mut self, name: &str, syntax: &str) {
        self.open_group(name);
        self.text.push_str(syntax);
        self.text.push(')');
    }

    pub fn open_group(&mut self, name: &str) {
        self.text.push_str(&format!("(?<g{}>", self.names.len()));
        self.names.push(name.to_owned());
    }

    /// `source` is the text that the expression was built from, whose leading literal segments
    /// go in the index. `is_special` says at which characters they end.
    pub fn finish(self, source: &str, is_special: fn(char) -> bool, dialect: Dialect) -> Pattern {
        let literal = source.split(is_special).next().unwrap_or_default();
        let head = literal.rsplit_once('/').map_or("", |(head, _)| head);
        let flags = if dialect.ignores_case() { "(?i)" } else { "" };
        let end = if dialect.ignores_final_slash() { "/?" } else { "" };
        let expression = Expression {
            text: format!("{flags}^{}{end}$", self.text),
            names: self.names,
            needle: if dialect.ignores_case() { String::new() } else { self.needle },
            compiled: OnceLock::new(),
        };
        Pattern { head: head.into(), tail: Tail::Expression(Box::new(expression)) }
    }
}

/// Matching was given up as too much work, so a rule may or may not apply.
pub(in crate::server) struct Undecided;

impl Pattern {
    /// Whether `path` matches. `bind` is given each placeholder's name and value on the way.
    pub fn matches<'s>(
        &'s self,
        path: &'s str,
        dialect: Dialect,
        mut bind: impl FnMut(&'s str, &'s str),
    ) -> Result<bool, Undecided> {
        if let Tail::Expression(expression) = &self.tail {
            return expression.matches(path, bind);
        }
        let is_same =
            |a: &str, b: &str| a == b || dialect.ignores_case() && a.eq_ignore_ascii_case(b);
        let mut rest = path;
        for wanted in segments(&self.head) {
            let Some((segment, after)) = split_segment(rest) else { return Ok(false) };
            match dialect.placeholder(wanted) {
                Some(name) if !segment.is_empty() => bind(name, segment),
                None if is_same(wanted, segment) => {}
                _ => return Ok(false),
            }
            rest = after;
        }
        let Tail::Splat { prefix, name, extent } = &self.tail else {
            return Ok(rest.is_empty() || rest == "/" && dialect.ignores_final_slash());
        };
        let value = match rest.strip_prefix('/') {
            None => (*extent != Extent::AfterSlash && prefix.is_empty()).then_some(""),
            Some(_) if *extent == Extent::FromSlash => Some(rest),
            Some(value) if *extent == Extent::Segments => {
                (path == "/" || !value.split('/').any(str::is_empty)).then_some(value)
            }
            Some(value) => value.strip_prefix(&**prefix),
        };
        Ok(value.map(|value| bind(name, value)).is_some())
    }

    /// Whether it stands for one path.
    pub fn is_literal(&self) -> bool {
        matches!(self.tail, Tail::Nothing) && !self.head.contains("/:")
    }

    /// The names of the placeholders, in order.
    pub fn names(&self, dialect: Dialect) -> impl Iterator<Item = &str> {
        let (splat, groups) = match &self.tail {
            Tail::Nothing => (None, &[][..]),
            Tail::Splat { name, .. } => (Some(&**name), &[][..]),
            Tail::Expression(expression) => (None, &expression.names[..]),
        };
        let in_head = segments(&self.head).filter_map(move |segment| dialect.placeholder(segment));
        in_head.chain(splat).chain(groups.iter().map(String::as_str))
    }

    /// Why the expression is not one, if it is not.
    pub fn fault(&self) -> Option<String> {
        let Tail::Expression(expression) = &self.tail else { return None };
        fancy_regex::Expr::parse_tree(&expression.text).err().map(|error| match error {
            fancy_regex::Error::ParseError(_, cause) => cause.to_string(),
            other => other.to_string(),
        })
    }
}

impl Expression {
    fn matches<'s>(
        &'s self,
        path: &'s str,
        mut bind: impl FnMut(&'s str, &'s str),
    ) -> Result<bool, Undecided> {
        if !path.contains(&self.needle) {
            return Ok(false);
        }
        let compile = || {
            RegexBuilder::new(&self.text)
                .backtrack_limit(BACKTRACK_LIMIT)
                .delegate_size_limit(COMPILED_BYTES)
                .build()
                .ok()
        };
        let regex = self.compiled.get_or_init(compile).as_ref().ok_or(Undecided)?;
        let Some(groups) = regex.captures(path).map_err(|_| Undecided)? else { return Ok(false) };
        for (number, name) in self.names.iter().enumerate() {
            bind(name, groups.name(&format!("g{number}")).map_or("", |group| group.as_str()));
        }
        Ok(true)
    }
}

/// The first segment of a path that starts with `/`, and the path after it.
pub(super) fn split_segment(path: &str) -> Option<(&str, &str)> {
    let rest = path.strip_prefix('/')?;
    Some(rest.split_at(rest.bytes().position(|byte| byte == b'/').unwrap_or(rest.len())))
}

pub(super) fn segments(mut path: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let (segment, rest) = split_segment(path)?;
        path = rest;
        Some(segment)
    })
}
