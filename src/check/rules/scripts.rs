//! The rule for what a move breaks in scripts, apart from their links.

use crate::check::model::{Problem, Rule};
use crate::extract::Source;
use crate::site::scripts::{Evidence, Pinned};

/// The gravest of a file's stale texts, with its offset.
pub(in crate::check) fn pinned_in_script(
    source: &Source<'_>,
    found: Vec<Pinned>,
) -> Option<(u32, Problem)> {
    let gravest = found.into_iter().min_by_key(|pinned| match pinned.evidence {
        Evidence::Framework(_) => 0,
        Evidence::File => 1,
        Evidence::Weak => 2,
    })?;
    let rule = Rule::PinnedInScript;
    let problem = match gravest.evidence {
        Evidence::Framework(framework) => {
            let message = format!(
                "{} has compiled the base path into the site's scripts; build the site again with the new path in `{}`",
                framework.name, framework.setting
            );
            Problem { framework: Some(framework), ..Problem::error(rule, message) }
        }
        Evidence::File => Problem::error(
            rule,
            "a script names a file by its path from the root, and will miss it; build the site again for the new base URL",
        ),
        Evidence::Weak => Problem::warning(
            rule,
            "a script or its data name a part of the site where it is now, and may build links from that; build the site again for the new base URL",
        ),
    };
    let link = source.text[gravest.span.range()].to_owned();
    Some((gravest.span.start, Problem { link, ..problem.suggest(gravest.replacement) }))
}
