//! What a move does under a Content Security Policy: it may allow the site's own files only by their
//! old address, or allow a file that stays behind only as `'self'`.

use std::borrow::Cow;
use std::collections::BTreeSet;

use memchr::memmem;
use url::Position;

use super::decision::LinkRewriter;
use super::edits::Edits;
use super::maps::PrefixMap;
use super::summary::Note;
use crate::extract::{Source, Span};
use crate::fetch::directives_for;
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
    for (at, policy) in policies(edits.source) {
        let directives = || directives(&policy);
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

/// The policies of a site that apply beyond the file that holds them.
#[derive(Default)]
pub(super) struct SitePolicies {
    /// Any of these may apply to any file.
    in_headers: BTreeSet<String>,
    /// Any of these may apply to a style sheet or a script, since the page may load it.
    in_pages: BTreeSet<String>,
}

impl SitePolicies {
    pub fn of(source: &Source<'_>) -> Self {
        let all = policies(source).map(|(_, policy)| policy.into_owned()).collect();
        match source.format.is_markup() {
            true => Self { in_pages: all, ..Self::default() },
            false => Self { in_headers: all, ..Self::default() },
        }
    }

    pub fn add(&mut self, other: Self) {
        self.in_headers.extend(other.in_headers);
        self.in_pages.extend(other.in_pages);
    }

    /// Names each link whose target stays on the old origin, and that only `'self'` allowed.
    pub fn name_blocked_links(&self, edits: &mut Edits<'_>, link_rewriter: &LinkRewriter<'_>) {
        if edits.left_behind.is_empty() {
            return;
        }
        let (from, to) = (link_rewriter.old.address(), link_rewriter.new.address());
        let own: Vec<_> = policies(edits.source).map(|(_, policy)| policy).collect();
        let of_pages: Vec<&str> = match edits.source.format.is_markup() {
            true => own.iter().map(AsRef::as_ref).collect(),
            false => self.in_pages.iter().map(AsRef::as_ref).collect(),
        };
        for (link, url) in std::mem::take(&mut edits.left_behind) {
            let target = from.with_prefix(url.path());
            let blocks = |policy: &str| {
                let named = |name: &&str| directives(policy).find(|it| has_name(it, name));
                let directive = directives_for(link).iter().find_map(named);
                // Under a nonce, the link's element may be allowed whatever its URL.
                directive.filter(|it| !it.contains("nonce-")).is_some_and(|directive| {
                    allows(directive, &target, from) && !allows(directive, &target, to)
                })
            };
            if self.in_headers.iter().map(AsRef::as_ref).chain(of_pages.iter().copied()).any(blocks)
            {
                edits.note_link(link, Note::BlockedByPolicy);
            }
        }
    }
}

/// The policies that a file enforces, each at an offset. A file of headers counts as one.
fn policies<'s>(source: &'s Source<'_>) -> impl Iterator<Item = (usize, Cow<'s, str>)> {
    let text = &*source.text;
    // The name's first letters may be in either case, and `-Report-Only` blocks nothing.
    let is_enforced = |&at: &usize| {
        let rest = &text.as_bytes()[at + "ecurity-".len()..];
        rest.get(..6).is_some_and(|it| it.eq_ignore_ascii_case(b"policy"))
            && rest.get(6) != Some(&b'-')
    };
    let mut read_up_to = 0;
    memmem::find_iter(text.as_bytes(), "ecurity-").filter(is_enforced).filter_map(move |at| {
        let span = match source.format.is_markup() {
            _ if at < read_up_to => return None,
            true => meta_tag_around(text, at)?,
            false => Span::new(0..text.len()),
        };
        read_up_to = span.end as usize;
        Some((at, htmlize::unescape(&text[span.range()])))
    })
}

fn directives(policy: &str) -> impl Iterator<Item = &str> {
    policy.split([';', '"', '\n']).filter(|it| it.contains("-src"))
}

fn has_name(directive: &str, name: &str) -> bool {
    let first = directive.split_ascii_whitespace().find(|word| word.contains("-src"));
    first.is_some_and(|word| word.ends_with(name))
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
