//! What a summary says of a rewrite before any file is read.

use std::path::Path;

use super::decision::LinkRewriter;
use super::summary::RewriteSummary;

pub(super) fn begin_summary(
    dir: &Path,
    link_rewriter: &LinkRewriter<'_>,
    how_known: &str,
) -> RewriteSummary {
    let (from, to) = (link_rewriter.old.address(), link_rewriter.new.address());
    let mut summary = RewriteSummary::default();
    summary.dir = dir.to_owned();
    summary.addresses = match from == to {
        true => format!("At {from}{how_known}"),
        false if link_rewriter.is_for_disk() => {
            format!("From {from}{how_known} to a folder on disk")
        }
        false if link_rewriter.old.profile().is_disk() => format!("From a folder on disk to {to}"),
        false => format!("From {from}{how_known} to {to}"),
    };
    if link_rewriter.old.profile() != link_rewriter.new.profile() && !link_rewriter.is_for_disk() {
        let [old, new] =
            [link_rewriter.old, link_rewriter.new].map(|server| server.profile().name());
        summary.addresses += &format!(", served by {new} in place of {old}");
    }
    for rules in
        link_rewriter.old.rule_files().iter().filter(|_| from != to && !link_rewriter.is_for_disk())
    {
        let left = if rules.file.is_some() {
            "the sources of its rules, and targets with a placeholder, are"
        } else {
            "it lies outside the site, and is"
        };
        summary.advice.push(format!("{}: {left} left as written", rules.name));
    }
    summary
}
