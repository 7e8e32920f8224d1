//! The strings of a script, each with what the script does with it.

use oxc_ast::ast::{
    AssignmentExpression, CallExpression, ComputedMemberExpression, Expression, ObjectProperty,
    StringLiteral, SwitchCase, TemplateLiteral, VariableDeclarator,
};
use oxc_ast_visit::{VisitJs, walk_js};

use super::parse::{inside_quotes, operands, property_name, sum, with_program};
use crate::extract::code::{Literal, Usage};
use crate::extract::link::Span;

pub(super) fn literals(text: &str) -> Option<Vec<Literal>> {
    let find = |text: &str| {
        let found = with_program(text, |program| {
            let mut finder = Finder { text, literals: Vec::new() };
            finder.visit_program(program);
            finder.literals.sort_by_key(|literal| literal.span.start);
            finder.literals
        });
        found.ok()
    };
    let is_json_object =
        text.trim_start().strip_prefix('{').is_some_and(|rest| rest.trim_start().starts_with('"'));
    if !is_json_object {
        return find(text);
    }
    // Without the parentheses it would be read as a block.
    let mut literals = find(&format!("({text})"))?;
    for Literal { span, .. } in &mut literals {
        *span = Span { start: span.start - 1, end: span.end - 1 };
    }
    Some(literals)
}

struct Finder<'t> {
    text: &'t str,
    literals: Vec<Literal>,
}

impl<'a> Finder<'_> {
    fn add(&mut self, span: Span, usage: Usage, name: Option<&str>) {
        let raw = self.text.get(span.range()).unwrap_or_default();
        if raw.contains(['/', '\\']) || raw.is_empty() && name.is_some() {
            self.literals.push(Literal { span, usage, name: name.map(str::to_owned) });
        }
    }

    /// Visits an expression whose value is used in a known way.
    fn value(&mut self, expression: &Expression<'a>, usage: Usage, name: Option<&str>) {
        match expression {
            Expression::StringLiteral(string) => self.add(inside_quotes(string.span), usage, name),
            Expression::TemplateLiteral(template) => self.template(template, usage, name),
            Expression::ConditionalExpression(conditional) => {
                self.visit_expression(&conditional.test);
                self.value(&conditional.consequent, usage, name);
                self.value(&conditional.alternate, usage, name);
            }
            _ if sum(expression).is_some() => {
                let operands = operands(expression);
                for (index, operand) in operands.iter().enumerate() {
                    let is_first = index == 0 || index == 1 && is_origin(operands[0]);
                    self.value(operand, joined(usage, is_first, index + 1 == operands.len()), None);
                }
            }
            Expression::BinaryExpression(comparison) => {
                self.value(&comparison.left, Usage::Compared, None);
                self.value(&comparison.right, Usage::Compared, None);
            }
            _ => walk_js::walk_expression(self, expression),
        }
    }

    fn template(&mut self, template: &TemplateLiteral<'a>, usage: Usage, name: Option<&str>) {
        let starts_with_origin = template.quasis.first().is_some_and(|it| it.span.is_empty())
            && template.expressions.first().is_some_and(is_origin);
        let name = if template.expressions.is_empty() { name } else { None };
        for (index, quasi) in template.quasis.iter().enumerate() {
            let is_first = index == usize::from(starts_with_origin);
            let span = Span { start: quasi.span.start, end: quasi.span.end };
            self.add(span, joined(usage, is_first, quasi.tail), name);
        }
        template.expressions.iter().for_each(|it| self.value(it, Usage::Tail, None));
    }
}

/// The usage of one part of a text that is used as `usage`.
fn joined(usage: Usage, is_first: bool, is_last: bool) -> Usage {
    match usage {
        _ if !is_first => Usage::Tail,
        Usage::Whole if !is_last => Usage::Head,
        usage => usage,
    }
}

/// A path that is joined to `location.origin` still starts from the root.
fn is_origin(expression: &Expression<'_>) -> bool {
    property_name(expression) == Some("origin")
}

impl<'a> VisitJs<'a> for Finder<'_> {
    fn visit_expression(&mut self, it: &Expression<'a>) {
        self.value(it, Usage::Whole, None);
    }

    /// What comes here is no expression: a specifier, a directive or the name of a member.
    fn visit_string_literal(&mut self, it: &StringLiteral<'a>) {
        self.add(inside_quotes(it.span), Usage::Compared, None);
    }

    fn visit_template_literal(&mut self, it: &TemplateLiteral<'a>) {
        self.template(it, Usage::Whole, None);
    }

    fn visit_object_property(&mut self, it: &ObjectProperty<'a>) {
        if let Some(key) = it.key.as_expression() {
            self.value(key, Usage::Compared, None);
        }
        self.value(&it.value, Usage::Whole, it.key.static_name().as_deref());
    }

    fn visit_assignment_expression(&mut self, it: &AssignmentExpression<'a>) {
        self.visit_assignment_target(&it.left);
        let usage = if it.operator.as_str() == "+=" { Usage::Tail } else { Usage::Whole };
        let name = it.left.as_member_expression().and_then(|it| it.static_property_name());
        self.value(&it.right, usage, name);
    }

    fn visit_variable_declarator(&mut self, it: &VariableDeclarator<'a>) {
        self.visit_binding_pattern(&it.id);
        if let Some(value) = &it.init {
            self.value(value, Usage::Whole, it.id.get_identifier_name().map(|it| it.as_str()));
        }
    }

    fn visit_computed_member_expression(&mut self, it: &ComputedMemberExpression<'a>) {
        self.visit_expression(&it.object);
        self.value(&it.expression, Usage::Compared, None);
    }

    fn visit_switch_case(&mut self, it: &SwitchCase<'a>) {
        if let Some(test) = &it.test {
            self.value(test, Usage::Compared, None);
        }
        self.visit_statements(&it.consequent);
    }

    fn visit_call_expression(&mut self, it: &CallExpression<'a>) {
        let method = property_name(&it.callee);
        let usage = match method {
            Some("startsWith") => Usage::Compared,
            Some("endsWith" | "includes" | "indexOf" | "lastIndexOf") => Usage::Searched,
            Some("split" | "match" | "search" | "test" | "replaceAll") => Usage::Searched,
            // `location.replace(url)` has one argument.
            Some("replace") if it.arguments.len() > 1 => Usage::Searched,
            Some("concat" | "join") => Usage::Tail,
            _ => Usage::Whole,
        };
        match it.callee.as_member_expression() {
            // Compilers for old browsers turn a template into `"/a/".concat(b)`.
            Some(member) if method == Some("concat") => {
                self.value(member.object(), Usage::Head, None);
            }
            _ => self.visit_expression(&it.callee),
        }
        for argument in &it.arguments {
            match argument.as_expression() {
                Some(argument) => self.value(argument, usage, None),
                None => self.visit_argument(argument),
            }
        }
    }
}
