//! The attributes of an element that are meant to lead somewhere, and do not.

use super::element::{Element, Namespace, Parent};
use super::names::{Attr, Tag};
use crate::extract::collector::Collector;
use crate::extract::dropped::{Dropped, Flaw};
use crate::extract::link::Holder;

/// Notes an element's empty `src`, and its part in an image map. `has_link` says whether it gave one.
pub(super) fn note(out: &mut Collector<'_>, element: &Element<'_>, has_link: bool) {
    let attributes = element.attributes;
    if element.namespace != Namespace::Html {
        return;
    }
    if element.tag == Tag::Map {
        let names = [Attr::Name, Attr::Id].map(|attr| element.read(attr, out));
        out.document.map_names.extend(names.into_iter().flatten());
    }
    if element.tag == Tag::Img
        && let Some(usemap) = attributes.get(Attr::Usemap)
        && usemap.span.start < usemap.span.end
    {
        let holder = &const { Holder::attribute("img", "usemap") };
        let dropped = Dropped::new(Flaw::NoSuchMap, &usemap.read(out), usemap.span, holder);
        out.document.dropped.push(dropped);
    }
    if !has_link
        && let Some(src) = attributes.get(Attr::Src)
        && let Some(holder) = required_source(element)
        && src.read(out).trim_ascii().is_empty()
    {
        out.document.dropped.push(Dropped::new(Flaw::EmptySource, "", src.span, holder));
    }
}

/// An empty frame is a blank page, and a script is likely to fill in an element that has an `id`.
fn required_source(element: &Element<'_>) -> Option<&'static Holder> {
    Some(match element.tag {
        Tag::Script => &const { Holder::attribute("script", "src") },
        _ if element.attributes.has(Attr::Id) || element.ancestry.parent == Parent::Picture => {
            return None;
        }
        Tag::Img => &const { Holder::attribute("img", "src") },
        Tag::Audio => &const { Holder::attribute("audio", "src") },
        Tag::Video => &const { Holder::attribute("video", "src") },
        Tag::Source => &const { Holder::attribute("source", "src") },
        Tag::Track => &const { Holder::attribute("track", "src") },
        Tag::Embed => &const { Holder::attribute("embed", "src") },
        _ => return None,
    })
}
