//! The rules that need the contents of a link's target: its anchors, and where it refreshes to.

use smallvec::SmallVec;
use url::Url;

use super::context::Context;
use super::evaluation::Destination;
use super::input::{Input, Reference};
use super::request::Response;
use crate::check::model::{Problem, Rule};
use crate::extract::Purpose;
use crate::site::fragment::anchor_name;
use crate::tree::FileId;

/// Where to look for a link's fragment: in the file that it reaches now, and wherever a move
/// changes that. A page that the server sends for any path has none, as a script decides what shows.
pub(super) fn destinations(
    input: &Input<'_>,
    responses: &[Response],
) -> SmallVec<[Destination; 1]> {
    if input.purpose == Purpose::Font {
        return SmallVec::new();
    }
    let end = |deployment: usize| {
        let response = &responses[deployment];
        Some((response.file()?, response.redirected_to.as_ref().and_then(Url::fragment)))
    };
    let distinct = (0..responses.len()).filter(|&at| at == 0 || end(at) != end(0));
    let destination = |deployment| {
        let (file, fragment) = end(deployment)?;
        Some(Destination { deployment, file, fragment: fragment.map(String::from) })
    };
    distinct.filter_map(destination).collect()
}

/// `page`, which the link reaches by way of `destination`, does not have its anchor.
pub(in crate::check) fn missing_anchor(
    context: &Context<'_>,
    reference: Reference<'_>,
    destination: &Destination,
    page: FileId,
) -> Problem {
    let mut message = format!("{} has no anchor #", context.site.tree.name(page));
    let anchor_at = destination.fragment.is_none().then_some(message.len());
    message.extend(destination.fragment.as_deref().map(anchor_name));
    let moved = context.deployments[destination.deployment].moved.clone();
    Problem {
        anchor_at,
        link: reference.text.to_owned(),
        url: reference.resolve(0).ok(),
        target: Some(destination.file),
        url_after_move: moved.as_ref().and_then(|_| reference.resolve(destination.deployment).ok()),
        moved,
        ..Problem::error(Rule::MissingAnchor, message)
    }
}

/// The link's target is a redirect page from which refreshes never reach another kind of page.
pub(in crate::check) fn refresh_loop(reference: Reference<'_>) -> Option<Problem> {
    let message = "the link leads into a loop of redirect pages, so readers never reach a page";
    reference.purpose.needs_file().then(|| Problem {
        link: reference.text.to_owned(),
        url: reference.resolve(0).ok(),
        ..Problem::error(Rule::RedirectLoop, message)
    })
}
