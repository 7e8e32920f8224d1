//! `check --fix`.

use crate::common::Scratch;
use crate::companions::sha256;
use crate::expect;

const CHECK: &str = "check site --base-url https://a.example/p/";

#[test]
fn certain_suggestions_are_applied_and_guesses_are_not() {
    let old = "<a href=About.HTML?a&amp;b#x></a><img srcset='/i.png 2x'><a href='https://a.example/p/about.html'></a><a href=abuot.html>";
    let new = "<a href=about.html?a&amp;b#x></a><img srcset='/p/i.png 2x'><a href='about.html'></a><a href=abuot.html>";
    let scratch = Scratch::with(&[("index.html", old), ("about.html", "<p id=x>"), ("i.png", "")]);

    let shown = expect(1, &scratch, &format!("{CHECK} --fix --diff"));
    assert!(shown.stdout.contains(&format!("\n+{new}\n")), "{}", shown.stdout);
    assert_eq!(scratch.read("site/index.html"), old);

    let fixed = expect(1, &scratch, &format!("{CHECK} --fix"));
    assert_eq!(scratch.read("site/index.html"), new);
    assert!(fixed.stderr.starts_with("Rewrote 3 links in 1 file."), "{}", fixed.stderr);
    assert!(
        fixed.stdout.contains("abuot.html") && !fixed.stdout.contains("About.HTML"),
        "{}",
        fixed.stdout
    );
}

#[test]
fn a_fixed_tree_passes_with_its_hashes_in_step() {
    let page = |sheet| format!("<link rel=stylesheet href=s.css integrity='{}'>", sha256(sheet));
    let (old, new) = ("p{b:url(I.png)}", "p{b:url(i.png)}");
    let scratch = Scratch::with(&[("index.html", &page(old)), ("s.css", old), ("i.png", "")]);
    expect(0, &scratch, &format!("{CHECK} --fix"));
    assert_eq!([scratch.read("site/index.html"), scratch.read("site/s.css")], [&page(new), new]);
    assert_eq!(expect(0, &scratch, &format!("{CHECK} --fix --diff")).stdout, "");
}

#[test]
fn what_is_ignored_or_allowed_is_not_fixed() {
    let page = "<a href=A.html data-linkshift-ignore></a><a href=B.html></a><a href=https://a.example/p/a.html>";
    let scratch = Scratch::with(&[("index.html", page), ("a.html", ""), ("b.html", "")]);
    expect(0, &scratch, &format!("{CHECK} --fix --ignore B.html --allow pinned-origin"));
    assert_eq!(scratch.read("site/index.html"), page);
}

#[test]
fn a_link_that_changed_since_the_check_is_left() {
    let scratch = Scratch::with(&[("index.html", "<a href=A.html>"), ("a.html", "")]);
    let report = linkshift::check(scratch.path("site"), &Default::default()).unwrap();
    scratch.write("site/index.html", "<a href=other.html>");
    let summary = linkshift::fix(&report, &Default::default(), linkshift::Output::InPlace).unwrap();
    assert!(!summary.kept_every_link());
    assert_eq!(scratch.read("site/index.html"), "<a href=other.html>");
}
