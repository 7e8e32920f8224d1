//! The chunk tables of Vite and webpack.
//!
//! Vite lists paths in arrays. webpack has a function from a chunk's id to its path, such as
//! `id => "js/" + ({7: "about"}[id] || id) + "." + {7: "1f3a", 9: "c0de"}[id] + ".js"`, which is
//! worked out here for each id that it names.

use std::collections::{BTreeMap, BTreeSet};

use oxc_ast::ast::{
    Argument, ArrowFunctionBody, CallExpression, Expression, ObjectExpression, ObjectPropertyKind,
    Statement,
};
use oxc_span::GetSpan;

use super::parse::{operands, property_name, string};
use super::search::has_webpack_loader;
use crate::extract::code::ChunkTable;
use crate::extract::link::Span;

/// No bundler makes a path of more parts or bytes. The limits keep the work linear.
const MOST_PARTS: usize = 16;
const LONGEST_PATH: usize = 1024;

/// webpack 4 lists a style sheet for every chunk. Those with no content have this hash, and no file.
const HASH_OF_NOTHING: &str = "31d6c";

const ANY_ID: &str = "[id]";

type Chunk = (Span, String);

/// Collects the tables of one script, from the expressions that it is shown.
pub(super) struct Chunks {
    has_vite_table: bool,
    has_webpack_loader: bool,
    of_vite: Vec<Chunk>,
    /// Scripts and style sheets are separate tables.
    of_webpack: Vec<Vec<Chunk>>,
    public_paths: Vec<String>,
    /// With only one chunk webpack needs no table. This is its path, with [`ANY_ID`] for its id.
    only_chunk: Option<Chunk>,
    /// The ids in calls such as `require.e(7)`.
    requested_ids: BTreeSet<String>,
}

impl Chunks {
    pub fn new(text: &str) -> Self {
        Self {
            has_vite_table: text.contains("__vite__"),
            has_webpack_loader: has_webpack_loader(text),
            of_vite: Vec::new(),
            of_webpack: Vec::new(),
            public_paths: Vec::new(),
            only_chunk: None,
            requested_ids: BTreeSet::new(),
        }
    }

    pub fn into_tables(mut self) -> Vec<ChunkTable> {
        if let (Some((span, path)), Some(id)) = (&self.only_chunk, self.requested_ids.first())
            && self.requested_ids.len() == 1
        {
            self.of_webpack.push(vec![(*span, path.replace(ANY_ID, id))]);
        }
        // A bundle may hold a library that was bundled before, and has a public path of its own.
        let public_path = match &self.public_paths[..] {
            [only] => Some(only),
            _ => None,
        };
        let of_webpack = (self.of_webpack.into_iter())
            .map(|chunks| ChunkTable { chunks, public_path: public_path.cloned() });
        let tables = of_webpack.chain([ChunkTable { chunks: self.of_vite, public_path: None }]);
        tables.filter(|table| !table.chunks.is_empty()).collect()
    }

    /// Looks at `object.property = value`, and says whether the value is a table.
    pub fn assignment(&mut self, property: &str, value: &Expression<'_>) -> bool {
        match property {
            "f" | "viteFileDeps" if self.has_vite_table => self.vite_array(value),
            "p" if self.has_webpack_loader => {
                let path = string(value).map(|(_, path)| path);
                self.public_paths
                    .extend(path.filter(|it| it.len() <= LONGEST_PATH).map(Into::into));
                false
            }
            "u" | "miniCssF" if self.has_webpack_loader => {
                let Some((chunks, any)) = function_of_id(value) else { return false };
                if !chunks.is_empty() {
                    self.of_webpack.push(chunks);
                } else if property == "u" && any.is_some() {
                    self.only_chunk = any;
                } else {
                    return false;
                }
                true
            }
            _ => false,
        }
    }

    pub fn variable(&mut self, name: &str, value: &Expression<'_>) {
        if name == "__vite__fileDeps" {
            self.vite_array(value);
        }
    }

    pub fn call(&mut self, call: &CallExpression<'_>) {
        if self.has_webpack_loader
            && property_name(&call.callee) == Some("e")
            && let [Argument::NumericLiteral(id)] = &call.arguments[..]
        {
            self.requested_ids.insert(id.value.to_string());
        }
    }

    /// Up to Vite 4, each import has a list of its own: `preload(() => import("./a.js"), [...])`.
    pub fn call_around_import(&mut self, call: &CallExpression<'_>) {
        if let [loader, paths, ..] = &call.arguments[..]
            && loader.as_expression().is_some_and(Expression::is_function)
            && let Some(paths) = paths.as_expression()
        {
            self.vite_array(paths);
        }
    }

    /// webpack 4 joins the path where it needs it: after the public path for a script, and in a
    /// variable for a style sheet.
    pub fn sum(&mut self, operands: &[&Expression<'_>]) {
        let ([first, rest @ ..], true) = (operands, self.has_webpack_loader) else { return };
        let is_style_sheet =
            rest.last().and_then(|it| string(it)).is_some_and(|(_, end)| end.ends_with(".css"));
        let operands = match property_name(first) {
            Some("p") => rest,
            _ if is_style_sheet => operands,
            _ => return,
        };
        let Some(parts) = parts(operands) else { return };
        let is_hash = |text: &str| text.len() > 4 && text.bytes().all(|it| it.is_ascii_hexdigit());
        let has_hashes = parts.iter().any(|part| match part {
            Part::Table { entries, falls_back_to_id: false } => {
                entries.values().all(|(_, text)| is_hash(text))
            }
            _ => false,
        });
        // Without hashes, nothing tells which chunks have a style sheet.
        if has_hashes || !is_style_sheet {
            self.of_webpack.push(chunks_in_tables(&parts));
        }
    }

    fn vite_array(&mut self, value: &Expression<'_>) -> bool {
        let Expression::ArrayExpression(array) = value else { return false };
        let chunks = array.elements.iter().map(|element| {
            let (span, path) = string(element.as_expression()?)?;
            is_chunk(path).then(|| (span, path.to_owned()))
        });
        let Some(chunks) = chunks.collect::<Option<Vec<_>>>() else { return false };
        self.of_vite.extend(chunks);
        true
    }
}

fn is_chunk(path: &str) -> bool {
    let path = path.split('?').next().unwrap_or_default();
    [".js", ".mjs", ".css"].iter().any(|extension| path.ends_with(extension))
}

/// One operand of the sum that gives a chunk's path.
enum Part<'a> {
    Text(&'a str),
    Id,
    Table { entries: BTreeMap<String, (Span, &'a str)>, falls_back_to_id: bool },
}

/// The chunks of webpack 5's function. It may name some ids one by one before its tables.
/// If it has a path for any id, that comes second.
fn function_of_id(function: &Expression<'_>) -> Option<(Vec<Chunk>, Option<Chunk>)> {
    let mut cases = Vec::new();
    let mut rest = match function {
        Expression::ArrowFunctionExpression(arrow) => match &arrow.body {
            ArrowFunctionBody::FunctionBody(body) => returned(&body.statements, &mut cases),
            _ => arrow.get_expression(),
        },
        Expression::FunctionExpression(it) => returned(&it.body.as_ref()?.statements, &mut cases),
        _ => return None,
    };
    while let Some(Expression::ConditionalExpression(conditional)) = rest {
        cases.push((&conditional.test, &conditional.consequent));
        rest = Some(&conditional.alternate);
    }
    let named = cases.into_iter().filter_map(|(test, value)| {
        let oxc_span::Span { start, end, .. } = value.span();
        let span = string(value).map_or(Span { start, end }, |(span, _)| span);
        Some((span, path_of(&parts(&operands(value))?, &tested_id(test)?)?))
    });
    let mut chunks: Vec<_> = named.collect();
    let mut any = None;
    if let Some(rest) = rest
        && let Some(parts) = parts(&operands(rest))
    {
        chunks.extend(chunks_in_tables(&parts));
        let span = Span { start: rest.span().start, end: rest.span().end };
        any = path_of(&parts, ANY_ID).map(|path| (span, path));
    }
    Some((chunks, any))
}

/// What a function returns in the end. Each `if (test) return value` before that goes to `cases`.
fn returned<'e, 'a>(
    statements: &'e [Statement<'a>],
    cases: &mut Vec<(&'e Expression<'a>, &'e Expression<'a>)>,
) -> Option<&'e Expression<'a>> {
    let value_of = |statement: &'e Statement<'a>| match statement {
        Statement::ReturnStatement(it) => it.argument.as_ref(),
        _ => None,
    };
    for statement in statements {
        let Statement::IfStatement(case) = statement else { return value_of(statement) };
        cases.push((&case.test, value_of(&case.consequent)?));
    }
    None
}

/// The `7` of `id === 7` or `7 === id`.
fn tested_id(test: &Expression<'_>) -> Option<String> {
    let Expression::BinaryExpression(test) = test else { return None };
    if !matches!(test.operator.as_str(), "===" | "==") {
        return None;
    }
    [&test.left, &test.right].into_iter().find_map(|side| match side {
        Expression::NumericLiteral(number) => Some(number.value.to_string()),
        _ => string(side).map(|(_, id)| id.to_owned()),
    })
}

fn parts<'a>(operands: &[&Expression<'a>]) -> Option<Vec<Part<'a>>> {
    let is_id = |it: &Expression<'_>| matches!(it, Expression::Identifier(_));
    let table = |lookup: &Expression<'a>, falls_back_to_id| {
        let Expression::ComputedMemberExpression(lookup) = lookup else { return None };
        let Expression::ObjectExpression(object) = &lookup.object else { return None };
        let entries = is_id(&lookup.expression).then(|| entries(object))??;
        Some(Part::Table { entries, falls_back_to_id })
    };
    let part = |operand: &&Expression<'a>| match operand {
        Expression::Identifier(_) => Some(Part::Id),
        Expression::LogicalExpression(or) if is_id(&or.right) => table(&or.left, true),
        Expression::ComputedMemberExpression(_) => table(operand, false),
        _ => string(operand).map(|(_, text)| Part::Text(text)),
    };
    (operands.len() <= MOST_PARTS).then(|| operands.iter().map(part).collect())?
}

fn entries<'a>(object: &ObjectExpression<'a>) -> Option<BTreeMap<String, (Span, &'a str)>> {
    let entry = |property: &ObjectPropertyKind<'a>| {
        let ObjectPropertyKind::ObjectProperty(property) = property else { return None };
        Some((property.key.static_name()?.into_owned(), string(&property.value)?))
    };
    object.properties.iter().map(entry).collect()
}

/// A table that has no fallback names every chunk. Failing that, one that has names some.
fn chunks_in_tables(parts: &[Part<'_>]) -> Vec<Chunk> {
    let tables = parts.iter().filter_map(|part| match part {
        Part::Table { entries, falls_back_to_id } => Some((entries, *falls_back_to_id)),
        _ => None,
    });
    let Some((entries, _)) = tables.min_by_key(|&(_, falls_back_to_id)| falls_back_to_id) else {
        return Vec::new();
    };
    let with_content = entries.iter().filter(|(_, (_, text))| !text.starts_with(HASH_OF_NOTHING));
    with_content.filter_map(|(id, &(span, _))| Some((span, path_of(parts, id)?))).collect()
}

fn path_of(parts: &[Part<'_>], id: &str) -> Option<String> {
    let mut path = String::new();
    for part in parts {
        let text = match part {
            Part::Text(text) => text,
            Part::Id => id,
            Part::Table { entries, falls_back_to_id } => match entries.get(id) {
                Some((_, text)) => text,
                None if *falls_back_to_id => id,
                None => return None,
            },
        };
        if path.len() + text.len() > LONGEST_PATH {
            return None;
        }
        path += text;
    }
    is_chunk(&path).then_some(path)
}
