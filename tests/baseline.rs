//! What a baseline hides, and where it may be written.

mod common;

use common::Scratch;

const NONE: [&str; 0] = [];

/// linkshift 0.1.0 wrote this for [`old_site`], with [`OLD_OPTIONS`]. It must always open.
const VERSION_1: &str = include_str!("baseline-version-1.json");
const OLD_OPTIONS: &str = "--base-url https://a.example/ --move-to /pr-1/";

fn old_site() -> Scratch {
    let page = "<a href=z.html></a><a href=/b.html></a><a href=z.html></a>\
        <a href=http://localhost/></a><script src=app.3f9a1c2e.js></script>\
        <a href=https://sam:hunter2@a.example/gone.html></a>\
        <a href=https://sam:hunter3@a.example/gone.html></a>";
    Scratch::with(&[("a.html", page), ("b.html", "")])
}

#[test]
fn version_1_still_matches_at_either_severity_and_with_its_passwords() {
    let site = old_site();
    site.write("known.json", format!("\u{feff}{}", VERSION_1.replace('\n', "\r\n")));
    for levels in ["", "--deny-warnings", "--warn pinned-prefix"] {
        let report = site.report(&format!("{OLD_OPTIONS} --baseline known.json {levels}"));
        assert_eq!(report["findings"], serde_json::json!([]), "{levels}");
        assert_eq!(report["stale_baseline"], serde_json::json!([]), "{levels}");
    }
    site.write("site/a.html", "");
    let stale = site.run("check site --baseline known.json").stdout;
    assert!(stale.contains("sam:***@") && !stale.contains("hunter"), "{stale}");
}

#[test]
fn version_2_is_sorted_text_with_severities_and_no_password() {
    const VERSION_2: &str = r#"{"version": 2, "findings": [
{"file":"a.html","link":"/b.html","rule":"pinned-prefix","moved":true,"severity":"error"},
{"file":"a.html","link":"app.3f9a1c2e.js","rule":"missing-target","severity":"error"},
{"file":"a.html","link":"http://localhost/","rule":"local-url","severity":"warning"},
{"file":"a.html","link":"https://sam:***@a.example/gone.html","rule":"missing-target","severity":"error","count":2},
{"file":"a.html","link":"z.html","rule":"missing-target","severity":"error","count":2}
]}
"#;
    let site = old_site();
    site.write("known.json", VERSION_1);
    let run = site.run(&format!("check site {OLD_OPTIONS} --write-baseline known.json"));
    assert_eq!((run.status, site.read("known.json").as_str()), (0, VERSION_2));
    let other_preview = "--base-url https://a.example/ --move-to /pr-2/";
    assert_eq!(site.findings(&format!("{other_preview} --baseline known.json")), NONE);
}

#[test]
fn a_warning_that_has_become_an_error_is_new_but_not_the_reverse() {
    let site = Scratch::with(&[("index.html", ""), ("s.css", "p { background: url(gone.png) }")]);
    assert_eq!(site.findings(""), ["warning missing-target s.css gone.png"]);
    site.run("check site --write-baseline known.json");
    site.write("site/index.html", "<link rel=stylesheet href=s.css>");
    assert_eq!(site.findings("--baseline known.json"), ["error missing-target s.css gone.png"]);
    site.run("check site --write-baseline known.json");
    site.write("site/index.html", "");
    assert_eq!(site.findings("--baseline known.json"), NONE);
}

#[test]
fn another_name_or_query_is_another_link() {
    let site =
        Scratch::with(&[("index.html", "<img src=IMG_0001.jpg><a href=dl.php?file=a.zip></a>")]);
    site.run("check site --write-baseline known.json");
    site.write("site/index.html", "<img src=IMG_0002.jpg><a href=dl.php?file=b.zip></a>");
    assert_eq!(site.findings("--baseline known.json").len(), 2);
}

#[test]
fn only_a_baseline_is_replaced() {
    let site = Scratch::with(&[("index.html", "<a href=gone.html></a>")]);
    site.write("package.json", r#"{"version": 1, "name": "site"}"#);
    for path in ["site/index.html", "package.json"] {
        let before = site.read(path);
        let run = site.run(&format!("check site --write-baseline {path}"));
        assert!(run.status == 2 && run.stderr.contains("not a baseline"), "{run:?}");
        assert_eq!(site.read(path), before);
    }
    assert_eq!(site.run("check site --write-baseline site").status, 2);
    for damaged in ["", "{\"version\": 1, \"findings\": [\n<<<<<<< HEAD"] {
        site.write("known.json", damaged);
        assert_eq!(site.run("check site --write-baseline known.json").status, 0);
        assert_eq!(site.run("check site --baseline known.json").status, 0);
    }
}

#[cfg(unix)]
#[test]
fn a_symbolic_link_or_a_pipe_stays_what_it_is() {
    use std::os::unix::fs::FileTypeExt;
    let site = Scratch::with(&[("index.html", "<a href=gone.html></a>")]);
    let status = |path| site.run(&format!("check site --write-baseline {path}")).status;
    site.write("shared/known.json", VERSION_1);
    site.symlink("known.json", "shared/known.json");
    site.symlink("page.json", "site/index.html");
    site.symlink("dangling.json", "absent.json");
    assert_eq!(["known.json", "page.json", "dangling.json"].map(status), [0, 2, 2]);
    assert!(site.path("known.json").is_symlink() && site.path("dangling.json").is_symlink());
    assert!(site.read("shared/known.json").contains(r#""link":"gone.html""#));
    assert_eq!(site.read("site/index.html"), "<a href=gone.html></a>");

    let made = std::process::Command::new("mkfifo").arg(site.path("pipe")).status().unwrap();
    assert!(made.success());
    assert_eq!(status("pipe"), 2);
    assert!(site.path("pipe").metadata().unwrap().file_type().is_fifo());
}
