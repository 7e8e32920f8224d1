//! Nothing is written through a symbolic link, and nothing is copied from outside the tree.

use std::fs;

use crate::common::Scratch;
use crate::{expect, expect_refusal};

const OLD: &str = "<a href=/top.html>";

fn link_at(scratch: &Scratch, path: &str) -> Option<String> {
    fs::read_link(scratch.path(path)).ok().map(|target| target.to_str().unwrap().to_owned())
}

#[test]
fn links_whose_text_is_that_of_their_file_stay_links() {
    let scratch = Scratch::with(&[("en/a.html", OLD)]);
    let links = [
        ("de/a.html", "../en/a.html"),
        ("latest", "en"),
        ("en/loop", "."),
        ("gone.html", "nowhere"),
        ("self", "self"),
    ];
    links.iter().for_each(|(path, target)| scratch.symlink(&format!("site/{path}"), target));
    for (output, dir) in [("--out out", "out"), ("--in-place", "site")] {
        let run = expect(0, &scratch, &format!("rewrite site --style relative {output}"));
        assert!(run.stdout.starts_with("Rewrote 1 link in 1 file."), "{}", run.stdout);
        assert_eq!(scratch.read(&format!("{dir}/latest/loop/a.html")), "<a href=../top.html>");
        for (path, target) in links {
            assert_eq!(link_at(&scratch, &format!("{dir}/{path}")).as_deref(), Some(target));
        }
    }
}

#[test]
fn an_absolute_link_into_the_tree_leads_into_the_copy() {
    let scratch = Scratch::with(&[("a.html", OLD)]);
    scratch.symlink("site/b.html", scratch.path("site/a.html").to_str().unwrap());
    expect(0, &scratch, "rewrite site --move-to /v2/ --out out");
    assert_eq!(link_at(&scratch, "out/b.html").as_deref(), Some("a.html"));
}

#[test]
fn one_file_that_needs_two_texts_becomes_two_or_is_refused() {
    let scratch = Scratch::with(&[("d/a.html", OLD), ("d/i.png", "image"), ("other.html", OLD)]);
    scratch.symlink("site/b.html", "d/a.html");
    scratch.symlink("site/x/y", "../d");
    for output in ["--in-place", "--diff"] {
        expect_refusal(
            &scratch,
            &format!("rewrite site --style relative {output}"),
            "b.html: through a symbolic link this is also d/a.html",
        );
    }
    assert_eq!(scratch.read("site/other.html"), OLD);
    expect(0, &scratch, "rewrite site --style relative --out out");
    let texts = ["b.html", "d/a.html", "x/y/a.html", "x/y/i.png"]
        .map(|path| scratch.read(&format!("out/{path}")));
    assert_eq!(
        texts,
        ["<a href=top.html>", "<a href=../top.html>", "<a href=../../top.html>", "image"]
    );
}

#[test]
fn a_linked_directory_does_not_show_a_text_that_is_meant_for_another_depth() {
    let scratch = Scratch::with(&[("p/q/a.html", OLD)]);
    scratch.symlink("site/d/a.html", "../p/q/a.html");
    scratch.symlink("site/p/e", "../d");
    expect(0, &scratch, "rewrite site --style relative --out out");
    let texts = ["d/a.html", "p/e/a.html"].map(|path| scratch.read(&format!("out/{path}")));
    assert_eq!(texts, ["<a href=../top.html>", "<a href=../../top.html>"]);
}

#[test]
fn what_lies_outside_is_neither_written_nor_copied() {
    let scratch = Scratch::with(&[("index.html", OLD), (".git/annex/key", "annexed")]);
    scratch.write("theme/page.html", OLD);
    scratch.symlink("theme/back.html", "../site/index.html");
    scratch.symlink("site/theme", "../theme");
    scratch.symlink("site/page.html", "../theme/page.html");
    scratch.symlink("site/big.bin", ".git/annex/key");
    let run = expect(1, &scratch, "rewrite site --move-to /v2/ --style relative --out deep/out");
    assert!(run.stdout.contains("outside the site (3):\n  site/page.html\n"), "{}", run.stdout);
    assert_eq!(link_at(&scratch, "deep/out/theme").as_deref(), Some("../../theme"));
    assert_eq!(link_at(&scratch, "deep/out/page.html").as_deref(), Some("../../theme/page.html"));
    assert_eq!(scratch.read("deep/out/big.bin"), "annexed");
    expect(0, &scratch, "rewrite site --style relative --in-place");
    assert_eq!(
        [scratch.read("theme/page.html"), scratch.read("site/index.html")],
        [OLD, "<a href=top.html>"]
    );
}

#[test]
fn the_copy_is_not_put_through_a_link() {
    let scratch = Scratch::with(&[("index.html", OLD)]);
    fs::create_dir(scratch.path("empty")).unwrap();
    scratch.symlink("out", "empty");
    scratch.symlink("alias", "site");
    expect_refusal(&scratch, "rewrite site --style relative --out out/", "symbolic link");
    expect_refusal(&scratch, "rewrite site --style relative --out alias/out", "inside the site");
}

#[test]
fn a_diff_names_the_real_path_of_the_tree() {
    let scratch = Scratch::with(&[("index.html", OLD)]);
    scratch.symlink("alias", "site");
    assert!(
        expect(1, &scratch, "rewrite alias --style relative --diff")
            .stdout
            .starts_with("--- a/site/index.html\n")
    );
}
