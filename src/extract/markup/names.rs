//! The names of the elements and attributes that matter.

use std::ops::Range;

use crate::extract::vector;

/// This lowers letters, and turns nothing else but controls into part of a known name.
const LOWER_CASE: u64 = u64::from_le_bytes([0x20; 8]);

/// A closed set of names.
pub(in crate::extract) trait Name: Copy + PartialEq + 'static {
    /// This stands for every name outside the set.
    const OTHER: Self;

    fn text(self) -> &'static str;

    /// Looks a name up as HTML does, in any case.
    fn from_html(name: &[u8]) -> Self;

    /// Looks a name up as XML does, in its own case only.
    fn from_xml(name: &str) -> Self;

    /// Like [`Self::from_html`], for a name within a text. It must have no control, and not be empty.
    fn at(bytes: &[u8], name: Range<usize>) -> Self;
}

macro_rules! names {
    ($set:ident: $($variant:ident $text:literal)*) => {
        #[derive(Clone, Copy, Debug, Eq, PartialEq)]
        pub(in crate::extract) enum $set {
            Other,
            $($variant,)*
        }

        impl $set {
            pub const ALL: &'static [Self] = &[Self::Other, $(Self::$variant,)*];
            pub const TEXTS: &'static [&'static str] = &["", $($text,)*];
        }

        impl Name for $set {
            const OTHER: Self = Self::Other;

            fn text(self) -> &'static str {
                Self::TEXTS[self as usize]
            }

            fn from_html(name: &[u8]) -> Self {
                let has_control = name.iter().any(|&byte| byte <= b' ');
                if name.is_empty() || has_control { Self::Other } else { Self::at(name, 0..name.len()) }
            }

            #[inline(always)]
            fn from_xml(name: &str) -> Self {
                match name {
                    $($text => Self::$variant,)*
                    _ => Self::Other,
                }
            }

            #[inline(always)]
            #[allow(non_upper_case_globals)]
            fn at(bytes: &[u8], name: Range<usize>) -> Self {
                $(const $variant: u64 = prefix($text.as_bytes());)*
                let lowered = vector::word(bytes, name.start) | LOWER_CASE;
                let is_whole = |text: &str| {
                    text.len() < 8 || bytes[name.clone()].eq_ignore_ascii_case(text.as_bytes())
                };
                match lowered & u64::MAX >> (64 - 8 * (name.end - name.start).min(8)) {
                    $($variant if is_whole($text) => Self::$variant,)*
                    _ => Self::Other,
                }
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
    LinearGradient "linearGradient" Link "link" Listing "listing" Main "main" Map "map" Marquee "marquee"
    Math "math" Menu "menu" Meta "meta" Mi "mi" Mn "mn" Mo "mo" Mpath "mpath" Ms "ms" Mtext "mtext"
    Nav "nav" Nobr "nobr" Noembed "noembed" Noframes "noframes" Noscript "noscript" Object "object"
    Ol "ol" P "p" Path "path" Pattern "pattern" Picture "picture" Plaintext "plaintext" Pre "pre"
    Q "q" RadialGradient "radialGradient" Rect "rect" Ruby "ruby" S "s" Script "script"
    Section "section" Select "select" Set "set" Small "small" Source "source" Span "span"
    Strike "strike" Strong "strong" Style "style" Sub "sub" Sup "sup" Svg "svg" Table "table"
    Tbody "tbody" Td "td" Template "template" Textarea "textarea" TextPath "textPath" Tfoot "tfoot"
    Th "th" Thead "thead" Title "title" Tr "tr" Track "track" Tt "tt" U "u" Ul "ul" Use "use"
    Var "var" Video "video" Xmp "xmp"
    VFill "v:fill" VImage "v:image" VImagedata "v:imagedata" VOval "v:oval" VRect "v:rect"
    VRoundrect "v:roundrect" VShape "v:shape" VStroke "v:stroke"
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
    Usemap "usemap" XlinkHref "xlink:href"
}

/// The first eight bytes of a name in lower case, as a little-endian number.
const fn prefix(name: &[u8]) -> u64 {
    let mut bytes = [0; 8];
    let mut index = 0;
    while index < name.len() && index < bytes.len() {
        bytes[index] = name[index] | 0x20;
        index += 1;
    }
    u64::from_le_bytes(bytes)
}

impl Attr {
    /// [`Name::from_html`], for constants.
    pub const fn named(name: &[u8]) -> Self {
        let mut index = 1;
        while index < Self::ALL.len() {
            if Self::TEXTS[index].as_bytes().eq_ignore_ascii_case(name) {
                return Self::ALL[index];
            }
            index += 1;
        }
        Self::Other
    }
}

/// A set of attributes, with a bit for each.
#[derive(Clone, Copy, Default, Eq, PartialEq)]
pub(in crate::extract) struct AttrSet(u64);

const _: () = assert!(Attr::ALL.len() <= u64::BITS as usize, "`AttrSet` needs a wider integer");

impl AttrSet {
    #[inline(always)]
    pub const fn of(mut attrs: &[Attr]) -> Self {
        let mut set = Self(0);
        while let [attr, rest @ ..] = attrs {
            set = set.with(*attr);
            attrs = rest;
        }
        set
    }

    #[inline(always)]
    pub const fn with(self, attr: Attr) -> Self {
        Self(self.0 | 1 << attr as u8)
    }

    #[inline(always)]
    pub const fn union(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    #[inline(always)]
    pub const fn without(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }

    #[inline(always)]
    pub const fn contains(self, attr: Attr) -> bool {
        self.0 >> attr as u8 & 1 != 0
    }

    /// The attributes that are in both sets.
    pub fn common(self, other: Self) -> impl Iterator<Item = Attr> {
        let mut bits = self.0 & other.0;
        std::iter::from_fn(move || {
            let attr = Attr::ALL.get(bits.trailing_zeros() as usize)?;
            bits &= bits - 1;
            Some(*attr)
        })
    }

    #[inline(always)]
    pub const fn is_empty(self) -> bool {
        self.0 == 0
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

    /// Whether an HTML element, whatever it links to, changes nothing about how later ones are read.
    #[inline(always)]
    pub fn is_neutral(self) -> bool {
        use Tag::*;
        #[rustfmt::skip]
        const NEUTRAL: &[Tag] = &[
            Other, A, Article, Aside, B, Br, Code, Dd, Div, Dl, Dt, Em, Figure, Font, Footer, H1, H2,
            H3, H4, H5, H6, Header, Hr, I, Label, Li, Main, Nav, Ol, P, Pre, Section, Span, Strong, Tt,
            Ul,
        ];
        static IS_NEUTRAL: [bool; Tag::ALL.len()] = {
            let mut table = [false; _];
            let mut rest = NEUTRAL;
            while let [tag, later @ ..] = rest {
                table[*tag as usize] = true;
                rest = later;
            }
            table
        };
        IS_NEUTRAL[self as usize]
    }

    /// Whether the element can only stand in a table.
    pub fn is_table_part(self) -> bool {
        use Tag::*;
        matches!(self, Caption | Col | Colgroup | Tbody | Td | Tfoot | Th | Thead | Tr)
    }
}
