//! One thread's reading of documents, each of which it hands to its [`LinkChecker`].

use std::sync::Arc;

use super::imports::{Imports, Load};
use super::links::LinkChecker;
use super::output::Output;
use super::page::{Location, Page};
use super::pending::PendingLink;
use super::shared::Shared;
use crate::check::rules::{AlternateUrl, PageFlags};
use crate::error::Error;
use crate::extract::{Document, Format, PreviousPage, Source, Wanted};
use crate::resolve::Address;
use crate::shortcuts::Shortcut;
use crate::site::scripts::{ImportMap, add_chunk_links};
use crate::tree::{FileId, Reader};

pub(super) struct Worker<'a> {
    shared: &'a Shared<'a>,
    reader: Reader<'a>,
    previous_page: PreviousPage,
    checker: LinkChecker<'a>,
    /// The scripts that the documents since the last call of [`Self::check_first`] load.
    loads: Vec<Load>,
}

impl<'a> Worker<'a> {
    /// `documents` is how many it may check.
    pub fn new(shared: &'a Shared<'a>, documents: usize) -> Self {
        Self {
            shared,
            reader: Reader::new(shared.context.site.tree),
            previous_page: PreviousPage::default(),
            checker: LinkChecker::new(shared, shared.context, documents),
            loads: Vec::new(),
        }
    }

    pub fn finish(mut self) -> Output {
        self.checker.output.loads.extend(self.loads);
        self.checker.output
    }

    /// Checks a document at each of its paths, unless another thread has, and then the pages that
    /// many fragments wait for and the scripts that it loads. Parsing one script can take as long as
    /// checking all pages, so it is not left to the end.
    pub fn check_first(&mut self, file: FileId) {
        let queue = &self.shared.queue;
        let mut next = Some(file);
        while let Some(real) = next {
            if queue.take(real) {
                let paths = [real].into_iter().chain(queue.aliases(real));
                if let Err(error) =
                    self.read(real, paths.map(|path| (path, Location::Own(path))), None)
                {
                    self.checker.output.errors.push(error);
                    queue.aliases(real).for_each(|alias| self.check(alias, Location::Own(alias)));
                }
                self.sort_loads();
                let site = self.shared.context.site;
                if site.format(real) != Some(Format::JavaScript) {
                    site.step();
                }
            }
            next = self.checker.read_next.pop_front();
        }
    }

    /// Which import maps a script is checked under depends on all pages, so those loads wait.
    fn sort_loads(&mut self) {
        for load in self.loads.drain(..).filter(|_| self.shared.follows_scripts()) {
            match load {
                (script, None) if self.shared.queue.is_taken(script) => {}
                (script, None) => self.checker.read_next.push_back(script),
                load => drop(self.checker.output.loads.insert(load)),
            }
        }
    }

    pub fn check(&mut self, file: FileId, location: Location<'_>) {
        let checked = self.read(file, [(file, location)], None);
        self.checker.output.errors.extend(checked.err());
    }

    pub fn check_script(&mut self, (file, import_map): &Load) {
        let checked = self.read(*file, [(*file, Location::Own(*file))], import_map.clone());
        self.checker.output.errors.extend(checked.err());
    }

    /// Looks for what a move makes stale in a script that no link loads. Its links are not checked.
    pub fn search_script(&mut self, file: FileId) {
        let source = match self.reader.read(file) {
            Ok(bytes) => Source::decode(bytes, Format::JavaScript),
            Err(error) => return self.checker.output.errors.push(error),
        };
        let name = self.shared.context.site.tree.name(file);
        let page = page(self.shared, file, &name, &source, Location::Own(file));
        self.checker.check_page(&page, &Document::of_unparsed_script(&source.text));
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
        let places: Option<Vec<_>> =
            links.iter().map(|link| Some((link.place?, link.to))).collect();
        if let (Some(places), Some(format)) = (places, site.format(file))
            && let Ok(bytes) = self.reader.read_unpacked(file)
        {
            Shortcut::PendingSpans.fire();
            let source = Source::decode(bytes, format);
            let name = site.tree.name(file);
            let page = page(self.shared, file, &name, &source, Location::Own(file));
            return self.checker.report_pending(&page, &places);
        }
        self.check(file, Location::Own(file));
    }

    /// Reads `file` once, and checks it as each of `pages`. A script has the `import_map` of the
    /// page that loads it.
    fn read<'l>(
        &mut self,
        file: FileId,
        pages: impl IntoIterator<Item = (FileId, Location<'l>)>,
        import_map: Option<Arc<ImportMap>>,
    ) -> Result<(), Error> {
        let site = self.shared.context.site;
        let Some(format) = site.format(file) else { return Ok(()) };
        let source = &Source::decode(self.reader.read_unpacked(file)?, format);
        let wanted = Wanted {
            scripts: self.shared.searches_scripts(),
            probable: self.shared.context.has_probable_links(),
            ..Wanted::default()
        };
        let mut document = site.extract_after(&mut self.previous_page, file, source, wanted)?;
        let imports = Imports::of(site, file, &mut document, import_map);
        for (path, location) in pages {
            let name = site.tree.name(path);
            let mut page = page(self.shared, path, &name, source, location);
            page.flags.upgrades_insecure_requests = document.upgrades_insecure_requests;
            // The paths of chunks do not depend on where else a page is served.
            if matches!(location, Location::Own(_)) && !page.flags.is_error_page {
                add_chunk_links(&site.server, file, &mut document);
            }
            self.checker.check_page(&page, &document);
            if !imports.problems.is_empty() {
                self.checker.report_problems(&page, &imports.problems);
            }
            let LinkChecker { scripts, output, .. } = &mut self.checker;
            output.edges.extend(imports.files.iter().map(|&to| (path, to)));
            let mapped = imports.files.iter().copied();
            scripts.extend(mapped.filter(|&it| site.format(it) == Some(Format::JavaScript)));
            self.loads.extend(scripts.drain(..).map(|script| (script, imports.map.clone())));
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
