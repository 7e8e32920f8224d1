//! Keeping the URLs of an earlier release alive: `--previous`, `--write-urls` and `redirects`.

#[path = "../common/mod.rs"]
mod common;
mod lists;
mod matching;
#[path = "../../benches/common/moves.rs"]
mod moves;
mod previous;
mod redirects;

use common::Scratch;

/// A scratch directory with one release in `old/`, and the next in `site/`. Both have a home page.
fn releases(old: &[(&str, &str)], new: &[(&str, &str)]) -> Scratch {
    let scratch = Scratch::with(&[&[("index.html", "")], new].concat());
    for (path, text) in [&[("index.html", "")], old].concat() {
        scratch.write(&format!("old/{path}"), text);
    }
    scratch
}

/// A page that shares nothing with one of another topic.
fn about(topic: &str) -> String {
    format!(
        "<title>{topic}</title><h2 id={topic}-1>On {topic}</h2><p>{topic} is all that {topic} is"
    )
}
