//! What the threads of a check share.

use hashbrown::HashSet;

use super::anchors::PageIndex;
use super::queue::WorkQueue;
use super::sources::LinkSources;
use crate::check::model::Policy;
use crate::check::rules::Context;
use crate::server::has_error_page_name;
use crate::site::scripts::PinnedSearch;
use crate::tree::FileId;

/// What a run of the engine is for.
#[derive(Clone, Copy)]
pub(in crate::check) enum Goal<'a> {
    /// It finds what is wrong. With `all_edges` it also notes every link between two files.
    Findings { policy: &'a Policy<'a>, all_edges: bool },
    /// It only follows links, to learn where pages are served.
    AlternateUrls,
    /// It only follows links, to learn which scripts are loaded.
    LoadedScripts,
}

/// The sets change only between rounds.
pub(super) struct Shared<'a> {
    pub context: &'a Context<'a>,
    pub goal: Goal<'a>,
    /// Whether to count where absolute links go, since some may go to the site itself.
    pub counts_absolute_links: bool,
    pub queue: WorkQueue,
    pub index: PageIndex<'a>,
    pub sources: LinkSources,
    /// For each move, what it makes stale in scripts.
    pub searches: Vec<PinnedSearch<'a>>,
    /// The documents that are known to be served in other directories than their own.
    pub with_alternate_urls: HashSet<FileId>,
    /// The pages with names such as `404.html`, whether or not the host sends them.
    pub named_like_error_pages: HashSet<FileId>,
    /// The redirect pages that lead into a loop. They are known after the first round.
    pub looping: HashSet<FileId>,
}

impl<'a> Shared<'a> {
    pub fn new(context: &'a Context<'a>, goal: Goal<'a>) -> Self {
        let (tree, home) = (context.site.tree, &context.site.server);
        let moved = context.servers().skip(1);
        Self {
            context,
            goal,
            counts_absolute_links: context.site.lacks_origin(),
            queue: WorkQueue::new(context.site),
            index: PageIndex::new(context.site),
            sources: LinkSources::new(tree),
            searches: moved.map(|server| PinnedSearch::new(home, server.address())).collect(),
            with_alternate_urls: context
                .servers()
                .flat_map(|it| it.files_sent_at_any_depth())
                .collect(),
            named_like_error_pages: HashSet::from_iter(
                tree.files_where(|file| has_error_page_name(tree.path(file))),
            ),
            looping: HashSet::new(),
        }
    }

    pub fn policy(&self) -> Option<&'a Policy<'a>> {
        match self.goal {
            Goal::Findings { policy, .. } => Some(policy),
            Goal::AlternateUrls | Goal::LoadedScripts => None,
        }
    }

    pub fn follows_scripts(&self) -> bool {
        !matches!(self.goal, Goal::AlternateUrls)
    }

    pub fn searches_scripts(&self) -> bool {
        self.searches.iter().any(PinnedSearch::is_needed)
    }
}
