//! A Content Security Policy that allows the site's own files only by their old address.

use memchr::memmem;
use url::Position;

use super::decision::LinkRewriter;
use super::edits::Edits;
use super::maps::PrefixMap;
use super::summary::Note;
use crate::extract::Span;
use crate::resolve::Address;

/// How far from a policy's name the two ends of its `meta` tag are looked for.
const TAG_BYTES: usize = 16 << 10;

/// Names the first policy that would block what has moved or is mapped, in a page or a file of headers.
pub(super) fn name_stale_policy(edits: &mut Edits<'_>, link_rewriter: &LinkRewriter<'_>) {
    let (from, to) = (link_rewriter.old.address(), link_rewriter.new.address());
    let maps = link_rewriter.maps.all();
    let has_moved = from != to && from.has_origin() && !to.is_disk();
    if !has_moved && maps.is_empty() {
        return;
    }
    let text = &*edits.source.text;
    // The name's first letters may be in either case, and `-Report-Only` blocks nothing.
    let is_enforced = |&at: &usize| {
        let rest = &text.as_bytes()[at + "ecurity-".len()..];
        rest.get(..6).is_some_and(|it| it.eq_ignore_ascii_case(b"policy"))
            && rest.get(6) != Some(&b'-')
    };
    let mut read_up_to = 0;
    for at in memmem::find_iter(text.as_bytes(), "ecurity-").filter(is_enforced) {
        if at < read_up_to {
            continue;
        }
        let span = if edits.source.format.is_markup() {
            let Some(tag) = meta_tag_around(text, at) else { continue };
            tag
        } else {
            Span::new(0..text.len())
        };
        read_up_to = span.end as usize;
        let policy = htmlize::unescape(&text[span.range()]);
        let directives = || policy.split([';', '"', '\n']).filter(|it| it.contains("-src"));
        let blocks = |map: &PrefixMap| {
            let allows_old = |directive| allows(directive, &map.from, from);
            let allows_new = |directive| allows(directive, &map.to, to);
            // What `'self'` is for does not show, so any directive may be the one for the map.
            directives().any(|it| names(it, &map.from) && !allows_new(it))
                || directives().any(allows_old) && !directives().any(allows_new)
        };
        if has_moved && directives().any(|it| names(it, from) && !allows(it, to, to))
            || maps.iter().any(blocks)
        {
            return edits.note(Span::new(at..at), Note::StalePolicy, "");
        }
    }
}

fn meta_tag_around(text: &str, at: usize) -> Option<Span> {
    let earliest = text.floor_char_boundary(at.saturating_sub(TAG_BYTES));
    let start = earliest + text[earliest..at].rfind('<')?;
    if !text.get(start..start + "<meta".len())?.eq_ignore_ascii_case("<meta") {
        return None;
    }
    let end = start + text[start..text.floor_char_boundary(at + TAG_BYTES)].find('>')?;
    (at < end).then(|| Span::new(start..end))
}

/// The sources in a directive such as `img-src 'self' https://a.example`.
fn sources(directive: &str) -> impl Iterator<Item = &str> {
    let words = directive.split_ascii_whitespace().map(|word| word.trim_matches('\''));
    words.skip_while(|word| !word.contains("-src")).skip(1)
}

/// Whether a directive spells out the host of `address`, for all of it or for a part.
fn names(directive: &str, address: &Address) -> bool {
    let mut paths = sources(directive).filter_map(|source| path_on_host(source, address));
    paths.any(|path| path.starts_with(address.prefix()) || address.prefix().starts_with(path))
}

/// Whether a directive allows all under `address`, in a page of the site at `site`.
fn allows(directive: &str, address: &Address, site: &Address) -> bool {
    let scheme = &address.url().as_str()[..=address.url().scheme().len()];
    sources(directive).any(|source| {
        ["*", scheme].contains(&source)
            || source == "self" && site.shares_host(address.url())
            || path_on_host(source, address).is_some_and(|path| address.prefix().starts_with(path))
    })
}

/// The path of a source such as `https://*.example.org/a/`, if its host is that of `address`.
fn path_on_host<'s>(source: &'s str, address: &Address) -> Option<&'s str> {
    let source = source.split_once("://").map_or(source, |(_, rest)| rest);
    let (pattern, path) = source.split_at(source.find('/').unwrap_or(source.len()));
    let host = &address.url()[Position::BeforeHost..Position::AfterPort];
    let is_match = match pattern.strip_prefix('*') {
        Some(parent) => host.ends_with(parent),
        None => pattern.eq_ignore_ascii_case(host),
    };
    is_match.then_some(path)
}
