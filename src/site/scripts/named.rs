//! The scripts that no link loads, but that something else may.

use aho_corasick::AhoCorasick;
use hashbrown::HashSet;
use rayon::prelude::*;

use crate::tree::{FileId, Reader, Tree, split_path};

/// Those of `scripts` whose file name stands in one of `sources`, as in `new Worker("w.js")`.
/// A source that cannot be read is passed over here; the job that needs it reports that.
pub(crate) fn named_in(tree: &Tree, scripts: &[FileId], sources: &[FileId]) -> HashSet<FileId> {
    let names = scripts.iter().map(|&script| split_path(tree.path(script)).1);
    let Ok(names) = AhoCorasick::new(names) else { return scripts.iter().copied().collect() };
    let search = |reader: &mut Reader<'_>, &source: &FileId| {
        let bytes = reader.read(source).unwrap_or_default();
        let starts_name = |at: usize| {
            bytes[..at].last().is_none_or(|it| !it.is_ascii_alphanumeric() && !b"-_.".contains(it))
        };
        let found = names.find_overlapping_iter(bytes).filter(|it| starts_name(it.start()));
        found.map(|it| scripts[it.pattern()]).collect::<HashSet<_>>()
    };
    let found = sources.par_iter().map_init(|| Reader::new(tree), search);
    found.reduce(HashSet::new, |all, more| &all | &more)
}
