//! What differs on Windows and macOS: separators, long paths, reserved names, letter case, the stack.
//!
//! Most of these tests run everywhere, and can fail only there.

mod common;

use std::fs;
use std::path::PathBuf;

use common::{Run, Scratch};

const PAGE: &str = "<title>kiln</title><h2 id=kiln-1>On kiln</h2><p>kiln is all that kiln is";
const REDIRECT: &str = "redirects site --previous urls.jsonl --base-url / --server s3 --write";

/// On Windows this is a verbatim path, in which every name is taken as it is written.
fn real_path(site: &Scratch, path: &str) -> PathBuf {
    site.path("").canonicalize().unwrap().join(path)
}

fn write_verbatim(site: &Scratch, path: &str, text: &str) {
    let path = real_path(site, path);
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, text).unwrap();
}

fn names_in(site: &Scratch, directory: &str) -> Vec<String> {
    let entries = fs::read_dir(site.path(directory)).unwrap();
    let mut names: Vec<_> =
        entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
    names.sort();
    names
}

/// A site whose earlier release had, at `file`, the page that is now `new.html`.
fn moved_from(file: &str) -> Scratch {
    let site = Scratch::with(&[("index.html", ""), ("new.html", PAGE)]);
    let url = percent_encoding::utf8_percent_encode(file, percent_encoding::NON_ALPHANUMERIC);
    let url = url.to_string().replace("%2F", "/");
    let line =
        serde_json::json!({"url": url, "file": file, "title": "kiln", "anchors": ["kiln-1"]});
    site.write("urls.jsonl", format!("{{\"linkshift_urls\":1}}\n{line}"));
    site
}

fn assert_says(run: &Run, text: &str) {
    let said = [&*run.stdout, &run.stderr].concat();
    assert!(said.contains(text) && !said.contains('\\'), "{text}: {said}");
}

#[test]
fn messages_write_paths_with_slashes() {
    let site = moved_from("old/a.html");
    assert_says(&site.run(REDIRECT), "wrote site/old/a.html");

    site.write("site/a/b.html", "<a href=gone.html>");
    site.write("ci/linkshift.toml", "dir = '../site'\nwrite-baseline = 'known.json'");
    let run = site.run("check --config ci/linkshift.toml");
    assert_says(&run, "Checking ci/../site at");
    assert_says(&run, "written to ci/known.json");
    assert_says(&site.run("check --config ci/linkshift.toml --format markdown"), "`ci/../site`");

    site.write("site/a/long.html", format!("<a href={}>", "a".repeat(3 << 20)));
    assert_says(&site.run("check site"), "site/a/long.html: refused");
    site.write("book/book.toml", "");
    assert_says(&site.run("check book"), "usually book/book");
}

#[test]
fn a_site_that_is_named_by_its_real_path_is_reported_plainly() {
    let site = Scratch::with(&[("a/index.html", "<a href=gone.html>")]);
    let check = |format: &str| -> Run {
        let mut command = common::linkshift();
        command.arg("check").arg(real_path(&site, "site")).args(["--format", format]);
        command.current_dir(site.path("")).output().unwrap().into()
    };
    let text = check("text");
    assert_says(&text, "/site/a/index.html:1:9");
    assert!(!text.stdout.contains("/?/"), "{text:?}");
    assert_says(&check("github"), "file=site/a/index.html,");
}

#[test]
fn paths_may_be_longer_than_260_characters() {
    let deep = vec!["d".repeat(60); 5].join("/");
    let site = moved_from(&format!("old/{deep}/a.html"));
    let page = format!("{deep}/page.html");
    site.write(&format!("site/{page}"), format!("<a href=/{deep}/page.html>"));
    let succeed = |command: &str| {
        let run = site.run(command);
        assert_eq!(run.status, 0, "{command}: {run:?}");
    };
    succeed("rewrite site --base-url / --style relative --out out");
    succeed("rewrite site --base-url / --style relative --in-place");
    for top in ["out", "site"] {
        assert_eq!(site.read(&format!("{top}/{page}")), "<a href=page.html>");
    }
    succeed(REDIRECT);
    assert!(site.read(&format!("site/old/{deep}/a.html")).contains("new.html"));
    succeed(&format!("check site --write-urls out/{deep}/urls.jsonl"));
    assert!(site.read(&format!("out/{deep}/urls.jsonl")).contains(&page));
}

/// Node, WSL and Git Bash all make such files on Windows.
#[test]
fn files_with_reserved_names_are_read_copied_and_replaced() {
    let pages = ["aux.html", "nul/index.html", "etc./index.html", "a /index.html"];
    let site = Scratch::with(&[("index.html", "")]);
    for page in pages {
        write_verbatim(&site, &format!("site/{page}"), "<a href=https://a.example/gone.html>");
    }
    write_verbatim(&site, "site/nul.txt", "text");
    let mut expected =
        pages.map(|page| format!("error missing-target {page} https://a.example/gone.html"));
    expected.sort();
    assert_eq!(site.findings("--base-url https://a.example/"), expected);

    for (output, top) in [("--out out", "out"), ("--in-place", "site")] {
        let run = site.run(&format!(
            "rewrite site --base-url https://a.example/ --style root-relative {output}"
        ));
        assert_eq!(run.status, 0, "{run:?}");
        let read = |path| fs::read_to_string(real_path(&site, &format!("{top}/{path}"))).unwrap();
        assert_eq!(pages.map(read), ["<a href=/gone.html>"; 4]);
        assert_eq!(read("nul.txt"), "text");
    }
}

#[test]
fn a_source_with_a_reserved_name_is_read() {
    let site = Scratch::with(&[("index.html", ""), ("a.html", "<a href=gone.html>gone</a>")]);
    write_verbatim(&site, "docs/aux.md", "[gone](gone.html)");
    fs::rename(real_path(&site, "site/a.html"), real_path(&site, "site/aux.html")).unwrap();
    assert_says(&site.run("check site --sources docs"), "docs/aux.md:1:8");
}

#[test]
fn a_redirect_page_gets_only_a_name_that_the_system_allows() {
    for file in [
        "nul.html",
        "con/index.html",
        "a?.html",
        "index.html:stream.html",
        "c:a.html",
        "etc./index.html",
        ".. /out.html",
        r"a\b.html",
        r"..\out.html",
    ] {
        let site = moved_from(file);
        let run = site.run(REDIRECT);
        if cfg!(windows) {
            assert!(run.status == 1 && run.stderr.contains("Windows allows no"), "{file}: {run:?}");
            assert_eq!(names_in(&site, "site"), ["index.html", "new.html"], "{file}");
        } else {
            assert!(site.path("site").join(file).is_file(), "{file}: {run:?}");
        }
        assert_eq!(names_in(&site, ""), ["site", "urls.jsonl"], "{file}");
    }
}

#[test]
fn a_redirect_page_is_not_put_in_a_directory_of_another_case() {
    let site = moved_from("Guide/old.html");
    site.write("site/guide/index.html", "");
    let ignores_case = site.path("site/Guide").exists();
    let run = site.run(REDIRECT);
    assert_eq!(run.stderr.contains("in the way"), ignores_case, "{run:?}");
    assert_eq!(site.path("site/Guide/old.html").exists(), !ignores_case);
}

#[test]
fn links_to_refuses_a_name_in_another_case() {
    let site = Scratch::with(&[("index.html", "<a href=guide/a.html>"), ("guide/a.html", "")]);
    for name in ["Guide/a.html", "guide/A.html", "guide/a.html."] {
        let run = site.run(&format!("list site --links-to {name}"));
        assert!(run.status == 2 && run.stderr.contains("has no file"), "{name}: {run:?}");
    }
    let native = format!("list site --links-to guide{}a.html", std::path::MAIN_SEPARATOR);
    assert!(site.run(&native).stdout.contains("guide/a.html"));
}

#[test]
fn a_copy_cannot_enter_the_site_by_another_case() {
    let site = Scratch::with(&[("index.html", "")]);
    let ignores_case = site.path("SITE").exists();
    let run = site.run("rewrite site --style relative --out SITE/out");
    assert_eq!(run.stderr.contains("cannot go inside the site"), ignores_case, "{run:?}");
    assert_eq!(names_in(&site, "site"), ["index.html"]);
}

/// Only Windows has devices in every directory.
#[cfg(windows)]
#[test]
fn a_result_is_not_written_to_a_device() {
    let site = Scratch::with(&[("index.html", "")]);
    for option in ["--write-baseline NUL", "--write-urls site/nul"] {
        let run = site.run(&format!("check site {option}"));
        assert!(run.status == 2 && run.stderr.contains("not a regular file"), "{run:?}");
    }
    assert_eq!(names_in(&site, ""), ["site"]);
    assert_eq!(names_in(&site, "site"), ["index.html"]);
}

#[test]
fn a_read_only_file_is_copied_and_stays_read_only() {
    let site = Scratch::with(&[("index.html", "<a href=/gone.html>"), ("a.txt", "text")]);
    site.write("known.json", "");
    for path in ["site/index.html", "site/a.txt", "known.json"] {
        let mut permissions = site.path(path).metadata().unwrap().permissions();
        permissions.set_readonly(true);
        fs::set_permissions(site.path(path), permissions).unwrap();
    }
    let run = site.run("rewrite site --base-url / --style relative --out out");
    assert_eq!((run.status, &*site.read("out/index.html")), (0, "<a href=gone.html>"), "{run:?}");
    let run = site.run("check site --write-baseline known.json");
    if cfg!(windows) {
        assert!(run.status == 2 && run.stderr.contains("the file is read-only"), "{run:?}");
    }
    assert_eq!(site.read("known.json").is_empty(), cfg!(windows), "{run:?}");
    for path in ["out/index.html", "out/a.txt", "known.json"] {
        assert!(site.path(path).metadata().unwrap().permissions().readonly(), "{path}");
    }
    assert_eq!(names_in(&site, ""), ["known.json", "out", "site"]);
}

/// With one job all work is done on the main thread, which has 1 MB of stack on Windows.
#[test]
fn the_deepest_input_fits_the_main_threads_stack() {
    let nest = |open: &str, inner: &str, close: &str, depth| {
        [open.repeat(depth), inner.to_owned(), close.repeat(depth)].concat()
    };
    let css = nest("@media a{", "a{b:url(/gone)}", "}", 120);
    let script = nest("(", "import('/gone')", ")", 9000);
    let frames = (0..7).fold(format!("<style>{css}</style>"), |inner, _| {
        format!(
            "<iframe srcdoc=\"{}\"></iframe>",
            inner.replace('&', "&amp;").replace('"', "&quot;")
        )
    });
    let site = Scratch::with(&[
        ("a.css", &css),
        ("a.svg", &nest("<g>", "<a href='/gone'/>", "</g>", 50_000)),
        ("frames.html", &frames),
        ("misnested.html", &format!("<svg><br>{}<a href=/gone>", "<span>".repeat(3000))),
        ("script.html", &format!("<script>{script}</script>")),
        ("shallow.html", &format!("<script>{}</script>", nest("(", "import('/gone')", ")", 20))),
    ]);
    assert_eq!(site.findings("--jobs 1 --base-url /").len(), 6);
    let run = site.run("rewrite site --jobs 1 --base-url / --move-to /a/ --out out");
    assert_eq!(run.status, 0, "{run:?}");
}
