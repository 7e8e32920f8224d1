//! The text, `alt` and `rel` of a link's element.
//!
//! Only lists need them, so they are looked up from the link's place afterwards, and extraction
//! pays nothing.

use std::borrow::Cow;
use std::ops::Range;

use memchr::{memchr, memrchr, memrchr_iter};

use super::tokenizer::{self, Token};
use crate::bytes;
use crate::extract::link::Link;
use crate::extract::markup::{Attr, Tag, Value};
use crate::extract::syntax::Layer;
use crate::extract::unescape::{Escaped, Piece};

/// Longer texts are cut. An `a` that is never closed holds the rest of its page.
const TEXT_BYTES: usize = 1024;

/// What a link's element says about it.
#[derive(Clone, Default)]
pub(crate) struct Label {
    pub text: Option<String>,
    pub rel: Option<String>,
}

/// Finds the labels of one document's links, which must be asked for in order.
pub(crate) struct Labels<'a> {
    text: &'a str,
    search: Search,
    escaped: Option<EscapedMarkup>,
}

/// The markup in a `srcdoc` or a feed's entry that the last link stood in.
struct EscapedMarkup {
    /// What is left of it in the document, from that link on.
    rest: Range<usize>,
    text: String,
    /// Where the rest begins in the unescaped text.
    offset: usize,
    search: Search,
}

/// How far the search for start tags has come in one text.
#[derive(Default)]
struct Search {
    /// The end of the last tag that was found. No later one begins before this.
    passed: usize,
    last: Label,
    /// The bytes that were read from a `<` that turned out to stand in an attribute.
    wasted: usize,
}

impl<'a> Labels<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { text, search: Search::default(), escaped: None }
    }

    pub fn of(&mut self, link: &Link<'_>) -> Label {
        let can_have_label =
            matches!(link.holder.element, Some("a" | "area" | "form" | "img" | "input" | "link"));
        let mut layers = link.syntax.layers();
        if !can_have_label || link.holder.attribute == Some("style") || !layers.any(is_attribute) {
            return Label::default();
        }
        let at = link.span.start as usize;
        let mut escapes = layers.filter(|layer| !matches!(layer, Layer::Cdata | Layer::Verbatim));
        match (escapes.next(), escapes.next()) {
            (None, _) => self.search.label(self.text, at),
            (Some(layer @ Layer::XmlText), None) => self.in_escaped(at, layer, b'<'),
            (Some(layer @ Layer::DoubleQuotedAttribute), None) => self.in_escaped(at, layer, b'"'),
            (Some(layer @ Layer::SingleQuotedAttribute), None) => self.in_escaped(at, layer, b'\''),
            _ => Label::default(),
        }
    }

    /// The label of a link in markup that `layer` escapes, and that has `delimiter` at each end.
    fn in_escaped(&mut self, at: usize, layer: Layer, delimiter: u8) -> Label {
        let text = self.text;
        self.escaped.take_if(|markup| !markup.rest.contains(&at));
        let markup = self.escaped.get_or_insert_with(|| {
            let (before, after) = text.as_bytes().split_at(at);
            let start = memrchr(delimiter, before).map_or(0, |start| start + 1);
            let rest = start..at + memchr(delimiter, after).unwrap_or(after.len());
            let text = read(text, Piece::new(rest.clone(), layer)).into_owned();
            EscapedMarkup { rest, text, offset: 0, search: Search::default() }
        });
        markup.offset += read(text, Piece::new(markup.rest.start..at, layer)).len();
        markup.rest.start = at;
        markup.search.label(&markup.text, markup.offset.min(markup.text.len()))
    }
}

impl Search {
    /// The label of the start tag that has an attribute value at `at`.
    fn label(&mut self, text: &str, at: usize) -> Label {
        if at < self.passed {
            return self.last.clone();
        }
        let (bytes, from) = (text.as_bytes(), self.passed);
        (self.passed, self.last) = (at, Label::default());
        for start in memrchr_iter(b'<', &bytes[from..at]).map(|start| from + start) {
            if self.wasted > 2 * bytes.len() {
                break;
            }
            let (mut holds_link, mut alt, mut rel) = (false, None, None);
            let (token, end) = tokenizer::token(bytes, start, false, |attr, name, value| {
                holds_link |= (value.span.start..=value.span.end).contains(&(at as u32));
                note_alt(&mut alt, name, value);
                if attr == Attr::Rel {
                    rel.get_or_insert(value);
                }
            });
            let (Token::Start(tag), true) = (token, holds_link) else {
                self.wasted += end - start;
                continue;
            };
            let words = |value: Value| collapsed(&read(text, value.piece()));
            let content = match tag.tag {
                Tag::A => content_of_a(text, end, tag.is_self_closing),
                _ => alt.and_then(words),
            };
            (self.passed, self.last) = (end, Label { text: content, rel: rel.and_then(words) });
            break;
        }
        self.last.clone()
    }
}

/// The text of the `a` whose start tag ends at `at` or, if it has none, the `alt` of its image.
fn content_of_a(text: &str, mut at: usize, may_be_empty: bool) -> Option<String> {
    use Tag::*;
    let bytes = text.as_bytes();
    let mut content = Cow::Borrowed("");
    let mut alt = None;
    let is_closed = loop {
        let start = memchr(b'<', &bytes[at..]).map_or(bytes.len(), |length| at + length);
        if start > at {
            content += read(text, Piece::new(at..start, Layer::HtmlText));
        }
        if start == bytes.len() {
            break false;
        }
        if bytes[start..].starts_with(b"</a>") {
            break true;
        }
        let token;
        (token, at) =
            tokenizer::token(bytes, start, false, |_, name, value| note_alt(&mut alt, name, value));
        match token {
            Token::Start(tag) if tag.tag == A => break false,
            Token::End(tag) if tag.tag == A => break true,
            Token::Start(tag) | Token::End(tag)
                if matches!(tag.tag, Br | Div | H1 | H2 | H3 | H4 | H5 | H6 | Li | P | Td) =>
            {
                content += " ";
            }
            Token::Start(tag) if matches!(tag.tag, Script | Style) && !tag.is_self_closing => {
                at = tokenizer::raw_text_end(bytes, at, tag.tag).unwrap_or(at);
            }
            Token::Text => content += "<",
            _ => {}
        }
    };
    // In XML `<a/>` is whole, where HTML passes over the slash.
    if may_be_empty && !is_closed {
        return None;
    }
    collapsed(&content).or_else(|| collapsed(&read(text, alt?.piece())))
}

fn note_alt(alt: &mut Option<Value>, name: &[u8], value: Value) {
    if name.eq_ignore_ascii_case(b"alt") {
        alt.get_or_insert(value);
    }
}

fn read(text: &str, piece: Piece) -> Cow<'_, str> {
    Escaped { text, entities: None }.read(&[piece])
}

/// The words of a text with one space between them, if it has any.
fn collapsed(text: &str) -> Option<String> {
    let text = text.trim_ascii();
    let is_one_word = bytes::all(text.as_bytes(), |byte| byte > b' ');
    if is_one_word && text.len() < TEXT_BYTES {
        return (!text.is_empty()).then(|| text.to_owned());
    }
    let mut words = String::with_capacity(text.len().min(TEXT_BYTES));
    for word in text.split_ascii_whitespace() {
        if !words.is_empty() {
            words.push(' ');
        }
        words += word;
        if words.len() >= TEXT_BYTES {
            words.truncate(words.floor_char_boundary(TEXT_BYTES));
            break;
        }
    }
    (!words.is_empty()).then_some(words)
}

fn is_attribute(layer: Layer) -> bool {
    layer.is_whole_value() || layer == Layer::UnquotedAttributePart
}
