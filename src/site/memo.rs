//! Remembers what references came to, since pages repeat them and resolving is the costly part.

use std::hash::{BuildHasher, Hash, Hasher};
use std::rc::Rc;

use foldhash::quality::RandomState;
use hashbrown::{HashMap, HashTable};
use url::{Position, Url};

use crate::extract::Purpose;
use crate::resolve::directory_of;

/// Names all that a reference's outcome depends on, other than the reference itself.
#[derive(Clone, Copy, Eq, PartialEq)]
struct Context(u32);

/// The contexts of one base.
pub(crate) struct Contexts {
    /// For references with no path of their own.
    document: Context,
    /// The base's directory, then each one above it, up to the root.
    directories: Rc<[Context]>,
    seed: RandomState,
}

/// A reference in its context, as a 64-bit hash. The seed is random, so that no page can be
/// written to collide, and by chance less than one run in ten million would see it.
#[derive(Clone, Copy)]
pub(crate) struct Key(u64);

impl Contexts {
    /// `has_climbed` says that `text` is what follows some `../`, which lead to `context`.
    #[inline(always)]
    fn key(&self, context: Context, purpose: Purpose, has_climbed: bool, text: &str) -> Key {
        let mut hasher = self.seed.build_hasher();
        hasher.write(text.as_bytes());
        hasher
            .write_u64(u64::from(context.0) << 32 | (purpose as u64) << 1 | u64::from(has_climbed));
        Key(hasher.finish())
    }

    /// A key for all that there is to say about this reference, as it is written here.
    #[inline]
    pub fn exact_key(&self, text: &str, purpose: Purpose) -> Key {
        // `?q` and `#x` depend on the base's file name, and so does `http:?q`.
        let has_path = match text.as_bytes() {
            [] | [..=b' ' | b'?' | b'#', ..] => false,
            [b'h' | b'H' | b'f' | b'F' | b'w' | b'W', ..] => {
                has_authority(text) || !text.contains(':')
            }
            _ => true,
        };
        self.key(if has_path { self.directories[0] } else { self.document }, purpose, false, text)
    }

    /// A key that other directories share, for a reference that resolves to the same URLs there.
    #[inline(always)]
    pub fn shared_key(&self, text: &str, purpose: Purpose) -> Key {
        let top = self.directories.len() - 1;
        let (mut rest, mut climbs) = (text, 0);
        while let Some(after) = rest.strip_prefix("../") {
            (rest, climbs) = (after, climbs + 1);
        }
        if climbs > 0 {
            self.key(self.directories[climbs.min(top)], purpose, true, rest)
        } else if text.starts_with('/') || has_authority(text) {
            self.key(self.directories[top], purpose, false, text)
        } else {
            self.exact_key(text, purpose)
        }
    }
}

#[inline]
fn has_authority(text: &str) -> bool {
    text.starts_with("https://") || text.starts_with("http://")
}

/// Hands out [`Contexts`]. A `T` is all else about a page that bears on its links.
pub(crate) struct ContextNamer<T> {
    directories: HashMap<(T, String), Context>,
    last: Option<(T, String, Rc<[Context]>)>,
    named: u32,
    seed: RandomState,
}

impl<T> Default for ContextNamer<T> {
    fn default() -> Self {
        Self { directories: HashMap::new(), last: None, named: 0, seed: RandomState::default() }
    }
}

impl<T: Copy + Eq + Hash> ContextNamer<T> {
    /// The contexts of a base that has these URLs, one for each deployment.
    pub fn contexts(&mut self, urls: &[Url], traits: T) -> Contexts {
        let own = directories_above(urls, 0);
        let directories = match self.last.take() {
            Some((last_traits, directory, contexts))
                if last_traits == traits && directory == own =>
            {
                contexts
            }
            _ => self.name_directories(urls, traits),
        };
        self.last = Some((traits, own, Rc::clone(&directories)));
        Contexts { document: self.fresh(), directories, seed: self.seed.clone() }
    }

    fn name_directories(&mut self, urls: &[Url], traits: T) -> Rc<[Context]> {
        const DEEPEST_SHARED: usize = 64;
        const MOST_KEPT: usize = 1 << 14;
        let depth = urls.iter().map(|url| url.path().matches('/').count()).max().unwrap_or(0);
        if depth > DEEPEST_SHARED || !urls.iter().all(Url::is_special) {
            return (0..=depth).map(|_| self.fresh()).collect();
        }
        if self.directories.len() > MOST_KEPT {
            self.directories.clear();
        }
        let levels = (0..depth).map(|climbs| {
            let fresh = self.fresh();
            *self.directories.entry((traits, directories_above(urls, climbs))).or_insert(fresh)
        });
        levels.collect()
    }

    fn fresh(&mut self) -> Context {
        self.named += 1;
        Context(self.named)
    }
}

/// The directories that so many `../` reach from each URL, as one text.
fn directories_above(urls: &[Url], climbs: usize) -> String {
    let mut text = String::with_capacity(128);
    for url in urls {
        let mut directory = directory_of(url.path());
        for _ in 0..climbs {
            if directory.len() > 1 {
                directory = directory_of(&directory[..directory.len() - 1]);
            }
        }
        text.extend([&url[..Position::BeforePath], directory, " "]);
    }
    text
}

/// A map from [`Key`]s that forgets everything when it is full, which bounds its memory.
pub(crate) struct Memo<V> {
    entries: HashTable<(u64, V)>,
    capacity: usize,
}

impl<V> Memo<V> {
    pub fn with_capacity(capacity: usize) -> Self {
        Self { entries: HashTable::new(), capacity }
    }

    #[inline]
    pub fn get(&self, Key(hash): Key) -> Option<&V> {
        self.entries.find(hash, |&(other, _)| other == hash).map(|(_, value)| value)
    }

    pub fn insert(&mut self, Key(hash): Key, value: V) {
        if self.entries.len() == self.capacity {
            self.entries.clear();
        }
        self.entries
            .entry(hash, |&(other, _)| other == hash, |&(other, _)| other)
            .insert((hash, value));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn references_that_share_a_key_resolve_alike() {
        let mut random = fastrand::Rng::with_seed(2);
        let mut pick = move |parts: &[&str], most| {
            (0..random.usize(..=most))
                .map(|_| parts[random.usize(..parts.len())])
                .collect::<String>()
        };
        let mut namer = ContextNamer::default();
        let mut memo = Memo::with_capacity(usize::MAX);
        let mut hits = 0;
        for _ in 0..20_000 {
            let urls = ["http://a/", "https://b/x/"].map(|top| {
                Url::parse(&format!("{top}{}", pick(&["a/", "b/", "/", "p", "?q"], 3))).unwrap()
            });
            let text = pick(
                &[
                    "../", "../", "/", "a", "?r", "#", "http:", "http://", " ", "\t", "ht\ntp:",
                    "\\",
                ],
                3,
            );
            let resolved = urls.each_ref().map(|base| base.join(&text).ok());
            let contexts = namer.contexts(&urls, ());
            for key in [
                contexts.shared_key(&text, Purpose::Media),
                contexts.exact_key(&text, Purpose::Media),
            ] {
                match memo.get(key) {
                    Some(known) => {
                        assert_eq!(*known, resolved, "{text:?} against {urls:?}");
                        hits += 1;
                    }
                    None => memo.insert(key, resolved.clone()),
                }
            }
        }
        assert!(hits > 10_000, "{hits}");
    }
}
