//! What a browser finds that reading the files cannot.
//!
//! A few pages are loaded where the site is now. Their requests, and the links that their scripts
//! add, go through the same rules as any link. The same pages are then loaded after each move, and
//! whatever is worse there is reported.

// Each of these imports only those above it.
mod selection;

mod written;

mod references;

mod differences;

mod review;

mod proof;

use std::collections::{BTreeMap, BTreeSet};

use hashbrown::{HashMap, HashSet};
use url::Url;

use self::proof::Proof;
use self::review::{Known, Review, without_query};
use self::selection::MOST_PAGES;
use self::written::served_file;
use crate::browser::{Browser, Follow, Host, Load, ResourceType, Visit};
use crate::browser_options::{BrowserOptions, BrowserSummary};
use crate::check::model::{Finding, Policy, Rule, Severity};
use crate::check::rules::{Context, Suggester};
use crate::error::Error;
use crate::extract::Format;
use crate::resolve::parsed_fragment;
use crate::server::Server;
use crate::site::Site;
use crate::site::fragment::is_served;
use crate::tree::FileId;

/// A browser, and what it has seen of a site where that is now.
pub(crate) struct BrowserRun {
    browser: Browser,
    /// Each page by its path, which also names it in a rewritten copy.
    loads: Vec<(Vec<u8>, Load)>,
    known: Known,
    pages: usize,
    passed_over: usize,
    withheld: BTreeSet<Url>,
}

/// How a site fares after a move.
pub(crate) struct Comparison {
    findings: Vec<Finding>,
    of_written_links: Vec<Finding>,
    pub proof: Proof,
}

impl Comparison {
    pub fn into_findings(mut self) -> Vec<Finding> {
        self.findings.append(&mut self.of_written_links);
        sort(&mut self.findings);
        self.findings
    }
}

impl BrowserRun {
    /// Loads a site that is about to be rewritten.
    pub fn before_rewrite(site: &Site<'_>, options: &BrowserOptions) -> Result<Self, Error> {
        let mut run = Self::start(site, options, &BTreeMap::new(), true)?;
        let suggester = Suggester::new(site);
        run.review(&Context::new(site, [&site.server], &suggester), &|_, _| None);
        Ok(run)
    }

    /// Loads what a rewrite has written. `site` is that at the old base URL, and `new` serves it.
    pub fn after_rewrite(
        &mut self,
        site: &Site<'_>,
        new: &Server<'_>,
        keeps_metadata: bool,
    ) -> Result<Comparison, Error> {
        let suggester = Suggester::new(site);
        let context = Context::new(site, [&site.server, new], &suggester);
        self.compare(&Context { keeps_metadata, ..context }, 1)
    }

    pub fn summary(&self) -> BrowserSummary {
        let name = |(path, _): &(Vec<u8>, Load)| String::from_utf8_lossy(path).into_owned();
        let loaded_pages = self.loads.iter().map(name).collect();
        BrowserSummary { loaded_pages, pages: self.pages, withheld: self.withheld.len() }
    }

    pub fn note(&self) -> Option<String> {
        (self.passed_over > 0).then(|| {
            format!(
                "the browser loads at most {MOST_PAGES} pages unasked, and passed over {} with other \
                 scripts or missing anchors; --browser-pages chooses pages",
                self.passed_over
            )
        })
    }

    fn start(
        site: &Site<'_>,
        options: &BrowserOptions,
        missing_anchors: &BTreeMap<FileId, usize>,
        will_compare: bool,
    ) -> Result<Self, Error> {
        let selection = match &options.pages[..] {
            [] => selection::representative(site, missing_anchors),
            globs => selection::matching(site, globs)?,
        };
        let mut run = Self {
            browser: Browser::start(options.program.as_deref(), options.timeout)?,
            loads: Vec::new(),
            known: Known::default(),
            pages: selection::pages(site).count(),
            passed_over: selection.passed_over,
            withheld: BTreeSet::new(),
        };
        let visit = |&page: &FileId| Visit {
            url: site.server.url_of(page),
            follow: if will_compare { Follow::AnyLink } else { Follow::Nothing },
        };
        let visits: Vec<_> = selection.pages.iter().map(visit).collect();
        site.begin("loading pages in a browser", visits.len());
        let loads = run.load(Host { site, server: &site.server }, &visits)?;
        let paths = selection.pages.iter().map(|&page| site.tree.path(page).to_vec());
        run.loads = paths.zip(loads).collect();
        Ok(run)
    }

    fn load(&mut self, host: Host<'_>, visits: &[Visit]) -> Result<Vec<Load>, Error> {
        let loads = self.browser.load(host, visits)?;
        for stage in loads.iter().flat_map(Load::stages) {
            let outside = stage.requests.keys().filter(|url| !host.server.address().contains(url));
            self.withheld.extend(outside.map(without_query));
        }
        Ok(loads)
    }

    /// Reviews the loads under the current deployment.
    fn review(
        &mut self,
        context: &Context<'_>,
        lacking: &review::AnchorSearch<'_>,
    ) -> Vec<Finding> {
        let mut review = Review::new(context, 0);
        for (page, load) in in_site(&self.loads, context.site) {
            review.current(page, load, lacking, &mut self.known);
        }
        review.findings
    }

    /// Loads the same pages under another deployment, and follows the same links.
    fn compare(&mut self, context: &Context<'_>, deployment: usize) -> Result<Comparison, Error> {
        let host = Host { site: context.site, server: context.server(deployment) };
        let visit = |(page, load): (FileId, &Load)| Visit {
            url: host.server.url_of(page),
            follow: load
                .followed
                .as_ref()
                .map_or(Follow::Nothing, |(it, _)| Follow::Link(it.clone())),
        };
        let visits: Vec<_> = in_site(&self.loads, host.site).map(visit).collect();
        host.site.begin("loading pages after the move", visits.len());
        let loads = self.load(host, &visits)?;

        let mut review = Review::new(context, deployment);
        let mut ran = Vec::new();
        let mut is_complete = true;
        for ((page, before), after) in in_site(&self.loads, host.site).zip(&loads) {
            review.moved(page, before, after, &self.known);
            is_complete &= before.timeout.is_none()
                && after.timeout.is_none()
                && before.followed.is_some() == after.followed.is_some();
            let requests = after.stages().flat_map(|stage| &stage.requests);
            let scripts = requests.filter(|(_, it)| it.resource_type == ResourceType::Script);
            ran.extend(scripts.filter_map(|(url, _)| host.server.file_at(url)).chain([page]));
        }
        let Review { findings, of_written_links, .. } = review;
        // What is only a warning for lack of an external resource proves nothing either.
        let is_failure = |finding: &Finding| {
            finding.severity == Severity::Error
                || matches!(finding.rule(), Rule::UncaughtError | Rule::LostText)
        };
        let mut proof = Proof::default();
        if is_complete && !findings.iter().chain(&of_written_links).any(is_failure) {
            proof.ran.extend(ran.into_iter().map(|file| host.site.tree.name(file).into_owned()));
        }
        Ok(Comparison { findings, of_written_links, proof })
    }
}

/// What a browser adds to a check.
pub(in crate::check) struct Additions {
    pub findings: Vec<Finding>,
    /// The files that each page loaded.
    pub edges: Vec<(FileId, FileId)>,
    pub summary: BrowserSummary,
    pub note: Option<String>,
}

/// Loads pages under every deployment, and takes out of `findings` what that disproves.
///
/// `lacking_as_written` gives the page whose file lacks a fragment, for a link to some file.
pub(in crate::check) fn check(
    context: &Context<'_>,
    policy: &Policy<'_>,
    options: &BrowserOptions,
    lacking_as_written: impl Fn(FileId, &str) -> Option<FileId>,
    findings: &mut Vec<Finding>,
) -> Result<Additions, Error> {
    let site = context.site;
    let host = Host { site, server: &site.server };
    let mut missing_anchors = BTreeMap::new();
    for page in findings.iter().filter_map(Finding::page_without_anchor) {
        *missing_anchors.entry(page).or_default() += 1;
    }
    let mut run =
        BrowserRun::start(site, options, &missing_anchors, context.deployments.len() > 1)?;

    let mut anchors = HashMap::new();
    let mut edges = Vec::new();
    for (page, load) in in_site(&run.loads, site) {
        anchors.extend(load.landing.snapshot.iter().map(|it| (page, references::anchors(it))));
        let requests = load.stages().flat_map(|stage| stage.requests.keys());
        edges.extend(requests.filter_map(|url| served_file(host, url)).map(|file| (page, file)));
    }
    // This is not known of a page that was not loaded.
    let has_anchor = |page, fragment: &str| {
        let anchors: &HashSet<String> = anchors.get(&page)?;
        Some(is_served(&parsed_fragment(fragment), |anchor| anchors.contains(anchor)))
    };
    findings.retain(|finding| {
        finding.page_without_anchor().and_then(|page| has_anchor(page, &finding.fragment))
            != Some(true)
    });
    let lacking = |file, fragment: &str| match has_anchor(file, fragment) {
        Some(true) => None,
        seen => Some((lacking_as_written(file, fragment)?, seen.is_some())),
    };

    let mut found = run.review(context, &lacking);
    for deployment in 1..context.deployments.len() {
        let comparison = run.compare(context, deployment)?;
        comparison.proof.clear(context, policy, deployment, findings);
        found.extend(comparison.findings);
    }
    // Scripts name files in ways that a check reads too, such as in a table of chunks.
    let subject = |finding: &Finding| {
        let url = finding.problem.url.as_ref().filter(|_| finding.severity == Severity::Error)?;
        Some((
            finding.rule(),
            finding.problem.deployment(),
            without_query(url),
            finding.fragment.clone(),
        ))
    };
    let is_in_script = |finding: &&Finding| {
        finding.file.id.and_then(|file| site.format(file)) == Some(Format::JavaScript)
    };
    let reported: HashSet<_> = findings.iter().filter(is_in_script).filter_map(subject).collect();
    found.retain(|finding| subject(finding).is_none_or(|it| !reported.contains(&it)));
    found.retain(|finding| finding.file.id.is_some_and(|page| site.is_source(page)));
    let mut found: Vec<_> = found.into_iter().filter_map(|it| policy.filter(it)).collect();
    sort(&mut found);
    Ok(Additions { findings: found, edges, summary: run.summary(), note: run.note() })
}

fn in_site<'a>(
    loads: &'a [(Vec<u8>, Load)],
    site: &'a Site<'_>,
) -> impl Iterator<Item = (FileId, &'a Load)> {
    loads.iter().filter_map(|(path, load)| Some((site.tree.file(path)?, load)))
}

/// Sorts the findings of a browser, and keeps one of those that several visits have made.
fn sort(findings: &mut Vec<Finding>) {
    let key = |it: &Finding| {
        let place = (it.file.clone(), it.line(), it.column(), it.problem.deployment());
        (place, it.rule(), it.link().into_owned(), it.message().to_owned())
    };
    findings.sort_by_cached_key(key);
    findings.dedup_by_key(|finding| key(finding));
}
