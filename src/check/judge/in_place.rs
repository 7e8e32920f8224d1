//! The rules for a tree where it is now.

use url::{Position, Url};

use super::lookup::Arrival;
use super::{Case, Judge};
use crate::check::finding::Problem;
use crate::check::rule::{Rule, Severity};
use crate::check::scope::Anchoring;
use crate::extract::{Purpose, Role};
use crate::resolve::{Form, is_loopback};

impl Judge<'_> {
    pub(super) fn in_place(&self, case: &Case<'_>, problems: &mut Vec<Problem>) -> Arrival {
        let (url, address) = (&case.urls[0], self.servers[0].address());
        if let Some(problem) = self.local_url(case) {
            problems.push(problem);
            return if is_loopback(url) { Arrival::outside() } else { Arrival::default() };
        }
        if url.cannot_be_a_base() {
            return Arrival::default();
        }
        if !address.contains(url) {
            let leaves = || self.relies_on_host(case).then(|| outside_tree(case));
            let blames_base = case.scope.traits.is_outside && case.form != Form::RootRelative;
            problems.extend(
                self.missing_prefix(case).or_else(leaves).map(|it| Problem { blames_base, ..it }),
            );
            return Arrival::outside();
        }
        let (arrival, fault) = self.look_up(case, 0);
        problems.extend(fault);
        problems.extend(error_page_relative(case));
        if (case.form.spells_host() || case.is_pinned_by_base()) && !case.purpose.must_be_absolute()
        {
            let message = format!(
                "the link spells out {}, so it would not follow a move",
                &url[..Position::BeforePath]
            );
            problems.push(self.pinned(
                Problem::new(Rule::PinnedOrigin, Severity::Warning, message),
                case,
                0,
            ));
        }
        arrival
    }

    /// Whether a link that leaves the tree takes the tree's host for granted. What a base or an
    /// import map's prefix leads to shows in the links under it.
    pub(super) fn relies_on_host(&self, case: &Case<'_>) -> bool {
        !case.form.spells_host()
            && !case.is_pinned_by_base()
            && !matches!(case.purpose, Purpose::Base | Purpose::Prefix)
            && self.servers[0].address().shares_host(&case.urls[0])
    }

    /// Completes the problem of a link into the tree that depends on the tree's address.
    pub(super) fn pinned(&self, problem: Problem, case: &Case<'_>, deployment: usize) -> Problem {
        let (home, address) = (self.servers[0].address(), self.servers[deployment].address());
        let suggestion = home.carry(&case.urls[0], address).and_then(|target| {
            // No relative link reaches the top directory without its slash and stays in the tree.
            let is_top = address.path_in_tree(&target) == Some("") && case.purpose != Purpose::Base;
            let target = if is_top { address.url() } else { &target };
            let form =
                if case.purpose.must_be_absolute() { case.form } else { case.portable_form() };
            case.respelled(target, form, deployment)
        });
        let suggestion = suggestion.filter(|_| !case.scope.traits.is_outside);
        Problem { blames_base: case.is_pinned_by_base(), ..problem.suggest(suggestion) }
    }

    fn local_url(&self, case: &Case<'_>) -> Option<Problem> {
        let url = Some(&case.urls[0]).filter(|_| case.form.spells_host())?;
        let is_drive = url.scheme().len() == 1 && url.path().starts_with(['/', '\\']);
        if is_drive || url.scheme() == "file" {
            return Some(Problem::new(
                Rule::LocalUrl,
                Severity::Error,
                "the link names a file on the author's disk",
            ));
        }
        if !url.is_special() || !is_loopback(url) || self.servers[0].address().shares_host(url) {
            return None;
        }
        let breaks_page = case.purpose.role() == Role::Resource || case.purpose == Purpose::Base;
        let severity = if breaks_page { Severity::Error } else { Severity::Warning };
        let host = &url[Position::BeforeHost..Position::AfterPort];
        Some(Problem::new(Rule::LocalUrl, severity, format!("{host} is each reader's own machine")))
    }

    fn missing_prefix(&self, case: &Case<'_>) -> Option<Problem> {
        let (url, server) = (&case.urls[0], self.servers[0]);
        let is_rooted = case.form == Form::RootRelative
            || case.scope.traits.is_outside
                && case.anchoring() >= Anchoring::Path
                && !case.form.spells_host();
        let names_no_file =
            url.path() == "/" || matches!(case.purpose, Purpose::Base | Purpose::Prefix);
        if !is_rooted || names_no_file || !server.address().shares_host(url) {
            return None;
        }
        let prefix = server.address().prefix();
        let prefixed: Url = server.address().url().join(&format!(".{}", url.path())).ok()?;
        server.file_at(&prefixed)?;
        let (message, form) = if server.profile().is_disk() {
            ("on disk, / is the root of the file system".into(), Form::PathRelative)
        } else {
            (format!("the tree has this file, but the link lacks {prefix}"), Form::RootRelative)
        };
        Some(
            Problem::new(Rule::MissingPrefix, Severity::Error, message)
                .suggest(case.respelled(&prefixed, form, 0)),
        )
    }
}

fn outside_tree(case: &Case<'_>) -> Problem {
    let url = &case.urls[0];
    let message =
        format!("{} is outside the tree, so the link relies on the rest of this host", url.path());
    Problem::new(Rule::OutsideTree, Severity::Warning, message).suggest(case.absolute())
}

fn error_page_relative(case: &Case<'_>) -> Option<Problem> {
    let traits = case.scope.traits;
    if !traits.is_error_page
        || case.form != Form::PathRelative
        || traits.anchoring != Anchoring::Page
    {
        return None;
    }
    let message = "404.html is served at any depth, where a path-relative link misses";
    Some(Problem::new(Rule::ErrorPageRelative, Severity::Warning, message).suggest(case.respelled(
        &case.urls[0],
        Form::RootRelative,
        0,
    )))
}

impl Case<'_> {
    /// The link with the present origin spelled out, if there is one.
    pub(super) fn absolute(&self) -> Option<String> {
        self.respelled(&self.urls[0], Form::Absolute, 0).filter(|_| self.urls[0].has_host())
    }
}
