//! Reading through one layer of escapes, and the way back from what was read to where it stands.

use std::borrow::Cow;
use std::ops::Range;

use memchr::{memchr, memchr2, memchr3};
use quick_xml::events::BytesRef;

use super::entities::Entities;
use super::link::Span;
use super::syntax::Layer;
use crate::shortcuts::Shortcut;

/// A part of a text that is written in one layer.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub(super) struct Piece {
    pub span: Span,
    pub layer: Layer,
}

impl Piece {
    pub fn new(range: Range<usize>, layer: Layer) -> Self {
        Self { span: Span::new(range), layer }
    }

    /// Joins it to the last piece if nothing divides them.
    pub fn append_to(self, pieces: &mut Vec<Self>) {
        match pieces.last_mut() {
            Some(last) if last.layer == self.layer && last.span.end == self.span.start => {
                last.span.end = self.span.end;
            }
            _ if self.span.start < self.span.end => pieces.push(self),
            _ => {}
        }
    }
}

/// A text, and the entities that it declares.
#[derive(Clone, Copy)]
pub(super) struct Escaped<'a, 'e> {
    pub text: &'a str,
    pub entities: Option<&'e Entities>,
}

impl<'a, 'e> Escaped<'a, 'e> {
    /// What the pieces say, joined.
    pub fn read(self, pieces: &[Piece]) -> Cow<'a, str> {
        let mut runs = Runs::new(self, pieces);
        let first = runs.next().map(|run| run.text).unwrap_or_default();
        let Some(second) = runs.next() else { return first };
        let mut read = String::with_capacity(pieces.iter().map(|it| it.span.range().len()).sum());
        read.extend([first, second.text].into_iter().chain(runs.map(|run| run.text)));
        read.into()
    }

    pub fn characters(self, pieces: &[Piece]) -> impl Iterator<Item = char> {
        Runs::new(self, pieces).flat_map(|run| {
            let mut at = 0;
            std::iter::from_fn(move || {
                run.text[at..].chars().next().inspect(|it| at += it.len_utf8())
            })
        })
    }

    pub fn origins<'p>(self, pieces: &'p [Piece]) -> Origins<'a, 'e, 'p> {
        let mut runs = Runs::new(self, pieces);
        let start = runs.at;
        let empty = || Run { raw: start..start, text: "".into(), is_escape: false, piece: 0 };
        Origins {
            run: runs.next().unwrap_or_else(empty),
            run_start: 0,
            open_escape_end: None,
            runs,
        }
    }
}

/// One escape, or the text between two.
struct Run<'a> {
    raw: Range<usize>,
    text: Cow<'a, str>,
    is_escape: bool,
    piece: usize,
}

struct Runs<'a, 'e, 'p> {
    source: Escaped<'a, 'e>,
    pieces: &'p [Piece],
    piece: usize,
    at: usize,
}

impl<'a, 'e, 'p> Runs<'a, 'e, 'p> {
    fn new(source: Escaped<'a, 'e>, pieces: &'p [Piece]) -> Self {
        let at = pieces.first().map_or(0, |piece| piece.span.start as usize);
        Self { source, pieces, piece: 0, at }
    }
}

impl<'a> Iterator for Runs<'a, '_, '_> {
    type Item = Run<'a>;

    fn next(&mut self) -> Option<Run<'a>> {
        while self.at == self.pieces.get(self.piece)?.span.end as usize {
            self.at = self.pieces.get(self.piece + 1)?.span.start as usize;
            self.piece += 1;
        }
        let Piece { span, layer } = self.pieces[self.piece];
        let rest = &self.source.text[self.at..span.end as usize];
        let escape = match find_escape(rest.as_bytes(), layer) {
            Some(0) => read_escape(rest, layer, self.source.entities).ok_or_else(|| {
                find_escape(&rest.as_bytes()[1..], layer).map_or(rest.len(), |next| next + 1)
            }),
            next => Err(next.unwrap_or(rest.len())),
        };
        let is_escape = escape.is_ok();
        let (length, text) = escape.unwrap_or_else(|length| (length, rest[..length].into()));
        self.at += length;
        Some(Run { raw: self.at - length..self.at, text, is_escape, piece: self.piece })
    }
}

/// Where a part of what was read is written.
pub(super) struct Origin {
    pub span: Span,
    /// This is `Unwritable` unless the span can be replaced with no effect on the text around it.
    pub layer: Layer,
}

/// Maps ranges of what was read back to the text. They must come in order and not overlap.
pub(super) struct Origins<'a, 'e, 'p> {
    runs: Runs<'a, 'e, 'p>,
    run: Run<'a>,
    /// The offset of `run` in what was read.
    run_start: usize,
    /// The end of the last escape that new text straight after it could lengthen, like `&#32`.
    open_escape_end: Option<usize>,
}

impl Origins<'_, '_, '_> {
    pub fn of(&mut self, range: Range<usize>) -> Origin {
        self.pass_runs_ending_before(range.start + 1);
        let (start, starts_cleanly) = self.raw_offset(range.start);
        let starts_cleanly = starts_cleanly && self.open_escape_end != Some(start);
        let first_piece = self.run.piece;
        self.pass_runs_ending_before(range.end);
        let (end, ends_cleanly) = self.raw_offset(range.end);
        let span = Span::new(start..end.max(start));
        let is_clean = starts_cleanly && ends_cleanly && self.run.piece == first_piece;
        let layer = match self.runs.pieces.get(first_piece).filter(|_| is_clean) {
            Some(piece) if piece.layer == Layer::UnquotedAttribute && piece.span != span => {
                Layer::UnquotedAttributePart
            }
            Some(piece) => piece.layer,
            None => Layer::Unwritable,
        };
        Origin { span, layer }
    }

    fn pass_runs_ending_before(&mut self, offset: usize) {
        while self.run_start + self.run.text.len() < offset
            && let Some(next) = self.runs.next()
        {
            let raw = &self.runs.source.text[self.run.raw.clone()];
            if self.run.is_escape && raw.ends_with(|last: char| last.is_ascii_alphanumeric()) {
                self.open_escape_end = Some(self.run.raw.end);
            }
            self.run_start += self.run.text.len();
            self.run = next;
        }
    }

    /// An offset inside an escape has no place of its own, and is put at the escape's start.
    fn raw_offset(&self, offset: usize) -> (usize, bool) {
        let Run { raw, text, is_escape, .. } = &self.run;
        match offset.saturating_sub(self.run_start) {
            passed if passed >= text.len() => (raw.end, true),
            passed if *is_escape => (raw.start, passed == 0),
            passed => (raw.start + passed, true),
        }
    }
}

/// The first byte that may not stand for itself.
fn find_escape(bytes: &[u8], layer: Layer) -> Option<usize> {
    use Layer::*;
    match layer {
        DoubleQuotedAttribute
        | SingleQuotedAttribute
        | UnquotedAttribute
        | UnquotedAttributePart
        | HtmlText
        | XmlText => memchr3(b'&', b'\r', 0, bytes),
        RawText | Cdata => memchr2(b'\r', 0, bytes),
        XmlDoubleQuoted | XmlSingleQuoted => {
            bytes.iter().position(|byte| matches!(byte, b'&' | b'\t' | b'\n' | b'\r' | 0))
        }
        CssUrl | CssString => memchr2(b'\\', 0, bytes),
        JsonString | JavaScriptString | TomlBasicString => memchr(b'\\', bytes),
        BareAttribute | SpaceList | Srcset | Refresh | RefreshUnlabelled | RefreshDoubleQuoted
        | RefreshSingleQuoted | ModuleSpecifier | TomlLiteralString | Verbatim | Unwritable => None,
    }
}

/// An escape's length, and what it stands for.
type Escape = (usize, Cow<'static, str>);

const REPLACEMENT: &str = "\u{FFFD}";

fn read_escape(rest: &str, layer: Layer, entities: Option<&Entities>) -> Option<Escape> {
    use Layer::*;
    match (rest.as_bytes()[0], layer) {
        (0, _) => Some((1, REPLACEMENT.into())),
        (b'&', XmlDoubleQuoted | XmlSingleQuoted | XmlText) => xml_reference(rest, entities),
        (b'&', HtmlText) => html_reference(rest, htmlize::Context::General),
        (b'&', _) => html_reference(rest, htmlize::Context::Attribute),
        (b'\\', CssUrl | CssString) => Some(css_escape(rest, layer)),
        (b'\\', JavaScriptString) => javascript_escape(rest),
        (b'\\', _) => json_escape(rest),
        (_, XmlDoubleQuoted | XmlSingleQuoted) => Some((whitespace_length(rest), " ".into())),
        _ => Some((whitespace_length(rest), "\n".into())),
    }
}

/// CR LF counts as one character.
fn whitespace_length(rest: &str) -> usize {
    if rest.starts_with("\r\n") { 2 } else { 1 }
}

/// The references that HTML and XML share, which are nearly all that occur. Looking each up among
/// all of HTML's names would add 76% to the instructions of a check of a Gatsby blog.
fn predefined_reference(rest: &str) -> Option<Escape> {
    [("&amp;", "&"), ("&lt;", "<"), ("&gt;", ">"), ("&quot;", "\""), ("&apos;", "'")]
        .into_iter()
        .find(|(reference, _)| rest.starts_with(reference) && Shortcut::PredefinedReferences.take())
        .map(|(reference, text)| (reference.len(), text.into()))
}

fn html_reference(rest: &str, context: htmlize::Context) -> Option<Escape> {
    predefined_reference(rest).or_else(|| {
        let bytes = rest.as_bytes();
        let name_start = if rest.starts_with("&#") { 2 } else { 1 };
        let name = bytes[name_start..].iter().take_while(|byte| byte.is_ascii_alphanumeric());
        let name_end = name_start + Some(name.count()).filter(|&length| length > 0)?;
        let has_delimiter = matches!(bytes.get(name_end), Some(b';' | b'='));
        let candidate = &rest[..name_end + usize::from(has_delimiter)];
        let Cow::Owned(mut text) = htmlize::unescape_in(candidate, context) else { return None };
        // A reference with no `;` gives one character, and leaves the rest of the candidate.
        let first = text.chars().next()?.len_utf8();
        let left = if candidate.ends_with(&text[first..]) { text.len() - first } else { 0 };
        text.truncate(text.len() - left);
        Some((candidate.len() - left, text.into()))
    })
}

/// HTML's names are understood too: XHTML declares them, and feeds use them without doing so.
pub(super) fn xml_reference(rest: &str, entities: Option<&Entities>) -> Option<Escape> {
    predefined_reference(rest).or_else(|| {
        let end = 1 + memchr2(b';', b'&', &rest.as_bytes()[1..])?;
        let reference = &rest[..=end];
        let name = reference[1..].strip_suffix(';')?;
        let unescape = |text: &str| {
            Escaped { text, entities }
                .read(&[Piece::new(0..text.len(), Layer::XmlText)])
                .into_owned()
        };
        let text = if name.starts_with('#') {
            BytesRef::new(name).resolve_char_ref().ok()??.to_string().into()
        } else if let Some(declared) = entities.and_then(|entities| entities.expand(name, unescape))
        {
            declared.into()
        } else {
            let named = html_reference(reference, htmlize::Context::Attribute);
            named.filter(|(length, _)| *length == reference.len())?.1
        };
        Some((reference.len(), text))
    })
}

fn css_escape(rest: &str, layer: Layer) -> Escape {
    let digits = rest.bytes().skip(1).take(6).take_while(u8::is_ascii_hexdigit).count();
    let after = &rest[1 + digits..];
    if let Ok(code) = u32::from_str_radix(&rest[1..1 + digits], 16) {
        let is_spaced = after.starts_with(|next: char| next.is_ascii_whitespace());
        let length = 1 + digits + if is_spaced { whitespace_length(after) } else { 0 };
        let character = char::from_u32(code).filter(|_| code != 0);
        return (length, character.map_or(REPLACEMENT.into(), |it| it.to_string().into()));
    }
    match after.chars().next() {
        None if layer == Layer::CssString => (1, "".into()),
        None => (1, REPLACEMENT.into()),
        Some('\0') => (2, REPLACEMENT.into()),
        Some('\n' | '\r' | '\x0C') => (1 + whitespace_length(after), "".into()),
        Some(character) => (1 + character.len_utf8(), character.to_string().into()),
    }
}

/// What the content of a JavaScript string says.
pub(crate) fn unescape_script(raw: &str) -> Cow<'_, str> {
    Escaped { text: raw, entities: None }.read(&[Piece::new(0..raw.len(), Layer::JavaScriptString)])
}

/// Octal escapes, which modules may not use, are left as they are written.
fn javascript_escape(rest: &str) -> Option<Escape> {
    let code = |digits: &str, length: usize| {
        let character = char::from_u32(u32::from_str_radix(digits, 16).ok()?)?;
        Some((length, character.to_string().into()))
    };
    match rest[1..].chars().next()? {
        'x' => code(rest.get(2..4)?, 4),
        'u' if rest[2..].starts_with('{') => {
            let digits = rest[3..].bytes().take_while(u8::is_ascii_hexdigit).count();
            code(
                &rest[3..3 + digits],
                3 + digits + usize::from(rest[3 + digits..].starts_with('}')),
            )
        }
        'u' | 'b' | 'f' | 'n' | 'r' | 't' => json_escape(rest),
        'v' => Some((2, "\x0B".into())),
        '0'..='7' => None,
        '\n' | '\r' => Some((1 + whitespace_length(&rest[1..]), "".into())),
        character => Some((1 + character.len_utf8(), character.to_string().into())),
    }
}

fn json_escape(rest: &str) -> Option<Escape> {
    let text = match rest.as_bytes().get(1)? {
        b'/' => "/",
        b'\\' => "\\",
        b'"' => "\"",
        b'b' => "\x08",
        b'f' => "\x0C",
        b'n' => "\n",
        b'r' => "\r",
        b't' => "\t",
        _ => return json_code(rest),
    };
    Some((2, text.into()))
}

fn json_code(rest: &str) -> Option<Escape> {
    // One code unit, or a surrogate pair.
    [6, 12].into_iter().find_map(|length| {
        let text: String = serde_json::from_str(&format!("\"{}\"", rest.get(..length)?)).ok()?;
        Some((length, text.into()))
    })
}
