//! Turning what other hosts answer into findings.

use std::sync::Arc;

use url::{Position, Url};

use crate::check::engine::{ExternalLink, Output};
use crate::check::model::{Finding, Policy, Problem, Rule, Severity};
use crate::error::Error;
use crate::external::{LinkStatus, ask};
use crate::external_options::ExternalOptions;
use crate::site::Site;

/// Asks the hosts of the external links in `output`, and takes those off its count of unchecked ones.
pub(in crate::check) fn ask_hosts(
    site: &Site<'_>,
    policy: &Policy<'_>,
    options: &ExternalOptions,
    output: &mut Output,
    notes: &mut Vec<String>,
) -> Result<Vec<Finding>, Error> {
    let links = std::mem::take(&mut output.external_links);
    let urls: Vec<_> = links.iter().map(|link| link.url.clone()).collect();
    site.begin("asking other hosts", urls.len());
    let mut answers = ask(&urls, options, &|| site.step())?;
    notes.append(&mut answers.notes);
    let private = answers.statuses.iter().filter(|status| **status == LinkStatus::Private).count();
    if private > 0 {
        notes.push(format!("links to private or loopback addresses were not followed ({private}); --allow-private-hosts follows them"));
    }
    output.counts.external -= urls.len() - private;
    let findings = links.into_iter().zip(answers.statuses).filter_map(|(link, status)| {
        let ExternalLink { file, place, position, text, url } = link;
        let problem = problem(&url, status)?;
        let problem = Arc::new(Problem { link: text, url: Some(url), ..problem });
        policy.filter(Finding { position, ..Finding::at(&file, place, problem, "") })
    });
    Ok(findings.collect())
}

fn problem(url: &Url, status: LinkStatus) -> Option<Problem> {
    // With no user name or password.
    let page = format!("{}://{}", url.scheme(), &url[Position::BeforeHost..Position::AfterQuery]);
    let (rule, severity, cause, moved_to) = match status {
        LinkStatus::Alive | LinkStatus::Private => return None,
        LinkStatus::Moved(to) => {
            (Rule::MovedExternal, Severity::Warning, "has moved for good".into(), Some(to))
        }
        LinkStatus::Dead { cause, moved_to } => {
            (Rule::DeadExternal, Severity::Error, cause, moved_to)
        }
        LinkStatus::Inconclusive { cause, moved_to } => {
            (Rule::DeadExternal, Severity::Warning, cause, moved_to)
        }
        LinkStatus::MissingAnchor => (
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
