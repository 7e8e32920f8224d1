//! The certain suggestions of a check, as changes to links.

use hashbrown::HashMap;
use url::Url;

use super::edits::Edits;
use super::summary::Note;
use crate::check::{Finding, Report, Rule};
use crate::extract::{Link, Purpose, Source, Wanted};
use crate::resolve::{Form, join, same_but_for_tls, split_path_end};
use crate::server::{Profile, Server};
use crate::site::anchors::LONGEST_CHAIN;
use crate::site::{Bases, Glob, GlobSet, Site};
use crate::tree::{FileId, Reader};

pub(super) struct Fixes<'a> {
    site: &'a Site<'a>,
    /// The fixable findings of each file, by its name, in order.
    by_file: HashMap<&'a str, Vec<&'a Finding>>,
    keep: GlobSet<'a>,
    /// While the site's server is only inferred, a fix must hold on this one too.
    plain: Option<Box<Server<'a>>>,
}

impl<'a> Fixes<'a> {
    pub fn new(site: &'a Site<'a>, report: &'a Report, keep: &'a [Glob]) -> Self {
        let mut by_file = HashMap::<_, Vec<_>>::new();
        for finding in report.findings.iter().filter(|finding| finding.is_fixable()) {
            by_file.entry(finding.file()).or_default().push(finding);
        }
        let plain = site.server_source.evidence().map(|_| {
            Box::new(Server::new(
                site.tree,
                site.address().clone(),
                Profile::default(),
                &mut Vec::new(),
            ))
        });
        Self { site, by_file, keep: GlobSet::new(keep), plain }
    }

    /// Adds the fixes of one document.
    pub fn add_edits(&self, edits: &mut Edits<'_>, file: FileId) {
        if !self.by_file.contains_key(&*self.site.tree.name(file)) {
            return;
        }
        let (source, links) = (edits.source, &edits.document.links);
        let mut bases = Bases::new(self.site.server.url_of(file));
        let mut bases_elsewhere = Bases::new(self.elsewhere(&self.site.server.url_of(file)));
        for (index, link) in links.iter().enumerate() {
            let Some(finding) = self.finding_at(file, link) else { continue };
            let base = bases.url_for(link, links, source.encoding);
            let base_elsewhere = bases_elsewhere.url_for(link, links, source.encoding);
            let resolve = |base| join(base, &link.text, source.encoding).ok();
            let url = resolve(base);
            let needs_base_url = || {
                finding.rule() != Rule::CaseMismatch
                    || url.as_ref().map(|url| self.elsewhere(url)) != resolve(base_elsewhere)
                    || Form::of(&link.text) != Form::PathRelative
            };
            let address = self.site.address();
            let fixed =
                if self.keep.matching_link(&link.text, url.as_ref(), address).next().is_some() {
                    Err(Note::Kept)
                } else if self.site.address_source.evidence().is_some() && needs_base_url() {
                    Err(Note::RestsOnGuess)
                } else {
                    self.proved_fix(finding, link, base, source, file)
                };
            let replaced = split_path_end(&link.text).0.len();
            if let Err(note) = fixed.and_then(|it| edits.change(index, replaced, &it.into())) {
                edits.note_link(link, note);
            }
        }
    }

    fn finding_at(&self, file: FileId, link: &Link<'_>) -> Option<&'a Finding> {
        let findings = self.by_file.get(&*self.site.tree.name(file))?;
        let first = findings.partition_point(|finding| finding.offset() < link.span.start);
        findings.get(first).copied().filter(|finding| finding.offset() == link.span.start)
    }

    /// Where a URL in the site would be under some other base URL. A link that gives the same
    /// answer there needs no base URL.
    fn elsewhere(&self, url: &Url) -> Url {
        let address = self.site.address();
        let other = address.with_prefix("/some/other/prefix/");
        address.carry(url, &other).unwrap_or_else(|| url.clone())
    }

    /// The link's new text, up to the end of its path. It is proved again, since the file may have
    /// changed since the check.
    fn proved_fix(
        &self,
        finding: &Finding,
        link: &Link<'_>,
        base: &Url,
        source: &Source<'_>,
        file: FileId,
    ) -> Result<String, Note> {
        let resolve = |text| join(base, text, source.encoding).map_err(|_| Note::CannotBeKept);
        let suggestion = finding.suggestion().ok_or(Note::CannotBeKept)?;
        let (old, new) = (resolve(&link.text)?, resolve(&suggestion)?);
        if finding.link() != link.text
            || !is_sound(finding.rule(), link.purpose, [&old, &new], &self.site.server)
        {
            return Err(Note::CannotBeKept);
        }
        if let Some(plain) = &self.plain {
            // On another host the page may be an error page, whose links must not become relative.
            let may_be_misplaced = finding.rule() == Rule::PinnedOrigin
                && Form::of(&suggestion) == Form::PathRelative
                && plain.may_be_error_page(self.site.tree.path(file));
            if may_be_misplaced || !is_sound(finding.rule(), link.purpose, [&old, &new], plain) {
                return Err(Note::RestsOnGuess);
            }
        }
        if link.purpose == Purpose::RuleTarget && finding.rule() == Rule::PinnedOrigin {
            return Err(Note::AbsoluteRuleTarget);
        }
        if link.purpose.is_refresh() && old != new && self.refreshes_lead_to(&new, file) {
            return Err(Note::WouldLoop);
        }
        Ok(split_path_end(&suggestion).0.to_owned())
    }

    /// Whether a reader who opens `url` ends up at `page`, once all fixes are made.
    fn refreshes_lead_to(&self, url: &Url, page: FileId) -> bool {
        let mut reader = Reader::new(self.site.tree);
        let first = self.site.server.file_at(url);
        let chain = std::iter::successors(first, |&file| self.refresh_target(&mut reader, file));
        chain.take(LONGEST_CHAIN).any(|file| file == page)
    }

    fn refresh_target(&self, reader: &mut Reader<'_>, file: FileId) -> Option<FileId> {
        let format = self.site.format(file).filter(|format| format.is_page())?;
        let source = Source::decode(reader.read(file).ok()?, format);
        let document = self.site.extract(file, &source, Wanted::default()).ok()?;
        let link = document.refresh_link()?;
        let fixed = self.finding_at(file, link).and_then(Finding::suggestion);
        let mut bases = Bases::new(self.site.server.url_of(file));
        let base = bases.url_for(link, &document.links, source.encoding);
        let url = join(base, fixed.as_deref().unwrap_or(&link.text), source.encoding).ok()?;
        self.site.server.file_at(&url)
    }
}

/// A link that worked must reach what it did, and one that did not must reach a file.
fn is_sound(rule: Rule, purpose: Purpose, [old, new]: [&Url; 2], server: &Server<'_>) -> bool {
    let is_as_before = |file| server.file_at(old).is_none_or(|before| before == file);
    let reaches_file = purpose != Purpose::Base && server.file_at(new).is_some_and(is_as_before);
    reaches_file
        || rule == Rule::PinnedOrigin && same_but_for_tls(&server.address().without_alias(old), new)
}
