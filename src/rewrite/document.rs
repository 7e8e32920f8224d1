//! Rewrites every link of a document: each base first, and then the links under it.

use std::sync::Arc;

use hashbrown::HashSet;
use url::Url;

use super::decision::{Decision, Input, LinkRewriter, PageFlags, Replacement};
use super::edits::{Edits, edit_for};
use super::leftovers::Leftovers;
use super::scripts;
use super::summary::Note;
use crate::extract::{Format, Link, Purpose, Source, Span, Wanted};
use crate::fetch::{CrossOrigin, is_blocked_on_disk};
use crate::resolve::{Form, find_placeholder, join, split_fragment};
use crate::site::scripts::PinnedSearch;
use crate::site::{BaseKeys, Bases, BoundedCache, base_url, is_probable_link};

/// Each thread has one, with its own cache of decisions.
pub(super) struct DocumentRewriter<'a> {
    link_rewriter: &'a LinkRewriter<'a>,
    pinned: PinnedSearch<'a>,
    /// There is a search for the move, and one for each map.
    leftovers: Vec<Leftovers>,
    decisions: BoundedCache<Decision>,
    buffer: String,
}

impl<'a> DocumentRewriter<'a> {
    pub fn new(link_rewriter: &'a LinkRewriter<'a>) -> Self {
        let pinned = PinnedSearch::new(link_rewriter.old, link_rewriter.new.address());
        let maps = link_rewriter.maps.all().iter().map(|map| (&map.from, &map.to));
        let moves = maps.chain([(link_rewriter.old.address(), link_rewriter.new.address())]);
        let leftovers = moves.filter_map(|(from, to)| Leftovers::new(from, to)).collect();
        Self {
            link_rewriter,
            pinned,
            leftovers,
            decisions: BoundedCache::with_capacity(25_000),
            buffer: String::new(),
        }
    }

    /// What must be extracted. Probable links matter only to a move, and on disk no script can
    /// request them.
    pub fn wanted(&self) -> Wanted {
        let probable = self.link_rewriter.is_move() && !self.link_rewriter.is_for_disk();
        Wanted { scripts: self.pinned.is_needed(), probable, ..Wanted::default() }
    }

    pub fn names_leftovers(&self) -> bool {
        !self.leftovers.is_empty()
    }

    /// Names the first place where the old address is left. The `links` begin at rising offsets, and
    /// are carried, kept on purpose or named already.
    pub fn name_leftover(&self, edits: &mut Edits<'_>, links: &[Span]) {
        if self.leftovers.is_empty() {
            return;
        }
        let (source, has_dealt_with) = (edits.source, edits.has_dealt_with());
        let is_dealt_with = |offset| {
            links.binary_search_by_key(&offset, |link| link.start as usize).is_ok()
                || has_dealt_with(offset)
        };
        let first = |search: &Leftovers| search.first(&source.text, source.format, is_dealt_with);
        if let Some(range) = self.leftovers.iter().filter_map(first).min_by_key(|it| it.start) {
            edits.note(Span::new(range.clone()), Note::Leftover, &source.text[range]);
        }
    }

    /// Adds the edits to a document whose URLs, now and afterwards, are `urls`.
    pub fn add_edits(
        &mut self,
        edits: &mut Edits<'_>,
        urls: [Url; 2],
        is_served_at_several_depths: bool,
    ) {
        let (source, document) = (edits.source, edits.document);
        let flags = PageFlags {
            encoding: source.encoding,
            is_served_at_several_depths,
            has_placeholder_in_base: false,
            is_mapped_page: source.format.is_page()
                && self.link_rewriter.maps.carry(&urls[0]).is_some_and(|url| url == urls[1]),
            upgrades_insecure_requests: document.upgrades_insecure_requests,
        };
        let with_integrity: HashSet<_> = document.integrity.iter().map(|it| it.link).collect();
        let followed = self.followed_bases(&document.links);
        let purpose_of = |index, link: &Link<'_>| match link.purpose {
            Purpose::Base if followed.contains(&index) => Purpose::Hyperlink,
            purpose => purpose,
        };
        let pinned = self.pinned.find(urls[0].path(), source, document);
        let mut scopes = Bases::new((BaseKeys::new(&urls, flags), urls, flags));
        let mut link_spans = Vec::with_capacity(document.links.len());
        for (index, link) in document.links.iter().enumerate() {
            if self.link_rewriter.leaves_same_document(&link.text, link.purpose) {
                edits.note_link(link, Note::SameDocument);
                continue;
            }
            let (keys, bases, flags) =
                scopes.of(link, &document.links, |(keys, fallbacks, flags), base, index| {
                    let decision =
                        self.decision(base, purpose_of(index, base), fallbacks, keys, *flags);
                    let urls = urls_of_base(source, base, decision, fallbacks);
                    let mut flags = *flags;
                    if find_placeholder(&base.text).is_some() {
                        flags.has_placeholder_in_base = true;
                        // Nobody knows how many directories the placeholder stands for.
                        flags.is_served_at_several_depths = true;
                    }
                    (BaseKeys::new(&urls, flags), urls, flags)
                });
            if link.purpose.is_probable() {
                let url = join(&bases[0], &link.text, source.encoding);
                let is_link = |url: Url| {
                    is_probable_link(self.link_rewriter.old, &link.text, &url)
                        || Form::of(&link.text).has_host()
                            && self.link_rewriter.maps.carry(&url).is_some()
                };
                if !url.is_ok_and(is_link) {
                    continue;
                }
            }
            link_spans.push(link.span);
            let mut decision =
                self.decision(link, purpose_of(index as u32, link), bases, keys, *flags);
            let has_integrity = || with_integrity.contains(&(index as u32));
            if self.link_rewriter.goes_to_disk()
                && is_blocked_on_disk(link, has_integrity())
                && self.is_other_file_of_site(link, bases, flags)
            {
                decision.note = Some(Note::BlockedOnDisk);
            }
            if decision.loses_origin {
                match CrossOrigin::of(link, has_integrity()) {
                    CrossOrigin::Allowed => {
                        let url = join(&bases[0], &link.text, source.encoding);
                        edits.left_behind.extend(url.map(|url| (link, url)));
                    }
                    CrossOrigin::NeedsCors => decision.note = Some(Note::NeedsCors),
                    CrossOrigin::Blocked => decision = Note::NeedsSameOrigin.into(),
                    CrossOrigin::Ignored => decision = Note::Metadata.into(),
                }
            }
            if let Some(replacement) = &decision.replacement {
                let (replaced, with) = replacement.for_link(link);
                if let Err(why_not) = edits.change(index, replaced, with) {
                    decision.note = Some(why_not);
                }
            }
            if let Some(note) = decision.note {
                edits.note_link(link, note);
            }
        }
        scripts::replace_or_name(edits, pinned, self.link_rewriter.options.replace_in_scripts);
        scripts::name_syntax_errors(edits);
        self.name_leftover(edits, &link_spans);
        for fault in document.malformed.iter().filter(|_| source.format != Format::Rules) {
            edits.note(
                Span { start: fault.offset, end: fault.offset },
                Note::Malformed,
                &fault.cause,
            );
        }
    }

    fn is_other_file_of_site(&self, link: &Link<'_>, bases: &[Url; 2], flags: &PageFlags) -> bool {
        let old = self.link_rewriter.old;
        let file =
            join(&bases[0], &link.text, flags.encoding).ok().and_then(|url| old.file_at(&url));
        file.is_some() && file != old.file_at(&bases[0])
    }

    /// The bases that some `#x` leads to. Such a link stays as it is, so the new server must have
    /// a page at its base.
    fn followed_bases(&self, links: &[Link<'_>]) -> HashSet<u32> {
        if !self.link_rewriter.changes_server() {
            return HashSet::new();
        }
        let same_document = links.iter().filter(|link| Form::of(&link.text).is_same_document());
        same_document.filter_map(|link| link.base).collect()
    }

    fn decision(
        &mut self,
        link: &Link<'_>,
        purpose: Purpose,
        bases: &[Url; 2],
        keys: &BaseKeys,
        flags: PageFlags,
    ) -> Decision {
        // Only a pattern to keep can make the fragment matter.
        let written = if self.link_rewriter.options.keep.is_empty() {
            split_fragment(&link.text).0
        } else {
            &link.text
        };
        let input = Input { written, purpose, bases, flags };
        if let Some(decision) = self.link_rewriter.decide_plainly(&input, &mut self.buffer) {
            return decision;
        }
        let decide = || self.link_rewriter.decide(&input);
        // Whether a refresh leads to its own page is not the same for a whole directory.
        if purpose.is_refresh() {
            return decide();
        }
        let key = if self.link_rewriter.ignores_directory(purpose) {
            keys.written_key(written, purpose)
        } else {
            keys.exact_key(written, purpose)
        };
        self.decisions.get(key).cloned().unwrap_or_else(|| {
            let decision = decide();
            self.decisions.insert(key, decision.clone());
            decision
        })
    }
}

/// The URLs that a base sets now, and once the decision is carried out.
fn urls_of_base(
    source: &Source<'_>,
    base: &Link<'_>,
    decision: Decision,
    fallbacks: &[Url; 2],
) -> [Url; 2] {
    let new_text = decision.replacement.and_then(|replacement| {
        let (replaced, with) = replacement.for_link(base);
        edit_for(source, base, replaced, with).ok()?;
        Some([&**with, &base.text[replaced..]].concat())
    });
    let resolve = |text, fallback: &Url| {
        base_url(fallback, text, source.encoding).unwrap_or_else(|| fallback.clone())
    };
    [
        resolve(&base.text, &fallbacks[0]),
        resolve(new_text.as_deref().unwrap_or(&base.text), &fallbacks[1]),
    ]
}

impl Replacement {
    /// How many bytes of the link it replaces, and with what.
    fn for_link(&self, link: &Link<'_>) -> (usize, &Arc<str>) {
        match self {
            Self::Start(length, with) => (*length, with),
            Self::Whole(with) => (link.text.len(), with),
        }
    }
}
