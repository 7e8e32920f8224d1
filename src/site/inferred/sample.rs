//! Reading the few files that a site's base URL is inferred from.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use bstr::ByteSlice;
use rayon::prelude::*;

use super::paths::file_for;
use super::source::AddressSource;
use crate::extract::{Format, Link, Purpose, Role, Source, Wanted, extract};
use crate::resolve::{Form, split_path_end};
use crate::server::Profile;
use crate::tree::{FileId, Tree, split_path};

const SAMPLE_SIZE: usize = 16;
/// So much of a file is read.
const SAMPLED_BYTES: u64 = 64 << 10;
/// This much more gets past the style sheets that some generators inline before their metadata.
const LONGEST_HEAD: u64 = 448 << 10;
/// So many sitemaps are read, and as many feeds.
const MOST_LISTS: usize = 3;

/// What one file says about where its site is.
pub(super) struct SampledFile {
    pub file: FileId,
    /// Whether it is an ordinary page, which would name its own URL if the site's pages do.
    pub is_ordinary_page: bool,
    /// The URLs that it gives for pages of the site.
    pub stated_urls: Vec<(AddressSource, String)>,
    /// Its other metadata that must be absolute, such as `og:image`, if it is a page.
    pub metadata_urls: Vec<String>,
    pub root_relative_paths: Vec<String>,
    /// Its `<base href>`, if that can only mean the top of the site.
    pub base_path: Option<String>,
}

/// Reads the home page, the error page, some other pages, and the sitemaps and feeds. If a file
/// cannot be read, the job that needs it reports that.
pub(super) fn read(
    tree: &Tree,
    formats: &[Option<Format>],
    pages: &[FileId],
    profile: &Profile,
) -> Vec<SampledFile> {
    let mut files: Vec<_> = spread(pages).copied().collect();
    // A version's own error page is often written as if that version were the whole site.
    files.retain(|&page| !tree.path(page).ends_with(b"/404.html"));
    files.extend([&b"index.html"[..], b"404.html"].iter().filter_map(|name| tree.file(name)));
    files.sort_unstable();
    files.dedup();
    let xml: Vec<_> =
        tree.files().filter(|file| formats[file.index()] == Some(Format::Xml)).collect();
    let sitemaps = xml.iter().filter(|&&file| tree.path(file).starts_with(b"sitemap"));
    files.extend(sitemaps.take(MOST_LISTS));
    let mut feeds: Vec<_> =
        xml.iter().filter(|&&file| is_named_like_feed(tree.path(file))).collect();
    feeds.sort_by_key(|&&file| tree.path(file).find_iter("/").count());
    files.extend(feeds.into_iter().take(MOST_LISTS));
    files
        .par_iter()
        .filter_map(|&file| read_file(tree, file, formats[file.index()]?, profile))
        .collect()
}

fn spread<T>(items: &[T]) -> impl Iterator<Item = &T> {
    items.iter().step_by(items.len().div_ceil(SAMPLE_SIZE).max(1))
}

fn is_named_like_feed(path: &[u8]) -> bool {
    !path.starts_with(b"sitemap")
        && (split_path(path).1 == b"index.xml"
            || ["rss", "atom", "feed"].iter().any(|word| path.contains_str(word)))
}

fn read_start(path: &Path, format: Format) -> io::Result<Vec<u8>> {
    let (file, mut bytes) = (File::open(path)?, Vec::with_capacity(SAMPLED_BYTES as usize));
    (&file).take(SAMPLED_BYTES).read_to_end(&mut bytes)?;
    // The links that show a prefix are in the body, so a good part of that is wanted too.
    let first_half = bytes.get(..SAMPLED_BYTES as usize / 2);
    if format.is_page() && first_half.is_some_and(|half| !half.contains_str("<body")) {
        file.take(LONGEST_HEAD).read_to_end(&mut bytes)?;
    }
    Ok(bytes)
}

fn read_file(tree: &Tree, file: FileId, format: Format, profile: &Profile) -> Option<SampledFile> {
    let bytes = read_start(&tree.os_path(file), format).ok()?;
    let source = Source::decode(&bytes, format);
    let links = extract(&source, Wanted::default()).ok()?.links;
    // A redirect page's canonical link names the page that it leads to.
    let is_ordinary_page = format.is_page()
        && !links.is_empty()
        && !links.iter().any(|link| link.purpose.is_refresh())
        && !profile.is_error_page(tree.path(file));
    let is_sitemap = tree.path(file).starts_with(b"sitemap");
    let source_of = |link: &Link<'_>| match link.purpose {
        Purpose::Canonical if is_ordinary_page => Some(AddressSource::Canonical),
        Purpose::OpenGraphUrl if is_ordinary_page => Some(AddressSource::OpenGraph),
        Purpose::SitemapEntry => Some(AddressSource::Sitemap),
        Purpose::Published if !format.is_page() && !is_sitemap => {
            (link.holder.element == Some("link")).then_some(AddressSource::Feed)
        }
        _ => None,
    };
    let stated: Vec<_> = links.iter().filter_map(|link| Some((source_of(link)?, link))).collect();
    let root_relative = links.iter().filter(|link| {
        link.text.starts_with('/')
            && Form::of(&link.text) == Form::RootRelative
            && link.purpose.needs_file()
    });
    let metadata =
        links.iter().filter(|link| format.is_page() && link.purpose == Purpose::Published);
    let is_top_page = matches!(tree.path(file), b"index.html" | b"404.html");
    Some(SampledFile {
        file,
        is_ordinary_page,
        stated_urls: spread(&stated)
            .map(|(source, link)| (*source, link.text.to_string()))
            .collect(),
        metadata_urls: metadata.map(|link| link.text.to_string()).collect(),
        root_relative_paths: root_relative
            .map(|link| split_path_end(&link.text).0.into())
            .collect(),
        base_path: if is_top_page { base_path(tree, &links) } else { None },
    })
}

/// The page's `<base href>`, if it is a root-relative directory, and most of the page's resources
/// exist only if the site is there.
fn base_path(tree: &Tree, links: &[Link<'_>]) -> Option<String> {
    let base = &*links.iter().find(|link| link.purpose == Purpose::Base)?.text;
    if Form::of(base) != Form::RootRelative || !base.ends_with('/') {
        return None;
    }
    let resources: Vec<_> = (links.iter())
        .filter(|link| link.purpose.role() == Role::Resource)
        .filter(|link| Form::of(&link.text) == Form::PathRelative)
        .map(|link| split_path_end(&link.text).0.trim_start_matches("./"))
        .collect();
    let found_in = |folder: &str| {
        resources.iter().filter(|path| file_for(tree, &[folder, path].concat()).is_some()).count()
    };
    let at_top = found_in("");
    (at_top * 2 > resources.len() && at_top > found_in(base)).then(|| base.to_owned())
}
