//! Start tags as generators write them, read several times as fast as quick-xml reads them.
//! Documentation can have as many bytes of SVG graphs as of pages.

use fearless_simd::{Level, Simd, dispatch};

use crate::extract::markup::Value;
use crate::extract::syntax::Layer;
use crate::extract::vector;
use crate::limits::XML_ATTRIBUTES;

#[derive(Debug, PartialEq)]
pub(super) struct PlainTag<'a> {
    pub name: &'a str,
    pub is_empty: bool,
    pub end: usize,
}

/// The start tag at the `<` at `start`, if it is well formed and each attribute is `name="value"`.
pub(super) fn start_tag<'a>(
    level: Level,
    text: &'a str,
    start: usize,
    attributes: &mut Vec<(&'a str, Value)>,
) -> Option<PlainTag<'a>> {
    dispatch!(level, simd => read(simd, text, start, attributes))
}

#[inline(always)]
fn read<'a, S: Simd>(
    simd: S,
    text: &'a str,
    start: usize,
    attributes: &mut Vec<(&'a str, Value)>,
) -> Option<PlainTag<'a>> {
    let bytes = text.as_bytes();
    let name = name(simd, text, start + 1)?;
    let mut at = start + 1 + name.len();
    while attributes.len() < XML_ATTRIBUTES {
        match bytes.get(at..)? {
            [b'>', ..] => return Some(PlainTag { name, is_empty: false, end: at + 1 }),
            [b'/', b'>', ..] => return Some(PlainTag { name, is_empty: true, end: at + 2 }),
            [b' ' | b'\t' | b'\n' | b'\r', ..] => at += 1,
            _ => return None,
        }
        if let Some(key) = self::name(simd, text, at) {
            let open = at + key.len() + 2;
            bytes.get(open - 2..open).filter(|between| between == b"=\"")?;
            let (close, is_plain) = vector::find(simd, bytes, open, b'"')?;
            let value = Value::plain(open..close, Layer::XmlDoubleQuoted);
            attributes.push((key, Value { is_plain, ..value }));
            at = close + 1;
        }
    }
    None
}

#[inline(always)]
fn name<S: Simd>(simd: S, text: &str, start: usize) -> Option<&str> {
    text.as_bytes().get(start).filter(|first| first.is_ascii_alphabetic())?;
    text.get(start..vector::find_stop(simd, text.as_bytes(), start, *b"/=>\"'"))
}

#[cfg(test)]
mod tests {
    use quick_xml::Reader;
    use quick_xml::events::Event;

    use super::*;

    #[test]
    fn a_plain_tag_is_what_quick_xml_reads() {
        const PARTS: [&str; 18] = [
            " a=\"b\"",
            " x:y=\"\"",
            "\nc=\"'>\"",
            " é",
            " ",
            "\t",
            "\x0C",
            "/",
            ">",
            ">",
            "/>",
            "=",
            "\"",
            "'",
            "d",
            "<",
            " e='f'",
            " g=\"&h; é\"",
        ];
        let mut random = fastrand::Rng::with_seed(3);
        let mut plain = 0;
        for _ in 0..50_000 {
            let parts = (0..random.usize(..7)).map(|_| PARTS[random.usize(..PARTS.len())]);
            let text: String = ["<t"].into_iter().chain(parts).collect();
            let mut attributes = Vec::new();
            let Some(ours) = start_tag(Level::new(), &text, 0, &mut attributes) else { continue };
            let mut reader = Reader::from_str(&text);
            let (tag, is_empty) = match reader.read_event() {
                Ok(Event::Start(tag)) => (tag, false),
                Ok(Event::Empty(tag)) => (tag, true),
                other => panic!("{text:?} is {other:?}"),
            };
            let end = reader.buffer_position() as usize;
            assert_eq!(ours, PlainTag { name: tag.name().0, is_empty, end }, "{text:?}");
            let mut theirs = tag.attributes();
            let theirs = theirs.with_checks(false).map(|it| it.expect(&text));
            let ours = attributes.iter().map(|(key, it)| (*key, text[it.span.range()].into()));
            assert!(theirs.map(|it| (it.key.0, it.value)).eq(ours), "{text:?}");
            plain += 1;
        }
        assert!(plain > 5_000, "{plain}");
    }
}
