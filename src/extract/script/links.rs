//! The links of a script: what it imports, and the URLs that it makes from its own.

use oxc_ast::ast::{
    AssignmentExpression, CallExpression, ExportAllDeclaration, ExportFromDeclaration, Expression,
    ImportDeclaration, ImportExpression, NewExpression, StringLiteral, VariableDeclarator,
};
use oxc_ast_visit::{VisitJs, walk_js};

use super::chunks::Chunks;
use super::parse::{Failure, inside_quotes, operands, string, sum, with_program};
use crate::extract::code::BareImport;
use crate::extract::collector::Collector;
use crate::extract::json::is_url_like;
use crate::extract::link::{Holder, Link, Purpose, Span};
use crate::extract::syntax::{Layer, Syntax};
use crate::extract::unescape::Piece;

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Import,
    DynamicImport,
    /// `new URL("a.png", import.meta.url)`.
    Url,
}

/// Imports get `importer` as their holder.
pub(super) fn read(out: &mut Collector<'_>, importer: &'static Holder) {
    let text = out.text;
    let parsed = with_program(text, |program| {
        let mut finder = Finder { found: Vec::new(), chunks: Chunks::new(text) };
        finder.visit_program(program);
        (finder.found, finder.chunks.into_tables())
    });
    match parsed {
        Ok((mut found, tables)) => {
            found.sort_by_key(|(span, _)| span.start);
            found.into_iter().for_each(|(span, kind)| add(out, span, kind, importer));
            out.document.code.chunk_tables.extend(tables);
        }
        Err(Failure::Syntax(error)) => out.document.code.syntax_errors.push(error),
        Err(Failure::OverLimit(limit)) => out.refuse(limit),
    }
}

fn add(out: &mut Collector<'_>, span: Span, kind: Kind, importer: &'static Holder) {
    let piece = Piece { span, layer: Layer::JavaScriptString };
    let holder = if kind == Kind::Url { &const { Holder::element("URL") } } else { importer };
    let link = out.link(&[piece], Purpose::Resource, holder);
    if link.text.is_empty() {
        return;
    }
    if kind == Kind::Url {
        let purpose = if names_file(&link.text) { Purpose::Resource } else { Purpose::Prefix };
        out.push(Link { purpose, ..link });
    } else if is_url_like(&link.text) {
        let syntax = link.syntax.layers().fold(Syntax::of(Layer::ModuleSpecifier), Syntax::within);
        out.push(Link { syntax, ..link });
    } else {
        out.document.code.bare_imports.push(BareImport {
            offset: link.span.start,
            specifier: link.text.into_owned(),
            is_dynamic: kind == Kind::DynamicImport,
        });
    }
}

/// Scripts make the URLs of directories too, to join names to. Those have no extension.
fn names_file(reference: &str) -> bool {
    let path = reference.split(['?', '#']).next().unwrap_or_default();
    let name = path.rsplit('/').next().unwrap_or_default();
    name.trim_start_matches('.').contains('.')
}

struct Finder {
    found: Vec<(Span, Kind)>,
    chunks: Chunks,
}

impl Finder {
    fn import(&mut self, specifier: &StringLiteral<'_>) {
        self.found.push((inside_quotes(specifier.span), Kind::Import));
    }
}

impl<'a> VisitJs<'a> for Finder {
    fn visit_import_declaration(&mut self, it: &ImportDeclaration<'a>) {
        self.import(&it.source);
    }

    fn visit_export_from_declaration(&mut self, it: &ExportFromDeclaration<'a>) {
        self.import(&it.source);
    }

    fn visit_export_all_declaration(&mut self, it: &ExportAllDeclaration<'a>) {
        self.import(&it.source);
    }

    fn visit_import_expression(&mut self, it: &ImportExpression<'a>) {
        self.found.extend(string(&it.source).map(|(span, _)| (span, Kind::DynamicImport)));
        walk_js::walk_import_expression(self, it);
    }

    fn visit_new_expression(&mut self, it: &NewExpression<'a>) {
        if it.callee.is_specific_id("URL")
            && let [reference, base] = &it.arguments[..]
            && base.as_expression().is_some_and(is_import_meta_url)
            && let Some((span, _)) = reference.as_expression().and_then(string)
        {
            self.found.push((span, Kind::Url));
        }
        walk_js::walk_new_expression(self, it);
    }

    fn visit_expression(&mut self, it: &Expression<'a>) {
        if sum(it).is_none() {
            return walk_js::walk_expression(self, it);
        }
        let operands = operands(it);
        self.chunks.sum(&operands);
        operands.into_iter().for_each(|operand| self.visit_expression(operand));
    }

    fn visit_assignment_expression(&mut self, it: &AssignmentExpression<'a>) {
        let property = it.left.as_member_expression().and_then(|it| it.static_property_name());
        if !property.is_some_and(|name| self.chunks.assignment(name, &it.right)) {
            walk_js::walk_assignment_expression(self, it);
        }
    }

    fn visit_variable_declarator(&mut self, it: &VariableDeclarator<'a>) {
        if let (Some(name), Some(value)) = (it.id.get_identifier_name(), &it.init) {
            self.chunks.variable(name.as_str(), value);
        }
        walk_js::walk_variable_declarator(self, it);
    }

    fn visit_call_expression(&mut self, it: &CallExpression<'a>) {
        self.chunks.call(it);
        let imports_before = self.found.len();
        walk_js::walk_call_expression(self, it);
        if self.found.len() > imports_before {
            self.chunks.call_around_import(it);
        }
    }
}

fn is_import_meta_url(expression: &Expression<'_>) -> bool {
    expression.as_member_expression().is_some_and(|member| {
        matches!(member.object(), Expression::ImportMeta(_))
            && member.static_property_name() == Some("url")
    })
}
