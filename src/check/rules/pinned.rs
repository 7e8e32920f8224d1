//! The rules for links into the site that depend on its base URL.

use url::Position;

use super::base::BaseKind;
use super::input::Input;
use crate::check::model::{Problem, Rule};
use crate::extract::Purpose;
use crate::resolve::{Address, directory_of};

/// A link that works today, but spells out the site's origin.
pub(super) fn spells_origin(input: &Input<'_>) -> Option<Problem> {
    if !names_host(input) || input.purpose.must_be_absolute() || input.purpose.keeps_form() {
        return None;
    }
    let origin = &input.urls[0][..Position::BeforePath];
    let message =
        format!("the link hard-codes {origin}, so a preview or a mirror would still lead there");
    Some(with_remedy(Problem::warning(Rule::PinnedOrigin, message), input, 0))
}

/// Why a link into the site resolves to another part of it, or out of it, after a move.
pub(super) fn misses_moved_file(input: &Input<'_>, deployment: usize) -> Problem {
    let home = input.server(0).address();
    let directory = |deployment: usize| {
        let address = input.server(deployment).address();
        address.path_in_tree(&input.base.urls[deployment]).map(directory_of)
    };
    let problem = if names_host(input) {
        // The link may name an alias, whose path is not the base URL's.
        let page = &input.urls[0][..Position::AfterPath];
        let in_site = home.path_in_tree(&input.urls[0]).unwrap_or_default();
        let old = format!("{}/", &page[..page.len() - in_site.len()]);
        if input.purpose.must_be_absolute() {
            Problem::warning(Rule::PinnedMetadata, format!("the metadata still names {old}"))
        } else {
            let message = format!("the link hard-codes {old}, so it still leads to the old site");
            Problem::error(Rule::PinnedOrigin, message)
        }
    } else if input.kind() < BaseKind::RootRelative && directory(0) != directory(deployment) {
        let name = input.server(deployment).profile().name();
        let place = directory_of(Address::show_path(&input.base.urls[deployment]));
        let message =
            format!("{name} serves this page in {place}, which shifts its relative links");
        Problem::error(Rule::MissingTarget, message)
    } else {
        let prefix = Address::show_path(home.url());
        let message = format!("the link works only while the site is served at {prefix}");
        Problem::error(Rule::PinnedPrefix, message)
    };
    with_remedy(problem, input, deployment)
}

fn names_host(input: &Input<'_>) -> bool {
    // `https:a.html` has a scheme but no host, and so takes the stand-in for an unnamed origin.
    let is_named = Address::names_origin(&input.urls[0]) && !input.server(0).address().is_disk();
    is_named && (input.form.has_host() || input.is_pinned_by_base())
}

/// Blames the base if it is the cause, and otherwise suggests a link that follows the site.
fn with_remedy(problem: Problem, input: &Input<'_>, deployment: usize) -> Problem {
    if input.base.flags.is_outside {
        return Problem { blames_base: input.is_pinned_by_base(), ..problem };
    }
    let address = input.server(deployment).address();
    let Some(target) = input.server(0).address().carry(&input.urls[0], address) else {
        return problem;
    };
    // No relative link reaches the top directory without its slash and stays in the site.
    let is_top = address.path_in_tree(&target) == Some("") && input.purpose != Purpose::Base;
    let target = if is_top { address.url() } else { &target };
    let keeps_form = input.purpose.must_be_absolute() || input.purpose.keeps_form();
    let form = if keeps_form { input.form } else { input.portable_form() };
    problem.suggest(input.rewritten(target, form, deployment))
}
