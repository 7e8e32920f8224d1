//! Deciding for every link of a document: each base first, then the links under it.

use hashbrown::HashSet;
use url::Url;

use super::decision::{Case, Decider, Decision, Replacement, Traits};
use super::draft::Draft;
use super::summary::Note;
use crate::extract::{Format, Link, Purpose, Source, Span};
use crate::resolve::{Form, split_fragment};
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
        let traits = Traits { encoding: source.encoding, is_served_at_several_depths };
        let followed = self.followed_bases(&document.links);
        let purpose_of = |index, link: &Link<'_>| match link.purpose {
            Purpose::Base if followed.contains(&index) => Purpose::Hyperlink,
            purpose => purpose,
        };
        let mut scopes = Bases::new((Contexts::new(&self.seed, &urls, traits), urls));
        for (index, link) in document.links.iter().enumerate() {
            if self.decider.leaves_same_document(&link.text, link.purpose) {
                draft.note_link(link, Note::SameDocument);
                continue;
            }
            let (contexts, bases) =
                scopes.of(link, &document.links, |(contexts, fallbacks), base, index| {
                    let decision =
                        self.decision(base, purpose_of(index, base), fallbacks, contexts, traits);
                    let urls = urls_of_base(source, base, decision, fallbacks);
                    (Contexts::new(&self.seed, &urls, traits), urls)
                });
            let Decision { replacement, note } =
                self.decision(link, purpose_of(index as u32, link), bases, contexts, traits);
            let is_written = replacement.is_none_or(|replacement| {
                let (replaced, with) = replacement.for_link(link);
                draft.change(index, replaced, with)
            });
            if let Some(note) = if is_written { note } else { Some(Note::CannotBeKept) } {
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
        let key = contexts.exact_key(written, purpose);
        self.decisions.get(key).cloned().unwrap_or_else(|| {
            let decision = self.decider.decide(&Case { written, purpose, bases, traits });
            self.decisions.insert(key, decision.clone());
            decision
        })
    }

    fn scripts(&self, draft: &mut Draft<'_>) {
        let text = &draft.source.text;
        let mut mentions = draft
            .document
            .scripts
            .iter()
            .flat_map(|&script| self.old_address.mentions(text, script));
        if self.decider.options.replace_in_scripts {
            mentions.for_each(|mention| {
                draft.edit_outside_links(mention.span, mention.replacement, Note::ReplacedInScript)
            });
        } else if let Some(first) = mentions.next() {
            draft.note(first.span, Note::InScript, &text[first.span.range()]);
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
        base.respell(source, replaced, with).map(|_| [&**with, &base.text[replaced..]].concat())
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
