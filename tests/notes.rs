//! What a check says, or refuses, where a silent pass would mislead.

mod common;

use common::Scratch;

fn notes(site: &Scratch, options: &str) -> Vec<String> {
    serde_json::from_value(site.report(options)["notes"].take()).unwrap()
}

#[test]
fn files_that_a_host_may_not_publish_are_checked_and_get_one_note() {
    let page = "<link rel=stylesheet href=_a/s.css><a href=_a/p.html#no></a>";
    let site = Scratch::with(&[("index.html", page), ("_a/s.css", ""), ("_a/p.html", "")]);
    for options in ["--server github-pages --move-to /v2/", "--move-to-server github-pages"] {
        assert_eq!(site.findings(options), ["error missing-anchor index.html _a/p.html#no"]);
        let mut notes = notes(&site, options);
        notes.retain(|note| note.starts_with("github-pages may not publish _a/p.html and 1 more"));
        assert_eq!(notes.len(), 1, "{options}");
    }
}

#[test]
fn a_catch_all_passes_a_route_but_no_download() {
    let page =
        "<a href=/v1.2></a><a href=/a?f=b.pdf></a><a href=/gone.PDF?v=1></a><iframe src=/a.zip>";
    let site = Scratch::with(&[("index.html", page), ("_redirects", "/* /index.html 200")]);
    assert_eq!(
        site.findings(""),
        ["error missing-target index.html /gone.PDF?v=1", "error missing-target index.html /a.zip"]
    );
}

#[cfg(unix)]
#[test]
fn a_symbolic_link_that_leaves_the_site_gets_a_note() {
    let site = Scratch::with(&[("index.html", "<img src=out/a.png>")]);
    site.write("shared/a.png", "");
    site.symlink("site/inside.html", "index.html");
    site.symlink("site/dangling.png", "../gone.png");
    assert!(notes(&site, "").is_empty());
    site.symlink("site/out", "../shared");
    let notes = notes(&site, "");
    assert!(notes[0].starts_with("out is a symbolic link that leaves the site"), "{notes:?}");
}
