//! Reads a tangled page from its tree.

use std::rc::Rc;

use foldhash::HashSet;
use html5ever::{QualName, ns};
use markup5ever_rcdom::{Handle, NodeData};

use super::{builder, tokenizer};
use crate::extract::markup::{Attributes, Element, Name, Namespace, Page, Place, Scope, Tag};

pub(super) fn read(mut page: Page<'_, '_>) {
    let sink = match builder::build(page.out) {
        Ok(sink) => sink,
        Err(limit) => return page.out.refuse(limit),
    };
    let (bytes, texts) = (page.out.text.as_bytes(), sink.texts.take());
    let mut attributes = Attributes::new(page.out.wanted);
    // A misnested formatting element is cloned, stamp and all, but is one link in the source.
    let mut seen = HashSet::default();
    let children = |node: &Handle, place| {
        node.children.take().into_iter().rev().map(move |child| (child, place))
    };
    let mut pending: Vec<_> =
        children(&sink.dom.document, Place::top_of(Scope::Document)).collect();
    while let Some((node, place)) = pending.pop() {
        let NodeData::Element { name, attrs, template_contents, .. } = &node.data else { continue };
        let (namespace, tag) = identify(name);
        attributes.clear();
        for start in builder::stamps(&attrs.borrow()) {
            let may_repeat = tag.is_formatting() || matches!(tag, Tag::Html | Tag::Body);
            if !may_repeat || seen.insert(start) {
                tokenizer::token(bytes, start, false, |attr, name, value| {
                    attributes.add(attr, name, value);
                });
            }
        }
        let place = Place { is_in_noscript: builder::is_in_noscript(&attrs.borrow()), ..place };
        let element = Element { namespace, tag, attributes: &attributes, place };
        if let Some(text) = page.element(&element)
            && let Some((_, pieces)) = texts.get(&Rc::as_ptr(&node))
        {
            page.text(text, pieces);
        }
        let inside = element.inside(page.out);
        if inside.scope != Scope::Inert {
            pending.extend(children(template_contents.borrow().as_ref().unwrap_or(&node), inside));
        }
    }
}

pub(in crate::extract) fn identify(name: &QualName) -> (Namespace, Tag) {
    let namespace = match name.ns {
        ns!(html) => Namespace::Html,
        ns!(svg) => Namespace::Svg,
        _ => Namespace::MathMl,
    };
    (namespace, Tag::from_html(name.local.as_bytes()))
}
