//! What rules may know that is the same for every link.

use super::suggest::Suggester;
use crate::check::model::Move;
use crate::extract::Format;
use crate::server::Server;
use crate::site::{MountedBuild, Site};
use crate::tree::FileId;

#[derive(Clone)]
pub(in crate::check) struct Context<'a> {
    pub site: &'a Site<'a>,
    /// The current deployment comes first, and then one for each move.
    pub deployments: Vec<Deployment<'a>>,
    pub suggester: &'a Suggester<'a>,
    pub mounts: &'a [MountedBuild<'a>],
    /// Whether metadata that must be absolute is meant to stay behind in a move.
    pub keeps_metadata: bool,
    /// Whether the hosts of external links will be asked about them.
    pub checks_external: bool,
}

/// The site at one base URL, on one kind of server.
#[derive(Clone)]
pub(in crate::check) struct Deployment<'a> {
    pub server: &'a Server<'a>,
    /// The move that leads to it, or `None` for the current one.
    pub moved: Option<Move>,
}

impl<'a> Context<'a> {
    /// The context of a site that is served by the first of `servers`, and moves to each other one.
    pub fn new(
        site: &'a Site<'a>,
        servers: impl IntoIterator<Item = &'a Server<'a>>,
        suggester: &'a Suggester<'a>,
    ) -> Self {
        let deployments = servers.into_iter().enumerate().map(|(order, server)| {
            let moved =
                (order > 0).then(|| Move { order, to: server.address().to_string().into() });
            Deployment { server, moved }
        });
        let deployments = deployments.collect();
        Self {
            site,
            deployments,
            suggester,
            mounts: &[],
            keeps_metadata: false,
            checks_external: false,
        }
    }

    pub fn server(&self, deployment: usize) -> &'a Server<'a> {
        self.deployments[deployment].server
    }

    pub fn servers(&self) -> impl Iterator<Item = &'a Server<'a>> + Clone {
        self.deployments.iter().map(|deployment| deployment.server)
    }

    /// Probable links matter only to a move, so a plain check does not look for them.
    pub fn has_probable_links(&self) -> bool {
        self.deployments.len() > 1
    }

    pub(super) fn is_page(&self, file: FileId) -> bool {
        self.site.format(file).is_some_and(Format::is_page)
    }
}
