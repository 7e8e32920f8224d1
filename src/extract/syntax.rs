//! The layers of quoting and escaping between a link's text and the file that holds it.

macro_rules! layers {
    ($($(#[$doc:meta])* $name:ident,)*) => {
        /// One layer of quoting or escaping.
        #[derive(Clone, Copy, Debug, Eq, PartialEq)]
        pub(crate) enum Layer {
            $($(#[$doc])* $name,)*
        }

        const LAYERS: &[Layer] = &[$(Layer::$name,)*];
    };
}

layers! {
    DoubleQuotedAttribute,
    SingleQuotedAttribute,
    /// The whole of an attribute value that has no quotes.
    UnquotedAttribute,
    /// Part of such a value, so that quotes cannot be added.
    UnquotedAttributePart,
    /// An attribute with no `=`. Its span is empty, at the end of the name.
    BareAttribute,
    /// The content of an HTML `style` or `script`: nothing is escaped, and `</` may end it.
    RawText,
    /// Text with HTML character references, as in an inline SVG `style`.
    HtmlText,
    XmlDoubleQuoted,
    XmlSingleQuoted,
    XmlText,
    Cdata,
    /// One URL of a list that whitespace separates.
    SpaceList,
    /// The URL of an image candidate.
    Srcset,
    /// A refresh's URL after `url=`.
    Refresh,
    /// A refresh's URL straight after the delay.
    RefreshUnlabelled,
    RefreshDoubleQuoted,
    RefreshSingleQuoted,
    /// The content of a `url()` that has no quotes.
    CssUrl,
    CssString,
    /// An import, or an import map's URL. If it is relative it must begin with `/`, `./` or `../`.
    ModuleSpecifier,
    /// The content of a JSON string.
    JsonString,
    /// The content of a JavaScript string or template.
    JavaScriptString,
    /// The content of a TOML string between `"`.
    TomlBasicString,
    /// The content of a TOML string between `'`, which has no escapes.
    TomlLiteralString,
    /// Nothing is escaped.
    Verbatim,
    /// The link cannot be replaced on its own: it is part of an entity, or markup divides it.
    Unwritable,
}

impl Layer {
    /// Whether a link with this innermost layer is all of an attribute, which is there even if empty.
    pub(super) fn is_whole_value(self) -> bool {
        use Layer::*;
        matches!(
            self,
            DoubleQuotedAttribute
                | SingleQuotedAttribute
                | UnquotedAttribute
                | BareAttribute
                | XmlDoubleQuoted
                | XmlSingleQuoted
        )
    }
}

/// The layers around one link, innermost first.
#[derive(Clone, Copy, Debug, Default, Eq, PartialEq)]
pub(crate) struct Syntax(u64);

const LAYER_BITS: u32 = 5;

// Besides those of frames, a link has at most two layers in an attribute or script, one for that,
// and one in a feed.
const _: () = assert!((crate::limits::FRAME_DEPTH as u32 + 4) * LAYER_BITS <= u64::BITS);
const _: () = assert!(LAYERS.len() < 1 << LAYER_BITS);

impl Syntax {
    pub const fn of(layer: Layer) -> Self {
        Self(layer as u64 + 1)
    }

    /// Adds a layer on the outside.
    pub const fn within(self, layer: Layer) -> Self {
        let used = (u64::BITS - self.0.leading_zeros()).next_multiple_of(LAYER_BITS);
        if used + LAYER_BITS > u64::BITS {
            return Self::of(Layer::Unwritable);
        }
        Self(self.0 | Self::of(layer).0 << used)
    }

    pub fn layers(self) -> impl Iterator<Item = Layer> {
        (0..u64::BITS / LAYER_BITS).map_while(move |depth| {
            let code = (self.0 >> (depth * LAYER_BITS)) as usize % (1 << LAYER_BITS);
            LAYERS.get(code.checked_sub(1)?).copied()
        })
    }
}
