//! The sources of a `@font-face`, of which a browser needs only one.

use crate::extract::{Link, Purpose};
use crate::resolve::split_path_end;

/// How many sources on either side of a broken one are looked at.
const NEIGHBOURS: usize = 16;

/// Why readers do not notice that the font source at `index` is broken, if they do not.
pub(in crate::check) fn excuse(
    text: &str,
    links: &[Link<'_>],
    index: usize,
    works: impl Fn(&Link<'_>) -> bool,
) -> Option<&'static str> {
    if is_obsolete(&links[index]) {
        return Some("no current browser asks for a font in this format");
    }
    let are_joined = |first: usize, separators: &[char]| {
        let Some([a, b]) = links.get(first..first + 2) else { return false };
        a.purpose == Purpose::Font
            && b.purpose == Purpose::Font
            && !text[a.span.end as usize..b.span.start as usize].contains(separators)
    };
    // Of several `src` descriptors the last counts, so an earlier one is no help.
    let before = (0..index).rev().take(NEIGHBOURS).take_while(|&at| are_joined(at, &[';', '}']));
    let after = (index + 1..).take(NEIGHBOURS).take_while(|&at| are_joined(at - 1, &['}']));
    let mut others = before.chain(after).map(|at| &links[at]);
    others
        .any(|other| !is_obsolete(other) && works(other))
        .then_some("browsers use another source of this font, which works")
}

/// Only Internet Explorer read Embedded OpenType, and SVG fonts were for early versions of iOS.
fn is_obsolete(source: &Link<'_>) -> bool {
    let extension = split_path_end(&source.text).0.rsplit('.').next().unwrap_or_default();
    ["eot", "svg"].iter().any(|obsolete| extension.eq_ignore_ascii_case(obsolete))
}
