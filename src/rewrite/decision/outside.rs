//! What a move does to a link that leaves the site, even though the link keeps its URL.

use url::Url;

use super::{Decision, Input, LinkRewriter};
use crate::extract::{Purpose, Role};
use crate::resolve::{is_loopback, join};
use crate::rewrite::summary::Note;
use crate::server::{Outcome, expects_page};

impl LinkRewriter<'_> {
    /// Completes the decision for a link that leaves the site. Its `target` is given if it is not
    /// simply what the old text resolves to afterwards.
    pub(super) fn with_effects_of_move(
        &self,
        input: &Input<'_>,
        target: Option<&Url>,
        mut decision: Decision,
    ) -> Decision {
        let (from, to) = (self.old.address(), self.new.address());
        if from == to {
            return decision;
        }
        let resolve = |base| join(base, input.written, input.flags.encoding).ok();
        let old_url = resolve(&input.bases[0]);
        let new_url = target.cloned().or_else(|| resolve(&input.bases[1]));
        let (Some(old_url), Some(new_url)) = (old_url, new_url) else { return decision };
        decision.loses_origin =
            old_url.origin() == from.url().origin() && new_url.origin() != to.url().origin();
        if self.breaks_in_new_site(input, &new_url) {
            decision.note = Some(Note::CoveredByNewAddress);
        } else if self.becomes_mixed_content(input, &new_url) {
            decision.note = Some(Note::MixedContent);
        }
        decision
    }

    /// Whether the site answers for `url` at its new address, and has nothing useful to give.
    fn breaks_in_new_site(&self, input: &Input<'_>, url: &Url) -> bool {
        if self.standalone.is_some()
            || !input.purpose.needs_file()
            || !self.new.address().contains(url)
        {
            return false;
        }
        match self.new.answer(url).outcome {
            Outcome::Missing(_) | Outcome::Loop => true,
            Outcome::Fallback(_) => !expects_page(input.purpose, url),
            // A page that redirected to the new address would now redirect to itself.
            Outcome::File(file) => {
                input.purpose.is_refresh() && self.new.file_at(&input.bases[1]) == Some(file)
            }
            // The new server has the old text of the rules, in which a catch-all's target may lie
            // outside the site. That target is carried along, so the old server is asked instead.
            Outcome::Elsewhere => {
                let at_old_address = self.new.address().carry(url, self.old.address());
                let outcome = at_old_address.map(|url| self.old.answer(&url).outcome);
                matches!(outcome, Some(Outcome::Fallback(_))) && !expects_page(input.purpose, url)
            }
        }
    }

    /// Whether browsers block `url` once its page is served over `https:`.
    fn becomes_mixed_content(&self, input: &Input<'_>, url: &Url) -> bool {
        self.new.address().is_secure()
            && !self.old.address().is_secure()
            && is_mixed_content(input, url)
    }
}

/// Whether browsers block `url` in a page that is served over `https:`.
pub(super) fn is_mixed_content(input: &Input<'_>, url: &Url) -> bool {
    let is_upgraded = input.flags.upgrades_insecure_requests
        || matches!(input.purpose, Purpose::Media | Purpose::Variable) && url.domain().is_some();
    url.scheme() == "http"
        && input.purpose.role() == Role::Resource
        && !is_upgraded
        && !is_loopback(url)
}
