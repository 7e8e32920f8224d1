//! Files that symbolic links show at more than one path, so that a job can read them once.

use std::fs;
use std::iter::successors;
use std::path::Component;

use rayon::prelude::*;

use super::{FileId, Tree, child_path, os_path, split_path};

impl Tree {
    /// Pairs of a wanted path that leads through symbolic links and the file's own path, sorted.
    /// A link to a file is left out if it is absolute, or leaves the tree on its way.
    pub fn twins(&self, is_wanted: impl Fn(FileId) -> bool) -> Vec<(FileId, FileId)> {
        // Only in a real directory does `..` lead where the path says.
        let links = self.files_below(0).filter(|file| self.nodes[file.index()].is_symlink);
        let links: Vec<_> = links.filter(|&link| is_wanted(link)).collect();
        let pair = |link| Some((link, self.file(&self.target(self.path(link))?)?));
        let mut pairs: Vec<_> = links.into_par_iter().filter_map(pair).collect();
        for (link, own_path) in &self.copies {
            let own_files = self.find(own_path).into_iter().flat_map(|own| self.files_below(own));
            pairs.extend(
                self.files_below(*link).zip(own_files).filter(|&(twin, _)| is_wanted(twin)),
            );
        }
        pairs.sort_unstable();
        let step = |&file: &FileId| {
            Some(pairs[pairs.binary_search_by_key(&file, |&(twin, _)| twin).ok()?].1)
        };
        // As many links in a row as Linux follows.
        let end = |twin| successors(Some(twin), step).take(40).last();
        let ends = pairs.iter().filter_map(|&(twin, _)| Some((twin, end(twin)?)));
        ends.filter(|(_, own)| step(own).is_none()).collect()
    }

    /// The tree path that a symbolic link to a file, in a real directory, spells out.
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
        Some(child_path(directory, &names))
    }

    /// The files below a directory, but for those behind a further link to one.
    fn files_below(&self, directory: u32) -> impl Iterator<Item = FileId> {
        self.below(directory, |node| !node.is_symlink).map(FileId).filter(|&id| self.is_file(id))
    }
}
