//! What a link resolves against, under each deployment.

use encoding_rs::Encoding;
use url::Url;

use super::context::Context;
use crate::extract::Link;
use crate::resolve::Form;
use crate::site::base_url;

/// A base URL now and after each move, with all else about a page that bears on its links.
#[derive(Clone)]
pub(in crate::check) struct Base {
    /// There is one URL for each deployment.
    pub urls: Vec<Url>,
    pub flags: BaseFlags,
}

/// All that rules may know of a page besides its URLs. It is a part of every cache key.
#[derive(Clone, Copy, Eq, Hash, PartialEq)]
pub(in crate::check) struct BaseFlags {
    pub page: PageFlags,
    pub kind: BaseKind,
    /// Whether a `<base>` puts relative links outside the site, as `/docs` does for `/docs/`.
    pub is_outside: bool,
}

#[derive(Clone, Copy, Eq, Hash, PartialEq)]
pub(in crate::check) struct PageFlags {
    pub encoding: &'static Encoding,
    pub is_error_page: bool,
    /// Whether the page is also served in other directories than its own.
    pub has_alternate_urls: bool,
    pub upgrades_insecure_requests: bool,
}

impl PageFlags {
    /// The flags of a page that has nothing unusual about it.
    pub fn new(encoding: &'static Encoding) -> Self {
        Self {
            encoding,
            is_error_page: false,
            has_alternate_urls: false,
            upgrades_insecure_requests: false,
        }
    }
}

/// How much of the base URL a `<base>` fixes, wherever the page is.
#[derive(Clone, Copy, Eq, Hash, Ord, PartialEq, PartialOrd)]
pub(in crate::check) enum BaseKind {
    /// There is no `<base>`.
    Document,
    PathRelative,
    RootRelative,
    Absolute,
}

impl BaseKind {
    pub(super) fn of(form: Form) -> Self {
        match form {
            Form::Absolute | Form::SchemeRelative => Self::Absolute,
            Form::RootRelative => Self::RootRelative,
            Form::PathRelative | Form::QueryOnly | Form::FragmentOnly | Form::Empty => {
                Self::PathRelative
            }
        }
    }
}

impl Base {
    /// The base of a page that has these URLs and no `<base>`.
    pub fn of_page(urls: Vec<Url>, page: PageFlags) -> Self {
        Self { urls, flags: BaseFlags { page, kind: BaseKind::Document, is_outside: false } }
    }

    /// The base that `element` sets, with this one as its fallback.
    ///
    /// A base in the site is taken to follow each move. If it does not, it has its own finding,
    /// which then stands for all the links under it.
    pub fn with_element(&self, element: &Link<'_>, context: &Context<'_>) -> Self {
        let resolve = |fallback| base_url(fallback, &element.text, self.flags.page.encoding);
        let Some(now) = resolve(&self.urls[0]) else { return self.clone() };
        let home = context.server(0).address();
        let kind = BaseKind::of(Form::of(&element.text));
        let urls = context.servers().zip(&self.urls).map(|(server, fallback)| {
            let as_written = resolve(fallback).unwrap_or_else(|| fallback.clone());
            if kind == BaseKind::PathRelative && server.address().contains(&as_written) {
                return as_written;
            }
            home.carry(&now, server.address()).unwrap_or(as_written)
        });
        let flags = BaseFlags {
            page: self.flags.page,
            kind: kind.max(self.flags.kind),
            is_outside: home.path_in_tree(&now).is_none_or(str::is_empty),
        };
        Self { urls: urls.collect(), flags }
    }
}
