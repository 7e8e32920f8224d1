//! Loading a site in a browser before it is rewritten, and again afterwards.

use std::path::PathBuf;

use super::options::{Output, RewriteOptions};
use super::summary::{Note, Remark, RewriteSummary};
use crate::check::BrowserRun;
use crate::error::{Error, OptionsError};
use crate::server::Server;
use crate::site::{Site, SiteOptions};
use crate::tree::Tree;

pub(super) struct Trial {
    run: BrowserRun,
    /// The directory that the rewritten site will be in.
    destination: PathBuf,
    keeps_metadata: bool,
}

impl Trial {
    /// Loads the site as it is, if the options ask for a browser. Nothing has been written by then,
    /// so a browser that is missing leaves nothing half done.
    pub fn begin(
        site: &Site<'_>,
        options: &RewriteOptions,
        output: &Output<'_>,
    ) -> Result<Option<Self>, Error> {
        let Some(browser) = &options.browser else { return Ok(None) };
        let destination = match output {
            Output::Copy(path) => path.to_path_buf(),
            Output::InPlace => site.tree.root().to_owned(),
            Output::Diff(_) => return Err(OptionsError::BrowserWithDiff.into()),
        };
        let run = BrowserRun::before_rewrite(site, browser)?;
        Ok(Some(Self { run, destination, keeps_metadata: options.keep_metadata }))
    }

    /// Loads what has been written, as `new` would serve it, and adds what is worse to `summary`.
    pub fn finish(
        mut self,
        old: &Site<'_>,
        new: &Server<'_>,
        summary: &mut RewriteSummary,
    ) -> Result<(), Error> {
        let mut errors = Vec::new();
        let tree = Tree::walk(&self.destination, &mut errors)?;
        // The rewritten pages no longer state the old base URL.
        let options = SiteOptions { base_url: Some(old.address().clone()), ..old.options.clone() };
        let written = Site::open(&tree, &options, &mut errors)?;
        let server = Server::new(&tree, new.address().clone(), new.profile().clone(), &mut errors);
        if let Some(error) = errors.into_iter().next() {
            return Err(error);
        }
        let comparison = self.run.after_rewrite(&written, &server, self.keeps_metadata)?;
        // The text of such a remark names its framework.
        let is_framework = |remark: &Remark| remark.note == Note::FrameworkBase;
        let evidence = summary.remarks.iter().filter(|it| is_framework(it));
        let builds = comparison.proof.builds(evidence.map(|it| (&*it.link, &*it.file)));
        summary.revise_remarks(|remark| {
            let is_cleared = is_framework(remark) && builds.contains(&remark.link, &remark.file);
            (!is_cleared).then_some(remark.note)
        });
        summary.browser_findings = comparison.into_findings();
        summary.browser = Some(self.run.summary());
        summary.advice.extend(self.run.note());
        Ok(())
    }
}
