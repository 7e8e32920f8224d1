//! Finding a path with no regard to letter case and Unicode normalisation.

use std::sync::OnceLock;

use bstr::ByteSlice;
use hashbrown::HashMap;
use smallvec::{SmallVec, smallvec};
use unicode_normalization::UnicodeNormalization;

use super::index::{Index, hash};
use super::path::split_path;

/// The paths of an [`Index`] by their folded names. It grows as directories are asked for, and most
/// never are.
pub(super) struct FoldedIndex {
    top: Variants,
}

/// The paths that fold to the same one, such as `Docs` and `docs`.
#[derive(Default)]
struct Variants {
    /// Their nodes, in order.
    nodes: SmallVec<[u32; 2]>,
    /// What is in any of them, by the hash of its folded name.
    inside: OnceLock<Box<HashMap<u64, Variants>>>,
}

impl Default for FoldedIndex {
    fn default() -> Self {
        Self { top: Variants { nodes: smallvec![0], inside: OnceLock::new() } }
    }
}

impl FoldedIndex {
    /// The nodes whose paths fold to the same one as `path`.
    pub fn variants(&self, index: &Index, path: &[u8]) -> Option<&[u32]> {
        if index.nodes().is_empty() {
            return None;
        }
        let mut variants = &self.top;
        if path.is_empty() {
            return Some(&variants.nodes);
        }
        let (mut wanted, mut found) = (Vec::new(), Vec::new());
        for name in path.split_str("/") {
            let inside = variants.inside.get_or_init(|| variants.fold_children(index).into());
            variants = inside.get(&hash(fold(name, &mut wanted)))?;
            if fold(split_path(index.path(variants.nodes[0])).1, &mut found) != wanted {
                return None;
            }
        }
        Some(&variants.nodes)
    }
}

impl Variants {
    fn fold_children(&self, index: &Index) -> HashMap<u64, Self> {
        let children = self.nodes.iter().flat_map(|&directory| index.children(directory));
        let mut inside = HashMap::<_, Self>::with_capacity(children.clone().count());
        let mut folded = Vec::new();
        for (node, name) in children {
            inside.entry(hash(fold(name, &mut folded))).or_default().nodes.push(node);
        }
        inside
    }
}

impl Drop for Variants {
    /// A tree may be deeper than the stack.
    fn drop(&mut self) {
        let mut levels = Vec::from_iter(self.inside.take());
        while let Some(mut level) = levels.pop() {
            levels.extend(level.values_mut().filter_map(|variants| variants.inside.take()));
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
