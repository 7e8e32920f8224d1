//! The links of sitemaps, RSS, Atom and OpenSearch descriptions.

use std::ops::Range;

use super::namespaces::Vocabulary;
use super::tag::StartTag;
use crate::extract::collector::Collector;
use crate::extract::html;
use crate::extract::link::{Holder, Link, Purpose};
use crate::extract::unescape::Piece;

pub(super) struct Feed<'a> {
    /// What an element with no namespace belongs to.
    vocabulary: Vocabulary,
    open: Vec<Open<'a>>,
    entry: FeedEntry,
    /// The links from this one on were found by the link table, and have yet to be adopted.
    adopted: usize,
}

struct Open<'a> {
    local_name: &'a str,
    /// The `xml:base` in force.
    base: Option<u32>,
    content: Content,
    pieces: Vec<Piece>,
}

/// What an element's content is.
#[derive(Clone, Copy)]
enum Content {
    Other,
    Entry,
    Url(Purpose, &'static Holder),
    EntryUrl,
    Html,
    Xhtml,
    /// An element in the midst of a URL or of escaped HTML. A link in it would lie inside another.
    WithinText,
}

impl Content {
    fn is_text(self) -> bool {
        matches!(self, Self::Url(..) | Self::EntryUrl | Self::Html)
    }
}

#[derive(Default)]
struct FeedEntry {
    /// Its own link.
    link: Option<u32>,
    /// The links of its HTML.
    content: Vec<Range<usize>>,
}

macro_rules! holder {
    ($element:literal) => {
        &const { Holder::element($element) }
    };
    ($element:literal, $attribute:literal) => {
        &const { Holder::attribute($element, $attribute) }
    };
}

impl<'a> Feed<'a> {
    pub fn with_root(root: &StartTag<'_, '_>, out: &Collector<'_>) -> Option<Self> {
        use Vocabulary::{Atom, OpenSearch, Rdf, Rss, Sitemap};
        let vocabulary = match (root.vocabulary, root.local_name) {
            (Vocabulary::None | Sitemap, "urlset" | "sitemapindex") => Sitemap,
            (Vocabulary::None | Rss, "rss") => Rss,
            // RSS 1.0 always has a namespace.
            (Rdf, "RDF") => Rdf,
            (Vocabulary::None | Atom, "feed") | (Atom, "entry") => Atom,
            (Vocabulary::None | OpenSearch, "OpenSearchDescription") => OpenSearch,
            _ => return None,
        };
        Some(Self {
            vocabulary,
            open: Vec::new(),
            entry: FeedEntry::default(),
            adopted: out.next_link(),
        })
    }

    /// Says whether the element is part of an entry's XHTML, and so is for the link table.
    pub fn start(&mut self, tag: &StartTag<'a, '_>, out: &mut Collector<'_>) -> bool {
        self.adopt_html(out);
        let outer = self.open.last();
        let parent = outer.map_or("", |outer| outer.local_name);
        let mut base = outer.and_then(|outer| outer.base);
        let is_xhtml = outer.is_some_and(|outer| matches!(outer.content, Content::Xhtml));
        if outer.is_some_and(|outer| {
            outer.content.is_text() || matches!(outer.content, Content::WithinText)
        }) {
            let (local_name, content) = (tag.local_name, Content::WithinText);
            self.open.push(Open { local_name, base, content, pieces: Vec::new() });
            return false;
        }
        if let Some(value) = tag.attribute("xml:base") {
            const HOLDER: &Holder = &Holder { element: None, attribute: Some("xml:base") };
            let index = out.next_link();
            out.url(&[value], Purpose::Base, HOLDER);
            out.set_base(index..out.next_link(), base);
            base = link_at(index, out).or(base);
        }
        let first_link = out.next_link();
        let vocabulary =
            if tag.vocabulary == Vocabulary::None { self.vocabulary } else { tag.vocabulary };
        let content = if is_xhtml {
            Content::Xhtml
        } else {
            attribute_link(vocabulary, tag, out);
            out.set_base(first_link..out.next_link(), base);
            content(vocabulary, parent, tag, out)
        };
        if (parent, vocabulary, tag.local_name) == ("entry", Vocabulary::Atom, "link")
            && tag.attribute("rel").is_none_or(|rel| out.read(rel) == "alternate")
        {
            self.entry.link = self.entry.link.or(link_at(first_link, out));
        }
        if matches!(content, Content::Entry) {
            self.entry = FeedEntry::default();
        }
        self.open.push(Open { local_name: tag.local_name, base, content, pieces: Vec::new() });
        self.adopted = out.next_link();
        is_xhtml
    }

    pub fn text(&mut self, piece: Piece) {
        if let Some(open) = self.open.last_mut()
            && open.content.is_text()
        {
            piece.append_to(&mut open.pieces);
        }
    }

    pub fn end(&mut self, out: &mut Collector<'_>) {
        if let Some(Open { content: Content::Html, pieces, .. }) = self.open.last() {
            out.embedded(pieces, html::read_embedded);
        }
        self.adopt_html(out);
        let Some(Open { base, content, pieces, .. }) = self.open.pop() else { return };
        let first_link = out.next_link();
        match content {
            Content::Url(purpose, holder) => out.url(&pieces, purpose, holder),
            Content::EntryUrl => {
                out.url(&pieces, Purpose::Published, holder!("link"));
                self.entry.link = self.entry.link.or(link_at(first_link, out));
            }
            Content::Entry => {
                let FeedEntry { link, content } = std::mem::take(&mut self.entry);
                content.into_iter().for_each(|links| out.set_base(links, link));
            }
            Content::Html | Content::Xhtml | Content::WithinText | Content::Other => {}
        }
        out.set_base(first_link..out.next_link(), base);
        self.adopted = out.next_link();
    }

    /// Makes the links of the current element's HTML the feed's: they are read away from the site.
    fn adopt_html(&mut self, out: &mut Collector<'_>) {
        let links = self.adopted..out.next_link();
        if links.is_empty() {
            return;
        }
        out.publish(links.start);
        out.set_base(links.clone(), self.open.last().and_then(|open| open.base));
        self.entry.content.push(links);
    }
}

/// The index, if a link has been added there.
fn link_at(index: usize, out: &Collector<'_>) -> Option<u32> {
    (index < out.next_link()).then_some(index as u32)
}

fn attribute_link(vocabulary: Vocabulary, tag: &StartTag<'_, '_>, out: &mut Collector<'_>) {
    use Vocabulary::{Atom, Itunes, MediaRss, OpenSearch, Rss, Xhtml};
    let holder: &Holder = match (vocabulary, tag.local_name) {
        (Atom | Xhtml, "link") => holder!("link", "href"),
        (Atom, "content") => holder!("content", "src"),
        (Rss, "enclosure") => holder!("enclosure", "url"),
        (Rss, "source") => holder!("source", "url"),
        (MediaRss, "content") => holder!("media:content", "url"),
        (MediaRss, "thumbnail") => holder!("media:thumbnail", "url"),
        (MediaRss, "player") => holder!("media:player", "url"),
        (Itunes, "image") => holder!("itunes:image", "href"),
        (OpenSearch, "Url") => return search_template(tag, out),
        _ => return,
    };
    if let Some(value) = holder.attribute.and_then(|name| tag.attribute(name)) {
        out.url(&[value], Purpose::Published, holder);
    }
}

fn search_template(tag: &StartTag<'_, '_>, out: &mut Collector<'_>) {
    const HOLDER: &Holder = holder!("Url", "template");
    let Some(template) = tag.attribute("template") else { return };
    let link = out.link(&[template], Purpose::Published, HOLDER);
    let is_posted =
        tag.attribute("method").is_some_and(|it| out.read(it).eq_ignore_ascii_case("post"));
    let (start, fragment) = link.text.split_once('#').unwrap_or((&link.text, ""));
    let is_open = fragment.contains('{') || start.split('?').take(1).any(|path| path.contains('{'));
    if !link.text.is_empty() {
        let purpose = if is_posted || is_open { Purpose::Endpoint } else { link.purpose };
        out.push(Link { purpose, ..link });
    }
}

fn content(
    vocabulary: Vocabulary,
    parent: &str,
    tag: &StartTag<'_, '_>,
    out: &Collector<'_>,
) -> Content {
    use Vocabulary::{Atom, OpenSearch, Rss, RssContent, Sitemap, SitemapImage, SitemapVideo};
    let published = |holder| Content::Url(Purpose::Published, holder);
    match (vocabulary, parent, tag.local_name) {
        (Sitemap, "url", "loc") => Content::Url(Purpose::SitemapEntry, holder!("loc")),
        (Sitemap, "sitemap", "loc") => published(holder!("loc")),
        (SitemapImage, _, "loc") => published(holder!("image:loc")),
        (SitemapVideo, _, "thumbnail_loc") => published(holder!("video:thumbnail_loc")),
        (SitemapVideo, _, "content_loc") => published(holder!("video:content_loc")),
        (SitemapVideo, _, "player_loc") => published(holder!("video:player_loc")),

        (Rss, _, "item") | (Atom, _, "entry") => Content::Entry,
        (Rss, "item", "link") => Content::EntryUrl,
        (Rss, _, "link") => published(holder!("link")),
        (Rss, "image", "url") => published(holder!("url")),
        (Rss, "item", "comments") => published(holder!("comments")),
        (Rss, "item", "description") | (RssContent, _, "encoded") => Content::Html,

        (Atom, _, "icon") => published(holder!("icon")),
        (Atom, _, "logo") => published(holder!("logo")),
        (Atom, _, "uri") => published(holder!("uri")),
        (Atom, _, "content" | "summary" | "title" | "subtitle" | "rights") => {
            match tag.attribute("type").map(|kind| out.read(kind)).as_deref() {
                Some("html" | "text/html") => Content::Html,
                Some("xhtml" | "application/xhtml+xml") => Content::Xhtml,
                _ => Content::Other,
            }
        }

        (OpenSearch, _, "Image") => published(holder!("Image")),
        (OpenSearch, _, "SearchForm") => published(holder!("SearchForm")),
        _ => Content::Other,
    }
}
