//! The text that a reference takes, proved by resolving it again.

use url::Position;

use super::target::{Suffix, Target};
use super::{Decision, Input, LinkRewriter, Replacement};
use crate::extract::Purpose;
use crate::resolve::{Address, Form, join, serialize_reference, split_path_end};
use crate::rewrite::options::Style;
use crate::rewrite::summary::Note;
use crate::server::Outcome;

impl LinkRewriter<'_> {
    pub(super) fn serialize(&self, input: &Input<'_>, target: &Target) -> Decision {
        if input.purpose == Purpose::Version {
            return Decision::default();
        }
        let (styled, note) = self.styled_form(input, target);
        // Only a path-relative link can be in its style and still have a shorter text.
        let is_in_style =
            styled.is_none_or(|form| form == target.form && form != Form::PathRelative);
        if target.is_reached && is_in_style {
            return Decision::leave(note);
        }
        let form = styled.unwrap_or_else(|| self.default_form(input, target));
        // Where on disk the tree is, nobody knows.
        let can_be_serialized =
            target.is_inside || target.url.scheme() != "file" || target.form.has_host();
        let serialized = serialize_reference(&target.url, form, &input.bases[1], input.written)
            .filter(|_| can_be_serialized);
        let Some(start) = serialized else {
            return Decision::leave((!target.is_reached).then_some(Note::CannotBeKept));
        };
        if target.is_reached && Form::of(&start) != form {
            let is_other_protocol = target.url.scheme() != self.new.address().url().scheme();
            return Decision::leave(is_other_protocol.then_some(Note::OtherProtocol));
        }
        if target.is_reached
            && target.form == form
            && start.len() >= split_path_end(input.written).0.len()
        {
            return Decision::default();
        }
        let Some(replacement) = proved(input, target, start) else {
            return Note::CannotBeKept.into();
        };
        let note = if self.is_missing(input, target) {
            Some(Note::MissingTarget)
        } else {
            note.filter(|&note| note != Note::Metadata)
        };
        Decision { replacement: Some(replacement), note, loses_origin: false }
    }

    /// The form that the style asks of a link, and why if it is not the style's own.
    fn styled_form(&self, input: &Input<'_>, target: &Target) -> (Option<Form>, Option<Note>) {
        let is_metadata = input.purpose.must_be_absolute();
        let has_several_bases =
            input.flags.is_served_at_several_depths || input.purpose == Purpose::Variable;
        let is_anchored = has_several_bases && !self.is_for_disk();
        let has_named_host = || Address::names_origin(&target.url) && target.url.has_host();
        match self.options.style {
            _ if input.purpose.keeps_form() => (None, None),
            // To a host, a rule's absolute target is a proxy or a change of domain.
            _ if input.purpose == Purpose::RuleTarget => (None, None),
            // Which sheet it resolves against is not known.
            _ if input.purpose == Purpose::Variable && target.form == Form::PathRelative => {
                (None, None)
            }
            None | Some(Style::Relative)
                if is_anchored && !is_metadata && self.climbs_past_root(input, target) =>
            {
                (Some(Form::RootRelative), Some(Note::ServedAtSeveralDepths))
            }
            None if self.stays_behind(input, &target.old_url) => (None, Some(Note::Metadata)),
            None => (None, None),
            Some(Style::Absolute) => (Some(Form::Absolute), None),
            Some(_) if is_metadata => (None, Some(Note::Metadata)),
            Some(Style::RootRelative) => (Some(Form::RootRelative), None),
            Some(Style::Relative) => match target.form {
                Form::QueryOnly => (None, None),
                _ if !target.is_inside => (has_named_host().then_some(Form::Absolute), None),
                Form::PathRelative if is_anchored => (None, None),
                _ if is_anchored => (Some(Form::RootRelative), Some(Note::ServedAtSeveralDepths)),
                _ => (Some(Form::PathRelative), None),
            },
        }
    }

    /// Whether the link also works from the directory above, but only since `..` stops at the root.
    fn climbs_past_root(&self, input: &Input<'_>, target: &Target) -> bool {
        let from_above =
            || join(&input.bases[0].join("../").ok()?, input.written, input.flags.encoding).ok();
        self.leaves_root()
            && target.is_inside
            && target.form == Form::PathRelative
            && input.written.contains("..")
            && from_above().as_ref() == Some(&target.old_url)
    }

    /// The form of a link that must change, where no style asks for one.
    fn default_form(&self, input: &Input<'_>, target: &Target) -> Form {
        match target.is_inside {
            true if self.is_for_disk() => Form::PathRelative,
            // A link that a map brings into the site should not pin the site's origin.
            true if target.is_mapped
                && target.form.has_host()
                && !input.purpose.must_be_absolute() =>
            {
                Form::RootRelative
            }
            true if !target.form.has_host() && input.flags.is_served_at_several_depths => {
                Form::RootRelative
            }
            true => target.form,
            false if Address::names_origin(&target.url) => Form::Absolute,
            false => Form::RootRelative,
        }
    }

    fn is_missing(&self, input: &Input<'_>, target: &Target) -> bool {
        self.standalone.is_none()
            && input.purpose.needs_file()
            && !input.purpose.is_probable()
            && self.old.address().contains(&target.old_url)
            && matches!(self.old.answer(&target.old_url).outcome, Outcome::Missing(_))
    }
}

/// Completes `start`, a new text up to the end of the path, if the whole resolves to the target.
fn proved(input: &Input<'_>, target: &Target, mut start: String) -> Option<Replacement> {
    let query = &target.url[Position::AfterPath..Position::AfterQuery];
    let (added, kept) = match target.suffix {
        Suffix::NewQueryAndFragment => (&target.url[Position::AfterPath..], ""),
        Suffix::NewQuery => (query, input.written.find('#').map_or("", |at| &input.written[at..])),
        Suffix::Kept if target.form == Form::FragmentOnly => {
            (query, split_path_end(input.written).1)
        }
        Suffix::Kept => ("", split_path_end(input.written).1),
    };
    start += added;
    let url = join(&input.bases[1], &[&start, kept].concat(), input.flags.encoding).ok()?;
    (url == target.url).then(|| match target.suffix {
        Suffix::NewQueryAndFragment => Replacement::Whole(start.into()),
        _ => Replacement::Start(input.written.len() - kept.len(), start.into()),
    })
}
