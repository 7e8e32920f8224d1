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
/// So many bytes are counted at a time. Sums that fit in a byte are vectorised.
const CHUNK: usize = 128;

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
    let bytes = text.as_bytes();
    if is_too_deep(bytes) {
        return Err(Limit::ScriptDepth);
    }
    // The first byte follows no keyword.
    let (brackets, operators) = bytes.first().map_or((0, 0), |&first| levels(b';', first));
    let (mut brackets, mut operators) = (usize::from(brackets), usize::from(operators));
    let chunks = bytes.chunks(CHUNK).zip(bytes.get(1..).unwrap_or_default().chunks(CHUNK));
    for (previous, chunk) in chunks {
        let each = previous.iter().zip(chunk).map(|(&previous, &byte)| levels(previous, byte));
        let sums = each.fold((0, 0), |sums: (u8, u8), it| (sums.0 + it.0, sums.1 + it.1));
        brackets += usize::from(sums.0);
        operators += usize::from(sums.1);
    }
    let for_brackets = brackets.saturating_mul(STACK_PER_BRACKET);
    Ok(operators.saturating_mul(STACK_PER_OPERATOR).saturating_add(for_brackets))
}

/// Whether a byte may open a level as a bracket does, and whether as an operator does.
#[inline(always)]
fn levels(previous: u8, byte: u8) -> (u8, u8) {
    // This may be any Unicode space.
    let is_space = (byte <= b' ') | (byte >= 0x80);
    // What follows `=`, `?` or `yield` is a whole expression, as what is in a bracket is.
    let is_bracket = opens(byte)
        | (byte == b'=')
        | (byte == b'?')
        | (is_space | (byte == b'*')) & (previous == b'd');
    let is_in_name = (byte | 0x20).is_ascii_lowercase()
        | byte.is_ascii_digit()
        | (byte == b'_')
        | (byte == b'$');
    // Space opens a level only after a keyword, such as `new`.
    let is_flat = is_in_name
        | closes(byte)
        | (byte == b',')
        | (byte == b';')
        | is_space & !previous.is_ascii_lowercase();
    (is_bracket.into(), (!is_bracket & !is_flat).into())
}

fn is_too_deep(bytes: &[u8]) -> bool {
    let mut depth = 0_usize;
    let passes_limit_in = |chunk: &[u8]| {
        let count = |test: fn(u8) -> bool| {
            usize::from(chunk.iter().map(|&byte| u8::from(test(byte))).sum::<u8>())
        };
        let (before, most) = (depth, depth + count(opens));
        depth = most.saturating_sub(count(closes));
        let step = |depth: usize, &byte: &u8| {
            let next = (depth + usize::from(opens(byte))).saturating_sub(closes(byte).into());
            (next <= SCRIPT_DEPTH).then_some(next)
        };
        most > SCRIPT_DEPTH && chunk.iter().try_fold(before, step).is_none()
    };
    bytes.chunks(CHUNK).any(passes_limit_in)
}

/// `[` is `{` but for one bit.
#[inline(always)]
fn opens(byte: u8) -> bool {
    (byte == b'(') | (byte | 0x20 == b'{')
}

#[inline(always)]
fn closes(byte: u8) -> bool {
    (byte == b')') | (byte | 0x20 == b'}')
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
