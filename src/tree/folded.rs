//! Finding a path with no regard to letter case and Unicode normalisation.

use std::sync::OnceLock;

use bstr::ByteSlice;
use hashbrown::HashMap;
use smallvec::{SmallVec, smallvec};
use unicode_normalization::UnicodeNormalization;

use super::{Entry, Tree, hash, split_path};

/// The paths that fold to the same one.
#[derive(Default)]
pub(super) struct Alike {
    /// In order.
    nodes: SmallVec<[u32; 2]>,
    /// What is in them, by the hash of its folded name. Most directories are never asked for that.
    inside: OnceLock<Box<HashMap<u64, Alike>>>,
}

impl Tree {
    /// What stands at this path if letter case and Unicode normalisation are ignored, with its
    /// real path. Of several, the one that sorts last wins, which is the one in lower case.
    pub fn get_folded(&self, path: &[u8]) -> Option<(&[u8], Entry)> {
        let real_path = self.path_of(*self.alike(path)?.nodes.last()?);
        Some((real_path, self.get(real_path)?))
    }

    /// Whether another path differs from this one only in case or normalisation.
    pub fn has_twin(&self, path: &[u8]) -> bool {
        self.alike(path).is_some_and(|alike| alike.nodes.len() > 1)
    }

    fn alike(&self, path: &[u8]) -> Option<&Alike> {
        self.nodes.first()?;
        let mut alike =
            self.folded.get_or_init(|| Alike { nodes: smallvec![0], inside: OnceLock::new() });
        let (mut wanted, mut found) = (Vec::new(), Vec::new());
        for name in path.split_str("/").filter(|_| !path.is_empty()) {
            let inside = alike.inside.get_or_init(|| self.fold_children(&alike.nodes).into());
            alike = inside.get(&hash(fold(name, &mut wanted)))?;
            if fold(split_path(self.path_of(alike.nodes[0])).1, &mut found) != wanted {
                return None;
            }
        }
        Some(alike)
    }

    fn fold_children(&self, directories: &[u32]) -> HashMap<u64, Alike> {
        let children = directories.iter().flat_map(|&directory| self.children(directory));
        let mut inside = HashMap::<_, Alike>::with_capacity(children.clone().count());
        let mut folded = Vec::new();
        for (node, name) in children {
            inside.entry(hash(fold(name, &mut folded))).or_default().nodes.push(node);
        }
        inside
    }
}

impl Drop for Alike {
    /// A tree may be deeper than the stack.
    fn drop(&mut self) {
        let mut levels = Vec::from_iter(self.inside.take());
        while let Some(mut level) = levels.pop() {
            levels.extend(level.values_mut().filter_map(|alike| alike.inside.take()));
        }
    }
}

fn fold<'f>(name: &[u8], folded: &'f mut Vec<u8>) -> &'f [u8] {
    if !name.is_ascii()
        && let Ok(text) = str::from_utf8(name)
    {
        *folded = text.to_lowercase().nfc().collect::<String>().into_bytes();
    } else {
        name.clone_into(folded);
        folded.make_ascii_lowercase();
    }
    folded
}
