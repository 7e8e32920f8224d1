//! Errors that no reader meets, since no browser asks for the link or for its page.

use std::sync::Arc;

use hashbrown::HashSet;

use crate::check::model::{Finding, Policy, Rule};
use crate::check::rules::Context;
use crate::extract::Purpose;
use crate::server::has_error_page_name;
use crate::site::version_folder;
use crate::tree::FileId;

/// Makes warnings of them. Links open each of `linked_error_pages`.
pub(in crate::check) fn soften(
    context: &Context<'_>,
    policy: &Policy<'_>,
    linked_error_pages: &HashSet<FileId>,
    findings: &mut [Finding],
) {
    for of_file in findings.chunk_by_mut(|a, b| a.file.id == b.file.id) {
        let unlinked_error_page = of_file[0].file.id.filter(|file| {
            has_error_page_name(context.site.tree.path(*file)) && !linked_error_pages.contains(file)
        });
        for finding in of_file {
            let of_page = unlinked_error_page.and_then(|it| excuse_for_page(context, it, finding));
            if let Some(reason) = of_page {
                policy.soften(finding, reason);
                let cause = "links in error pages that the host does not send";
                Arc::make_mut(&mut finding.problem).share_cause(cause.into());
            } else if let Some(reason) = excuse_for_link(finding) {
                policy.soften(finding, reason);
            }
        }
    }
}

fn excuse_for_page(context: &Context<'_>, page: FileId, finding: &Finding) -> Option<&'static str> {
    // A link that is broken now is broken after each move too, where the page may be sent.
    let deployment = finding.problem.deployment();
    let servers =
        context.servers().enumerate().filter(|&(at, _)| deployment == 0 || at == deployment);
    let mut servers = servers.map(|(_, server)| server);
    let path = context.site.tree.path(page);
    if !servers.clone().any(|server| server.may_be_error_page(path)) {
        return Some("the host never sends this error page, and no page links to it");
    }
    // Each version is a whole build, and has its error page whether or not anyone wants it.
    if version_folder(finding.file()).is_some() && !servers.any(|it| it.is_error_page(page)) {
        return Some("a server sends one version's error page only if it is set up to");
    }
    None
}

fn excuse_for_link(finding: &Finding) -> Option<&'static str> {
    match finding.purpose? {
        Purpose::Informative => Some("browsers do not ask for this kind of link"),
        Purpose::Published
            if finding.rule() == Rule::LocalUrl && finding.element() == Some("a") =>
        {
            Some("the text of a feed entry may mean that, as a tutorial does")
        }
        _ => None,
    }
}
