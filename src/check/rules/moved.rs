//! The rules for what a move breaks.

use super::base::BaseKind;
use super::evaluation::Target;
use super::input::Input;
use super::pinned;
use super::request::{Response, request};
use crate::check::model::{Problem, Rule, Severity};
use crate::resolve::{Address, Form, is_same_path, same_but_for_tls};

/// Adds the problems that one move causes, and says how the link's request ends after it.
pub(super) fn check(
    input: &Input<'_>,
    deployment: usize,
    now: &Response,
    problems: &mut Vec<Problem>,
) -> Response {
    let url = &input.urls[0];
    let moved_url = &input.urls[deployment];
    let moved_path = input.server(deployment).address().path_in_tree(moved_url);
    // A build that is mounted inside the site moves with it.
    let moves_mount = now.target == Target::Mounted && input.server(0).address().contains(url);
    let (after, failure) = match moved_path {
        Some(_) if moves_mount => (Response::default(), None),
        Some(_) => request(input, deployment),
        None => (Response::external(), None),
    };
    let Some(path) = input.server(0).address().path_in_tree(url) else {
        if input.relies_on_host() {
            let is_unchanged = input.kind() == BaseKind::Absolute
                || moved_path.is_none() && same_but_for_tls(url, moved_url);
            if !is_unchanged {
                problems.push(outside_tree(input));
            }
            return Response::default();
        }
        if input.form == Form::SchemeRelative && moved_url.scheme() == "file" {
            let message = "on disk, a link that starts with // names a file, not a web server";
            problems.push(Problem::error(Rule::MissingTarget, message).suggest(input.absolute()));
        }
        // An external link may point into the site's new home.
        problems.extend(failure);
        return after;
    };
    let is_top = |path: &str| path.len() <= 1;
    if moved_path.is_some_and(|moved| is_same_path(path, moved) || is_top(path) && is_top(moved)) {
        if !now.has_failed {
            let problem = failure.or_else(|| other_response(input, deployment, now, &after));
            problems.extend(problem.map(|it| blame_server(it, input, deployment, now)));
        }
    } else if after.file().is_none() || after.file() != now.file() {
        problems.push(pinned::misses_moved_file(input, deployment));
        return Response::default();
    }
    after
}

/// The new server has something at the same path, but not what the old one has.
fn other_response(
    input: &Input<'_>,
    deployment: usize,
    now: &Response,
    after: &Response,
) -> Option<Problem> {
    let [old, new] = [0, deployment].map(|deployment| input.server(deployment));
    let file = now.file()?;
    match after.target {
        Target::RedirectedOut if old.profile() == new.profile() => {
            let from = old.address();
            let keeps_prefix = from.prefix() == new.address().prefix();
            let rule = if keeps_prefix { Rule::PinnedOrigin } else { Rule::PinnedPrefix };
            let message = format!("the link goes through a redirect rule that leads to {from}");
            Some(Problem::error(rule, message))
        }
        Target::File(other) if file != other => {
            let [name, other] = [file, other].map(|file| input.context.site.tree.name(file));
            let is_index_of = |index: &str, page: &str| {
                page.strip_suffix(".html")
                    .is_some_and(|stem| index.strip_suffix("/index.html") == Some(stem))
            };
            let severity = if after.is_fallback {
                Severity::Error
            } else if is_index_of(&name, &other) || is_index_of(&other, &name) {
                Severity::Warning
            } else {
                // A rule that only the new server reads sends the link there on purpose.
                return None;
            };
            let message = format!("{} answers with {other}, not {name}", new.profile().name());
            Some(Problem::new(Rule::MissingTarget, severity, message))
        }
        _ => None,
    }
}

/// Says how the two servers differ, and suggests a URL at which the new one has the file.
fn blame_server(
    mut problem: Problem,
    input: &Input<'_>,
    deployment: usize,
    now: &Response,
) -> Problem {
    let new = input.server(deployment);
    if let Some(difference) =
        new.difference(&input.urls[deployment], input.server(0), &input.urls[0])
    {
        problem.message += &format!("; {difference}");
    }
    if let Some(url) = now.file().and_then(|file| new.spellings(file).into_iter().next()) {
        problem.suggestion = input.rewritten(&url, input.form, deployment);
    }
    problem
}

fn outside_tree(input: &Input<'_>) -> Problem {
    let url = Address::show(&input.urls[0]).split(['?', '#']).next().unwrap_or_default();
    let message = format!(
        "{url} is outside the site and does not move with it, so the link leads somewhere else"
    );
    let problem = Problem::error(Rule::OutsideTree, message).suggest(input.absolute());
    Problem { blames_base: input.is_led_out_by_base(), ..problem }
}
