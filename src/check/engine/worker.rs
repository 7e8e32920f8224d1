//! One thread's reading of documents, each of which it hands to its [`LinkChecker`].

use std::sync::Arc;

use super::links::LinkChecker;
use super::output::Output;
use super::page::{Location, Page};
use super::pending::PendingLink;
use super::shared::Shared;
use crate::check::rules::{AlternateUrl, PageFlags};
use crate::error::Error;
use crate::extract::{PreviousPage, Source, Wanted};
use crate::resolve::Address;
use crate::shortcuts::Shortcut;
use crate::tree::{FileId, Reader};

pub(super) struct Worker<'a> {
    shared: &'a Shared<'a>,
    reader: Reader<'a>,
    previous_page: PreviousPage,
    checker: LinkChecker<'a>,
}

impl<'a> Worker<'a> {
    pub fn new(shared: &'a Shared<'a>) -> Self {
        Self {
            shared,
            reader: Reader::new(shared.context.site.tree),
            previous_page: PreviousPage::default(),
            checker: LinkChecker::new(shared, shared.context),
        }
    }

    pub fn finish(self) -> Output {
        self.checker.output
    }

    /// Checks a document at each of its paths, unless another thread has, and then the pages that
    /// many fragments wait for.
    pub fn check_first(&mut self, file: FileId) {
        let queue = &self.shared.queue;
        let mut next = Some(file);
        while let Some(real) = next {
            if queue.take(real) {
                let paths = [real].into_iter().chain(queue.aliases(real));
                if let Err(error) = self.read(real, paths.map(|path| (path, Location::Own(path)))) {
                    self.checker.output.errors.push(error);
                    queue.aliases(real).for_each(|alias| self.check(alias, Location::Own(alias)));
                }
                self.shared.context.site.step();
            }
            next = self.checker.read_next.pop_front();
        }
    }

    pub fn check(&mut self, file: FileId, location: Location<'_>) {
        let checked = self.read(file, [(file, location)]);
        self.checker.output.errors.extend(checked.err());
    }

    /// Checks a document at an alternate URL, which a link in `from` leads to.
    pub fn check_alternate(&mut self, alternate: &AlternateUrl, from: FileId) {
        let first = self.checker.output.findings.len();
        self.check(alternate.file, Location::At(&alternate.urls));
        let from = self.shared.context.site.tree.name(from);
        for finding in self.checker.output.findings[first..].iter_mut().flatten() {
            let url = Address::show(&alternate.urls[finding.problem.deployment()]);
            Arc::make_mut(&mut finding.problem).message +=
                &format!(" (when {from} opens this page at {url})");
        }
    }

    /// Reports the links of one file whose pending fragments are missing.
    pub fn report_pending(&mut self, links: &[PendingLink]) {
        let site = self.shared.context.site;
        let file = links[0].from;
        let spans: Option<Vec<_>> = links.iter().map(|link| Some((link.span?, link.to))).collect();
        if let (Some(spans), Some(format)) = (spans, site.format(file))
            && let Ok(bytes) = self.reader.read_unpacked(file)
        {
            Shortcut::PendingSpans.fire();
            let source = Source::decode(bytes, format);
            let name = site.tree.name(file);
            let page = page(self.shared, file, &name, &source, Location::Own(file));
            return self.checker.report_pending(&page, &spans);
        }
        self.check(file, Location::Own(file));
    }

    /// Reads `file` once, and checks it as each of `pages`.
    fn read<'l>(
        &mut self,
        file: FileId,
        pages: impl IntoIterator<Item = (FileId, Location<'l>)>,
    ) -> Result<(), Error> {
        let site = self.shared.context.site;
        let Some(format) = site.format(file) else { return Ok(()) };
        let source = &Source::decode(self.reader.read_unpacked(file)?, format);
        let wanted = Wanted {
            scripts: self.shared.searches_scripts(),
            probable: self.shared.context.has_probable_links(),
            ..Wanted::default()
        };
        let document = site.extract_after(&mut self.previous_page, file, source, wanted)?;
        for (path, location) in pages {
            let name = site.tree.name(path);
            let mut page = page(self.shared, path, &name, source, location);
            page.flags.upgrades_insecure_requests = document.upgrades_insecure_requests;
            self.checker.check_page(&page, &document);
        }
        Ok(())
    }
}

fn page<'p>(
    shared: &Shared<'_>,
    file: FileId,
    name: &'p str,
    source: &'p Source<'p>,
    location: Location<'p>,
) -> Page<'p> {
    let context = shared.context;
    let flags = PageFlags {
        is_error_page: context.server(0).is_error_page(file),
        has_alternate_urls: shared.with_alternate_urls.contains(&file),
        ..PageFlags::new(source.encoding)
    };
    let is_checked = context.site.is_source(file);
    Page { file: Some(file), name, source, location, flags, is_checked }
}
