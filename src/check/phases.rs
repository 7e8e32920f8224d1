//! The phases of a check, each of which adds to what the earlier ones have found.

use hashbrown::HashSet;

use super::analysis::{self, hints, notes, reachability, removed, unrequested};
use super::engine::{Engine, Goal, Output};
use super::model::{Finding, Policy, Report, Summary, sort_and_dedup};
use super::options::CheckOptions;
use super::rules::Context;
use crate::browser_options::BrowserSummary;
use crate::error::Error;
use crate::tree::FileId;

/// A check under way.
pub(super) struct Check<'a> {
    options: &'a CheckOptions,
    context: &'a Context<'a>,
    policy: &'a Policy<'a>,
    engine: Engine<'a>,
    output: Output,
    findings: Vec<Finding>,
    /// No link is written where these stand, so they neither compete with one nor have a source.
    from_browser: Vec<Finding>,
    browser: Option<BrowserSummary>,
    notes: Vec<String>,
    errors: Vec<Error>,
}

impl<'a> Check<'a> {
    /// `errors` are those of opening the site.
    pub fn follow_links(
        options: &'a CheckOptions,
        context: &'a Context<'a>,
        policy: &'a Policy<'a>,
        mut errors: Vec<Error>,
    ) -> Self {
        let mut engine =
            Engine::new(context, Goal::Findings { policy, all_edges: options.orphans });
        let mut output = engine.run();
        errors.append(&mut output.errors);
        let findings = output.take_findings();
        Self {
            options,
            context,
            policy,
            engine,
            output,
            findings,
            from_browser: Vec::new(),
            browser: None,
            notes: Vec::new(),
            errors,
        }
    }

    /// Loads pages in a browser if that is asked for, and otherwise says where it would help.
    #[cfg(feature = "browser")]
    pub fn ask_browser(&mut self) -> Result<(), Error> {
        let Some(options) = &self.options.browser else {
            let pages = self.output.counts.pages;
            self.notes.extend(analysis::offer::offer(self.context.site, pages, &self.findings));
            return Ok(());
        };
        let lacking = |file, fragment: &str| self.engine.page_lacking(file, fragment);
        let seen = analysis::browser::check(
            self.context,
            self.policy,
            options,
            lacking,
            &mut self.findings,
        )?;
        self.output.edges.extend(seen.edges);
        self.notes.extend(seen.note);
        self.from_browser = seen.findings;
        self.browser = Some(seen.summary);
        Ok(())
    }

    /// Adds what takes the whole site, the network or an earlier release to see.
    pub fn analyse(&mut self) -> Result<(), Error> {
        let Self { options, context, policy, engine, output, findings, notes, errors, .. } = self;
        let site = context.site;
        let sorted = findings.len();
        reachability::soften_unloaded_stylesheets(site, policy, &output.edges, findings);
        analysis::scripts::soften_unloaded(site, policy, &output.loaded_scripts, findings);
        if options.orphans {
            let is_redirect_page = |file| engine.is_redirect_page(file);
            findings.extend(reachability::orphans(site, policy, &output.edges, is_redirect_page)?);
        }
        #[cfg(feature = "external")]
        if let Some(external) = &options.external {
            match analysis::external::ask_hosts(site, policy, external, output, notes) {
                Ok(found) => findings.extend(found),
                Err(error) => errors.push(error),
            }
        }
        if findings.len() > sorted {
            sort_and_dedup(findings);
        }
        unrequested::soften(context, policy, &output.linked_error_pages, findings);
        if let Some(previous) = &options.previous {
            let removed = removed::since(previous, site, engine, policy, notes, errors)?;
            findings.splice(..0, removed);
        }
        Ok(())
    }

    /// The findings as they are, and the scripts that pages load. The failures go to `errors`.
    pub fn unexplained(self, errors: &mut Vec<Error>) -> (Vec<Finding>, HashSet<FileId>) {
        errors.extend(self.errors);
        (self.findings, self.output.loaded_scripts)
    }

    /// Adds the hints, source lines and notes that explain the findings.
    pub fn explain(self) -> Result<Report, Error> {
        let Self {
            options,
            context,
            policy,
            output,
            mut findings,
            from_browser,
            browser,
            mut notes,
            mut errors,
            ..
        } = self;
        let site = context.site;
        let moved: Vec<_> = context.servers().skip(1).collect();
        let likely_base_url =
            output.absolute_links.likely_base_url(site.tree, site.address().prefix());
        let hints = hints::hints(site, &mut findings, output.counts, likely_base_url.as_ref());
        if options.external.is_none() && likely_base_url.is_none() {
            notes.extend(notes::unknown_origin(&output.absolute_links));
        }
        #[cfg(feature = "sources")]
        if let Some(dir) = &options.sources {
            analysis::sources::attach(dir, site.tree, &mut findings, &mut errors)?;
        }
        notes.extend(notes::take_excluded_refusals(site, &mut errors));
        if !from_browser.is_empty() {
            findings.extend(from_browser);
            findings.sort_by(|a, b| {
                (&a.file, a.line(), a.column()).cmp(&(&b.file, b.line(), b.column()))
            });
        }
        if options.deny_warnings {
            policy.deny_warnings(&mut findings);
        }
        notes.extend(notes::notes(context, policy));
        let summary = Summary {
            base_url: site.address().to_string(),
            base_url_source: site.address_source,
            likely_base_url: likely_base_url.map(|url| url.to_string()),
            server: site.server.profile().name().to_owned(),
            server_source: site.server_source,
            move_to: moved.iter().map(|server| server.address().to_string()).collect(),
            move_to_server: moved.first().map(|server| server.profile().name().to_owned()),
            pages: output.counts.pages,
            links: output.counts.links,
            unchecked_external: output.counts.external,
            baselined: 0,
            browser,
        };
        let dir = site.tree.root().to_owned();
        Ok(Report {
            dir,
            summary,
            findings,
            hints: hints.texts,
            hints_explain_most: hints.explain_most,
            notes,
            stale_baseline: Vec::new(),
            errors,
        })
    }
}
