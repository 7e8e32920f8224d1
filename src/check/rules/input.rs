//! What a rule is given: one reference, resolved under each deployment.

use url::Url;

use super::base::{Base, BaseKind};
use super::context::Context;
use crate::extract::Purpose;
use crate::resolve::{Form, join, serialize_reference, split_path_end};
use crate::server::Server;

/// A link, less its fragment, where it stands.
#[derive(Clone, Copy)]
pub(in crate::check) struct Reference<'a> {
    /// The text keeps the `#` of a fragment.
    pub text: &'a str,
    pub purpose: Purpose,
    pub base: &'a Base,
}

impl Reference<'_> {
    /// The URL under one deployment.
    pub(super) fn resolve(&self, deployment: usize) -> Result<Url, url::ParseError> {
        join(&self.base.urls[deployment], self.text, self.base.flags.page.encoding)
    }
}

/// The argument of every rule for links.
pub(super) struct Input<'a> {
    pub context: &'a Context<'a>,
    pub text: &'a str,
    pub form: Form,
    pub purpose: Purpose,
    pub base: &'a Base,
    /// There is one URL for each deployment, or none if the reference does not parse.
    pub urls: &'a [Url],
}

impl<'a> Input<'a> {
    pub fn server(&self, deployment: usize) -> &'a Server<'a> {
        self.context.server(deployment)
    }

    /// Whether the link is metadata that is meant to keep naming the old address.
    pub fn stays_behind(&self) -> bool {
        self.context.keeps_metadata && self.purpose.must_be_absolute()
    }

    /// Whether anything follows the link under a deployment. On disk, scripts can request nothing.
    pub fn is_followed(&self, deployment: usize) -> bool {
        let needs_script = self.purpose.is_probable() || self.purpose == Purpose::Version;
        !needs_script || !self.server(deployment).profile().is_disk()
    }

    /// How much of the URL the link or its base spells out.
    pub fn kind(&self) -> BaseKind {
        BaseKind::of(self.form).max(self.base.flags.kind)
    }

    /// Whether the link has no host, and its base spells out one that is not the site's.
    pub fn is_pinned_by_base(&self) -> bool {
        let flags = self.base.flags;
        flags.is_outside && flags.kind == BaseKind::Absolute && !self.form.has_host()
    }

    /// Whether the link would stay in the site but for its base.
    pub fn is_led_out_by_base(&self) -> bool {
        self.base.flags.is_outside && self.form != Form::RootRelative
    }

    /// Whether a link that leaves the site takes the site's host for granted. What a base or an
    /// import map's prefix leads to shows in the links under it.
    pub fn relies_on_host(&self) -> bool {
        !self.form.has_host()
            && !self.is_pinned_by_base()
            && !matches!(self.purpose, Purpose::Base | Purpose::Prefix)
            && self.server(0).address().shares_host(&self.urls[0])
    }

    /// The link with the path of `target`, in `form`, as it would stand under one deployment.
    pub fn rewritten(&self, target: &Url, form: Form, deployment: usize) -> Option<String> {
        let path = serialize_reference(target, form, &self.base.urls[deployment], self.text)?;
        Some(path + split_path_end(self.text).1)
    }

    /// The link with the current origin spelled out, if there is one.
    pub fn absolute(&self) -> Option<String> {
        if !self.urls[0].has_host() {
            return None;
        }
        self.rewritten(&self.urls[0], Form::Absolute, 0)
    }

    /// Whether a path-relative link here resolves otherwise at another URL of its page.
    pub fn has_several_bases(&self) -> bool {
        let flags = self.base.flags;
        flags.page.has_alternate_urls && flags.kind < BaseKind::RootRelative
    }

    /// The form that depends least on the site's base URL and still works here.
    pub fn portable_form(&self) -> Form {
        if self.has_several_bases()
            || matches!(self.purpose, Purpose::RuleTarget | Purpose::Variable)
        {
            Form::RootRelative
        } else {
            Form::PathRelative
        }
    }
}
