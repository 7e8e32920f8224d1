//! What a map does to a link besides changing its URL.

use url::Url;

use super::outside::is_mixed_content;
use super::target::Target;
use super::{Decision, Input, LinkRewriter};
use crate::extract::Purpose;
use crate::rewrite::summary::Note;
use crate::tree::FileId;

impl LinkRewriter<'_> {
    /// The URL of a file of the site, now and afterwards. A file under a map is taken to go along
    /// with the links to it, so its own links are written for its new place.
    pub fn urls_of(&self, file: FileId) -> [Url; 2] {
        let now = self.old.url_of(file);
        let afterwards = self.maps.carry(&now).unwrap_or_else(|| self.new.url_of(file));
        [now, afterwards]
    }

    /// Decides for a link whose target or whose page is under a map.
    pub(super) fn decide_mapped(&self, input: &Input<'_>, target: &Target) -> Decision {
        let page =
            if input.flags.is_mapped_page { &input.bases[1] } else { self.new.address().url() };
        let loses_origin =
            self.old.address().shares_host(&target.old_url) && target.url.origin() != page.origin();
        // The script that reads a table joins its entries to a base on the page's own origin.
        if loses_origin && input.purpose == Purpose::Entry && !target.form.has_host() {
            return Note::NeedsSameOrigin.into();
        }
        let mut decision = Decision { loses_origin, ..self.serialize(input, target) };
        let was_secure = target.old_url.scheme() == "https";
        if was_secure && self.new.address().is_secure() && is_mixed_content(input, &target.url) {
            decision.note = Some(Note::MixedContent);
        }
        decision
    }
}
