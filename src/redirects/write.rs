//! Adding the redirects to the site.

use std::io::Write;
use std::path::PathBuf;

use super::plan::{Output, Redirects};
use crate::error::{Error, OptionsError};
use crate::files::{create_file, replace_unchanged};

impl Redirects {
    /// Adds the rules to the host's file, or the redirect pages to the site. No page and no rule
    /// that exists is changed. Returns the paths that were written.
    ///
    /// # Errors
    ///
    /// If a file cannot be written or has changed meanwhile, if the server's rules are no part of
    /// the site, or if the deployment is only inferred.
    pub fn write(&self) -> Result<Vec<PathBuf>, Error> {
        if let Some(guess) = &self.guess {
            return Err(Error::Guess(guess.clone()));
        }
        match &self.output {
            Output::Elsewhere => Err(OptionsError::NoRuleFile.into()),
            _ if self.moved.is_empty() => Ok(Vec::new()),
            Output::RuleFile { path, version: None, content } => {
                create_file(path, content.as_bytes()).map(|()| vec![path.clone()])
            }
            Output::RuleFile { path, version, content } => {
                replace_unchanged(path, version.as_ref(), |out| out.write_all(content.as_bytes()))?;
                Ok(vec![path.clone()])
            }
            Output::Pages(pages) => pages
                .iter()
                .map(|(path, page)| create_file(path, page.as_bytes()).map(|()| path.clone()))
                .collect(),
        }
    }
}
