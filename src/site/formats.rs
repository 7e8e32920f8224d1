//! The formats that names do not tell: they come from a file's first bytes, and from the links to it.
//!
//! Only the start of such a file is read. Feeds and indexes are then known for sure. What only seems
//! to be a manifest, a page or a style sheet waits for a link that uses it so, and to find that link
//! only the documents that hold the file's name are parsed.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};

use aho_corasick::AhoCorasick;
use bstr::ByteSlice;
use rayon::prelude::*;

use super::bases::Bases;
use crate::extract::{Format, Index, Purpose, Role, Source, Wanted, extract, sniff};
use crate::resolve::join;
use crate::server::Server;
use crate::tree::{FileId, Reader, Tree, split_path};

/// What a file's name and first bytes say.
#[derive(Clone, Copy)]
enum Evidence {
    Is(Format),
    IfLinked(Format),
}

/// Corrects `formats`, which come from names alone. Files that cannot be read are passed over here;
/// the job that needs them reports them.
pub(super) fn refine(tree: &Tree, server: &Server<'_>, formats: &mut [Option<Format>]) {
    let in_doubt = tree.files_where(|file| is_in_doubt(tree.path(file), formats[file.index()]));
    let look_at = |reader: &mut Reader<'_>, file| Some((file, evidence(tree, reader, file)?));
    let found: Vec<_> =
        in_doubt.into_par_iter().map_init(|| Reader::new(tree), look_at).flatten().collect();
    let mut unlinked = Vec::new();
    for (file, evidence) in found {
        match evidence {
            Evidence::Is(format) => formats[file.index()] = Some(format),
            Evidence::IfLinked(format) => unlinked.push((file, format)),
        }
    }
    if unlinked.is_empty() {
        return;
    }
    let Some(search) = Search::new(tree, server, &unlinked) else { return };
    let documents = tree.files().filter_map(|file| Some((file, formats[file.index()]?)));
    let mut sources: Vec<_> = documents
        .filter(|&(_, format)| !matches!(format, Format::JavaScript | Format::Data))
        .collect();
    // Each file that a link reveals may link to further ones.
    while !sources.is_empty() {
        sources = search.linked_from(&sources);
        sources.iter().for_each(|&(file, format)| formats[file.index()] = Some(format));
    }
}

fn is_in_doubt(path: &[u8], by_name: Option<Format>) -> bool {
    match by_name {
        Some(Format::Data) => true,
        Some(Format::JavaScript) => Index::may_be_at(path),
        Some(_) => false,
        None => {
            let name = split_path(path).1;
            !has_extension(name) || is_packed_sitemap(name) || is_named_manifest(name)
        }
    }
}

/// The dots in `v1.2`, `jquery.validation` and `index.php?p=a.b` begin no extension.
fn has_extension(name: &[u8]) -> bool {
    const LONGEST: usize = 5;
    name.rsplit_once_str(".").is_some_and(|(stem, extension)| {
        extension.len() <= LONGEST
            && extension.iter().all(u8::is_ascii_alphanumeric)
            && extension.iter().any(u8::is_ascii_alphabetic)
            && !stem.contains(&b'?')
    })
}

fn is_packed_sitemap(name: &[u8]) -> bool {
    cfg!(feature = "precompressed") && name.ends_with(b".xml.gz") && name.contains_str("sitemap")
}

fn is_named_manifest(name: &[u8]) -> bool {
    name.array_windows::<8>()
        .any(|word| word[0] | 0x20 == b'm' && word.eq_ignore_ascii_case(b"manifest"))
}

fn evidence(tree: &Tree, reader: &mut Reader<'_>, file: FileId) -> Option<Evidence> {
    let path = tree.path(file);
    let name = split_path(path).1;
    if is_packed_sitemap(name) {
        // Beside the plain file it is only a precompressed copy.
        let is_alone = tree.file(path.strip_suffix(b".gz")?).is_none();
        return is_alone.then_some(Evidence::Is(Format::Xml));
    }
    let source = Source::decode(reader.read_start(file, sniff::SNIFFED_BYTES)?, Format::Data);
    let start = source.text.as_bytes();
    if let Some(format) = Index::of(path, start).map(Format::Index).or_else(|| sniff::feed(start)) {
        return Some(Evidence::Is(format));
    }
    let is_cut_short = source.bytes.len() == sniff::SNIFFED_BYTES;
    let format = match sniff::likely_format(start) {
        Some(Format::Manifest) => Format::Manifest,
        Some(format) if !has_extension(name) => format,
        _ if is_cut_short && is_named_manifest(name) && start.starts_with(b"{") => {
            // Build tools give this name to their lists of files, too.
            let whole = Source::decode(reader.read(file).ok()?, Format::Data);
            sniff::has_manifest_member(whole.text.as_bytes()).then_some(Format::Manifest)?
        }
        _ => return None,
    };
    Some(Evidence::IfLinked(format))
}

/// Whether a link with this purpose takes its target for a file of this format.
fn uses_as(purpose: Purpose, format: Format) -> bool {
    match format {
        Format::Manifest => purpose == Purpose::Manifest,
        Format::Css => purpose == Purpose::Stylesheet,
        _ => purpose.role() != Role::Resource || purpose == Purpose::Frame,
    }
}

/// A search for the links that lead to some files.
struct Search<'a> {
    tree: &'a Tree,
    server: &'a Server<'a>,
    /// The files are in order, each with the format that it seems to have.
    sought: &'a [(FileId, Format)],
    is_found: Vec<AtomicBool>,
    remaining: AtomicUsize,
    /// Any link to one of the files holds one of these.
    names: AhoCorasick,
}

impl<'a> Search<'a> {
    fn new(tree: &'a Tree, server: &'a Server<'a>, sought: &'a [(FileId, Format)]) -> Option<Self> {
        let names = sought.iter().map(|&(file, _)| unescaped_part(split_path(tree.path(file)).1));
        Some(Self {
            tree,
            server,
            sought,
            is_found: sought.iter().map(|_| AtomicBool::new(false)).collect(),
            remaining: sought.len().into(),
            names: AhoCorasick::builder().ascii_case_insensitive(true).build(names).ok()?,
        })
    }

    /// The files that these documents are the first to link to.
    fn linked_from(&self, documents: &[(FileId, Format)]) -> Vec<(FileId, Format)> {
        let search = |reader: &mut Reader<'_>, &(file, format): &(FileId, Format)| {
            if self.remaining.load(Relaxed) == 0 {
                return None;
            }
            self.links_in(file, &Source::decode(reader.read_unpacked(file).ok()?, format))
        };
        let found = documents.par_iter().map_init(|| Reader::new(self.tree), search);
        found.flatten().flatten_iter().collect()
    }

    fn links_in(&self, file: FileId, source: &Source<'_>) -> Option<Vec<(FileId, Format)>> {
        self.names.find(&*source.text)?;
        let links = extract(source, Wanted::default()).ok()?.links;
        let mut bases = Bases::new(self.server.url_of(file));
        let naming = links.iter().filter(|link| self.names.is_match(&*link.text));
        let found = naming.filter_map(|link| {
            let base = bases.url_for(link, &links, source.encoding);
            let target = self.server.file_at(&join(base, &link.text, source.encoding).ok()?)?;
            let index = self.sought.binary_search_by_key(&target, |&(file, _)| file).ok()?;
            let (_, format) = self.sought[index];
            if !uses_as(link.purpose, format) || self.is_found[index].swap(true, Relaxed) {
                return None;
            }
            self.remaining.fetch_sub(1, Relaxed);
            Some((target, format))
        });
        Some(found.collect())
    }
}

/// The longest part of a name that no link would percent-encode. An empty one is in every link.
fn unescaped_part(name: &[u8]) -> &[u8] {
    let parts = name.split(|byte| !byte.is_ascii_alphanumeric() && !b"-._".contains(byte));
    parts.max_by_key(|part| part.len()).unwrap_or_default()
}
