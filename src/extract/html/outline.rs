//! What a reader sees of a page: its title, the anchors of its headings, and its text.

use std::borrow::Cow;
use std::ops::Range;

use memchr::memchr;

use super::tokenizer::{self, TagToken, Token};
use crate::extract::markup::{Attr, Tag, Value};
use crate::extract::syntax::Layer;
use crate::extract::unescape::{Escaped, Piece};

/// The content of a page, without its menus and footers.
///
/// It is read from tags alone, with no tree, so it serves to compare pages and not to check links.
#[derive(Default)]
pub(crate) struct Outline<'a> {
    source: &'a str,
    title: Option<Range<usize>>,
    /// The anchors that lead to a heading: its own, those in it or just before it, and that of the
    /// section that it opens.
    pub heading_anchors: Vec<Cow<'a, str>>,
    runs: Vec<Range<usize>>,
}

impl<'a> Outline<'a> {
    pub fn of(source: &'a str) -> Self {
        let mut reader =
            Reader { outline: Self { source, ..Self::default() }, ..Reader::default() };
        let bytes = source.as_bytes();
        let mut at = 0;
        while let Some(length) = memchr(b'<', &bytes[at..]) {
            let start = at + length;
            reader.text(at..start);
            let mut attributes = Attributes::default();
            let token;
            (token, at) = tokenizer::token(bytes, start, false, |attr, name, value| {
                attributes.add(attr, name, value, source);
            });
            match token {
                Token::Start(tag) if !tag.is_self_closing || tag.tag == Tag::A => {
                    let end = tokenizer::raw_text_end(bytes, at, tag.tag).unwrap_or(at);
                    if tag.tag == Tag::Title && reader.svg_depth == 0 {
                        reader.outline.title.get_or_insert(at..end);
                    }
                    reader.start(tag, &attributes);
                    at = end;
                }
                Token::End(tag) => reader.end(tag.tag),
                _ => {}
            }
        }
        reader.text(at..bytes.len());
        reader.outline
    }

    /// The title, with single spaces between its words. It is empty if the page has none.
    pub fn title(&self) -> String {
        let title = self.read(self.title.clone().unwrap_or_default());
        title.split_ascii_whitespace().collect::<Vec<_>>().join(" ")
    }

    /// The runs of text between tags: those of the `main` element, if the page has one.
    pub fn text(&self) -> impl Iterator<Item = Cow<'a, str>> {
        self.runs.iter().map(|run| self.read(run.clone()))
    }

    fn read(&self, range: Range<usize>) -> Cow<'a, str> {
        unescape(self.source, Piece::new(range, Layer::HtmlText))
    }
}

fn unescape(text: &str, piece: Piece) -> Cow<'_, str> {
    Escaped { text, entities: None }.read(&[piece])
}

#[derive(Default)]
struct Attributes {
    id: Option<Value>,
    name: Option<Value>,
    /// Generators that predate the `section` element give a `div` such a class.
    has_section_class: bool,
    has_main_role: bool,
}

impl Attributes {
    fn add(&mut self, attr: Attr, name: &[u8], value: Value, source: &str) {
        let written = || &source[value.span.range()];
        if attr == Attr::Id {
            self.id.get_or_insert(value);
        } else if attr == Attr::Name {
            self.name.get_or_insert(value);
        } else if name.eq_ignore_ascii_case(b"class") {
            self.has_section_class = written().starts_with("sect");
        } else if name.eq_ignore_ascii_case(b"role") {
            self.has_main_role = written() == "main";
        }
    }
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Main {
    #[default]
    NotSeen,
    Open,
    Closed,
}

#[derive(Default)]
struct Reader<'a> {
    outline: Outline<'a>,
    /// The anchors that are a heading's if one comes before any text or other element.
    waiting: Vec<Value>,
    is_in_heading: bool,
    main: Main,
    /// The number of open `nav`, `aside` and `footer` elements.
    furniture_depth: usize,
    svg_depth: usize,
}

impl Reader<'_> {
    fn text(&mut self, range: Range<usize>) {
        if self.outline.source.as_bytes()[range.clone()].trim_ascii_start().is_empty() {
            return;
        }
        self.waiting.clear();
        if self.furniture_depth == 0 && self.main != Main::Closed {
            self.outline.runs.push(range);
        }
    }

    fn start(&mut self, TagToken { tag, .. }: TagToken, attributes: &Attributes) {
        if (tag == Tag::Main || attributes.has_main_role) && self.main == Main::NotSeen {
            self.main = Main::Open;
            self.furniture_depth = 0;
            self.outline.runs.clear();
        }
        self.furniture_depth += usize::from(is_furniture(tag));
        self.svg_depth += usize::from(tag == Tag::Svg);
        self.is_in_heading |= is_heading(tag);
        match tag {
            Tag::A => self.waiting.extend(attributes.id.into_iter().chain(attributes.name)),
            Tag::Section | Tag::Span => self.waiting.extend(attributes.id),
            Tag::Div if attributes.has_section_class => self.waiting.extend(attributes.id),
            _ if is_heading(tag) => self.waiting.extend(attributes.id),
            Tag::Div | Tag::Header => {}
            _ => self.waiting.clear(),
        }
        if self.is_in_heading && self.furniture_depth == 0 {
            let source = self.outline.source;
            let anchors = self.waiting.drain(..).map(|value| unescape(source, value.piece()));
            self.outline.heading_anchors.extend(anchors);
        }
    }

    fn end(&mut self, tag: Tag) {
        match tag {
            Tag::Main if self.main == Main::Open => self.main = Main::Closed,
            Tag::Svg => self.svg_depth = self.svg_depth.saturating_sub(1),
            Tag::Section | Tag::Div => self.waiting.clear(),
            _ if is_heading(tag) => self.is_in_heading = false,
            _ if is_furniture(tag) => self.furniture_depth = self.furniture_depth.saturating_sub(1),
            _ => {}
        }
    }
}

fn is_heading(tag: Tag) -> bool {
    matches!(tag, Tag::H1 | Tag::H2 | Tag::H3 | Tag::H4 | Tag::H5 | Tag::H6)
}

fn is_furniture(tag: Tag) -> bool {
    matches!(tag, Tag::Nav | Tag::Aside | Tag::Footer)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_heading_has_the_anchors_that_generators_give_it() {
        let page = "<div id=page><nav><h2 id=toc>Contents</h2></nav><h1 id=own>A</h1>\
            <section id=section><span id=label></span>\n<h2><a name=inner></a>B</h2></section>\
            <div class=sect2 id=docbook><div><h3>C</h3></div></div>\
            <span id=line>code</span><a name=a&amp;b></a><h2>D</h2><p id=text><h2>E</h2>";
        let expected = ["own", "section", "label", "inner", "docbook", "a&b"];
        assert_eq!(Outline::of(page).heading_anchors, expected);
    }

    #[test]
    fn the_text_is_that_of_the_main_element() {
        let page = "<title> A &amp;\n B </title>Menu<main><svg><title>Icon</title></svg>\
            <script>code</script>One<aside>Aside</aside><p>&lt;Two</main>Footer";
        let outline = Outline::of(page);
        assert_eq!(outline.title(), "A & B");
        assert_eq!(outline.text().collect::<Vec<_>>(), ["One", "<Two"]);
    }
}
