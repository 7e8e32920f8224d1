//! One rule, whatever file it came from.

use std::borrow::Cow;

use memchr::memchr2_iter;
use percent_encoding::{AsciiSet, utf8_percent_encode};
use url::{Url, form_urlencoded};

use super::dialect::{DECODED_PATH, Dialect};
use super::pattern::{Pattern, Tail, Undecided};

/// What is escaped in a query's value, so that it can stand in a path or a query.
const VALUE: &AsciiSet = &DECODED_PATH.add(b'&').add(b'+');

pub(in crate::server) struct Rule {
    pub(super) source: Pattern,
    /// The target as it is written, with its placeholders still in it.
    pub(super) target: Box<str>,
    pub(super) has_fixed_target: bool,
    pub action: Action,
    /// Whether it beats a file at its source.
    pub(super) is_forced: bool,
    /// Whether it depends on who asks: their country, language, cookies or headers.
    pub(super) is_conditional: bool,
    pub(super) constraints: Option<Box<UrlConstraints>>,
}

#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub(in crate::server) enum Action {
    Redirect,
    /// The target is sent at the URL that was asked for.
    Rewrite,
    /// The target is sent with an error status.
    Refuse,
    /// A function or a service answers. The rule has no target.
    RunProgram,
}

/// What a rule asks of a URL besides its path.
#[derive(Default)]
pub(super) struct UrlConstraints {
    pub origin: Option<Url>,
    /// The query must have these parameters and no others.
    pub parameters: Vec<Parameter>,
}

pub(super) struct Parameter {
    pub name: String,
    /// The value that is required, or `:name` to accept any value.
    pub value: String,
}

impl Parameter {
    pub fn literal(&self) -> Option<&str> {
        (!self.value.starts_with(':')).then_some(&self.value)
    }
}

/// A request as rules see it.
#[derive(Clone, Copy)]
pub(super) struct Subject<'a> {
    pub scheme: &'a str,
    pub path: &'a str,
    pub query: &'a str,
}

impl<'a> Subject<'a> {
    pub fn parameters(&self) -> form_urlencoded::Parse<'a> {
        form_urlencoded::parse(self.query.as_bytes())
    }
}

impl Rule {
    /// Makes a rule that is yet to be given its target.
    pub(super) fn new(source: Pattern, action: Action) -> Self {
        Self {
            source,
            target: Box::default(),
            has_fixed_target: true,
            action,
            is_forced: false,
            is_conditional: false,
            constraints: None,
        }
    }

    pub fn has_no_target(&self) -> bool {
        self.target.is_empty()
    }

    /// Whether it gives one target for many paths.
    pub fn is_catch_all(&self) -> bool {
        self.has_fixed_target && !self.source.is_literal()
    }

    /// A glob for the targets of a rule such as `/:lang/* /:lang/index.html 200`, which fills in
    /// its target and still sends each file for many paths.
    pub(super) fn catch_all_glob(&self, dialect: Dialect) -> Option<String> {
        if self.has_fixed_target || self.action == Action::Redirect {
            return None;
        }
        let path = self.target.split(['?', '#']).next()?;
        let is_used = |(number, name): (usize, &str)| {
            placeholders(path, dialect).any(|(_, placeholder)| match placeholder {
                Placeholder::Named(used) => used == name,
                Placeholder::Numbered(used) => used == number,
            })
        };
        if self.source.names(dialect).enumerate().all(is_used) {
            return None;
        }
        let mut glob = String::new();
        let mut copied = 0;
        for (range, _) in placeholders(path, dialect) {
            glob.push_str(&globset::escape(&path[copied..range.start]));
            glob.push_str("?*");
            copied = range.end;
        }
        Some(glob + &globset::escape(&path[copied..]))
    }

    /// The target's directory, if a relative link that leaves it would miss from the source's.
    /// Such a link resolves alike from two directories that have one parent.
    pub(super) fn aliased_directory(&self, dialect: Dialect) -> Option<&str> {
        if self.action != Action::Rewrite {
            return None;
        }
        let (first, _) = placeholders(&self.target, dialect).next()?;
        let (directory, _) = self.target[..first.start].rsplit_once('/')?;
        let (parent, _) = directory.rsplit_once('/')?;
        let source = self.source.head.trim_end_matches('/').rsplit_once('/');
        source.is_none_or(|(other, _)| other != parent).then_some(directory)
    }

    /// Whether its source starts with a pattern, and so reaches across the whole site.
    pub fn is_site_wide(&self) -> bool {
        self.source.head.is_empty()
            && match &self.source.tail {
                Tail::Nothing => false,
                Tail::Splat { prefix, .. } => prefix.is_empty(),
                Tail::Expression(_) => true,
            }
    }

    pub(super) fn binds(&self, name: &str, dialect: Dialect) -> bool {
        self.names(dialect).any(|bound| bound == name)
    }

    pub(super) fn parameters(&self) -> &[Parameter] {
        self.constraints.as_ref().map_or(&[], |constraints| &constraints.parameters)
    }

    pub(super) fn origin(&self) -> Option<&Url> {
        self.constraints.as_ref()?.origin.as_ref()
    }

    /// The names that the source binds, in order.
    pub(super) fn names(&self, dialect: Dialect) -> impl Iterator<Item = &str> {
        let in_query = self.parameters().iter().filter_map(|one| one.value.strip_prefix(':'));
        self.source.names(dialect).chain(in_query)
    }

    /// Whether the rule applies. `bind` is given each placeholder's name and value on the way.
    pub(super) fn matches<'s>(
        &'s self,
        subject: &Subject<'s>,
        dialect: Dialect,
        mut bind: impl FnMut(&'s str, Cow<'s, str>),
    ) -> Result<bool, Undecided> {
        let parameters = self.parameters();
        if self.origin().is_some_and(|origin| origin.scheme() != subject.scheme)
            || !parameters.is_empty() && subject.parameters().count() != parameters.len()
            || !self
                .source
                .matches(subject.path, dialect, |name, value| bind(name, value.into()))?
        {
            return Ok(false);
        }
        for wanted in parameters {
            let given = subject.parameters().find(|(name, _)| *name == wanted.name);
            let Some((_, value)) = given else { return Ok(false) };
            match wanted.value.strip_prefix(':') {
                Some(name) => bind(name, utf8_percent_encode(&value, VALUE).to_string().into()),
                None if value == wanted.value => {}
                None => return Ok(false),
            }
        }
        Ok(true)
    }

    /// The target for a subject that matches.
    pub(super) fn expand(&self, subject: &Subject<'_>, dialect: Dialect) -> Option<Cow<'_, str>> {
        let mut bound = Vec::new();
        self.matches(subject, dialect, |name, value| bound.push((name, value))).ok()?;
        if self.has_fixed_target {
            return Some(Cow::Borrowed(&self.target));
        }
        fill(&self.target, dialect, &bound).map(Cow::Owned)
    }
}

/// A placeholder in a target.
#[derive(Clone, Copy)]
pub(super) enum Placeholder<'a> {
    Named(&'a str),
    /// Vercel's `$1`, counted from 0.
    Numbered(usize),
}

/// The placeholders of a target, each with the bytes that it takes up.
pub(super) fn placeholders(
    target: &str,
    dialect: Dialect,
) -> impl Iterator<Item = (std::ops::Range<usize>, Placeholder<'_>)> {
    memchr2_iter(b':', b'$', target.as_bytes()).filter_map(move |start| {
        let rest = &target[start + 1..];
        let is_vercel = dialect == Dialect::Vercel;
        if target.as_bytes()[start] == b'$' {
            let digits = rest.bytes().take_while(u8::is_ascii_digit).count();
            let number = rest[..digits].parse::<usize>().ok().filter(|_| is_vercel)?;
            return Some((
                start..start + 1 + digits,
                Placeholder::Numbered(number.checked_sub(1)?),
            ));
        }
        let (name, after) = rest.split_at(dialect.name_length(rest));
        let modifier = usize::from(
            (is_vercel || dialect == Dialect::Firebase)
                && (after.starts_with(['*', '+']) || after == "?"),
        );
        (!name.is_empty())
            .then(|| (start..start + 1 + name.len() + modifier, Placeholder::Named(name)))
    })
}

/// No server takes a longer request line. Without a bound, a target that holds its splat twice
/// would double at each hop.
const LONGEST_TARGET: usize = 16 << 10;

fn fill(target: &str, dialect: Dialect, bound: &[(&str, Cow<'_, str>)]) -> Option<String> {
    let mut filled = String::with_capacity(target.len() + 32);
    let mut copied = 0;
    for (range, placeholder) in placeholders(target, dialect) {
        let value = match placeholder {
            Placeholder::Named(name) => bound.iter().find(|(bound, _)| *bound == name),
            Placeholder::Numbered(number) => bound.get(number),
        };
        let value = match value {
            Some((_, value)) => &**value,
            None if dialect == Dialect::Gitlab => "",
            // A header or a cookie binds this placeholder, so its value is not known.
            None if dialect == Dialect::Vercel && target[..range.start].ends_with('/') => {
                return None;
            }
            None => continue,
        };
        filled.push_str(&target[copied..range.start]);
        // An optional parameter that is absent takes its slash with it.
        let is_optional = target[range.clone()].ends_with(['*', '?']);
        if value.is_empty() && is_optional && filled.len() > 1 && filled.ends_with('/') {
            filled.pop();
        }
        filled.push_str(value);
        copied = range.end;
        if filled.len() > LONGEST_TARGET {
            return None;
        }
    }
    filled.push_str(&target[copied..]);
    // A value that starts with a slash must not turn a path into a host name.
    let surplus = filled.bytes().take_while(|&byte| byte == b'/').count().saturating_sub(1);
    if !target.starts_with("//") {
        filled.drain(..surplus);
    }
    Some(filled)
}
