//! Follows inline SVG and MathML that is well nested, and the plainest HTML inside it.

use super::fallback::{NeedsTreeBuilder, require};
use super::tokenizer::TagToken;
use crate::extract::link::Span;
use crate::extract::markup::{Attr, Attributes, Namespace, Tag};
use crate::limits::TREE_DEPTH;

/// The open elements, from the outermost `svg` or `math` on.
#[derive(Default)]
pub(super) struct Foreign(Vec<Open>);

#[derive(Clone, Copy)]
struct Open {
    namespace: Namespace,
    tag: Tag,
    name: Span,
    /// Whether it is, or is inside, an HTML `p` that a block would close.
    is_in_paragraph: bool,
    /// Whether it is, or is inside, an HTML `a`, which another would close.
    is_in_link: bool,
}

impl Foreign {
    pub fn is_open(&self) -> bool {
        !self.0.is_empty()
    }

    /// Whether the current element is not HTML.
    pub fn is_current(&self) -> bool {
        self.0.last().is_some_and(|open| open.namespace != Namespace::Html)
    }

    pub fn open(&mut self, namespace: Namespace, token: TagToken) -> Result<(), NeedsTreeBuilder> {
        let TagToken { tag, name, is_self_closing } = token;
        let is_html = namespace == Namespace::Html;
        let is_empty = if is_html { matches!(tag, Tag::Br | Tag::Img) } else { is_self_closing };
        if !is_empty {
            let outer = self.0.last();
            let is_in_paragraph =
                (is_html && tag == Tag::P) || outer.is_some_and(|it| it.is_in_paragraph);
            let is_in_link = (is_html && tag == Tag::A) || outer.is_some_and(|it| it.is_in_link);
            self.0.push(Open { namespace, tag, name, is_in_paragraph, is_in_link });
        }
        require(self.0.len() < TREE_DEPTH)
    }

    /// Opens an element inside the current one, and gives its namespace.
    pub fn start_tag(
        &mut self,
        token: TagToken,
        attributes: &Attributes,
    ) -> Result<Namespace, NeedsTreeBuilder> {
        use Tag::*;
        let current = *self.0.last().ok_or(NeedsTreeBuilder)?;
        let holds_html = match current.namespace {
            Namespace::Svg => matches!(current.tag, ForeignObject | Desc | Title),
            Namespace::MathMl => matches!(current.tag, Mi | Mo | Mn | Ms | Mtext),
            _ => true,
        };
        let namespace = match token.tag {
            Svg if holds_html => Namespace::Svg,
            Math if holds_html => Namespace::MathMl,
            // No start tag among these closes another element.
            tag if holds_html => {
                require(match tag {
                    A => !current.is_in_link,
                    Div | P => !current.is_in_paragraph,
                    Nobr => false,
                    _ => tag.is_formatting() || matches!(tag, Br | Img | Span | Sub | Sup | Label),
                })?;
                Namespace::Html
            }
            tag => {
                let may_switch = match tag {
                    Svg => current.tag == AnnotationXml,
                    AnnotationXml => attributes.has(Attr::Encoding),
                    Font => attributes.has_any(&[Attr::Color, Attr::Face, Attr::Size]),
                    _ => breaks_out(tag),
                };
                require(!may_switch)?;
                current.namespace
            }
        };
        self.open(namespace, token).map(|()| namespace)
    }

    pub fn end_tag(&mut self, token: TagToken, bytes: &[u8]) -> Result<(), NeedsTreeBuilder> {
        let name = &bytes[token.name.range()];
        // It closes the current element, or a foreign one with only foreign ones above it.
        let is_current_foreign = self.is_current();
        loop {
            let open = self.0.pop().ok_or(NeedsTreeBuilder)?;
            require(!is_current_foreign || open.namespace != Namespace::Html)?;
            if bytes[open.name.range()].eq_ignore_ascii_case(name) {
                return Ok(());
            }
            require(is_current_foreign)?;
        }
    }
}

/// Whether the start tag closes all foreign elements around it.
fn breaks_out(tag: Tag) -> bool {
    use Tag::*;
    #[rustfmt::skip]
    const BREAKING: [Tag; 44] = [
        B, Big, Blockquote, Body, Br, Center, Code, Dd, Div, Dl, Dt, Em, Embed, H1, H2, H3, H4, H5,
        H6, Head, Hr, I, Img, Li, Listing, Menu, Meta, Nobr, Ol, P, Pre, Ruby, S, Small, Span,
        Strike, Strong, Sub, Sup, Table, Tt, U, Ul, Var,
    ];
    BREAKING.contains(&tag)
}
