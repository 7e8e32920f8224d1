//! Names a `<base>` as the cause of the broken links that would work without it.

use std::sync::Arc;

use hashbrown::HashSet;

use super::base::Base;
use super::context::Context;
use super::input::Reference;
use crate::check::model::{Problem, Rule};
use crate::extract::{Document, Link};
use crate::resolve::{Form, split_fragment};
use crate::site::fragment::anchor_name;

/// A page as it would be with no `<base>`.
pub(in crate::check) struct WithoutBase<'d> {
    base: Base,
    anchors: HashSet<&'d str>,
}

impl<'d> WithoutBase<'d> {
    /// `base` has the page's own URLs.
    pub fn new(base: Base, document: &'d Document<'_>) -> Self {
        Self { base, anchors: document.anchors.iter().map(|anchor| &**anchor).collect() }
    }

    /// Adds to the problem of a link that `element`, its base, is the cause, if it is.
    pub fn blame(
        &self,
        context: &Context<'_>,
        problem: &mut Arc<Problem>,
        link: &Link<'_>,
        element: &Link<'_>,
    ) {
        // An error page needs its base, since it is sent at any URL.
        let is_optional =
            element.holder.element == Some("base") && !self.base.flags.page.is_error_page;
        if !is_optional || !self.would_work(context, problem, link) {
            return;
        }
        let base = format!("<base href=\"{}\">", element.text);
        let problem = Arc::make_mut(problem);
        problem.message += &format!("; the link would work without the page's {base}");
        problem.share_cause(format!("the page's {base} breaks links that would work without it"));
    }

    fn would_work(&self, context: &Context<'_>, problem: &Problem, link: &Link<'_>) -> bool {
        let (text, fragment) = split_fragment(&link.text);
        match (problem.rule, Form::of(text)) {
            _ if problem.moved.is_some() => false,
            (Rule::MissingTarget | Rule::MissingAnchor, form) if form.is_same_document() => {
                fragment.is_empty() || self.anchors.contains(&*anchor_name(fragment))
            }
            (Rule::MissingTarget, Form::PathRelative | Form::QueryOnly) => {
                let url = Reference { text, purpose: link.purpose, base: &self.base }.resolve(0);
                url.is_ok_and(|url| context.server(0).file_at(&url).is_some())
            }
            _ => false,
        }
    }
}
