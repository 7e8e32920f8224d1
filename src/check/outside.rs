//! Turning what other hosts answer into findings.

use std::sync::Arc;

use url::{Position, Url};

use super::finding::{Finding, Problem};
use super::policy::Policy;
use super::rule::{Rule, Severity};
use crate::error::Error;
use crate::external::{ExternalOptions, Verdict, ask};
use crate::site::Site;

#[derive(Default)]
pub(super) struct Answered {
    pub findings: Vec<Finding>,
    /// The links whose host was asked.
    pub links: usize,
}

/// Asks about `links`, each of which is the finding that it would be, less its cause.
pub(super) fn ask_hosts(
    site: &Site<'_>,
    policy: &Policy<'_>,
    options: &ExternalOptions,
    links: Vec<Finding>,
    notes: &mut Vec<String>,
) -> Result<Answered, Error> {
    let (urls, links): (Vec<Url>, Vec<_>) =
        links.into_iter().filter_map(|link| Some((link.url()?.into_owned(), link))).unzip();
    site.begin("asking other hosts", urls.len());
    let mut answers = ask(&urls, options, &|| site.step())?;
    notes.append(&mut answers.notes);
    let private = answers.verdicts.iter().filter(|verdict| **verdict == Verdict::Private).count();
    if private > 0 {
        notes.push(format!("links to private or loopback addresses were not followed ({private}); --allow-private-hosts follows them"));
    }
    let findings =
        links.into_iter().zip(&urls).zip(answers.verdicts).filter_map(|((link, url), verdict)| {
            let problem = Problem {
                link: link.link().into_owned(),
                url: Some(url.clone()),
                ..problem(url, verdict)?
            };
            let mut finding = Finding {
                severity: problem.severity,
                problem: Arc::new(problem),
                fragment: Box::default(),
                ..link
            };
            policy.admit(&mut finding).then_some(finding)
        });
    Ok(Answered { findings: findings.collect(), links: urls.len() - private })
}

fn problem(url: &Url, verdict: Verdict) -> Option<Problem> {
    // With no user name or password.
    let page = format!("{}://{}", url.scheme(), &url[Position::BeforeHost..Position::AfterQuery]);
    let (rule, severity, cause, moved_to) = match verdict {
        Verdict::Alive | Verdict::Private => return None,
        Verdict::Moved(to) => {
            (Rule::MovedExternal, Severity::Warning, "has moved for good".into(), Some(to))
        }
        Verdict::Dead { cause, moved_to } => (Rule::DeadExternal, Severity::Error, cause, moved_to),
        Verdict::Inconclusive { cause, moved_to } => {
            (Rule::DeadExternal, Severity::Warning, cause, moved_to)
        }
        Verdict::MissingAnchor => (
            Rule::MissingAnchor,
            Severity::Error,
            format!("has no anchor #{}", url.fragment()?),
            None,
        ),
    };
    Some(
        Problem::new(rule, severity, format!("{page}: {cause}"))
            .suggest(moved_to.map(String::from)),
    )
}
