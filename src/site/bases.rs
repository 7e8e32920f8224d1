//! What the links of one document resolve against.

use encoding_rs::Encoding;
use hashbrown::HashMap;
use url::Url;

use crate::extract::Link;
use crate::resolve::join;

/// A `T`, such as a URL, for the document itself and for each base in it, worked out once.
pub(crate) struct Bases<T> {
    own: T,
    by_link: HashMap<u32, T>,
}

impl<T> Bases<T> {
    pub fn new(own: T) -> Self {
        Self { own, by_link: HashMap::new() }
    }

    /// The `T` of the document itself.
    pub fn document(&self) -> &T {
        &self.own
    }

    /// The `T` that `link`, one of `links`, resolves against. `derive` is given a base's own
    /// fallback, and the base with its index.
    #[inline(always)]
    pub fn of(
        &mut self,
        link: &Link<'_>,
        links: &[Link<'_>],
        derive: impl FnMut(&T, &Link<'_>, u32) -> T,
    ) -> &T {
        match link.base {
            None => &self.own,
            Some(base) => self.under(base, links, derive),
        }
    }

    fn under(
        &mut self,
        base: u32,
        links: &[Link<'_>],
        mut derive: impl FnMut(&T, &Link<'_>, u32) -> T,
    ) -> &T {
        let chain = std::iter::successors(Some(base), |&index| links[index as usize].base);
        let unknown: Vec<_> = chain.take_while(|index| !self.by_link.contains_key(index)).collect();
        for index in unknown.into_iter().rev() {
            let link = &links[index as usize];
            let fallback = link.base.map_or(&self.own, |outer| &self.by_link[&outer]);
            let derived = derive(fallback, link, index);
            self.by_link.insert(index, derived);
        }
        &self.by_link[&base]
    }
}

impl Bases<Url> {
    pub fn url_for(
        &mut self,
        link: &Link<'_>,
        links: &[Link<'_>],
        encoding: &'static Encoding,
    ) -> &Url {
        self.of(link, links, |fallback, base, _| {
            base_url(fallback, &base.text, encoding).unwrap_or_else(|| fallback.clone())
        })
    }
}

/// The URL that a base sets, or `None` if browsers pass over it and keep the fallback.
///
/// <https://html.spec.whatwg.org/#set-the-frozen-base-url>
pub(crate) fn base_url(fallback: &Url, href: &str, encoding: &'static Encoding) -> Option<Url> {
    join(fallback, href, encoding).ok().filter(|url| !matches!(url.scheme(), "data" | "javascript"))
}
