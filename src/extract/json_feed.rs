//! The links of a JSON Feed. An item's `id` is no link: readers take an item with another for a new one.
//!
//! <https://www.jsonfeed.org/version/1.1/>

use super::html;
use super::json::Shape::{self, Array, Html, Item, Object, Url};
use super::link::{Holder, Purpose};

const fn url(key: &'static str) -> (&'static str, Shape) {
    (key, Url(Purpose::Published, Holder::element(key)))
}

const fn url_in(object: &'static str, key: &'static str) -> (&'static str, Shape) {
    (key, Url(Purpose::Published, Holder::attribute(object, key)))
}

const AUTHOR: Shape = Object(&[url_in("author", "url"), url_in("author", "avatar")]);

const ITEM: Shape = Object(&[
    url("url"),
    url("external_url"),
    url("image"),
    url("banner_image"),
    ("content_html", Html(html::read_embedded)),
    ("attachments", Array(&Object(&[url_in("attachments", "url")]))),
    ("author", AUTHOR),
    ("authors", Array(&AUTHOR)),
]);

pub(super) const FEED: Shape = Object(&[
    url("home_page_url"),
    url("feed_url"),
    url("next_url"),
    url("icon"),
    url("favicon"),
    ("author", AUTHOR),
    ("authors", Array(&AUTHOR)),
    ("items", Array(&Item(&ITEM, Holder::element("url")))),
]);
