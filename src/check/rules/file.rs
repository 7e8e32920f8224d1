//! The rules for what is wrong in a file, apart from where its links lead.

use super::context::Context;
use super::scripts::pinned_in_script;
use crate::check::model::{Problem, Rule};
use crate::extract::{Document, Dropped, Flaw, Format, Link, Source};
use crate::resolve::find_placeholder;
use crate::site::scripts::PinnedSearch;

/// The problems of the file `name`, each with its offset. There is one of `searches` for each move.
pub(in crate::check) fn problems(
    context: &Context<'_>,
    searches: &[PinnedSearch<'_>],
    name: &str,
    source: &Source<'_>,
    document: &Document<'_>,
) -> Vec<(u32, Problem)> {
    let mut problems = Vec::new();
    let rule =
        if source.format == Format::Rules { Rule::UncheckedRedirect } else { Rule::MalformedFile };
    for fault in &document.malformed {
        let moved = context.deployments[0].moved.clone();
        problems.push((fault.offset, Problem { moved, ..Problem::warning(rule, &fault.cause) }));
    }
    for error in &document.code.syntax_errors {
        problems.push((error.offset, Problem::warning(Rule::MalformedFile, &error.cause)));
    }
    for (search, deployment) in searches.iter().zip(&context.deployments[1..]) {
        if let Some((offset, problem)) =
            pinned_in_script(source, search.find(name, source, document))
        {
            problems.push((offset, Problem { moved: deployment.moved.clone(), ..problem }));
        }
    }
    problems
}

/// The link has bytes that are not valid in its file's encoding.
pub(in crate::check) fn undecodable_link(source: &Source<'_>, link: &Link<'_>) -> Problem {
    let message = format!(
        "the link is not valid {}, so where it leads depends on the encoding that a browser guesses; declare the file's encoding, or save it as UTF-8",
        source.encoding.name()
    );
    Problem { link: link.text.to_string(), ..Problem::warning(Rule::MalformedLink, message) }
}

/// A value with a placeholder may well be sound once that is filled in.
pub(in crate::check) fn dropped(dropped: &Dropped) -> Option<Problem> {
    if find_placeholder(&dropped.text).is_some() {
        return None;
    }
    let message = match dropped.flaw {
        Flaw::BadDescriptor => {
            "browsers drop this srcset candidate, since what follows its URL is not a size such as 480w or 2x; a space in a URL must be %20"
        }
        Flaw::EmptySource => "the src is empty, so the element loads nothing",
        Flaw::NoSuchMap if dropped.text.contains('#') => {
            "the page has no <map> of this name, so the image has no links"
        }
        Flaw::NoSuchMap => "the usemap lacks its #, so the image has no links",
        Flaw::BadRefresh => {
            "browsers ignore this refresh; it must start with a delay, as in 0; url=page.html"
        }
    };
    Some(Problem { link: dropped.text.clone(), ..Problem::warning(Rule::MalformedLink, message) })
}
