//! The hashes by which a Content Security Policy allows inline styles and scripts.

use std::collections::BTreeSet;

use hashbrown::HashMap;

use crate::extract::{Format, Source, inline_code};
use crate::fetch::{Algorithm, Hash, WrittenHash, find_hashes};
use crate::rewrite::edits::Edits;
use crate::rewrite::summary::Note;

/// For the hash of some inline code, the hashes that the code has after the rewrite. One style can
/// become several, since a relative link differs from page to page.
#[derive(Default)]
pub(in crate::rewrite) struct InlineHashes(HashMap<Hash, BTreeSet<Hash>>);

impl InlineHashes {
    /// Follows the hashes that policies hold.
    pub fn of(hashes: impl IntoIterator<Item = Hash>) -> Self {
        Self(hashes.into_iter().map(|hash| (hash, BTreeSet::new())).collect())
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Pairs the hashes of a document's inline code before and after the rewrite.
    pub fn changes_in(&self, old: &[u8], new: &[u8], format: Format) -> Vec<(Hash, Hash)> {
        self.changes_between(&Source::decode(old, format), &Source::decode(new, format))
    }

    fn changes_between(&self, old: &Source<'_>, new: &Source<'_>) -> Vec<(Hash, Hash)> {
        let [old, new] = [inline_code(old), inline_code(new)];
        let mut changes = Vec::new();
        for (old, new) in old.iter().zip(&new) {
            for algorithm in Algorithm::ALL {
                let hash = algorithm.hash(old.as_bytes());
                if self.0.contains_key(&hash) {
                    changes.push((hash, algorithm.hash(new.as_bytes())));
                }
            }
        }
        changes
    }

    pub fn record(&mut self, changes: Vec<(Hash, Hash)>) {
        for (old, new) in changes {
            self.0.entry(old).or_default().insert(new);
        }
    }

    /// Whether a policy that has only this hash would block some code afterwards.
    pub fn is_stale(&self, hash: &Hash) -> bool {
        self.0.get(hash).is_some_and(|successors| successors.iter().any(|new| new != hash))
    }

    /// Replaces each stale hash of a policy by those that it has become.
    pub fn update(&self, edits: &mut Edits<'_>, written: &[WrittenHash]) {
        for WrittenHash { hash, span, quote } in written {
            let (Some(quote), true) = (quote, self.is_stale(hash)) else { continue };
            let (_, padding) = hash.algorithm.digits_and_padding();
            let separator = format!("{padding}{quote} {quote}{}", hash.algorithm.prefix());
            let digests: Vec<_> = self.0[hash].iter().map(|new| &*new.digest).collect();
            edits.edit_outside_links(*span, digests.join(&separator), Note::PolicyUpdated);
        }
    }
}

/// Updates the policy in a page's own `meta` element. It comes after every other change.
pub(in crate::rewrite) fn update_own_policy(edits: &mut Edits<'_>) {
    let source = edits.source;
    if !source.format.is_markup() || !edits.has_edits() {
        return;
    }
    let written = find_hashes(&source.text);
    let in_policy = written.iter().filter(|it| it.quote.is_some());
    let mut hashes = InlineHashes::of(in_policy.map(|it| it.hash.clone()));
    if !hashes.is_empty() {
        hashes.record(hashes.changes_between(source, &source.revised(&edits.splice())));
        hashes.update(edits, &written);
    }
}
