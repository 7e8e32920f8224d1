//! The text that a reference takes, proved by resolving it again.

use url::Position;

use super::aim::{Aim, Ending};
use super::{Case, Decider, Decision, Replacement};
use crate::extract::Purpose;
use crate::resolve::{Address, Form, join, spell, split_path_end};
use crate::rewrite::options::Style;
use crate::rewrite::summary::Note;
use crate::server::Outcome;

impl Decider<'_> {
    pub(super) fn word(&self, case: &Case<'_>, aim: &Aim) -> Decision {
        let (styled, note) = self.styled_form(case, aim);
        // Only a path-relative link can be in its style and still have a shorter text.
        let is_in_style = styled.is_none_or(|form| form == aim.form && form != Form::PathRelative);
        if aim.is_met && is_in_style {
            return Decision::leave(note);
        }
        let form = styled.unwrap_or_else(|| self.plainest_form(case, aim));
        // Where on disk the tree is, nobody knows.
        let can_be_spelled =
            aim.is_inside || aim.target.scheme() != "file" || aim.form.spells_host();
        let spelled =
            spell(&aim.target, form, &case.bases[1], case.written).filter(|_| can_be_spelled);
        let Some(start) = spelled else {
            return Decision::leave((!aim.is_met).then_some(Note::CannotBeKept));
        };
        if aim.is_met && Form::of(&start) != form {
            let is_other_protocol = aim.target.scheme() != self.new.address().url().scheme();
            return Decision::leave(is_other_protocol.then_some(Note::OtherProtocol));
        }
        if aim.is_met && aim.form == form && start.len() >= split_path_end(case.written).0.len() {
            return Decision::default();
        }
        let Some(replacement) = proved(case, aim, start) else { return Note::CannotBeKept.into() };
        let note = if self.is_missing(case, aim) {
            Some(Note::MissingTarget)
        } else {
            note.filter(|&note| note != Note::Metadata)
        };
        Decision { replacement: Some(replacement), note, loses_origin: false }
    }

    /// The form that the style asks of a link, and why if it is not the style's own.
    fn styled_form(&self, case: &Case<'_>, aim: &Aim) -> (Option<Form>, Option<Note>) {
        let is_metadata = case.purpose.must_be_absolute();
        let has_several_bases =
            case.traits.is_served_at_several_depths || case.purpose == Purpose::Variable;
        let is_anchored = has_several_bases && !self.is_for_disk();
        let has_named_host = || Address::names_origin(&aim.target) && aim.target.has_host();
        match self.options.style {
            // To a host, a rule's absolute target is a proxy or a change of domain.
            _ if case.purpose == Purpose::RuleTarget => (None, None),
            // Which sheet it resolves against is not known.
            _ if case.purpose == Purpose::Variable && aim.form == Form::PathRelative => {
                (None, None)
            }
            None | Some(Style::Relative)
                if is_anchored && !is_metadata && self.leans_on_root(case, aim) =>
            {
                (Some(Form::RootRelative), Some(Note::ServedAtSeveralDepths))
            }
            None if self.stays_behind(case, &aim.old_url) => (None, Some(Note::Metadata)),
            None => (None, None),
            Some(Style::Absolute) => (Some(Form::Absolute), None),
            Some(_) if is_metadata => (None, Some(Note::Metadata)),
            Some(Style::RootRelative) => (Some(Form::RootRelative), None),
            Some(Style::Relative) => match aim.form {
                Form::QueryOnly => (None, None),
                _ if !aim.is_inside => (has_named_host().then_some(Form::Absolute), None),
                Form::PathRelative if is_anchored => (None, None),
                _ if is_anchored => (Some(Form::RootRelative), Some(Note::ServedAtSeveralDepths)),
                _ => (Some(Form::PathRelative), None),
            },
        }
    }

    /// Whether the link also works from the directory above, but only since `..` stops at the root.
    fn leans_on_root(&self, case: &Case<'_>, aim: &Aim) -> bool {
        let from_above =
            || join(&case.bases[0].join("../").ok()?, case.written, case.traits.encoding).ok();
        self.leaves_root()
            && aim.is_inside
            && aim.form == Form::PathRelative
            && case.written.contains("..")
            && from_above().as_ref() == Some(&aim.old_url)
    }

    /// The form of a link that must change, where no style asks for one.
    fn plainest_form(&self, case: &Case<'_>, aim: &Aim) -> Form {
        match aim.is_inside {
            true if self.is_for_disk() => Form::PathRelative,
            true if !aim.form.spells_host() && case.traits.is_served_at_several_depths => {
                Form::RootRelative
            }
            true => aim.form,
            false if Address::names_origin(&aim.target) => Form::Absolute,
            false => Form::RootRelative,
        }
    }

    fn is_missing(&self, case: &Case<'_>, aim: &Aim) -> bool {
        self.lone.is_none()
            && case.purpose.needs_file()
            && self.old.address().contains(&aim.old_url)
            && matches!(self.old.answer(&aim.old_url).outcome, Outcome::Missing(_))
    }
}

/// Completes `start`, a new text up to the end of the path, if the whole resolves to the target.
fn proved(case: &Case<'_>, aim: &Aim, mut start: String) -> Option<Replacement> {
    let query = &aim.target[Position::AfterPath..Position::AfterQuery];
    let (added, kept) = match aim.ending {
        Ending::NewQueryAndFragment => (&aim.target[Position::AfterPath..], ""),
        Ending::NewQuery => (query, case.written.find('#').map_or("", |at| &case.written[at..])),
        Ending::Kept if aim.form == Form::FragmentOnly => (query, split_path_end(case.written).1),
        Ending::Kept => ("", split_path_end(case.written).1),
    };
    start += added;
    let url = join(&case.bases[1], &[&start, kept].concat(), case.traits.encoding).ok()?;
    (url == aim.target).then(|| match aim.ending {
        Ending::NewQueryAndFragment => Replacement::Whole(start.into()),
        _ => Replacement::Start(case.written.len() - kept.len(), start.into()),
    })
}
