//! The rules that need a link's element as well as its URL, and so are applied to each occurrence.

use url::{Position, Url};

use super::context::Context;
use super::evaluation::Target;
use super::input::Reference;
use crate::check::model::{Problem, Rule};
use crate::extract::{Link, Purpose};
use crate::fetch::{CrossOrigin, Hash, is_blocked_on_disk};
use crate::resolve::{Address, Form, find_placeholder};
use crate::tree::FileId;

/// Whether any of these rules could speak. For most links none can, which spares working out their base.
#[inline(never)]
pub(in crate::check) fn may_apply(link: &Link<'_>, page_has_integrity: bool) -> bool {
    link.purpose.must_be_absolute()
        || CrossOrigin::of(link, page_has_integrity) != CrossOrigin::Allowed
}

/// Where browsers refuse to load a resource, whose target is not its own page.
pub(in crate::check) fn blocked(
    context: &Context<'_>,
    reference: Reference<'_>,
    link: &Link<'_>,
    target: Target,
    has_integrity: bool,
) -> Vec<Problem> {
    let is_blocked_elsewhere = CrossOrigin::of(link, has_integrity) == CrossOrigin::Blocked;
    let may_be_elsewhere =
        target.file().is_none() || link.base.is_some() || Form::of(reference.text).has_host();
    let mut problems = Vec::new();
    for (deployment, server) in context.servers().enumerate() {
        let is_on_disk = server.profile().is_disk();
        let problem =
            if is_on_disk && target.file().is_some() && is_blocked_on_disk(link, has_integrity) {
                Some(blocked_on_disk(link, has_integrity))
            } else if is_blocked_elsewhere && may_be_elsewhere {
                let url = reference.resolve(deployment).ok();
                url.and_then(|url| blocked_elsewhere(server.address(), &url, link))
            } else {
                None
            };
        problems.extend(problem.map(|it| about(it, context, reference, deployment, target)));
    }
    problems
}

fn blocked_on_disk(link: &Link<'_>, has_integrity: bool) -> Problem {
    let what = match link.holder.element {
        Some("script") if !has_integrity => "a module script, or a script with crossorigin,".into(),
        _ if link.needs_cors => "a file with crossorigin".into(),
        _ if has_integrity => "a file with integrity".into(),
        element => format!("another file for <{}>", element.unwrap_or("svg")),
    };
    let message = format!("browsers do not load {what} into a page that is opened from disk");
    Problem::error(Rule::BlockedResource, message)
}

fn blocked_elsewhere(site: &Address, url: &Url, link: &Link<'_>) -> Option<Problem> {
    // A mask may be a plain image, which CORS can allow.
    let is_image = link.holder.attribute == Some("mask") && url.fragment().is_none();
    if !matches!(url.scheme(), "http" | "https") || site.shares_host(url) || is_image {
        return None;
    }
    let host = &url[Position::BeforeHost..Position::AfterPort];
    let message =
        format!("browsers load this kind of file only from the page's own origin, not from {host}");
    Some(if site.has_origin() || site.is_disk() {
        Problem::error(Rule::BlockedResource, message)
    } else {
        let message = message + "; that is no fault if the site is served there";
        Problem::warning(Rule::BlockedResource, message)
    })
}

/// The link's file has `hash`, which its `integrity` does not allow.
pub(in crate::check) fn stale_integrity(
    context: &Context<'_>,
    reference: Reference<'_>,
    file: FileId,
    hash: &Hash,
) -> Problem {
    let name = context.site.tree.name(file);
    let message = format!(
        "{name} does not match its integrity hash, so browsers block it; its hash is {hash}"
    );
    about(Problem::error(Rule::BlockedResource, message), context, reference, 0, Target::File(file))
}

/// Feeds and `hreflang` are left out, since their readers do resolve relative URLs.
pub(in crate::check) fn readers_of_relative_metadata(
    reference: Reference<'_>,
    link: &Link<'_>,
) -> Option<&'static str> {
    let readers = match (link.purpose, link.holder.element) {
        (Purpose::OpenGraphUrl, _) | (Purpose::Published, Some("meta")) => {
            "link previews need an absolute URL in Open Graph and Twitter metadata"
        }
        (Purpose::SitemapEntry, _) | (Purpose::Published, Some("loc" | "Sitemap")) => {
            "search engines need absolute URLs in a sitemap, and for the sitemap itself"
        }
        _ => return None,
    };
    (Form::of(reference.text) != Form::Absolute && find_placeholder(reference.text).is_none())
        .then_some(readers)
}

/// `readers` is what [`readers_of_relative_metadata`] says.
pub(in crate::check) fn relative_metadata(
    context: &Context<'_>,
    reference: Reference<'_>,
    readers: &str,
    target: Target,
) -> Problem {
    let url = reference.resolve(0).ok().filter(|_| target != Target::Nothing);
    let absolute = url.filter(|url| url.has_host() && Address::names_origin(url));
    let problem =
        Problem::warning(Rule::RelativeMetadata, readers).suggest(absolute.map(String::from));
    about(problem, context, reference, 0, target)
}

fn about(
    problem: Problem,
    context: &Context<'_>,
    reference: Reference<'_>,
    deployment: usize,
    target: Target,
) -> Problem {
    let moved = context.deployments[deployment].moved.clone();
    Problem {
        link: reference.text.to_owned(),
        url: reference.resolve(0).ok(),
        url_after_move: moved.as_ref().and_then(|_| reference.resolve(deployment).ok()),
        moved,
        target: target.file(),
        ..problem
    }
}
