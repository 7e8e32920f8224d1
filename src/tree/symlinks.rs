//! Which file or directory a symbolic link is. A check and a rewrite both ask here.
//!
//! The *real path* of a link is the tree path, with no link in it, of what it leads to. If
//! `latest` leads to `v2`, then `v2` is its real path, and `latest/a.html` is an *alias* of
//! `v2/a.html`. A check reads each file once for all its aliases; without that it takes 84% more
//! instructions on Apache's manual.

use std::fs;
use std::path::Component;

use bstr::ByteSlice;
use rayon::prelude::*;

use super::Tree;
use super::index::{FileId, PathKind};
use super::path::{child_path, os_path, split_path};
use crate::shortcuts::Shortcut;

impl Tree {
    /// The real path of a symbolic link, unless it dangles or leads out of the tree.
    pub fn real_path(&self, link: &[u8]) -> Option<Vec<u8>> {
        if self.get(link)? == PathKind::DanglingSymlink {
            return None;
        }
        if Shortcut::SymlinkText.is_on()
            && let Some(path) = self.real_path_from_text(link)
        {
            Shortcut::SymlinkText.fire();
            return Some(path);
        }
        let path = self.root.tree_path_at(&self.root.locate(link).ok()?)?;
        // What lies in `.git` is under the top, but not in the tree.
        self.get(&path).is_some().then_some(path)
    }

    /// The file that `file` is, seen from the real path of a `link` that is at or above it.
    pub fn file_through(&self, link: &[u8], real_path: &[u8], file: FileId) -> Option<FileId> {
        let path = [real_path, &self.path(file)[link.len()..]].concat();
        self.file(path.strip_prefix(b"/").unwrap_or(&path))
    }

    /// Each wanted alias with the file that it is, sorted.
    pub fn symlink_aliases(
        &self,
        is_wanted: impl Fn(FileId) -> bool + Sync,
    ) -> Vec<(FileId, FileId)> {
        let links: Vec<_> = self.index.symlinks().collect();
        let aliases = links.into_par_iter().flat_map_iter(|node| {
            let link = self.index.path(node);
            let mut files = self.index.files_behind(node).filter(|&it| is_wanted(it)).peekable();
            let real_path = files.peek().and_then(|_| self.real_path(link));
            files.filter_map(move |alias| {
                Some((alias, self.file_through(link, real_path.as_ref()?, alias)?))
            })
        });
        let mut aliases: Vec<_> = aliases.collect();
        aliases.sort_unstable();
        aliases
    }

    /// The real path, where the text of the link alone proves it. That takes one system call,
    /// where following the link takes one for each directory on the way.
    fn real_path_from_text(&self, link: &[u8]) -> Option<Vec<u8>> {
        let mut directory = split_path(link).0;
        // Only in a real directory does `..` lead where the path says.
        if !self.is_real(directory) {
            return None;
        }
        let text = fs::read_link(os_path(self.root(), link)).ok()?;
        let mut names = Vec::new();
        for component in text.components() {
            match component {
                Component::CurDir => {}
                Component::Normal(name) => names = child_path(&names, name.as_encoded_bytes()),
                Component::ParentDir if names.is_empty() && !directory.is_empty() => {
                    directory = split_path(directory).0;
                }
                _ => return None,
            }
        }
        let path = child_path(directory, &names);
        self.is_real(&path).then_some(path)
    }

    /// Whether something stands at this path, with no symbolic link at or above it.
    fn is_real(&self, path: &[u8]) -> bool {
        let mut ends = path.find_iter("/").chain([path.len()]);
        ends.all(|end| self.index.find(&path[..end]).is_some_and(|it| !self.index.is_symlink(it)))
    }
}
