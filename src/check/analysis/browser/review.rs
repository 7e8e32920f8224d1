//! From the loads under one deployment to findings.

use std::sync::Arc;

use hashbrown::HashSet;
use url::{Position as UrlPosition, Url};

use super::differences;
use super::references::{Observed, observed};
use super::written::{Written, served_file};
use crate::browser::{Host, Load, Location, Stage};
use crate::check::model::{FileRef, Finding, Problem, Rule, Severity};
use crate::check::rules::{self, Base, Context, Evaluation, PageFlags, Reference};
use crate::extract::Format;
use crate::position::Position;
use crate::resolve::Address;
use crate::tree::FileId;

/// What is wrong with the site where it is now, and so is not the fault of a move.
#[derive(Default)]
pub(super) struct Known {
    /// The [`identity`] of each reference that fails.
    failures: HashSet<String>,
    /// The [`identity`] of each reference that leads out of the site.
    external: HashSet<String>,
    /// The [kind](differences::error_kind) of each uncaught error.
    errors: HashSet<String>,
}

/// The page that lacks a fragment, given the file that a link reaches, and whether that is certain.
pub(super) type AnchorSearch<'a> = dyn Fn(FileId, &str) -> Option<(FileId, bool)> + 'a;

pub(super) struct Review<'a> {
    /// The context of a site that is only under this deployment.
    here: Context<'a>,
    /// The context of the move to this deployment from the current one.
    moving: Context<'a>,
    host: Host<'a>,
    written: Written<'a>,
    pub findings: Vec<Finding>,
    /// The findings for requests of links that are written in a file, where a check sees them too.
    pub of_written_links: Vec<Finding>,
}

/// One stage of the visit to a page.
struct Scene<'s> {
    /// The file that gets the findings.
    page: FileId,
    /// The URL that its document was loaded at.
    url: Url,
    stage: &'s Stage,
    /// The stage before this one, if this one follows a click.
    landing: Option<&'s Stage>,
    /// How the stage came about, as the start of a message.
    occasion: String,
}

impl<'a> Review<'a> {
    pub fn new(context: &Context<'a>, deployment: usize) -> Self {
        let only = |deployments: &[usize]| Context {
            deployments: deployments.iter().map(|&at| context.deployments[at].clone()).collect(),
            checks_external: false,
            ..context.clone()
        };
        let host = Host { site: context.site, server: context.server(deployment) };
        Self {
            here: only(&[deployment]),
            moving: only(&[0, deployment]),
            host,
            written: Written::new(host),
            findings: Vec::new(),
            of_written_links: Vec::new(),
        }
    }

    /// Reviews a load under the current deployment, and adds its faults to what is `known`.
    pub fn current(
        &mut self,
        page: FileId,
        load: &Load,
        lacking: &AnchorSearch<'_>,
        known: &mut Known,
    ) {
        let address = self.host.server.address();
        for scene in self.scenes(page, load) {
            for reference in
                observed(scene.stage, scene.landing, &scene.url, address, &mut self.written)
            {
                let evaluation = evaluate(&self.here, &reference, vec![reference.base.clone()]);
                let identity = identity(&reference, [address]);
                if reference.url.as_ref().is_some_and(|url| !address.contains(url)) {
                    known.external.insert(identity.clone());
                }
                if let Some(problem) = worst_problem(&evaluation) {
                    if problem.rule != Rule::OutsideTree {
                        known.failures.insert(identity.clone());
                    }
                    self.report(&scene, &reference, problem);
                }
                if let Some(problem) = self.missing_anchor(&scene, &reference, &evaluation, lacking)
                {
                    self.report(&scene, &reference, problem);
                }
            }
            let errors = scene.stage.errors.iter();
            known.errors.extend(errors.map(|error| differences::error_kind(&error.message)));
        }
        if let Some(timeout) = load.timeout {
            self.report_on_page(page, None, differences::timed_out(timeout));
        }
    }

    /// Reviews a load after the move, and reports only what is new.
    pub fn moved(&mut self, page: FileId, before: &Load, after: &Load, known: &Known) {
        let address = self.host.server.address();
        let mut lacks_resource = false;
        for (scene, earlier) in self.scenes(page, after).iter().zip(before.stages()) {
            for reference in
                observed(scene.stage, scene.landing, &scene.url, address, &mut self.written)
            {
                let identity = identity(&reference, [address, self.moving.server(0).address()]);
                if known.failures.contains(&identity) {
                    continue;
                }
                let is_new = !known.external.contains(&identity);
                let problem = self.problem_of_move(&reference, is_new);
                let is_withheld = reference.url.as_ref().is_some_and(|url| !address.contains(url))
                    && reference.request.is_some_and(|it| it.resource_type.is_awaited());
                lacks_resource |= is_withheld && is_new && problem.is_none();
                // A navigation out of the site has a finding of its own.
                let is_exit = reference.request.is_some() && reference.url == scene.stage.left_for;
                if !is_exit && let Some(problem) = problem {
                    self.report(scene, &reference, problem);
                }
            }
            if before.timeout.is_none() && after.timeout.is_none() {
                self.compare(scene, earlier, known, lacks_resource);
            }
        }
        if let Some(timeout) = after.timeout
            && before.timeout.is_none()
        {
            let problem = Problem { severity: Severity::Error, ..differences::timed_out(timeout) };
            self.report_on_page(page, None, problem);
        }
    }

    /// `is_new` says whether the site does not refer to this external URL where it is now.
    fn problem_of_move(&self, reference: &Observed<'_>, is_new: bool) -> Option<Problem> {
        let [old, new] = [0, 1].map(|deployment| self.moving.server(deployment).address());
        let is_outside = reference.url.as_ref().is_some_and(|url| !new.contains(url));
        if is_outside {
            // The script has not adapted, so the rules for a move can say what it depends on.
            let old_base = new.carry(reference.base, old).unwrap_or_else(|| reference.base.clone());
            let evaluation =
                evaluate(&self.moving, reference, vec![old_base, reference.base.clone()]);
            if let Some(problem) = evaluation.problems.iter().find(|it| it.moved.is_some()) {
                return Some(Problem::clone(problem));
            }
        }
        let evaluation = evaluate(&self.here, reference, vec![reference.base.clone()]);
        let mut problem = worst_problem(&evaluation)?;
        if problem.rule == Rule::OutsideTree {
            if !is_new {
                return None;
            }
            problem.severity = Severity::Error;
        }
        problem.url_after_move = problem.url.take();
        Some(problem)
    }

    fn compare(&mut self, scene: &Scene<'_>, earlier: &Stage, known: &Known, lacks_resource: bool) {
        let [old, new] = [0, 1].map(|deployment| self.moving.server(deployment).address());
        let problem = |rule, message: String| {
            let message = format!("{}{message}", scene.occasion);
            if lacks_resource {
                let doubt = "; that may be because an external resource was withheld";
                return Problem::warning(rule, message + doubt);
            }
            Problem::error(rule, message)
        };
        for error in differences::new_errors(scene.stage, &known.errors) {
            if scene.landing.is_some_and(|landing| landing.errors.contains(error)) {
                continue;
            }
            let thrower = error.thrower.as_ref();
            let script = thrower.map_or("a script".into(), |it| self.name_of(it, scene));
            let message = format!("{script} throws {}", error.message);
            let place = self.written.place_of(thrower, &scene.url);
            self.report_on_page(scene.page, Some(place), problem(Rule::UncaughtError, message));
        }
        match (differences::exit(earlier, old), differences::exit(scene.stage, new)) {
            (None, Some(url)) => {
                let url = without_query(url);
                let link = Address::show(&url).to_owned();
                let message = format!("{}the browser leaves the site for {link}", scene.occasion);
                let problem = Problem::error(Rule::LeavesSite, message);
                let problem = Problem { link, url_after_move: Some(url), ..problem };
                self.report_on_page(scene.page, None, problem);
            }
            (None, None) if differences::loses_most_text(earlier, scene.stage) => {
                let message = "most of the page's text is gone".to_owned();
                self.report_on_page(scene.page, None, problem(Rule::LostText, message));
            }
            _ => {}
        }
    }

    fn missing_anchor(
        &self,
        scene: &Scene<'_>,
        reference: &Observed<'_>,
        evaluation: &Evaluation,
        lacking: &AnchorSearch<'_>,
    ) -> Option<Problem> {
        let destination = evaluation.destinations.first().filter(|it| it.fragment.is_none())?;
        let (page, is_certain) = lacking(destination.file, &reference.fragment)?;
        let base = &base_at(vec![reference.base.clone()]);
        let link = Reference { text: &reference.text, purpose: reference.purpose, base };
        let mut problem = rules::fragment::missing_anchor(&self.here, link, destination, page);
        // The script that adds a link within its page often handles the click too.
        if !is_certain || page == scene.page {
            problem.severity = Severity::Warning;
        }
        Some(problem)
    }

    fn scenes<'s>(&self, page: FileId, load: &'s Load) -> Vec<Scene<'s>> {
        let scene = |stage: &'s Stage, landing, occasion| {
            let url = stage.document.clone().unwrap_or_else(|| self.host.server.url_of(page));
            Scene { page, url, stage, landing, occasion }
        };
        let followed = load.followed.iter().map(|(link, stage)| {
            let label: Vec<_> = link.label.split_whitespace().take(6).collect();
            scene(
                stage,
                Some(&load.landing),
                format!("after a click on the link \"{}\", ", label.join(" ")),
            )
        });
        [scene(&load.landing, None, String::new())].into_iter().chain(followed).collect()
    }

    /// Makes a finding of the problem of a reference, in the page whose document has it.
    fn report(&mut self, scene: &Scene<'_>, reference: &Observed<'_>, mut problem: Problem) {
        let initiator = reference.request.and_then(|request| request.initiator.as_ref());
        problem.message += &match (reference.request, initiator) {
            (None, _) => "; a script adds the link".to_owned(),
            (Some(_), None) => "; requested by the page".to_owned(),
            (Some(_), Some(it)) => format!("; requested by {}", self.name_of(it, scene)),
        };
        if reference.request.is_some() {
            // A query is often a time or a random number, which would differ in every run.
            problem.link.truncate(problem.link.find('?').unwrap_or(problem.link.len()));
            problem.url = problem.url.as_ref().map(without_query);
            problem.url_after_move = problem.url_after_move.as_ref().map(without_query);
        }
        let is_written =
            reference.request.is_some() && self.is_written(scene, reference, initiator);
        let page = served_file(self.host, &scene.url).unwrap_or(scene.page);
        if page == scene.page {
            problem.message.insert_str(0, &scene.occasion);
        }
        let place = self.written.place_of(initiator, &scene.url);
        let finding = self.finding(page, place, problem, &reference.fragment);
        if is_written { &mut self.of_written_links } else { &mut self.findings }.push(finding);
    }

    fn is_written(
        &mut self,
        scene: &Scene<'_>,
        reference: &Observed<'_>,
        initiator: Option<&Location>,
    ) -> bool {
        let Some(url) = &reference.url else { return false };
        // A router shows another page's content without loading that page's file.
        let routed = scene.stage.snapshot.as_ref().map(|snapshot| &snapshot.url);
        // A check follows the imports only of those scripts that it knows to be loaded.
        let format = |url| self.host.site.format(served_file(self.host, url)?);
        let holder =
            initiator.map(|it| &it.url).filter(|url| format(url) != Some(Format::JavaScript));
        let mut files = [&scene.url].into_iter().chain(routed).chain(holder);
        files.any(|file| self.written.at(file).urls.contains_key(url))
    }

    fn report_on_page(&mut self, page: FileId, place: Option<Position>, problem: Problem) {
        let place = place.unwrap_or(Position { line: 1, column: 1 });
        self.findings.push(self.finding(page, place, problem, ""));
    }

    fn finding(
        &self,
        page: FileId,
        position: Position,
        problem: Problem,
        fragment: &str,
    ) -> Finding {
        let file = FileRef::new(Some(page), self.host.site.tree.name(page));
        // No link is written at this place, so there is nothing that a suggestion could replace.
        let moved = self.here.deployments[0].moved.clone();
        let problem = Arc::new(Problem { moved, suggestion: None, ..problem });
        Finding { position, ..Finding::new(&file, 0, problem, fragment) }
    }

    /// A script or style sheet, for a message.
    fn name_of(&self, location: &Location, scene: &Scene<'_>) -> String {
        if location.url.path() == scene.url.path() {
            return "the page".to_owned();
        }
        match self.host.server.file_at(&location.url) {
            Some(file) => self.host.site.tree.name(file).into_owned(),
            None => Address::show(&without_query(&location.url)).to_owned(),
        }
    }
}

/// `bases` has the reference's base under each deployment of `context`.
fn evaluate(context: &Context<'_>, reference: &Observed<'_>, bases: Vec<Url>) -> Evaluation {
    let base = &base_at(bases);
    rules::evaluate(context, Reference { text: &reference.text, purpose: reference.purpose, base })
}

fn base_at(urls: Vec<Url>) -> Base {
    Base::of_page(urls, PageFlags::new(encoding_rs::UTF_8))
}

/// Whether a script has the site's origin written in it shows only in a move.
fn worst_problem(evaluation: &Evaluation) -> Option<Problem> {
    let problems = evaluation.problems.iter().filter(|it| it.rule != Rule::PinnedOrigin);
    problems.min_by_key(|it| (it.severity, it.rule)).map(|it| Problem::clone(it))
}

/// What a reference has in common with itself under another deployment: its path in the first of
/// `addresses` that it is under, or else its URL. The query is left out.
fn identity<'a>(
    reference: &Observed<'_>,
    addresses: impl IntoIterator<Item = &'a Address>,
) -> String {
    let Some(url) = &reference.url else { return reference.text.clone() };
    let path = addresses.into_iter().find_map(|address| address.path_in_tree(url));
    path.unwrap_or(&url[UrlPosition::BeforeHost..UrlPosition::AfterPath]).to_owned()
}

pub(super) fn without_query(url: &Url) -> Url {
    let mut url = url.clone();
    url.set_query(None);
    url
}
