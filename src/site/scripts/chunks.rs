//! Turns chunk tables into links.
//!
//! A table's paths start from the bundler's output directory, which its script works out only when
//! it runs. The files show which directory that is.

use std::iter::successors;

use percent_encoding::percent_decode_str;

use crate::extract::{ChunkTable, Document, Format};
use crate::resolve::{Form, serialize_reference, split_path_end};
use crate::server::Server;
use crate::tree::{FileId, child_path, split_path};

/// Adds to `document`, which is that of `file`, a link for each chunk of its tables.
pub(crate) fn add_chunk_links(server: &Server<'_>, file: FileId, document: &mut Document<'_>) {
    if document.code.chunk_tables.is_empty() {
        return;
    }
    let own_url = server.url_of(file);
    let with_base = |table| {
        let mut directory = output_directory(server, file, &table)?;
        if !directory.is_empty() {
            directory.push(b'/');
        }
        let output = server.address().url_of(&directory);
        Some((serialize_reference(&output, Form::PathRelative, &own_url, "")?, table))
    };
    let tables = std::mem::take(&mut document.code.chunk_tables);
    document.add_chunks(tables.into_iter().filter_map(with_base).collect());
}

/// With a relative `base`, Vite's paths start from the script itself.
fn is_from_script(path: &str) -> bool {
    path.starts_with("./") || path.starts_with("../")
}

/// Gives `None` for a table that the site seems not to serve, such as that of a copied library.
fn output_directory(server: &Server<'_>, file: FileId, table: &ChunkTable) -> Option<Vec<u8>> {
    let tree = server.tree();
    let own = split_path(tree.path(file)).0;
    let paths = || table.chunks.iter().map(|(_, path)| split_path_end(path).0);
    if paths().any(is_from_script) {
        return Some(own.to_vec());
    }
    let stated = match table.public_path.as_deref() {
        Some(path) if Form::of(path).has_host() || path.starts_with('/') => {
            let url = server.address().url().join(path).ok()?;
            match server.address().path_in_tree(&url) {
                Some(path) => Some(percent_decode_str(path.trim_matches('/')).collect::<Vec<_>>()),
                None if Form::of(path).has_host() => return None,
                None => None,
            }
        }
        _ => None,
    };
    let above = || successors(Some(own), |it| (!it.is_empty()).then(|| split_path(it).0));
    let chunks_in = |directory: &[u8]| {
        paths().filter(|path| tree.file(&child_path(directory, path.as_bytes())).is_some()).count()
    };
    let counted = above().chain(stated.as_deref()).map(|it| (chunks_in(it), it));
    if let Some((1.., best)) = counted.max() {
        return Some(best.to_vec());
    }
    // Every chunk is missing. The script itself may still lie where the table says that they do.
    let is_beside_chunks = |directory: &[u8]| {
        let mut homes = paths().filter_map(|path| path.rsplit_once('/'));
        homes.any(|(home, _)| child_path(directory, home.as_bytes()) == own)
    };
    let is_own_build = |directory: &[u8]| {
        let is_page = Format::of(tree.path(file)).is_some_and(Format::is_page);
        stated.as_deref() == Some(directory) && (directory == own || is_page)
    };
    above().find(|it| is_beside_chunks(it) || is_own_build(it)).map(<[u8]>::to_vec)
}
