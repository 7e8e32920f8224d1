//! Builds a page's tree with html5ever's tree builder.
//!
//! The tokens come from our tokenizer, since html5ever's gives no offsets and takes quadratic time
//! over attributes. A tag that matters carries its offset as an attribute, its *stamp*, and
//! otherwise only what tree construction looks at.

use std::borrow::Cow;
use std::cell::Cell;
use std::hash::BuildHasher;
use std::ops::Range;
use std::rc::Rc;

use foldhash::{HashMap, HashSet};
use html5ever::interface::Tracer;
use html5ever::tendril::StrTendril;
use html5ever::tokenizer::{self as parser, BufferQueue, TagKind, TokenSink, Tokenizer};
use html5ever::tree_builder::{TreeBuilder, TreeBuilderOpts};
use html5ever::{Attribute, LocalName, QualName, local_name, ns};
use markup5ever_rcdom::Handle;
use memchr::memchr;

use super::conditional;
use super::sink::Sink;
use super::tokenizer::{self, TagToken, Token};
use crate::extract::collector::{Collector, starts_with_ignoring_case};
use crate::extract::markup::{Attr, Attributes, Name, Tag};
use crate::extract::syntax::Layer;
use crate::extract::unescape::Piece;
use crate::limits::{Limit, TREE_DEPTH, TREE_ELEMENTS, TREE_STEPS};

/// What one token costs, in steps of about the time of looking at one open element.
const TOKEN_STEPS: usize = 16;
/// What it costs to compare a formatting tag with one that is open.
const COMPARISON_STEPS: usize = 16;
/// html5ever does not intern names up to this long.
const INLINE_NAME_BYTES: usize = 7;
const TAGS_BETWEEN_CENSUSES: usize = 64;

/// Gives the tree, and the contents of the conditional comments.
pub(super) fn build(out: &mut Collector<'_>) -> Result<(Sink, Vec<Piece>), Limit> {
    let sink = Sink::default();
    sink.elements.set(out.usage.tree_elements);
    sink.steps.set(out.usage.tree_steps);
    let options = TreeBuilderOpts { scripting_enabled: false, ..Default::default() };
    let mut builder = Builder {
        out,
        parser: Tokenizer::new(TreeBuilder::new(sink, options), Default::default()),
        attributes: Attributes::new(out.wanted),
        aliases: HashMap::default(),
        conditionals: Vec::new(),
        is_in_noscript: false,
        tags: 0,
        markers: 0,
        formatting: 0,
    };
    builder.read()?;
    let Builder { parser, conditionals, .. } = builder;
    let sink = parser.sink.sink;
    (out.usage.tree_elements, out.usage.tree_steps) = (sink.elements.get(), sink.steps.get());
    Ok((sink, conditionals))
}

/// The offsets of the tags that gave an element its attributes. Only `html` and `body` have several.
pub(super) fn stamps(attrs: &[Attribute]) -> impl Iterator<Item = usize> {
    let stamps = attrs.iter().filter(|attr| attr.name.local.starts_with('@'));
    stamps.filter_map(|stamp| stamp.value.parse().ok())
}

/// The attribute that is given to a `meta` between `<noscript>` and `</noscript>`. The tree does not
/// show this, since an `img` or text before it closes a `noscript` in the head.
const IN_NOSCRIPT: LocalName = local_name!("noscript");

pub(super) fn is_in_noscript(attrs: &[Attribute]) -> bool {
    attrs.iter().any(|attr| attr.name.local == IN_NOSCRIPT)
}

struct Builder<'c, 'a> {
    out: &'c Collector<'a>,
    /// html5ever's tokenizer reads only doctypes. Its sink is the tree builder.
    parser: Tokenizer<TreeBuilder<Handle, Sink>>,
    attributes: Attributes,
    /// Short names for unknown elements: html5ever interns long ones in a table of fixed size.
    aliases: HashMap<String, LocalName>,
    conditionals: Vec<Piece>,
    is_in_noscript: bool,
    tags: usize,
    /// At most how many markers, and about how many elements, are in the active formatting list.
    markers: usize,
    formatting: usize,
}

impl Builder<'_, '_> {
    fn sink(&self) -> &Sink {
        &self.parser.sink.sink
    }

    fn read(&mut self) -> Result<(), Limit> {
        let bytes = self.out.text.as_bytes();
        let (mut at, mut is_in_prolog) = (0, true);
        while let Some(length) = memchr(b'<', &bytes[at..]) {
            let start = at + length;
            self.text(at..start, Layer::HtmlText)?;
            let is_foreign =
                self.parser.sink.adjusted_current_node_present_but_not_in_html_namespace();
            self.attributes.clear();
            let token;
            (token, at) = tokenizer::token(bytes, start, is_foreign, |attr, name, value| {
                self.attributes.add_or_opt_out(attr, name, value, self.out);
            });
            match token {
                Token::Start(token) => {
                    is_in_prolog = false;
                    self.is_in_noscript |= token.tag == Tag::Noscript && !is_foreign;
                    let attrs = self.attrs(token.tag, start);
                    if self.out.is_standalone && token.tag.is_table_part() {
                        self.table_part_of_fragment(token, attrs)?;
                        continue;
                    }
                    if self.tag(TagKind::StartTag, token, attrs)? {
                        let end = tokenizer::raw_text_end(bytes, at, token.tag).unwrap_or(at);
                        self.sink().text.set(Some(Piece::new(at..end, Layer::RawText)));
                        self.send(parser::CharacterTokens("text".into()))?;
                        at = end;
                    }
                }
                Token::End(token) => {
                    self.is_in_noscript &= token.tag != Tag::Noscript;
                    self.tag(TagKind::EndTag, token, Vec::new())?;
                }
                Token::Comment
                    if is_in_prolog
                        && starts_with_ignoring_case(&self.out.text[start..at], "<!doctype") =>
                {
                    is_in_prolog = false;
                    let doctype = BufferQueue::default();
                    doctype.push_back(self.out.text[start..at].into());
                    let _ = self.parser.feed(&doctype);
                }
                Token::Comment => {
                    self.conditionals.extend(conditional::content(self.out, start..at));
                    self.send(parser::CommentToken(StrTendril::new()))?;
                }
                Token::Cdata(text) => self.text(text, Layer::Cdata)?,
                Token::Text => self.text(start..at, Layer::HtmlText)?,
                Token::Nothing => {}
            }
        }
        self.text(at..bytes.len(), Layer::HtmlText)?;
        self.send(parser::EOFToken).map(drop)
    }

    /// Says whether raw text follows.
    fn send(&self, token: parser::Token) -> Result<bool, Limit> {
        use parser::TokenSinkResult::{Plaintext, RawData};
        let result = self.parser.sink.process_token(token, 1);
        let sink = self.sink();
        sink.charge(TOKEN_STEPS);
        if sink.elements.get() > TREE_ELEMENTS {
            Err(Limit::TreeSize)
        } else if sink.steps.get() > TREE_STEPS {
            Err(Limit::TreeSteps)
        } else {
            Ok(matches!(result, RawData(_) | Plaintext))
        }
    }

    fn text(&self, range: Range<usize>, layer: Layer) -> Result<(), Limit> {
        self.sink().text.set(Some(Piece::new(range.clone(), layer)));
        for (index, part) in self.out.text[range].split('\0').enumerate() {
            if index > 0 {
                self.send(parser::NullCharacterToken)?;
            }
            // Tree construction sees only leading whitespace, and whether anything follows it.
            let piece = [Piece::new(self.out.range_of(part), layer)];
            let mut characters = self.out.escaped().characters(&piece).peekable();
            let mut text = StrTendril::new();
            while let Some(space) = characters.next_if(char::is_ascii_whitespace) {
                if text.len() < 2 {
                    text.push_char(space);
                }
            }
            text.extend(characters.next());
            if !text.is_empty() {
                self.send(parser::CharacterTokens(text))?;
            }
        }
        Ok(())
    }

    /// Says whether raw text follows.
    fn tag(
        &mut self,
        kind: TagKind,
        token: TagToken,
        attrs: Vec<Attribute>,
    ) -> Result<bool, Limit> {
        self.account_for(token.tag)?;
        let (name, self_closing) = (self.name(token), token.is_self_closing);
        let had_duplicate_attributes = false;
        self.send(parser::TagToken(parser::Tag {
            kind,
            name,
            self_closing,
            attrs,
            had_duplicate_attributes,
        }))
    }

    /// A fragment may be meant to go in a table, and the tree builder drops the parts of one that it
    /// does not see. So a `param` takes the stamp, since that is kept anywhere and holds nothing.
    fn table_part_of_fragment(
        &mut self,
        token: TagToken,
        attrs: Vec<Attribute>,
    ) -> Result<(), Limit> {
        self.tag(TagKind::StartTag, token, Vec::new())?;
        if !attrs.is_empty() {
            self.send(parser::TagToken(parser::Tag {
                kind: TagKind::StartTag,
                name: local_name!("param"),
                self_closing: true,
                attrs,
                had_duplicate_attributes: false,
            }))?;
        }
        Ok(())
    }

    /// Charges for searches of the active formatting list, which the sink does not see.
    fn account_for(&mut self, tag: Tag) -> Result<(), Limit> {
        self.tags += 1;
        if self.tags.is_multiple_of(TAGS_BETWEEN_CENSUSES) {
            let census = Census::default();
            self.parser.sink.trace_handles(&census);
            self.formatting = census.formatting.get() / 2;
            if census.handles.get() - self.formatting > TREE_DEPTH {
                return Err(Limit::TreeDepth);
            }
        }
        self.markers +=
            usize::from(matches!(tag, Tag::Applet | Tag::Marquee | Tag::Object | Tag::Template));
        if tag.is_formatting() {
            self.sink().charge(self.formatting * COMPARISON_STEPS + self.markers / 2);
        }
        Ok(())
    }

    fn name(&mut self, token: TagToken) -> LocalName {
        let name = lowered(&self.out.text[token.name.range()]);
        if name.len() <= INLINE_NAME_BYTES {
            return name.into();
        }
        if let Some(known) =
            LocalName::try_static(&name).or_else(|| self.aliases.get(&*name).cloned())
        {
            return known;
        }
        let alias = LocalName::from(format!("#{:x}", self.aliases.len()));
        self.sink().charge(8 * TOKEN_STEPS);
        self.aliases.entry(name.into_owned()).or_insert(alias).clone()
    }

    fn attrs(&self, tag: Tag, start: usize) -> Vec<Attribute> {
        let attributes = &self.attributes;
        let stamp = |name: &str| attribute(name.into(), &start.to_string());
        let looked_at: &[Attr] = match tag {
            Tag::Input => &[Attr::Type],
            Tag::AnnotationXml => &[Attr::Encoding],
            Tag::Font => &[Attr::Color, Attr::Face, Attr::Size],
            _ => &[],
        };
        // A stamp would keep equal formatting tags from being seen as equal.
        let is_decorative = tag.is_formatting()
            && attributes.has_only(&[Attr::Color, Attr::Face, Attr::Size, Attr::Style])
            && attributes.get(Attr::Style).is_none_or(|style| !style.read(self.out).contains('('));
        let mut attrs = match () {
            () if is_decorative => self.digest(start).into_iter().collect(),
            () if attributes.has_only(&[]) => Vec::new(),
            () => vec![stamp("@")],
        };
        for &attr in looked_at {
            let Some(value) = attributes.get(attr) else { continue };
            let value = if tag == Tag::Font { "".into() } else { value.read(self.out) };
            attrs.push(attribute(attr.text().into(), &value));
        }
        if tag == Tag::Meta && self.is_in_noscript {
            attrs.push(attribute(IN_NOSCRIPT, ""));
        }
        if matches!(tag, Tag::Html | Tag::Body) {
            // A repeated tag's stamp is kept if the tag is the first with one of these.
            use Attr::*;
            let merged = [Id, Style, Background, DataLinkshiftIgnore, DataProoferIgnore];
            let present = merged.into_iter().filter(|&attr| attributes.has(attr));
            attrs.extend(present.map(|attr| stamp(&format!("@{}", attr as u8))));
        }
        attrs
    }

    /// One attribute that is equal for two tags if all their attributes are.
    fn digest(&self, start: usize) -> Option<Attribute> {
        let (mut names, mut digest) = (HashSet::default(), None);
        let hasher = foldhash::quality::FixedState::default();
        tokenizer::token(self.out.text.as_bytes(), start, false, |_, name, value| {
            let name = hasher.hash_one(name.to_ascii_lowercase());
            if names.insert(name) {
                *digest.get_or_insert(0) ^= hasher.hash_one((name, value.read(self.out)));
            }
        });
        digest.map(|digest: u64| attribute(local_name!("class"), &format!("{:x}", digest as u32)))
    }
}

fn attribute(name: LocalName, value: &str) -> Attribute {
    Attribute { name: QualName::new(None, ns!(), name), value: value.into() }
}

fn lowered(name: &str) -> Cow<'_, str> {
    let has_upper_case = name.bytes().any(|byte| byte.is_ascii_uppercase());
    if has_upper_case { name.to_ascii_lowercase().into() } else { name.into() }
}

/// Counts the tree builder's open elements and active formatting elements.
#[derive(Default)]
struct Census {
    handles: Cell<usize>,
    /// How many elements are in both lists, and so are counted twice.
    formatting: Cell<usize>,
}

impl Tracer for Census {
    type Handle = Handle;

    fn trace_handle(&self, node: &Handle) {
        self.handles.update(|handles| handles + 1);
        // The third reference is its parent's.
        self.formatting.update(|formatting| formatting + usize::from(Rc::strong_count(node) >= 3));
    }
}
