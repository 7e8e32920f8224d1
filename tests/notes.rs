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

#[test]
fn excluding_every_page_is_refused() {
    let site = Scratch::with(&[("index.html", ""), ("s.css", "")]);
    let run = site.run("check site --exclude *.html");
    assert!(run.status == 2 && run.stderr.contains("every page is excluded"), "{}", run.stderr);
}

#[test]
fn a_server_config_must_be_read_by_one_of_the_servers() {
    let site = Scratch::with(&[("index.html", "")]);
    site.write("netlify.toml", "");
    for (command, status) in [
        ("check site", 2),
        ("check site --server vercel", 2),
        ("rewrite site --style relative --diff", 2),
        ("check site --server netlify --move-to-server s3", 0),
        ("check site --move-to-server netlify", 0),
    ] {
        let run = site.run(&format!("{command} --server-config netlify.toml"));
        assert_eq!(run.status, status, "{command}: {}", run.stderr);
    }
}

#[test]
fn an_exclude_gets_a_check_past_a_file_that_is_too_large() {
    let site = Scratch::with(&[("index.html", "<a href=d/big.html#a></a>"), ("d/big.html", "")]);
    let big = std::fs::File::options().write(true).open(site.path("site/d/big.html")).unwrap();
    big.set_len(300 << 20).unwrap();
    assert_eq!(site.run("check site").status, 2);
    assert_eq!(site.run("check site --exclude d").status, 0);
    assert!(notes(&site, "--exclude d")[0].contains("d/big.html are not checked"));
}

#[test]
fn a_move_below_the_root_of_cloudfront_names_the_index() {
    let site = Scratch::with(&[("index.html", "<a href=/></a>")]);
    site.run("rewrite site --server s3-cloudfront --move-to /docs/ --out new");
    assert_eq!(site.read("new/index.html"), "<a href=/docs/index.html></a>");
}
