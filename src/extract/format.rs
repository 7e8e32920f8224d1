//! Which files hold links, by their names.

use super::indexes::Index;

/// The format that a file is read as.
#[derive(Clone, Copy, Debug, Eq, Hash, PartialEq)]
pub(crate) enum Format {
    Html,
    Xhtml,
    Svg,
    Css,
    /// A sitemap, a feed or an OpenSearch description, if its root element says so.
    Xml,
    Manifest,
    JsonFeed,
    /// A search index or a version menu.
    Index(Index),
    Robots,
    JavaScript,
    /// JSON, or other text that scripts read. It has no links.
    Data,
    /// A host's redirect rules. Only the server that reads them knows their links.
    Rules,
}

impl Format {
    /// The format of the file at a tree path, as a server would tell it from the extension.
    pub fn of(path: &[u8]) -> Option<Self> {
        if path == b"robots.txt" {
            return Some(Self::Robots);
        }
        // wget keeps the query in the name of a file, as in `s.css?ver=4`.
        Self::of_extension(path).or_else(|| {
            let before_query = &path[..memchr::memchr(b'?', path)?];
            Self::of_extension(before_query)
        })
    }

    fn of_extension(path: &[u8]) -> Option<Self> {
        const EXTENSIONS: &[(&[u8], Format)] = &[
            (b"html", Format::Html),
            (b"htm", Format::Html),
            (b"xhtml", Format::Xhtml),
            (b"svg", Format::Svg),
            (b"css", Format::Css),
            (b"xml", Format::Xml),
            (b"rss", Format::Xml),
            (b"atom", Format::Xml),
            (b"rdf", Format::Xml),
            (b"osdx", Format::Xml),
            (b"webmanifest", Format::Manifest),
            (b"js", Format::JavaScript),
            (b"mjs", Format::JavaScript),
            (b"cjs", Format::JavaScript),
            (b"json", Format::Data),
            (b"shtml", Format::Html),
            (b"shtm", Format::Html),
        ];
        let extension = &path[path.iter().rposition(|&byte| byte == b'.')? + 1..];
        EXTENSIONS
            .iter()
            .find(|(known, _)| known.eq_ignore_ascii_case(extension))
            .map(|&(_, format)| format)
    }

    pub fn is_page(self) -> bool {
        matches!(self, Self::Html | Self::Xhtml)
    }

    pub fn is_markup(self) -> bool {
        matches!(self, Self::Html | Self::Xhtml | Self::Svg | Self::Xml)
    }

    /// Whether a fragment names an element of the file.
    pub fn has_anchors(self) -> bool {
        self.is_page() || self == Self::Svg
    }
}
