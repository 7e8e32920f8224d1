//! Fragments that wait because their page has not been read yet.
//!
//! Nearly all turn out to exist, so little more than the link's place is kept. The text there is
//! enough to report one that does not, with no need to parse its page again. Without that, a
//! check of the GHC docs takes 38% more instructions.

use std::mem;

use super::anchors::PageIndex;
use crate::check::model::Place;
use crate::site::anchors::AnchorLookup;
use crate::tree::FileId;

/// Fewer pending fragments than this are not worth going through.
const FEW: usize = 4096;

#[derive(Default)]
pub(super) struct PendingFragments {
    /// Each link, with the length of its fragment.
    links: Vec<(PendingLink, u32)>,
    /// The fragments of `links`, one after another.
    fragments: String,
    /// How many were still pending after the last review.
    left_over: usize,
    missing: Vec<PendingLink>,
}

#[derive(Clone, Copy)]
pub(super) struct PendingLink {
    pub from: FileId,
    /// Where the link stands, if its text there and `to` are all that a finding needs.
    pub place: Option<Place>,
    pub to: FileId,
}

impl PendingFragments {
    #[inline(always)]
    pub fn push(&mut self, link: PendingLink, fragment: &str) {
        self.links.push((link, fragment.len() as u32));
        self.fragments.push_str(fragment);
    }

    /// Frees those whose page has been read by now, seldom enough that the total work stays linear.
    pub fn review_if_due(&mut self, index: &PageIndex<'_>) {
        if self.links.len() > FEW + self.left_over * 3 / 2 {
            self.review(index);
        }
    }

    /// The links whose fragment is missing, once every page has been read.
    pub fn into_missing(mut self, index: &PageIndex<'_>) -> Vec<PendingLink> {
        self.review(index);
        self.missing
    }

    fn review(&mut self, index: &PageIndex<'_>) {
        let fragments = mem::take(&mut self.fragments);
        let mut rest = fragments.as_str();
        for (link, length) in mem::take(&mut self.links) {
            let fragment;
            (fragment, rest) = rest.split_at(length as usize);
            match index.find(link.to, fragment) {
                AnchorLookup::Found => {}
                AnchorLookup::MissingFrom(_) => self.missing.push(link),
                AnchorLookup::Unread(_) => self.push(link, fragment),
            }
        }
        self.left_over = self.links.len();
    }
}
