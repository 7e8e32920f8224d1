//! Whether a fragment leads anywhere in a document.

use std::borrow::Cow;

use percent_encoding::percent_decode_str;

/// Whether a page with these anchors serves `fragment`, as it stands in a parsed URL.
///
/// Beyond the browser's rules, this accepts what scripts serve: routes and line ranges.
pub(crate) fn is_served(fragment: &str, has_anchor: impl Fn(&str) -> bool) -> bool {
    let fragment = without_directive(fragment);
    let is_served_decoded = || {
        let decoded = decoded(fragment);
        has_anchor(&decoded) || decoded.eq_ignore_ascii_case("top")
    };
    fragment.is_empty()
        || fragment.starts_with(['/', '!'])
        || is_line_range(fragment, &has_anchor)
        || is_served_decoded()
        || has_anchor(fragment)
}

/// The same for an SVG file, which has no `#top`, but has views and media fragments.
pub(crate) fn is_served_by_svg(fragment: &str, has_anchor: impl Fn(&str) -> bool) -> bool {
    // Themes select on these to show an image in one colour scheme only.
    const STYLE_HOOKS: [&str; 4] =
        ["only-light", "only-dark", "gh-light-mode-only", "gh-dark-mode-only"];
    let id = without_directive(fragment).split("&t=").next().unwrap_or_default();
    id.is_empty()
        || has_anchor(id)
        || has_anchor(&decoded(id))
        || ["svgView(", "xywh=", "t="].iter().any(|start| id.starts_with(start))
        || STYLE_HOOKS.contains(&id)
}

/// The anchor that a fragment names, for people to read.
pub(crate) fn anchor_name(fragment: &str) -> Cow<'_, str> {
    decoded(without_directive(fragment))
}

fn decoded(text: &str) -> Cow<'_, str> {
    if memchr::memchr(b'%', text.as_bytes()).is_none() {
        return text.into();
    }
    // `decode_utf8_lossy` would grow its result step by step, and validate it slowly.
    let mut bytes = Vec::with_capacity(text.len());
    bytes.extend(percent_decode_str(text));
    String::from_utf8(bytes)
        .unwrap_or_else(|it| String::from_utf8_lossy(it.as_bytes()).into())
        .into()
}

/// Cuts off a text directive: `#a:~:text=b` names `a`.
pub(crate) fn without_directive(fragment: &str) -> &str {
    let mut starts =
        memchr::memchr_iter(b'~', fragment.as_bytes()).filter_map(|at| at.checked_sub(1));
    let directive = starts.find(|&at| fragment.as_bytes()[at..].starts_with(b":~:"));
    &fragment[..directive.unwrap_or(fragment.len())]
}

/// `10-20` or `L10-L20`, with both ends on the page.
fn is_line_range(fragment: &str, has_anchor: impl Fn(&str) -> bool) -> bool {
    let is_line = |end: &str| {
        let number = end.strip_prefix('L').unwrap_or(end);
        !number.is_empty() && number.bytes().all(|byte| byte.is_ascii_digit()) && has_anchor(end)
    };
    let first_length =
        fragment.bytes().take_while(|&byte| byte == b'L' || byte.is_ascii_digit()).count();
    let (first, rest) = fragment.split_at(first_length);
    rest.strip_prefix('-').is_some_and(|last| is_line(first) && is_line(last))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn has(anchor: &str) -> bool {
        ["é", "f%2Cg", "L1", "L9", "a", "b"].contains(&anchor)
    }

    #[test]
    fn a_page_serves_what_browsers_and_scripts_find() {
        for served in
            ["", "%C3%A9", "f%2Cg", "%54op", ":~:text=x", "a:~:text=x", "/r", "!r", "L1-L9"]
        {
            assert!(is_served(served, has), "{served}");
        }
        for missing in ["A", "f,g", "c:~:text=x", "L1-L10", "a-b"] {
            assert!(!is_served(missing, has), "{missing}");
        }
    }

    #[test]
    fn an_svg_file_serves_views_but_not_top() {
        for served in ["a&t=1", "svgView(viewBox(0,0,1,1))", "only-dark"] {
            assert!(is_served_by_svg(served, has), "{served}");
        }
        assert!(!is_served_by_svg("top", has));
    }
}
