//! The certain suggestions of a check, as changes to links.

use hashbrown::HashMap;
use url::Url;

use super::draft::Draft;
use super::summary::Note;
use crate::check::{Finding, Report, Rule};
use crate::extract::Purpose;
use crate::resolve::{join, same_but_for_tls, split_path_end};
use crate::server::{Outcome, Server};
use crate::site::Bases;

/// The fixable findings of each file, by its name, in order.
pub(super) struct Fixes<'a>(HashMap<&'a str, Vec<&'a Finding>>);

impl<'a> Fixes<'a> {
    pub fn of(report: &'a Report) -> Self {
        let mut by_file = HashMap::<_, Vec<_>>::new();
        for finding in report.findings.iter().filter(|finding| finding.is_fixable()) {
            by_file.entry(finding.file()).or_default().push(finding);
        }
        Self(by_file)
    }

    /// Drafts the fixes of the document `name`, which is at `url`. Each is proved first, since the
    /// file may have changed since the check.
    pub fn draft(&self, draft: &mut Draft<'_>, name: &str, url: Url, server: &Server<'_>) {
        let Some(findings) = self.0.get(name) else { return };
        let (links, encoding) = (&draft.document.links, draft.source.encoding);
        let mut bases = Bases::new(url);
        for (index, link) in links.iter().enumerate() {
            let first = findings.partition_point(|finding| finding.offset() < link.span.start);
            let Some(finding) =
                findings.get(first).filter(|finding| finding.offset() == link.span.start)
            else {
                continue;
            };
            let suggestion = finding.suggestion().unwrap_or_default();
            let base = bases.url_for(link, links, encoding);
            let is_proved =
                match (join(base, &link.text, encoding), join(base, &suggestion, encoding)) {
                    (Ok(old), Ok(new)) if finding.link() == link.text => {
                        is_sound(finding.rule(), link.purpose, [&old, &new], server)
                    }
                    _ => false,
                };
            if !(is_proved
                && draft.change(
                    index,
                    split_path_end(&link.text).0.len(),
                    &split_path_end(&suggestion).0.into(),
                ))
            {
                draft.note_link(link, Note::CannotBeKept);
            }
        }
    }
}

/// A link that worked must reach what it did, and one that did not must reach a file.
fn is_sound(rule: Rule, purpose: Purpose, [old, new]: [&Url; 2], server: &Server<'_>) -> bool {
    let file = |url| match server.address().contains(url).then(|| server.answer(url).outcome)? {
        Outcome::File(file) => Some(file),
        _ => None,
    };
    let reaches_file = purpose != Purpose::Base
        && file(new).is_some()
        && file(old).is_none_or(|old| Some(old) == file(new));
    reaches_file || rule == Rule::PinnedOrigin && same_but_for_tls(old, new)
}
