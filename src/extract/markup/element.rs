//! An element as the parsers hand it to the link table.

use std::borrow::Cow;
use std::ops::Range;

use super::names::{Attr, AttrSet, Tag};
use crate::extract::collector::Collector;
use crate::extract::document::Wanted;
use crate::extract::link::Span;
use crate::extract::opt_out::MARKERS;
use crate::extract::syntax::Layer;
use crate::extract::unescape::Piece;
use crate::shortcuts::Shortcut;

#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub(in crate::extract) enum Namespace {
    Html,
    Svg,
    MathMl,
    Other,
}

/// The DOM tree that an element is in.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub(in crate::extract) enum TreeScope {
    Document,
    /// A shadow root, or XHTML in a feed: links work, but ids, `base` and `meta` do nothing.
    Shadow,
    /// The contents of a plain `template`.
    Inert,
}

/// What an element is to a `source` directly inside it.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub(in crate::extract) enum Parent {
    Picture,
    /// `audio` or `video` with no `src`.
    Player {
        is_cross_origin: bool,
    },
    Other,
}

/// How a form is submitted.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub(in crate::extract) enum Method {
    Get,
    Post,
    Dialog,
}

/// What an element's ancestors mean to it.
#[derive(Clone, Copy)]
pub(in crate::extract) struct Ancestry {
    pub scope: TreeScope,
    pub parent: Parent,
    /// The method of the form around it.
    pub method: Method,
    /// Whether it stands between `<noscript>` and `</noscript>`, which is text where scripts run.
    pub is_in_noscript: bool,
    /// Whether one of them opts out of a check. This is followed only for [`Wanted::all_opt_outs`].
    pub is_opted_out: bool,
}

impl Ancestry {
    pub const fn top_of(scope: TreeScope) -> Self {
        Self {
            scope,
            parent: Parent::Other,
            method: Method::Get,
            is_in_noscript: false,
            is_opted_out: false,
        }
    }
}

/// The value of an attribute, as written.
#[derive(Clone, Copy, Debug)]
pub(in crate::extract) struct Value {
    pub span: Span,
    pub layer: Layer,
    /// Whether it is known to have no escape, whitespace or control, and so to read as it stands.
    /// Without this a check of documentation takes up to 16% more instructions.
    pub is_plain: bool,
}

impl Value {
    #[inline(always)]
    pub fn plain(range: Range<usize>, layer: Layer) -> Self {
        Self { span: Span::new(range), layer, is_plain: true }
    }

    pub fn piece(self) -> Piece {
        Piece { span: self.span, layer: self.layer }
    }

    #[inline(always)]
    pub fn read<'a>(self, out: &Collector<'a>) -> Cow<'a, str> {
        if self.reads_as_written() {
            out.text[self.span.range()].into()
        } else {
            out.read(self.piece())
        }
    }

    #[inline(always)]
    pub(super) fn reads_as_written(self) -> bool {
        self.is_plain && Shortcut::PlainValues.take()
    }
}

/// The attributes of one element that matter. One instance serves a whole page.
pub(in crate::extract) struct Attributes {
    present: AttrSet,
    values: [Value; Attr::ALL.len()],
    wanted: Wanted,
    /// The attributes that are no [`Attr`] but are wanted, each with its range in `other_names`.
    others: Vec<(Span, Value)>,
    other_names: Vec<u8>,
}

impl Attributes {
    pub fn new(wanted: Wanted) -> Self {
        let unset = Value::plain(0..0, Layer::Verbatim);
        Self {
            present: AttrSet::default(),
            values: [unset; _],
            wanted,
            others: Vec::new(),
            other_names: Vec::new(),
        }
    }

    #[inline(always)]
    pub fn clear(&mut self) {
        self.present = AttrSet::default();
        self.others.clear();
    }

    /// Of two attributes with one name, the first counts.
    #[inline(always)]
    pub fn add(&mut self, attr: Attr, name: &[u8], value: Value) {
        if attr == Attr::Other {
            if self.wanted.has_attribute(name) {
                self.add_other(name, value);
            }
        } else if !self.has(attr) {
            self.present = self.present.with(attr);
            self.values[attr as usize] = value;
        }
    }

    #[inline(never)]
    fn add_other(&mut self, name: &[u8], value: Value) {
        if self.others.is_empty() {
            self.other_names.clear();
        }
        let start = self.other_names.len();
        self.other_names.extend_from_slice(name);
        self.others.push((Span::new(start..self.other_names.len()), value));
    }

    /// Like [`Self::add`], but a marker among the classes counts as that attribute, if that is wanted.
    #[inline(always)]
    pub fn add_or_opt_out(&mut self, attr: Attr, name: &[u8], value: Value, out: &Collector<'_>) {
        let is_marked = self.wanted.all_opt_outs
            && name.eq_ignore_ascii_case(b"class")
            && value.read(out).split_ascii_whitespace().any(|class| MARKERS.contains(&class));
        self.add(if is_marked { Attr::DataLinkshiftIgnore } else { attr }, name, value);
    }

    #[inline(always)]
    pub fn has(&self, attr: Attr) -> bool {
        self.present.contains(attr)
    }

    #[inline(always)]
    pub fn has_any(&self, attrs: &[Attr]) -> bool {
        self.present.without(AttrSet::of(attrs)) != self.present
    }

    #[inline(always)]
    pub fn has_only(&self, attrs: &[Attr]) -> bool {
        self.is_within(AttrSet::of(attrs))
    }

    #[inline(always)]
    pub(super) fn is_within(&self, attrs: AttrSet) -> bool {
        self.present.without(attrs).is_empty() && self.others.is_empty()
    }

    #[inline(always)]
    pub fn get(&self, attr: Attr) -> Option<Value> {
        self.has(attr).then(|| self.values[attr as usize])
    }

    pub(super) fn among(&self, attrs: AttrSet) -> impl Iterator<Item = (Attr, Value)> {
        self.present.common(attrs).map(|attr| (attr, self.values[attr as usize]))
    }

    /// The wanted attributes that are no [`Attr`], with their names as written.
    pub fn others(&self) -> impl ExactSizeIterator<Item = (&[u8], Value)> {
        self.others.iter().map(|&(name, value)| (&self.other_names[name.range()], value))
    }

    pub fn opts_out(&self) -> bool {
        self.has_any(&[Attr::DataLinkshiftIgnore, Attr::DataProoferIgnore])
    }
}

#[derive(Clone, Copy)]
pub(in crate::extract) struct Element<'e> {
    pub namespace: Namespace,
    pub tag: Tag,
    pub attributes: &'e Attributes,
    pub ancestry: Ancestry,
}

impl Element<'_> {
    pub fn is_html(&self, tag: Tag) -> bool {
        self.tag == tag && self.namespace == Namespace::Html
    }

    pub fn read<'a>(&self, attr: Attr, out: &Collector<'a>) -> Option<Cow<'a, str>> {
        Some(self.attributes.get(attr)?.read(out))
    }

    /// Whether an attribute is one of some keywords, in any case.
    pub fn is(&self, attr: Attr, keywords: &[&str], out: &Collector<'_>) -> bool {
        self.read(attr, out).is_some_and(|value| is_one_of(&value, keywords))
    }

    pub fn opts_out(&self) -> bool {
        self.ancestry.is_opted_out || self.attributes.opts_out()
    }

    pub fn as_parent(&self) -> Parent {
        match (self.namespace, self.tag) {
            (Namespace::Html, Tag::Picture) => Parent::Picture,
            (Namespace::Html, Tag::Audio | Tag::Video) if !self.attributes.has(Attr::Src) => {
                Parent::Player { is_cross_origin: self.attributes.has(Attr::Crossorigin) }
            }
            _ => Parent::Other,
        }
    }

    pub fn method(&self, attr: Attr, out: &Collector<'_>) -> Option<Method> {
        Some(cssparser::match_ignore_ascii_case! { &self.read(attr, out)?,
            "post" => Method::Post,
            "dialog" => Method::Dialog,
            _ => Method::Get,
        })
    }

    /// The ancestry of its children or, for a `template`, of its contents.
    pub fn inside(&self, out: &Collector<'_>) -> Ancestry {
        let Ancestry { mut scope, mut method, .. } = self.ancestry;
        if self.is_html(Tag::Template) && scope != TreeScope::Inert {
            let is_live = self.is(Attr::Shadowrootmode, &["open", "closed"], out);
            scope = if is_live { TreeScope::Shadow } else { TreeScope::Inert };
        } else if self.is_html(Tag::Form) {
            method = self.method(Attr::Method, out).unwrap_or(Method::Get);
        }
        let is_opted_out = out.wanted.all_opt_outs && self.opts_out();
        Ancestry { scope, parent: self.as_parent(), method, is_opted_out, ..self.ancestry }
    }
}

pub(super) fn is_one_of(word: &str, keywords: &[&str]) -> bool {
    keywords.iter().any(|keyword| keyword.eq_ignore_ascii_case(word))
}
