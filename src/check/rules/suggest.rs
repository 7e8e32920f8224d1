//! What a broken link most likely meant. Each question costs a bounded amount of work.
//!
//! The search for anchors remembers its failures, and uses the anchors of the page in hand. Without
//! those, a check of the GHC docs takes about half as many instructions again.

use std::borrow::Cow;
use std::hash::BuildHasher;
use std::iter::repeat_with;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use bstr::ByteSlice;
use foldhash::quality::FixedState;
use hashbrown::HashMap;

use crate::extract::{Source, Span, Wanted};
use crate::shortcuts::Shortcut;
use crate::site::Site;
use crate::site::fragment::anchor_name;
use crate::tree::{FileId, Reader, Tree, child_path, split_path};

/// How many names on either side of a missing one, in sorted order, are compared with it.
const NEIGHBOURS: usize = 64;

/// Builds its indexes when the first link needs them.
pub(in crate::check) struct Suggester<'a> {
    site: &'a Site<'a>,
    /// Sorted by the hash of their names. An index page goes by the name of its directory.
    by_name: OnceLock<Vec<(u64, FileId)>>,
    by_directory: Mutex<HashMap<Vec<u8>, SortedNames>>,
    anchors: OnceLock<Vec<OnceLock<Box<Anchors>>>>,
    /// The hashes of recent questions about anchors that had no answer.
    hopeless: OnceLock<Vec<AtomicU64>>,
}

type SortedNames = Arc<[Vec<u8>]>;

/// A page's anchors, sorted by their letters and digits in lower case.
#[derive(Default)]
struct Anchors {
    /// Each anchor's key, then the anchor.
    texts: Vec<u8>,
    sorted: Vec<[Span; 2]>,
    longest_key: usize,
}

impl<'a> Suggester<'a> {
    pub fn new(site: &'a Site<'a>) -> Self {
        Self {
            site,
            by_name: OnceLock::new(),
            by_directory: Mutex::default(),
            anchors: OnceLock::new(),
            hopeless: OnceLock::new(),
        }
    }

    /// The one file that a missing tree path is clearly closest to.
    pub fn file_for(&self, missing: &[u8]) -> Option<FileId> {
        let missing = missing.trim_end_with(|c| c == '/');
        self.with_other_ending(missing).or_else(|| {
            match (self.without_typo(missing), self.elsewhere(missing)) {
                (Some(a), Some(b)) if a != b => None,
                (a, b) => a.or(b),
            }
        })
    }

    /// `about`, `about.md` or `about.htm`, for `about.html` or `about/`.
    fn with_other_ending(&self, missing: &[u8]) -> Option<FileId> {
        let endings = [".html", ".htm", ".md", ".rst"];
        let stem = endings
            .iter()
            .find_map(|ending| missing.strip_suffix(ending.as_bytes()))
            .unwrap_or(missing);
        let spellings = [
            missing.to_vec(),
            [stem, b".html"].concat(),
            [stem, b".htm"].concat(),
            child_path(stem, b"index.html"),
        ];
        only(spellings.iter().filter_map(|path| self.site.tree.file(path)))
    }

    /// Corrects the first part of the path that does not exist.
    fn without_typo(&self, missing: &[u8]) -> Option<FileId> {
        let tree = self.site.tree;
        let mut ends = missing.find_iter("/").chain([missing.len()]);
        let (wrong, rest) =
            missing.split_at(ends.find(|&end| tree.get(&missing[..end]).is_none())?);
        let (directory, name) = split_path(wrong);
        let names = self.names_in(directory);
        let paths = around(&names, |other| other.as_slice() < name)
            .iter()
            .filter(|other| is_typo(name, other))
            .map(|other| [&child_path(directory, other), rest].concat());
        only(paths.filter_map(|path| {
            tree.file(&path).or_else(|| tree.file(&child_path(&path, b"index.html")))
        }))
    }

    fn names_in(&self, directory: &[u8]) -> SortedNames {
        let mut by_directory = self.by_directory.lock().unwrap_or_else(PoisonError::into_inner);
        Arc::clone(by_directory.entry_ref(directory).or_insert_with(|| {
            let mut names: Vec<_> = self.site.tree.names_in(directory).map(Vec::from).collect();
            names.sort();
            names.into()
        }))
    }

    /// A file of the same name at another depth or in another directory: the one whose path ends
    /// in most of the missing one.
    fn elsewhere(&self, missing: &[u8]) -> Option<FileId> {
        let missing = without_index(missing);
        let by_name = self.by_name.get_or_init(|| files_by_name(self.site.tree));
        let namesakes = Some(under(by_name, split_path(missing).1))
            .filter(|files| files.len() <= 2 * NEIGHBOURS)?;
        let namesakes = namesakes.iter().map(|(_, file)| file);
        let shared_parts = |&file: &FileId| {
            let parts = without_index(self.site.tree.path(file)).rsplit_str("/");
            parts.zip(missing.rsplit_str("/")).take_while(|(a, b)| a == b).count()
        };
        let most = namesakes.clone().map(shared_parts).max()?;
        only(namesakes.copied().filter(|file| shared_parts(file) == most))
    }

    /// The one anchor of `page` that a missing fragment is clearly closest to. The page is read
    /// again unless its anchors are `at_hand`.
    pub fn anchor_for(
        &self,
        page: FileId,
        fragment: &str,
        at_hand: Option<&[Cow<'_, str>]>,
    ) -> Option<&str> {
        const REMEMBERED: usize = 1 << 14;
        let hopeless = self
            .hopeless
            .get_or_init(|| repeat_with(AtomicU64::default).take(REMEMBERED).collect());
        let question = FixedState::default().hash_one((page, fragment));
        let slot = &hopeless[question as usize % REMEMBERED];
        if slot.load(Relaxed) == question {
            Shortcut::HopelessAnchors.fire();
            return None;
        }
        let pages = self
            .anchors
            .get_or_init(|| repeat_with(OnceLock::new).take(self.site.tree.len()).collect());
        let anchors = pages[page.index()].get_or_init(|| {
            at_hand
                .map(Anchors::new)
                .or_else(|| Anchors::read(self.site, page))
                .unwrap_or_default()
                .into()
        });
        let anchor = anchors.closest_to(&anchor_name(fragment));
        if anchor.is_none() && Shortcut::HopelessAnchors.is_on() {
            slot.store(question, Relaxed);
        }
        anchor
    }
}

fn files_by_name(tree: &Tree) -> Vec<(u64, FileId)> {
    let name = |file| split_path(without_index(tree.path(file))).1;
    let mut by_name: Vec<_> = tree.files().map(|file| (hash(name(file)), file)).collect();
    by_name.sort_unstable_by_key(|&(hash, _)| hash);
    by_name
}

/// The entries of an index that are under `key`.
fn under<'i, T>(index: &'i [(u64, T)], key: &[u8]) -> &'i [(u64, T)] {
    let wanted = hash(key);
    let rest = &index[index.partition_point(|&(hash, _)| hash < wanted)..];
    &rest[..rest.partition_point(|&(hash, _)| hash == wanted)]
}

fn hash(key: &[u8]) -> u64 {
    FixedState::default().hash_one(key)
}

impl Anchors {
    /// Only hashes are kept of a page's anchors, so it is read again.
    fn read(site: &Site<'_>, page: FileId) -> Option<Self> {
        let mut reader = Reader::new(site.tree);
        let source = Source::decode(reader.read(page).ok()?, site.format(page)?);
        Some(Self::new(&site.extract(page, &source, Wanted::default()).ok()?.anchors))
    }

    fn new(anchors: &[Cow<'_, str>]) -> Self {
        let mut texts = Vec::with_capacity(anchors.iter().map(|anchor| 2 * anchor.len()).sum());
        let entry = |anchor: &Cow<'_, str>| {
            let start = texts.len();
            push_letters_and_digits(&mut texts, anchor);
            let key = Span::new(start..texts.len());
            texts.extend_from_slice(anchor.as_bytes());
            [key, Span::new(key.end as usize..texts.len())]
        };
        let mut sorted: Vec<_> = anchors.iter().map(entry).collect();
        sorted.sort_by(|[a, _], [b, _]| texts[a.range()].cmp(&texts[b.range()]));
        let longest_key = sorted.iter().map(|[key, _]| key.range().len()).max().unwrap_or(0);
        Self { texts, sorted, longest_key }
    }

    fn closest_to(&self, missing: &str) -> Option<&str> {
        if missing.bytes().filter(u8::is_ascii_alphanumeric).count() > self.longest_key + 1 {
            return None;
        }
        let mut wanted = Vec::new();
        push_letters_and_digits(&mut wanted, missing);
        let key = |[key, _]: &[Span; 2]| &self.texts[key.range()];
        let wanted = Some(&*wanted).filter(|wanted| !wanted.is_empty())?;
        let near = around(&self.sorted, |entry| key(entry) < wanted);
        let has_alike = near.iter().any(|entry| key(entry) == wanted);
        let best = near.iter().filter(|entry| {
            if has_alike { key(entry) == wanted } else { is_typo(wanted, key(entry)) }
        });
        str::from_utf8(only(best.map(|[_, anchor]| &self.texts[anchor.range()]))?).ok()
    }
}

fn without_index(path: &[u8]) -> &[u8] {
    path.strip_suffix(b"/index.html").unwrap_or(path)
}

fn push_letters_and_digits(key: &mut Vec<u8>, text: &str) {
    if !text.is_ascii() {
        let kept = text.chars().filter(|character| character.is_alphanumeric());
        return key.extend(kept.flat_map(char::to_lowercase).collect::<String>().bytes());
    }
    // Each byte is written, and the next overwrites it unless it is kept, which spares a branch.
    let mut end = key.len();
    key.resize(end + text.len(), 0);
    for byte in text.bytes() {
        key[end] = byte | 0x20;
        end += usize::from(byte.is_ascii_alphanumeric());
    }
    key.truncate(end);
}

fn around<T>(sorted: &[T], is_before: impl Fn(&T) -> bool) -> &[T] {
    let at = sorted.partition_point(is_before);
    &sorted[at.saturating_sub(NEIGHBOURS)..sorted.len().min(at + NEIGHBOURS)]
}

fn only<T: PartialEq>(candidates: impl IntoIterator<Item = T>) -> Option<T> {
    let mut candidates = candidates.into_iter();
    let first = candidates.next()?;
    candidates.all(|other| other == first).then_some(first)
}

/// Whether one letter is wrong, missing, added or swapped with the next. Numbers tell things
/// apart (`week3`, `week4`), and so does any letter of a very short name.
pub(super) fn is_typo(a: &[u8], b: &[u8]) -> bool {
    const SHORTEST: usize = 4;
    let stem_length = |name: &[u8]| name.rfind_byte(b'.').unwrap_or(name.len());
    if a.len().abs_diff(b.len()) > 1 {
        return false;
    }
    let start = a.iter().zip(b).take_while(|(a, b)| a == b).count();
    let end =
        a[start..].iter().rev().zip(b[start..].iter().rev()).take_while(|(a, b)| a == b).count();
    let differing = (&a[start..a.len() - end], &b[start..b.len() - end]);
    let is_one_edit = matches!(differing, ([_], [_] | []) | ([], [_]))
        || matches!(differing, ([p, q], [r, s]) if (p, q) == (s, r));
    is_one_edit
        && !differing.0.iter().chain(differing.1).any(u8::is_ascii_digit)
        && stem_length(a).max(stem_length(b)) >= SHORTEST
}
