//! The scopes of a document's links, worked out no more often than needed.
//!
//! Most references resolve alike from every page of a directory, so most pages need no URL.

use std::rc::Rc;

use url::Url;

use super::judge::Judge;
use super::scope::{Scope, Traits};
use crate::extract::Link;
use crate::server::Server;
use crate::site::{Bases, Contexts, Key, Memo, Seed};
use crate::tree::FileId;

/// Where a document is checked.
#[derive(Clone, Copy)]
pub(super) enum Standing<'a> {
    /// At this file's own URLs.
    Home(FileId),
    /// At these, one for each deployment.
    At(&'a [Url]),
}

/// For each recent directory, the scope of some page in it.
pub(super) struct Directories {
    seed: Seed,
    recent: Memo<Rc<(Contexts, Scope)>>,
}

impl Default for Directories {
    fn default() -> Self {
        Self { seed: Seed::default(), recent: Memo::with_capacity(56) }
    }
}

impl Directories {
    pub fn scopes<'a>(
        &mut self,
        judge: &'a Judge<'a>,
        standing: Standing<'a>,
        traits: Traits,
    ) -> Scopes<'a> {
        let place = Place { seed: self.seed.clone(), servers: &judge.servers, standing, traits };
        let directory = match standing {
            Standing::At(_) => Rc::new(place.scope()),
            Standing::Home(file) => {
                let homes =
                    judge.servers.iter().map(|server| (server.home_directory(file), traits));
                Rc::clone(
                    self.recent.get_or_insert_with(self.seed.key(homes), || Rc::new(place.scope())),
                )
            }
        };
        Scopes { place, directory, own: None }
    }
}

struct Place<'a> {
    seed: Seed,
    servers: &'a [&'a Server<'a>],
    standing: Standing<'a>,
    traits: Traits,
}

impl Place<'_> {
    fn scope(&self) -> (Contexts, Scope) {
        let urls = match self.standing {
            Standing::Home(file) => self.servers.iter().map(|server| server.url_of(file)).collect(),
            Standing::At(urls) => urls.to_vec(),
        };
        self.with_contexts(Scope { urls, traits: self.traits })
    }

    fn with_contexts(&self, scope: Scope) -> (Contexts, Scope) {
        (Contexts::new(&self.seed, &scope.urls, scope.traits), scope)
    }
}

pub(super) struct Scopes<'a> {
    place: Place<'a>,
    directory: Rc<(Contexts, Scope)>,
    own: Option<Bases<(Contexts, Scope)>>,
}

impl Scopes<'_> {
    /// The key that `link` has if it is alike throughout a directory.
    #[inline(always)]
    pub fn shared_key(&mut self, link: &Link<'_>, links: &[Link<'_>]) -> Key {
        let (contexts, _) =
            if link.base.is_none() { &self.directory } else { self.own(link, links) };
        contexts.shared_key(&link.text, link.purpose)
    }

    /// What `link`, one of `links`, resolves against.
    #[inline(always)]
    pub fn of(&mut self, link: &Link<'_>, links: &[Link<'_>]) -> &(Contexts, Scope) {
        if link.base.is_none() && Contexts::is_alike_in_directory(&link.text) {
            &self.directory
        } else {
            self.own(link, links)
        }
    }

    #[inline(never)]
    fn own(&mut self, link: &Link<'_>, links: &[Link<'_>]) -> &(Contexts, Scope) {
        let place = &self.place;
        let bases = self.own.get_or_insert_with(|| Bases::new(place.scope()));
        bases.of(link, links, |(_, outer), base, _| {
            place.with_contexts(outer.under(base, place.servers))
        })
    }
}
