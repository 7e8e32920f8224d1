//! Which attribute of which element holds which kind of link.
//!
//! The readers' short cuts are derived from these rows, so a new row needs no other change.

use super::element::{Element, Method, Namespace, Parent, is_one_of};
use super::names::{Attr, AttrSet, Tag};
use crate::extract::collector::{Collector, starts_with_ignoring_case};
use crate::extract::link::{Holder, Purpose};

/// How a value holds its links.
#[derive(Clone, Copy, Eq, PartialEq)]
pub(super) enum Grammar {
    /// One URL. If it is empty there is no link.
    Url,
    /// One URL. If it is empty it means the base.
    UrlOrBase,
    /// One URL. If it is empty it means the document, whatever the base.
    UrlOrDocument,
    /// One URL. If it is only a fragment it names an element of this tree, whatever the base.
    Reference,
    SpaceList,
    Srcset,
    Refresh,
    Css,
    Html,
}

#[derive(Clone, Copy)]
pub(super) struct Row {
    pub attr: Attr,
    pub grammar: Grammar,
    /// This gives `None` if the rest of the element says that the value is no link.
    pub purpose: fn(&Element<'_>, &Collector<'_>) -> Option<Purpose>,
    pub holder: Holder,
}

macro_rules! purpose {
    (($decide:ident)) => {
        $decide
    };
    ($always:ident) => {
        |_, _| Some(Purpose::$always)
    };
}

macro_rules! rows {
    ($tag:ident [$($attr:ident $grammar:ident $purpose:tt),*]) => {
        const {
            &[$(Row {
                attr: Attr::$attr,
                grammar: Grammar::$grammar,
                purpose: purpose!($purpose),
                holder: holder(Tag::$tag, Attr::$attr),
            }),*]
        }
    };
}

macro_rules! table {
    ($($namespace:ident $($tag:ident)|+ => $rows:tt)*) => {
        &[$($((Namespace::$namespace, Tag::$tag, rows!($tag $rows)),)+)*]
    };
}

/// Each row is an attribute, its grammar, and its purpose or the (function) that decides it.
const TABLE: &[(Namespace, Tag, &[Row])] = table! {
    Html A | Area => [Href UrlOrBase Hyperlink, Ping SpaceList Endpoint]
    Html Base => [Href UrlOrBase Base]
    Html Link => [Href Url (relation), Imagesrcset Srcset (preloaded_image)]
    Html Meta => [Content Refresh (refresh), Content Url (property)]
    Html Script => [Src Url (script)]
    Html Img => [Src Url (image), Srcset Srcset Resource, Longdesc Url Informative]
    Html Source => [Src Url (player_source), Srcset Srcset (picture_source)]
    Html Audio => [Src Url (media)]
    Html Video => [Src Url (media), Poster Url Media]
    Html Track => [Src Url Resource]
    Html Form => [Action UrlOrDocument (form)]
    Html Button => [Formaction UrlOrDocument (button)]
    Html Input => [Src Url (image_input), Formaction UrlOrDocument (input)]
    Html Iframe => [Src Url (iframe), Srcdoc Html Frame, Longdesc Url Informative]
    Html Frame => [Src Url Frame, Longdesc Url Informative]
    Html Embed => [Src Url Frame]
    Html Object => [Data Url Frame]
    Html Blockquote | Q | Ins | Del => [Cite UrlOrBase Informative]
    Html Body | Table | Thead | Tbody | Tfoot | Tr | Td | Th => [Background Url Media]
    Html VFill | VImagedata | VStroke => [Src Url (vml_image)]
    Html VImage => [Src Url (vml_image), Href Url (vml_hyperlink)]
    Html VOval | VRect | VRoundrect | VShape => [Href Url (vml_hyperlink)]

    Svg A => [Href UrlOrBase Hyperlink, XlinkHref UrlOrBase Hyperlink, Ping SpaceList Endpoint]
    Svg Image => [Href Url (media), XlinkHref Url (media)]
    Svg Script => [Href Url (script), XlinkHref Url (script)]
    Svg FeImage => [Href Reference Media, XlinkHref Reference Media]
    Svg Use | LinearGradient | RadialGradient | Pattern | TextPath | Mpath | Animate
        | AnimateMotion | AnimateTransform | Set
        => [Href Reference Resource, XlinkHref Reference Resource]
};

/// The rows that apply to every element of HTML, SVG and MathML, after its own.
const GLOBAL: &[Row] = rows!(Other [Style Css Media]);

/// The presentation attributes that take a `url()`, on any SVG element.
pub(super) const PRESENTATION: &[Row] = rows!(Other [
    Fill Css Media, Stroke Css Media, ClipPath Css Media, Mask Css Media, Filter Css Media,
    MarkerStart Css Media, MarkerMid Css Media, MarkerEnd Css Media, Cursor Css Media
]);

/// The attributes that hold a link on some element.
pub(super) const LINK_ATTRS: AttrSet = attrs_with(true).union(attrs_with(false));

/// The attributes that hold no link unless their value has a CSS function or an escape.
pub(in crate::extract) const CSS_ATTRS: AttrSet = attrs_with(true).without(attrs_with(false));

/// The rows of one kind of element.
pub(super) fn own_rows(element: &Element<'_>) -> &'static [Row] {
    static ROWS: [[&[Row]; Tag::ALL.len()]; Namespace::Other as usize + 1] = {
        let mut by_element: [[&[Row]; _]; _] = [[&[]; _]; _];
        let mut rest = TABLE;
        while let [(namespace, tag, rows), later @ ..] = rest {
            let slot = &mut by_element[*namespace as usize][*tag as usize];
            assert!(slot.is_empty(), "an element stands twice in the table");
            *slot = rows;
            rest = later;
        }
        by_element
    };
    ROWS[element.namespace as usize][element.tag as usize]
}

/// The [`GLOBAL`] rows, with this element as their holder.
pub(super) fn global_rows(element: &Element<'_>) -> &'static [Row] {
    static ROWS: [[Row; GLOBAL.len()]; Tag::ALL.len()] = {
        let mut by_tag = [[GLOBAL[0]; _]; _];
        let mut index = 0;
        while index < Tag::ALL.len() * GLOBAL.len() {
            let (tag, row) = (index / GLOBAL.len(), index % GLOBAL.len());
            by_tag[tag][row] = GLOBAL[row];
            by_tag[tag][row].holder = holder(Tag::ALL[tag], GLOBAL[row].attr);
            index += 1;
        }
        by_tag
    };
    if element.namespace == Namespace::Other { &[] } else { &ROWS[element.tag as usize] }
}

/// The attributes of all the rows whose grammar is CSS, or of all the others.
const fn attrs_with(is_css: bool) -> AttrSet {
    const fn of(mut rows: &[Row], is_css: bool) -> AttrSet {
        let mut attrs = AttrSet::of(&[]);
        while let [row, later @ ..] = rows {
            if matches!(row.grammar, Grammar::Css) == is_css {
                attrs = attrs.with(row.attr);
            }
            rows = later;
        }
        attrs
    }
    let mut attrs = of(GLOBAL, is_css).union(of(PRESENTATION, is_css));
    let mut rest = TABLE;
    while let [(_, _, rows), later @ ..] = rest {
        attrs = attrs.union(of(rows, is_css));
        rest = later;
    }
    attrs
}

pub(super) const fn holder(tag: Tag, attr: Attr) -> Holder {
    let element = if matches!(tag, Tag::Other) { None } else { Some(Tag::TEXTS[tag as usize]) };
    Holder { element, attribute: Some(Attr::TEXTS[attr as usize]) }
}

fn relation(link: &Element<'_>, out: &Collector<'_>) -> Option<Purpose> {
    use Purpose::*;
    let destination = link.read(Attr::As, out).unwrap_or_default();
    let of_keyword = |keyword: &str| {
        cssparser::match_ignore_ascii_case! { keyword,
            "stylesheet" => Some(Stylesheet),
            "manifest" => Some(Manifest),
            "preload" if is_one_of(&destination, &["style"]) => Some(Stylesheet),
            "preload" if is_one_of(&destination, &["image", "audio", "video"]) => image(link, out),
            "preload" | "modulepreload" | "prefetch" | "prerender" => Some(Resource),
            "icon" | "apple-touch-icon" | "apple-touch-icon-precomposed"
                | "apple-touch-startup-image" | "mask-icon" => media(link, out),
            "canonical" => Some(Canonical),
            "alternate" if link.attributes.has(Attr::Hreflang) => Some(Published),
            "pingback" | "webmention" | "hub" | "micropub" | "microsub" | "openid.server"
                | "openid2.provider" | "authorization_endpoint" | "token_endpoint" => Some(Endpoint),
            "preconnect" | "dns-prefetch" | "profile" => None,
            "alternate" | "feed" | "search" | "next" | "prev" | "sitemap" | "amphtml" => Some(Metadata),
            _ => (!starts_with_ignoring_case(keyword, "schema.")).then_some(Informative),
        }
    };
    let weakest_first = [
        Informative,
        Metadata,
        Endpoint,
        Published,
        Canonical,
        Media,
        Resource,
        Manifest,
        Stylesheet,
    ];
    link.read(Attr::Rel, out)?
        .split_ascii_whitespace()
        .filter_map(of_keyword)
        .max_by_key(|purpose| weakest_first.iter().position(|other| other == purpose))
}

fn preloaded_image(link: &Element<'_>, out: &Collector<'_>) -> Option<Purpose> {
    let rel = link.read(Attr::Rel, out)?;
    let is_preload = rel.split_ascii_whitespace().any(|keyword| is_one_of(keyword, &["preload"]));
    (is_preload && link.is(Attr::As, &["image"], out)).then_some(Purpose::Resource)
}

fn refresh(meta: &Element<'_>, out: &Collector<'_>) -> Option<Purpose> {
    meta.is(Attr::HttpEquiv, &["refresh"], out).then_some(Purpose::Redirect)
}

fn property(meta: &Element<'_>, out: &Collector<'_>) -> Option<Purpose> {
    let of_name = |attr| {
        cssparser::match_ignore_ascii_case! { &meta.read(attr, out)?,
            "og:url" => Some(Purpose::OpenGraphUrl),
            "og:image" | "og:image:url" | "og:image:secure_url"
                | "og:video" | "og:video:url" | "og:video:secure_url"
                | "og:audio" | "og:audio:url" | "og:audio:secure_url"
                | "twitter:url" | "twitter:image" | "twitter:image:src"
                | "twitter:player" | "twitter:player:stream" => Some(Purpose::Published),
            "msapplication-config" if meta.is(Attr::Content, &["none"], out) => None,
            "msapplication-config" | "msapplication-tileimage" => Some(Purpose::Metadata),
            _ => None,
        }
    };
    if refresh(meta, out).is_some() {
        return None;
    }
    of_name(Attr::Property).or_else(|| of_name(Attr::Name))
}

pub(super) fn script(script: &Element<'_>, out: &Collector<'_>) -> Option<Purpose> {
    let is_run = script.read(Attr::Type, out).is_none_or(|kind| {
        kind.is_empty()
            || cssparser::match_ignore_ascii_case! { kind.trim_ascii(),
                "module" | "text/javascript" | "application/javascript" | "text/ecmascript"
                    | "application/ecmascript" | "application/x-ecmascript"
                    | "application/x-javascript" | "text/javascript1.0" | "text/javascript1.1"
                    | "text/javascript1.2" | "text/javascript1.3" | "text/javascript1.4"
                    | "text/javascript1.5" | "text/jscript" | "text/livescript"
                    | "text/x-ecmascript" | "text/x-javascript" => true,
                _ => false,
            }
    });
    is_run.then_some(Purpose::Resource)
}

/// Whether an element asks for a CORS request for the links in one of its attributes.
pub(super) fn needs_cors(element: &Element<'_>, attr: Attr, out: &Collector<'_>) -> bool {
    let is_marked = element.attributes.has(Attr::Crossorigin);
    match element.tag {
        _ if matches!(attr, Attr::Poster | Attr::Longdesc) => false,
        Tag::Script => is_marked || element.is(Attr::Type, &["module"], out),
        Tag::Link => is_marked || element.is(Attr::Rel, &["modulepreload"], out),
        Tag::Img | Tag::Image | Tag::Audio | Tag::Video => is_marked,
        Tag::Source => element.ancestry.parent == Parent::Player { is_cross_origin: true },
        _ => false,
    }
}

fn upgradeable_unless(is_blocked: bool) -> Purpose {
    if is_blocked { Purpose::Resource } else { Purpose::Media }
}

fn media(element: &Element<'_>, _: &Collector<'_>) -> Option<Purpose> {
    Some(upgradeable_unless(element.attributes.has(Attr::Crossorigin)))
}

fn image(image: &Element<'_>, _: &Collector<'_>) -> Option<Purpose> {
    let blocking = [Attr::Crossorigin, Attr::Srcset, Attr::Imagesrcset];
    let is_in_picture = image.tag == Tag::Img && image.ancestry.parent == Parent::Picture;
    Some(upgradeable_unless(is_in_picture || image.attributes.has_any(&blocking)))
}

fn player_source(source: &Element<'_>, _: &Collector<'_>) -> Option<Purpose> {
    let Parent::Player { is_cross_origin } = source.ancestry.parent else { return None };
    Some(upgradeable_unless(is_cross_origin))
}

fn picture_source(source: &Element<'_>, _: &Collector<'_>) -> Option<Purpose> {
    (source.ancestry.parent == Parent::Picture).then_some(Purpose::Resource)
}

fn image_input(input: &Element<'_>, out: &Collector<'_>) -> Option<Purpose> {
    input.is(Attr::Type, &["image"], out).then_some(Purpose::Media)
}

/// Outlook draws VML in a mail, and no browser does in a page.
fn vml_image(_: &Element<'_>, out: &Collector<'_>) -> Option<Purpose> {
    out.is_standalone.then_some(Purpose::Media)
}

fn vml_hyperlink(_: &Element<'_>, out: &Collector<'_>) -> Option<Purpose> {
    out.is_standalone.then_some(Purpose::Hyperlink)
}

fn iframe(iframe: &Element<'_>, _: &Collector<'_>) -> Option<Purpose> {
    (!iframe.attributes.has(Attr::Srcdoc)).then_some(Purpose::Frame)
}

fn form(form: &Element<'_>, out: &Collector<'_>) -> Option<Purpose> {
    submission(form.inside(out).method)
}

fn button(button: &Element<'_>, out: &Collector<'_>) -> Option<Purpose> {
    if button.is(Attr::Type, &["button", "reset"], out) { None } else { submitter(button, out) }
}

fn input(input: &Element<'_>, out: &Collector<'_>) -> Option<Purpose> {
    if input.is(Attr::Type, &["submit", "image"], out) { submitter(input, out) } else { None }
}

fn submitter(submitter: &Element<'_>, out: &Collector<'_>) -> Option<Purpose> {
    submission(submitter.method(Attr::Formmethod, out).unwrap_or(submitter.ancestry.method))
}

fn submission(method: Method) -> Option<Purpose> {
    match method {
        Method::Get => Some(Purpose::Query),
        Method::Post => Some(Purpose::Endpoint),
        Method::Dialog => None,
    }
}
