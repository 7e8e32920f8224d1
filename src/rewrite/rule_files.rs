//! The files of redirect rules that the new server reads, and that a rewrite leaves as they are.

use super::summary::{Note, RewriteSummary};
use crate::extract::{Format, Source};
use crate::resolve::{Form, join};
use crate::server::{Outcome, Server};
use crate::site::Site;

/// Names each such file that has a rule whose target the move breaks. The file lies outside the
/// site, or the old server does not read it, so its rules may have been written for either address.
pub(super) fn name_broken_rules(site: &Site<'_>, new: &Server<'_>, summary: &mut RewriteSummary) {
    let old = &site.server;
    for rules in new.rule_files() {
        let was_read = old.rule_files().iter().any(|it| it.name == rules.name);
        if was_read && rules.file.is_some() {
            continue;
        }
        let source = Source::decode(&rules.bytes, Format::Rules);
        let answer = |server: &Server<'_>, target| {
            let url = join(server.address().url(), target, source.encoding).ok()?;
            server.address().contains(&url).then(|| server.answer(&url).outcome)
        };
        let is_broken = |server, target| {
            matches!(answer(server, target), Some(Outcome::Missing(_) | Outcome::Loop))
        };
        let document = rules.extract(&source.text);
        for link in document.links.iter().filter(|link| link.purpose.needs_file()) {
            let target = &*link.text;
            let misses_site = !Form::of(target).has_host()
                && answer(old, target).is_some()
                && answer(new, target).is_none();
            let was_broken = was_read && is_broken(old, target);
            if !was_broken && (misses_site || is_broken(new, target)) {
                summary.remark_on_file(&rules.name, Note::BrokenRule);
                break;
            }
        }
    }
}
