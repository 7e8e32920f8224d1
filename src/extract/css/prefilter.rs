//! Finds the rules of a style sheet that can hold no link, so that the parser can skip them.
//!
//! Only brackets, strings, comments and escapes decide where a rule ends, and only a few functions
//! take a URL. In `a{color:rgb(0,0,0)} b{background:url(i.png)}` the parser starts after the
//! first `}`. Anything unusual is left to the parser.
//!
//! Without this, a check of 11 MB of real style sheets takes eight times the instructions.

use fearless_simd::{Level, Simd, dispatch};
use memchr::{memchr3, memmem};

use crate::extract::vector::DenseSearch;

/// Deeper blocks are the parser's to read, or to refuse.
const MOST_DEPTH: usize = 32;

/// What a search from the start of a top-level rule has found.
pub(super) struct Skip {
    /// The end of the last whole rule before `stop`, or the start if there is none.
    pub end: usize,
    /// The first place that needs the parser, or the end of the text.
    pub stop: usize,
}

/// `functions` are the names of those that take a URL.
pub(super) fn skip_rules(bytes: &[u8], start: usize, functions: &[&str]) -> Skip {
    let mut end = start;
    let stop = dispatch!(Level::new(), simd => search(simd, bytes, &mut end, functions));
    Skip { end, stop: stop.unwrap_or(bytes.len()) }
}

#[inline(always)]
fn search<S: Simd>(simd: S, bytes: &[u8], end: &mut usize, functions: &[&str]) -> Option<usize> {
    let mut closers = [0; MOST_DEPTH];
    let mut depth = 0;
    let mut last_escape = None;
    let mut next = *end;
    let mut marks = DenseSearch::default();
    loop {
        let at = marks.next(simd, bytes, next, *b"{}()[]\"'/\\")?;
        next = at + 1;
        match bytes[at] {
            b'(' if may_take_url(bytes, at, last_escape, functions) => return Some(at),
            opener @ (b'{' | b'(' | b'[') if depth < MOST_DEPTH => {
                closers[depth] = if opener == b'(' { b')' } else { opener + 2 };
                depth += 1;
            }
            closer @ (b'}' | b')' | b']') if depth > 0 && closers[depth - 1] == closer => {
                depth -= 1;
                if depth == 0 && closer == b'}' {
                    *end = next;
                }
            }
            quote @ (b'"' | b'\'') => match end_of_string(bytes, next, quote) {
                Some(after) => next = after,
                None => return Some(at),
            },
            b'/' if bytes.get(next) == Some(&b'*') => {
                next += 1 + memmem::find(&bytes[next + 1..], b"*/")? + 2;
            }
            b'/' => {}
            b'\\' => {
                last_escape = Some(at);
                next += 1;
            }
            _ => return Some(at),
        }
    }
}

/// Whether the name before the `(` at `at` ends like one of `functions`, or has an escape.
#[inline(always)]
fn may_take_url(bytes: &[u8], at: usize, last_escape: Option<usize>, functions: &[&str]) -> bool {
    /// No name of such a function is as long as this, even with an escape at its start.
    const LONGEST_NAME: usize = 32;
    let is_in_name =
        |byte: &u8| byte.is_ascii_alphanumeric() || byte.is_ascii_whitespace() || *byte == b'-';
    let ends_in = |name: &&str| {
        at.checked_sub(name.len())
            .is_some_and(|it| bytes[it..at].eq_ignore_ascii_case(name.as_bytes()))
    };
    functions.iter().any(ends_in)
        || last_escape.is_some_and(|escape| {
            at - escape < LONGEST_NAME && bytes[escape + 1..at].iter().all(is_in_name)
        })
}

/// The place after the closing quote, unless a line break or the end of the text comes first.
fn end_of_string(bytes: &[u8], mut at: usize, quote: u8) -> Option<usize> {
    let start = at;
    loop {
        at += memchr::memchr2(quote, b'\\', bytes.get(at..)?)?;
        if bytes[at] == quote {
            return memchr3(b'\n', b'\r', b'\x0c', &bytes[start..at]).is_none().then_some(at + 1);
        }
        at += 2;
    }
}

#[cfg(test)]
mod tests {
    use crate::extract::{Format, Source, Wanted, extract};
    use crate::shortcuts::{Shortcut, Switch};

    #[test]
    fn skipping_rules_changes_no_link() {
        const PARTS: &[&str] = &[
            "a{b:c}",
            "a{b:c}",
            "a{b:c}",
            "p{q:rgb(0)}",
            "p{q:url(x)}",
            "p{q:URL( 'y' )}",
            "{",
            "}",
            "}",
            "(",
            ")",
            "[",
            "]",
            "\"",
            "'",
            "\\",
            "/*",
            "*/",
            "/",
            "\n",
            "\r",
            ";",
            "url(",
            "u\\72 l(z)",
            "\\75rl(",
            "\\url('w')",
            "src('s')",
            "image-set('i' 1x)",
            "@import 'm';",
            "@font-face",
            "@media x",
            "--v:",
            "é",
            "\\41\n",
        ];
        let mut random = fastrand::Rng::with_seed(1);
        let mut sheet =
            || (0..random.usize(..16)).map(|_| PARTS[random.usize(..PARTS.len())]).collect();
        let sheets: Vec<String> = (0..20_000).map(|_| sheet()).collect();
        let read_all = || {
            let read = |sheet: &String| {
                let source = Source::decode(sheet.as_bytes(), Format::Css);
                format!("{:?}", extract(&source, Wanted::default()))
            };
            sheets.iter().map(read).collect::<Vec<_>>()
        };
        let on = Switch::on(1);
        let (with, without) = (on.run(read_all), Switch::off().run(read_all));
        for ((with, without), sheet) in with.iter().zip(&without).zip(&sheets) {
            assert_eq!(with, without, "in {sheet:?}");
        }
        assert!(on.fired(Shortcut::CssRules) > 1_000);
    }
}
