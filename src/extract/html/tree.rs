//! Reads a page that the scanner gave up, from the tree that html5ever builds.

use std::rc::Rc;

use foldhash::HashSet;
use html5ever::{QualName, ns};
use markup5ever_rcdom::{Handle, NodeData};

use super::tokenizer::{self, Token};
use super::{builder, conditional};
use crate::extract::markup::{
    Ancestry, Attributes, Element, Extractor, Name, Namespace, Tag, TreeScope,
};

pub(super) fn read(mut extractor: Extractor<'_, '_>) {
    let (sink, conditionals) = match builder::build(extractor.out) {
        Ok(built) => built,
        Err(limit) => return extractor.out.refuse(limit),
    };
    let (bytes, texts) = (extractor.out.text.as_bytes(), sink.texts.take());
    let mut attributes = Attributes::new(extractor.out.wanted);
    // A misnested formatting element is cloned, stamp and all, but is one link in the source.
    let mut seen = HashSet::default();
    let mut opted_out = HashSet::default();
    let children = |node: &Handle, ancestry| {
        node.children.take().into_iter().rev().map(move |child| (child, ancestry))
    };
    let mut pending: Vec<_> =
        children(&sink.dom.document, Ancestry::top_of(TreeScope::Document)).collect();
    while let Some((node, ancestry)) = pending.pop() {
        let NodeData::Element { name, attrs, template_contents, .. } = &node.data else { continue };
        let (namespace, mut tag) = identify(name);
        attributes.clear();
        let mut is_opted_out = ancestry.is_opted_out;
        for start in builder::stamps(&attrs.borrow()) {
            let may_repeat = tag.is_formatting() || matches!(tag, Tag::Html | Tag::Body);
            if !may_repeat || seen.insert(start) {
                let (token, _) = tokenizer::token(bytes, start, false, |attr, name, value| {
                    attributes.add_or_opt_out(attr, name, value, extractor.out);
                });
                // The tree may have the element under another name, which stands in for its own.
                if let (Tag::Other, Token::Start(written)) = (tag, token) {
                    tag = written.tag;
                }
            }
            if attributes.opts_out() {
                opted_out.insert(start);
            }
            is_opted_out |= extractor.out.wanted.all_opt_outs && opted_out.contains(&start);
        }
        let ancestry = Ancestry {
            is_in_noscript: builder::is_in_noscript(&attrs.borrow()),
            is_opted_out,
            ..ancestry
        };
        let element = Element { namespace, tag, attributes: &attributes, ancestry };
        if let Some(text) = extractor.element(&element)
            && let Some((_, pieces)) = texts.get(&Rc::as_ptr(&node))
        {
            extractor.text(text, pieces);
        }
        let inside = element.inside(extractor.out);
        if inside.scope != TreeScope::Inert || extractor.out.wanted.probable {
            pending.extend(children(template_contents.borrow().as_ref().unwrap_or(&node), inside));
        }
    }
    conditional::read(&mut extractor, &conditionals);
}

pub(in crate::extract) fn identify(name: &QualName) -> (Namespace, Tag) {
    let namespace = match name.ns {
        ns!(html) => Namespace::Html,
        ns!(svg) => Namespace::Svg,
        _ => Namespace::MathMl,
    };
    (namespace, Tag::from_html(name.local.as_bytes()))
}
