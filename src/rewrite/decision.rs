//! What one reference becomes, proved by resolving it again.

use std::rc::Rc;

use encoding_rs::Encoding;
use url::{Position, Url};

use super::options::{RewriteOptions, Style};
use super::summary::Note;
use crate::error::Error;
use crate::extract::Purpose;
use crate::resolve::{Address, Form, directory_of, is_same_path, join, spell, split_path_end};
use crate::server::{Outcome, Server};

/// Decides for a tree that goes from one deployment to another, which may be the same.
pub(super) struct Decider<'a> {
    pub old: &'a Server<'a>,
    pub new: &'a Server<'a>,
    pub options: &'a RewriteOptions,
    /// For a document that stands alone, its URL now and afterwards. No other file is known then.
    pub lone: Option<[&'a Url; 2]>,
}

#[derive(Clone, Default)]
pub(super) struct Decision {
    pub replacement: Option<Replacement>,
    pub note: Option<Note>,
}

#[derive(Clone)]
pub(super) enum Replacement {
    /// For the reference's first bytes, up to its query or fragment.
    Start(usize, Rc<str>),
    /// For all of it, where a redirect that the new server lacks set the fragment.
    Whole(Rc<str>),
}

/// All else about a page that bears on its links.
#[derive(Clone, Copy, Eq, Hash, PartialEq)]
pub(super) struct Traits {
    pub encoding: &'static Encoding,
    pub is_served_at_several_depths: bool,
}

/// A reference where it stands.
pub(super) struct Case<'a> {
    pub written: &'a str,
    pub purpose: Purpose,
    /// Before and after the rewrite.
    pub bases: &'a [Url; 2],
    pub traits: Traits,
}

impl From<Note> for Decision {
    fn from(note: Note) -> Self {
        Self { replacement: None, note: Some(note) }
    }
}

impl Decider<'_> {
    /// Refuses options that cannot be carried out at the destination.
    pub fn validated(self) -> Result<Self, Error> {
        let (options, to) = (self.options, self.new.address());
        let remedy = match options.style {
            None if options.move_to.is_none()
                && options.move_to_server.is_none()
                && self.lone.is_none_or(|[a, b]| a == b) =>
            {
                "nothing to do; give --style, --move-to or --move-to-server"
            }
            Some(Style::Absolute | Style::RootRelative) if self.is_for_disk() => {
                "only relative links work on disk; use --style relative"
            }
            Some(Style::Absolute) if !to.has_origin() => {
                "--style absolute needs an origin; name it with --base-url, as in --base-url https://example.org/"
            }
            None | Some(Style::Relative) if options.fragments => {
                "--fragments needs --style absolute or --style root-relative"
            }
            _ => return Ok(self),
        };
        Err(Error::Usage(remedy.into()))
    }

    pub fn is_move(&self) -> bool {
        self.old.address() != self.new.address() || self.changes_server()
    }

    fn changes_server(&self) -> bool {
        self.old.profile() != self.new.profile()
    }

    fn is_for_disk(&self) -> bool {
        self.new.profile().is_disk()
    }

    /// Whether the reference is left whatever it resolves to. Most `#x` links need no more thought.
    #[inline]
    pub fn leaves_same_document(&self, written: &str, purpose: Purpose) -> bool {
        written.is_empty()
            || written.starts_with('#')
                && !(self.options.fragments && purpose == Purpose::Hyperlink)
    }

    pub fn decide(&self, case: &Case<'_>) -> Decision {
        let (from, to, form) = (self.old.address(), self.new.address(), Form::of(case.written));
        let [Ok(url), Ok(as_written)] =
            case.bases.each_ref().map(|base| join(base, case.written, case.traits.encoding))
        else {
            return Note::Unparsable.into();
        };
        if url.cannot_be_a_base() {
            return Note::Opaque.into();
        }
        if form == Form::Empty || self.leaves_same_document(case.written.trim_ascii(), case.purpose)
        {
            return Note::SameDocument.into();
        }
        if self.options.keep.iter().any(|glob| glob.matches_link(case.written, Some(&url), from)) {
            return Note::Kept.into();
        }
        if case.purpose == Purpose::RuleTarget && self.is_for_disk() {
            return Decision::default();
        }
        let stays_behind = case.purpose.must_be_absolute()
            && (self.options.keep_metadata || self.is_for_disk() && form.spells_host());
        let mut target = match form {
            // These name their base, whichever URL that has afterwards.
            Form::QueryOnly | Form::FragmentOnly => as_written.clone(),
            _ if stays_behind => url.clone(),
            _ => self.carry(&url).unwrap_or_else(|| url.clone()),
        };
        let is_external = !from.contains(&url)
            && !to.contains(&target)
            && (form.spells_host() || !from.shares_host(&url));
        // On disk, `//host` stops meaning a web server.
        if is_external && (as_written.scheme() != "file" || url.scheme() == "file") {
            return Note::External.into();
        }
        let mut sets_fragment = false;
        if self.changes_server()
            && case.purpose.needs_file()
            && !stays_behind
            && !matches!(form, Form::QueryOnly | Form::FragmentOnly)
        {
            match self.on_new_server(&url, &mut target) {
                Some(has_new_fragment) => sets_fragment = has_new_fragment,
                None => return Note::CannotBeKept.into(),
            }
        }

        let is_inside = to.contains(&target) && !stays_behind;
        let (styled, mut note) = self.styled_form(case, form, &target, is_inside);
        let works = as_written == target;
        let chosen = match styled {
            Some(styled) if styled != form || styled == Form::PathRelative => styled,
            _ if works => return Decision { replacement: None, note },
            Some(styled) => styled,
            None if is_inside && self.is_for_disk() => Form::PathRelative,
            None if is_inside => form,
            None if Address::names_origin(&target) => Form::Absolute,
            None => Form::RootRelative,
        };
        let Some(mut start) = spell(&target, chosen, &case.bases[1], case.written) else {
            return if works { Decision::default() } else { Note::CannotBeKept.into() };
        };
        let (old_start, mut rest) = split_path_end(case.written);
        if works && Form::of(&start) != chosen {
            return Decision {
                replacement: None,
                note: (target.scheme() != to.url().scheme()).then_some(Note::OtherProtocol),
            };
        }
        if works && form == chosen && start.len() >= old_start.len() {
            return Decision::default();
        }
        if sets_fragment
            || !is_inside && self.changes_server() && from.contains(&url) && !stays_behind
        {
            (start, rest) = (start + &target[Position::AfterPath..], "");
        } else if form == Form::FragmentOnly {
            start += &target[Position::AfterPath..Position::AfterQuery];
        }
        if join(&case.bases[1], &[&start, rest].concat(), case.traits.encoding) != Ok(target) {
            return Note::CannotBeKept.into();
        }
        if self.is_missing(&url, case.purpose) {
            note = Some(Note::MissingTarget);
        }
        let replacement = if sets_fragment {
            Replacement::Whole(start.into())
        } else {
            Replacement::Start(case.written.len() - rest.len(), start.into())
        };
        Decision { replacement: Some(replacement), note }
    }

    /// The form that the style asks of a link, and why if it is not the style's own.
    fn styled_form(
        &self,
        case: &Case<'_>,
        form: Form,
        target: &Url,
        is_inside: bool,
    ) -> (Option<Form>, Option<Note>) {
        let is_anchored = case.traits.is_served_at_several_depths && !self.is_for_disk();
        match self.options.style {
            // To a host, a rule's absolute target is a proxy or a change of domain.
            _ if case.purpose == Purpose::RuleTarget => (None, None),
            None => (
                None,
                (case.purpose.must_be_absolute() && self.options.keep_metadata)
                    .then_some(Note::Metadata),
            ),
            Some(Style::Absolute) => (Some(Form::Absolute), None),
            Some(_) if case.purpose.must_be_absolute() => (None, Some(Note::Metadata)),
            Some(Style::RootRelative) => (Some(Form::RootRelative), None),
            Some(Style::Relative) if form == Form::QueryOnly => (None, None),
            Some(Style::Relative) if !is_inside => (
                (Address::names_origin(target) && target.has_host()).then_some(Form::Absolute),
                None,
            ),
            Some(Style::Relative) if is_anchored && form == Form::PathRelative => (None, None),
            Some(Style::Relative) if is_anchored => {
                (Some(Form::RootRelative), Some(Note::ServedAtSeveralDepths))
            }
            Some(Style::Relative) => (Some(Form::PathRelative), None),
        }
    }

    fn carry(&self, url: &Url) -> Option<Url> {
        match self.lone {
            Some([now, after])
                if now != after && now[..Position::AfterPath] == url[..Position::AfterPath] =>
            {
                Some(with_path_of(url, after.clone()))
            }
            _ => self.old.address().carry(url, self.new.address()),
        }
    }

    /// Makes `target` a URL at which the new server gives what the old one gives for `url`, and
    /// says whether that has a fragment of its own. `None` if there is no such URL.
    fn on_new_server(&self, url: &Url, target: &mut Url) -> Option<bool> {
        if !self.old.address().contains(url) {
            return Some(false);
        }
        let (before, after) = (self.old.answer(url), self.new.answer(target));
        let respelled = match (before.outcome, after.outcome) {
            (Outcome::File(file), outcome) => {
                // A page that is opened in another directory loses its relative links.
                let home = self.new.url_of(file);
                let is_at_home =
                    |url: &Url| is_same_path(directory_of(url.path()), directory_of(home.path()));
                let is_reached = matches!(outcome, Outcome::File(reached) if reached == file);
                if is_reached && is_at_home(after.redirected_to.as_ref().unwrap_or(target)) {
                    return Some(false);
                }
                let spellings = self.new.spellings(file);
                match spellings.iter().find(|spelling| is_at_home(spelling)).or(spellings.first()) {
                    Some(spelling) => spelling.clone(),
                    // A rule that only the new server reads sends the link elsewhere on purpose.
                    None => {
                        return matches!(outcome, Outcome::File(_) | Outcome::Elsewhere)
                            .then_some(false);
                    }
                }
            }
            (Outcome::Elsewhere, Outcome::Missing(_)) => {
                before.redirected_to.clone().filter(|to| !self.old.address().contains(to))?
            }
            (Outcome::Fallback(_), Outcome::Missing(_)) => return None,
            _ => return Some(false),
        };
        let has_own_query = respelled.query().is_some();
        let set_fragment = before.redirected_to.as_ref().and_then(Url::fragment);
        *target = if has_own_query { respelled } else { with_path_of(target, respelled) };
        target.set_fragment(set_fragment.or(url.fragment()));
        Some(set_fragment.is_some())
    }

    fn is_missing(&self, url: &Url, purpose: Purpose) -> bool {
        self.lone.is_none()
            && purpose.needs_file()
            && self.old.address().contains(url)
            && matches!(self.old.answer(url).outcome, Outcome::Missing(_))
    }
}

/// `url`'s query and fragment on `other`.
fn with_path_of(url: &Url, mut other: Url) -> Url {
    other.set_query(url.query());
    other.set_fragment(url.fragment());
    other
}
