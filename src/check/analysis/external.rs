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
    let (rule, severity, message, moved_to) = match status {
        LinkStatus::Alive | LinkStatus::Private => return None,
        LinkStatus::Moved(to) => {
            (Rule::MovedExternal, Severity::Warning, format!("{page} has moved for good"), Some(to))
        }
        LinkStatus::Dead { cause, moved_to } => {
            (Rule::DeadExternal, Severity::Error, format!("{page}: {cause}"), moved_to)
        }
        LinkStatus::Inconclusive { cause, moved_to } => {
            (Rule::DeadExternal, Severity::Warning, format!("{page}: {cause}"), moved_to)
        }
        LinkStatus::MissingAnchor => (
            Rule::MissingAnchor,
            Severity::Error,
            format!("{page} has no anchor #{}", url.fragment()?),
            None,
        ),
    };
    Some(Problem::new(rule, severity, message).suggest(moved_to.map(String::from)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_message_names_the_page_with_no_password() {
        let url = Url::parse("https://me:secret@a.example/p?q#x").unwrap();
        let dead = LinkStatus::Dead { cause: "404 Not Found".into(), moved_to: None };
        for (status, expected) in [
            (dead, "https://a.example/p?q: 404 Not Found"),
            (LinkStatus::MissingAnchor, "https://a.example/p?q has no anchor #x"),
            (LinkStatus::Moved(url.join("/").unwrap()), "https://a.example/p?q has moved for good"),
        ] {
            assert_eq!(problem(&url, status).unwrap().message, expected);
        }
    }
}
