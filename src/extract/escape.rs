//! Writing text through one layer of escapes.

use std::fmt::Write;

use encoding_rs::{Encoding, ISO_2022_JP, UTF_8};

use super::syntax::Layer;

/// How one character is written.
enum Escaping {
    Plain,
    Named(&'static str),
    NumericReference,
    Backslashed,
    CssCode,
    JsonCode,
    TomlCode,
    /// This is for want of an escape. The URL is then written otherwise, but names the same thing.
    PercentEncoded,
}

/// Escapes what the layer would misread and, if it has the means, what the encoding lacks.
pub(super) fn escape(text: &str, layer: Layer, encoding: &'static Encoding) -> String {
    write(text, |character| escaping(character, layer, !can_encode(character, encoding)))
}

pub(super) fn percent_encode(text: &str, is_barred: impl Fn(char) -> bool) -> String {
    write(
        text,
        |character| if is_barred(character) { Escaping::PercentEncoded } else { Escaping::Plain },
    )
}

pub(super) fn can_encode(character: char, encoding: &'static Encoding) -> bool {
    if character.is_ascii() && encoding != ISO_2022_JP || encoding.output_encoding() == UTF_8 {
        return true;
    }
    // Encoders map a few characters to others that look alike.
    let mut buffer = [0; 4];
    let text = &*character.encode_utf8(&mut buffer);
    encoding.decode_without_bom_handling(&encoding.encode(text).0).0 == text
}

/// Whether a valid HTML attribute value can hold the character only in quotes or escaped.
pub(super) fn needs_quotes(character: char) -> bool {
    character.is_ascii_whitespace() || matches!(character, '"' | '\'' | '<' | '=' | '>' | '`')
}

fn escaping(character: char, layer: Layer, is_lacking: bool) -> Escaping {
    use Escaping::*;
    use Layer::*;
    let is_control = character.is_ascii_control();
    match layer {
        DoubleQuotedAttribute
        | SingleQuotedAttribute
        | UnquotedAttribute
        | UnquotedAttributePart
        | BareAttribute
        | HtmlText
        | XmlDoubleQuoted
        | XmlSingleQuoted
        | XmlText => {
            let is_xml = matches!(layer, XmlDoubleQuoted | XmlSingleQuoted | XmlText);
            let is_unquoted = matches!(layer, UnquotedAttribute | UnquotedAttributePart);
            match character {
                '&' => Named("&amp;"),
                '<' => Named("&lt;"),
                '>' => Named("&gt;"),
                '"' if matches!(layer, DoubleQuotedAttribute | XmlDoubleQuoted) => Named("&quot;"),
                '\'' if matches!(layer, SingleQuotedAttribute | XmlSingleQuoted) => {
                    NumericReference
                }
                // HTML reads references to these as windows-1252.
                '\u{80}'..='\u{9F}' if !is_xml => Plain,
                _ if is_lacking || is_control || (is_unquoted && needs_quotes(character)) => {
                    NumericReference
                }
                _ => Plain,
            }
        }
        // `<` and `>` could end the element or the CDATA section around CSS or JSON.
        CssUrl | CssString => match character {
            _ if is_lacking || is_control => CssCode,
            '<' | '>' => CssCode,
            '\\' | '"' | '\'' => Backslashed,
            '(' | ')' | ' ' if layer == CssUrl => Backslashed,
            _ => Plain,
        },
        JsonString | TomlBasicString => match character {
            '\\' | '"' => Backslashed,
            _ if layer == TomlBasicString && (is_lacking || is_control) => TomlCode,
            '<' | '>' if layer == JsonString => JsonCode,
            _ if is_lacking || is_control => JsonCode,
            _ => Plain,
        },
        JavaScriptString => match character {
            '\\' | '"' | '\'' | '`' | '$' => Backslashed,
            '<' | '>' | '\u{2028}' | '\u{2029}' => JsonCode,
            _ if is_lacking || is_control => JsonCode,
            _ => Plain,
        },
        _ if cannot_hold(layer, character) => PercentEncoded,
        _ => Plain,
    }
}

/// This serves the layers that have no escapes.
fn cannot_hold(layer: Layer, character: char) -> bool {
    match layer {
        Layer::SpaceList | Layer::Srcset => character.is_ascii_whitespace(),
        Layer::RefreshDoubleQuoted => character == '"',
        Layer::RefreshSingleQuoted => character == '\'',
        Layer::TomlLiteralString => character == '\'' || character.is_ascii_control(),
        Layer::Verbatim => character.is_ascii_control(),
        Layer::RawText => character == '<',
        Layer::Cdata => character == '>',
        _ => false,
    }
}

fn write(text: &str, escaping: impl Fn(char) -> Escaping) -> String {
    let mut out = String::with_capacity(text.len());
    for character in text.chars() {
        let code = u32::from(character);
        // Writing to a string cannot fail.
        let _ = match escaping(character) {
            Escaping::Plain => out.write_char(character),
            Escaping::Named(reference) => out.write_str(reference),
            Escaping::NumericReference => write!(out, "&#{code};"),
            Escaping::Backslashed => write!(out, "\\{character}"),
            Escaping::CssCode => write!(out, "\\{code:x} "),
            Escaping::JsonCode => character
                .encode_utf16(&mut [0; 2])
                .iter()
                .try_for_each(|unit| write!(out, "\\u{unit:04x}")),
            Escaping::TomlCode => write!(out, "\\U{code:08x}"),
            Escaping::PercentEncoded => character
                .encode_utf8(&mut [0; 4])
                .bytes()
                .try_for_each(|byte| write!(out, "%{byte:02X}")),
        };
    }
    out
}
