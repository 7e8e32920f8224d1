//! The rule for probable links: nothing is wrong with one now, but a move can leave it behind.

use super::input::Input;
use super::moved;
use super::request::request;
use crate::check::model::Problem;
use crate::site::is_probable_link;

/// What each move breaks, with the deployment that it leads to.
pub(super) fn problems(input: &Input<'_>) -> Vec<(usize, Problem)> {
    let is_link = |url| is_probable_link(input.server(0), input.text, url);
    if !input.urls.first().is_some_and(is_link) || input.stays_behind() {
        return Vec::new();
    }
    let (now, _) = request(input, 0);
    let mut problems = Vec::new();
    for deployment in (1..input.urls.len()).filter(|&it| input.is_followed(it)) {
        let mut found = Vec::new();
        moved::check(input, deployment, &now, &mut found);
        problems.extend(found.into_iter().map(|problem| (deployment, problem)));
    }
    problems
}
