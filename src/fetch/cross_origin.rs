//! The links that browsers treat differently once they lead to another origin than their page's.

use crate::extract::{Link, Purpose, Role};

/// What a browser does with a link to another origin.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum CrossOrigin {
    Allowed,
    /// It loads the file only if the other host answers with a CORS header.
    NeedsCors,
    Blocked,
    /// It falls back to a default, as it does for any value that does not fit.
    Ignored,
}

impl CrossOrigin {
    pub fn of(link: &Link<'_>, has_integrity: bool) -> Self {
        let element = link.holder.element.unwrap_or_default();
        let attribute = link.holder.attribute.unwrap_or_default();
        match (element, attribute) {
            ("use" | "textPath" | "mpath" | "linearGradient" | "radialGradient" | "pattern", _)
                if attribute.ends_with("href") =>
            {
                Self::Blocked
            }
            (_, "fill" | "stroke" | "clip-path" | "mask" | "filter") => Self::Blocked,
            (_, "marker-start" | "marker-mid" | "marker-end") => Self::Blocked,
            // This is XSLT.
            ("xml-stylesheet", _) if link.purpose != Purpose::Stylesheet => Self::Blocked,
            ("start_url" | "shortcuts" | "share_target", _) => Self::Blocked,
            ("file_handlers" | "protocol_handlers" | "note_taking", _) => Self::Blocked,
            ("scope", _) => Self::Ignored,
            ("track", "src") => Self::NeedsCors,
            // These are the modules of an import map.
            ("script", "") if link.purpose == Purpose::Resource => Self::NeedsCors,
            ("import", "") => Self::NeedsCors,
            _ if has_integrity || link.needs_cors => Self::NeedsCors,
            _ if matches!(link.purpose, Purpose::Font | Purpose::Manifest) => Self::NeedsCors,
            _ => Self::Allowed,
        }
    }
}

/// Whether a page that is opened from disk fails to load another file there. Each file has an origin
/// of its own, and no server to send a CORS header.
pub(crate) fn is_blocked_on_disk(link: &Link<'_>, has_integrity: bool) -> bool {
    // Browsers make an exception for fonts. A page works without its manifest and its preloads.
    let is_needed = link.purpose.role() == Role::Resource
        && !matches!(link.purpose, Purpose::Font | Purpose::Manifest)
        && (link.holder.element != Some("link") || link.purpose == Purpose::Stylesheet);
    is_needed
        && matches!(
            CrossOrigin::of(link, has_integrity),
            CrossOrigin::NeedsCors | CrossOrigin::Blocked
        )
}
