//! The inline code of a page, as a Content Security Policy hashes it.

use memchr::memchr;

use super::tokenizer::{self, Token};
use crate::extract::format::Format;
use crate::extract::markup::{Attr, Tag};
use crate::extract::syntax::Layer;
use crate::extract::unescape::{Escaped, Piece};
use crate::limits::FRAME_DEPTH;

/// The text of each `style` and `script` element, `style` attribute and event handler, in order.
/// Those in a `template` or a `srcdoc` count, since the page's policy applies to them too.
pub(in crate::extract) fn inline_code(text: &str, format: Format) -> Vec<String> {
    let mut code = Vec::new();
    collect(text, format != Format::Html, 0, &mut code);
    code
}

fn collect(text: &str, is_xml: bool, frame_depth: usize, code: &mut Vec<String>) {
    let read = |pieces: &[Piece]| Escaped { text, entities: None }.read(pieces).into_owned();
    let bytes = text.as_bytes();
    // In SVG and XML, the text of an element may have character references and CDATA sections.
    let mut svg_depth = usize::from(is_xml);
    let mut open_element: Option<Vec<Piece>> = None;
    let mut at = 0;
    while let Some(length) = memchr(b'<', &bytes[at..]) {
        let start = at + length;
        if let Some(pieces) = &mut open_element {
            Piece::new(at..start, Layer::HtmlText).append_to(pieces);
        }
        let token;
        (token, at) = tokenizer::token(bytes, start, svg_depth > 0, |attr, name, value| {
            let is_handler = name.get(..2).is_some_and(|it| it.eq_ignore_ascii_case(b"on"));
            if attr == Attr::Style || is_handler {
                code.push(read(&[value.piece()]));
            } else if attr == Attr::Srcdoc && frame_depth < FRAME_DEPTH {
                collect(&read(&[value.piece()]), false, frame_depth + 1, code);
            }
        });
        match (token, &mut open_element) {
            (Token::Start(start), _) if svg_depth > 0 || start.tag == Tag::Svg => {
                let is_code = matches!(start.tag, Tag::Style | Tag::Script);
                svg_depth += usize::from(start.tag == Tag::Svg && !start.is_self_closing);
                open_element = (is_code && !start.is_self_closing).then(Vec::new);
            }
            (Token::Start(start), _) => {
                let end = tokenizer::raw_text_end(bytes, at, start.tag).unwrap_or(at);
                if matches!(start.tag, Tag::Style | Tag::Script) {
                    code.push(read(&[Piece::new(at..end, Layer::RawText)]));
                }
                at = end;
            }
            (Token::End(end), _) => {
                if end.tag == Tag::Svg && svg_depth > usize::from(is_xml) {
                    svg_depth -= 1;
                }
                code.extend(open_element.take().map(|pieces| read(&pieces)));
            }
            (Token::Cdata(range), Some(pieces)) => {
                Piece::new(range, Layer::Cdata).append_to(pieces)
            }
            (Token::Text, Some(pieces)) => Piece::new(start..at, Layer::HtmlText).append_to(pieces),
            _ => {}
        }
    }
}
