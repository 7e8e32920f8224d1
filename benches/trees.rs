//! Times the whole process on real trees, beside the peers on `PATH` and beside reading the files.
//!
//! `cargo bench --bench trees -- [--all] [--lychee] DIR...`
//!
//! `--all` adds moves, report formats, `list`, `rewrite` and the library.

mod common;

use std::path::Path;
use std::time::Instant;
use std::{env, fs};

use common::{Job, arguments, compare, median, print_row};
use rayon::prelude::*;
use walkdir::WalkDir;

const ADDRESS: &str = "--base-url https://a.example/docs/";

fn main() {
    let (flags, trees): (Vec<_>, Vec<_>) =
        arguments().into_iter().partition(|word| word.starts_with("--"));
    let has = |flag: &str| flags.iter().any(|given| given == flag);
    for tree in trees.iter().map(Path::new) {
        if has("--only-read") {
            read_pages(tree);
            continue;
        }
        let report = linkshift::check(tree, &Default::default()).unwrap();
        let (summary, findings) = (report.summary, report.findings.len());
        let title = format!(
            "{}: {} pages, {} links, {findings} findings",
            tree.display(),
            summary.pages,
            summary.links
        );
        drop(report.findings);
        let floor = Job::new(
            "walk and read every page",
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
    let pages: Vec<_> =
        paths.filter(|path| path.extension().is_some_and(|it| it == "html")).collect();
    println!(
        "{}",
        pages.par_iter().map(|page| fs::read(page).map_or(0, |bytes| bytes.len())).sum::<usize>()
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
    let command = compare(
        "Reports and lists",
        [check("")].into_iter().chain(formats).chain(gate).chain(lists),
    );
    let mut times = [(); 11].map(|()| {
        let start = Instant::now();
        linkshift::check(tree, &Default::default()).unwrap();
        start.elapsed()
    });
    print_row("linkshift::check, in this process", median(&mut times), command, "");

    let out = scratch.path().join("out");
    let rewrites = ["--style absolute", "--style relative", "--move-to /v2/"]
        .map(|how| Job::linkshift("rewrite", &format!("{ADDRESS} {how} --out"), tree));
    let copy = Job::new("cp -r", "cp", "-r TREE", tree);
    compare("Rewriting", [copy].into_iter().chain(rewrites).map(|job| job.making(&out).runs(5)));
}
