//! Asking the server model for a URL in the site, and the rules for a request that fails.

use bstr::ByteSlice;
use percent_encoding::percent_decode_str;
use url::Url;

use super::evaluation::Target;
use super::input::Input;
use super::malformed::forgotten_scheme;
use crate::check::model::{Problem, Rule, Severity};
use crate::extract::{Purpose, Role};
use crate::resolve::Form;
use crate::server::{Miss, MissReason, Outcome, expects_page};
use crate::tree::FileId;

/// How a link's request ends under one deployment.
#[derive(Default)]
pub(super) struct Response {
    pub target: Target,
    pub redirected_to: Option<Url>,
    /// Whether the file is one that the server sends for any path.
    pub is_fallback: bool,
    /// Whether the server was asked, and has nothing to give.
    pub has_failed: bool,
}

impl Response {
    pub fn external() -> Self {
        Self { target: Target::External, ..Self::default() }
    }

    /// The file that is really at the link's URL.
    pub fn file(&self) -> Option<FileId> {
        if self.is_fallback { None } else { self.target.file() }
    }
}

/// Requests a URL that is in the site under this deployment.
pub(super) fn request(input: &Input<'_>, deployment: usize) -> (Response, Option<Problem>) {
    if !input.purpose.needs_file() {
        return (Response::default(), None);
    }
    let url = &input.urls[deployment];
    let answer = input.server(deployment).answer(url);
    let was_redirected = answer.redirected_to.is_some();
    let response = Response { redirected_to: answer.redirected_to, ..Response::default() };
    let mut problem = match answer.outcome {
        Outcome::File(file) => return (Response { target: Target::File(file), ..response }, None),
        Outcome::Elsewhere => {
            return (Response { target: Target::RedirectedOut, ..response }, None);
        }
        Outcome::Fallback(file)
            if !input.context.is_page(file) || expects_page(input.purpose, url) =>
        {
            return (Response { target: Target::File(file), is_fallback: true, ..response }, None);
        }
        Outcome::Fallback(page) => page_in_place_of_file(input, deployment, page),
        Outcome::Missing(miss) => missing(input, deployment, &miss, was_redirected),
        Outcome::Loop => {
            let message = format!("the redirects from {} never end", url.path());
            Problem::error(Rule::RedirectLoop, message)
        }
    };
    if input.purpose == Purpose::Query && problem.rule == Rule::MissingTarget {
        problem.severity = Severity::Warning;
        problem.message += "; the form may be meant for an endpoint of the server";
    }
    if let Some(unverified) = answer.unverified {
        problem.severity = Severity::Warning;
        problem.message += &format!(" (not verified: {unverified})");
    }
    (Response { has_failed: true, ..response }, Some(problem))
}

fn page_in_place_of_file(input: &Input<'_>, deployment: usize, page: FileId) -> Problem {
    let server = input.server(deployment);
    let path = server.address().path_in_tree(&input.urls[deployment]).unwrap_or_default();
    let message = format!(
        "{} does not exist; {} answers with the page {}",
        path.trim_start_matches('/'),
        server.profile().name(),
        input.context.site.tree.name(page)
    );
    Problem::error(Rule::MissingTarget, message)
}

fn missing(input: &Input<'_>, deployment: usize, miss: &Miss, was_redirected: bool) -> Problem {
    let server = input.server(deployment);
    let is_top = miss.path.is_empty();
    let path = if is_top { "the home page".into() } else { miss.path.to_str_lossy() };
    let (rule, cause) = match &miss.reason {
        MissReason::NoFile => (Rule::MissingTarget, "does not exist".into()),
        MissReason::DanglingSymlink => {
            (Rule::MissingTarget, "is a symbolic link that leads nowhere".into())
        }
        MissReason::NoIndex if is_top => {
            (Rule::MissingTarget, "is missing: the site's top folder has no index page".into())
        }
        MissReason::NoIndex => {
            (Rule::MissingTarget, "is a folder, and the server sends no index page for it".into())
        }
        MissReason::Unpublished(why) => (Rule::MissingTarget, format!("is not published: {why}")),
        MissReason::OtherCase(real) => {
            (Rule::CaseMismatch, format!("exists only as {}", real.as_bstr()))
        }
    };
    let asked = server.address().path_in_tree(&input.urls[deployment]).unwrap_or_default();
    let is_the_links_own = percent_decode_str(asked.trim_matches('/')).eq(miss
        .path
        .trim_with(|c| c == '/')
        .iter()
        .copied());
    // Behind a redirect rule, it is the rule that needs the correction.
    if was_redirected && !is_the_links_own {
        return Problem::error(rule, format!("{path} {cause}; a redirect leads there"));
    }
    if let Some(problem) = forgotten_scheme(input).filter(|_| rule == Rule::MissingTarget) {
        return problem;
    }
    let instead = match &miss.reason {
        MissReason::OtherCase(real) if input.context.site.tree.has_case_variant(real) => None,
        MissReason::OtherCase(real) => Some(server.address().url_of(real)),
        MissReason::NoFile | MissReason::NoIndex => {
            input.context.suggester.file_for(&miss.path).map(|file| server.url_of(file))
        }
        MissReason::DanglingSymlink | MissReason::Unpublished(_) => None,
    };
    // A change of case alone is right at every URL of the page, as far as the link ever was.
    let needs_root =
        input.form == Form::PathRelative && input.has_several_bases() && rule != Rule::CaseMismatch;
    let form = if needs_root { Form::RootRelative } else { input.form };
    let mut problem = Problem::error(rule, format!("{path} {cause}"));
    if matches!(miss.reason, MissReason::NoFile) {
        blame_folder(&mut problem, input, &miss.path);
    }
    problem.suggest(instead.and_then(|url| input.rewritten(&url, form, deployment)))
}

/// Files tend to go missing by the folder, as when a build or an export leaves one out.
fn blame_folder(problem: &mut Problem, input: &Input<'_>, path: &[u8]) {
    const MANY: usize = 10;
    let folders = || path.find_iter("/").map(|end| path[..end].as_bstr());
    if let Some(absent) = folders().find(|folder| input.context.site.tree.get(folder).is_none()) {
        problem.share_cause(format!("the folder {absent}/ does not exist"));
    } else if input.purpose.role() == Role::Resource
        && let Some(folder) = folders().last()
    {
        problem
            .share_cause_among(MANY, format!("many files are missing from the folder {folder}/"));
    }
}
