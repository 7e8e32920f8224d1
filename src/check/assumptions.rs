//! Fragments that are taken to exist because their page has not been read yet.
//!
//! A page that assumed wrongly is checked again, so nothing more has to be kept about the link.

use std::mem;

use super::anchors::{Pages, Presence};
use crate::tree::FileId;

/// Fewer open assumptions than this are not worth going through.
const FEW: usize = 8192;

#[derive(Default)]
pub(super) struct Assumptions {
    /// The linking file, the file linked to, and the length of the fragment.
    open: Vec<(FileId, FileId, u32)>,
    /// The fragments of `open`, one after another.
    fragments: String,
    /// How many were still open after the last review.
    left_open: usize,
    mistaken: Vec<FileId>,
}

impl Assumptions {
    /// Looks for a link's fragment. If it cannot be found yet, it is assumed to be there.
    #[inline(always)]
    pub fn find(
        &mut self,
        pages: &Pages<'_>,
        from: Option<FileId>,
        to: FileId,
        fragment: &str,
    ) -> Presence {
        let presence =
            if fragment.is_empty() { Presence::Present } else { pages.find(to, fragment) };
        if let (Presence::Unknown, Some(from)) = (presence, from) {
            self.open.push((from, to, fragment.len() as u32));
            self.fragments.push_str(fragment);
        }
        presence
    }

    /// Frees what can be settled by now, seldom enough that the total work stays linear.
    pub fn review_if_due(&mut self, pages: &Pages<'_>) {
        if self.open.len() > FEW + self.left_open * 3 / 2 {
            self.review(pages);
        }
    }

    /// The files that assumed wrongly, once every page has been read.
    pub fn into_mistaken(mut self, pages: &Pages<'_>) -> Vec<FileId> {
        self.review(pages);
        self.mistaken
    }

    fn review(&mut self, pages: &Pages<'_>) {
        let fragments = mem::take(&mut self.fragments);
        let mut rest = fragments.as_str();
        for (from, to, length) in mem::take(&mut self.open) {
            let fragment;
            (fragment, rest) = rest.split_at(length as usize);
            if self.mistaken.last() != Some(&from)
                && matches!(self.find(pages, Some(from), to, fragment), Presence::AbsentFrom(_))
            {
                self.mistaken.push(from);
            }
        }
        self.left_open = self.open.len();
    }
}
