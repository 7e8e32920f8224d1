//! `RcDom`, made to keep only elements and to count the work that is asked of it.

use std::borrow::Cow;
use std::cell::{Cell, RefCell};
use std::rc::Rc;

use foldhash::HashMap;
use html5ever::interface::{ElementFlags, NodeOrText, QuirksMode, TreeSink};
use html5ever::tendril::StrTendril;
use html5ever::{Attribute, ExpandedName, QualName, local_name};
use markup5ever_rcdom::{Handle, Node, NodeData, RcDom};

use crate::extract::unescape::Piece;

#[derive(Default)]
pub(super) struct Sink {
    pub dom: RcDom,
    pub elements: Cell<usize>,
    pub steps: Cell<usize>,
    /// Where the text that is being given to the tree builder is written, until it is used.
    pub text: Cell<Option<Piece>>,
    /// The text of each `style` and `script`. The handle keeps the key from being reused.
    pub texts: RefCell<HashMap<*const Node, (Handle, Vec<Piece>)>>,
}

impl Sink {
    pub fn charge(&self, steps: usize) {
        self.steps.update(|spent| spent.saturating_add(steps));
    }

    /// A node's parent, and its place there. `RcDom` searches from the front, but the nodes that
    /// the tree builder moves are near the back.
    fn place_of(&self, node: &Handle) -> Option<(Handle, usize)> {
        let weak = node.parent.take()?;
        let parent = weak.upgrade();
        node.parent.set(Some(weak));
        let parent = parent?;
        let index =
            parent.children.borrow().iter().rposition(|child| self.same_node(child, node))?;
        Some((parent, index))
    }
}

impl TreeSink for Sink {
    type Handle = Handle;
    type Output = Self;
    type ElemName<'a> = ExpandedName<'a>;

    fn finish(self) -> Self {
        self
    }

    fn parse_error(&self, _: Cow<'static, str>) {}

    fn set_quirks_mode(&self, _: QuirksMode) {}

    fn append_doctype_to_document(&self, _: StrTendril, _: StrTendril, _: StrTendril) {}

    fn get_document(&self) -> Handle {
        self.dom.get_document()
    }

    fn elem_name<'a>(&'a self, target: &'a Handle) -> ExpandedName<'a> {
        self.charge(1);
        self.dom.elem_name(target)
    }

    fn same_node(&self, one: &Handle, other: &Handle) -> bool {
        self.charge(1);
        self.dom.same_node(one, other)
    }

    fn create_element(&self, name: QualName, attrs: Vec<Attribute>, flags: ElementFlags) -> Handle {
        self.elements.update(|elements| elements + 1);
        self.dom.create_element(name, attrs, flags)
    }

    fn create_comment(&self, text: StrTendril) -> Handle {
        self.dom.create_comment(text)
    }

    fn create_pi(&self, target: StrTendril, data: StrTendril) -> Handle {
        self.dom.create_pi(target, data)
    }

    fn append(&self, parent: &Handle, child: NodeOrText<Handle>) {
        match (&child, &parent.data) {
            (NodeOrText::AppendNode(node), _) if is_element(node) => self.dom.append(parent, child),
            (NodeOrText::AppendText(_), NodeData::Element { name, .. })
                if matches!(name.local, local_name!("style") | local_name!("script")) =>
            {
                if let Some(piece) = self.text.take() {
                    let mut texts = self.texts.borrow_mut();
                    let entry = texts.entry(Rc::as_ptr(parent));
                    piece.append_to(&mut entry.or_insert_with(|| (parent.clone(), Vec::new())).1);
                }
            }
            _ => {}
        }
    }

    fn append_before_sibling(&self, sibling: &Handle, child: NodeOrText<Handle>) {
        let NodeOrText::AppendNode(node) = child else { return };
        self.remove_from_parent(&node);
        if let Some((parent, index)) = self.place_of(sibling).filter(|_| is_element(&node)) {
            node.parent.set(Some(Rc::downgrade(&parent)));
            parent.children.borrow_mut().insert(index, node);
        }
    }

    fn append_based_on_parent_node(
        &self,
        table: &Handle,
        previous: &Handle,
        child: NodeOrText<Handle>,
    ) {
        match self.place_of(table) {
            Some(_) => self.append_before_sibling(table, child),
            None => self.append(previous, child),
        }
    }

    fn remove_from_parent(&self, target: &Handle) {
        if let Some((parent, index)) = self.place_of(target) {
            parent.children.borrow_mut().remove(index);
        }
        target.parent.set(None);
    }

    fn reparent_children(&self, node: &Handle, new_parent: &Handle) {
        // Each child that moves is likely a cache miss.
        self.charge(8 * node.children.borrow().len());
        self.dom.reparent_children(node, new_parent);
    }

    fn get_template_contents(&self, target: &Handle) -> Handle {
        self.dom.get_template_contents(target)
    }

    fn add_attrs_if_missing(&self, target: &Handle, attrs: Vec<Attribute>) {
        // It hashes all that the element has.
        self.charge(256);
        self.dom.add_attrs_if_missing(target, attrs);
    }

    fn is_mathml_annotation_xml_integration_point(&self, target: &Handle) -> bool {
        self.dom.is_mathml_annotation_xml_integration_point(target)
    }
}

fn is_element(node: &Node) -> bool {
    matches!(node.data, NodeData::Element { .. })
}
