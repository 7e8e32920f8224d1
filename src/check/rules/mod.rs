//! The rules: pure functions from a reference and its base to what is wrong with it.
//!
//! A rule reads nothing but its [`Input`], and changes nothing. That is what lets the engine use
//! one [`Evaluation`] for every link that has the same reference, purpose and base.

mod alternate;
mod base;
mod context;
mod current;
mod evaluation;
mod fast_path;
pub(super) mod file;
pub(super) mod font;
pub(super) mod fragment;
mod input;
mod malformed;
pub(super) mod markup;
mod mixed_content;
pub(super) mod mounted;
mod moved;
mod pinned;
mod probable;
mod request;
pub(super) mod scripts;
mod suggest;
mod without_base;

use std::sync::Arc;

use self::base::BaseKind;
pub(super) use self::base::{Base, PageFlags};
pub(super) use self::context::Context;
pub(super) use self::evaluation::{AlternateUrl, Destination, Evaluation, Target};
pub(super) use self::fast_path::clean_file;
use self::input::Input;
pub(super) use self::input::Reference;
use self::mixed_content::mixed_content;
use self::request::Response;
pub(super) use self::suggest::Suggester;
pub(super) use self::without_base::WithoutBase;
use crate::check::model::{Problem, Rule, Severity};
use crate::extract::{Link, Purpose};
use crate::resolve::{Address, Form};

/// Whether following a link takes no request, so that it cannot break: it holds its own data, or
/// names a place that its own page has.
#[inline(always)]
pub(super) fn is_self_contained(link: &Link<'_>, has_anchor: impl Fn(&str) -> bool) -> bool {
    match link.text.as_bytes() {
        [b'#'] if link.base.is_none() => true,
        [b'#', ..] if link.base.is_none() => has_anchor(&link.text[1..]),
        text => text.starts_with(b"data:"),
    }
}

/// Applies every rule to a reference, now and after each move.
pub(super) fn evaluate(context: &Context<'_>, reference: Reference<'_>) -> Evaluation {
    let Reference { text, purpose, base } = reference;
    let urls: Result<Vec<_>, _> = (0..base.urls.len()).map(|at| reference.resolve(at)).collect();
    let form = Form::of(text);
    let input = &Input { context, text, form, purpose, base, urls: urls.as_deref().unwrap_or(&[]) };
    let evaluation = match &urls {
        _ if purpose.is_probable() => {
            let problems = probable::problems(input).into_iter();
            let problems = problems.map(|(at, it)| complete(it, input, at, Target::Nothing));
            Evaluation { problems: problems.collect(), ..Evaluation::default() }
        }
        Err(cause) => {
            let problem = Problem::error(Rule::InvalidUrl, format!("not a URL: {cause}"));
            let problems = vec![complete(problem, input, 0, Target::Nothing)];
            Evaluation { problems, ..Evaluation::default() }
        }
        Ok(_) if names_error_page_itself(input) || !input.is_followed(0) => Evaluation::default(),
        Ok(_) => evaluate_urls(input),
    };
    let is_relative = |link: &str| BaseKind::of(Form::of(link)) == BaseKind::PathRelative;
    let depends_on_directory = evaluation
        .problems
        .iter()
        .any(|problem| is_relative(text) || problem.suggestion.as_deref().is_some_and(is_relative));
    Evaluation { url: urls.into_iter().flatten().next(), depends_on_directory, ..evaluation }
}

fn evaluate_urls(input: &Input<'_>) -> Evaluation {
    let mut found = Vec::new();
    let mounted = mounted::request(input);
    let now = current::check(input, mounted.is_some(), &mut found);
    let mounted = mounted.unwrap_or_default();
    found.extend(mounted.problem);
    let target = now.target;
    let mixed_now = mixed_content(input, 0);
    let is_mixed_now = mixed_now.is_some();
    found.extend(mixed_now);
    let mut problems: Vec<_> = found.drain(..).map(|it| complete(it, input, 0, target)).collect();

    let mut responses = vec![now];
    let deployments = if input.stays_behind() { 1 } else { input.urls.len() };
    for deployment in 1..deployments {
        if !input.is_followed(deployment) {
            responses.push(Response::default());
            continue;
        }
        responses.push(moved::check(input, deployment, &responses[0], &mut found));
        if !is_mixed_now {
            found.extend(mixed_content(input, deployment));
        }
        problems.extend(found.drain(..).map(|it| complete(it, input, deployment, target)));
    }
    Evaluation {
        target,
        problems,
        destinations: fragment::destinations(input, &responses),
        mounted: mounted.file,
        alternate: alternate::alternate_url(input, &responses).map(Arc::new),
        needs_request: target == Target::External && can_be_requested(input),
        ..Evaluation::default()
    }
}

/// Adds to a problem what it has in common with every other one of this reference.
fn complete(
    mut problem: Problem,
    input: &Input<'_>,
    deployment: usize,
    target: Target,
) -> Arc<Problem> {
    problem.target = target.file();
    problem.suggestion.take_if(|suggestion| suggestion == input.text);
    problem.link = input.text.to_owned();
    problem.url = input.urls.first().cloned();
    problem.moved = input.context.deployments[deployment].moved.clone();
    problem.is_rooted = input.kind() >= BaseKind::RootRelative;
    if deployment > 0 {
        problem.url_after_move = Some(input.urls[deployment].clone());
        // An error page has to name its base URL, so no move can leave it whole.
        if input.base.flags.page.is_error_page {
            problem.severity = Severity::Warning;
        }
    }
    Arc::new(problem)
}

/// An error page is sent at other pages' URLs, so it may well have none of its own.
fn names_error_page_itself(input: &Input<'_>) -> bool {
    let names_error_page = |path: &str| {
        let name = path.trim_end_matches('/').rsplit('/').next().unwrap_or_default();
        matches!(name.strip_suffix(".html").unwrap_or(name), "404" | "50x" | "200")
    };
    input.base.flags.page.is_error_page
        && input.purpose != Purpose::Base
        && (input.form.is_same_document()
            || input.server(0).address().path_in_tree(&input.urls[0]).is_some_and(names_error_page))
}

fn can_be_requested(input: &Input<'_>) -> bool {
    let url = &input.urls[0];
    input.context.checks_external
        && input.purpose.needs_file()
        && input.purpose != Purpose::Query
        && Address::names_origin(url)
        && matches!(url.scheme(), "http" | "https")
}
