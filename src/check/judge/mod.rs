//! What one reference reaches, and what is wrong with it, now and after each move.

mod evident;
mod in_place;
mod lookup;
mod moved;

use std::cell::{Cell, RefCell};
use std::sync::Arc;

use hashbrown::HashMap;
use url::{Host, Url};

use super::finding::{Move, Problem};
use super::rule::{Rule, Severity};
use super::scope::{Anchoring, Scope};
use super::suggest::Suggester;
use crate::extract::{Purpose, Role};
use crate::resolve::{Form, is_loopback, join, spell, split_path_end};
use crate::server::Server;
use crate::site::Site;
use crate::tree::FileId;

/// Judges references under a list of deployments: the present one, then the moves.
pub(super) struct Judge<'a> {
    pub site: &'a Site<'a>,
    pub servers: Vec<&'a Server<'a>>,
    /// What findings under each of `servers` are labelled with.
    pub moves: Vec<Option<Move>>,
    pub suggester: &'a Suggester<'a>,
    /// Whether metadata that must be absolute is meant to stay behind in a move.
    pub keeps_metadata: bool,
}

/// Where a reference leads now.
#[derive(Clone, Copy, Debug, Default, Eq, PartialEq)]
pub(super) enum Reach {
    File(FileId),
    /// A redirect takes it out of the tree.
    RedirectedOut,
    Outside,
    /// It is opaque, broken, or needs no file.
    #[default]
    Nothing,
}

impl Reach {
    pub fn file(self) -> Option<FileId> {
        if let Self::File(file) = self { Some(file) } else { None }
    }
}

/// All that can be said of a reference without looking at its fragment.
#[derive(Default)]
pub(super) struct Verdict {
    pub reach: Reach,
    /// Whether the file's anchors mean nothing: it is a font, or a page that the server sends for
    /// any path, where a script decides what shows.
    pub ignores_fragment: bool,
    /// Under each deployment; empty if it does not parse.
    pub urls: Vec<Url>,
    pub problems: Vec<Arc<Problem>>,
    /// Whether more went into it than the URLs, as into a suggestion. It then holds in one directory.
    pub depends_on_base: bool,
    /// Where the fragment is to be found, if that is not simply in the file reached now.
    pub destinations: Vec<Destination>,
    /// The problems of anchors that have been missed, for further links to share.
    pub missing_anchors: RefCell<HashMap<Lack, Arc<Problem>>>,
    /// A page that the link opens in another directory than its own, with its URLs there.
    pub landing: Option<(FileId, Vec<Url>)>,
    /// The first file that is known to hold the link, if there is a landing.
    pub first_opener: Cell<Option<FileId>>,
}

/// A deployment, the file that lacks an anchor there, and the fragment if there is a suggestion.
type Lack = (usize, FileId, Option<Box<str>>);

/// The end of a request under one deployment.
#[derive(Clone)]
pub(super) struct Destination {
    pub deployment: usize,
    pub file: FileId,
    /// Set by a redirect, in place of the link's own.
    pub fragment: Option<String>,
}

impl Destination {
    pub fn in_place(file: FileId) -> Self {
        Self { deployment: 0, file, fragment: None }
    }
}

/// A reference where it stands.
struct Case<'a> {
    written: &'a str,
    form: Form,
    purpose: Purpose,
    scope: &'a Scope,
    /// Under each deployment.
    urls: &'a [Url],
    depends_on_base: Cell<bool>,
}

impl Judge<'_> {
    pub fn judge(&self, written: &str, purpose: Purpose, scope: &Scope) -> Verdict {
        let urls = scope.urls.iter().map(|base| join(base, written, scope.traits.encoding));
        let (urls, unparsed) = match urls.collect() {
            Ok(urls) => (urls, None),
            Err(cause) => (Vec::new(), Some(cause)),
        };
        let case = Case {
            written,
            form: Form::of(written),
            purpose,
            scope,
            urls: &urls,
            depends_on_base: Cell::new(false),
        };
        let mut verdict = Verdict::default();
        if let Some(cause) = unparsed {
            let problem =
                Problem::new(Rule::InvalidUrl, Severity::Error, format!("not a URL: {cause}"));
            verdict.problems.push(self.complete(problem, &case, 0, Reach::Nothing));
        } else if !self.is_error_page_itself(&case) {
            self.judge_parsed(&case, &mut verdict);
        }
        Verdict { depends_on_base: case.depends_on_base.get(), urls, ..verdict }
    }

    fn judge_parsed(&self, case: &Case<'_>, verdict: &mut Verdict) {
        let mut problems = Vec::new();
        let now = self.in_place(case, &mut problems);
        let is_mixed_now =
            self.mixed_content(case, 0).map(|problem| problems.push(problem)).is_some();
        verdict.reach = now.reach;
        verdict.ignores_fragment = now.is_fallback || case.purpose == Purpose::Font;
        verdict
            .problems
            .extend(problems.drain(..).map(|problem| self.complete(problem, case, 0, now.reach)));
        let mut arrivals = vec![now];
        let stays_behind = self.keeps_metadata && case.purpose.must_be_absolute();
        for deployment in (1..self.servers.len()).filter(|_| !stays_behind) {
            let after = self.after_move(case, deployment, &arrivals[0], &mut problems);
            problems.extend(self.mixed_content(case, deployment).filter(|_| !is_mixed_now));
            verdict.problems.extend(
                problems
                    .drain(..)
                    .map(|problem| self.complete(problem, case, deployment, verdict.reach)),
            );
            arrivals.push(after);
        }
        verdict.destinations = lookup::destinations(&arrivals);
        verdict.landing = self.landing(case, &arrivals);
    }

    /// Adds to a problem what it has in common with every other one of this reference.
    fn complete(
        &self,
        mut problem: Problem,
        case: &Case<'_>,
        deployment: usize,
        reach: Reach,
    ) -> Arc<Problem> {
        problem.reached = reach.file();
        problem.suggestion.take_if(|suggestion| suggestion == case.written);
        problem.link = case.written.to_owned();
        problem.url = case.urls.first().cloned();
        problem.url_after_move = case.urls.get(deployment).filter(|_| deployment > 0).cloned();
        problem.moved = self.moves[deployment].clone();
        problem.is_rooted = case.anchoring() >= Anchoring::Path;
        // An error page has to name its address, so no move can leave it whole.
        if deployment > 0 && case.scope.traits.is_error_page {
            problem.severity = Severity::Warning;
        }
        Arc::new(problem)
    }

    /// An error page is sent at other pages' URLs, so it may well have none of its own.
    fn is_error_page_itself(&self, case: &Case<'_>) -> bool {
        let names_error_page = |path: &str| {
            matches!(path.trim_end_matches('/').rsplit('/').next(), Some("404" | "404.html"))
        };
        case.scope.traits.is_error_page
            && case.purpose != Purpose::Base
            && (case.form.is_same_document()
                || self.servers[0]
                    .address()
                    .path_in_tree(&case.urls[0])
                    .is_some_and(names_error_page))
    }

    /// <https://w3c.github.io/webappsec-mixed-content/#algorithms>
    fn mixed_content(&self, case: &Case<'_>, deployment: usize) -> Option<Problem> {
        let url = &case.urls[deployment];
        let is_mixed = url.scheme() == "http"
            && case.purpose.role() == Role::Resource
            && self.servers[deployment].address().is_secure()
            && !case.scope.traits.upgrades_insecure_requests
            && !is_loopback(url);
        let host = url.host().filter(|_| is_mixed)?;
        let (severity, fate) = match (case.purpose, &host) {
            (Purpose::Media | Purpose::Variable, Host::Domain(_)) => {
                (Severity::Warning, "ask for it over https: instead")
            }
            _ => (Severity::Error, "block it"),
        };
        let message = format!("an https: page loads from http://{host}; browsers {fate}");
        let secure = case
            .written
            .split_once(':')
            .filter(|_| case.form == Form::Absolute)
            .map(|(_, rest)| format!("https:{rest}"));
        Some(Problem::new(Rule::MixedContent, severity, message).suggest(secure))
    }
}

impl Case<'_> {
    /// The base URL under one deployment. A verdict that looks at it is not shared among directories.
    fn base(&self, deployment: usize) -> &Url {
        self.depends_on_base.set(true);
        &self.scope.urls[deployment]
    }

    /// How much of the URL the link or its base spells out.
    fn anchoring(&self) -> Anchoring {
        Anchoring::of(self.form).max(self.scope.traits.anchoring)
    }

    /// Whether the link has no host, and its base spells out one that is not the tree's address.
    fn is_pinned_by_base(&self) -> bool {
        let traits = self.scope.traits;
        traits.is_outside && traits.anchoring == Anchoring::Host && !self.form.spells_host()
    }

    /// The link with `target`'s path, in `form`, as it would stand under one deployment.
    fn respelled(&self, target: &Url, form: Form, deployment: usize) -> Option<String> {
        let path = spell(target, form, self.base(deployment), self.written)?;
        Some(path + split_path_end(self.written).1)
    }

    /// The form that depends least on the tree's address and still works here.
    fn portable_form(&self) -> Form {
        let traits = self.scope.traits;
        let is_served_anywhere =
            (traits.is_error_page || traits.is_sent_by_rule) && traits.anchoring < Anchoring::Path;
        if is_served_anywhere || matches!(self.purpose, Purpose::RuleTarget | Purpose::Variable) {
            Form::RootRelative
        } else {
            Form::PathRelative
        }
    }
}
