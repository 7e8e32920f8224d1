//! What a link resolves against, under each deployment.

use encoding_rs::Encoding;
use url::Url;

use crate::extract::Link;
use crate::resolve::{Address, Form};
use crate::server::Server;
use crate::site::base_url;

/// A base URL now and after each move, with all else about a page that bears on its links.
#[derive(Clone)]
pub(super) struct Scope {
    /// One for each deployment.
    pub urls: Vec<Url>,
    pub traits: Traits,
}

#[derive(Clone, Copy, Eq, Hash, PartialEq)]
pub(super) struct Traits {
    pub encoding: &'static Encoding,
    pub is_error_page: bool,
    /// Whether a rule sends the page at other URLs than its own.
    pub is_sent_by_rule: bool,
    pub upgrades_insecure_requests: bool,
    pub anchoring: Anchoring,
    /// Whether a `<base>` puts relative links out of the tree, as `/docs` does for `/docs/`.
    pub is_outside: bool,
}

/// How much of the base URL is fixed by a `<base>`, wherever the page is.
#[derive(Clone, Copy, Eq, Hash, Ord, PartialEq, PartialOrd)]
pub(super) enum Anchoring {
    /// There is no `<base>`.
    Page,
    RelativeBase,
    Path,
    Host,
}

impl Anchoring {
    pub fn of(form: Form) -> Self {
        match form {
            Form::Absolute | Form::SchemeRelative => Self::Host,
            Form::RootRelative => Self::Path,
            Form::PathRelative | Form::QueryOnly | Form::FragmentOnly | Form::Empty => {
                Self::RelativeBase
            }
        }
    }
}

impl Scope {
    /// The scope that `base` sets within this one.
    ///
    /// A base in the tree is taken to follow each move. If it does not, it has its own finding,
    /// which then stands for all the links under it.
    pub fn under(&self, base: &Link<'_>, servers: &[&Server<'_>]) -> Self {
        let resolve = |fallback| base_url(fallback, &base.text, self.traits.encoding);
        let Some(now) = resolve(&self.urls[0]) else { return self.clone() };
        let home: &Address = servers[0].address();
        let anchoring = Anchoring::of(Form::of(&base.text));
        let urls = servers.iter().zip(&self.urls).map(|(server, fallback)| {
            let natural = resolve(fallback).unwrap_or_else(|| fallback.clone());
            let follows_page =
                anchoring == Anchoring::RelativeBase && server.address().contains(&natural);
            home.carry(&now, server.address()).filter(|_| !follows_page).unwrap_or(natural)
        });
        let traits = Traits {
            anchoring: anchoring.max(self.traits.anchoring),
            is_outside: home.path_in_tree(&now).is_none_or(str::is_empty),
            ..self.traits
        };
        Self { urls: urls.collect(), traits }
    }
}
