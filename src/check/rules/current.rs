//! The rules for a site where it is now.

use url::Position;

use super::base::BaseKind;
use super::evaluation::Target;
use super::input::Input;
use super::malformed::malformed_link;
use super::pinned;
use super::request::{Response, request};
use crate::check::model::{Problem, Rule, Severity};
use crate::extract::{Purpose, Role};
use crate::resolve::{Address, Form, is_loopback};

/// Adds the link's problems under the current deployment, and says how its request ends.
pub(super) fn check(input: &Input<'_>, is_mounted: bool, problems: &mut Vec<Problem>) -> Response {
    let url = &input.urls[0];
    if let Some(problem) = local_url(input) {
        problems.push(problem);
        return if is_loopback(url) { Response::external() } else { Response::default() };
    }
    if let Some(problem) = malformed_link(input) {
        problems.push(problem);
        return Response::default();
    }
    if url.cannot_be_a_base() {
        return Response::default();
    }
    let mounted = || Response { target: Target::Mounted, ..Response::default() };
    if !input.server(0).address().contains(url) {
        if is_mounted {
            return mounted();
        }
        if let Some(problem) = missing_prefix(input).or_else(|| outside_tree(input)) {
            problems.push(Problem { blames_base: input.is_led_out_by_base(), ..problem });
        }
        return Response::external();
    }
    let (response, failure) = if is_mounted { (mounted(), None) } else { request(input, 0) };
    problems.extend(failure);
    problems.extend(error_page_relative(input));
    problems.extend(pinned::spells_origin(input));
    response
}

fn local_url(input: &Input<'_>) -> Option<Problem> {
    if !input.form.has_host() {
        return None;
    }
    let url = &input.urls[0];
    let is_drive = url.scheme().len() == 1 && url.path().starts_with(['/', '\\']);
    if is_drive || url.scheme() == "file" {
        return Some(Problem::error(Rule::LocalUrl, "the link names a file on the author's disk"));
    }
    if !url.is_special() || !is_loopback(url) || input.server(0).address().shares_host(url) {
        return None;
    }
    // A tutorial may send its readers to a server that they have started.
    let may_be_meant = input.purpose.role() == Role::Navigation || input.purpose == Purpose::Prefix;
    let severity = if may_be_meant { Severity::Warning } else { Severity::Error };
    let host = &url[Position::BeforeHost..Position::AfterPort];
    Some(Problem::new(
        Rule::LocalUrl,
        severity,
        format!("the link leads to {host}, which is the reader's own computer"),
    ))
}

fn missing_prefix(input: &Input<'_>) -> Option<Problem> {
    let url = &input.urls[0];
    let server = input.server(0);
    let is_rooted = input.form == Form::RootRelative
        || input.base.flags.is_outside
            && input.kind() >= BaseKind::RootRelative
            && !input.form.has_host();
    let names_no_file =
        url.path() == "/" || matches!(input.purpose, Purpose::Base | Purpose::Prefix);
    if !is_rooted || names_no_file || !server.address().shares_host(url) {
        return None;
    }
    let prefix = server.address().prefix();
    let prefixed = server.address().url().join(&format!(".{}", url.path())).ok()?;
    server.file_at(&prefixed)?;
    let (message, form) = if server.profile().is_disk() {
        ("on disk, / is the root of the file system".into(), Form::PathRelative)
    } else {
        (
            format!("the site has this file, but the link lacks the site's base path, {prefix}"),
            Form::RootRelative,
        )
    };
    Some(Problem::error(Rule::MissingPrefix, message).suggest(input.rewritten(&prefixed, form, 0)))
}

fn outside_tree(input: &Input<'_>) -> Option<Problem> {
    if !input.relies_on_host() {
        return None;
    }
    let path = Address::show_path(&input.urls[0]);
    let message = format!(
        "{path} is on this host but outside the site, so it cannot be checked and would not move with the site"
    );
    Some(Problem::warning(Rule::OutsideTree, message).suggest(input.absolute()))
}

fn error_page_relative(input: &Input<'_>) -> Option<Problem> {
    let flags = input.base.flags;
    if !flags.page.is_error_page
        || input.form != Form::PathRelative
        || flags.kind != BaseKind::Document
    {
        return None;
    }
    let message = "this error page is shown at URLs of any depth, where a relative link breaks";
    let rooted = input.rewritten(&input.urls[0], Form::RootRelative, 0);
    Some(Problem::warning(Rule::ErrorPageRelative, message).suggest(rooted))
}
