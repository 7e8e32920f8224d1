//! Decides what one link becomes. `target` finds the URL that it must have, and `serialize` then
//! finds a text that resolves to that URL.

mod mapped;
mod outside;
mod placeholders;
mod plain;
mod serialize;
mod target;

use std::sync::Arc;

use encoding_rs::Encoding;
use url::Url;

use super::maps::Maps;
use super::options::{RewriteOptions, Style};
use super::summary::Note;
use crate::error::{Error, OptionsError};
use crate::extract::Purpose;
use crate::server::Server;
use crate::shortcuts::Shortcut;
use crate::site::GlobSet;

/// Rewrites single links for a site that goes from one deployment to another, which may be the same.
pub(super) struct LinkRewriter<'a> {
    pub old: &'a Server<'a>,
    pub new: &'a Server<'a>,
    pub options: &'a RewriteOptions,
    /// The patterns of `options.keep`.
    pub keep: GlobSet<'a>,
    pub maps: Maps<'a>,
    /// For a document that stands alone, its URL and any that it moves to. No other file is known.
    pub standalone: Option<(&'a Url, Option<&'a Url>)>,
}

#[derive(Clone, Default)]
pub(super) struct Decision {
    pub replacement: Option<Replacement>,
    pub note: Option<Note>,
    /// Whether the link had its page's origin, and has another one after the move.
    pub loses_origin: bool,
}

#[derive(Clone)]
pub(super) enum Replacement {
    /// The text replaces this many bytes at the start of the link.
    Start(usize, Arc<str>),
    /// The text replaces the whole link, since a redirect that the new server lacks set the fragment.
    Whole(Arc<str>),
}

/// The facts about a page, other than its URL, that bear on its links.
#[derive(Clone, Copy, Eq, Hash, PartialEq)]
pub(super) struct PageFlags {
    pub encoding: &'static Encoding,
    pub is_served_at_several_depths: bool,
    pub has_placeholder_in_base: bool,
    /// Whether a map takes the page itself elsewhere.
    pub is_mapped_page: bool,
    pub upgrades_insecure_requests: bool,
}

/// A link, with all that its new text depends on.
pub(super) struct Input<'a> {
    pub written: &'a str,
    pub purpose: Purpose,
    /// The base URL before the rewrite, and the one after it.
    pub bases: &'a [Url; 2],
    pub flags: PageFlags,
}

impl Decision {
    fn leave(note: Option<Note>) -> Self {
        Self { note, ..Self::default() }
    }
}

impl From<Note> for Decision {
    fn from(note: Note) -> Self {
        Self::leave(Some(note))
    }
}

impl LinkRewriter<'_> {
    /// Refuses options that cannot be carried out at the destination.
    pub fn validated(self) -> Result<Self, Error> {
        let (options, to) = (self.options, self.new.address());
        let is_sent_somewhere = options.move_to.is_some()
            || options.move_to_server.is_some()
            || !options.map.is_empty()
            || self.standalone.is_some_and(|(_, after)| after.is_some());
        let error = match options.style {
            None if !is_sent_somewhere => OptionsError::NothingToDo,
            Some(Style::Absolute | Style::RootRelative) if self.is_for_disk() => {
                OptionsError::StyleOnDisk
            }
            Some(Style::Absolute) if !to.has_origin() => OptionsError::StyleNeedsOrigin,
            None | Some(Style::Relative) if options.fragments => OptionsError::StyleForFragments,
            _ => return Ok(self),
        };
        Err(error.into())
    }

    pub fn decide(&self, input: &Input<'_>) -> Decision {
        if let Some(decision) = self.decide_with_placeholder(input) {
            return decision;
        }
        match self.target_of(input) {
            Ok(target) if target.is_mapped || input.flags.is_mapped_page => {
                self.decide_mapped(input, &target)
            }
            Ok(target) if self.breaks_redirect_rule(input, &target) => {
                Decision { note: Some(Note::RuleLeftBehind), ..self.serialize(input, &target) }
            }
            Ok(target) if self.old.address().contains(&target.old_url) => {
                self.serialize(input, &target)
            }
            Ok(target) => {
                self.with_effects_of_move(input, Some(&target.url), self.serialize(input, &target))
            }
            Err(Some(Note::External)) => {
                self.with_effects_of_move(input, None, Note::External.into())
            }
            Err(why_left) => Decision::leave(why_left),
        }
    }

    /// Whether the reference is left whatever it resolves to. Most `#x` links need no more thought.
    #[inline]
    pub fn leaves_same_document(&self, written: &str, purpose: Purpose) -> bool {
        written.is_empty()
            || written.starts_with('#')
                && !(self.options.fragments && purpose == Purpose::Hyperlink)
    }

    /// Whether a link's new text follows from its URLs alone, so that directories can share a decision.
    /// Without that, a diff of an MkDocs site takes 2.4 times the instructions.
    #[inline]
    pub fn ignores_directory(&self, purpose: Purpose) -> bool {
        purpose == Purpose::Hyperlink
            && matches!(self.options.style, Some(Style::Absolute | Style::RootRelative))
            && self.options.map.is_empty()
            && Shortcut::SharedDecisions.take()
    }

    pub fn is_move(&self) -> bool {
        self.old.address() != self.new.address()
            || self.changes_server()
            || !self.options.map.is_empty()
    }

    pub fn leaves_root(&self) -> bool {
        self.old.address().prefix() == "/" && self.new.address().prefix() != "/"
    }

    pub fn changes_server(&self) -> bool {
        !self.old.finds_files_like(self.new)
    }

    pub fn goes_to_disk(&self) -> bool {
        self.is_for_disk() && !self.old.profile().is_disk()
    }

    pub fn is_for_disk(&self) -> bool {
        self.new.profile().is_disk()
    }
}
