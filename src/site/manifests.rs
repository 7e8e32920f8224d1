//! Web manifests that only `rel=manifest` shows to be manifests, such as `manifest.json`.

use std::sync::Mutex;

use bstr::ByteSlice;
use rayon::prelude::*;

use super::bases::Bases;
use crate::extract::{Format, Purpose, Source, Wanted, extract};
use crate::resolve::join;
use crate::server::Server;
use crate::tree::{FileId, Reader, Tree, split_path};

/// Pages are searched only if some file could be such a manifest, and only until each is found.
/// Files that cannot be read are passed over here; the job that needs them reports them.
pub(super) fn named_by_pages(
    tree: &Tree,
    server: &Server<'_>,
    formats: &[Option<Format>],
    pages: &[FileId],
) -> Vec<FileId> {
    let new_reader = || Reader::new(tree);
    let by_name =
        tree.table(|file| could_be_by_name(tree.path(file), formats[file.index()]).then_some(file));
    let by_name: Vec<_> = by_name.into_iter().flatten().collect();
    let candidates: Vec<_> = (by_name.into_par_iter())
        .map_init(new_reader, |reader, file| {
            reader.read(file).is_ok_and(has_link_member).then_some(file)
        })
        .flatten()
        .collect();
    if candidates.is_empty() {
        return candidates;
    }
    let named = Mutex::new(Vec::new());
    pages.par_iter().try_for_each_init(new_reader, |reader, &page| {
        let found = manifests_of(server, reader, page, formats[page.index()]?).unwrap_or_default();
        let mut named = named.lock().ok()?;
        for file in found {
            if candidates.binary_search(&file).is_ok() && !named.contains(&file) {
                named.push(file);
            }
        }
        (named.len() < candidates.len()).then_some(())
    });
    named.into_inner().unwrap_or_default()
}

fn could_be_by_name(path: &[u8], format: Option<Format>) -> bool {
    let name = || split_path(path).1;
    match format {
        Some(Format::Script) => {
            name().last_chunk::<5>().is_some_and(|end| end.eq_ignore_ascii_case(b".json"))
        }
        None => name()
            .array_windows::<8>()
            .any(|word| word[0] | 0x20 == b'm' && word.eq_ignore_ascii_case(b"manifest")),
        Some(_) => false,
    }
}

fn has_link_member(bytes: &[u8]) -> bool {
    let text = Source::decode(bytes, Format::Manifest).text;
    let has = |member: &str| text.as_bytes().contains_str(member);
    has("\"start_url\"")
        || has("\"shortcuts\"") && has("\"url\"")
        || (has("\"icons\"") || has("\"screenshots\"")) && has("\"src\"")
}

fn manifests_of(
    server: &Server<'_>,
    reader: &mut Reader<'_>,
    page: FileId,
    format: Format,
) -> Option<Vec<FileId>> {
    let source = Source::decode(reader.read(page).ok()?, format);
    let links = extract(&source, Wanted::default()).ok()?.links;
    let mut bases = Bases::new(server.url_of(page));
    let manifests =
        links.iter().filter(|link| link.purpose == Purpose::Manifest).filter_map(|link| {
            let url =
                join(bases.url_for(link, &links, source.encoding), &link.text, source.encoding)
                    .ok()?;
            server.file_at(&url)
        });
    Some(manifests.collect())
}
