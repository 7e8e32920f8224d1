//! `--diff`.

use std::fs;
use std::process::Command;

use crate::common::{Scratch, linkshift, run_in};
use crate::companions::pack;
use crate::{contents_of, expect};

#[test]
fn a_diff_shows_the_changes_and_makes_none() {
    let scratch = Scratch::with(&[("a.html", "<p>\n<a href=/a.html>")]);
    scratch.write("site/a.html.gz", pack("gz", "<p>\n<a href=/a.html>"));
    let before = contents_of(&scratch.path("site"));
    let run = expect(1, &scratch, "rewrite site --style relative --diff");
    let no_newline = "\\ No newline at end of file";
    let hunk = format!(
        "@@ -1,2 +1,2 @@\n <p>\n-<a href=/a.html>\n{no_newline}\n+<a href=a.html>\n{no_newline}\n"
    );
    assert_eq!(run.stdout, format!("--- a/site/a.html\n+++ b/site/a.html\n{hunk}"));
    assert!(run.stderr.contains("a diff cannot show (1):\n  site/a.html.gz"), "{}", run.stderr);
    assert_eq!(contents_of(&scratch.path("site")), before);
    assert_eq!(expect(0, &scratch, "rewrite site --style root-relative --diff").stdout, "");
}

#[test]
fn paths_open_from_here_if_the_tree_is_below_and_else_from_the_tree() {
    let scratch = Scratch::with(&[("a.html", "<a href=/x>")]);
    fs::create_dir(scratch.path("beside")).unwrap();
    let absolute = scratch.path("site");
    for (here, dir, path) in [
        ("", "./site/", "site/a.html"),
        ("", absolute.to_str().unwrap(), "site/a.html"),
        ("site", ".", "a.html"),
        ("beside", "../site", "a.html"),
    ] {
        let diff =
            run_in(&scratch.path(here), &format!("rewrite {dir} --style relative --diff")).stdout;
        assert_eq!(diff.lines().next().unwrap(), format!("--- a/{path}"));
    }
}

#[test]
#[ignore = "needs git"]
fn git_applies_the_diff() {
    let scratch = Scratch::with(&[
        ("crlf.html", "<p>\r\n<a href=/x>\r\n<p>\r\n"),
        ("cr.html", "<p>\r<a href=/x>\r"),
        ("unended.html", "<a href=/x>\n<p>"),
        ("a b/café #1.html", "-- \n<a href=/x>\n++ \n\\\n"),
        ("joined.html", "<a href='/\nx\n'>\n<p>\n"),
        ("long.html", &"<a href=/x>\n<p>\n".repeat(2000)),
    ]);
    #[cfg(unix)]
    scratch.write("site/\"odd\\\t\n.html", "<a href=/x>\n");
    scratch.write("site/latin.html", b"<meta charset=latin1>\n<a href=/caf\xE9>\xA0\n");
    let utf16 = "\u{FEFF}<p>\n<a href=/x>\n".encode_utf16().flat_map(u16::to_le_bytes);
    scratch.write("site/utf16.html", utf16.collect::<Vec<_>>());
    expect(0, &scratch, "rewrite site --style relative --out out");

    let args = ["rewrite", "site", "--style", "relative", "--diff"];
    scratch.write(
        "patch",
        linkshift().args(args).current_dir(scratch.path("")).output().unwrap().stdout,
    );
    let git = Command::new("git")
        .args(["apply", "patch"])
        .current_dir(scratch.path(""))
        .output()
        .unwrap();
    assert!(git.status.success(), "{}", String::from_utf8_lossy(&git.stderr));
    assert_eq!(contents_of(&scratch.path("site")), contents_of(&scratch.path("out")));
}
