//! The names of elements and attributes that matter, found by their first eight bytes as one integer.

use std::ops::Range;

use crate::extract::vector;

/// This lowers letters, and turns nothing else but controls into part of a known name.
const LOWER_CASE: u64 = u64::from_le_bytes([0x20; 8]);

/// A closed set of names.
pub(in crate::extract) trait Name: Copy + PartialEq + 'static {
    /// Stands for every name outside the set.
    const OTHER: Self;

    fn text(self) -> &'static str;

    /// The name whose first eight bytes are `key`: lower case, little-endian, padded with zeros.
    fn from_key(key: u64) -> Self;

    /// The only name that this one can be, as its first eight bytes tell.
    #[inline(always)]
    fn beginning_as(name: &[u8]) -> Self {
        Self::from_key(key(name))
    }

    /// The same for a name of at least one byte within a text, with no branch on its length.
    #[inline(always)]
    fn beginning_at(bytes: &[u8], name: Range<usize>) -> Self {
        let lowered = vector::word(bytes, name.start) | LOWER_CASE;
        Self::from_key(lowered & u64::MAX >> (64 - 8 * (name.end - name.start).min(8)))
    }

    /// Looks a name up as HTML does, in any case.
    fn from_html(name: &[u8]) -> Self {
        let found = Self::beginning_as(name);
        if found.text().as_bytes().eq_ignore_ascii_case(name) { found } else { Self::OTHER }
    }

    #[inline(always)]
    fn from_xml(name: &str) -> Self {
        let found = Self::beginning_as(name.as_bytes());
        if found == Self::OTHER || vector::is_same(found.text().as_bytes(), name.as_bytes()) {
            found
        } else {
            Self::OTHER
        }
    }
}

macro_rules! names {
    ($set:ident: $($variant:ident $text:literal)*) => {
        #[derive(Clone, Copy, Debug, Eq, PartialEq)]
        pub(in crate::extract) enum $set {
            Other,
            $($variant,)*
        }

        impl $set {
            pub const TEXTS: &'static [&'static str] = &["", $($text,)*];
        }

        impl Name for $set {
            const OTHER: Self = Self::Other;

            fn text(self) -> &'static str {
                Self::TEXTS[self as usize]
            }

            #[inline(always)]
            fn from_key(wanted: u64) -> Self {
                const KEYS: &[u64] = &[0, $(key($text.as_bytes()),)*];
                const MULTIPLIER: u64 = perfect_multiplier(KEYS);
                static NAMES: [$set; SLOTS] = {
                    let mut names = [$set::Other; SLOTS];
                    $(names[slot(KEYS[$set::$variant as usize], MULTIPLIER)] = $set::$variant;)*
                    names
                };
                let found = NAMES[slot(wanted, MULTIPLIER)];
                if KEYS[found as usize] == wanted { found } else { Self::Other }
            }
        }
    };
}

names! { Tag:
    A "a" Animate "animate" AnimateMotion "animateMotion" AnimateTransform "animateTransform"
    AnnotationXml "annotation-xml" Applet "applet" Area "area" Article "article" Aside "aside"
    Audio "audio" B "b" Base "base" Big "big" Blockquote "blockquote" Body "body" Br "br"
    Button "button" Caption "caption" Center "center" Circle "circle" Code "code" Col "col"
    Colgroup "colgroup" Dd "dd" Del "del" Desc "desc" Div "div" Dl "dl" Dt "dt" Em "em"
    Embed "embed" FeImage "feImage" Figure "figure" Font "font" Footer "footer"
    ForeignObject "foreignObject" Form "form" Frame "frame" Frameset "frameset" G "g" H1 "h1"
    H2 "h2" H3 "h3" H4 "h4" H5 "h5" H6 "h6" Head "head" Header "header" Hr "hr" Html "html" I "i"
    Iframe "iframe" Image "image" Img "img" Input "input" Ins "ins" Label "label" Li "li"
    LinearGradient "linearGradient" Link "link" Listing "listing" Main "main" Marquee "marquee"
    Math "math" Menu "menu" Meta "meta" Mi "mi" Mn "mn" Mo "mo" Mpath "mpath" Ms "ms" Mtext "mtext"
    Nav "nav" Nobr "nobr" Noembed "noembed" Noframes "noframes" Noscript "noscript" Object "object"
    Ol "ol" P "p" Path "path" Pattern "pattern" Picture "picture" Plaintext "plaintext" Pre "pre"
    Q "q" RadialGradient "radialGradient" Rect "rect" Ruby "ruby" S "s" Script "script"
    Section "section" Select "select" Set "set" Small "small" Source "source" Span "span"
    Strike "strike" Strong "strong" Style "style" Sub "sub" Sup "sup" Svg "svg" Table "table"
    Tbody "tbody" Td "td" Template "template" Textarea "textarea" TextPath "textPath" Tfoot "tfoot"
    Th "th" Thead "thead" Title "title" Tr "tr" Track "track" Tt "tt" U "u" Ul "ul" Use "use"
    Var "var" Video "video" Xmp "xmp"
}

names! { Attr:
    Action "action" As "as" Background "background" Charset "charset" Cite "cite"
    ClipPath "clip-path" Color "color" Content "content" Crossorigin "crossorigin" Cursor "cursor"
    Data "data" DataLinkshiftIgnore "data-linkshift-ignore" DataProoferIgnore "data-proofer-ignore"
    Encoding "encoding" Face "face" Fill "fill" Filter "filter" Formaction "formaction"
    Formmethod "formmethod" Href "href" Hreflang "hreflang" HttpEquiv "http-equiv" Id "id"
    Imagesrcset "imagesrcset" Integrity "integrity" Longdesc "longdesc" MarkerEnd "marker-end"
    MarkerMid "marker-mid" MarkerStart "marker-start" Mask "mask" Method "method" Name "name"
    Ping "ping" Poster "poster" Property "property" Rel "rel" Shadowrootmode "shadowrootmode"
    Size "size" Src "src" Srcdoc "srcdoc" Srcset "srcset" Stroke "stroke" Style "style" Type "type"
    XlinkHref "xlink:href"
}

const SLOTS: usize = 2048;

#[inline(always)]
const fn key(name: &[u8]) -> u64 {
    match name.len() {
        0 => 0,
        length @ ..8 => vector::packed(name) | LOWER_CASE >> (64 - 8 * length),
        _ => vector::packed(name) | LOWER_CASE,
    }
}

const fn slot(key: u64, multiplier: u64) -> usize {
    (key.wrapping_mul(multiplier) >> (u64::BITS - SLOTS.ilog2())) as usize
}

/// A multiplier that gives each key a slot of its own. Two equal keys fail the build.
const fn perfect_multiplier(keys: &[u64]) -> u64 {
    const GOLDEN_RATIO: u64 = 0x9E37_79B9_7F4A_7C15;
    let mut multiplier = GOLDEN_RATIO;
    loop {
        let mut taken = [false; SLOTS];
        let mut placed = 0;
        while placed < keys.len() && !taken[slot(keys[placed], multiplier)] {
            taken[slot(keys[placed], multiplier)] = true;
            placed += 1;
        }
        if placed == keys.len() {
            return multiplier;
        }
        multiplier = multiplier.wrapping_mul(GOLDEN_RATIO);
    }
}

impl Tag {
    /// Whether the tree builder reopens the element after something else has closed it.
    pub fn is_formatting(self) -> bool {
        use Tag::*;
        matches!(
            self,
            A | B | Big | Code | Em | Font | I | Nobr | S | Small | Strike | Strong | Tt | U
        )
    }

    /// Whether an HTML element holds no link but in its `style`, and means nothing to those after it.
    #[inline(always)]
    pub fn is_ordinary(self) -> bool {
        use Tag::*;
        #[rustfmt::skip]
        const ORDINARY: &[Tag] = &[
            Other, Article, Aside, B, Br, Code, Dd, Div, Dl, Dt, Em, Figure, Font, Footer, H1, H2, H3,
            H4, H5, H6, Header, Hr, I, Label, Li, Main, Nav, Ol, P, Pre, Section, Span, Strong, Tt, Ul,
        ];
        ORDINARY.iter().fold(0_u128, |set, &tag| set | 1 << tag as u8) >> self as u8 & 1 != 0
    }

    /// Whether the element can only stand in a table.
    pub fn is_table_part(self) -> bool {
        use Tag::*;
        matches!(self, Caption | Col | Colgroup | Tbody | Td | Tfoot | Th | Thead | Tr)
    }
}
