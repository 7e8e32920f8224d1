//! The rules for what is wrong in a file, apart from where its links lead.

use super::context::Context;
use crate::check::model::{Problem, Rule};
use crate::extract::{Document, Format, Link, Source, Span};
use crate::resolve::join;
use crate::site::{OldAddress, is_probable_link};

/// The problems of a file, each with its offset. There is one of `old_addresses` for each move.
pub(in crate::check) fn problems(
    context: &Context<'_>,
    old_addresses: &[OldAddress],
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
    for (old_address, deployment) in old_addresses.iter().zip(&context.deployments[1..]) {
        let first_in = |&script| {
            let mut mentions = old_address.mentions(&source.text, script);
            mentions.find(|mention| !is_in_link(context, source, document, mention.span))
        };
        let Some(first) = document.scripts.iter().find_map(first_in) else { continue };
        let link = source.text[first.span.range()].to_owned();
        let message = format!(
            "scripts or data name {link}, and may build links from it; build the site again for the new address"
        );
        let problem =
            Problem::warning(Rule::PinnedInScript, message).suggest(Some(first.replacement));
        problems
            .push((first.span.start, Problem { moved: deployment.moved.clone(), link, ..problem }));
    }
    problems
}

/// Whether a text is part of a link, which has findings of its own.
fn is_in_link(
    context: &Context<'_>,
    source: &Source<'_>,
    document: &Document<'_>,
    span: Span,
) -> bool {
    let server = context.server(0);
    let next = document.links.partition_point(|link| link.span.end <= span.start);
    let Some(link) = document.links.get(next).filter(|link| link.span.start < span.end) else {
        return false;
    };
    !link.purpose.is_probable()
        || join(server.address().url(), &link.text, source.encoding)
            .is_ok_and(|url| is_probable_link(server, &link.text, &url))
}

/// The link has bytes that are not valid in its file's encoding.
pub(in crate::check) fn undecodable_link(source: &Source<'_>, link: &Link<'_>) -> Problem {
    let message = format!(
        "the link is not valid {}, so where it leads depends on the encoding that a browser guesses; declare the file's encoding, or save it as UTF-8",
        source.encoding.name()
    );
    Problem { link: link.text.to_string(), ..Problem::warning(Rule::MalformedLink, message) }
}
