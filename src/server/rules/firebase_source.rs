//! Firebase's sources: globs with `:name` captures, and RE2 expressions.

use percent_encoding::{AsciiSet, utf8_percent_encode};

use super::dialect::{Dialect, PATH};
use super::pattern::{ExpressionBuilder, Extent, Pattern, Tail, segments};

const DIALECT: Dialect = Dialect::Firebase;
/// What a URL escapes in a path, but for the syntax of a glob.
const GLOB: &AsciiSet = &PATH.remove(b'{').remove(b'}').remove(b'^');

fn is_special(mark: char) -> bool {
    "*?:{}()[]|,!@+".contains(mark)
}

pub(super) fn glob(source: &str) -> Pattern {
    let negated = source.strip_prefix('!').filter(|rest| !rest.starts_with('('));
    let glob = format!("/{}", negated.unwrap_or(source).trim_start_matches('/'));
    let glob = utf8_percent_encode(&glob, GLOB).to_string();
    let mut builder = ExpressionBuilder::default();
    if negated.is_some() {
        builder.syntax("(?!");
        write_glob(&glob, &mut builder);
        builder.syntax("$).*");
        return builder.finish("", is_special, DIALECT);
    }
    simple(&glob).unwrap_or_else(|| {
        write_glob(&glob, &mut builder);
        builder.finish(&glob, is_special, DIALECT)
    })
}

/// Parses a source of whole segments, of which the last may be `**` or `:name*`.
fn simple(glob: &str) -> Option<Pattern> {
    let is_whole =
        |segment: &str| !segment.contains(is_special) || DIALECT.placeholder(segment).is_some();
    let (head, last) = glob.rsplit_once('/')?;
    if !segments(head).all(is_whole) {
        return None;
    } else if is_whole(last) {
        return Some(Pattern { head: glob.into(), tail: Tail::Nothing });
    }
    let (name, extent) = match last {
        "**" => ("", Extent::AfterSlash),
        _ => (DIALECT.placeholder(last.strip_suffix('*')?)?, Extent::OrNothing),
    };
    let tail = Tail::Splat { prefix: Box::default(), name: name.to_owned().into(), extent };
    Some(Pattern { head: head.into(), tail })
}

/// Each piece of a glob that stands for a fixed expression, the longest first.
const WILDCARDS: [(&str, &str); 4] =
    [("/**/", "(?:/.*)?/"), ("**", ".*"), ("*", "[^/]*"), ("?", "[^/]")];

/// What opens a list of alternatives, and the expression before and after them.
const GROUPS: [(&str, &str, &str); 6] = [
    ("{", "(?:", ")"),
    ("@(", "(?:", ")"),
    ("?(", "(?:", ")?"),
    ("*(", "(?:", ")*"),
    ("+(", "(?:", ")+"),
    ("!(", "(?!(?:", ")(?:/|$))[^/]*"),
];

fn write_glob(mut rest: &str, builder: &mut ExpressionBuilder) {
    let mut open_groups = Vec::new();
    while let Some(mark) = rest.chars().next() {
        let name = rest.strip_prefix(':').map_or("", |name| &name[..DIALECT.name_length(name)]);
        let mut length = mark.len_utf8();
        if let Some((start, before, after)) = GROUPS.iter().find(|it| rest.starts_with(it.0)) {
            builder.syntax(before);
            open_groups.push(after);
            length = start.len();
        } else if let Some((text, syntax)) = WILDCARDS.iter().find(|it| rest.starts_with(it.0)) {
            builder.syntax(syntax);
            length = text.len();
        } else if !name.is_empty() {
            let takes_rest = rest[1 + name.len()..].starts_with('*');
            builder.group(name, if takes_rest { ".*" } else { "[^/]+" });
            length = 1 + name.len() + usize::from(takes_rest);
        } else if mark == '['
            && let Some(end) = rest.find(']')
        {
            builder.syntax(&rest[..=end].replacen("[!", "[^", 1));
            length = end + 1;
        } else if matches!(mark, ',' | '|') && !open_groups.is_empty() {
            builder.syntax("|");
        } else if matches!(mark, '}' | ')')
            && let Some(after) = open_groups.pop()
        {
            builder.syntax(after);
        } else {
            builder.syntax(&fancy_regex::escape(&rest[..length]));
        }
        rest = &rest[length..];
    }
}

/// A group binds its name, or its number if it has none. The whole path must match.
pub(super) fn regex(source: &str) -> Pattern {
    let mut builder = ExpressionBuilder::default();
    builder.syntax("(?:");
    let mut rest = source;
    let mut groups = 0;
    let mut is_in_class = false;
    while let Some(mark) = rest.chars().next() {
        let named =
            ["(?P<", "(?<"].iter().find_map(|start| rest.strip_prefix(start)?.split_once('>'));
        let is_group = mark == '(' && !is_in_class && (named.is_some() || !rest.starts_with("(?"));
        if is_group {
            groups += 1;
            let number = groups.to_string();
            let (name, after) = named.unwrap_or((&number, &rest[1..]));
            builder.open_group(name);
            rest = after;
            continue;
        }
        is_in_class = mark == '[' || is_in_class && mark != ']';
        let marks = if mark == '\\' { 2 } else { 1 };
        let (piece, after) = rest.split_at(rest.chars().take(marks).map(char::len_utf8).sum());
        builder.syntax(piece);
        rest = after;
    }
    builder.syntax(")");
    builder.finish("", is_special, DIALECT)
}
