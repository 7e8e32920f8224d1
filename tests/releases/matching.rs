//! Where a removed page is said to have moved.

use fastrand::Rng;

use crate::common::Scratch;
use crate::{about, moves, releases};

fn suggestion(old: &[(&str, &str)], new: &[(&str, &str)]) -> Option<String> {
    let report = releases(old, new).report("--previous old");
    report["findings"][0]["suggestion"].as_str().map(str::to_owned)
}

/// A page of an API's docs, which is mostly what its siblings are.
fn generated(name: &str, text: &str) -> String {
    let boilerplate: Vec<_> = (0..150).map(|word| format!("common{word}")).collect();
    format!(
        "<title>{name} in the API</title><nav>Home Index</nav><main><h1>{name}</h1><p>{text}</p>\
         <h2 id=methods>Methods</h2><p>{}</p></main>",
        boilerplate.join(" ")
    )
}

#[test]
fn pages_that_are_moved_and_edited_at_random_are_found() {
    let (site, mut random) = (Scratch::with(&[]), Rng::with_seed(7));
    for page in 0..400 {
        let words: Vec<_> =
            (0..random.u8(8..80)).map(|_| format!("w{}", random.u16(..300))).collect();
        let text = generated(&format!("Item{}", page % 150), &words.join(" "));
        site.write(&format!("site/d{}/p{page}.html", page % 7), text);
    }
    let score = moves::score(&site.path("site"), 0.4, 1);
    assert!(score.moved > 100 && score.deleted > 10, "{score}");
    assert!(score.found_share() >= 0.95 && score.wrong.is_empty(), "{score}: {:?}", score.missed);
}

#[test]
fn a_sibling_that_shares_only_boilerplate_is_not_suggested() {
    let pages = ["Kept", "Stays", "Gone", "New"].map(|name| generated(name, &format!("A {name}.")));
    let kept = [("a.html", &*pages[0]), ("b.html", &*pages[1])];
    let [old, new] = [("gone.html", &*pages[2]), ("new.html", &*pages[3])];
    assert_eq!(suggestion(&[kept[0], kept[1], old], &[kept[0], kept[1], new]), None);
}

#[test]
fn a_title_alone_is_not_enough_where_the_text_differs() {
    let old = [("a.html", "<title>Overview</title>How the kiln is fired")];
    assert_eq!(
        suggestion(&old, &[("b.html", "<title>Overview</title>Prices of our glazes")]),
        None
    );
}

#[test]
fn of_two_copies_only_the_one_with_the_old_name_is_suggested() {
    let page = &*about("kiln");
    assert_eq!(suggestion(&[("a.html", page)], &[("x/b.html", page), ("x/c.html", page)]), None);
    let new = [("x/a/index.html", page), ("x/c.html", page)];
    assert_eq!(suggestion(&[("a.html", page)], &new).as_deref(), Some("x/a/"));
}

#[test]
fn text_with_no_spaces_is_compared_too() {
    let old = [(
        "a.html",
        "<title>窯の設置</title>窯には専用の回路が必要です。最初の焼成の前に換気します。",
    )];
    let new = [(
        "b.html",
        "<title>窯の準備</title>窯には専用の回路が必要です。最初の焼成の前に必ず換気します。",
    )];
    assert_eq!(suggestion(&old, &new).as_deref(), Some("b.html"));
}
