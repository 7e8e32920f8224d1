//! Remembers what references came to, since pages repeat them and resolving is the costly part.

use std::hash::{BuildHasher, Hash, Hasher};

use foldhash::quality::RandomState;
use hashbrown::hash_table::{Entry, HashTable};
use url::{Position, Url};

use crate::extract::Purpose;
use crate::resolve::directory_of;

/// References that climb further share a key only with those that climb as far.
const MOST_CLIMBS: usize = 8;

/// A hash of all that a reference's outcome depends on, other than the reference itself.
#[derive(Clone, Copy)]
struct Context(u64);

/// The contexts of one base.
pub(crate) struct Contexts {
    /// For references with no path of their own.
    document: Context,
    /// The base's directory, then each one above it. The root is above itself.
    directories: [Context; MOST_CLIMBS + 1],
    root: Context,
    seed: Seed,
}

/// Keys of one memo come from one seed. It is random, so that no page can be written to collide,
/// and by chance less than one run in ten million would see that.
#[derive(Clone, Default)]
pub(crate) struct Seed(RandomState);

/// A reference in its context, as a 64-bit hash.
#[derive(Clone, Copy, Default, Eq, PartialEq)]
pub(crate) struct Key(u64);

impl Contexts {
    /// The contexts of a base that has these URLs, one for each deployment. `traits` is all else
    /// about its page that bears on links.
    pub fn new(seed: &Seed, urls: &[Url], traits: impl Hash) -> Self {
        let mut shared = seed.0.build_hasher();
        traits.hash(&mut shared);
        urls.iter().for_each(|url| url[..Position::BeforePath].hash(&mut shared));
        let context = |part: &dyn Fn(&Url) -> &str| {
            let mut hasher = shared.clone();
            urls.iter().for_each(|url| part(url).hash(&mut hasher));
            Context(hasher.finish())
        };
        let document = context(&Url::as_str);
        let root = if urls.iter().all(Url::is_special) { context(&|_| "/") } else { document };
        let mut directories = [root; MOST_CLIMBS + 1];
        for (climbs, directory) in directories.iter_mut().enumerate() {
            if root.0 == document.0 || urls.iter().all(|url| directory_above(url, climbs) == "/") {
                break;
            }
            *directory = context(&|url| directory_above(url, climbs));
        }
        Self { document, directories, root, seed: seed.clone() }
    }

    /// `has_climbed` says that `text` is what follows some `../`, which lead to `context`.
    #[inline(always)]
    fn key(&self, context: Context, purpose: Purpose, has_climbed: bool, text: &[u8]) -> Key {
        let mut hasher = self.seed.0.build_hasher();
        hasher.write(text);
        hasher.write_u64(context.0 ^ (purpose as u64) << 1 ^ u64::from(has_climbed));
        Key(hasher.finish())
    }

    /// A key for all that there is to say about this reference, as it is written here.
    #[inline]
    pub fn exact_key(&self, text: &str, purpose: Purpose) -> Key {
        self.key(self.nearest(text.as_bytes()), purpose, false, text.as_bytes())
    }

    /// A key that other directories share, for a reference that resolves to the same URLs there.
    #[inline(always)]
    pub fn shared_key(&self, text: &str, purpose: Purpose) -> Key {
        let (mut rest, mut climbs) = (text.as_bytes(), 0);
        while let Some(after) = rest.strip_prefix(b"../").filter(|_| climbs < MOST_CLIMBS) {
            (rest, climbs) = (after, climbs + 1);
        }
        let context = if climbs > 0 {
            self.directories[climbs]
        } else if rest.starts_with(b"/") || has_authority(rest) {
            self.root
        } else {
            self.nearest(rest)
        };
        self.key(context, purpose, climbs > 0, rest)
    }

    #[inline(always)]
    fn nearest(&self, text: &[u8]) -> Context {
        if Self::is_alike_in_directory(text) { self.directories[0] } else { self.document }
    }

    /// `?q` and `#x` depend on the base's file name, and so does `http:?q`.
    #[inline(always)]
    pub fn is_alike_in_directory(text: &[u8]) -> bool {
        let may_end_scheme = |&byte: &u8| byte == b':' || byte < b' ';
        match text {
            [] | [..=b' ' | b'?' | b'#', ..] => false,
            [b'h' | b'H' | b'f' | b'F' | b'w' | b'W', ..] => {
                has_authority(text) || !text.iter().take("https:".len()).any(may_end_scheme)
            }
            _ => true,
        }
    }
}

impl Seed {
    pub fn key(&self, parts: impl IntoIterator<Item = impl Hash>) -> Key {
        let mut hasher = self.0.build_hasher();
        parts.into_iter().for_each(|part| part.hash(&mut hasher));
        Key(hasher.finish())
    }
}

#[inline(always)]
fn has_authority(text: &[u8]) -> bool {
    text.starts_with(b"https://") || text.starts_with(b"http://")
}

/// The directory that so many `../` reach.
fn directory_above(url: &Url, climbs: usize) -> &str {
    let mut directory = directory_of(url.path());
    for _ in 0..climbs {
        if directory.len() > 1 {
            directory = directory_of(&directory[..directory.len() - 1]);
        }
    }
    directory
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

    pub fn get_or_insert_with(&mut self, key: Key, make: impl FnOnce() -> V) -> &V {
        &self.entry(key).or_insert_with(|| (key.0, make())).into_mut().1
    }

    pub fn insert(&mut self, key: Key, value: V) {
        self.entry(key).insert((key.0, value));
    }

    fn entry(&mut self, key @ Key(hash): Key) -> Entry<'_, (u64, V)> {
        if self.entries.len() == self.capacity && self.get(key).is_none() {
            self.entries.clear();
        }
        self.entries.entry(hash, |&(other, _)| other == hash, |&(other, _)| other)
    }
}

/// A map in which each key has one slot, and takes it from whichever was there. A look-up is one
/// read with no branch, so that many in a row wait for memory together.
pub(crate) struct Recent<V>(Box<[(Key, V)]>);

impl<V: Copy + Default> Recent<V> {
    pub fn with_capacity(capacity: usize) -> Self {
        Self(vec![Default::default(); capacity.next_power_of_two()].into())
    }

    /// What stands in the key's slot, which may be another key.
    #[inline(always)]
    pub fn slot(&mut self, key: Key) -> &mut (Key, V) {
        &mut self.0[key.0 as usize & (self.0.len() - 1)]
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
        let seed = Seed::default();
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
            let contexts = Contexts::new(&seed, &urls, ());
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
