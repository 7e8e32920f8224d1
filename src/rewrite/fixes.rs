//! The certain suggestions of a check, as changes to links.

use hashbrown::{HashMap, HashSet};
use url::Url;

use super::draft::Draft;
use super::summary::Note;
use crate::check::{Finding, Report, Rule};
use crate::extract::Purpose;
use crate::resolve::{Form, join, same_but_for_tls, spell, split_path_end};
use crate::server::Server;
use crate::site::{Bases, Site};
use crate::tree::FileId;

pub(super) struct Fixes<'a> {
    /// The fixable findings of each file, by its name, in order.
    by_file: HashMap<&'a str, Vec<&'a Finding>>,
    /// The documents in which no link may become path-relative.
    with_further_urls: HashSet<FileId>,
}

impl<'a> Fixes<'a> {
    pub fn of(report: &'a Report, with_further_urls: HashSet<FileId>) -> Self {
        let mut by_file = HashMap::<_, Vec<_>>::new();
        for finding in report.findings.iter().filter(|finding| finding.is_fixable()) {
            by_file.entry(finding.file()).or_default().push(finding);
        }
        Self { by_file, with_further_urls }
    }

    /// Drafts the fixes of one document. Each is proved first, since the file may have changed
    /// since the check.
    pub fn draft(&self, draft: &mut Draft<'_>, site: &Site<'_>, file: FileId) {
        let Some(findings) = self.by_file.get(&*site.tree.name(file)) else { return };
        let (links, encoding) = (&draft.document.links, draft.source.encoding);
        let mut bases = Bases::new(site.server.url_of(file));
        for (index, link) in links.iter().enumerate() {
            let first = findings.partition_point(|finding| finding.offset() < link.span.start);
            let Some(finding) = findings.get(first).filter(|it| it.offset() == link.span.start)
            else {
                continue;
            };
            let base = bases.url_for(link, links, encoding);
            let proved = finding.suggestion().filter(|_| finding.link() == link.text).and_then(
                |suggestion| {
                    let [old, new] =
                        [&link.text, &suggestion].map(|text| join(base, text, encoding).ok());
                    let new = new.filter(|new| {
                        old.is_some_and(|old| {
                            is_sound(finding.rule(), link.purpose, [&old, new], &site.server)
                        })
                    })?;
                    match Form::of(&link.text).spells_host()
                        && self.with_further_urls.contains(&file)
                    {
                        true => spell(&new, Form::RootRelative, base, &link.text),
                        false => Some(split_path_end(&suggestion).0.to_owned()),
                    }
                },
            );
            let replaced = split_path_end(&link.text).0.len();
            let start = proved.ok_or(Note::CannotBeKept);
            if let Err(note) = start.and_then(|it| draft.change(index, replaced, &it.into())) {
                draft.note_link(link, note);
            }
        }
    }
}

/// A link that worked must reach what it did, and one that did not must reach a file.
fn is_sound(rule: Rule, purpose: Purpose, [old, new]: [&Url; 2], server: &Server<'_>) -> bool {
    let is_as_before = |file| server.file_at(old).is_none_or(|before| before == file);
    let reaches_file = purpose != Purpose::Base && server.file_at(new).is_some_and(is_as_before);
    reaches_file || rule == Rule::PinnedOrigin && same_but_for_tls(old, new)
}
