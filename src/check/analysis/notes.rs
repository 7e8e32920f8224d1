//! What the reader should know about a run, apart from its findings.

use crate::check::model::Policy;
use crate::check::rules::Context;
use crate::site::OldAddress;

pub(in crate::check) fn notes(context: &Context<'_>, policy: &Policy<'_>) -> Vec<String> {
    let site = context.site;
    let mut notes = Vec::new();
    let mut moved = context.servers().skip(1);
    if moved.any(|server| OldAddress::has_unsearchable_prefix(site.address(), server.address())) {
        notes.push(OldAddress::UNSEARCHABLE.to_owned());
    }
    for ignore in policy.unmatched_ignores() {
        notes.push(format!("this ignore matches no finding: {ignore}"));
    }
    for glob in &site.options.exclude {
        if !site.tree.files().any(|file| glob.matches_source(&site.tree.name(file))) {
            notes.push(format!("this exclude matches no file: `{glob}`"));
        }
    }
    notes
}
