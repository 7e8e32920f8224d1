//! From the outline of a tree to its index.

use std::path::Path;

use hashbrown::HashTable;
use rayon::prelude::*;

use super::listing::Listed;
use super::walk::{Lead, Outline};
use super::{MIN_SHARE, Node, NodeKind, Tree, hash};

impl Tree {
    pub(super) fn index(root: &Path, outline: &Outline) -> Self {
        let mut tree = Self {
            root: root.to_owned(),
            paths: Vec::with_capacity(outline.size.bytes),
            nodes: Vec::with_capacity(outline.size.paths + 1),
            ..Self::default()
        };
        tree.spell_out(outline);
        let hash_of = |&node: &u32| hash(tree.path_of(node));
        let nodes = (0..tree.nodes.len() as u32).into_par_iter().with_min_len(MIN_SHARE);
        let hashes: Vec<_> = nodes.map(|node| hash_of(&node)).collect();
        let mut by_path = HashTable::with_capacity(hashes.len());
        for (hash, node) in hashes.into_iter().zip(0..) {
            by_path.insert_unique(hash, node, hash_of);
        }
        Self { by_path, ..tree }
    }

    /// Adds every node, in order.
    fn spell_out(&mut self, Outline { listings, links, .. }: &Outline) {
        let unfilled = NodeKind::Directory { end: 0 };
        self.nodes.push(Node { start: 0, length: 0, kind: unfilled, is_symlink: false });
        let mut open = vec![(0, listings[0].entries())];
        while let Some((directory, entries)) = open.last_mut() {
            let (node, start) = (self.nodes.len() as u32, self.paths.len());
            let Some((name, listed)) = entries.next() else {
                self.nodes[*directory as usize].kind = NodeKind::Directory { end: node };
                open.pop();
                continue;
            };
            if *directory > 0 {
                self.paths.extend_from_within(self.nodes[*directory as usize].range());
                self.paths.push(b'/');
            }
            self.paths.extend_from_slice(name);
            let mut enter = |listing: usize| {
                open.push((node, listings[listing].entries()));
                unfilled
            };
            let kind = match listed {
                Listed::File | Listed::LinkedFile => NodeKind::File,
                Listed::DanglingSymlink => NodeKind::DanglingSymlink,
                Listed::Directory(listing) => enter(listing),
                Listed::LinkedDirectory => match links.get(&self.paths[start..]) {
                    Some(Lead::Listing { listing, own_path }) => {
                        self.copies.extend(own_path.clone().map(|own_path| (node, own_path)));
                        enter(*listing)
                    }
                    Some(Lead::Alias(target)) => {
                        self.aliases.push(target.clone());
                        NodeKind::Alias(self.aliases.len() as u32 - 1)
                    }
                    None => continue,
                },
            };
            let is_symlink = !matches!(listed, Listed::File | Listed::Directory(_));
            let length = (self.paths.len() - start) as u32;
            self.nodes.push(Node { start, length, kind, is_symlink });
        }
    }
}
