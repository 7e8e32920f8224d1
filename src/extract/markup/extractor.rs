//! Turns the elements of one document, in tree order, into links and anchors.
//!
//! Two short cuts live here. Without [`Extractor::simple_element`], a check of documentation takes 14 to
//! 27% more instructions. Parsing CSS that has no function would add 11% on a Docusaurus site.

use std::ops::Range;

use super::element::{Ancestry, Attributes, Element, Namespace, TreeScope, Value, is_one_of};
use super::names::{Attr, AttrSet, Tag};
use super::table::{self, Grammar, Row};
use super::{dropped, refresh, srcset, unlisted};
use crate::extract::collector::{Collector, starts_with_ignoring_case};
use crate::extract::document::{Integrity, Refresh};
use crate::extract::dropped::{Dropped, Flaw};
use crate::extract::link::{Holder, Link, Purpose, Role, Span};
use crate::extract::syntax::{Layer, Syntax};
use crate::extract::unescape::Piece;
use crate::extract::{css, json, script};
use crate::limits::{FILE_BYTES, FRAME_DEPTH, Limit};
use crate::shortcuts::Shortcut;

const HYPERLINK: &Holder = &table::holder(Tag::A, Attr::Href);

/// Whether a document has a URL of its own.
#[derive(Clone, Copy, Eq, PartialEq)]
pub(in crate::extract) enum DocumentKind {
    File,
    /// A `srcdoc`, or HTML in a feed.
    Embedded,
}

/// How to read the text of a `style` or `script`.
#[derive(Clone, Copy)]
pub(in crate::extract) struct Text {
    language: Language,
    opts_out: bool,
}

#[derive(Clone, Copy)]
enum Language {
    Css,
    Json(&'static json::Shape),
    /// JSON-LD, whose values may be probable links.
    LinkedData,
    /// The CSS of a `style` in a `template`.
    TemplateCss,
    ImportMap,
    JavaScript,
    /// The text of a `script` that no browser runs, such as JSON or a template.
    Data,
}

pub(in crate::extract) struct Extractor<'c, 'a> {
    pub out: &'c mut Collector<'a>,
    kind: DocumentKind,
    /// The reader for the page in a `srcdoc`.
    pub read_html: fn(&mut Collector<'_>),
    base: Option<u32>,
    /// The links so far that a `base` further on will not affect.
    settled: Vec<Range<usize>>,
    has_refresh: bool,
    /// Such a refresh does nothing where scripts run, so it does not hide a later one.
    has_noscript_refresh: bool,
}

/// What the elements so far mean to those that follow.
#[derive(Clone, Copy, PartialEq)]
pub(in crate::extract) struct ExtractorState {
    pub base: Option<u32>,
    has_refresh: bool,
    has_noscript_refresh: bool,
    upgrades_insecure_requests: bool,
}

impl<'c, 'a> Extractor<'c, 'a> {
    pub fn new(
        out: &'c mut Collector<'a>,
        kind: DocumentKind,
        read_html: fn(&mut Collector<'_>),
    ) -> Self {
        Self {
            out,
            kind,
            read_html,
            base: None,
            settled: Vec::new(),
            has_refresh: false,
            has_noscript_refresh: false,
        }
    }

    pub fn state(&self) -> ExtractorState {
        let Self {
            base,
            has_refresh,
            has_noscript_refresh,
            ref out,
            kind: _,
            read_html: _,
            settled: _,
        } = *self;
        ExtractorState {
            base,
            has_refresh,
            has_noscript_refresh,
            upgrades_insecure_requests: out.document.upgrades_insecure_requests,
        }
    }

    pub fn has_base(&self) -> bool {
        self.base.is_some()
    }

    /// Does what [`Self::element`] would for an HTML element of the document's own tree, if it can
    /// give no more than anchors and a hyperlink, as most can. Says whether it did.
    ///
    /// The attributes that it allows are listed, so any new one leads to [`Self::element`].
    #[inline(always)]
    pub fn simple_element(&mut self, tag: Tag, attributes: &Attributes) -> bool {
        const ALLOWED: AttrSet =
            AttrSet::of(&[Attr::Id, Attr::Name, Attr::Rel]).without(table::LINK_ATTRS);
        let is_a = tag == Tag::A;
        if !attributes.is_within(if is_a { ALLOWED.with(Attr::Href) } else { ALLOWED }) {
            return false;
        }
        if let Some(id) = attributes.get(Attr::Id) {
            self.anchor(id);
        }
        if is_a && let Some(name) = attributes.get(Attr::Name) {
            self.anchor(name);
        }
        if let Some(href) = attributes.get(Attr::Href) {
            self.hyperlink(href);
        }
        true
    }

    #[inline(always)]
    fn hyperlink(&mut self, href: Value) {
        if href.reads_as_written() {
            self.plain_hyperlink(href.span, href.layer);
        } else {
            self.escaped_hyperlink(href);
        }
    }

    /// Its arguments fit in registers, and the link is built where it is to stay.
    #[inline(never)]
    fn plain_hyperlink(&mut self, span: Span, layer: Layer) {
        let base = self.base;
        self.out.push_with(span, |text| Link {
            base,
            ..plain_link(text, Piece { span, layer }, Purpose::Hyperlink, HYPERLINK)
        });
    }

    #[inline(never)]
    fn escaped_hyperlink(&mut self, href: Value) {
        self.out.push(Link { base: self.base, ..self.link(href, Purpose::Hyperlink, HYPERLINK) });
    }

    /// If this returns a [`Text`], the element's text is to be given to [`Self::text`].
    pub fn element(&mut self, element: &Element<'_>) -> Option<Text> {
        let attributes = element.attributes;
        if element.ancestry.scope == TreeScope::Inert {
            return self.inert_element(element);
        }
        let first = self.out.next_link();
        let first_dropped = self.out.document.dropped.len();
        if element.ancestry.scope == TreeScope::Document {
            let name = if element.is_html(Tag::A) { attributes.get(Attr::Name) } else { None };
            attributes.get(Attr::Id).into_iter().chain(name).for_each(|name| self.anchor(name));
        }
        for row in table::own_rows(element) {
            self.attribute(element, row);
        }
        if let Some(hashes) = attributes.get(Attr::Integrity)
            && matches!(element.tag, Tag::Link | Tag::Script)
            && self.out.next_link() > first
        {
            self.out.document.integrity.push(Integrity { link: first as u32, span: hashes.span });
        }
        for row in table::global_rows(element) {
            self.attribute(element, row);
        }
        if element.namespace == Namespace::Svg {
            table::PRESENTATION.iter().for_each(|row| self.attribute(element, row));
        }
        let wanted = &self.out.wanted;
        if attributes.others().len() > 0 || wanted.probable || !wanted.link_attributes.is_empty() {
            self.unlisted_attributes(element, first);
        }
        if attributes.has_any(&[Attr::Src, Attr::Usemap]) || element.tag == Tag::Map {
            let has_link = self.out.next_link() > first;
            dropped::note(self.out, element, has_link);
        }
        if element.opts_out() {
            self.opt_out(first);
            let dropped = &mut self.out.document.dropped[first_dropped..];
            dropped.iter_mut().for_each(|it| it.is_opted_out = true);
        }
        if element.is_html(Tag::Meta) {
            self.policy(element);
        }
        Some(Text { language: self.language(element)?, opts_out: element.opts_out() })
    }

    /// The table has given the element's links from `first` on.
    #[inline(never)]
    fn unlisted_attributes(&mut self, element: &Element<'_>, first: usize) {
        let out = &mut *self.out;
        let first_unlisted = out.next_link();
        unlisted::attributes(out, element, first);
        out.set_base(first_unlisted..out.next_link(), self.base);
        let others = element.attributes.others();
        let scripts = others.filter(|(name, value)| {
            out.wanted.has_script_in(name) && value.span.start < value.span.end
        });
        out.document.scripts.extend(scripts.map(|(_, value)| value.span));
    }

    /// A script may put a copy of a `template` in the page, so its values are probable links.
    #[inline(never)]
    fn inert_element(&mut self, element: &Element<'_>) -> Option<Text> {
        if !self.out.wanted.probable {
            return None;
        }
        let first = self.out.next_link();
        unlisted::attributes(self.out, element, first);
        for row in table::global_rows(element).iter().filter(|row| row.grammar == Grammar::Css) {
            if let Some(style) = element.attributes.get(row.attr) {
                let read = |out: &mut Collector<'_>| css::declarations(out, &row.holder);
                unlisted::template_css(self.out, &[style.piece()], read);
            }
        }
        self.out.set_base(first..self.out.next_link(), self.base);
        let opts_out = element.opts_out();
        if opts_out {
            self.opt_out(first);
        }
        element.is_html(Tag::Style).then_some(Text { language: Language::TemplateCss, opts_out })
    }

    pub fn text(&mut self, text: Text, pieces: &[Piece]) {
        let first = self.out.next_link();
        match text.language {
            Language::Css => self.out.embedded(pieces, |out| {
                css::sheet(out, Some(&const { Holder::element("style") }));
            }),
            Language::Json(shape) => self.out.embedded(pieces, |out| json::read(out, shape)),
            Language::TemplateCss => unlisted::template_css(self.out, pieces, |out| {
                css::sheet(out, Some(&const { Holder::element("style") }));
            }),
            Language::LinkedData => self.out.embedded(pieces, |out| {
                let holder = || &const { Holder::element("script") };
                unlisted::json_values(out, Purpose::ProbableMetadata, holder);
            }),
            Language::ImportMap => self.out.embedded(pieces, |out| {
                json::read(out, &json::IMPORT_MAP);
                out.document.code.import_maps.push(out.text.to_owned());
            }),
            Language::JavaScript => {
                pieces.iter().for_each(|piece| self.script(*piece));
                script::read_inline(self.out, pieces);
            }
            Language::Data => pieces.iter().for_each(|piece| self.script(*piece)),
        }
        self.resolve_now(first);
        if text.opts_out {
            self.opt_out(first);
        }
    }

    #[inline(always)]
    pub fn anchor(&mut self, name: Value) {
        match &self.out.text[name.span.range()] {
            "" => {}
            plain if name.reads_as_written() => self.out.document.anchors.push(plain.into()),
            _ => self.out.document.anchors.push(self.out.read(name.piece())),
        }
    }

    #[inline(always)]
    fn attribute(&mut self, element: &Element<'_>, row: &'static Row) {
        if let Some(value) = element.attributes.get(row.attr)
            && !(row.attr == Attr::XlinkHref && element.attributes.has(Attr::Href))
            && let Some(purpose) = (row.purpose)(element, self.out)
        {
            self.value(element, row, value, purpose);
        }
    }

    fn value(&mut self, element: &Element<'_>, row: &'static Row, value: Value, purpose: Purpose) {
        let (first, holder) = (self.out.next_link(), &row.holder);
        let is_top_level =
            self.kind == DocumentKind::File && element.ancestry.scope == TreeScope::Document;
        let purpose = match purpose {
            Purpose::Base | Purpose::Redirect if element.ancestry.scope != TreeScope::Document => {
                return;
            }
            Purpose::Base => return self.set_base(value, holder),
            // These speak for the page, which a frame or a shadow root cannot.
            Purpose::Redirect if !is_top_level => Purpose::Frame,
            Purpose::Canonical | Purpose::OpenGraphUrl if !is_top_level => Purpose::Informative,
            purpose => purpose,
        };
        match row.grammar {
            Grammar::Url | Grammar::UrlOrBase | Grammar::UrlOrDocument | Grammar::Reference => {
                let link = self.link(value, purpose, holder);
                let is_local = match row.grammar {
                    Grammar::Url | Grammar::Reference if link.text.is_empty() => return,
                    Grammar::UrlOrDocument => value.span.start == value.span.end,
                    Grammar::Reference => link.text.starts_with('#'),
                    _ => false,
                };
                if is_local {
                    return self.local(link, is_top_level);
                }
                self.out.push(link);
            }
            Grammar::SpaceList => self.out.embedded(&[value.piece()], |out| {
                for url in out.text.split_ascii_whitespace() {
                    out.url(&[Piece::new(out.range_of(url), Layer::SpaceList)], purpose, holder);
                }
            }),
            Grammar::Srcset => self.out.embedded(&[value.piece()], |out| {
                for candidate in srcset::candidates(out.text) {
                    match candidate {
                        Ok(url) => out.url(
                            &[Piece::new(out.range_of(url), Layer::Srcset)],
                            purpose,
                            holder,
                        ),
                        Err(text) => {
                            let span = Span::new(out.range_of(text));
                            out.push_dropped(Dropped::new(Flaw::BadDescriptor, text, span, holder));
                        }
                    }
                }
            }),
            Grammar::Refresh => self.refresh(value, element.ancestry, purpose, holder),
            Grammar::Css => return self.css(value, holder),
            Grammar::Html => self.frame(value),
        }
        if purpose.role() == Role::Resource && table::needs_cors(element, row.attr, self.out) {
            self.out.document.links[first..].iter_mut().for_each(|link| link.needs_cors = true);
        }
        let is_read_when_parsed = row.grammar == Grammar::Refresh
            || element.tag == Tag::Script
            || matches!(purpose, Purpose::Stylesheet | Purpose::Frame);
        if is_read_when_parsed {
            self.resolve_now(first);
        } else {
            self.out.set_base(first..self.out.next_link(), self.base);
        }
    }

    #[inline(always)]
    fn link(&self, value: Value, purpose: Purpose, holder: &'static Holder) -> Link<'a> {
        if !value.reads_as_written() {
            return self.out.link(&[value.piece()], purpose, holder);
        }
        plain_link(&self.out.text[value.span.range()], value.piece(), purpose, holder)
    }

    /// Adds a link to the tree that holds it, if that tree is the one at the document's URL.
    fn local(&mut self, link: Link<'a>, is_top_level: bool) {
        if is_top_level {
            let first = self.out.next_link();
            self.out.push(link);
            self.settle(first);
        }
    }

    /// Gives the links from `first` on the base that is in force now, for good.
    pub fn resolve_now(&mut self, first: usize) {
        self.out.set_base(first..self.out.next_link(), self.base);
        self.settle(first);
    }

    fn settle(&mut self, first: usize) {
        let end = self.out.next_link();
        match self.settled.last_mut() {
            Some(last) if last.end == first => last.end = end,
            _ if first < end && self.base.is_none() => self.settled.push(first..end),
            _ => {}
        }
    }

    fn set_base(&mut self, href: Value, holder: &'static Holder) {
        if self.base.is_some() {
            return;
        }
        let index = self.out.next_link();
        self.base = Some(index as u32);
        let mut start = 0;
        for settled in std::mem::take(&mut self.settled) {
            self.out.set_base(start..settled.start, self.base);
            start = settled.end;
        }
        self.out.set_base(start..index, self.base);
        self.out.push(self.link(href, Purpose::Base, holder));
    }

    fn css(&mut self, value: Value, holder: &'static Holder) {
        let raw = &self.out.text.as_bytes()[value.span.range()];
        if memchr::memchr2(b'(', b'&', raw).is_none() && Shortcut::CssWithoutFunctions.take() {
            return;
        }
        let first = self.out.next_link();
        self.out.embedded(&[value.piece()], |out| css::declarations(out, holder));
        self.resolve_now(first);
    }

    fn refresh(
        &mut self,
        content: Value,
        ancestry: Ancestry,
        purpose: Purpose,
        holder: &'static Holder,
    ) {
        let is_in_noscript = ancestry.is_in_noscript;
        if self.has_refresh || is_in_noscript && self.has_noscript_refresh {
            return;
        }
        let first = self.out.next_link();
        let mut delay = None;
        self.out.embedded(&[content.piece()], |out| {
            let Some(refresh) = refresh::parse(out.text) else {
                let span = Span::new(0..out.text.len());
                return out.push_dropped(Dropped::new(Flaw::BadRefresh, out.text, span, holder));
            };
            let is_delayed = refresh.delay_seconds > 0 && purpose == Purpose::Redirect;
            let purpose = if is_delayed { Purpose::DelayedRedirect } else { purpose };
            let url = Piece::new(out.range_of(refresh.url), refresh.layer);
            let link = out.link(&[url], purpose, holder);
            if starts_with_ignoring_case(&link.text, "javascript:") {
                return;
            }
            delay = Some(refresh.delay_seconds);
            if !link.text.is_empty() {
                out.push(link);
            }
        });
        let Some(delay_seconds) = delay else { return };
        if is_in_noscript {
            self.has_noscript_refresh = true;
        } else {
            self.has_refresh = true;
        }
        if purpose == Purpose::Redirect {
            let document = &mut self.out.document;
            let offset = document.links.get(first).map(|link| link.span.start);
            document.refresh =
                offset.map(|offset| Refresh { offset, delay_seconds, is_in_noscript });
        }
    }

    fn frame(&mut self, srcdoc: Value) {
        let usage = &mut self.out.usage;
        usage.frame_depth += 1;
        usage.frame_bytes += srcdoc.span.range().len();
        if usage.frame_depth > FRAME_DEPTH {
            self.out.refuse(Limit::FrameDepth);
        } else if usage.frame_bytes > FILE_BYTES {
            self.out.refuse(Limit::FrameSize);
        }
        self.out.embedded(&[srcdoc.piece()], self.read_html);
        self.out.usage.frame_depth -= 1;
    }

    fn opt_out(&mut self, first: usize) {
        let links = first as u32..self.out.next_link() as u32;
        let opted_out = &mut self.out.document.opted_out;
        // Some links of a `srcdoc` may be there already.
        opted_out.truncate(opted_out.partition_point(|&link| link < links.start));
        opted_out.extend(links);
    }

    fn policy(&mut self, meta: &Element<'_>) {
        if meta.ancestry.scope == TreeScope::Document
            && meta.is(Attr::HttpEquiv, &["content-security-policy"], self.out)
            && let Some(policy) = meta.read(Attr::Content, self.out)
        {
            let mut names = policy.split(';').filter_map(|it| it.split_ascii_whitespace().next());
            self.out.document.upgrades_insecure_requests |=
                names.any(|name| is_one_of(name, &["upgrade-insecure-requests"]));
        }
    }

    fn language(&self, element: &Element<'_>) -> Option<Language> {
        if !matches!(element.tag, Tag::Style | Tag::Script)
            || !matches!(element.namespace, Namespace::Html | Namespace::Svg)
        {
            return None;
        }
        let kind = element.read(Attr::Type, self.out).unwrap_or_default();
        if element.tag == Tag::Style {
            return is_one_of(&kind, &["", "text/css"]).then_some(Language::Css);
        }
        let is_inline = element.namespace == Namespace::Html && !element.attributes.has(Attr::Src);
        let is_run =
            !element.attributes.has(Attr::Src) && table::script(element, self.out).is_some();
        Some(cssparser::match_ignore_ascii_case! { kind.trim_ascii(),
            "importmap" if is_inline => Language::ImportMap,
            "speculationrules" if is_inline => Language::Json(&json::SPECULATION_RULES),
            "application/ld+json" if self.out.wanted.probable => Language::LinkedData,
            _ => if is_run { Language::JavaScript } else { Language::Data },
        })
    }

    fn script(&mut self, piece: Piece) {
        let script = &self.out.text[piece.span.range()];
        if !script.is_empty() {
            let document = &mut self.out.document;
            document.scripted_anchors.extend(json::redirected_fragments(script).map(Into::into));
            document.scripts.extend(self.out.wanted.scripts.then_some(piece.span));
        }
    }
}

/// The link of a value that reads as it is written, which is as `text`.
#[inline(always)]
fn plain_link<'a>(
    text: &'a str,
    Piece { span, layer }: Piece,
    purpose: Purpose,
    holder: &'static Holder,
) -> Link<'a> {
    let (text, syntax) = (text.into(), Syntax::of(layer));
    Link { text, span, purpose, base: None, holder, syntax, needs_cors: false }
}
