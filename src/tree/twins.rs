//! Files that symbolic links show at more than one path, so that a job can read them once.

use std::fs;
use std::path::Component;

use rayon::prelude::*;

use super::{FileId, Tree, below, child_path, os_path, split_path};

impl Tree {
    /// Pairs of a wanted path that leads through symbolic links and the file's own path, sorted.
    /// A link that is absolute, or that leaves the tree on its way, is left out.
    pub fn twins(&self, is_wanted: impl Fn(FileId) -> bool + Sync) -> Vec<(FileId, FileId)> {
        let links: Vec<_> = self.symlinks().collect();
        let is_below_link = |path: &[u8]| {
            let mut above = memchr::memchr_iter(b'/', path).map(|end| &path[..end]);
            above.any(|directory| links.binary_search(&directory).is_ok())
        };
        // Only in a real directory does `..` lead where the path says.
        let targets = (links.par_iter().filter(|link| !is_below_link(link)))
            .filter_map(|&link| Some((link, self.target(link)?)));
        let pairs = targets.flat_map_iter(|(link, target)| {
            self.files_at(link).filter(|&twin| is_wanted(twin)).filter_map(move |twin| {
                let path = match &self.path(twin)[link.len()..] {
                    [] => target.clone(),
                    [_, inside @ ..] => child_path(&target, inside),
                };
                Some((twin, self.file(&path)?))
            })
        });
        let mut pairs: Vec<_> = pairs.collect();
        pairs.sort_unstable();
        let step = |&file: &FileId| {
            Some(pairs[pairs.binary_search_by_key(&file, |&(twin, _)| twin).ok()?].1)
        };
        // As many links in a row as Linux follows.
        let end = |twin| std::iter::successors(Some(twin), step).take(40).last();
        let ends = pairs.iter().filter_map(|&(twin, _)| Some((twin, end(twin)?)));
        ends.filter(|(_, own)| step(own).is_none()).collect()
    }

    /// The tree path that a symbolic link in a real directory spells out.
    fn target(&self, link: &[u8]) -> Option<Vec<u8>> {
        let written = fs::read_link(os_path(&self.root, link)).ok()?;
        let (mut directory, mut names) = (split_path(link).0, Vec::new());
        for component in written.components() {
            match component {
                Component::CurDir => {}
                Component::Normal(name) => names = child_path(&names, name.as_encoded_bytes()),
                Component::ParentDir if names.is_empty() && !directory.is_empty() => {
                    directory = split_path(directory).0;
                }
                _ => return None,
            }
        }
        Some(if names.is_empty() { directory.to_vec() } else { child_path(directory, &names) })
    }

    /// The file at a tree path, or all files below it.
    fn files_at(&self, path: &[u8]) -> impl Iterator<Item = FileId> {
        let inside = below(&self.nodes, &child_path(path, b""), |node| &node.path);
        let indices = self.find(path).into_iter().chain(inside.start as u32..inside.end as u32);
        indices.map(FileId).filter(|&file| self.is_file(file))
    }
}
