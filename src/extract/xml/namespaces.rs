//! Namespace prefixes. quick-xml's resolver does not expand entities, which Illustrator writes
//! namespaces as.

use foldhash::HashMap;

/// The namespaces that hold links.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub(super) enum Vocabulary {
    None,
    Unknown,
    Xhtml,
    Svg,
    MathMl,
    Xlink,
    Sitemap,
    SitemapImage,
    SitemapVideo,
    Atom,
    Rdf,
    Rss,
    RssContent,
    MediaRss,
    Itunes,
    OpenSearch,
}

impl Vocabulary {
    pub fn named(uri: &str) -> Self {
        let without_scheme = uri.strip_prefix("http://").or_else(|| uri.strip_prefix("https://"));
        // Feed readers and crawlers forgive `https` and a final slash.
        match without_scheme.unwrap_or(uri).trim_end_matches('/') {
            "" => Self::None,
            "www.w3.org/1999/xhtml" => Self::Xhtml,
            "www.w3.org/2000/svg" => Self::Svg,
            "www.w3.org/1998/Math/MathML" => Self::MathMl,
            "www.w3.org/1999/xlink" => Self::Xlink,
            "www.sitemaps.org/schemas/sitemap/0.9" | "www.google.com/schemas/sitemap/0.84" => {
                Self::Sitemap
            }
            "www.google.com/schemas/sitemap-image/1.1" => Self::SitemapImage,
            "www.google.com/schemas/sitemap-video/1.1" => Self::SitemapVideo,
            "www.w3.org/2005/Atom" | "purl.org/atom/ns#" => Self::Atom,
            "www.w3.org/1999/02/22-rdf-syntax-ns#" => Self::Rdf,
            "purl.org/rss/1.0" | "backend.userland.com/rss2" => Self::Rss,
            "purl.org/rss/1.0/modules/content" => Self::RssContent,
            "search.yahoo.com/mrss" => Self::MediaRss,
            "www.itunes.com/dtds/podcast-1.0.dtd" => Self::Itunes,
            "a9.com/-/spec/opensearch/1.1" | "www.mozilla.org/2006/browser/search" => {
                Self::OpenSearch
            }
            _ => Self::Unknown,
        }
    }
}

pub(super) struct Namespaces<'a> {
    default: Vocabulary,
    /// What each prefix stands for.
    bound: HashMap<&'a str, Vocabulary>,
    /// The bindings to restore, each with the depth of the element that hid it.
    hidden: Vec<(usize, &'a str, Vocabulary)>,
    depth: usize,
}

impl<'a> Namespaces<'a> {
    pub fn new(default: Vocabulary) -> Self {
        let bound = [("xlink", Vocabulary::Xlink)].into_iter().collect();
        Self { default, bound, hidden: Vec::new(), depth: 0 }
    }

    pub fn enter(&mut self) {
        self.depth += 1;
    }

    pub fn bind(&mut self, prefix: &'a str, vocabulary: Vocabulary) {
        let hidden = std::mem::replace(self.binding(prefix), vocabulary);
        self.hidden.push((self.depth, prefix, hidden));
    }

    pub fn leave(&mut self) {
        while let Some((_, prefix, hidden)) = self.hidden.pop_if(|(depth, ..)| *depth == self.depth)
        {
            *self.binding(prefix) = hidden;
        }
        self.depth -= 1;
    }

    fn binding(&mut self, prefix: &'a str) -> &mut Vocabulary {
        match prefix {
            "" => &mut self.default,
            _ => self.bound.entry(prefix).or_insert(Vocabulary::Unknown),
        }
    }

    /// The namespace and local name of an element, or of an attribute that has a prefix.
    pub fn resolve(&self, name: &'a str) -> (Vocabulary, &'a str) {
        let colon = name.bytes().position(|byte| byte == b':');
        match colon.map_or(("", name), |at| (&name[..at], &name[at + 1..])) {
            ("", local_name) => (self.default, local_name),
            (prefix, local_name) => {
                (self.bound.get(prefix).copied().unwrap_or(Vocabulary::Unknown), local_name)
            }
        }
    }
}
