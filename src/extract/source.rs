//! A file's bytes as text.

use std::borrow::Cow;

use bstr::ByteSlice;
use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};

use super::format::Format;
use super::link::Link;
use super::{html, sniff};

/// A file's bytes, and the text that a browser reads them as, less any byte order mark.
pub(crate) struct Source<'a> {
    pub bytes: &'a [u8],
    pub text: Cow<'a, str>,
    pub encoding: &'static Encoding,
    pub format: Format,
    /// Whether some bytes are not valid in the encoding. The text has U+FFFD for them.
    pub has_invalid_bytes: bool,
    /// Whether it was given as text, so that any encoding that it declares counts for nothing.
    pub is_text: bool,
    /// Whether it is no file of a site, and so may be a fragment or a mail.
    pub is_standalone: bool,
}

impl<'a> Source<'a> {
    /// A feed that has the name of a page, as `feed/index.html` has, is read as a feed.
    pub fn decode(bytes: &'a [u8], format: Format) -> Self {
        let format = sniffed(bytes, format);
        let (encoding, mark) = encoding_and_mark(bytes, format);
        let content = &bytes[mark..];
        let (text, has_invalid_bytes) = encoding.decode_without_bom_handling(content);
        Self {
            bytes,
            text,
            encoding,
            format,
            has_invalid_bytes,
            is_text: false,
            is_standalone: false,
        }
    }

    pub fn of_text(text: &'a str, format: Format) -> Self {
        Self {
            bytes: text.as_bytes(),
            text: text.strip_prefix('\u{FEFF}').unwrap_or(text).into(),
            encoding: UTF_8,
            format: sniffed(text.as_bytes(), format),
            has_invalid_bytes: false,
            is_text: true,
            is_standalone: false,
        }
    }

    /// Reads a new version of the file in the same way.
    pub fn revised<'b>(&self, bytes: &'b [u8]) -> Source<'b> {
        let source = match self.is_text.then(|| str::from_utf8(bytes)) {
            Some(Ok(text)) => Source::of_text(text, self.format),
            _ => Source::decode(bytes, self.format),
        };
        Source { is_standalone: self.is_standalone, ..source }
    }

    /// Whether both this file and a new version of it are read as UTF-8. An edit can move the `meta`
    /// that declares an encoding.
    pub fn is_utf8_as(&self, bytes: &[u8]) -> bool {
        self.is_text || self.encoding == UTF_8 && encoding_and_mark(bytes, self.format).0 == UTF_8
    }

    /// Whether the link has bytes that are not valid in the file's encoding. What a browser makes
    /// of them depends on an HTTP header or on a guess, so the link's URL is not known.
    #[inline]
    pub fn is_undecodable(&self, link: &Link<'_>) -> bool {
        self.has_invalid_bytes && self.text[link.span.range()].contains(char::REPLACEMENT_CHARACTER)
    }
}

fn sniffed(bytes: &[u8], format: Format) -> Format {
    match format {
        Format::Html => sniff::feed(bytes).unwrap_or(format),
        _ => format,
    }
}

/// The encoding, and the length of any byte order mark.
fn encoding_and_mark(bytes: &[u8], format: Format) -> (&'static Encoding, usize) {
    Encoding::for_bom(bytes)
        .unwrap_or_else(|| (declared_encoding(bytes, format).unwrap_or(UTF_8), 0))
}

fn declared_encoding(bytes: &[u8], format: Format) -> Option<&'static Encoding> {
    let is_markup = matches!(format, Format::Html | Format::Xhtml | Format::Svg | Format::Xml);
    let declared = match format {
        _ if is_markup && bytes.starts_with(b"<\0?\0x\0") => return Some(UTF_16LE),
        _ if is_markup && bytes.starts_with(b"\0<\0?\0x") => return Some(UTF_16BE),
        Format::Html => html::declared_encoding(bytes).or_else(|| xml_declaration(bytes)),
        Format::Css => charset_rule(bytes),
        _ if is_markup => xml_declaration(bytes),
        _ => None,
    };
    // What could be read as ASCII is not UTF-16, whatever it says.
    declared.map(|encoding| if [UTF_16LE, UTF_16BE].contains(&encoding) { UTF_8 } else { encoding })
}

fn xml_declaration(bytes: &[u8]) -> Option<&'static Encoding> {
    let (declaration, _) = bytes.strip_prefix(b"<?xml")?.split_once_str(">")?;
    let (_, rest) = declaration.split_once_str("encoding")?;
    match rest.trim_ascii_start().strip_prefix(b"=")?.trim_ascii_start() {
        [quote @ (b'"' | b'\''), rest @ ..] => {
            Encoding::for_label(rest.split_once_str(&[*quote])?.0)
        }
        _ => None,
    }
}

fn charset_rule(bytes: &[u8]) -> Option<&'static Encoding> {
    let (label, rest) = bytes.strip_prefix(b"@charset \"")?.split_once_str("\"")?;
    if rest.starts_with(b";") { Encoding::for_label(label) } else { None }
}
