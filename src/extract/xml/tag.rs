//! An XML start tag, with the places of its attribute values.

use quick_xml::events::attributes::Attributes as XmlAttributes;

use super::namespaces::{Namespaces, Vocabulary};
use crate::extract::collector::Collector;
use crate::extract::markup::{Attr, Attributes, Name, Value};
use crate::extract::syntax::Layer;
use crate::extract::unescape::Piece;
use crate::limits::XML_ATTRIBUTES;

pub(super) struct StartTag<'a> {
    pub name: &'a str,
    pub vocabulary: Vocabulary,
    pub local_name: &'a str,
    pub attributes: Vec<(&'a str, Piece)>,
}

impl<'a> StartTag<'a> {
    /// Reads what stands between `<` and `>`, and enters the scope of its namespaces. Also says
    /// why some attributes could not be read.
    pub fn read(
        content: &'a str,
        out: &Collector<'a>,
        namespaces: &mut Namespaces<'a>,
    ) -> (Self, Option<String>) {
        let name = content.split([' ', '\t', '\n', '\r']).next().unwrap_or(content);
        let (attributes, error) = attributes(out, XmlAttributes::new(content, name.len()));
        namespaces.enter();
        for &(name, value) in &attributes {
            if let Some(prefix) = name.strip_prefix("xmlns:").or((name == "xmlns").then_some("")) {
                namespaces.bind(prefix, Vocabulary::named(&out.read(value)));
            }
        }
        let (vocabulary, local_name) = namespaces.resolve(name);
        (Self { name, vocabulary, local_name, attributes }, error)
    }

    pub fn attribute(&self, wanted: &str) -> Option<Piece> {
        self.attributes.iter().find(|(name, _)| *name == wanted).map(|&(_, value)| value)
    }

    /// Puts its attributes in the form that the link table reads.
    pub fn fill(&self, attributes: &mut Attributes, namespaces: &Namespaces<'a>) {
        attributes.clear();
        for &(name, Piece { span, layer }) in &self.attributes {
            let attr = match name.contains(':').then(|| namespaces.resolve(name)) {
                None => Attr::from_xml(name),
                Some((Vocabulary::Xlink, "href")) => Attr::XlinkHref,
                Some(_) => Attr::Other,
            };
            attributes.add(attr, name.as_bytes(), Value { span, layer, is_plain: false });
        }
    }
}

/// The attributes up to the first that is malformed, and what is wrong with that one.
pub(super) fn attributes<'a>(
    out: &Collector<'a>,
    mut attributes: XmlAttributes<'a>,
) -> (Vec<(&'a str, Piece)>, Option<String>) {
    let mut found = Vec::new();
    for attribute in attributes.with_checks(false).take(XML_ATTRIBUTES + 1) {
        let Ok(attribute) = attribute else {
            return (found, Some("an attribute lacks `=` or quotes".into()));
        };
        let range = out.range_of(&attribute.value);
        let is_single = out.text[..range.start].ends_with('\'');
        let layer = if is_single { Layer::XmlSingleQuoted } else { Layer::XmlDoubleQuoted };
        found.push((attribute.key.0, Piece::new(range, layer)));
    }
    (found, None)
}
