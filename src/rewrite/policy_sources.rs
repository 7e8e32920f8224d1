//! A Content Security Policy that allows the site's own files only by their old address.

use memchr::memmem;
use url::Position;

use super::edits::Edits;
use super::summary::Note;
use crate::extract::Span;
use crate::resolve::Address;

/// How far from a policy's name the two ends of its `meta` tag are looked for.
const TAG_BYTES: usize = 16 << 10;

/// Names the first policy that would block the site at `to`, in a page or a file of headers.
pub(super) fn name_stale_policy(edits: &mut Edits<'_>, from: &Address, to: &Address) {
    if from == to || !from.has_origin() || to.is_disk() {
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
        if policy.split([';', '"', '\n']).any(|directive| is_stale(directive, from, to)) {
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

/// Whether a directive such as `img-src https://a.example` allows the site only at `from`.
fn is_stale(directive: &str, from: &Address, to: &Address) -> bool {
    let mut words = directive.split_ascii_whitespace().map(|word| word.trim_matches('\''));
    if !words.any(|word| word.contains("-src")) {
        return false;
    }
    let new_scheme = &to.url().as_str()[..=to.url().scheme().len()];
    let names_old = |source| {
        path_on_host(source, from)
            .is_some_and(|path| path.starts_with(from.prefix()) || from.prefix().starts_with(path))
    };
    let allows_new = |source| {
        ["self", "*", new_scheme].contains(&source)
            || path_on_host(source, to).is_some_and(|path| to.prefix().starts_with(path))
    };
    words.clone().any(names_old) && !words.any(allows_new)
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
