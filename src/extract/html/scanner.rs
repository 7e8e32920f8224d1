//! Reads a page tag by tag, with no tree, for as long as that is sure to give the tree's answer.

use super::Tangled;
use super::context::Context;
use super::foreign::Foreign;
use super::skim::Skim;
use super::tokenizer::{self, TagToken, Token};
use super::vector;
use crate::extract::markup::{Attr, Attributes, Element, Namespace, Page, Parent, Tag, Text};
use crate::extract::syntax::Layer;
use crate::extract::unescape::Piece;

/// Documentation has about this many bytes for each link.
const BYTES_PER_LINK: usize = 128;
const MOST_LINKS_EXPECTED: usize = 1024;

pub(super) fn scan(page: Page<'_, '_>) -> Result<(), Tangled> {
    let bytes = page.out.text.as_bytes();
    page.out.document.links.reserve((bytes.len() / BYTES_PER_LINK).min(MOST_LINKS_EXPECTED));
    let mut attributes = Attributes::new(page.out.wanted.scripts);
    let mut scanner = Scanner {
        bytes,
        page,
        context: Context::default(),
        foreign: Foreign::default(),
        svg_text: None,
    };
    let mut skim = Skim::new(bytes);
    let mut at = 0;
    loop {
        at = scanner.skim(&mut skim, at, &mut attributes)?;
        at = scanner.read_closely(at, &mut attributes)?;
        if at == bytes.len() {
            scanner.end_svg_text();
            return Ok(());
        }
    }
}

struct Scanner<'c, 'a> {
    bytes: &'a [u8],
    page: Page<'c, 'a>,
    context: Context,
    foreign: Foreign,
    /// The open SVG `style` or `script`, and its text so far.
    svg_text: Option<(Text, Vec<Piece>)>,
}

impl Scanner<'_, '_> {
    fn needs_every_tag(&self) -> bool {
        self.context.needs_every_tag() || self.foreign.is_open()
    }

    /// Reads only the tags that may matter, until it needs them all or the page ends.
    fn skim(
        &mut self,
        skim: &mut Skim<'_>,
        mut at: usize,
        attributes: &mut Attributes,
    ) -> Result<usize, Tangled> {
        let bytes = self.bytes;
        while let Some(start) = skim.next(at) {
            attributes.clear();
            let token;
            (token, at) = tokenizer::token(bytes, start, false, |attr, name, value| {
                attributes.add(attr, name, value);
            });
            let Token::Start(token) = token else { continue };
            if token.tag == Tag::A
                && attributes.has_only(&[Attr::Href, Attr::Rel])
                && let Some(href) = attributes.get(Attr::Href)
            {
                self.page.hyperlink(href);
                continue;
            }
            at = self.html_start_tag(token, attributes, at)?;
            if self.needs_every_tag() {
                return Ok(at);
            }
        }
        Ok(bytes.len())
    }

    /// Reads every tag, for as long as it needs to.
    #[inline(never)]
    fn read_closely(
        &mut self,
        mut at: usize,
        attributes: &mut Attributes,
    ) -> Result<usize, Tangled> {
        let bytes = self.bytes;
        while self.needs_every_tag() {
            let start = vector::find(bytes, at, b'<').map_or(bytes.len(), |(start, _)| start);
            self.add_svg_text(Piece::new(at..start, Layer::HtmlText));
            if start == bytes.len() {
                return Ok(start);
            }
            attributes.clear();
            let token;
            (token, at) =
                tokenizer::token(bytes, start, self.foreign.is_current(), |attr, name, value| {
                    attributes.add(attr, name, value);
                });
            match token {
                Token::Start(token) if self.foreign.is_open() => {
                    self.foreign_start_tag(token, attributes)?
                }
                Token::Start(token) => at = self.html_start_tag(token, attributes, at)?,
                Token::End(token) if self.foreign.is_open() => {
                    self.foreign.end_tag(token, bytes)?;
                    self.end_svg_text();
                }
                Token::End(token) => self.context.end_tag(token.tag),
                Token::Cdata(text) => self.add_svg_text(Piece::new(text, Layer::Cdata)),
                Token::Text => self.add_svg_text(Piece::new(start..at, Layer::HtmlText)),
                Token::Comment | Token::Nothing => {}
            }
        }
        Ok(at)
    }

    /// Says where reading goes on, which is after any raw text.
    #[inline(never)]
    fn html_start_tag(
        &mut self,
        token: TagToken,
        attributes: &Attributes,
        end: usize,
    ) -> Result<usize, Tangled> {
        let (namespace, tag) = match token.tag {
            Tag::Svg => (Namespace::Svg, Tag::Svg),
            Tag::Math => (Namespace::MathMl, Tag::Math),
            Tag::Image => (Namespace::Html, Tag::Img),
            tag => (Namespace::Html, tag),
        };
        let (scope, parent) = (self.context.scope(), self.context.parent());
        let element = Element { namespace, tag, attributes, scope, parent, form_method: None };
        if !self.context.start_tag(&element, &self.page)? {
            return Ok(end);
        }
        if namespace != Namespace::Html {
            self.foreign.open(namespace, token)?;
        }
        let text = self.page.element(&element);
        let Some(text_end) = tokenizer::raw_text_end(self.bytes, end, tag) else { return Ok(end) };
        if let Some(text) = text {
            self.page.text(text, &[Piece::new(end..text_end, Layer::RawText)]);
        }
        Ok(text_end)
    }

    fn foreign_start_tag(
        &mut self,
        token: TagToken,
        attributes: &Attributes,
    ) -> Result<(), Tangled> {
        if self.svg_text.is_some() {
            return Err(Tangled);
        }
        let namespace = self.foreign.start_tag(token, attributes)?;
        let scope = self.context.scope();
        let (tag, parent, form_method) = (token.tag, Parent::Other, None);
        let element = Element { namespace, tag, attributes, scope, parent, form_method };
        if let Some(text) = self.page.element(&element)
            && !token.is_self_closing
        {
            self.svg_text = Some((text, Vec::new()));
        }
        Ok(())
    }

    fn add_svg_text(&mut self, piece: Piece) {
        if let Some((_, pieces)) = &mut self.svg_text {
            piece.append_to(pieces);
        }
    }

    fn end_svg_text(&mut self) {
        if let Some((text, pieces)) = self.svg_text.take() {
            self.page.text(text, &pieces);
        }
    }
}
