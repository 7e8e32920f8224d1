//! A new text for a link, escaped for where it stands.
//!
//! Most texts need no escape and are written as they are. Without that, rewriting the JDK's docs takes
//! 54% more instructions.

use std::sync::Arc;

use super::escape::{can_encode, escape, needs_quotes, percent_encode};
use super::json;
use super::link::{Link, Purpose, Span};
use super::markup::refresh;
use super::source::Source;
use super::splice::Edit;
use super::syntax::{Layer, Syntax};
use super::unescape::{Escaped, Piece};
use crate::bytes::{self, is_in};
use crate::limits::{BASE_BYTES, LINK_BYTES};
use crate::shortcuts::Shortcut;

impl Link<'_> {
    /// The edit that replaces the first `replaced` bytes of the link's text by `with`.
    ///
    /// In `href="../a?b&#38;c"`, replacing 3 bytes by `/x/` gives `href="/x/a?b&#38;c"`.
    ///
    /// The rest, and what the old and new parts end with alike, keeps its source bytes. Where the
    /// syntax has no escape for a character it is percent-encoded, and a relative URL in an import
    /// map gains the `./` that it needs. Gives `None` if the link cannot be written.
    pub(crate) fn edit_start(
        &self,
        source: &Source<'_>,
        replaced: usize,
        with: &Arc<str>,
    ) -> Option<Edit> {
        let innermost = self.syntax.layers().next().unwrap_or(Layer::Verbatim);
        if self.syntax.layers().any(|layer| layer == Layer::Unwritable) {
            return None;
        }
        let rest = self.text.get(replaced..)?;
        let raw = source.text.get(self.span.range())?;
        let old_start = &self.text[..replaced];
        let starts_as_it_reads = raw == self.text
            || self.syntax == Syntax::of(innermost)
                && raw.starts_with(old_start)
                && needs_no_escape(old_start);
        if (innermost.is_whole_value() || innermost == Layer::Srcset)
            && innermost != Layer::BareAttribute
            && starts_as_it_reads
            && needs_no_escape(with)
            && Shortcut::PlainEdits.take()
        {
            let span = Span { end: self.span.start + replaced as u32, ..self.span };
            return Some(Edit { span, text: Arc::clone(with) });
        }
        let text = fit_edges([with, rest].concat(), innermost)?;

        // The most that can be kept comes first. Keeping nothing is always possible.
        let (raw_end, head, tail) =
            [common_tail(&self.text, &text), rest, ""].into_iter().find_map(|tail| {
                let head = text.strip_suffix(tail)?;
                let would_open_quotes = head.is_empty() && tail.starts_with(['"', '\'']);
                Some((self.raw_offset_of(tail, raw).filter(|_| !would_open_quotes)?, head, tail))
            })?;
        let raw_tail = &raw[raw_end..];

        // Quotes go around the kept tail too, which is then written again. Only ASCII is sure to
        // come out as the same bytes.
        let can_quote = raw_tail.is_ascii() && !tail.contains('"');
        let wants_quotes = text.is_empty() || head.contains(needs_quotes);
        let (mut head, mut closer) = (head.to_owned(), String::new());
        for (depth, layer) in self.syntax.layers().enumerate() {
            closer = escape(&closer, layer, source.encoding);
            let opener = match layer {
                Layer::BareAttribute => "=\"",
                Layer::UnquotedAttribute if depth == 0 && wants_quotes && can_quote => "\"",
                // Some encoders escape every slash, and the link keeps their habit.
                Layer::JsonString if raw.contains("\\/") => {
                    head = escape(&head, layer, source.encoding).replace('/', "\\/");
                    continue;
                }
                _ => {
                    head = escape(&head, layer, source.encoding);
                    continue;
                }
            };
            head = [opener, &escape(&head, Layer::DoubleQuotedAttribute, source.encoding)].concat();
            closer.push('"');
        }
        if !head.is_ascii() {
            head = percent_encode(&head, |character| !can_encode(character, source.encoding));
        }
        if closer.is_empty() {
            let span = Span { end: self.span.start + raw_end as u32, ..self.span };
            Some(Edit { span, text: head.into() })
        } else {
            Some(Edit { span: self.span, text: [&head, raw_tail, &closer].concat().into() })
        }
    }

    /// Whether an edit to the link cannot change how its page is read: it follows a delimiter, and
    /// trades characters that mean nothing to any layer for others of that kind.
    pub(crate) fn is_inert(&self, edit: &Edit, source: &Source<'_>) -> bool {
        let before = &source.text.as_bytes()[..edit.span.start as usize];
        let replaced = &source.text[edit.span.range()];
        let is_plain_layer = |layer: Layer| {
            layer.is_whole_value()
                || matches!(layer, Layer::Srcset | Layer::CssUrl | Layer::CssString)
        };
        // The file's name decides whether the value of a lazy-loading attribute is a link.
        let old_name = replaced.as_bytes().rsplit(|&byte| byte == b'/').next().unwrap_or_default();
        let keeps_name =
            edit.text.as_bytes().strip_suffix(old_name).is_some_and(|rest| rest.ends_with(b"/"));
        let ends_before_name = source.text[edit.span.end as usize..].starts_with('/');
        // Whether a value is a probable link depends on all of its text.
        !self.purpose.is_probable()
            && (self.purpose != Purpose::Base || edit.text.len() + self.text.len() < BASE_BYTES)
            && edit.text.len() + self.text.len() < LINK_BYTES
            && self.syntax.layers().next().is_some_and(is_plain_layer)
            && matches!(
                before.last(),
                Some(b'"' | b'\'' | b'=' | b'(' | b',' | b';' | b' ' | b'\n')
            )
            && (keeps_name || ends_before_name)
            && (replaced.is_empty() || needs_no_escape(replaced))
            && needs_no_escape(&edit.text)
    }

    /// Whether the link may stand in a style or a script, as opposed to an attribute of its own.
    pub(crate) fn may_be_in_code(&self) -> bool {
        !self.syntax.layers().all(|layer| layer.is_whole_value() || layer == Layer::Srcset)
    }

    /// Where in the link's source a tail of its text begins, unless that is inside an escape.
    fn raw_offset_of(&self, tail: &str, raw: &str) -> Option<usize> {
        if tail.is_empty() || raw == self.text {
            return raw.len().checked_sub(tail.len());
        }
        let layers: Vec<Layer> = self.syntax.layers().collect();
        offset_through(&layers, raw, tail)
    }
}

/// The file's own entities are not at hand, so a tail that uses one is not found.
fn offset_through(layers: &[Layer], raw: &str, tail: &str) -> Option<usize> {
    let Some((&outermost, inner)) = layers.split_last() else {
        return raw.strip_suffix(tail).map(str::len);
    };
    let (escaped, pieces) =
        (Escaped { text: raw, entities: None }, [Piece::new(0..raw.len(), outermost)]);
    let read = escaped.read(&pieces);
    let origin = escaped.origins(&pieces).of(offset_through(inner, &read, tail)?..read.len());
    (origin.layer != Layer::Unwritable).then_some(origin.span.start as usize)
}

/// Whether the text can be written as it is in any layer, as most new texts can.
fn needs_no_escape(text: &str) -> bool {
    let needs_no_escape = |byte: u8| {
        is_in(byte, b'-', b':')
            | is_in(byte, b'?', b'Z')
            | is_in(byte, b'a', b'z')
            | (byte == b'_')
            | (byte == b'%')
            | (byte == b'#')
            | (byte == b'~')
    };
    !text.is_empty() && bytes::all(text.as_bytes(), needs_no_escape)
}

/// What both end with.
fn common_tail<'a>(old: &'a str, new: &str) -> &'a str {
    let length =
        old.bytes().rev().zip(new.bytes().rev()).take_while(|(old, new)| old == new).count();
    let start = (old.len() - length..old.len()).find(|&at| old.is_char_boundary(at));
    &old[start.unwrap_or(old.len())..]
}

/// Changes a URL whose first or last character the syntax around it would take for its own.
fn fit_edges(url: String, layer: Layer) -> Option<String> {
    let encode_first = |url: String, barred: &[char]| match url.strip_prefix(barred) {
        Some(rest) => percent_encode(&url[..1], |_| true) + rest,
        None => url,
    };
    Some(match layer {
        Layer::Srcset => {
            let url = encode_first(url, &[',']);
            url.strip_suffix(',').map(|rest| format!("{rest}%2C")).unwrap_or(url)
        }
        Layer::Refresh => encode_first(url, &['"', '\'']),
        Layer::RefreshUnlabelled if refresh::strip_label(&url).is_some() => format!("./{url}"),
        Layer::RefreshUnlabelled => encode_first(url, &['"', '\'', ';', ',']),
        Layer::ModuleSpecifier if !url.is_empty() && !json::is_url_like(&url) => format!("./{url}"),
        _ => url,
    })
    .filter(|url| !url.is_empty() || layer.is_whole_value())
}
