//! Keys under which references that resolve alike share a cache entry.
//!
//! Pages repeat their references, and resolving one is the costly part of a job.

use std::hash::{BuildHasher, Hash, Hasher};
use std::sync::LazyLock;

use foldhash::quality::RandomState;
use smallvec::SmallVec;
use url::{Position, Url};

use crate::extract::{Purpose, Span};
use crate::resolve::{MOST_CLIMBS, climbs_plainly, directory_of, parent_directory, split_climbs};

/// A hash of all that a reference's outcome depends on, other than the reference itself.
#[derive(Clone, Copy)]
struct Context(u64);

/// Makes the keys of the references under one base.
pub(crate) struct BaseKeys {
    /// The context of references with no path of their own.
    document: Context,
    /// The base's directory, then each one above it. The root is above itself.
    directories: [Context; MOST_CLIMBS + 1],
    root: Context,
    /// There is one entry for each deployment.
    spans: SmallVec<[DirectorySpans; 2]>,
    /// Whether other bases can share keys. If not, all contexts are the document's.
    is_shared: bool,
    /// A copy of [`SEED`] is quicker to reach.
    seed: RandomState,
}

/// Where a URL's directory, and then each one above it, stands in the URL.
type DirectorySpans = [Span; MOST_CLIMBS + 1];

/// The seed is random, so that no page can be written to collide. By chance, less than one run in
/// ten million would see that.
static SEED: LazyLock<RandomState> = LazyLock::new(RandomState::default);

/// A reference in its context, as a 64-bit hash.
#[derive(Clone, Copy, Default, Eq, Hash, PartialEq)]
pub(crate) struct CacheKey(pub(super) u64);

impl BaseKeys {
    /// The keys of a base that has these URLs, one for each deployment. `flags` is all else
    /// about its page that bears on links.
    pub fn new(urls: &[Url], flags: impl Hash) -> Self {
        let mut shared = SEED.build_hasher();
        flags.hash(&mut shared);
        urls.iter().for_each(|url| url[..Position::BeforePath].hash(&mut shared));
        let context = |parts: &mut dyn Iterator<Item = &str>| {
            let mut hasher = shared.clone();
            parts.for_each(|part| part.hash(&mut hasher));
            Context(hasher.finish())
        };
        let document = context(&mut urls.iter().map(Url::as_str));
        let is_shared = urls.iter().all(climbs_plainly);
        let root = if is_shared { context(&mut urls.iter().map(|_| "/")) } else { document };
        let spans: SmallVec<[DirectorySpans; 2]> = urls.iter().map(directory_spans).collect();
        let mut directories = [root; MOST_CLIMBS + 1];
        for (climbs, directory) in directories.iter_mut().enumerate() {
            let mut paths =
                (urls.iter().zip(&spans)).map(|(url, spans)| &url.as_str()[spans[climbs].range()]);
            if !is_shared || paths.clone().all(|path| path == "/") {
                break;
            }
            *directory = context(&mut paths);
        }
        Self { document, directories, root, spans, is_shared, seed: SEED.clone() }
    }

    #[inline(always)]
    fn key(&self, context: Context, purpose: Purpose, text: &[u8]) -> CacheKey {
        let mut hasher = self.seed.build_hasher();
        hasher.write(text);
        hasher.write_u64(context.0 ^ purpose as u64);
        CacheKey(hasher.finish())
    }

    /// A key for all that there is to say about this reference, as it is written here.
    #[inline]
    pub fn exact_key(&self, text: &str, purpose: Purpose) -> CacheKey {
        let context =
            if Self::is_alike_in_directory(text) { self.directories[0] } else { self.document };
        // In one cache, it must not pass for the written key of `../x` in a directory further down.
        self.key(Context(!context.0), purpose, text.as_bytes())
    }

    /// A key that other directories share, for a reference that [is alike](Self::is_alike_in_directory)
    /// in one and resolves to the same URLs from them.
    #[inline(always)]
    pub fn shared_key(&self, text: &str, purpose: Purpose) -> CacheKey {
        let (climbs, rest) = split_climbs(text);
        let context = match climbs {
            0 if rest.starts_with(b"/") || has_authority(rest) => self.root,
            _ => self.directories[climbs],
        };
        self.key(context, purpose, text.as_bytes())
    }

    /// For a reference as it is written: the shared key if it has one, else the exact one.
    pub fn written_key(&self, text: &str, purpose: Purpose) -> CacheKey {
        if Self::is_alike_in_directory(text) {
            self.shared_key(text, purpose)
        } else {
            self.exact_key(text, purpose)
        }
    }

    /// A key that still more references share: `b/c` in one directory has that of `c` in `b`.
    /// `urls` are the base's, and `buffer` is for this function's use.
    pub fn path_key(
        &self,
        text: &str,
        purpose: Purpose,
        urls: &[Url],
        buffer: &mut Vec<u8>,
    ) -> CacheKey {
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
        buffer.clear();
        for (url, spans) in urls.iter().zip(&self.spans) {
            buffer.extend_from_slice(&url.as_str().as_bytes()[spans[climbs].range()]);
            buffer.extend_from_slice(rest);
            // No text has this byte.
            buffer.push(u8::MAX);
        }
        self.key(self.root, purpose, buffer)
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

impl CacheKey {
    /// A key for anything else.
    pub fn of(parts: impl IntoIterator<Item = impl Hash>) -> Self {
        let mut hasher = SEED.build_hasher();
        parts.into_iter().for_each(|part| part.hash(&mut hasher));
        Self(hasher.finish())
    }
}

fn directory_spans(url: &Url) -> DirectorySpans {
    let (start, mut directory) = (url[..Position::BeforePath].len(), directory_of(url.path()));
    std::array::from_fn(|_| {
        let span = Span::new(start..start + directory.len());
        directory = parent_directory(directory);
        span
    })
}

#[inline(always)]
fn has_authority(text: &[u8]) -> bool {
    text.starts_with(b"https://") || text.starts_with(b"http://")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::site::BoundedCache;

    #[test]
    fn references_that_share_a_key_resolve_alike() {
        let mut random = fastrand::Rng::with_seed(2);
        let mut pick = move |parts: &[&str], most| {
            (0..random.usize(..=most))
                .map(|_| parts[random.usize(..parts.len())])
                .collect::<String>()
        };
        let mut cache = BoundedCache::with_capacity(usize::MAX);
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
            let (base_keys, purpose) = (BaseKeys::new(&urls, ()), Purpose::Media);
            let keys = [
                base_keys.exact_key(&text, purpose),
                base_keys.written_key(&text, purpose),
                base_keys.path_key(&text, purpose, &urls, &mut Vec::new()),
            ];
            for (kind, key) in keys.into_iter().enumerate() {
                if let Some(known) = cache.get(key) {
                    hits[kind] += 1;
                    assert_eq!(*known, resolved, "key {kind} of {text:?} against {urls:?}");
                }
                cache.insert(key, resolved.clone());
            }
        }
        assert!(hits[0] > 10_000 && hits[1] > 10_000 && hits[2] > hits[0], "{hits:?}");
    }
}
