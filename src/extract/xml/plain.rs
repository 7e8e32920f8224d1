//! Start tags as generators write them, read several times as fast as quick-xml reads them.
//!
//! On a Doxygen site that is mostly SVG graphs, a check takes 113% more instructions without this, and
//! 27% more if the attributes that cannot matter are kept.

use std::ops::Range;

use fearless_simd::Simd;

use crate::extract::document::Wanted;
use crate::extract::markup::{Attr, CSS_ATTRS, Name, Value};
use crate::extract::syntax::Layer;
use crate::extract::vector;
use crate::limits::XML_ATTRIBUTES;
use crate::shortcuts::Shortcut;

#[derive(Debug, PartialEq)]
pub(super) struct PlainTag<'a> {
    pub name: &'a str,
    pub is_empty: bool,
    pub end: usize,
}

/// Which attributes are wanted.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kept {
    All,
    /// This keeps at least those that bear on the links, anchors, scripts or faults of SVG and XHTML.
    Relevant(Wanted),
}

/// The start tag at the `<` at `start`, if it is well formed and each attribute is `name="value"`.
#[inline(always)]
pub(super) fn start_tag<'a, S: Simd>(
    simd: S,
    text: &'a str,
    start: usize,
    kept: Kept,
    attributes: &mut Vec<(&'a str, Value)>,
) -> Option<PlainTag<'a>> {
    let bytes = text.as_bytes();
    let mut at = name_end(simd, bytes, start + 1)?;
    let name = text.get(start + 1..at)?;
    for _ in 0..XML_ATTRIBUTES {
        match bytes.get(at..)? {
            [b' ' | b'\t' | b'\n' | b'\r', ..] => at += 1,
            [b'>', ..] => return Some(PlainTag { name, is_empty: false, end: at + 1 }),
            [b'/', b'>', ..] => return Some(PlainTag { name, is_empty: true, end: at + 2 }),
            _ => return None,
        }
        let Some(sign) = name_end(simd, bytes, at) else { continue };
        bytes.get(sign..sign + 2).filter(|between| between == b"=\"")?;
        // Starting from the name, this search does not have to wait for the one above.
        let stop = vector::find_any::<true, _, _>(simd, bytes, at, *b"\"&(")?;
        let is_bare = stop > sign + 1 && bytes[stop] == b'"';
        if let Kept::Relevant(wanted) = kept
            && is_bare
            && !is_relevant(bytes, at..sign, wanted)
            && Shortcut::SkippedXmlAttributes.take()
        {
            at = stop + 1;
            continue;
        }
        let (close, is_plain) = vector::find(simd, bytes, sign + 2, b'"')?;
        let value = Value::plain(sign + 2..close, Layer::XmlDoubleQuoted);
        attributes.push((text.get(at..sign)?, Value { is_plain, ..value }));
        at = close + 1;
    }
    None
}

#[inline(always)]
fn name_end<S: Simd>(simd: S, bytes: &[u8], start: usize) -> Option<usize> {
    bytes.get(start).filter(|first| first.is_ascii_alphabetic())?;
    Some(vector::find_stop(simd, bytes, start, *b"/=>\"'"))
}

/// Whether the attribute of this name may matter with no reference or function in its value.
#[inline(always)]
fn is_relevant(bytes: &[u8], range: Range<usize>, wanted: Wanted) -> bool {
    let name = &bytes[range.clone()];
    match Attr::at(bytes, range) {
        Attr::Other => {
            name.ends_with(b":href") || name.starts_with(b"xmlns") || wanted.has_attribute(name)
        }
        attr => !CSS_ATTRS.contains(attr),
    }
}

#[cfg(test)]
mod tests {
    use fearless_simd::{Level, dispatch};
    use quick_xml::Reader;
    use quick_xml::events::Event;

    use super::*;

    const RELEVANT: Kept = Kept::Relevant(Wanted {
        scripts: true,
        all_opt_outs: false,
        probable: false,
        link_attributes: &[],
    });

    fn read<'a>(text: &'a str, kept: Kept, to: &mut Vec<(&'a str, Value)>) -> Option<PlainTag<'a>> {
        dispatch!(Level::new(), simd => start_tag(simd, text, 0, kept, to))
    }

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
            let Some(ours) = read(&text, Kept::All, &mut attributes) else {
                continue;
            };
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

    #[test]
    fn a_function_is_seen_however_long_the_name_and_the_value_are() {
        for (name, before) in (1..140).flat_map(|name| (0..140).map(move |before| (name, before))) {
            let (name, before) = ("n".repeat(name), "v".repeat(before));
            let text =
                format!("<a {name}=\"{before}\" {name}=\"{before}(\" {name}(=\"\" id=\"i\">");
            let mut attributes = Vec::new();
            let tag = read(&text, RELEVANT, &mut attributes).unwrap();
            let values: Vec<_> = attributes.iter().map(|(_, it)| &text[it.span.range()]).collect();
            assert_eq!((tag.end, values), (text.len(), vec![&*format!("{before}("), "", "i"]));
        }
    }

    #[test]
    fn attributes_that_cannot_matter_are_left_out() {
        let text = "<a x=\"1\" fill=\"red\" stroke=\"url(a)\" y=\"&z;\" id=\"i\" l:href=\"h\" l:title=\"t\" \
            xmlns=\"n\" xmlns:l=\"n\" onclick=\"c\" data-a=\"d\" data-linkshift-ignore=\"\">";
        let mut attributes = Vec::new();
        assert_eq!(read(text, RELEVANT, &mut attributes).unwrap().end, text.len());
        let names: Vec<_> = attributes.iter().map(|&(name, _)| name).collect();
        assert_eq!(
            names.join(" "),
            "stroke y id l:href xmlns xmlns:l onclick data-a data-linkshift-ignore"
        );
    }
}
