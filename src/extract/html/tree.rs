//! Reads a tangled page from its tree.

use std::rc::Rc;

use foldhash::HashSet;
use html5ever::{QualName, ns};
use markup5ever_rcdom::{Handle, NodeData};

use super::{builder, tokenizer};
use crate::extract::markup::{Attributes, Element, Name, Namespace, Page, Parent, Scope, Tag};

pub(super) fn read(mut page: Page<'_, '_>) {
    let sink = match builder::build(page.out) {
        Ok(sink) => sink,
        Err(limit) => return page.out.refuse(limit),
    };
    let (bytes, texts) = (page.out.text.as_bytes(), sink.texts.take());
    let mut attributes = Attributes::new(page.out.wanted.scripts);
    // A misnested formatting element is cloned, stamp and all, but is one link in the source.
    let mut seen = HashSet::default();
    let mut pending = Vec::new();
    let children = |node: &Handle| node.children.take().into_iter().rev();
    pending.extend(
        children(&sink.dom.document).map(|root| (root, Scope::Document, Parent::Other, None)),
    );
    while let Some((node, scope, parent, form_method)) = pending.pop() {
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
        let element =
            Element { namespace, tag, attributes: &attributes, scope, parent, form_method };
        if let Some(text) = page.element(&element)
            && let Some((_, pieces)) = texts.get(&Rc::as_ptr(&node))
        {
            page.text(text, pieces);
        }
        let scope = element.inner_scope(page.out);
        if scope != Scope::Inert {
            let (parent, form_method) = (element.as_parent(), element.inner_form_method());
            let holder = template_contents.take().unwrap_or_else(|| node.clone());
            pending.extend(children(&holder).map(|child| (child, scope, parent, form_method)));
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
