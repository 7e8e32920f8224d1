//! Asking the server model about a site that has its redirects, before any is written.

use std::fs;
use std::path::Path;

use tempfile::TempDir;

use crate::error::Error;
use crate::server::Server;
use crate::site::Site;
use crate::tree::{PathKind, Tree, os_path};

/// A temporary copy of the little of a site that decides what some URLs reach: its rules, and an
/// empty file for each page that competes for those URLs.
pub(super) struct Trial<'a> {
    site: &'a Site<'a>,
    directory: TempDir,
}

impl<'a> Trial<'a> {
    /// `paths` are the tree paths that the redirects lead from and to.
    pub fn new<'p>(
        site: &'a Site<'a>,
        paths: impl Iterator<Item = &'p [u8]>,
    ) -> Result<Self, Error> {
        let directory =
            TempDir::new().map_err(|cause| Error::Write { path: std::env::temp_dir(), cause })?;
        let trial = Self { site, directory };
        for path in paths {
            let stem =
                [&b"/index.html"[..], b".html"].iter().find_map(|end| path.strip_suffix(*end));
            let stem = stem.unwrap_or(path);
            for ending in ["", ".html", "/index.html"] {
                trial.mirror(&[stem, ending.as_bytes()].concat())?;
            }
        }
        for rules in site.server.rule_files().iter().filter(|rules| rules.file.is_some()) {
            trial.add(rules.name.as_bytes(), &rules.bytes)?;
        }
        Ok(trial)
    }

    fn mirror(&self, path: &[u8]) -> Result<(), Error> {
        match self.site.tree.get(path) {
            Some(PathKind::File(_)) => self.add(path, b""),
            Some(PathKind::Directory) => {
                let path = os_path(self.directory.path(), path);
                fs::create_dir_all(&path).map_err(|cause| Error::Write { path, cause })
            }
            Some(PathKind::DanglingSymlink) | None => Ok(()),
        }
    }

    pub fn add(&self, path: &[u8], content: &[u8]) -> Result<(), Error> {
        let path = os_path(self.directory.path(), path);
        let written = path.parent().map_or(Ok(()), fs::create_dir_all);
        written
            .and_then(|()| fs::write(&path, content))
            .map_err(|cause| Error::Write { path, cause })
    }

    /// Serves the copy as the site is served. `config` names a file at its top that takes the place
    /// of the host's configuration file.
    pub fn ask<T>(
        &self,
        config: Option<&Path>,
        ask: impl FnOnce(&Server<'_>, &Tree) -> T,
    ) -> Result<T, Error> {
        let mut profile = self.site.server.profile().clone();
        if let Some(name) = config {
            profile = profile.with_config_file(self.directory.path().join(name));
        }
        let tree = Tree::walk(self.directory.path(), &mut Vec::new())?;
        // A file that the host refuses leads to no answer that passes.
        let mut faults = Vec::new();
        let server = Server::new(&tree, self.site.address().clone(), profile, &mut faults);
        Ok(ask(&server, &tree))
    }
}
