//! A feed generator. Readers show an entry away from its page, so its links must be absolute.

use linkshift::{DocumentUrl, StandaloneDocument};
use serde_json::json;

const POSTS: [(&str, &str); 1] = [(
    "https://example.org/blog/2027/hello/",
    r##"<p><img src="map.png"> See <a href="../plans/">the plans</a><a href="#note-1">¹</a>.</p>"##,
)];

fn main() -> Result<(), linkshift::Error> {
    let mut items = Vec::new();
    for (url, html) in POSTS {
        let post = StandaloneDocument::from_text(html).at(url.parse::<DocumentUrl>()?);
        let content = post.with_fragments(true).absolutize()?;
        items.push(json!({ "id": url, "url": url, "content_html": content }));
    }
    let feed =
        json!({ "version": "https://jsonfeed.org/version/1.1", "title": "Blog", "items": items });
    println!("{feed:#}");
    Ok(())
}
