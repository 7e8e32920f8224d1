//! Times the whole process on real trees, beside the peers on `PATH` and beside reading the files.
//!
//! `cargo bench --bench trees -- [--all] [--lychee] DIR...`
//!
//! `--all` adds moves, report formats, `list`, `rewrite` and the library.

mod common;

use std::ffi::OsStr;
use std::path::Path;
use std::process::Command;
use std::time::Instant;
use std::{env, fs};

use common::{Job, arguments, compare, median};
use rayon::prelude::*;
use walkdir::WalkDir;

/// A check also reads the scripts that pages load, and some JSON, so the floor is on the low side.
const ALWAYS_READ: [&str; 6] = ["html", "htm", "xhtml", "css", "svg", "xml"];
const ADDRESS: &str = "--base-url https://a.example/docs/";

fn main() {
    let (flags, trees): (Vec<_>, Vec<_>) =
        arguments().into_iter().partition(|word| word.starts_with("--"));
    let has = |flag: &str| flags.iter().any(|given| given == flag);
    for tree in trees.iter().map(Path::new) {
        // A child's peak memory starts from its parent's, so this process does no work itself.
        if has("--only-read") {
            return read_pages(tree);
        } else if has("--only-library") {
            return time_library(tree);
        }
        let counts = Command::new(env!("CARGO_BIN_EXE_linkshift"))
            .arg("check")
            .arg(tree)
            .output()
            .unwrap()
            .stdout;
        let counts = String::from_utf8(counts).unwrap();
        let title = format!(
            "{}: {}",
            tree.display(),
            counts.lines().rfind(|line| line.contains(" links of ")).unwrap()
        );
        let floor = Job::new(
            "walk, and read all HTML, CSS, SVG and XML",
            env::current_exe().unwrap(),
            "--only-read TREE",
            tree,
        );
        let lychee = Job::new(
            "lychee --offline --include-fragments",
            "lychee",
            "--offline --include-fragments --no-progress TREE",
            tree,
        );
        let peers = Job::hyperlink(tree).into_iter().chain(has("--lychee").then(|| lychee.runs(1)));
        compare(&title, [Job::linkshift("check", "", tree), floor].into_iter().chain(peers));
        if has("--all") {
            other_jobs(tree);
        }
    }
}

fn read_pages(tree: &Path) {
    let paths = WalkDir::new(tree).into_iter().map(|entry| entry.unwrap().into_path());
    let is_read = |extension: &OsStr| ALWAYS_READ.iter().any(|it| extension == *it);
    let pages: Vec<_> = paths.filter(|path| path.extension().is_some_and(is_read)).collect();
    println!(
        "{}",
        pages.par_iter().map(|page| fs::read(page).map_or(0, |bytes| bytes.len())).sum::<usize>()
    );
}

fn time_library(tree: &Path) {
    let mut times = [(); 11].map(|()| {
        let start = Instant::now();
        linkshift::check(tree, &Default::default()).unwrap();
        start.elapsed()
    });
    println!(
        "  linkshift::check, within a process: {:.1} ms",
        median(&mut times).as_secs_f64() * 1e3
    );
}

fn other_jobs(tree: &Path) {
    let scratch = tempfile::tempdir().unwrap();
    let check = |options: &str| Job::linkshift("check", options, tree);
    compare("A move", [check(ADDRESS), check(&format!("{ADDRESS} --move-to https://b.example/"))]);

    let baseline = scratch.path().join("baseline.json");
    let formats = ["json", "sarif", "github", "junit", "markdown", "html"]
        .map(|format| check(&format!("--format {format}")));
    let gate = [
        check("--write-baseline").with(&baseline),
        check("--baseline").with(&baseline),
        check("--orphans"),
    ];
    let lists = ["text", "jsonl", "csv"]
        .map(|format| Job::linkshift("list", &format!("--format {format}"), tree).runs(3));
    let others = [
        check("--previous TREE"),
        Job::linkshift("rewrite", &format!("{ADDRESS} --style absolute --diff"), tree).runs(3),
    ];
    let jobs = [check("")].into_iter().chain(formats).chain(gate).chain(lists).chain(others);
    compare("Reports, lists and diffs", jobs);
    assert!(
        Command::new(env::current_exe().unwrap())
            .arg("--only-library")
            .arg(tree)
            .status()
            .unwrap()
            .success()
    );

    // The targets exist, so that the rules add their own work and no findings.
    let rules = scratch.path().join("netlify.toml");
    let rule = |number| {
        let (from, to) = if number % 2 == 0 { ("", "/") } else { ("/*", "/:splat") };
        format!("[[redirects]]\nfrom = '/old/{number}{from}'\nto = '{to}'\n")
    };
    fs::write(&rules, (0..10_000).map(rule).collect::<String>()).unwrap();
    compare(
        "10,000 redirect rules",
        [check("--server netlify"), check("--server netlify --server-config").with(&rules)],
    );

    let out = scratch.path().join("out");
    let rewrites = ["--style absolute", "--style relative", "--move-to /v2/"]
        .map(|how| Job::linkshift("rewrite", &format!("{ADDRESS} {how} --out"), tree));
    let copy = Job::new("cp -r", "cp", "-r TREE", tree);
    compare("Rewriting", [copy].into_iter().chain(rewrites).map(|job| job.making(&out).runs(5)));
}
