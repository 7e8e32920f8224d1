//! The links of Markdown, with the additions of MyST, MDX and template languages.

use std::ops::Range;

use memchr::memchr2_iter;
use pulldown_cmark::{CodeBlockKind, Event, LinkType, Parser, Tag, TagEnd};

use super::dialects::{OPTIONS, commonmark, read_directive};
use super::language::Language;
use super::scan::{REACH, Scan};

/// What starts and what ends a passage that has no links.
const COMMENTS: [(&str, &str); 3] =
    [("<!--", "-->"), ("{/*", "*/}"), ("{{< highlight", "/highlight")];

struct Link {
    target: String,
    /// Where the target starts, if that is in a definition.
    defined_at: Option<usize>,
    /// Between the brackets.
    label: Range<usize>,
    end: usize,
    is_embedded: bool,
}

pub(super) fn read(scan: &mut Scan<'_>, language: Language) {
    let text = commonmark(scan, language);
    let (links, code_spans) = parse(scan, &text);
    // Code is out of the markup by now, and after this so are the comments.
    comments_and_shortcodes(scan);
    colon_fences(scan);
    for span in code_spans {
        role(scan, span);
    }
    for link in links {
        if scan.markup[link.label.start - 1] == b'[' && link.label.len() < REACH {
            add(scan, link);
        }
    }
}

/// Takes code and definitions out of the scan, and returns the links and the code spans.
fn parse(scan: &mut Scan<'_>, text: &str) -> (Vec<Link>, Vec<Range<usize>>) {
    let mut events = Parser::new_ext(text, OPTIONS).into_offset_iter();
    for (_, definition) in events.reference_definitions().iter() {
        scan.hide(definition.span.clone());
    }
    let (mut links, mut code_spans, mut open) = (Vec::new(), Vec::new(), Vec::new());
    // The parser gives no range for a label, which ends at the first bracket after its content.
    let mut content_end = 0;
    while let Some((event, range)) = events.next() {
        let is_embedded = matches!(event, Event::Start(Tag::Image { .. }));
        match event {
            Event::Start(
                Tag::Link { link_type, dest_url, id, .. }
                | Tag::Image { link_type, dest_url, id, .. },
            ) => {
                content_end = range.start + 1 + usize::from(is_embedded);
                let defined_at = events.reference_definitions().get(&id).map(|definition| {
                    let Range { start, end } = definition.span;
                    target_start(text, start + text[start..end].find("]:").unwrap_or(0))
                });
                let (target, label) = (dest_url.into_string(), content_end..content_end);
                // Autolinks are read with the bare URLs.
                let has_label = !matches!(link_type, LinkType::Autolink | LinkType::Email);
                let link = Link { target, defined_at, label, end: range.end, is_embedded };
                open.push(has_label.then_some(link));
                continue;
            }
            Event::End(TagEnd::Link | TagEnd::Image) => {
                links.extend(open.pop().flatten().and_then(|mut link| {
                    link.label.end = content_end + text.get(content_end..link.end)?.find(']')?;
                    Some(link)
                }));
            }
            Event::Start(Tag::CodeBlock(kind)) => {
                scan.quote(range.clone());
                if let CodeBlockKind::Fenced(_) = kind {
                    let head = text[range.clone()].find('\n').unwrap_or(range.len());
                    scan.hide(range.start..range.start + head);
                }
            }
            Event::Code(_) => {
                scan.quote(range.clone());
                code_spans.push(range.clone());
            }
            _ => {}
        }
        content_end = range.end;
    }
    (links, code_spans)
}

/// Where the target starts that follows the `](` or `]:` at `bracket`.
fn target_start(text: &str, bracket: usize) -> usize {
    let rest = text.get(bracket + 2..).unwrap_or_default();
    // A new line may repeat the marks of a quotation.
    let rest = rest.trim_start_matches([' ', '\t', '\r', '\n', '>']);
    text.len() - rest.strip_prefix('<').unwrap_or(rest).len()
}

fn add(scan: &mut Scan<'_>, link: Link) {
    let at = link.defined_at.unwrap_or_else(|| target_start(scan.text, link.label.end));
    let target = scan.text.get(at..at + link.target.len()).and_then(expanded);
    scan.hide(link.label.end..link.end);
    scan.respelled_link(target.unwrap_or(link.target), at, link.label, link.is_embedded);
}

/// A target less its template tag: the `x.md` of `{{< relref "x.md" >}}` or `{% link x.md %}`,
/// the `/x` of `{{ site.baseurl }}/x`.
fn expanded(written: &str) -> Option<String> {
    let (tag, rest) = written.strip_prefix('{')?.rsplit_once('}')?;
    let quoted = tag.split(['"', '\'', '`']).nth(1);
    let path = quoted.or_else(|| tag.strip_prefix('%')?.split_whitespace().nth(1));
    Some([path.unwrap_or_default(), rest].concat())
}

fn comments_and_shortcodes(scan: &mut Scan<'_>) {
    // One failed search for a comment's end answers all later ones.
    let mut comments = COMMENTS.to_vec();
    for at in memchr2_iter(b'<', b'{', scan.text.as_bytes()) {
        let opens = |mark: &str| scan.markup[at..].starts_with(mark.as_bytes());
        if let Some(index) = comments.iter().position(|(open, _)| opens(open)) {
            let (_, close) = comments[index];
            match scan.text[at..].find(close) {
                Some(length) => scan.hide(at..at + length + close.len()),
                None => drop(comments.remove(index)),
            }
        } else if opens("{{< figure") {
            figure(scan, at);
        }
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

/// The `:::` lines of MyST, Docusaurus and VitePress.
fn colon_fences(scan: &mut Scan<'_>) {
    for line in scan.text.lines().map(|line| line.trim_start_matches([' ', '\t', '>'])) {
        let range = scan.range_of(line);
        if scan.markup[range.clone()].starts_with(b":::") {
            read_directive(scan, line);
            scan.hide(range);
        }
    }
}

/// Reads the MyST role, if it is one, whose content is this code span.
fn role(scan: &mut Scan<'_>, span: Range<usize>) {
    if !scan.markup[..span.start].ends_with(b"}") {
        return;
    }
    let before = &scan.text[..span.start - 1];
    let outside = before.trim_end_matches(|c: char| c.is_ascii_lowercase() || c == ':');
    if outside.ends_with('{') {
        let name = &before[outside.len()..];
        scan.hide(scan.range_of(name));
        scan.role(name, scan.text[span].trim_matches('`'));
    }
}
