//! Fragments that are taken to exist because their page has not been read yet.
//!
//! A link that was wrong in that is checked again, so little more than its place has to be kept.

use std::borrow::Cow;
use std::mem;

use super::anchors::{Pages, Presence};
use super::pass::Page;
use crate::extract::{Link, Purpose, Span};
use crate::tree::FileId;

/// Fewer open assumptions than this are not worth going through.
const FEW: usize = 4096;

#[derive(Default)]
pub(super) struct Assumptions {
    /// Each link, the file that it leads to, and the length of its fragment.
    open: Vec<(Assumer, FileId, u32)>,
    /// The fragments of `open`, one after another.
    fragments: String,
    /// How many were still open after the last review.
    left_open: usize,
    mistaken: Vec<Assumer>,
}

/// A link that assumes an anchor.
#[derive(Clone, Copy)]
pub(super) struct Assumer {
    pub file: FileId,
    /// Its place, if the text there is all that it takes to check it again.
    pub link: Option<(Span, Purpose)>,
}

impl Assumer {
    pub fn of(page: &Page<'_>, link: &Link<'_>) -> Option<Self> {
        let stands_alone = matches!(link.text, Cow::Borrowed(text) if text.len() == link.span.range().len())
            && link.base.is_none()
            && !page.document.upgrades_insecure_requests;
        Some(Self { file: page.file?, link: stands_alone.then_some((link.span, link.purpose)) })
    }
}

impl Assumptions {
    /// Looks for a link's fragment. If it cannot be found yet, it is assumed to be there.
    #[inline(always)]
    pub fn find(
        &mut self,
        pages: &Pages<'_>,
        from: impl FnOnce() -> Option<Assumer>,
        to: FileId,
        fragment: &str,
    ) -> Presence {
        let presence =
            if fragment.is_empty() { Presence::Present } else { pages.find(to, fragment) };
        if let Presence::Unread(_) = presence
            && let Some(from) = from()
        {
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

    /// The links that assumed wrongly, once every page has been read.
    pub fn into_mistaken(mut self, pages: &Pages<'_>) -> Vec<Assumer> {
        self.review(pages);
        self.mistaken
    }

    fn review(&mut self, pages: &Pages<'_>) {
        const BATCH: usize = 32;
        let (open, fragments) = (mem::take(&mut self.open), mem::take(&mut self.fragments));
        let (mut rest, mut sought) = (fragments.as_str(), Vec::new());
        for batch in open.chunks(BATCH) {
            sought.clear();
            for &(_, to, length) in batch {
                let fragment;
                (fragment, rest) = rest.split_at(length as usize);
                sought.push((to, fragment));
            }
            if pages.are_many {
                pages.prefetch(&sought);
            }
            for (&(from, ..), &(to, fragment)) in batch.iter().zip(&sought) {
                if let Presence::AbsentFrom(_) = self.find(pages, || Some(from), to, fragment) {
                    self.mistaken.push(from);
                }
            }
        }
        self.left_open = self.open.len();
    }
}
