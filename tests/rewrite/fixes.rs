//! `check --fix`.

use crate::common::Scratch;
use crate::companions::sha256;
use crate::{expect, expect_refusal};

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

#[test]
fn nothing_in_the_site_changes_on_an_inferred_base_url() {
    let page = |image| {
        format!(
            "<link rel=canonical href=https://a.example/latest/><img src={image}>\
             <a href=https://a.example/latest/></a><img src=/i.png><img src=/latest/I.png>\
             <img src=../latest/I.png>"
        )
    };
    let scratch = Scratch::with(&[("index.html", &page("I.png")), ("i.png", "")]);
    let remedy = "add --base-url https://a.example/latest/";
    expect_refusal(&scratch, "rewrite site --style relative --in-place", remedy);
    assert_eq!(scratch.read("site/index.html"), page("I.png"));

    let run = expect(1, &scratch, "check site --fix");
    assert_eq!(scratch.read("site/index.html"), page("i.png"));
    assert_eq!(run.stderr.matches(remedy).count(), 1, "{}", run.stderr);
    expect(0, &scratch, "check site --fix --base-url https://a.example/latest/");
}

#[test]
fn links_to_keep_are_not_fixed() {
    let page = |link| format!("<a href=https://a.example/p/a.html></a><a href={link}>");
    let old = page("https://a.example/p/");
    let scratch = Scratch::with(&[("index.html", &old), ("a.html", "")]);
    expect_refusal(&scratch, &format!("{CHECK} --keep a.html"), "--fix");
    scratch.write("linkshift.toml", "keep = ['a.html']");
    expect(0, &scratch, &format!("{CHECK} --fix"));
    assert_eq!(scratch.read("site/index.html"), page("./"));
}

#[test]
fn no_fix_makes_a_loop_of_redirects() {
    let refresh = |url| format!("<meta http-equiv=refresh content=0;url={url}>");
    let files = [
        ("a.html", &*refresh("A.html")),
        ("b.html", &refresh("/b.html")),
        ("c.html", &refresh("http://a.example/p/c.html")),
        ("d.html", &refresh("E.html")),
        ("e.html", &refresh("D.html")),
        ("_redirects", "http://old.example/p/f https://a.example/p/f.html 301!\n"),
        ("f.html", ""),
    ];
    let scratch = Scratch::with(&files);
    scratch.write("site/g.html", refresh("F.html"));
    expect(1, &scratch, &format!("{CHECK} --server netlify --fix"));
    expect(1, &scratch, &format!("{CHECK} --fix"));
    for (path, text) in files {
        assert_eq!(scratch.read(&format!("site/{path}")), text);
    }
    assert_eq!(scratch.read("site/g.html"), refresh("f.html"));
}

#[test]
fn an_option_for_a_whole_site_is_refused_for_a_document() {
    use linkshift::{Error, OptionsError, RewriteOptions};
    let options = RewriteOptions { move_to: "/v2/".parse().ok(), ..Default::default() };
    let result = linkshift::rewrite_document("a.html", b"", None, None, &options);
    assert!(matches!(result, Err(Error::Options(OptionsError::NeedsSite("move_to")))));
}
