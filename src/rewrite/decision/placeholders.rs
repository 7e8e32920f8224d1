//! Links with a placeholder, of which only the directories before it are known.

use super::{Decision, Input, LinkRewriter, Replacement};
use crate::resolve::{Form, find_placeholder, join, starts_with_placeholder};
use crate::rewrite::summary::Note;

/// A file name that takes the place of the unknown part while the rest is decided.
const STAND_IN: &str = "_";

impl LinkRewriter<'_> {
    /// Decides for a link that has a placeholder, or that depends on one in its base. In
    /// `/u/{{ id }}/prefs`, only `/u/` may change. Returns `None` for any other link.
    pub(super) fn decide_with_placeholder(&self, input: &Input<'_>) -> Option<Decision> {
        let form = Form::of(input.written);
        if input.flags.has_placeholder_in_base && !form.has_host() && form != Form::RootRelative {
            return Some(Note::Placeholder.into());
        }
        let offset = find_placeholder(input.written)?;
        if let Ok(url) = join(&input.bases[0], input.written, input.flags.encoding) {
            if let Err(why_left) = self.check_rewritable(input, form, &url) {
                return Some(Decision::leave(why_left));
            }
            if self.old.file_at(&url).is_some() {
                return None;
            }
        }
        let directory = &input.written[..input.written[..offset].rfind('/').map_or(0, |at| at + 1)];
        let is_in_scheme =
            directory.is_empty() && (form.has_host() || input.written.contains("://"));
        let is_in_host = form.has_host()
            && directory.ends_with("//")
            && !directory.trim_end_matches('/').contains('/');
        if starts_with_placeholder(input.written) || is_in_scheme || is_in_host {
            return Some(Note::Placeholder.into());
        }

        let written = [directory, STAND_IN].concat();
        let mut decision = self.decide(&Input { written: &written, ..*input });
        decision.note.take_if(|note| *note == Note::MissingTarget);
        let new_directory = match &decision.replacement {
            None => return Some(decision),
            Some(Replacement::Start(_, with)) => with.strip_suffix(STAND_IN),
            Some(Replacement::Whole(_)) => None,
        };
        let new_directory = match new_directory {
            // The placeholder may bring a scheme or a slash, which must not come first.
            Some("") => "./",
            Some(new_directory) => new_directory,
            None => return Some(Note::CannotBeKept.into()),
        };
        let replacement = Replacement::Start(directory.len(), new_directory.into());
        Some(Decision { replacement: Some(replacement), ..decision })
    }
}
