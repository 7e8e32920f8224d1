//! Overruling the evidence that a framework's build will break, where it was seen to work.

use std::sync::Arc;

use hashbrown::HashSet;

use crate::check::model::{Finding, Policy, Problem};
use crate::check::rules::Context;
use crate::check::rules::scripts::pinned_in_script;
use crate::extract::{Format, Source, Wanted};
use crate::position::Locator;
use crate::resolve::directory_of;
use crate::site::scripts::{Evidence, PinnedSearch, add_chunk_links};
use crate::tree::Reader;

/// The pages and scripts that ran after a move. There are none unless every page was seen to work
/// as well as before.
#[derive(Default)]
pub(crate) struct Proof {
    pub(super) ran: HashSet<String>,
}

impl Proof {
    /// The builds that have run, of those that `evidence` shows as pairs of a framework and a file.
    pub fn builds<'e>(&self, evidence: impl Iterator<Item = (&'e str, &'e str)>) -> Builds {
        let has_run = |(_, file): &(&str, &str)| self.ran.contains(*file);
        Builds(evidence.filter(has_run).map(|(framework, file)| build(framework, file)).collect())
    }

    /// Takes out of `findings` those of the builds that have run under one deployment.
    pub(super) fn clear(
        &self,
        context: &Context<'_>,
        policy: &Policy<'_>,
        deployment: usize,
        findings: &mut Vec<Finding>,
    ) {
        let framework =
            |it: &Finding| it.framework().filter(|_| it.problem.deployment() == deployment);
        let builds =
            self.builds(findings.iter().filter_map(|it| Some((framework(it)?, it.file()))));
        let search = PinnedSearch::new(context.server(0), context.server(deployment).address());
        let revise = |finding: Finding| match framework(&finding) {
            Some(name) if builds.contains(name, finding.file()) => {
                policy.filter(other_evidence(context, &search, &finding)?)
            }
            _ => Some(finding),
        };
        *findings = std::mem::take(findings).into_iter().filter_map(revise).collect();
    }
}

/// A site can hold several builds of one framework, and each has to prove itself.
pub(crate) struct Builds(HashSet<(String, Option<String>)>);

impl Builds {
    pub fn contains(&self, framework: &str, file: &str) -> bool {
        self.0.contains(&build(framework, file))
    }
}

/// The scripts of one build share a directory, and its pages lie anywhere.
fn build(framework: &str, file: &str) -> (String, Option<String>) {
    let is_script = Format::of(file.as_bytes()) == Some(Format::JavaScript);
    (framework.to_owned(), is_script.then(|| directory_of(file).to_owned()))
}

/// A file has one finding for its scripts, so that of a framework may have hidden another.
fn other_evidence(
    context: &Context<'_>,
    search: &PinnedSearch<'_>,
    cleared: &Finding,
) -> Option<Finding> {
    let site = context.site;
    let file = cleared.file.id?;
    let mut reader = Reader::new(site.tree);
    let source = Source::decode(reader.read(file).ok()?, site.format(file)?);
    let wanted = Wanted { scripts: true, probable: true, ..Wanted::default() };
    let mut document = site.extract(file, &source, wanted).ok()?;
    add_chunk_links(&site.server, file, &mut document);
    let mut found = search.find(cleared.file(), &source, &document);
    found.retain(|pinned| !matches!(pinned.evidence, Evidence::Framework(_)));
    let (offset, problem) = pinned_in_script(&source, found)?;
    let problem = Arc::new(Problem { moved: cleared.problem.moved.clone(), ..problem });
    let position = Locator::new(&source.text).locate(offset as usize);
    Some(Finding { position, ..Finding::new(&cleared.file, offset, problem, "") })
}
