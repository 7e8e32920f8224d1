//! Turns what generators add to Markdown into CommonMark that has the same links.
//!
//! Bytes are only overwritten, so an offset in the result is one in the source.

use std::ops::Range;

use bstr::ByteSlice;
use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag};

use super::language::Language;
use super::scan::{Scan, is_literal_directive};

pub(super) const OPTIONS: Options = Options::ENABLE_TABLES.union(Options::ENABLE_FOOTNOTES);
/// Each level of blocks that look like code, and are not, costs a pass of the parser.
const DEEPEST_NESTING: usize = 8;

/// The YAML or TOML at the top of a file, with its fences. The parser's own option would miss one
/// that starts with a blank line, and find more between a page's rules.
pub(super) fn front_matter(text: &str) -> &str {
    let mut lines = text.split_inclusive('\n');
    let first = lines.next().unwrap_or_default();
    if !matches!(first.trim_end(), "---" | "+++") {
        return "";
    }
    let mut end = first.len();
    let is_closed = lines.any(|line| {
        end += line.len();
        line.trim_end() == first.trim_end()
    });
    if is_closed { &text[..end] } else { "" }
}

/// The scan's text as CommonMark. Front matter and the heads of MyST's directives are taken out of
/// the scan.
pub(super) fn commonmark(scan: &mut Scan<'_>, language: Language) -> String {
    let (start, mut bytes) = (front_matter(scan.text).len(), scan.text.as_bytes().to_vec());
    scan.hide(0..start);
    bytes[..start].fill(b'\n');
    for line in bytes.split_mut(|&byte| byte == b'\n') {
        join_template_tags(line);
        respell_container(line, language);
    }
    for _ in 0..DEEPEST_NESTING {
        let text = bytes.to_str_lossy().into_owned();
        for (event, range) in Parser::new_ext(&text, OPTIONS).into_offset_iter() {
            match event {
                Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(_))) => {
                    open_directive(scan, &mut bytes, range);
                }
                Event::Start(Tag::CodeBlock(_)) if language == Language::Mdx => {
                    open_indented(&mut bytes, range.start);
                }
                _ => {}
            }
        }
        if bytes == text.as_bytes() {
            return text;
        }
    }
    bytes.to_str_lossy().into_owned()
}

/// Fills the spaces in tags of Hugo and Liquid, which would end a link's target.
fn join_template_tags(line: &mut [u8]) {
    let mut open = None;
    for at in 1..line.len() {
        match &line[at - 1..=at] {
            b"{{" | b"{%" => open = Some(at),
            b"}}" | b"%}" => {
                let tag = &mut line[open.take().unwrap_or(at)..at];
                tag.iter_mut().filter(|byte| **byte == b' ').for_each(|byte| *byte = b'%');
            }
            _ => {}
        }
    }
}

/// Makes a list item of a line whose indented sequel is Markdown, and a heading of one whose
/// sequel starts afresh.
fn respell_container(line: &mut [u8], language: Language) {
    let depth = line.iter().take_while(|byte| matches!(byte, b' ' | b'\t')).count();
    let (indentation, content) = line.split_at_mut(depth);
    if language == Language::Mdx {
        indentation.fill(b' ');
    }
    let mark: &[u8] = match &*content {
        // The admonitions and tabs of MkDocs.
        [b'!', b'!', b'!', b' ', _, ..]
        | [b'?', b'?', b'?', b' ' | b'+', _, ..]
        | [b'=', b'=', b'=', b' ' | b'+' | b'!', b' ' | b'"', ..] => b"-   x",
        // A definition, in a list of terms.
        [b':', b' ' | b'\t', ..] => b"-",
        [b':', b':', b':', ..] => b"# ",
        [b'<', b'/' | b'A'..=b'Z' | b'a'..=b'z', ..]
            if language == Language::Mdx || content.contains_str(" markdown") =>
        {
            b"# "
        }
        _ => b"",
    };
    // Half a character would be no text.
    if content.get(..mark.len()).is_some_and(<[u8]>::is_ascii) {
        content[..mark.len()].copy_from_slice(mark);
    }
}

/// Makes rules of the fences of a MyST directive that holds Markdown.
fn open_directive(scan: &mut Scan<'_>, bytes: &mut [u8], block: Range<usize>) {
    let text = scan.text[block].trim_end();
    let head = text.lines().next().unwrap_or_default();
    if read_directive(scan, head) {
        let foot = &text[text.trim_end_matches(['`', '~']).len()..];
        for fence in [head, foot].into_iter().filter(|fence| fence.len() >= 3) {
            bytes[scan.range_of(fence)].fill(b'*');
        }
    }
}

/// Takes a fence's first line out of the scan, if it is that of a directive that holds Markdown.
pub(super) fn read_directive(scan: &mut Scan<'_>, head: &str) -> bool {
    let info = head.trim_start_matches(['`', '~', ':', ' ']);
    let directive = info.strip_prefix('{').and_then(|info| info.split_once('}'));
    let Some((name, argument)) = directive.filter(|(name, _)| holds_markdown(name)) else {
        return false;
    };
    scan.directive(name, argument);
    scan.hide(scan.range_of(head));
    true
}

fn holds_markdown(directive: &str) -> bool {
    let is_word = directive.bytes().all(|byte| byte.is_ascii_lowercase() || b"-:".contains(&byte));
    is_word && !is_literal_directive(directive) && directive != "eval-rst"
}

/// Makes nested list items of the indentation around `start`, as MDX has no indented code.
fn open_indented(bytes: &mut [u8], start: usize) {
    let indentation = bytes[start.saturating_sub(4)..].chunks_exact_mut(2);
    indentation.take_while(|pair| *pair == b"  ").for_each(|pair| pair[0] = b'-');
}
