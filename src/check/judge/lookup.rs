//! Asking a server for a URL in the tree, and what its answer means for a link.

use bstr::ByteSlice;
use url::Url;

use super::{Case, Destination, Judge, Reach};
use crate::check::finding::Problem;
use crate::check::rule::{Rule, Severity};
use crate::extract::{Format, Purpose, Role};
use crate::server::{Miss, MissReason, Outcome};
use crate::site::ERROR_PAGE;
use crate::tree::FileId;

/// How a link's request ends under one deployment.
#[derive(Default)]
pub(super) struct Arrival {
    pub reach: Reach,
    pub redirected_to: Option<Url>,
    /// Whether the file is one that the server sends for any path.
    pub is_fallback: bool,
    /// Whether the server was asked, and has nothing to give.
    pub has_failed: bool,
}

impl Arrival {
    pub fn outside() -> Self {
        Self { reach: Reach::Outside, ..Self::default() }
    }

    /// The file that is really at the link's URL.
    pub fn file(&self) -> Option<FileId> {
        self.reach.file().filter(|_| !self.is_fallback)
    }
}

impl Judge<'_> {
    /// Requests a URL that is in the tree under this deployment.
    pub(super) fn look_up(&self, case: &Case<'_>, deployment: usize) -> (Arrival, Option<Problem>) {
        if !case.purpose.needs_file() {
            return (Arrival::default(), None);
        }
        let server = self.servers[deployment];
        let answer = server.answer(&case.urls[deployment]);
        let was_redirected = answer.redirected_to.is_some();
        let mut arrival = Arrival { redirected_to: answer.redirected_to, ..Arrival::default() };
        let mut problem = match answer.outcome {
            Outcome::Fallback(file) if self.is_page(file) && !expects_page(case.purpose) => {
                let (name, page) = (server.profile().name(), self.site.tree.name(file));
                let path =
                    server.address().path_in_tree(&case.urls[deployment]).unwrap_or_default();
                let message = format!(
                    "{} does not exist; {name} answers with the page {page}",
                    path.trim_start_matches('/')
                );
                Problem::new(Rule::MissingTarget, Severity::Error, message)
            }
            Outcome::File(file) => return (Arrival { reach: Reach::File(file), ..arrival }, None),
            Outcome::Fallback(file) => {
                return (Arrival { reach: Reach::File(file), is_fallback: true, ..arrival }, None);
            }
            Outcome::Elsewhere => {
                return (Arrival { reach: Reach::RedirectedOut, ..arrival }, None);
            }
            Outcome::Missing(miss) => self.describe(&miss, was_redirected, case, deployment),
            Outcome::Loop => {
                let message =
                    format!("the redirects from {} never end", case.urls[deployment].path());
                Problem::new(Rule::RedirectLoop, Severity::Error, message)
            }
        };
        if case.purpose == Purpose::Query && problem.rule == Rule::MissingTarget {
            problem.severity = Severity::Warning;
            problem.message += "; the form may be meant for an endpoint of the server";
        }
        if let Some(doubt) = answer.doubt {
            problem.severity = Severity::Warning;
            problem.message += &format!(" (not verified: {doubt})");
        }
        arrival.has_failed = true;
        (arrival, Some(problem))
    }

    fn describe(
        &self,
        miss: &Miss,
        was_redirected: bool,
        case: &Case<'_>,
        deployment: usize,
    ) -> Problem {
        let server = self.servers[deployment];
        let path = if miss.path.is_empty() {
            "the top directory".into()
        } else {
            miss.path.to_str_lossy()
        };
        let (rule, message) = match &miss.reason {
            MissReason::NoFile => (Rule::MissingTarget, format!("{path} does not exist")),
            MissReason::DanglingSymlink => {
                (Rule::MissingTarget, format!("{path} is a symbolic link that leads nowhere"))
            }
            MissReason::NoIndex => (
                Rule::MissingTarget,
                format!("{path} is a directory, and no index page is served for it"),
            ),
            MissReason::Unpublished(why) => {
                (Rule::MissingTarget, format!("{path} is not published: {why}"))
            }
            MissReason::OtherCase(real) => {
                (Rule::CaseMismatch, format!("{path} exists only as {}", real.as_bstr()))
            }
        };
        let asked = server.address().path_in_tree(&case.urls[deployment]).unwrap_or_default();
        let is_the_links_own = percent_encoding::percent_decode_str(asked.trim_matches('/'))
            .eq(miss.path.trim_with(|c| c == '/').iter().copied());
        let instead = match &miss.reason {
            // Behind a rule, it is the rule that needs the correction.
            _ if was_redirected && !is_the_links_own => None,
            MissReason::OtherCase(real) if self.site.tree.has_twin(real) => None,
            MissReason::OtherCase(real) => Some(server.address().url_of(real)),
            MissReason::NoFile | MissReason::NoIndex => {
                self.suggester.file_for(&miss.path).map(|file| server.url_of(file))
            }
            MissReason::DanglingSymlink | MissReason::Unpublished(_) => None,
        };
        let message = if was_redirected && !is_the_links_own {
            format!("{message}; a redirect leads there")
        } else {
            message
        };
        Problem::new(rule, Severity::Error, message)
            .suggest(instead.and_then(|url| case.respelled(&url, case.form, deployment)))
    }

    /// The URLs at which the link opens a document, if its own links resolve differently there.
    pub(super) fn landing(
        &self,
        case: &Case<'_>,
        arrivals: &[Arrival],
    ) -> Option<(FileId, Vec<Url>)> {
        let file = arrivals[0].reach.file()?;
        let is_opened = match self.site.format(file)? {
            Format::Css => case.purpose == Purpose::Stylesheet,
            format => {
                format.is_page()
                    && (case.purpose.role() == Role::Navigation || case.purpose == Purpose::Frame)
            }
        };
        if !is_opened || self.site.tree.path(file) == ERROR_PAGE {
            return None;
        }
        let ends =
            arrivals.iter().zip(&self.servers).zip(case.urls).map(|((arrival, server), asked)| {
                let landed = arrival.redirected_to.as_ref().unwrap_or(asked);
                let is_elsewhere =
                    arrival.reach == Reach::File(file) && !server.is_beside_home(file, landed);
                (server, is_elsewhere.then_some(landed))
            });
        ends.clone().find_map(|(_, elsewhere)| elsewhere)?;
        let urls = ends.map(|(server, elsewhere)| {
            let mut url = server.url_of(file);
            if let Some(landed) = elsewhere {
                url.set_path(landed.path());
            }
            url
        });
        Some((file, urls.collect()))
    }

    fn is_page(&self, file: FileId) -> bool {
        self.site.format(file).is_some_and(Format::is_page)
    }
}

fn expects_page(purpose: Purpose) -> bool {
    purpose.role() != Role::Resource || purpose == Purpose::Frame
}

/// Where to look for a link's fragment, or nothing if it is only in the file that it reaches now.
pub(super) fn destinations(arrivals: &[Arrival]) -> Vec<Destination> {
    let end = |arrival: &'_ Arrival| {
        let fragment = arrival.redirected_to.as_ref().and_then(Url::fragment).map(String::from);
        Some((arrival.file()?, fragment))
    };
    let now = end(&arrivals[0]);
    let changed = arrivals
        .iter()
        .map(end)
        .enumerate()
        .skip(1)
        .filter(|(_, after)| after.is_some() && *after != now);
    let mut ends: Vec<_> = changed.collect();
    if !ends.is_empty() || now.as_ref().is_some_and(|(_, fragment)| fragment.is_some()) {
        ends.insert(0, (0, now));
    }
    let destination = |(deployment, end): (usize, Option<_>)| {
        end.map(|(file, fragment)| Destination { deployment, file, fragment })
    };
    ends.into_iter().filter_map(destination).collect()
}
