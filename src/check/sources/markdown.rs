//! The links of Markdown, with the additions of MyST, MDX and template languages.

use super::files::Language;
use super::scan::{REACH, Scan, indentation, is_literal_directive};

/// The YAML or TOML at the top of a file, with its fences.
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

pub(super) fn read(scan: &mut Scan<'_>, language: Language) {
    let start = front_matter(scan.text).len();
    scan.hide(0..start);
    blocks(scan, start, language);
    inlines(scan);
}

/// Takes out code blocks and definitions.
fn blocks(scan: &mut Scan<'_>, start: usize, language: Language) {
    // The fence that opened the present code block.
    let mut open_fence: Option<&str> = None;
    let mut directive_fences: Vec<&str> = Vec::new();
    // Whether indentation would make code here, and whether it continues a list or the like.
    let (mut may_be_code, mut in_container) = (true, language == Language::Mdx);
    for line in scan.text[start..].lines() {
        let range = scan.range_of(line);
        let content = line.trim_start_matches([' ', '\t', '>']).trim_end();
        let fence = fence(content);
        let closes =
            |open: &str| fence.is_some_and(|(run, info)| run.starts_with(open) && info.is_empty());
        if let Some(open) = open_fence {
            scan.quote(range);
            open_fence = Some(open).filter(|open| !closes(open));
        } else if content.is_empty() {
            may_be_code = true;
        } else if indentation(line) >= 4 && may_be_code && !in_container {
            scan.quote(range);
        } else {
            may_be_code = content.starts_with('#');
            if indentation(line) < 2 && language != Language::Mdx {
                in_container = opens_container(content);
            }
            if let Some((run, info)) = fence {
                match info.strip_prefix('{').and_then(|info| info.split_once('}')) {
                    _ if directive_fences.pop_if(|open| closes(open)).is_some() => {}
                    Some((name, argument)) if is_markup_directive(name) => {
                        scan.directive(name, argument);
                        directive_fences.push(run);
                    }
                    _ if run.starts_with(':') => {}
                    _ => open_fence = Some(run),
                }
                scan.hide(range);
            } else if let Some((name, target)) = definition(content) {
                scan.define(name, scan.range_of(target));
                scan.hide(range);
            }
        }
    }
}

/// A fence's run of marks, and the text after it. It may open a list item.
fn fence(content: &str) -> Option<(&str, &str)> {
    let content = content.trim_start_matches(|c: char| c.is_ascii_digit() || "-*+.) ".contains(c));
    let mark = content.chars().next().filter(|mark| "`~:".contains(*mark))?;
    let (run, info) = content.split_at(content.len() - content.trim_start_matches(mark).len());
    (run.len() >= 3 && !(mark == '`' && info.contains('`'))).then_some((run, info.trim()))
}

fn is_markup_directive(name: &str) -> bool {
    let is_word = name.bytes().all(|byte| byte.is_ascii_lowercase() || b"-:".contains(&byte));
    is_word && !is_literal_directive(name) && name != "eval-rst"
}

/// A list item, an admonition, a tab, a definition, a footnote, an element or a shortcode.
fn opens_container(content: &str) -> bool {
    let after_number = content.trim_start_matches(|c: char| c.is_ascii_digit());
    ["- ", "* ", "+ ", ". ", ") ", "!!!", "???", "=== ", ":", "[^", "<", "{"]
        .iter()
        .any(|mark| after_number.starts_with(mark))
}

/// The parts of `[name]: target "title"`.
fn definition(content: &str) -> Option<(&str, &str)> {
    let (name, rest) = content.strip_prefix('[')?.split_once("]:")?;
    let is_name = !name.starts_with('^') && !name.contains(['[', ']']);
    Some((name, destination(rest)?)).filter(|(_, target)| is_name && !target.is_empty())
}

/// The target at the start of `text`, up to a title or to the `)` that ends the link.
fn destination(text: &str) -> Option<&str> {
    let text = text.trim_start();
    if let Some(bracketed) = text.strip_prefix('<') {
        return Some(bracketed.split_once('>')?.0);
    }
    let (mut parentheses, mut braces) = (0, 0);
    let end = text.bytes().position(|byte| {
        parentheses += i32::from(byte == b'(') - i32::from(byte == b')');
        braces += i32::from(byte == b'{') - i32::from(byte == b'}');
        !(0..8).contains(&parentheses) || byte.is_ascii_whitespace() && braces <= 0
    });
    Some(&text[..end.unwrap_or(text.len())])
}

fn inlines(scan: &mut Scan<'_>) {
    let mut brackets = Vec::new();
    // One failed search for a comment's end answers all later ones.
    let mut unclosed = Vec::new();
    let mut at = 0;
    while let Some(&byte) = scan.markup.get(at) {
        let rest = &scan.markup[at..];
        at = match byte {
            b'\\' => at + 2,
            b'`' => code_span(scan, at),
            b'[' => {
                brackets.push(at);
                at + 1
            }
            b']' => brackets.pop().and_then(|open| link(scan, open, at)).unwrap_or(at + 1),
            b'<' | b'{' => {
                let comments = [("<!--", "-->"), ("{/*", "*/}"), ("{{< highlight", "/highlight")];
                let comment =
                    comments.into_iter().find(|(open, _)| rest.starts_with(open.as_bytes()));
                if let Some((open, close)) = comment.filter(|(open, _)| !unclosed.contains(open)) {
                    match scan.text[at..].find(close) {
                        Some(length) => scan.hide(at..at + length + close.len()),
                        None => unclosed.push(open),
                    }
                } else if rest.starts_with(b"{{< figure") {
                    figure(scan, at);
                }
                at + 1
            }
            _ => at + 1,
        };
    }
}

/// Hugo's shortcode for an image.
fn figure(scan: &mut Scan<'_>, start: usize) -> Option<()> {
    let (shortcode, _) = scan.ahead(start).split_once("}}")?;
    let (target, _) = shortcode.split_once(" src=\"")?.1.split_once('"')?;
    scan.link(scan.range_of(target), start..start, true);
    scan.hide(scan.range_of(shortcode));
    Some(())
}

/// Reads the code span or MyST role whose backticks begin at `start`, and returns its end.
fn code_span(scan: &mut Scan<'_>, start: usize) -> usize {
    let ticks = scan.markup[start..].iter().take_while(|&&byte| byte == b'`').count();
    let (near, mut length) = (scan.ahead(start + ticks), 0);
    let is_closed = near.as_bytes().chunk_by(|a, b| a == b).any(|run| {
        length += run.len();
        run[0] == b'`' && run.len() == ticks
    });
    if !is_closed {
        return start + ticks;
    }
    let (content, end) = (&near[..length - ticks], start + ticks + length);
    let role = scan.text[..start].strip_suffix('}').and_then(|before| {
        let outside = before.trim_end_matches(|c: char| c.is_ascii_lowercase() || c == ':');
        outside.ends_with('{').then(|| &before[outside.len()..])
    });
    if let Some(name) = role {
        scan.hide(scan.range_of(name));
    }
    if !role.is_some_and(|name| scan.role(name, content)) {
        scan.quote(start..end);
    }
    end
}

/// Reads the link, if it is one, whose label has these brackets, and returns its end.
fn link(scan: &mut Scan<'_>, open: usize, close: usize) -> Option<usize> {
    let label = Some(open + 1..close).filter(|label| label.len() < REACH)?;
    let is_embedded = scan.text[..open].ends_with('!');
    let (target, end) = match scan.text.as_bytes().get(close + 1) {
        Some(b'(') => {
            let near = scan.ahead(close + 2);
            let target = scan.range_of(destination(near)?);
            let title = scan.text.get(target.end..scan.range_of(near).end)?;
            let end = target.end + title.find(')')? + 1;
            (target, end)
        }
        Some(b'[') => {
            let (name, _) = scan.ahead(close + 2).split_once(']')?;
            let end = scan.range_of(name).end + 1;
            (scan.definition(if name.is_empty() { &scan.text[label.clone()] } else { name })?, end)
        }
        _ => (scan.definition(&scan.text[label.clone()])?, close + 1),
    };
    scan.hide(close..end);
    scan.respelled_link(expanded(&scan.text[target.clone()]), target.start, label, is_embedded);
    Some(end)
}

/// A target less its template tag: the `x.md` of `{{< relref "x.md" >}}` or `{% link x.md %}`,
/// the `/x` of `{{ site.baseurl }}/x`.
fn expanded(written: &str) -> String {
    let Some((tag, rest)) = written.strip_prefix('{').and_then(|tag| tag.rsplit_once('}')) else {
        return htmlize::unescape(written).into_owned();
    };
    let quoted = tag.split(['"', '\'', '`']).nth(1);
    let path = quoted.or_else(|| tag.strip_prefix('%')?.split_whitespace().nth(1));
    [path.unwrap_or_default(), rest].concat()
}
