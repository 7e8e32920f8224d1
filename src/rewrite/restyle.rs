//! Deciding for every link of a document: each base first, then the links under it.

use hashbrown::HashSet;
use url::Url;

use super::blocking::CrossOrigin;
use super::decision::{Case, Decider, Decision, Replacement, Traits};
use super::draft::{Draft, edit_for};
use super::summary::Note;
use crate::extract::{Format, Link, Purpose, Source, Span};
use crate::resolve::{Form, find_placeholder, split_fragment};
use crate::site::{Bases, Contexts, Memo, OldAddress, Seed, base_url};

/// One thread's means to restyle documents.
pub(super) struct Restyler<'a> {
    decider: &'a Decider<'a>,
    old_address: OldAddress,
    seed: Seed,
    decisions: Memo<Decision>,
}

impl<'a> Restyler<'a> {
    pub fn new(decider: &'a Decider<'a>) -> Self {
        let old_address = OldAddress::new(decider.old.address(), decider.new.address());
        Self { decider, old_address, seed: Seed::default(), decisions: Memo::with_capacity(25_000) }
    }

    pub fn searches_scripts(&self) -> bool {
        self.old_address.is_searchable()
    }

    /// Drafts the changes to a document whose URLs, now and afterwards, are `urls`.
    pub fn draft(
        &mut self,
        draft: &mut Draft<'_>,
        urls: [Url; 2],
        is_served_at_several_depths: bool,
    ) {
        let (source, document) = (draft.source, draft.document);
        let traits = Traits {
            encoding: source.encoding,
            is_served_at_several_depths,
            has_placeholder_in_base: false,
            upgrades_insecure_requests: document.upgrades_insecure_requests,
        };
        let with_integrity: HashSet<_> = document.integrity.iter().map(|it| it.link).collect();
        let followed = self.followed_bases(&document.links);
        let purpose_of = |index, link: &Link<'_>| match link.purpose {
            Purpose::Base if followed.contains(&index) => Purpose::Hyperlink,
            purpose => purpose,
        };
        let mut scopes = Bases::new((Contexts::new(&self.seed, &urls, traits), urls, traits));
        for (index, link) in document.links.iter().enumerate() {
            if self.decider.leaves_same_document(&link.text, link.purpose) {
                draft.note_link(link, Note::SameDocument);
                continue;
            }
            let (contexts, bases, traits) =
                scopes.of(link, &document.links, |(contexts, fallbacks, traits), base, index| {
                    let decision =
                        self.decision(base, purpose_of(index, base), fallbacks, contexts, *traits);
                    let urls = urls_of_base(source, base, decision, fallbacks);
                    let mut traits = *traits;
                    if find_placeholder(&base.text).is_some() {
                        traits.has_placeholder_in_base = true;
                        // Nobody knows how many directories the placeholder stands for.
                        traits.is_served_at_several_depths = true;
                    }
                    (Contexts::new(&self.seed, &urls, traits), urls, traits)
                });
            let mut decision =
                self.decision(link, purpose_of(index as u32, link), bases, contexts, *traits);
            if decision.loses_origin {
                match CrossOrigin::of(link, with_integrity.contains(&(index as u32))) {
                    CrossOrigin::Allowed => {}
                    CrossOrigin::NeedsCors => decision.note = Some(Note::NeedsCors),
                    CrossOrigin::Blocked => decision = Note::NeedsSameOrigin.into(),
                    CrossOrigin::Ignored => decision = Note::Metadata.into(),
                }
            }
            if let Some(replacement) = &decision.replacement {
                let (replaced, with) = replacement.for_link(link);
                if let Err(why_not) = draft.change(index, replaced, with) {
                    decision.note = Some(why_not);
                }
            }
            if let Some(note) = decision.note {
                draft.note_link(link, note);
            }
        }
        self.scripts(draft);
        for fault in document.malformed.iter().filter(|_| source.format != Format::Rules) {
            draft.note(
                Span { start: fault.offset, end: fault.offset },
                Note::Malformed,
                &fault.cause,
            );
        }
    }

    /// The bases that some `#x` leads to. It stays as it is, so a new server must have the base.
    fn followed_bases(&self, links: &[Link<'_>]) -> HashSet<u32> {
        if !self.decider.changes_server() {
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
        contexts: &Contexts,
        traits: Traits,
    ) -> Decision {
        // Only a pattern to keep can make the fragment matter.
        let written = if self.decider.options.keep.is_empty() {
            split_fragment(&link.text).0
        } else {
            &link.text
        };
        let decide = || self.decider.decide(&Case { written, purpose, bases, traits });
        // Whether a refresh leads to its own page is not the same for a whole directory.
        if purpose.is_refresh() {
            return decide();
        }
        let key = contexts.exact_key(written, purpose);
        self.decisions.get(key).cloned().unwrap_or_else(|| {
            let decision = decide();
            self.decisions.insert(key, decision.clone());
            decision
        })
    }

    fn scripts(&self, draft: &mut Draft<'_>) {
        let text = &draft.source.text;
        let scripts = draft.document.scripts.iter();
        for mention in scripts.flat_map(|&script| self.old_address.mentions(text, script)) {
            if !self.decider.options.replace_in_scripts || self.decider.is_for_disk() {
                // One remark names the file.
                return draft.note(mention.span, Note::InScript, &text[mention.span.range()]);
            }
            draft.edit_outside_links(mention.span, mention.replacement, Note::ReplacedInScript);
        }
    }
}

/// What a base sets, now and once the decision is carried out.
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
    fn for_link(&self, link: &Link<'_>) -> (usize, &std::rc::Rc<str>) {
        match self {
            Self::Start(length, with) => (*length, with),
            Self::Whole(with) => (link.text.len(), with),
        }
    }
}
