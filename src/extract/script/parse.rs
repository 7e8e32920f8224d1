//! Runs the parser on a stack that the script cannot overflow.
//!
//! oxc descends recursively and has no limit of its own, and only a parser can tell a bracket in
//! code from one in a string or a regular expression. So the stack is sized as if every character
//! that could open a level did. That takes address space, and only the real depth takes memory.

use std::{panic, thread};

use oxc_allocator::Allocator;
use oxc_ast::ast::{Expression, Program};
use oxc_parser::{ParseOptions, Parser};
use oxc_span::{GetSpan, SourceType};

use crate::extract::code::SyntaxError;
use crate::extract::link::Span;
use crate::limits::{Limit, SCRIPT_BYTES, SCRIPT_DEPTH};

/// The most stack that a level takes, in the parser or in a visitor, with a margin. Unoptimised
/// frames are far larger.
const STACK_PER_OPERATOR: usize = if cfg!(debug_assertions) { 2 << 10 } else { 512 };
const STACK_PER_BRACKET: usize = 5 * STACK_PER_OPERATOR;
/// Any thread has this much stack to spare, so a small script needs no thread of its own.
const SPARE_STACK: usize = 256 << 10;

pub(super) enum Failure {
    Syntax(SyntaxError),
    OverLimit(Limit),
}

/// Gives `read` the syntax tree of a script or a module.
pub(super) fn with_program<T: Send>(
    text: &str,
    read: impl FnOnce(&Program<'_>) -> T + Send,
) -> Result<T, Failure> {
    let stack = most_stack(text).map_err(Failure::OverLimit)?;
    let work = || parse(text, read).map_err(Failure::Syntax);
    if stack <= SPARE_STACK {
        return work();
    }
    thread::scope(|scope| {
        let builder = thread::Builder::new().stack_size(stack.saturating_add(SPARE_STACK));
        match builder.spawn_scoped(scope, work) {
            Ok(parser) => parser.join().unwrap_or_else(|cause| panic::resume_unwind(cause)),
            Err(_) => Err(Failure::OverLimit(Limit::ScriptStack)),
        }
    })
}

fn most_stack(text: &str) -> Result<usize, Limit> {
    if text.len() > SCRIPT_BYTES {
        return Err(Limit::ScriptSize);
    }
    let (mut brackets, mut operators, mut depth) = (0_usize, 0_usize, 0_usize);
    let mut previous = b';';
    for byte in text.bytes() {
        match byte {
            b'(' | b'[' | b'{' => {
                brackets += 1;
                depth += 1;
                if depth > SCRIPT_DEPTH {
                    return Err(Limit::ScriptDepth);
                }
            }
            b')' | b']' | b'}' => depth = depth.saturating_sub(1),
            // What follows `=`, `?` or `yield` is a whole expression, as what is in a bracket is.
            b'=' | b'?' => brackets += 1,
            b'\0'..=b' ' | b'*' | 0x80.. if previous == b'd' => brackets += 1,
            b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' | b'_' | b'$' | b',' | b';' => {}
            // Space opens a level only after a keyword, such as `new`, and may be any Unicode space.
            b'\0'..=b' ' | 0x80.. => operators += usize::from(previous.is_ascii_lowercase()),
            _ => operators += 1,
        }
        previous = byte;
    }
    let for_brackets = brackets.saturating_mul(STACK_PER_BRACKET);
    Ok(operators.saturating_mul(STACK_PER_OPERATOR).saturating_add(for_brackets))
}

/// An error that the parser recovers from leaves a whole tree, and is passed over.
fn parse<T>(text: &str, read: impl FnOnce(&Program<'_>) -> T) -> Result<T, SyntaxError> {
    let allocator = Allocator::default();
    let options = ParseOptions {
        // An event handler is the body of a function.
        allow_return_outside_function: true,
        preserve_parens: false,
        ..ParseOptions::default()
    };
    let parse_as = |kind| Parser::new(&allocator, text, kind).with_options(options).parse();
    let as_module = parse_as(SourceType::mjs());
    if !as_module.panicked {
        return Ok(read(&as_module.program));
    }
    let as_script = parse_as(SourceType::script());
    if !as_script.panicked {
        return Ok(read(&as_script.program));
    }
    // The reading that came furthest is the one that the author meant.
    let errors = [&as_module, &as_script].into_iter().filter_map(|parsed| {
        let error = parsed.diagnostics.last()?;
        let offset = error.labels.iter().map(|label| label.offset()).max().unwrap_or(0);
        Some((offset, &*error.message))
    });
    let (offset, message) = errors.max().unwrap_or((0, "Unexpected token"));
    Err(SyntaxError {
        offset: text.floor_char_boundary(offset as usize) as u32,
        cause: format!("the script does not parse, so its links are not known: {message}"),
    })
}

/// The content of a string, or of a template with no substitution: where it is, and what it says.
pub(super) fn string<'a>(expression: &Expression<'a>) -> Option<(Span, &'a str)> {
    let value = match expression {
        Expression::StringLiteral(string) => string.value,
        Expression::TemplateLiteral(template) => template.single_quasi()?,
        _ => return None,
    };
    Some((inside_quotes(expression.span()), value.as_str()))
}

pub(super) fn inside_quotes(span: oxc_span::Span) -> Span {
    Span { start: span.start + 1, end: (span.start + 1).max(span.end.saturating_sub(1)) }
}

/// The operands of `a + b + c`, in order. Any other expression is its own only operand.
pub(super) fn operands<'e, 'a>(mut expression: &'e Expression<'a>) -> Vec<&'e Expression<'a>> {
    let mut operands = Vec::new();
    while let Some((left, right)) = sum(expression) {
        operands.push(right);
        expression = left;
    }
    operands.push(expression);
    operands.reverse();
    operands
}

pub(super) fn sum<'e, 'a>(
    expression: &'e Expression<'a>,
) -> Option<(&'e Expression<'a>, &'e Expression<'a>)> {
    let Expression::BinaryExpression(binary) = expression else { return None };
    (binary.operator.as_str() == "+").then_some((&binary.left, &binary.right))
}

/// The `b` of `a.b`.
pub(super) fn property_name<'a>(expression: &Expression<'a>) -> Option<&'a str> {
    expression.as_member_expression()?.static_property_name()
}
