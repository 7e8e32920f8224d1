//! What a built site publishes: its pages, the anchors that matter, and the downloads that it offers.

use std::borrow::Cow;

use hashbrown::{HashMap, HashSet};
use url::Url;

use super::published::{Anchor, Published};
use crate::error::Error;
use crate::extract::{Document, Format, Link, Outline, PreviousPage, Purpose, Source, Wanted};
use crate::position::Locator;
use crate::resolve::{join, split_fragment};
use crate::server::Outcome;
use crate::site::fragment::anchor_name;
use crate::site::{
    BaseKeys, Bases, BoundedCache, CacheKey, DirectMappedCache, Site, base_url, in_runs,
};
use crate::tree::{FileId, Reader};

/// Given a page's URL from the top of the site, drops those of its anchors that are of no interest.
pub(crate) type AnchorFilter<'a> = &'a (dyn Fn(&str, &mut Vec<&str>) + Sync);

/// Lists what `site` publishes, in the order of its files. Titles are read only with no `filter`.
pub(super) fn published(
    site: &Site<'_>,
    filter: Option<AnchorFilter<'_>>,
    errors: &mut Vec<Error>,
) -> Vec<Published> {
    let is_read = |&(file, format): &(FileId, Format)| {
        (format.is_page() || format == Format::Xml) && site.server.publishes(file)
    };
    let documents: Vec<_> = site.documents().filter(is_read).collect();
    site.begin("listing URLs", documents.len());
    let parts = in_runs(&documents, |run| {
        let mut worker = Worker::new(site, filter);
        let mut reader = Reader::new(site.tree);
        for &(file, format) in run {
            let read = reader.read(file).and_then(|bytes| worker.read(file, bytes, format));
            if let Err(error) = read
                && !site.is_excluded(file)
            {
                worker.found.errors.push(error);
            }
            site.step();
        }
        worker.found
    });
    let mut pages = HashMap::new();
    let mut spellings = HashMap::<FileId, Vec<Spelling>>::new();
    let mut linked_anchors = Vec::new();
    for found in parts {
        errors.extend(found.errors);
        pages.extend(found.pages);
        linked_anchors.push(found.linked_anchors);
        for (file, spelling) in found.spellings {
            spellings.entry(file).or_default().push(spelling);
        }
    }
    let is_linked = |file, name: &str| {
        let key = anchor_key(file, name);
        linked_anchors.iter().any(|of_thread| of_thread.contains(&key))
    };
    let of_file = |file: FileId| {
        let spellings = spellings.remove(&file).unwrap_or_default();
        let is_download = || spellings.iter().any(|spelling| spelling.is_hyperlink);
        let page = pages.remove(&file).or_else(|| is_download().then(Page::default))?;
        if !site.is_source(file) || site.server.is_error_page(file) {
            return None;
        }
        let anchors = (page.anchors.into_iter())
            .filter(|(anchor, matters)| *matters || is_linked(file, &anchor.name));
        let url = Published::from_top(site.address(), &site.server.url_of(file))?.to_owned();
        Some(Published {
            linked_as: linked_as(&url, spellings),
            url,
            file: site.tree.name(file).into_owned(),
            title: page.title,
            anchors: anchors.map(|(anchor, _)| anchor).collect(),
            id: Some(file),
            position: None,
        })
    };
    let mut published: Vec<_> = site.tree.files().filter_map(of_file).collect();
    let redirects = working_redirects(site, &published);
    published.extend(redirects);
    published
}

/// The URLs that only a redirect rule answers. Their readers came from a release before this one.
fn working_redirects(site: &Site<'_>, files: &[Published]) -> Vec<Published> {
    let rule_files = site.server.rule_files();
    let Some(rules) = rule_files
        .iter()
        .find(|rules| rules.file.is_some())
        .filter(|rules| !site.is_excluded_path(&rules.name))
    else {
        return Vec::new();
    };
    let known = files.iter().flat_map(|file| file.urls().chain([file.url.as_str()]));
    let mut known: HashSet<_> = known.map(|url| url.trim_end_matches('/').to_owned()).collect();
    let working = site.server.redirected_urls().filter_map(|url| {
        let answer = site.server.answer(&url);
        let url = Published::from_top(site.address(), &url)?.to_owned();
        let works = matches!(answer.outcome, Outcome::File(_) | Outcome::Elsewhere);
        let is_new = works && known.insert(url.trim_end_matches('/').to_owned());
        is_new.then(|| Published { url, file: rules.name.clone(), ..Published::default() })
    });
    working.collect()
}

fn linked_as(url: &str, spellings: Vec<Spelling>) -> Vec<String> {
    let is_only_behind_redirects = spellings.iter().all(|spelling| spelling.is_redirected);
    let mut urls: Vec<_> = spellings.into_iter().map(|spelling| spelling.url).collect();
    if is_only_behind_redirects {
        urls.push(url.to_owned());
    }
    urls.sort_unstable();
    urls.dedup();
    if urls == [url] { Vec::new() } else { urls }
}

fn anchor_key(file: FileId, fragment: &str) -> CacheKey {
    CacheKey::of([(file.index(), anchor_name(fragment))])
}

#[derive(Default)]
struct Page {
    title: String,
    /// Each anchor, and whether it matters even if no other page links to it.
    anchors: Vec<(Anchor, bool)>,
}

/// A URL at which a link reaches a file.
struct Spelling {
    url: String,
    is_redirected: bool,
    is_hyperlink: bool,
}

/// What one thread finds.
#[derive(Default)]
struct Found {
    pages: Vec<(FileId, Page)>,
    spellings: Vec<(FileId, Spelling)>,
    linked_anchors: HashSet<CacheKey>,
    errors: Vec<Error>,
}

struct Worker<'a> {
    site: &'a Site<'a>,
    filter: Option<AnchorFilter<'a>>,
    previous_page: PreviousPage,
    /// The links that have been noted. Menus repeat most of them.
    noted: DirectMappedCache<()>,
    targets: BoundedCache<Option<FileId>>,
    buffer: Vec<u8>,
    found: Found,
}

impl<'a> Worker<'a> {
    fn new(site: &'a Site<'a>, filter: Option<AnchorFilter<'a>>) -> Self {
        Self {
            site,
            filter,
            previous_page: PreviousPage::default(),
            noted: DirectMappedCache::with_capacity(1 << 16),
            targets: BoundedCache::with_capacity(1 << 17),
            buffer: Vec::new(),
            found: Found::default(),
        }
    }

    fn read(&mut self, file: FileId, bytes: &[u8], format: Format) -> Result<(), Error> {
        let site = self.site;
        let source = Source::decode(bytes, format);
        let document =
            site.extract_after(&mut self.previous_page, file, &source, Wanted::default())?;
        let url = site.server.url_of(file);
        if format.is_page() {
            let from_top = Published::from_top(site.address(), &url).unwrap_or_default();
            let page = self.page(from_top, &source.text, &document);
            self.found.pages.push((file, page));
        }
        self.note_links(url, &source, &document);
        Ok(())
    }

    fn page(&self, url: &str, text: &str, document: &Document<'_>) -> Page {
        let anchors = document.anchors.iter().chain(&document.scripted_anchors);
        let mut names: Vec<&str> = anchors.map(|anchor| &**anchor).collect();
        if let Some(filter) = self.filter {
            filter(url, &mut names);
            if names.is_empty() {
                return Page::default();
            }
        }
        let outline = Outline::of(text);
        // Lines of code, footnotes and tabs link to their own numbered anchors, which nobody keeps.
        let linked_here = (document.links.iter())
            .filter(|link| link.purpose == Purpose::Hyperlink)
            .filter_map(|link| link.text.strip_prefix('#'))
            .filter(|fragment| !fragment.ends_with(|last: char| last.is_ascii_digit()))
            .map(anchor_name);
        let headings = outline.heading_anchors.iter().map(|name| Cow::from(&**name));
        let important: HashSet<_> = linked_here.chain(headings).collect();
        let mut seen = HashSet::new();
        names.retain(|name| !name.is_empty() && seen.insert(*name));
        let mut locator = Locator::new(text);
        let mut last_offset = 0;
        let anchors = names.into_iter().map(|name| {
            // An anchor with an escape in it is no part of the text, and so has no known place.
            let offset = (name.as_ptr().addr().checked_sub(text.as_ptr().addr()))
                .filter(|offset| (last_offset..text.len()).contains(offset));
            last_offset = offset.unwrap_or(last_offset);
            let position = offset.map(|offset| locator.locate(offset));
            (Anchor { name: name.to_owned(), position }, important.contains(name))
        });
        let title = if self.filter.is_none() { outline.title() } else { String::new() };
        Page { title, anchors: anchors.collect() }
    }

    fn note_links(&mut self, url: Url, source: &Source<'_>, document: &Document<'_>) {
        let keyed = |url: Url| (BaseKeys::new(std::slice::from_ref(&url), source.encoding), url);
        let mut bases = Bases::new(keyed(url));
        for link in &document.links {
            let gives_out_url = matches!(
                link.purpose,
                Purpose::Hyperlink | Purpose::Canonical | Purpose::SitemapEntry
            );
            if !gives_out_url || link.base.is_none() && link.text.starts_with('#') {
                continue;
            }
            let (keys, base) = bases.of(link, &document.links, |(_, fallback), element, _| {
                let url = base_url(fallback, &element.text, source.encoding);
                keyed(url.unwrap_or_else(|| fallback.clone()))
            });
            let key = keys.written_key(&link.text, link.purpose);
            if std::mem::replace(&mut self.noted.slot(key).0, key) == key {
                continue;
            }
            let (reference, fragment) = split_fragment(&link.text);
            let reference = reference.strip_suffix('#').unwrap_or(reference);
            let key = keys.path_key(
                reference,
                link.purpose,
                std::slice::from_ref(base),
                &mut self.buffer,
            );
            let target = self.targets.get(key).copied().unwrap_or_else(|| {
                let url = join(base, reference, source.encoding).ok();
                let target = url.and_then(|url| self.note_target(url, link));
                self.targets.insert(key, target);
                target
            });
            if let Some(file) = target
                && !fragment.is_empty()
            {
                self.found.linked_anchors.insert(anchor_key(file, fragment));
            }
        }
    }

    fn note_target(&mut self, mut url: Url, link: &Link<'_>) -> Option<FileId> {
        url.set_query(None);
        let from_top = Published::from_top(self.site.address(), &url)?;
        let answer = self.site.server.answer(&url);
        let Outcome::File(file) = answer.outcome else { return None };
        let spelling = Spelling {
            url: from_top.to_owned(),
            is_redirected: answer.redirected_to.is_some(),
            is_hyperlink: link.purpose == Purpose::Hyperlink,
        };
        self.found.spellings.push((file, spelling));
        Some(file)
    }
}
