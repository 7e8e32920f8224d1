//! Reads a page tag by tag, with no tree, for as long as that is sure to give the tree's answer.

use fearless_simd::{Level, Simd, dispatch};

use super::conditional;
use super::context::Context;
use super::fallback::NeedsTreeBuilder;
use super::foreign::Foreign;
use super::prefilter::{Names, Prefilter};
use super::previous_page::Matcher;
use super::tokenizer::{self, TagToken, Token};
use crate::extract::markup::{
    Attributes, Element, Extractor, ExtractorState, Namespace, Tag, Text,
};
use crate::extract::syntax::Layer;
use crate::extract::unescape::Piece;
use crate::extract::vector;
use crate::shortcuts::Shortcut;

/// Documentation has about this many bytes for each link.
const BYTES_PER_LINK: usize = 128;
const MOST_LINKS_EXPECTED: usize = 1024;

pub(super) fn scan(
    extractor: Extractor<'_, '_>,
    matcher: Option<&mut Matcher<'_>>,
) -> Result<ExtractorState, NeedsTreeBuilder> {
    let bytes = extractor.out.text.as_bytes();
    let expected = (bytes.len() / BYTES_PER_LINK).min(MOST_LINKS_EXPECTED);
    extractor.out.document.links.reserve(expected);
    extractor.out.document.anchors.reserve(expected / 2);
    let mut attributes = Attributes::new(extractor.out.wanted);
    let mut scanner = Scanner {
        bytes,
        extractor,
        context: Context::default(),
        foreign: Foreign::default(),
        svg_text: None,
        conditionals: Vec::new(),
    };
    dispatch!(Level::new(), simd => scanner.read(simd, &mut attributes, matcher))?;
    scanner.end_svg_text();
    conditional::read(&mut scanner.extractor, &scanner.conditionals);
    Ok(scanner.extractor.state())
}

struct Scanner<'c, 'a> {
    bytes: &'a [u8],
    extractor: Extractor<'c, 'a>,
    context: Context,
    foreign: Foreign,
    /// The open SVG `style` or `script`, and its text so far.
    svg_text: Option<(Text, Vec<Piece>)>,
    /// The contents of the conditional comments so far.
    conditionals: Vec<Piece>,
}

/// How closely the scanner has to look.
#[derive(Clone, Copy, PartialEq)]
enum Mode {
    /// It sees the tags that the prefilter finds.
    Filtered,
    /// It sees the parts of tables as well.
    FilteredInTable,
    EveryTag,
    /// It sees every tag, and takes no short cut.
    EveryElement,
}

impl Scanner<'_, '_> {
    fn mode(&self) -> Mode {
        if self.foreign.is_open() || !self.context.is_ordinary() {
            Mode::EveryElement
        } else if self.context.needs_every_tag() {
            Mode::EveryTag
        } else if self.context.needs_table_parts() {
            Mode::FilteredInTable
        } else {
            Mode::Filtered
        }
    }

    /// Whether there is a matcher and the scanner is at rest. If so, the matcher is told the state.
    fn rest(&self, mode: Mode, matcher: &mut Option<&mut Matcher<'_>>) -> bool {
        let Some(matcher) = matcher else { return false };
        let is_at_rest = mode == Mode::Filtered && !self.context.is_in_table();
        if is_at_rest {
            matcher.note_state(&self.context, &self.extractor);
        }
        is_at_rest
    }

    #[inline(always)]
    fn read<S: Simd>(
        &mut self,
        simd: S,
        attributes: &mut Attributes,
        mut matcher: Option<&mut Matcher<'_>>,
    ) -> Result<(), NeedsTreeBuilder> {
        let bytes = self.bytes;
        let mut prefilter = Prefilter::new(bytes);
        let mut mode = Mode::Filtered;
        let mut at = 0;
        let mut is_matching = self.rest(mode, &mut matcher);
        loop {
            if is_matching
                && let Some(matcher) = &mut matcher
                && let Some(end) = matcher.pass_repeat(at, self.extractor.out)
            {
                at = end;
            }
            let next = if matches!(mode, Mode::Filtered | Mode::FilteredInTable)
                && Shortcut::Prefilter.take()
            {
                prefilter.next(simd, at)
            } else {
                let next = vector::find(simd, bytes, at, b'<').map(|(start, _)| start);
                self.add_svg_text(Piece::new(at..next.unwrap_or(bytes.len()), Layer::HtmlText));
                next
            };
            let Some(start) = next else { return Ok(()) };
            let Some(name) = tokenizer::tag_name_start(bytes, start) else {
                at = self.other_token(start);
                continue;
            };
            attributes.clear();
            let tag = tokenizer::tag(
                simd,
                bytes,
                name,
                #[inline(always)]
                |attr, name, value| attributes.add(attr, name, value),
            );
            let Some((token, end)) = tag else { return Ok(()) };
            at = end;
            if name > start + 1 {
                self.end_tag(token)?;
            } else if mode != Mode::EveryElement && self.short_cut(token.tag, attributes) {
                continue;
            } else {
                at = self.start_tag(token, attributes, end)?;
            }
            mode = self.mode();
            match mode {
                Mode::Filtered => prefilter.look_for(Names::Usual, at),
                Mode::FilteredInTable => prefilter.look_for(Names::InTable, at),
                Mode::EveryTag | Mode::EveryElement => {}
            }
            is_matching = self.rest(mode, &mut matcher);
        }
    }

    /// Deals with the tag if it can give no more than an anchor and a hyperlink, as most can.
    #[inline(always)]
    fn short_cut(&mut self, tag: Tag, attributes: &Attributes) -> bool {
        if !Shortcut::SimpleTags.is_on() {
            return false;
        }
        if tag.is_table_part() && attributes.has_only(&[]) {
            self.context.start_table_part(tag);
        } else if !(tag.is_neutral() && self.extractor.simple_element(tag, attributes)) {
            return false;
        }
        Shortcut::SimpleTags.fire();
        true
    }

    #[inline(never)]
    fn other_token(&mut self, start: usize) -> usize {
        let (token, end) = tokenizer::other_token(self.bytes, start, self.foreign.is_current());
        match token {
            Token::Cdata(text) => self.add_svg_text(Piece::new(text, Layer::Cdata)),
            Token::Text => self.add_svg_text(Piece::new(start..end, Layer::HtmlText)),
            Token::Comment => {
                self.conditionals.extend(conditional::content(self.extractor.out, start..end))
            }
            _ => {}
        }
        end
    }

    #[inline(always)]
    fn end_tag(&mut self, token: TagToken) -> Result<(), NeedsTreeBuilder> {
        if self.foreign.is_open() {
            self.foreign.end_tag(token, self.bytes)?;
            self.end_svg_text();
        } else {
            self.context.end_tag(token.tag);
        }
        Ok(())
    }

    /// Says where reading goes on, which is after any raw text.
    #[inline(never)]
    fn start_tag(
        &mut self,
        token: TagToken,
        attributes: &Attributes,
        end: usize,
    ) -> Result<usize, NeedsTreeBuilder> {
        if self.foreign.is_open() {
            return self.foreign_start_tag(token, attributes).map(|()| end);
        }
        let (namespace, tag) = match token.tag {
            Tag::Svg => (Namespace::Svg, Tag::Svg),
            Tag::Math => (Namespace::MathMl, Tag::Math),
            Tag::Image => (Namespace::Html, Tag::Img),
            tag => (Namespace::Html, tag),
        };
        let element = Element { namespace, tag, attributes, ancestry: self.context.ancestry() };
        if !self.context.start_tag(
            &element,
            &self.extractor,
            &self.bytes[token.name.start as usize..],
        )? {
            return Ok(end);
        }
        if namespace != Namespace::Html {
            self.foreign.open(namespace, token)?;
        }
        let text = self.extractor.element(&element);
        let Some(text_end) = tokenizer::raw_text_end(self.bytes, end, tag) else { return Ok(end) };
        if let Some(text) = text {
            self.extractor.text(text, &[Piece::new(end..text_end, Layer::RawText)]);
        }
        Ok(text_end)
    }

    fn foreign_start_tag(
        &mut self,
        token: TagToken,
        attributes: &Attributes,
    ) -> Result<(), NeedsTreeBuilder> {
        if self.svg_text.is_some() {
            return Err(NeedsTreeBuilder);
        }
        let namespace = self.foreign.start_tag(token, attributes)?;
        let element =
            Element { namespace, tag: token.tag, attributes, ancestry: self.context.ancestry() };
        if let Some(text) = self.extractor.element(&element)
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
            self.extractor.text(text, &pieces);
        }
    }
}
