//! The links of JSON: web manifests, import maps, speculation rules, and mdBook's fragment map.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::LazyLock;

use memchr::memmem::Finder;
use memchr::{memchr, memchr2};
use serde::de::{Deserialize, DeserializeSeed, Deserializer, IgnoredAny};
use serde::de::{MapAccess, SeqAccess, Visitor};
use serde_json::value::RawValue;

use super::collector::Collector;
use super::document::{Integrity, Malformed};
use super::link::{Holder, Link, Purpose};
use super::syntax::{Layer, Syntax};
use super::unescape::Piece;

/// Where a JSON value has links. Whatever does not have the shape is passed over.
pub(super) enum Shape {
    Object(&'static [(&'static str, Shape)]),
    /// An object whose keys are links too. Both shapes apply to every member.
    Map(&'static Shape, &'static Shape),
    Array(&'static Shape),
    Url(Purpose, Holder),
    /// A URL unless it is a bare name such as `lodash`; a prefix if it ends in `/`.
    Specifier(Purpose, Holder),
    /// The integrity hashes of the member's key.
    Hashes,
    /// HTML in a feed, which the given reader is for.
    Html(fn(&mut Collector<'_>)),
    /// An item of a feed. Its HTML resolves against its first link that has this holder.
    Item(&'static Shape, Holder),
}

use Shape::{Array, Map, Object, Specifier, Url};

impl Shape {
    /// The names of the members that have links, if this is an object.
    pub fn members(&self) -> impl Iterator<Item = &'static str> {
        let fields = if let Object(fields) = *self { fields } else { &[] };
        fields.iter().map(|&(name, _)| name)
    }
}

const ICONS: Shape =
    Array(&Object(&[("src", Url(Purpose::Media, Holder::attribute("icons", "src")))]));
const SCREENSHOT: Shape =
    Object(&[("src", Url(Purpose::Media, Holder::attribute("screenshots", "src")))]);
const SHORTCUT: Shape = Object(&[
    ("url", Url(Purpose::Hyperlink, Holder::attribute("shortcuts", "url"))),
    ("icons", ICONS),
]);
// The app's service worker often answers these four, so they need no file.
const SHARE_TARGET: Shape =
    Object(&[("action", Url(Purpose::Endpoint, Holder::attribute("share_target", "action")))]);
const FILE_HANDLER: Shape = Object(&[
    ("action", Url(Purpose::Endpoint, Holder::attribute("file_handlers", "action"))),
    ("icons", ICONS),
]);
const PROTOCOL_HANDLER: Shape =
    Object(&[("url", Url(Purpose::Endpoint, Holder::attribute("protocol_handlers", "url")))]);
const NOTE_TAKING: Shape = Object(&[(
    "new_note_url",
    Url(Purpose::Endpoint, Holder::attribute("note_taking", "new_note_url")),
)]);
/// Its `id` is no link: browsers take an app with another `id` for another app.
pub(super) const MANIFEST: Shape = Object(&[
    ("start_url", Url(Purpose::Hyperlink, Holder::element("start_url"))),
    ("scope", Url(Purpose::Prefix, Holder::element("scope"))),
    ("icons", ICONS),
    ("screenshots", Array(&SCREENSHOT)),
    ("shortcuts", Array(&SHORTCUT)),
    ("share_target", SHARE_TARGET),
    ("file_handlers", Array(&FILE_HANDLER)),
    ("protocol_handlers", Array(&PROTOCOL_HANDLER)),
    ("note_taking", NOTE_TAKING),
]);

const SCRIPT: Holder = Holder::element("script");
const MODULE_NAME: Shape = Specifier(Purpose::Prefix, SCRIPT);
const IMPORTS: Shape = Map(&MODULE_NAME, &Specifier(Purpose::Resource, SCRIPT));
pub(super) const IMPORT_MAP: Shape = Object(&[
    ("imports", IMPORTS),
    ("scopes", Map(&Url(Purpose::Prefix, SCRIPT), &IMPORTS)),
    ("integrity", Map(&MODULE_NAME, &Shape::Hashes)),
]);

const RULES: Shape = Array(&Object(&[("urls", Array(&Url(Purpose::Resource, SCRIPT)))]));
pub(super) const SPECULATION_RULES: Shape = Object(&[("prefetch", RULES), ("prerender", RULES)]);

pub(super) fn read(out: &mut Collector<'_>, shape: &'static Shape) {
    let text = out.text;
    if text.trim_ascii().is_empty() {
        return;
    }
    let mut json = serde_json::Deserializer::from_str(text);
    let read = Reader { out, shape, key_link: None }.deserialize(&mut json);
    if let Err(error) = read.and_then(|()| json.end()) {
        let Malformed { offset, cause } = Malformed::in_json(text, &error);
        out.malformed(offset as usize + error.column().saturating_sub(1), cause);
    }
}

impl Malformed {
    /// The fault at the start of its line. The cause lacks the position, which is given apart.
    pub(crate) fn in_json(text: &str, error: &serde_json::Error) -> Self {
        let lines_before = text.split_inclusive('\n').take(error.line().saturating_sub(1));
        let offset = lines_before.map(str::len).sum::<usize>() as u32;
        let mut cause = error.to_string();
        cause.truncate(cause.rfind(" at line ").unwrap_or(cause.len()));
        Self { offset, cause }
    }
}

/// The fragments that an mdBook page's script redirects, without their `#`.
pub(super) fn redirected_fragments(script: &str) -> impl Iterator<Item = String> {
    static DECLARATION: LazyLock<Finder> = LazyLock::new(|| Finder::new("const fragmentMap ="));
    let map = DECLARATION.find(script.as_bytes()).and_then(|start| {
        let json = &script[start + DECLARATION.needle().len()..];
        BTreeMap::<String, IgnoredAny>::deserialize(&mut serde_json::Deserializer::from_str(json))
            .ok()
    });
    map.into_iter().flatten().filter_map(|(key, _)| key.strip_prefix('#').map(str::to_owned))
}

/// A string in JSON, less its quotes.
pub(super) struct JsonString {
    pub piece: Piece,
    pub is_key: bool,
}

/// The strings between double quotes, in order. The text around them need not be valid JSON.
pub(super) fn strings(text: &str) -> impl Iterator<Item = JsonString> {
    let bytes = text.as_bytes();
    let mut at = 0;
    std::iter::from_fn(move || {
        let start = at + memchr(b'"', &bytes[at..])? + 1;
        let mut end = start;
        loop {
            end += memchr2(b'"', b'\\', bytes.get(end..)?)?;
            if bytes[end] == b'"' {
                break;
            }
            end += 2;
        }
        at = end + 1;
        let is_key = bytes[at..].trim_ascii_start().starts_with(b":");
        Some(JsonString { piece: Piece::new(start..end, Layer::JsonString), is_key })
    })
}

/// Whether a link of a feed stands in HTML, and is not a whole string.
fn is_in_html(link: &Link<'_>) -> bool {
    link.syntax != Syntax::of(Layer::JsonString)
}

/// Whether an import map reads the text as a URL.
pub(crate) fn is_url_like(specifier: &str) -> bool {
    ["/", "./", "../"].iter().any(|start| specifier.starts_with(start))
        || url::Url::parse(specifier).is_ok()
}

/// Collects as it reads, so that the links before an error are kept.
struct Reader<'c, 'a> {
    out: &'c mut Collector<'a>,
    shape: &'static Shape,
    /// The link in the key of the member whose value this is.
    key_link: Option<u32>,
}

impl<'a> Reader<'_, 'a> {
    fn child(&mut self, shape: &'static Shape) -> Reader<'_, 'a> {
        Reader { out: self.out, shape, key_link: None }
    }

    fn string(&self, value: &RawValue) -> Option<Piece> {
        let content = value.get().strip_prefix('"')?.strip_suffix('"')?;
        Some(Piece::new(self.out.range_of(content), Layer::JsonString))
    }

    fn leaf(self, value: &RawValue) {
        let Some(piece) = self.string(value) else { return };
        match self.shape {
            Url(purpose, holder) => self.out.url(&[piece], *purpose, holder),
            Specifier(purpose, holder) => {
                let link = self.out.link(&[piece], *purpose, holder);
                if is_url_like(&link.text) {
                    let purpose = if link.text.ends_with('/') { Purpose::Prefix } else { *purpose };
                    let syntax = Syntax::of(Layer::ModuleSpecifier).within(piece.layer);
                    self.out.push(Link { purpose, syntax, ..link });
                }
            }
            Shape::Hashes => {
                let hashes = self.key_link.map(|link| Integrity { link, span: piece.span });
                self.out.document.integrity.extend(hashes);
            }
            Shape::Html(read_html) => {
                let first = self.out.next_link();
                self.out.embedded(&[piece], read_html);
                self.out.publish(first);
            }
            Object(_) | Map(..) | Array(_) | Shape::Item(..) => {}
        }
    }
}

impl<'a> DeserializeSeed<'a> for Reader<'_, 'a> {
    type Value = ();

    fn deserialize<D: Deserializer<'a>>(mut self, json: D) -> Result<(), D::Error> {
        match self.shape {
            Object(_) | Map(..) | Array(_) => json.deserialize_any(self),
            Shape::Item(shape, own_url) => {
                let first = self.out.next_link();
                let read = self.child(shape).deserialize(json);
                let links = &mut self.out.document.links[first..];
                if let Some(own) = links.iter().position(|link| link.holder == own_url) {
                    let in_html = links.iter_mut().filter(|link| is_in_html(link));
                    in_html.for_each(|link| link.base = link.base.or(Some((first + own) as u32)));
                }
                read
            }
            _ => <&RawValue>::deserialize(json).map(|value| self.leaf(value)),
        }
    }
}

macro_rules! pass_over {
    ($($visit:ident($($value:ty)?)),*) => {
        $(fn $visit<E>(self, $(_: $value)?) -> Result<(), E> {
            Ok(())
        })*
    };
}

impl<'a> Visitor<'a> for Reader<'_, 'a> {
    type Value = ();

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("any value")
    }

    pass_over!(visit_unit(), visit_bool(bool), visit_i64(i64), visit_u64(u64), visit_f64(f64));
    pass_over!(visit_str(&str));

    fn visit_seq<A: SeqAccess<'a>>(mut self, mut items: A) -> Result<(), A::Error> {
        let Array(item) = self.shape else { return IgnoredAny.visit_seq(items).map(drop) };
        while items.next_element_seed(self.child(item))?.is_some() {}
        Ok(())
    }

    fn visit_map<A: MapAccess<'a>>(mut self, mut members: A) -> Result<(), A::Error> {
        while let Some(key) = members.next_key::<&RawValue>()? {
            let first_link = self.out.next_link();
            let shape = match self.shape {
                Object(fields) => self.string(key).and_then(|key| {
                    let key = self.out.read(key);
                    fields.iter().find(|(name, _)| *name == key).map(|(_, shape)| shape)
                }),
                Map(keys, values) => {
                    self.child(keys).leaf(key);
                    Some(*values)
                }
                _ => None,
            };
            let key_link = (self.out.next_link() > first_link).then_some(first_link as u32);
            match shape {
                Some(shape) => members.next_value_seed(Reader { key_link, ..self.child(shape) })?,
                None => members.next_value::<IgnoredAny>().map(drop)?,
            }
        }
        Ok(())
    }
}
