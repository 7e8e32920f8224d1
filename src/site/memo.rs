//! Remembers what references came to, since pages repeat them and resolving is the costly part.

use std::hash::{BuildHasher, Hash, Hasher};

use foldhash::quality::RandomState;
use hashbrown::hash_table::{Entry, HashTable};
use smallvec::SmallVec;
use url::{Position, Url};

use crate::extract::{Purpose, Span};
use crate::resolve::{MOST_CLIMBS, climbs_plainly, directory_of, parent_directory, split_climbs};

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
    /// For each deployment.
    places: SmallVec<[Places; 2]>,
    /// If not, all contexts are the document's.
    is_shared: bool,
    seed: Seed,
}

/// Where a URL's directory, and then each one above it, stands in the URL.
type Places = [Span; MOST_CLIMBS + 1];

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
        let context = |parts: &mut dyn Iterator<Item = &str>| {
            let mut hasher = shared.clone();
            parts.for_each(|part| part.hash(&mut hasher));
            Context(hasher.finish())
        };
        let document = context(&mut urls.iter().map(Url::as_str));
        let is_shared = urls.iter().all(climbs_plainly);
        let root = if is_shared { context(&mut urls.iter().map(|_| "/")) } else { document };
        let places: SmallVec<[Places; 2]> = urls.iter().map(places_of_directories).collect();
        let mut directories = [root; MOST_CLIMBS + 1];
        for (climbs, directory) in directories.iter_mut().enumerate() {
            let mut paths = (urls.iter().zip(&places))
                .map(|(url, places)| &url.as_str()[places[climbs].range()]);
            if !is_shared || paths.clone().all(|path| path == "/") {
                break;
            }
            *directory = context(&mut paths);
        }
        Self { document, directories, root, places, is_shared, seed: seed.clone() }
    }

    #[inline(always)]
    fn key(&self, context: Context, purpose: Purpose, text: &[u8]) -> Key {
        let mut hasher = self.seed.0.build_hasher();
        hasher.write(text);
        hasher.write_u64(context.0 ^ purpose as u64);
        Key(hasher.finish())
    }

    /// A key for all that there is to say about this reference, as it is written here.
    #[inline]
    pub fn exact_key(&self, text: &str, purpose: Purpose) -> Key {
        let context =
            if Self::is_alike_in_directory(text) { self.directories[0] } else { self.document };
        // In one memo, it must not pass for the written key of `../x` in a directory further down.
        self.key(Context(!context.0), purpose, text.as_bytes())
    }

    /// A key that other directories share, for a reference that [is alike](Self::is_alike_in_directory)
    /// in one and resolves to the same URLs from them.
    #[inline(always)]
    pub fn shared_key(&self, text: &str, purpose: Purpose) -> Key {
        let (climbs, rest) = split_climbs(text);
        let context = match climbs {
            0 if rest.starts_with(b"/") || has_authority(rest) => self.root,
            _ => self.directories[climbs],
        };
        self.key(context, purpose, text.as_bytes())
    }

    /// For a reference as it is written: the shared key if it has one, else the exact one.
    pub fn written_key(&self, text: &str, purpose: Purpose) -> Key {
        if Self::is_alike_in_directory(text) {
            self.shared_key(text, purpose)
        } else {
            self.exact_key(text, purpose)
        }
    }

    /// A key that still more references share: `b/c` in one directory has that of `c` in `b`.
    /// `urls` are the base's, and `room` is for this function's use.
    pub fn path_key(&self, text: &str, purpose: Purpose, urls: &[Url], room: &mut Vec<u8>) -> Key {
        let (climbs, rest) = split_climbs(text);
        // These may make it another form of reference. The URL parser takes `C|` for a drive.
        let may_not_be_path = || {
            matches!(rest, [b'/' | b'\\', ..] | [_, b'|' | ..=b' ', ..])
                || memchr::memchr(b':', rest).is_some()
        };
        if !self.is_shared || !Self::is_alike_in_directory(text) || climbs == 0 && may_not_be_path()
        {
            return self.written_key(text, purpose);
        }
        room.clear();
        for (url, places) in urls.iter().zip(&self.places) {
            room.extend_from_slice(&url.as_str().as_bytes()[places[climbs].range()]);
            room.extend_from_slice(rest);
            // No text has this byte.
            room.push(u8::MAX);
        }
        self.key(self.root, purpose, room)
    }

    /// A key for something that depends on `more` as well.
    pub fn refine(&self, key: Key, more: impl Hash) -> Key {
        Key(self.seed.0.hash_one((key.0, more)))
    }

    /// `?q` and `#x` depend on the base's file name, and so does `http:?q`.
    #[inline(always)]
    pub fn is_alike_in_directory(text: &str) -> bool {
        let text = text.as_bytes();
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

fn places_of_directories(url: &Url) -> Places {
    let (start, mut directory) = (url[..Position::BeforePath].len(), directory_of(url.path()));
    std::array::from_fn(|_| {
        let place = Span::new(start..start + directory.len());
        directory = parent_directory(directory);
        place
    })
}

#[inline(always)]
fn has_authority(text: &[u8]) -> bool {
    text.starts_with(b"https://") || text.starts_with(b"http://")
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
        let mut hits = [0; 3];
        for round in 0..60_000 {
            let tops = [["http://a/", "https://b/x/"], ["file:///x/", "https://b/"]][round % 2];
            let directory = pick(&["a/", "b/", "/", "p", "?q", "a:/", "a/b/a/b/a/b/a/b/"], 3);
            let urls = tops.map(|top| Url::parse(&format!("{top}{directory}")).unwrap());
            let parts = [
                "../",
                "../",
                "/",
                "a",
                "a/",
                "b/",
                "./",
                "?r",
                "#",
                "http:",
                "http://",
                " ",
                "\t",
                "ht\ntp:",
                "\\",
                "a:/",
                "|",
                "../../../../../../../",
            ];
            let text = pick(&parts, 3);
            let resolved = urls.each_ref().map(|base| base.join(&text).ok());
            let (contexts, purpose) = (Contexts::new(&seed, &urls, ()), Purpose::Media);
            let keys = [
                contexts.exact_key(&text, purpose),
                contexts.written_key(&text, purpose),
                contexts.path_key(&text, purpose, &urls, &mut Vec::new()),
            ];
            for (kind, key) in keys.into_iter().enumerate() {
                hits[kind] += usize::from(memo.get(key).is_some());
                let known = memo.get_or_insert_with(key, || resolved.clone());
                assert_eq!(*known, resolved, "key {kind} of {text:?} against {urls:?}");
            }
        }
        assert!(hits[0] > 10_000 && hits[1] > 10_000 && hits[2] > hits[0], "{hits:?}");
    }
}
