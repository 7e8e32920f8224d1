//! A crawler, which prints each page with the text of the link that led to it.
//!
//! It reads fixtures/course where a real one would make requests.

use std::collections::{HashSet, VecDeque};
use std::fs;

use linkshift::{Role, printable};

const HOME: &str = "http://data.example.org:8080/comp348/";

fn fetch(url: &str) -> Option<String> {
    let path = url.strip_prefix(HOME)?;
    let path = if path.is_empty() { "index.html" } else { path };
    fs::read_to_string(format!("fixtures/course/{path}")).ok()
}

fn main() -> Result<(), linkshift::Error> {
    let mut queue = VecDeque::from([(HOME.to_owned(), "Home".to_owned())]);
    let mut seen = HashSet::from([HOME.to_owned()]);
    while let Some((url, text)) = queue.pop_front() {
        let Some(page) = fetch(&url) else { continue };
        println!("{url}  {}", printable(&text));
        for link in linkshift::links(&page, &url)? {
            let rel = link.rel.as_deref().unwrap_or_default();
            if link.role != Role::Navigation || rel.split(' ').any(|it| it == "nofollow") {
                continue;
            }
            let Some(target) = link.url().and_then(|url| url.split('#').next()) else { continue };
            if target.starts_with(HOME) && seen.insert(target.to_owned()) {
                queue.push_back((target.to_owned(), link.text.unwrap_or_default()));
            }
        }
    }
    Ok(())
}
