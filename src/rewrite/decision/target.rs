//! The URL that a reference must resolve to after the rewrite.

use url::{Position, Url};

use super::{Input, LinkRewriter};
use crate::extract::Purpose;
use crate::resolve::{Address, Form, directory_of, is_same_path, join};
use crate::rewrite::options::Style;
use crate::rewrite::summary::Note;
use crate::server::Outcome;
use crate::tree::FileId;

/// Where a link leads before the rewrite, and where it must lead afterwards.
pub(super) struct Target {
    /// How the reference is written now.
    pub form: Form,
    pub old_url: Url,
    pub url: Url,
    /// Whether the reference reaches `url` with no change.
    pub is_reached: bool,
    /// Whether `url` is in the tree at its destination.
    pub is_inside: bool,
    /// Whether a map gives `url`.
    pub is_mapped: bool,
    pub suffix: Suffix,
}

/// What takes the place of a reference's query and fragment, where the old server redirects it.
#[derive(Clone, Copy, Eq, PartialEq)]
pub(super) enum Suffix {
    Kept,
    NewQuery,
    NewQueryAndFragment,
}

impl LinkRewriter<'_> {
    /// Finds the link's target. It fails for a link that is left as it is written, with the reason
    /// if one is worth telling.
    pub(super) fn target_of(&self, input: &Input<'_>) -> Result<Target, Option<Note>> {
        let (from, mut form) = (self.old.address(), Form::of(input.written));
        let resolve = |base| join(base, input.written, input.flags.encoding).ok();
        let old_url = resolve(&input.bases[0]).ok_or(Note::Unparsable)?;
        let is_made_absolute = self.options.style == Some(Style::Absolute);
        // Under a base of its own scheme, `https:a` is as relative as `a`.
        if is_made_absolute
            && form == Form::Absolute
            && let Some((_, rest)) = input.written.split_once(':')
            && !rest.starts_with("//")
            && Url::parse(input.written).as_ref() != Ok(&old_url)
        {
            form = if Form::of(rest).is_same_document() { Form::Empty } else { Form::PathRelative };
        }
        self.check_rewritable(input, form, &old_url)?;
        let as_written = if input.bases[0] == input.bases[1] {
            Some(old_url.clone())
        } else {
            resolve(&input.bases[1])
        };

        let names_its_base = matches!(form, Form::QueryOnly | Form::FragmentOnly);
        let stays_behind = self.stays_behind(input, &old_url);
        let mapped = if stays_behind { None } else { self.maps.carry(&old_url) };
        let is_mapped = mapped.is_some();
        let mut target = match &as_written {
            // A new server may give the page another URL, which `?q` follows by itself.
            Some(url) if names_its_base && from.contains(&old_url) && self.is_inside(url) => {
                url.clone()
            }
            _ if stays_behind => old_url.clone(),
            _ => mapped.or_else(|| self.carry(&old_url)).unwrap_or_else(|| old_url.clone()),
        };
        let is_external = !is_mapped
            && !from.contains(&old_url)
            && !self.is_inside(&target)
            && (form.has_host() || !from.shares_host(&old_url));
        // `//host` follows its page from one protocol to the other, but on disk it means no server.
        let is_undisturbed = as_written.as_ref().is_some_and(|url| {
            url[Position::BeforeUsername..] == old_url[Position::BeforeUsername..]
                && url.scheme() != "file"
        });
        if is_external && (is_undisturbed || old_url.scheme() == "file") {
            // A standalone document may be read away from its `base`, and `//host` from its scheme.
            let leans_on_page =
                form == Form::SchemeRelative || self.standalone.is_some() && !form.has_host();
            match &as_written {
                Some(url) if is_made_absolute && leans_on_page => target = url.clone(),
                _ => return Err(Some(Note::External)),
            }
        }

        let mut suffix = Suffix::Kept;
        if self.changes_server()
            && input.purpose.needs_file()
            && from.contains(&old_url)
            && !stays_behind
            && !is_mapped
        {
            suffix = self.on_new_server(&old_url, &mut target).ok_or(Note::CannotBeKept)?;
            if input.purpose.is_refresh() && self.starts_to_loop(input, &old_url, &target) {
                return Err(Some(Note::CannotBeKept));
            }
        }
        let is_reached = as_written.as_ref() == Some(&target);
        let is_inside = self.is_inside(&target) && !stays_behind;
        Ok(Target { form, old_url, url: target, is_reached, is_inside, is_mapped, suffix })
    }

    /// Whether the link works by a rule that the move breaks, in a part of it that is no link.
    pub(super) fn breaks_redirect_rule(&self, input: &Input<'_>, target: &Target) -> bool {
        let has_rules =
            !self.old.rule_files().is_empty() && self.old.address() != self.new.address();
        if !has_rules
            || !target.is_inside
            || !input.purpose.needs_file()
            || !self.old.address().contains(&target.old_url)
        {
            return false;
        }
        let (before, after) = (self.old.answer(&target.old_url), self.new.answer(&target.url));
        // A fixed target is a link, and so is carried along; the new server has yet to see that.
        let is_unmatched =
            after.redirected_to.is_none() && matches!(after.outcome, Outcome::Missing(_));
        let is_misled =
            !matches!(after.outcome, Outcome::File(_)) && self.new.fills_in_target(&target.url);
        match before.outcome {
            Outcome::File(_) => is_unmatched || is_misled,
            Outcome::Fallback(_) | Outcome::Elsewhere => is_unmatched,
            Outcome::Missing(_) | Outcome::Loop => false,
        }
    }

    /// Whether the link is metadata that keeps naming the old address. A folder on disk has no
    /// address that metadata could name.
    pub(super) fn stays_behind(&self, input: &Input<'_>, old_url: &Url) -> bool {
        if !input.purpose.must_be_absolute() || self.old.address().is_disk() {
            return false;
        }
        if self.is_for_disk() { Address::names_origin(old_url) } else { self.options.keep_metadata }
    }

    /// Fails for the references that no rewrite touches.
    pub(super) fn check_rewritable(
        &self,
        input: &Input<'_>,
        form: Form,
        url: &Url,
    ) -> Result<(), Option<Note>> {
        let from = self.old.address();
        if url.cannot_be_a_base() {
            Err(Some(Note::Opaque))
        } else if form == Form::Empty
            || form == Form::FragmentOnly && self.leaves_same_document("#", input.purpose)
        {
            Err(Some(Note::SameDocument))
        } else if self.keep.matching_link(input.written, Some(url), from).next().is_some() {
            Err(Some(Note::Kept))
        } else if input.purpose == Purpose::RuleTarget && self.is_for_disk() {
            Err(None)
        } else {
            Ok(())
        }
    }

    /// Whether a refresh that led to another page on the old server leads to its own on the new one.
    fn starts_to_loop(&self, input: &Input<'_>, old_url: &Url, new_url: &Url) -> bool {
        let Some(page) = self.new.file_at(&input.bases[1]) else { return false };
        self.new.file_at(new_url) == Some(page) && self.old.file_at(old_url) != Some(page)
    }

    fn is_inside(&self, target: &Url) -> bool {
        let to = self.new.address();
        // To a style, a standalone document's whole origin is the tree, whether or not it has moved.
        if self.standalone.is_some() && self.options.style.is_some() {
            to.shares_host(target)
        } else {
            to.contains(target)
        }
    }

    fn carry(&self, url: &Url) -> Option<Url> {
        match self.standalone {
            Some((now, Some(after)))
                if now[..Position::AfterPath] == url[..Position::AfterPath] =>
            {
                Some(with_suffix_of(url, after.clone()))
            }
            _ => self.old.address().carry(url, self.new.address()),
        }
    }

    /// Makes `target` a URL at which the new server gives what the old one gives for `url`. Returns
    /// `None` if there is no such URL.
    fn on_new_server(&self, url: &Url, target: &mut Url) -> Option<Suffix> {
        let (before, after) = (self.old.answer(url), self.new.answer(target));
        let new_url = match (before.outcome, after.outcome) {
            (Outcome::File(file), outcome) => {
                let old_landing = before.redirected_to.as_ref().unwrap_or(url);
                let landing = after.redirected_to.as_ref().unwrap_or(target);
                let lands_as_before =
                    || self.carry(old_landing).is_some_and(|old| shares_directory(&old, landing));
                // A page that is opened in another directory loses its relative links.
                if outcome == Outcome::File(file)
                    && (self.new.is_beside_home(file, landing) || lands_as_before())
                {
                    return Some(Suffix::Kept);
                }
                match self.best_url(file) {
                    Some(spelling) => spelling,
                    // A rule that only the new server reads sends the link elsewhere on purpose.
                    None => {
                        return matches!(outcome, Outcome::File(_) | Outcome::Elsewhere)
                            .then_some(Suffix::Kept);
                    }
                }
            }
            (Outcome::Elsewhere, Outcome::Missing(_) | Outcome::Loop) => {
                before.redirected_to.clone().filter(|to| !self.old.address().contains(to))?
            }
            (Outcome::Fallback(_), Outcome::Missing(_) | Outcome::Loop) => return None,
            // Only the new server finds this page, and it would open it in another directory.
            (_, Outcome::File(file))
                if !self
                    .new
                    .is_beside_home(file, after.redirected_to.as_ref().unwrap_or(target)) =>
            {
                let Some(url) = self.best_url(file) else { return Some(Suffix::Kept) };
                url
            }
            _ => return Some(Suffix::Kept),
        };
        let has_new_query = new_url.query().is_some_and(|query| Some(query) != url.query());
        let new_fragment = before.redirected_to.as_ref().and_then(Url::fragment);
        *target = if has_new_query { new_url } else { with_suffix_of(target, new_url) };
        target.set_fragment(new_fragment.or(url.fragment()));
        Some(match new_fragment {
            Some(_) => Suffix::NewQueryAndFragment,
            None if has_new_query => Suffix::NewQuery,
            None => Suffix::Kept,
        })
    }

    fn best_url(&self, file: FileId) -> Option<Url> {
        self.new.spellings(file).into_iter().min_by_key(|url| !self.new.is_beside_home(file, url))
    }
}

fn shares_directory(a: &Url, b: &Url) -> bool {
    is_same_path(directory_of(a.path()), directory_of(b.path()))
}

/// Gives `other` the query and the fragment of `url`.
fn with_suffix_of(url: &Url, mut other: Url) -> Url {
    other.set_query(url.query());
    other.set_fragment(url.fragment());
    other
}
