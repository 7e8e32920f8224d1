//! XML: XHTML and SVG through the link table, and feeds, sitemaps and OpenSearch descriptions.
//!
//! quick-xml reads all markup but the plainest, since SVG graphs can be most of a site's bytes. On such
//! a Doxygen site, a check takes 17% more instructions if quick-xml reads end tags and comments too,
//! and 12% more if elements that can give only an anchor go through the link table.

mod feed;
mod namespaces;
mod plain;
mod tag;

use fearless_simd::{Level, Simd, dispatch};
use quick_xml::events::Event;
use quick_xml::events::attributes::Attributes as XmlAttributes;
use quick_xml::{Error, Reader};

use self::feed::Feed;
use self::namespaces::{Namespaces, Vocabulary};
use self::plain::{Kept, PlainTag};
use self::tag::StartTag;
use super::collector::Collector;
use super::entities::Entities;
use super::format::Format;
use super::html;
use super::link::{Holder, Purpose};
use super::markup::{
    Ancestry, Attributes, DocumentKind, Element, Extractor, Name, Namespace, Parent, Tag, Text,
    TreeScope, Value,
};
use super::syntax::Layer;
use super::unescape::{Piece, xml_reference};
use super::vector;
use crate::limits::{Limit, XML_ATTRIBUTES, XML_DEPTH};
use crate::shortcuts::Shortcut;

pub(super) fn read(out: &mut Collector<'_>, format: Format) {
    let default = match format {
        Format::Xhtml => Vocabulary::Xhtml,
        Format::Svg => Vocabulary::Svg,
        _ => Vocabulary::None,
    };
    let mut walk = Walk {
        attributes: Attributes::new(out.wanted),
        extractor: Extractor::new(out, DocumentKind::File, html::read_embedded),
        namespaces: Namespaces::new(default),
        format,
        feed: None,
        open: Vec::new(),
        written: Vec::new(),
        has_root: false,
        is_malformed: false,
    };
    if dispatch!(Level::new(), simd => walk.events(simd)).is_none() {
        out.document = Default::default();
    }
}

struct Walk<'c, 'a> {
    extractor: Extractor<'c, 'a>,
    attributes: Attributes,
    namespaces: Namespaces<'a>,
    format: Format,
    feed: Option<Feed<'a>>,
    open: Vec<Open<'a>>,
    /// The attributes of the start tag in hand.
    written: Vec<(&'a str, Value)>,
    has_root: bool,
    is_malformed: bool,
}

struct Open<'a> {
    name: &'a str,
    inside: Ancestry,
    text: Option<(Text, Vec<Piece>)>,
}

impl<'a> Walk<'_, 'a> {
    /// Gives `None` if the root element is none of ours.
    #[inline(always)]
    fn events<S: Simd>(&mut self, simd: S) -> Option<()> {
        let text = self.extractor.out.text;
        // A browser passes over a second byte order mark.
        let content = text.trim_start_matches('\u{FEFF}');
        let mut at = text.len() - content.len();
        while at < text.len() && !self.extractor.out.is_refused() {
            at = match text.as_bytes()[at..] {
                [b'<', b'/', ..] if let Some(end) = self.expected_end_tag(at) => {
                    self.close();
                    end
                }
                [b'<', b'!', b'-', b'-', ..] if let Some(end) = comment_end(text, at) => end,
                [b'<', ..] if let Some(tag) = self.plain_tag(simd, at) => {
                    if !self.short_cut(&tag) {
                        self.start(tag.name, tag.is_empty)?;
                    }
                    tag.end
                }
                [b'<', ..] => self.any_markup(at)?,
                _ => self.characters(simd, at),
            };
        }
        if let Some(&Open { name, .. }) = self.open.last() {
            self.malformed(self.extractor.out.range_of(name).start, || {
                "the element is never closed".into()
            });
        } else if !self.has_root && !content.trim_ascii().is_empty() {
            self.malformed(0, || "there is no root element".into());
        }
        while !self.open.is_empty() {
            self.close();
        }
        Some(())
    }

    /// Reads text up to the next `<`.
    #[inline(always)]
    fn characters<S: Simd>(&mut self, simd: S, start: usize) -> usize {
        let bytes = self.extractor.out.text.as_bytes();
        let piece = |end| Piece::new(start..end, Layer::XmlText);
        let mut end = match bytes[start..] {
            [b'\n', b'<', ..] => start + 1,
            _ => vector::find_any::<false, _, _>(simd, bytes, start, *b"<&").unwrap_or(bytes.len()),
        };
        if bytes.get(end) == Some(&b'&') {
            end = vector::find(simd, bytes, end, b'<').map_or(bytes.len(), |(end, _)| end);
            self.check_references(piece(end));
        }
        self.text(piece(end));
        end
    }

    /// Where the current element's end tag ends, if that is what stands at `start`.
    #[inline(always)]
    fn expected_end_tag(&self, start: usize) -> Option<usize> {
        let (bytes, name) = (self.extractor.out.text.as_bytes(), self.open.last()?.name.as_bytes());
        let end = start + "</>".len() + name.len();
        let [b'<', b'/', written @ .., b'>'] = bytes.get(start..end)? else { return None };
        (written == name && Shortcut::XmlEndTags.take()).then_some(end)
    }

    #[inline(always)]
    fn plain_tag<S: Simd>(&mut self, simd: S, start: usize) -> Option<PlainTag<'a>> {
        if !Shortcut::PlainXmlTags.is_on() {
            return None;
        }
        let wanted = self.extractor.out.wanted;
        let kept = if self.is_in_markup() && !wanted.all_opt_outs {
            Kept::Relevant(wanted)
        } else {
            Kept::All
        };
        self.written.clear();
        let tag = plain::start_tag(simd, self.extractor.out.text, start, kept, &mut self.written)?;
        Shortcut::PlainXmlTags.fire();
        Some(tag)
    }

    /// Whether the root element has shown this to be SVG or XHTML.
    fn is_in_markup(&self) -> bool {
        self.has_root && self.feed.is_none()
    }

    /// Reads whatever begins at a `<`, and says where reading goes on.
    #[inline(never)]
    fn any_markup(&mut self, start: usize) -> Option<usize> {
        let text = self.extractor.out.text;
        let mut reader = Reader::from_str(&text[start..]);
        let config = reader.config_mut();
        (config.check_end_names, config.allow_unmatched_ends) = (false, true);
        let event = reader.read_event();
        match &event {
            Ok(Event::Start(tag) | Event::Empty(tag)) => {
                let content = &text[start + 1..][..tag.len()];
                let name = content.split([' ', '\t', '\n', '\r']).next().unwrap_or(content);
                let is_whole;
                (self.written, is_whole) =
                    tag::attributes(self.extractor.out, XmlAttributes::new(content, name.len()));
                if !is_whole {
                    self.malformed(start + 1, || "an attribute lacks `=` or quotes".into());
                }
                self.start(name, matches!(event, Ok(Event::Empty(_))))?;
            }
            Ok(Event::End(name)) => self.end(name, start),
            Ok(Event::CData(data)) => {
                let start = start + "<![CDATA[".len();
                self.text(Piece::new(start..start + data.len(), Layer::Cdata));
            }
            Ok(Event::PI(instruction))
                if instruction.target() == "xml-stylesheet" && !self.has_root =>
            {
                self.stylesheet(&text[start + 2..][..instruction.len()]);
            }
            Ok(Event::DocType(doctype)) if self.extractor.out.entities.is_none() => {
                self.extractor.out.entities = Some(Box::new(Entities::declared_in(doctype)));
            }
            Ok(_) => {}
            Err(error) => {
                self.malformed(start + reader.error_position() as usize, || error.to_string());
                if !matches!(error, Error::IllFormed(_)) {
                    return Some(text.len());
                }
            }
        }
        Some(start + reader.buffer_position() as usize)
    }

    /// A browser stops at the first error, and later ones mostly follow from it.
    fn malformed(&mut self, offset: usize, cause: impl FnOnce() -> String) {
        if !std::mem::replace(&mut self.is_malformed, true) {
            self.extractor.out.malformed(offset, cause());
        }
    }

    fn check_references(&mut self, piece: Piece) {
        if self.is_malformed {
            return;
        }
        let text = &self.extractor.out.text[piece.span.range()];
        for at in memchr::memchr_iter(b'&', text.as_bytes()) {
            let entities = self.extractor.out.entities.as_deref();
            let cause = match xml_reference(&text[at..], entities) {
                None => "an `&` begins no known reference",
                Some((length, _))
                    if entities
                        .is_some_and(|it| it.holds_markup(&text[at + 1..at + length - 1])) =>
                {
                    "an entity holds markup, which is not read"
                }
                Some(_) => continue,
            };
            return self.malformed(piece.span.start as usize + at, || cause.into());
        }
    }

    fn stylesheet(&mut self, instruction: &'a str) {
        const HOLDER: &Holder = &Holder::attribute("xml-stylesheet", "href");
        let out = &mut *self.extractor.out;
        let (attributes, _) =
            tag::attributes(out, XmlAttributes::new(instruction, "xml-stylesheet".len()));
        let find = |wanted| {
            attributes.iter().find(|(name, _)| *name == wanted).map(|(_, value)| value.piece())
        };
        let is_css =
            find("type").is_none_or(|kind| out.read(kind).eq_ignore_ascii_case("text/css"));
        let first = out.next_link();
        if let Some(href) = find("href").filter(|&href| !out.read(href).starts_with('#')) {
            out.url(&[href], if is_css { Purpose::Stylesheet } else { Purpose::Resource }, HOLDER);
        }
        self.extractor.resolve_now(first);
    }

    /// Deals with the element if it can give no more than an anchor, as most in a drawing can.
    #[inline(always)]
    fn short_cut(&mut self, &PlainTag { name, is_empty, .. }: &PlainTag<'a>) -> bool {
        let id = match self.written[..] {
            [] => None,
            [("id", id)] if id.is_plain => Some(id),
            _ => return false,
        };
        let Some(&Open { inside, .. }) = self.open.last() else { return false };
        let is_neutral = || {
            let tag = Tag::from_xml(self.namespaces.resolve(name).1);
            tag.is_neutral() || matches!(tag, Tag::G | Tag::Title)
        };
        if !self.is_in_markup() || self.open.len() >= XML_DEPTH || !is_empty && !is_neutral() {
            return false;
        }
        if !Shortcut::SimpleXmlElements.take() {
            return false;
        }
        if let Some(id) = id
            && inside.scope == TreeScope::Document
        {
            self.extractor.anchor(id);
        }
        if !is_empty {
            self.namespaces.enter();
            self.open.push(Open {
                name,
                inside: Ancestry { parent: Parent::Other, ..inside },
                text: None,
            });
        }
        true
    }

    /// Opens an element that has the attributes in `written`.
    #[inline(never)]
    fn start(&mut self, name: &'a str, is_empty: bool) -> Option<()> {
        for index in 0..self.written.len() {
            if let (_, value @ Value { is_plain: false, .. }) = self.written[index] {
                self.check_references(value.piece());
            }
        }
        let tag = StartTag::enter(name, &self.written, self.extractor.out, &mut self.namespaces);
        if !std::mem::replace(&mut self.has_root, true) && self.format == Format::Xml {
            match (tag.vocabulary, tag.local_name) {
                (Vocabulary::Xhtml, "html") | (Vocabulary::Svg, "svg") => {}
                _ => self.feed = Some(Feed::with_root(&tag, self.extractor.out)?),
            }
        }
        if self.open.len() == XML_DEPTH {
            self.extractor.out.refuse(Limit::XmlDepth);
        } else if tag.attributes.len() > XML_ATTRIBUTES {
            self.extractor.out.refuse(Limit::XmlAttributes);
        }

        let root_scope = if self.feed.is_some() { TreeScope::Shadow } else { TreeScope::Document };
        let ancestry = self.open.last().map_or(Ancestry::top_of(root_scope), |outer| outer.inside);
        let is_markup = self.feed.as_mut().is_none_or(|feed| feed.start(&tag, self.extractor.out));
        let namespace = match tag.vocabulary {
            Vocabulary::Xhtml if is_markup => Namespace::Html,
            Vocabulary::Svg if is_markup => Namespace::Svg,
            Vocabulary::MathMl if is_markup => Namespace::MathMl,
            _ => Namespace::Other,
        };
        tag.fill(&mut self.attributes, &self.namespaces, self.extractor.out);
        let (tag, attributes) = (Tag::from_xml(tag.local_name), &self.attributes);
        let element = Element { namespace, tag, attributes, ancestry };
        self.open.push(Open {
            name,
            text: self.extractor.element(&element).map(|text| (text, Vec::new())),
            inside: element.inside(self.extractor.out),
        });
        if is_empty {
            self.close();
        }
        Some(())
    }

    #[inline(always)]
    fn text(&mut self, piece: Piece) {
        if let Some(Open { text: Some((_, pieces)), .. }) = self.open.last_mut() {
            piece.append_to(pieces);
        } else if let Some(feed) = &mut self.feed {
            feed.text(piece);
        }
    }

    fn end(&mut self, name: &str, offset: usize) {
        /// How many elements an end tag may close besides its own, as after HTML's `<br>`.
        const MOST_LEFT_OPEN: usize = 16;
        let left_open =
            self.open.iter().rev().take(MOST_LEFT_OPEN).position(|open| open.name == name);
        if left_open != Some(0) {
            self.malformed(offset, || "the end tag does not match the open element".into());
        }
        for _ in 0..left_open.map_or(0, |count| count + 1) {
            self.close();
        }
    }

    #[inline]
    fn close(&mut self) {
        if let Some(Open { text: Some((text, pieces)), .. }) = self.open.pop() {
            self.extractor.text(text, &pieces);
        }
        if let Some(feed) = &mut self.feed {
            feed.end(self.extractor.out);
        }
        self.namespaces.leave();
    }
}

fn comment_end(text: &str, start: usize) -> Option<usize> {
    let content = start + "<!--".len();
    let rest = &text.as_bytes()[content..];
    let end = memchr::memchr_iter(b'>', rest).find(|&end| rest[..end].ends_with(b"--"))?;
    Shortcut::XmlEndTags.take().then_some(content + end + 1)
}
