//! What a page's import map means for the imports of its scripts.

use std::sync::Arc;

use crate::check::model::{Problem, Rule};
use crate::extract::{Document, IMPORT, Purpose};
use crate::resolve::Address;
use crate::server::Outcome;
use crate::site::scripts::{ImportMap, Mapped};
use crate::site::{Bases, Site, base_url};
use crate::tree::FileId;

/// A script that a page loads, with that page's import map.
pub(super) type Load = (FileId, Option<Arc<ImportMap>>);

/// The imports of a document that are not followed as they are written.
#[derive(Default)]
pub(super) struct Imports {
    /// The map that applies to the document, and so to the scripts that it loads.
    pub map: Option<Arc<ImportMap>>,
    /// The files that the map's prefixes lead to.
    pub files: Vec<FileId>,
    /// Each problem has its offset.
    pub problems: Vec<(u32, Problem)>,
}

impl Imports {
    /// Follows the imports that a map redirects, and opts their links out of the check. A script
    /// has the `inherited` map of the page that loads it.
    pub fn of(
        site: &Site<'_>,
        file: FileId,
        document: &mut Document<'_>,
        inherited: Option<Arc<ImportMap>>,
    ) -> Self {
        let mut imports = Self { map: inherited, ..Self::default() };
        let Document { code, links, .. } = &*document;
        if imports.map.is_none() && code.import_maps.is_empty() && code.bare_imports.is_empty() {
            return imports;
        }
        let encoding = encoding_rs::UTF_8;
        let own_url = site.server.url_of(file);
        let element = links.iter().find(|link| link.purpose == Purpose::Base);
        let base = element.and_then(|it| base_url(&own_url, &it.text, encoding));
        let base = base.unwrap_or_else(|| own_url.clone());
        if !code.import_maps.is_empty() {
            imports.map = Some(Arc::new(ImportMap::parse(&code.import_maps, &base)));
        }
        let map = imports.map.clone().unwrap_or_default();

        for import in &code.bare_imports {
            match map.resolve(&import.specifier, &base) {
                Some(mapped) => imports.follow(site, import.offset, &import.specifier, mapped),
                None if import.is_dynamic => {}
                None => imports.problems.push((import.offset, unmapped(&import.specifier))),
            }
        }
        let mut bases = Bases::new(own_url);
        let mut redirected = Vec::new();
        for (index, link) in (0..).zip(links).filter(|(_, link)| link.holder == IMPORT) {
            if let Some(mapped) = map.resolve(&link.text, bases.url_for(link, links, encoding)) {
                imports.follow(site, link.span.start, &link.text, mapped);
                redirected.push(index);
            }
        }
        document.opt_out(redirected);
        imports
    }

    fn follow(&mut self, site: &Site<'_>, offset: u32, specifier: &str, mapped: Mapped) {
        let Mapped::ByPrefix(url) = mapped else { return };
        if !site.address().contains(&url) {
            return;
        }
        match site.server.answer(&url).outcome {
            Outcome::File(file) => self.files.push(file),
            Outcome::Elsewhere => {}
            _ => {
                let path = Address::show_path(&url);
                let message = format!("the import map leads to {path}, which does not exist");
                let problem = Problem::error(Rule::MissingTarget, message);
                let link = specifier.to_owned();
                self.problems.push((offset, Problem { link, url: Some(url), ..problem }));
            }
        }
    }
}

/// It is only a warning, since a script may add an import map of its own.
fn unmapped(specifier: &str) -> Problem {
    let message = "the page has no import map entry for this name, so browsers refuse the module";
    Problem { link: specifier.to_owned(), ..Problem::warning(Rule::MissingTarget, message) }
}
