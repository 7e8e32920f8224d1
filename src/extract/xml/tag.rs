//! An XML start tag, with the places of its attribute values.

use quick_xml::events::attributes::Attributes as XmlAttributes;

use super::namespaces::{Namespaces, Vocabulary};
use crate::extract::collector::Collector;
use crate::extract::markup::{Attr, Attributes, Name, Value};
use crate::extract::syntax::Layer;
use crate::extract::unescape::Piece;
use crate::limits::XML_ATTRIBUTES;

pub(super) struct StartTag<'a, 't> {
    pub vocabulary: Vocabulary,
    pub local_name: &'a str,
    pub attributes: &'t [(&'a str, Value)],
}

impl<'a, 't> StartTag<'a, 't> {
    /// Enters the scope of the tag's namespaces.
    pub fn enter(
        name: &'a str,
        attributes: &'t [(&'a str, Value)],
        out: &Collector<'a>,
        namespaces: &mut Namespaces<'a>,
    ) -> Self {
        namespaces.enter();
        for &(name, value) in attributes {
            if let Some(prefix) = name.strip_prefix("xmlns:").or((name == "xmlns").then_some("")) {
                namespaces.bind(prefix, Vocabulary::named(&value.read(out)));
            }
        }
        let (vocabulary, local_name) = namespaces.resolve(name);
        Self { vocabulary, local_name, attributes }
    }

    pub fn attribute(&self, wanted: &str) -> Option<Piece> {
        self.attributes.iter().find(|(name, _)| *name == wanted).map(|(_, value)| value.piece())
    }

    /// Puts its attributes in the form that the link table reads.
    pub fn fill(
        &self,
        attributes: &mut Attributes,
        namespaces: &Namespaces<'a>,
        out: &Collector<'_>,
    ) {
        attributes.clear();
        for &(name, value) in self.attributes {
            let attr = if name.ends_with(":href") {
                let is_xlink = namespaces.resolve(name) == (Vocabulary::Xlink, "href");
                if is_xlink { Attr::XlinkHref } else { Attr::Other }
            } else {
                Attr::from_xml(name)
            };
            attributes.add_or_opt_out(attr, name.as_bytes(), value, out);
        }
    }
}

/// The attributes up to the first that is malformed, and whether that is all of them.
pub(super) fn attributes<'a>(
    out: &Collector<'a>,
    mut attributes: XmlAttributes<'a>,
) -> (Vec<(&'a str, Value)>, bool) {
    let mut found = Vec::new();
    for attribute in attributes.with_checks(false).take(XML_ATTRIBUTES + 1) {
        let Ok(attribute) = attribute else { return (found, false) };
        let range = out.range_of(&attribute.value);
        let is_single = out.text[..range.start].ends_with('\'');
        let layer = if is_single { Layer::XmlSingleQuoted } else { Layer::XmlDoubleQuoted };
        found.push((attribute.key.0, Value { is_plain: false, ..Value::plain(range, layer) }));
    }
    (found, true)
}
