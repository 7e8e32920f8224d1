//! The links that the table does not list: lazy-loading attributes, the user's own, and probable links.
//!
//! Whether a value is a probable link depends on the site, which is not known here. So every value
//! that has the form of one is collected, and `site::is_probable_link` decides.

use foldhash::HashSet;

use super::element::{Element, Namespace, TreeScope, Value};
use super::lazy::looks_like_file;
use super::names::{Attr, AttrSet, Name, Tag};
use super::srcset;
use super::table::{CSS_ATTRS, LINK_ATTRS};
use crate::extract::attribute_names::{is_lazy_attribute, may_be_probable};
use crate::extract::collector::{Collector, starts_with_ignoring_case};
use crate::extract::link::{Holder, Link, Purpose};
use crate::extract::syntax::Layer;
use crate::extract::unescape::Piece;
use crate::extract::{holders, json};

/// The attributes that hold URLs on some elements, and so may on others, as in `<amp-img src>`.
const URL_ATTRS: AttrSet = LINK_ATTRS.without(CSS_ATTRS).without(AttrSet::of(&[Attr::Srcdoc]));

/// A longer value is data. In Base64, every JPEG begins with a slash.
const LONGEST_URL: usize = 4 << 10;

/// Adds the links in the attributes that gave none of the links from `first` on.
#[inline(never)]
pub(super) fn attributes(out: &mut Collector<'_>, element: &Element<'_>, first: usize) {
    if element.namespace == Namespace::Other {
        return;
    }
    let listed = first..out.next_link();
    for (attr, value) in element.attributes.among(URL_ATTRS) {
        let holds =
            |link: &Link<'_>| (value.span.start..=value.span.end).contains(&link.span.start);
        if !out.document.links[listed.clone()].iter().any(holds) {
            attribute(out, element, attr.text().as_bytes(), value);
        }
    }
    // Of two attributes with one name, the first counts.
    let may_repeat = element.attributes.others().len() > 1;
    let mut seen = HashSet::default();
    for (name, value) in element.attributes.others() {
        if !may_repeat || seen.insert(name.to_ascii_lowercase()) {
            attribute(out, element, name, value);
        }
    }
}

/// What an attribute's values may be.
#[derive(Clone, Copy)]
struct Reading {
    /// The purpose of a value that looks like a file.
    lazy: Option<Purpose>,
    is_declared: bool,
    probable: Option<Purpose>,
}

impl Reading {
    fn purpose(self, value: &str) -> Option<Purpose> {
        if self.is_declared && !value.is_empty() {
            Some(self.lazy.unwrap_or(Purpose::Hyperlink))
        } else if self.lazy.is_some() && value.len() <= LONGEST_URL && looks_like_file(value) {
            self.lazy
        } else if has_probable_form(value) {
            self.probable
        } else {
            None
        }
    }
}

fn attribute(out: &mut Collector<'_>, element: &Element<'_>, name: &[u8], value: Value) {
    let is_live = element.ancestry.scope != TreeScope::Inert;
    let lazy = match element.tag {
        Tag::Iframe => Purpose::Frame,
        Tag::Script => Purpose::Resource,
        _ => Purpose::Media,
    };
    let probable =
        if element.tag == Tag::Meta { Purpose::ProbableMetadata } else { Purpose::Probable };
    let reading = Reading {
        lazy: (is_live && is_lazy_attribute(name)).then_some(lazy),
        is_declared: is_live && out.wanted.declares(name),
        probable: (out.wanted.probable && may_be_probable(name)).then_some(probable),
    };
    if reading.lazy.is_none() && !reading.is_declared && reading.probable.is_none() {
        return;
    }
    let holder = || holders::intern((element.tag != Tag::Other).then(|| element.tag.text()), name);
    let add = |out: &mut Collector<'_>, piece| {
        let link =
            out.link(&[piece], Purpose::Probable, &Holder { element: None, attribute: None });
        if let Some(purpose) = reading.purpose(&link.text) {
            out.push(Link { purpose, holder: holder(), ..link });
        }
    };
    let raw = out.text[value.span.range()].trim_ascii_start();
    let is_json = raw.starts_with(['[', '{']) && !raw.starts_with("{{");
    if name.last_chunk::<3>().is_some_and(|end| end.eq_ignore_ascii_case(b"set")) && !is_json {
        out.embedded(&[value.piece()], |out| {
            for url in srcset::urls(out.text) {
                add(out, Piece::new(out.range_of(url), Layer::Srcset));
            }
        });
    } else if !is_json {
        add(out, value.piece());
    } else if let Some(purpose) = reading.probable {
        out.embedded(&[value.piece()], |out| json_values(out, purpose, holder));
    }
}

/// Adds the values in JSON that have the form of a probable link.
pub(super) fn json_values(
    out: &mut Collector<'_>,
    purpose: Purpose,
    holder: impl Fn() -> &'static Holder,
) {
    for string in json::strings(out.text).filter(|string| !string.is_key) {
        let link = out.link(&[string.piece], purpose, &Holder { element: None, attribute: None });
        if has_probable_form(&link.text) {
            out.push(Link { holder: holder(), ..link });
        }
    }
}

/// Lets `reader` collect from CSS in a `template`, whose links are at most probable.
pub(super) fn template_css(
    out: &mut Collector<'_>,
    pieces: &[Piece],
    reader: impl FnOnce(&mut Collector<'_>),
) {
    out.embedded(pieces, |out| {
        reader(out);
        let links = &mut out.document.links;
        links.retain(|link| has_probable_form(&link.text));
        links.iter_mut().for_each(|link| link.purpose = Purpose::Probable);
    });
}

/// Whether a value is a root-relative path or a web URL, and nothing more.
fn has_probable_form(value: &str) -> bool {
    let has_host =
        ["//", "http://", "https://"].iter().any(|it| starts_with_ignoring_case(value, it));
    if value.len() > LONGEST_URL {
        false
    } else if has_host {
        !value.contains(|it: char| it.is_ascii_whitespace())
    } else {
        value.starts_with('/')
    }
}
