//! Deciding for every link of a document: each base first, then the links under it.

use url::Url;

use super::decision::{Case, Decider, Decision, Replacement, Traits};
use super::draft::Draft;
use super::summary::Note;
use crate::extract::{Format, Link, Span};
use crate::resolve::split_fragment;
use crate::site::{Bases, ContextNamer, Contexts, Memo, OldAddress, base_url};

/// One thread's means to restyle documents.
pub(super) struct Restyler<'a> {
    decider: &'a Decider<'a>,
    old_address: OldAddress,
    namer: ContextNamer<Traits>,
    decisions: Memo<Decision>,
}

impl<'a> Restyler<'a> {
    pub fn new(decider: &'a Decider<'a>) -> Self {
        let old_address = OldAddress::new(decider.old.address(), decider.new.address());
        Self {
            decider,
            old_address,
            namer: ContextNamer::default(),
            decisions: Memo::with_capacity(25_000),
        }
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
        let mut scopes = Bases::new((self.namer.contexts(&urls, traits), urls));
        for (index, link) in document.links.iter().enumerate() {
            if self.decider.leaves_same_document(&link.text, link.purpose) {
                draft.note_link(link, Note::SameDocument);
                continue;
            }
            let (contexts, bases) =
                scopes.of(link, &document.links, |(contexts, fallbacks), base, _| {
                    let new_text = self
                        .decision(base, fallbacks, contexts, traits)
                        .replacement
                        .and_then(|replacement| {
                            let (replaced, with) = replacement.for_link(base);
                            base.respell(source, replaced, with)
                                .map(|_| [&**with, &base.text[replaced..]].concat())
                        });
                    let resolve = |text, fallback: &Url| {
                        base_url(fallback, text, traits.encoding)
                            .unwrap_or_else(|| fallback.clone())
                    };
                    let urls = [
                        resolve(&base.text, &fallbacks[0]),
                        resolve(new_text.as_deref().unwrap_or(&base.text), &fallbacks[1]),
                    ];
                    (self.namer.contexts(&urls, traits), urls)
                });
            let Decision { replacement, note } = self.decision(link, bases, contexts, traits);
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

    fn decision(
        &mut self,
        link: &Link<'_>,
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
        let key = contexts.exact_key(written, link.purpose);
        self.decisions.get(key).cloned().unwrap_or_else(|| {
            let decision =
                self.decider.decide(&Case { written, purpose: link.purpose, bases, traits });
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

impl Replacement {
    /// How many bytes of the link it replaces, and with what.
    fn for_link(&self, link: &Link<'_>) -> (usize, &std::rc::Rc<str>) {
        match self {
            Self::Start(length, with) => (*length, with),
            Self::Whole(with) => (link.text.len(), with),
        }
    }
}
