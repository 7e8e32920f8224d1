//! The rules for what a move breaks.

use url::Position;

use super::lookup::Arrival;
use super::{Case, Judge, Reach};
use crate::check::finding::Problem;
use crate::check::rule::{Rule, Severity};
use crate::check::scope::Anchoring;
use crate::resolve::{Address, Form, directory_of, is_same_path, same_but_for_tls};

impl Judge<'_> {
    pub(super) fn after_move(
        &self,
        case: &Case<'_>,
        deployment: usize,
        now: &Arrival,
        problems: &mut Vec<Problem>,
    ) -> Arrival {
        let (url, moved_url) = (&case.urls[0], &case.urls[deployment]);
        let path = self.servers[0].address().path_in_tree(url);
        let moved_path = self.servers[deployment].address().path_in_tree(moved_url);
        let (after, fault) = match moved_path {
            Some(_) => self.look_up(case, deployment),
            None => (Arrival::outside(), None),
        };
        let Some(path) = path else {
            if self.relies_on_host(case) {
                let is_unchanged = case.anchoring() == Anchoring::Host
                    || moved_path.is_none() && same_but_for_tls(url, moved_url);
                problems.extend((!is_unchanged).then(|| leaves_for_something_else(case)));
                return Arrival::default();
            }
            if case.form == Form::SchemeRelative && moved_url.scheme() == "file" {
                let message = "on disk, a link that starts with // names a file, not a web server";
                problems.push(
                    Problem::new(Rule::MissingTarget, Severity::Error, message)
                        .suggest(case.absolute()),
                );
            }
            // An outside link may point into the tree's new home.
            problems.extend(fault);
            return after;
        };
        let is_top = |path: &str| path.len() <= 1;
        if moved_path
            .is_some_and(|moved| is_same_path(path, moved) || is_top(path) && is_top(moved))
        {
            if !now.has_failed {
                problems.extend(self.server_difference(case, deployment, now, &after, fault));
            }
        } else if after.file().is_none() || after.file() != now.file() {
            problems.push(self.misses_moved_file(case, deployment));
            return Arrival::default();
        }
        after
    }

    /// What goes wrong when the new server is asked for the same path.
    fn server_difference(
        &self,
        case: &Case<'_>,
        deployment: usize,
        now: &Arrival,
        after: &Arrival,
        fault: Option<Problem>,
    ) -> Option<Problem> {
        let (old, new, tree) = (self.servers[0], self.servers[deployment], self.site.tree);
        let mut problem = match (fault, now.file(), after.reach) {
            (Some(fault), ..) => fault,
            (None, Some(_), Reach::RedirectedOut) if old.profile() == new.profile() => {
                let (from, to) = (old.address(), new.address());
                let rule = if from.prefix() == to.prefix() {
                    Rule::PinnedOrigin
                } else {
                    Rule::PinnedPrefix
                };
                let message = format!("the link goes through a redirect rule that leads to {from}");
                Problem::new(rule, Severity::Error, message)
            }
            (None, Some(file), Reach::File(other)) if file != other => {
                let (name, other) = (tree.name(file), tree.name(other));
                let is_twin = |page: &str, index: &str| {
                    page.strip_suffix(".html")
                        .is_some_and(|stem| index.strip_suffix("/index.html") == Some(stem))
                };
                let severity = match after.is_fallback {
                    true => Severity::Error,
                    false if is_twin(&name, &other) || is_twin(&other, &name) => Severity::Warning,
                    // A rule that only the new server reads sends it there on purpose.
                    false => return None,
                };
                Problem::new(
                    Rule::MissingTarget,
                    severity,
                    format!("{} answers with {other}, not {name}", new.profile().name()),
                )
            }
            _ => return None,
        };
        if let Some(difference) = new.difference(&case.urls[deployment], old, &case.urls[0]) {
            problem.message += &format!("; {difference}");
        }
        if let Some(url) = now.file().and_then(|file| new.spellings(file).into_iter().next()) {
            problem.suggestion = case.respelled(&url, case.form, deployment);
        }
        Some(problem)
    }

    /// Why a link into the tree resolves to another part of it, or out of it, after the move.
    fn misses_moved_file(&self, case: &Case<'_>, deployment: usize) -> Problem {
        let (home, server) = (self.servers[0].address(), self.servers[deployment]);
        let directory = |address: &Address, index: usize| {
            address.path_in_tree(case.base(index)).map(directory_of)
        };
        let problem = if case.form.spells_host() || case.is_pinned_by_base() {
            let old = format!("{}{}", &case.urls[0][..Position::BeforePath], home.prefix());
            if case.purpose.must_be_absolute() {
                Problem::new(
                    Rule::PinnedMetadata,
                    Severity::Warning,
                    format!("the metadata still names {old}"),
                )
            } else {
                Problem::new(
                    Rule::PinnedOrigin,
                    Severity::Error,
                    format!("the link spells out {old}, so it stays behind"),
                )
            }
        } else if case.anchoring() < Anchoring::Path
            && directory(home, 0) != directory(server.address(), deployment)
        {
            let (name, page) = (server.profile().name(), case.base(deployment).path());
            Problem::new(
                Rule::MissingTarget,
                Severity::Error,
                format!("{name} serves this page at {page}, which shifts its relative links"),
            )
        } else {
            Problem::new(
                Rule::PinnedPrefix,
                Severity::Error,
                format!("the link works only while the tree is at {}", home.prefix()),
            )
        };
        self.pinned(problem, case, deployment)
    }
}

fn leaves_for_something_else(case: &Case<'_>) -> Problem {
    let message = format!(
        "{} is outside the tree, and does not move with it",
        Address::show(&case.urls[0]).split(['?', '#']).next().unwrap_or_default()
    );
    let problem =
        Problem::new(Rule::OutsideTree, Severity::Error, message).suggest(case.absolute());
    Problem {
        blames_base: case.scope.traits.is_outside && case.form != Form::RootRelative,
        ..problem
    }
}
