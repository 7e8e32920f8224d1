//! Which directives of a Content Security Policy govern a link.
//!
//! <https://w3c.github.io/webappsec-csp/#directive-fallback-list>

use crate::extract::{Link, Purpose, Role};

/// Of these, the first that a policy has applies. There are none if the link's kind is not known.
pub(crate) fn directives_for(link: &Link<'_>) -> &'static [&'static str] {
    let element = link.holder.element.unwrap_or_default();
    match (link.purpose, element, link.holder.attribute) {
        (purpose, ..) if purpose.role() != Role::Resource => &[],
        (Purpose::Stylesheet, ..) => &["style-src-elem", "style-src", "default-src"],
        (Purpose::Font, ..) => &["font-src", "default-src"],
        (Purpose::Manifest, ..) => &["manifest-src", "default-src"],
        (Purpose::Frame, "object" | "embed", _) => &["object-src", "default-src"],
        (Purpose::Frame, ..) => &["frame-src", "child-src", "default-src"],
        (_, "script" | "import", _) => &["script-src-elem", "script-src", "default-src"],
        (_, "audio" | "video" | "source" | "track", Some("src")) => &["media-src", "default-src"],
        (Purpose::Media | Purpose::Variable, ..) | (_, "img" | "source", _) => {
            &["img-src", "default-src"]
        }
        _ => &[],
    }
}
