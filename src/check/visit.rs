//! One thread's reading of documents, each of which it hands to its [`Pass`].

use std::sync::Arc;

use url::Url;

use super::Checker;
use super::assumptions::Assumer;
use super::harvest::Harvest;
use super::pass::{Page, Pass};
use super::scopes::Standing;
use crate::error::Error;
use crate::extract::{Document, Link, Precedent, Source, Wanted};
use crate::resolve::Address;
use crate::site::Site;
use crate::tree::{FileId, Reader};

/// A document to check, and where.
#[derive(Clone, Debug, Eq, Ord, PartialEq, PartialOrd)]
pub(super) struct Visit {
    pub file: FileId,
    /// `None` for the document's own URL.
    pub landing: Option<Box<Landing>>,
}

impl Visit {
    pub fn at_home(file: FileId) -> Self {
        Self { file, landing: None }
    }
}

/// Further URLs of a document, one for each deployment, at which a link opens it.
#[derive(Clone, Debug, Eq, Ord, PartialEq, PartialOrd)]
pub(super) struct Landing {
    pub urls: Vec<Url>,
    pub from: FileId,
}

pub(super) struct Visitor<'a> {
    checker: &'a Checker<'a>,
    site: &'a Site<'a>,
    reader: Reader<'a>,
    precedent: Precedent,
    pass: Pass<'a>,
}

impl<'a> Visitor<'a> {
    pub fn new(checker: &'a Checker<'a>) -> Self {
        let site = checker.judge.site;
        let (reader, pass) = (Reader::new(site.tree), Pass::new(checker, checker.judge));
        Self { checker, site, reader, precedent: Precedent::default(), pass }
    }

    pub fn finish(self) -> Harvest {
        self.pass.finish()
    }

    /// Checks a document and its twins, unless another thread has, and then the pages in demand.
    pub fn visit_first(&mut self, file: FileId) {
        let agenda = &self.checker.agenda;
        let mut next = Some(file);
        while let Some(own) = next {
            if agenda.take(own) {
                let visits = [own].into_iter().chain(agenda.twins(own)).map(Visit::at_home);
                if let Err(error) = self.read(own, visits) {
                    self.pass.harvest.errors.push(error);
                    agenda.twins(own).for_each(|twin| self.visit(Visit::at_home(twin)));
                }
                self.site.step();
            }
            next = self.pass.in_demand.pop_front();
        }
    }

    pub fn visit(&mut self, visit: Visit) {
        let visited = self.read(visit.file, [visit]);
        self.pass.harvest.errors.extend(visited.err());
    }

    /// Checks again the links of one file that assumed wrongly, which are in source order.
    pub fn recheck(&mut self, mistaken: &[Assumer]) {
        let file = mistaken[0].file;
        let places: Option<Vec<_>> = mistaken.iter().map(|assumer| assumer.link).collect();
        let by_place = places.and_then(|places| {
            let source = &Source::decode(self.reader.read(file).ok()?, self.site.format(file)?);
            let links = places.iter().map(|&(span, purpose)| Link::at(&source.text, span, purpose));
            let document =
                &Document { links: links.collect::<Option<_>>()?, ..Document::default() };
            let name = &self.site.tree.name(file);
            let page = Page { file: Some(file), name, source, document, is_source: true };
            self.pass.check(&page, Standing::Home(file));
            Some(())
        });
        if by_place.is_none() {
            self.visit(Visit::at_home(file));
        }
    }

    /// Reads `file` once, for visits to any of its paths.
    fn read(&mut self, file: FileId, visits: impl IntoIterator<Item = Visit>) -> Result<(), Error> {
        let Self { checker, site, reader, precedent, pass } = self;
        let Some(format) = site.format(file) else { return Ok(()) };
        let source = &Source::decode(reader.read(file)?, format);
        let wanted = Wanted { scripts: checker.searches_scripts() };
        let document = site.extract_after(precedent, file, source, wanted)?;
        for Visit { file, landing } in visits {
            let (name, is_source) = (&site.tree.name(file), site.is_source(file));
            let page = Page { file: Some(file), name, source, document: &document, is_source };
            pass.harvest.counts.pages += usize::from(is_source && format.is_page());
            match landing {
                Some(landing) => landing.check(&page, site, pass),
                None => pass.check(&page, Standing::Home(file)),
            }
        }
        precedent.recycle(document);
        Ok(())
    }
}

impl Landing {
    fn check(&self, page: &Page<'_>, site: &Site<'_>, pass: &mut Pass<'_>) {
        let first = pass.harvest.findings.len();
        pass.check(page, Standing::At(&self.urls));
        let from = site.tree.name(self.from);
        for finding in pass.harvest.findings[first..].iter_mut().flatten() {
            let deployment = finding.problem.moved.as_ref().map_or(0, |moved| moved.order);
            let url = Address::show(&self.urls[deployment]);
            Arc::make_mut(&mut finding.problem).message +=
                &format!(" (when {from} opens this page at {url})");
        }
    }
}
