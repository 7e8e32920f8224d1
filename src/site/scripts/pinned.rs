//! The strings in scripts and data that a move makes stale, and how sure that is.
//!
//! A search of the text finds the candidates. Only a script that has some is parsed, to learn which
//! of them are strings and what it does with each.

use std::ops::Range;

use super::frameworks::{Base, FRAMEWORKS, Framework, Replaceable};
use super::old_address::OldAddress;
use super::paths::{Named, Path, in_tree, is_directory};
use crate::extract::{
    Document, Format, Link, Literal, Source, Span, Usage, literals, unescape_script,
};
use crate::resolve::Address;
use crate::server::Server;
use crate::site::probable::is_probable_link;
use crate::tree::Tree;

/// Searches for what one move makes stale.
pub(crate) struct PinnedSearch<'a> {
    server: &'a Server<'a>,
    tree: &'a Tree,
    from: &'a Address,
    to: &'a Address,
    old_address: OldAddress,
}

/// A stale text.
pub(crate) struct Pinned {
    /// It is the whole path, where that names something.
    pub span: Span,
    pub evidence: Evidence,
    /// The new text of `span`. It is `None` if replacing would not make the script work.
    pub replacement: Option<String>,
}

/// Why a script is thought to break.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Evidence {
    /// A framework has compiled the base into it.
    Framework(&'static Framework),
    /// A whole string is the path from the root of a file other than a page.
    File,
    /// It names the old base URL, a page or a directory, and may build links from that.
    Weak,
}

/// One script, event handler or piece of data.
struct Script<'s> {
    text: &'s str,
    /// It is `None` for a text that is not parsed.
    literals: Option<Vec<Literal>>,
    is_inline: bool,
}

/// A text that may be stale, depending on where it stands.
struct Candidate {
    /// The part that names the old base URL. It is empty for a site at the root.
    old: Range<usize>,
    new: String,
    path: Option<Path>,
    named: Option<Named>,
}

impl<'a> PinnedSearch<'a> {
    /// The site that `server` serves moves to `to`.
    pub fn new(server: &'a Server<'a>, to: &'a Address) -> Self {
        let (tree, from) = (server.tree(), server.address());
        Self { server, tree, from, to, old_address: OldAddress::new(from, to) }
    }

    /// Whether the move can make anything stale.
    pub fn is_needed(&self) -> bool {
        self.old_address.is_searchable() || self.changes_path()
    }

    fn changes_path(&self) -> bool {
        !self.from.is_disk() && self.from.prefix() != self.to.prefix()
    }

    fn leaves_root(&self) -> bool {
        self.changes_path() && self.from.prefix() == "/"
    }

    /// The stale texts outside the links of the file at `path`, in order.
    pub fn find(&self, path: &str, source: &Source<'_>, document: &Document<'_>) -> Vec<Pinned> {
        let mut all = Vec::new();
        for &span in &document.scripts {
            let is_outside_links = |at: usize| {
                let at = span.start + at as u32;
                let next = document.links.partition_point(|link| link.span.end <= at);
                document
                    .links
                    .get(next)
                    .is_none_or(|link| at < link.span.start || !self.is_link(link))
            };
            let text = &source.text[span.range()];
            let mut candidates = self.candidates(text);
            candidates.retain(|candidate| is_outside_links(candidate.old.start));
            for mut pinned in self.judge(path, source.format, text, candidates) {
                pinned.span.start += span.start;
                pinned.span.end += span.start;
                all.push(pinned);
            }
        }
        all
    }

    /// A value that only has the form of a link is not rewritten as one.
    fn is_link(&self, link: &Link<'_>) -> bool {
        let url = || self.from.url().join(&link.text);
        !link.purpose.is_probable()
            || url().is_ok_and(|url| is_probable_link(self.server, &link.text, &url))
    }

    fn candidates(&self, text: &str) -> Vec<Candidate> {
        let named = |path: Path| path.named(text, self.tree, self.from);
        let mentions = self.old_address.mentions(text, Span::new(0..text.len())).map(|mention| {
            let old = mention.span.range();
            let path = Path::at(text, old.start);
            Candidate { old, new: mention.replacement, path, named: path.and_then(named) }
        });
        let mut candidates: Vec<_> = mentions.collect();
        if self.leaves_root() {
            for path in Path::all_in(text) {
                // A site that is moved a second time has the new path already.
                let has_moved = || path.named(text, self.tree, self.to).is_some();
                let named = named(path);
                if named.is_some() && !has_moved() || is_root_setting(text, path) {
                    let new = self.new_prefix().replace('/', path.slash);
                    let old = path.start..path.start;
                    candidates.push(Candidate { old, new, path: Some(path), named });
                }
            }
            candidates.sort_by_key(|candidate| candidate.old.start);
        }
        candidates
    }

    /// The new path without its final slash, fit to stand in any string.
    fn new_prefix(&self) -> String {
        self.to.prefix().trim_end_matches('/').replace('\'', "%27")
    }

    fn judge(
        &self,
        path: &str,
        format: Format,
        text: &str,
        candidates: Vec<Candidate>,
    ) -> Vec<Pinned> {
        let is_code = format == Format::JavaScript || format.is_markup();
        let mut frameworks = Vec::new();
        if is_code && self.changes_path() && text.len() >= SHORTEST_BUILD {
            frameworks.extend(FRAMEWORKS.iter().filter(|it| it.has_built(path, text)));
        }
        if candidates.is_empty() && frameworks.is_empty() {
            return Vec::new();
        }
        let literals = if is_code { literals(text) } else { None };
        let script = Script { text, literals, is_inline: format.is_markup() };

        let mut found: Vec<Pinned> = Vec::new();
        for base in frameworks.into_iter().filter_map(|it| self.base_of(it, &script)) {
            if found.iter().all(|earlier| earlier.span != base.span) {
                found.push(base);
            }
        }
        let bases = found.len();
        for candidate in candidates {
            let is_base = |it: &Pinned| it.span.start as usize == candidate.old.start;
            if !found[..bases].iter().any(is_base) {
                found.extend(self.weigh(candidate, &script));
            }
        }
        // In a script that does not parse, nothing is known to be a string.
        let is_unread = cfg!(feature = "scripts") && format == Format::JavaScript;
        if self.to.is_disk() || is_unread && script.literals.is_none() {
            found.iter_mut().for_each(|pinned| pinned.replacement = None);
        }
        found.sort_by_key(|pinned| pinned.span.start);
        found
    }

    fn weigh(&self, candidate: Candidate, script: &Script<'_>) -> Option<Pinned> {
        let Candidate { old, new, path, named } = candidate;
        let end = path.map_or(old.end, |path| path.end.max(old.end));
        let after = &script.text[end..];
        let literal = match &script.literals {
            Some(literals) => {
                let next = literals.partition_point(|it| it.span.end as usize <= old.start);
                // Anything else is in a comment, a regular expression or code.
                Some(literals.get(next).filter(|it| it.span.start as usize <= old.start)?)
            }
            None => None,
        };
        let is_nested = literal.is_none_or(|it| (it.span.start as usize) < old.start);
        let usage = match literal {
            Some(literal) if !is_nested => literal.usage,
            _ if script.text[..old.start].ends_with('}') => Usage::Tail,
            _ => Usage::Whole,
        };
        // Any path starts with `/`, so at the root only its use and its target can tell.
        let is_stale = !old.is_empty()
            || match (named, usage) {
                (_, Usage::Tail | Usage::Searched) => false,
                (Some(Named::File | Named::Page), _) => true,
                (Some(Named::Directory), _) => {
                    usage == Usage::Head || script.text[..end].ends_with('/')
                }
                (None, _) => script.is_inline && usage == Usage::Whole,
            };
        let is_whole = match literal {
            // The browser loads what a script writes into the page as `<img src="/a.png">`.
            Some(_) if is_nested => {
                let before = script.text[..old.start].trim_end_matches(['"', '\'', '\\']);
                before.ends_with(" src=")
            }
            Some(literal) if after.starts_with(['?', '#']) => {
                matches!(literal.usage, Usage::Whole | Usage::Head)
            }
            Some(literal) => usage == Usage::Whole && literal.span.end as usize == end,
            None => false,
        };
        let is_strong = self.changes_path() && is_whole && named == Some(Named::File);
        let shown = if named.is_some() || old.is_empty() { old.start..end } else { old.clone() };
        is_stale.then(|| Pinned {
            replacement: Some(new + &script.text[old.end..shown.end]),
            span: Span::new(shown),
            evidence: if is_strong { Evidence::File } else { Evidence::Weak },
        })
    }

    /// The string in which `framework` has compiled a base that lies in the site.
    fn base_of(&self, framework: &'static Framework, script: &Script<'_>) -> Option<Pinned> {
        let text = script.text;
        let evidence = Evidence::Framework(framework);
        let literals = script.literals.as_ref()?;
        if matches!(framework.base, Base::OfRouter) && self.leaves_root() {
            let span = Span::new(framework.first_sign(text)?);
            return Some(Pinned { span, evidence, replacement: None });
        }
        let (span, value) = literals.iter().find_map(|literal| {
            let raw = &text[literal.span.range()];
            let is_in_place = match framework.base {
                Base::Property(name) => literal.name.as_deref() == Some(name),
                Base::Before(directory) => literal.name.is_some() && raw.ends_with(directory),
                Base::PreloadHelper => raw.ends_with('/') && follows_preload(text, literal),
                Base::OfRouter => literal.usage == Usage::Whole,
            };
            let value = is_in_place.then(|| unescape_script(raw))?;
            self.is_base(&value, framework.base).then_some((literal.span, value))
        })?;
        let can_replace = match framework.replaceable {
            Replaceable::Always => true,
            Replaceable::UnlessAtRoot => !self.leaves_root(),
            Replaceable::Never => false,
        };
        let rest = value.strip_prefix(self.from.prefix().trim_end_matches('/'));
        let is_plain = |rest: &&str| !rest.contains(['"', '\'', '`', '\\', '$', '<', '\n']);
        let new = rest.filter(is_plain).map(|rest| self.new_prefix() + rest);
        let replacement = if can_replace { new } else { None };
        Some(Pinned { span, evidence, replacement })
    }

    /// Whether `value` is the path of the site, or of a directory in it.
    fn is_base(&self, value: &str, base: Base) -> bool {
        // webpack's empty public path is relative, but SvelteKit's empty base is the root.
        if value.is_empty() && !matches!(base, Base::Property("base")) {
            return false;
        }
        in_tree(value, self.from).is_some_and(|path| match path.strip_suffix(b"/") {
            _ if path.is_empty() => true,
            _ if matches!(base, Base::OfRouter) => false,
            directory => is_directory(self.tree, directory.unwrap_or(&path)),
        })
    }
}

/// A shorter text is no framework's. Most that are searched are short `data-*` values.
const SHORTEST_BUILD: usize = 24;

/// Vite declares the base just after it chooses between `modulepreload` and `preload`.
fn follows_preload(text: &str, literal: &Literal) -> bool {
    const REACH: usize = 200;
    let start = literal.span.start as usize;
    text[text.floor_char_boundary(start.saturating_sub(REACH))..start].contains("modulepreload")
}

/// Whether the path is a lone `/` that a page's settings give as the site's root, as in `root: "/"`.
fn is_root_setting(text: &str, path: Path) -> bool {
    const NAMES: [&str; 6] = ["root", "baseurl", "base_url", "basepath", "rooturl", "root_url"];
    if path.end - path.start != path.slash.len() {
        return false;
    }
    let before = text[..path.start].trim_end_matches(['"', '\'', '`']).trim_ascii_end();
    let Some(before) = before.strip_suffix([':', '=']) else { return false };
    let before = before.trim_ascii_end().trim_end_matches(['"', '\'']);
    let name = before.rsplit(|it: char| !it.is_alphanumeric() && it != '_').next();
    NAMES.iter().any(|known| name.is_some_and(|name| name.eq_ignore_ascii_case(known)))
}
