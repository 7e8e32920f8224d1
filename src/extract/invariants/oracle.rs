//! The link table, fed by a plain walk over the `RcDom` that html5ever parses all by itself.

use html5ever::tendril::TendrilSink;
use html5ever::tokenizer::TokenizerOpts;
use html5ever::tree_builder::TreeBuilderOpts;
use html5ever::{ParseOpts, parse_document};
use markup5ever_rcdom::{Handle, NodeData, RcDom};

use crate::extract::collector::Collector;
use crate::extract::markup::{
    Ancestry, Attr, Attributes, DocumentKind, Element, Extractor, Name, Namespace, Tag, TreeScope,
    Value,
};
use crate::extract::unescape::Piece;
use crate::extract::{Document, Layer, Wanted, html};

/// An element, with its values copied to one string, where the table can read them.
struct Copied {
    namespace: Namespace,
    tag: Tag,
    parent: Option<usize>,
    attributes: Vec<(String, Piece)>,
    text: Piece,
}

pub(super) fn walk<T>(page: &str, summarise: impl FnOnce(&Document<'_>) -> T) -> T {
    let options = ParseOpts {
        tokenizer: TokenizerOpts { discard_bom: false, ..Default::default() },
        tree_builder: TreeBuilderOpts { scripting_enabled: false, ..Default::default() },
    };
    let dom = parse_document(RcDom::default(), options).one(page);
    let (elements, values) = copy(&dom.document);

    let mut out = Collector::new(&values, Wanted::default());
    let mut extractor = Extractor::new(&mut out, DocumentKind::File, html::read_embedded);
    let mut insides = Vec::new();
    for Copied { namespace, tag, parent, attributes: copied, text } in elements {
        let mut attributes = Attributes::new(Wanted::default());
        for (name, Piece { span, layer }) in copied {
            attributes.add(
                Attr::from_xml(&name),
                name.as_bytes(),
                Value { span, layer, is_plain: false },
            );
        }
        let ancestry =
            parent.map_or(Ancestry::top_of(TreeScope::Document), |parent| insides[parent]);
        let element = Element { namespace, tag, attributes: &attributes, ancestry };
        if let Some(language) = extractor.element(&element) {
            extractor.text(language, &[text]);
        }
        insides.push(element.inside(extractor.out));
    }
    summarise(&out.finish().expect("the page is within the limits"))
}

fn copy(document: &Handle) -> (Vec<Copied>, String) {
    let (mut elements, mut values) = (Vec::new(), String::new());
    let mut keep = |value: &str| {
        values.push_str(value);
        Piece::new(values.len() - value.len()..values.len(), Layer::Verbatim)
    };
    let mut pending = vec![(document.clone(), None)];
    while let Some((node, mut parent)) = pending.pop() {
        let mut children = node.children.borrow().clone();
        if let NodeData::Element { name, attrs, template_contents, .. } = &node.data {
            let (namespace, tag) = html::identify(name);
            let mut attributes = Vec::new();
            for attr in attrs.borrow().iter() {
                let prefix =
                    attr.name.prefix.as_ref().map_or(String::new(), |prefix| format!("{prefix}:"));
                attributes.push((prefix + &attr.name.local, keep(&attr.value)));
            }
            let text = children.iter().filter_map(|child| match &child.data {
                NodeData::Text { contents } => Some(contents.borrow().to_string()),
                _ => None,
            });
            let text = keep(&text.collect::<String>());
            elements.push(Copied { namespace, tag, parent, attributes, text });
            parent = Some(elements.len() - 1);
            children.extend(template_contents.borrow().clone());
        }
        pending.extend(children.into_iter().rev().map(|child| (child, parent)));
    }
    (elements, values)
}
