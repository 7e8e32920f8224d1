//! The links of reStructuredText, with the roles of Sphinx.

use std::ops::Range;

use hashbrown::HashMap;

use super::scan::{Scan, is_literal_directive, labelled};

/// The place of each named target.
#[derive(Default)]
struct Definitions(HashMap<String, Range<usize>>);

impl Definitions {
    /// The first definition of a name holds.
    fn add(&mut self, name: &str, target: Range<usize>) {
        self.0.entry(folded(name)).or_insert(target);
    }

    fn get(&self, name: &str) -> Option<Range<usize>> {
        self.0.get(&folded(name)).cloned()
    }
}

pub(super) fn read(scan: &mut Scan<'_>) {
    let mut definitions = Definitions::default();
    blocks(scan, &mut definitions);
    let mut at = 0;
    while let Some(&byte) = scan.markup.get(at) {
        let end = match byte {
            b'\\' => Some(at + 2),
            b'`' => backquoted(scan, &mut definitions, at),
            b'_' => named_reference(scan, &definitions, at),
            _ => None,
        };
        at = end.unwrap_or(at + 1);
    }
}

/// Takes out literal blocks, comments, definitions and the heads of directives.
fn blocks(scan: &mut Scan<'_>, definitions: &mut Definitions) {
    // Lines that are indented deeper than this are no markup.
    let mut literal_below = None;
    for line in scan.text.lines().filter(|line| !line.trim().is_empty()) {
        let (range, content, depth) = (scan.range_of(line), line.trim(), indentation(line));
        if literal_below.is_some_and(|outer| depth > outer) {
            scan.quote(range);
            continue;
        }
        literal_below = None;
        if let Some(target) = content.strip_prefix(":target:") {
            scan.link(scan.range_of(target.trim()), range.start..range.start, false);
            scan.hide(range);
        } else if let Some(explicit) =
            content.strip_prefix(".. ").or((content == "..").then_some(""))
        {
            if let Some(definition) = explicit.strip_prefix('_') {
                if let Some((name, target)) = definition.split_once(": ") {
                    definitions.add(name.trim_matches('`'), scan.range_of(target.trim()));
                }
                scan.hide(range);
            } else if let Some((head, argument)) = explicit.split_once("::") {
                // A substitution's name may come first.
                let name = head.split_whitespace().last().unwrap_or_default();
                scan.directive(name, argument);
                scan.hide(range.start..scan.range_of(argument).start);
                literal_below = is_literal_directive(name).then_some(depth);
            } else if !explicit.starts_with('[') {
                scan.hide(range);
                literal_below = Some(depth);
            }
        } else if content.ends_with("::") {
            let text =
                content.trim_start_matches(|c: char| c.is_ascii_digit() || "-*+#. ".contains(c));
            literal_below = Some(depth + content.len() - text.len());
        }
    }
}

/// Reads the literal, role or link whose backquote is at `start`, and returns its end.
fn backquoted(scan: &mut Scan<'_>, definitions: &mut Definitions, start: usize) -> Option<usize> {
    let near = scan.ahead(start + 1);
    if let Some(literal) = near.strip_prefix('`') {
        let end = start + literal.find("``")? + 4;
        scan.quote(start..end);
        return Some(end);
    }
    let (content, after) = near.split_once('`')?;
    let whole = scan.range_of(content);
    if let Some(before) = scan.text[..start].strip_suffix(':') {
        let name = &before[before.trim_end_matches(|c: char| c.is_ascii_lowercase()).len()..];
        scan.hide(scan.range_of(name));
        scan.role(name, content);
    } else if let Some((label, target)) = labelled(content).filter(|_| after.starts_with('_')) {
        let alias = target.strip_suffix('_').and_then(|name| definitions.get(name));
        let target = alias.unwrap_or(scan.range_of(target));
        definitions.add(label, target.clone());
        scan.hide(scan.range_of(label).end..whole.end);
        scan.link(target, scan.range_of(label), false);
    } else if let Some(target) = definitions.get(content).filter(|_| after.starts_with('_')) {
        scan.link(target, whole.clone(), false);
    }
    scan.quote(whole.clone());
    Some(whole.end + 1)
}

/// Reads the `name_` whose underscore is at `end`.
fn named_reference(scan: &mut Scan<'_>, definitions: &Definitions, end: usize) -> Option<usize> {
    if scan.text[end + 1..].starts_with(char::is_alphanumeric) {
        return None;
    }
    let before = &scan.text[scan.text.ceil_char_boundary(end.saturating_sub(100))..end];
    let start = before.trim_end_matches(|c: char| c.is_alphanumeric() || "-_.".contains(c)).len();
    let name = &before[start..];
    scan.link(definitions.get(name)?, scan.range_of(name), false);
    Some(end + 1)
}

fn indentation(line: &str) -> usize {
    let blanks = line.bytes().take_while(|byte| matches!(byte, b' ' | b'\t'));
    blanks.map(|byte| if byte == b' ' { 1 } else { 4 }).sum()
}

fn folded(name: &str) -> String {
    name.split_whitespace().collect::<Vec<_>>().join(" ").to_lowercase()
}
