//! The layers of quoting and escaping between a link's text and the file that holds it.

/// One layer of quoting or escaping.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub(crate) enum Layer {
    DoubleQuotedAttribute,
    SingleQuotedAttribute,
    UnquotedAttribute,
    /// An attribute with no `=`. Its span is empty, at the end of the name.
    BareAttribute,
    /// The content of an HTML `style` or `script`: nothing is escaped, and `</` may end it.
    RawText,
    /// Text with HTML character references, as in an inline SVG `style`.
    HtmlText,
    /// One URL of a list that whitespace separates.
    SpaceList,
    /// The content of a JSON string.
    JsonString,
    /// The content of a TOML string between `"`.
    TomlBasicString,
    /// The content of a TOML string between `'`, which has no escapes.
    TomlLiteralString,
}

/// The layers around one link, innermost first.
#[derive(Clone, Copy, Debug, Default, Eq, PartialEq)]
pub(crate) struct Syntax(u64);

impl Syntax {
    pub const fn of(layer: Layer) -> Self {
        Self(layer as u64 + 1)
    }
}
