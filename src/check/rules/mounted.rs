//! The rules for links into a mounted build.

use std::path::Path;

use bstr::ByteSlice;

use super::context::Context;
use super::evaluation::MountedFile;
use super::input::{Input, Reference};
use crate::check::model::{Problem, Rule, Severity};
use crate::extract::Purpose;
use crate::files::path_from_here;
use crate::resolve::parsed_fragment;
use crate::server::{Miss, MissReason, Outcome, expects_page};

/// What a mounted build answers for a link.
#[derive(Default)]
pub(super) struct MountedResponse {
    /// The file that must have the link's fragment.
    pub file: Option<MountedFile>,
    pub problem: Option<Problem>,
}

/// Returns `None` unless the link leads into a mounted build. Where one overlaps the site, the
/// site's own files come first.
pub(super) fn request(input: &Input<'_>) -> Option<MountedResponse> {
    let (mounts, site) = (input.context.mounts, input.server(0));
    if mounts.is_empty() || !input.purpose.needs_file() {
        return None;
    }
    let mut url = site.address().without_alias(&input.urls[0]).into_owned();
    if site.address().contains(&url) {
        let answer = site.answer(&url);
        if matches!(answer.outcome, Outcome::File(_) | Outcome::Loop)
            || answer.outcome == Outcome::Elsewhere && answer.redirected_to.is_none()
        {
            return None;
        }
        url = answer.redirected_to.unwrap_or(url);
    }
    let depth = |number: &usize| mounts[*number].server.address().prefix().len();
    let covering = (0..mounts.len()).filter(|&it| mounts[it].server.address().contains(&url));
    let mount = covering.max_by_key(depth)?;
    // A build above the site has no say in what is missing from the site.
    if site.address().contains(&url) && depth(&mount) < site.address().prefix().len() {
        return None;
    }
    let build = &mounts[mount];
    let answer = build.server.answer(&url);
    let mut problem = match answer.outcome {
        Outcome::File(file) => {
            let sets_fragment = url.fragment().is_some_and(|fragment| !fragment.is_empty());
            let has_anchors = input.purpose != Purpose::Font && !sets_fragment;
            let file = has_anchors.then_some(MountedFile { mount, file });
            return Some(MountedResponse { file, problem: None });
        }
        Outcome::Elsewhere => return Some(MountedResponse::default()),
        Outcome::Fallback(_) if expects_page(input.purpose, &url) => {
            return Some(MountedResponse::default());
        }
        Outcome::Fallback(_) => {
            let message = format!("the mounted build has no file at {}", url.path());
            Problem::error(Rule::MissingTarget, message)
        }
        Outcome::Missing(miss) => missing(build.tree.root(), &miss),
        Outcome::Loop => {
            let message = format!("the redirects from {} never end", url.path());
            Problem::error(Rule::RedirectLoop, message)
        }
    };
    if answer.unverified.is_some() || input.purpose == Purpose::Query {
        problem.severity = Severity::Warning;
    }
    Some(MountedResponse { file: None, problem: Some(problem) })
}

fn missing(dir: &Path, miss: &Miss) -> Problem {
    let (rule, cause) = match &miss.reason {
        MissReason::OtherCase(real) => {
            (Rule::CaseMismatch, format!("exists only as {}", real.as_bstr()))
        }
        MissReason::NoIndex => (Rule::MissingTarget, "has no index page".to_owned()),
        MissReason::Unpublished(why) => (Rule::MissingTarget, format!("is not published: {why}")),
        _ => (Rule::MissingTarget, "does not exist".to_owned()),
    };
    let path = path_from_here(dir, &miss.path.to_str_lossy());
    Problem::error(rule, format!("the mounted {path} {cause}"))
}

/// The problem of a link to `target`, if that lacks `fragment`.
pub(in crate::check) fn missing_anchor(
    context: &Context<'_>,
    reference: Reference<'_>,
    target: MountedFile,
    fragment: &str,
) -> Option<Problem> {
    let build = &context.mounts[target.mount];
    let page = build.page_without(target.file, &parsed_fragment(fragment))?;
    let path = path_from_here(build.tree.root(), &build.tree.name(page));
    let message = format!("the mounted {path} has no anchor #");
    Some(Problem {
        anchor_at: Some(message.len()),
        link: reference.text.to_owned(),
        url: reference.resolve(0).ok(),
        ..Problem::error(Rule::MissingAnchor, message)
    })
}
