//! What a summary says of a rewrite before any file is read.

use std::path::Path;

use super::decision::LinkRewriter;
use super::summary::RewriteSummary;
use crate::resolve::Address;
use crate::site::{Site, describe_sources};

/// Where a site is now, and how that is known.
pub(super) fn describe_start(site: &Site<'_>) -> String {
    let server = site.server_source.evidence().map(|_| site.server.profile().name());
    let on = server.map(|name| format!(" on {name}")).unwrap_or_default();
    let sources = describe_sources(site.address_source, site.server_source);
    format!("{}{on} ({sources})", site.address())
}

/// `start` says where the site or the document is now.
pub(super) fn begin_summary(
    dir: &Path,
    link_rewriter: &LinkRewriter<'_>,
    start: &str,
) -> RewriteSummary {
    let (from, to) = (link_rewriter.old.address(), link_rewriter.new.address());
    let mut summary = RewriteSummary::default();
    summary.dir = dir.to_owned();
    let end = match link_rewriter.standalone {
        Some((_, Some(after))) => Address::show(after).to_owned(),
        _ => to.to_string(),
    };
    summary.addresses = match from == to {
        true => format!("At {start}"),
        false if link_rewriter.is_for_disk() => {
            format!("From {start} to a folder on disk")
        }
        false if link_rewriter.old.profile().is_disk() => format!("From a folder on disk to {end}"),
        false => format!("From {start} to {end}"),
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
