//! Times trees of unusual shapes and sizes, which it generates.
//!
//! `cargo bench --bench shapes -- [SHAPE]...`, with no shape for all of them.

mod common;

use std::fmt::Write as _;
use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::path::Path;

use common::{Job, arguments, compare};
use rayon::prelude::*;

type Shape = (&'static str, fn(&Path));

const SHAPES: [Shape; 9] = [
    ("small", small),
    ("many", many),
    ("pinned", pinned),
    ("flat", flat),
    ("utf-16", utf_16),
    ("tangled", tangled),
    ("huge-page", huge_page),
    ("broken", broken),
    ("near-misses", near_misses),
];

fn main() {
    let wanted = arguments();
    for (name, shape) in SHAPES {
        if wanted.is_empty() || wanted.iter().any(|word| word == name) {
            shape(tempfile::tempdir().unwrap().path());
        }
    }
}

/// Writes `pages` pages, `per_directory` to a directory. Each has 10 anchors, and 10 links to
/// anchors of pages anywhere in the tree, which start with `top`.
fn generate(
    tree: &Path,
    pages: usize,
    per_directory: usize,
    top: &str,
    finish: impl Fn(String) -> Vec<u8> + Sync,
) {
    let path = |page: usize| format!("d{}/p{page}.html", page / per_directory);
    (0..pages.div_ceil(per_directory))
        .for_each(|directory| fs::create_dir_all(tree.join(format!("d{directory}"))).unwrap());
    (0..pages).into_par_iter().for_each(|page| {
        let mut random = fastrand::Rng::with_seed(page as u64);
        let mut text = format!("<!doctype html><title>Page {page}</title>\n");
        for section in 0..10 {
            let (target, anchor) = (path(random.usize(..pages)), random.usize(..10));
            writeln!(text, "<h2 id=\"s{section}\">Section</h2><p>See <a href=\"{top}{target}#s{anchor}\">this</a>.</p>").unwrap();
        }
        fs::write(tree.join(path(page)), finish(text)).unwrap();
    });
}

fn beside_hyperlink(title: &str, tree: &Path, runs: usize) {
    let jobs = [Job::linkshift("check", "", tree)].into_iter().chain(Job::hyperlink(tree));
    compare(title, jobs.map(|job| job.runs(runs)));
}

fn small(tree: &Path) {
    generate(tree, 10, 5, "../", String::into_bytes);
    beside_hyperlink("10 pages", tree, 201);
}

fn many(tree: &Path) {
    let trees = [100_000, 1_000_000].map(|pages| {
        let tree = tree.join(pages.to_string());
        generate(&tree, pages, 1000, "../", String::into_bytes);
        tree
    });
    // The sizes take turns, since the machine's speed drifts by more than their ratio's margin.
    let checks = trees.iter().map(|tree| Job::linkshift("check", "", tree).runs(7));
    let peers = trees.iter().filter_map(|tree| Some(Job::hyperlink(tree)?.runs(1)));
    compare("100,000 and 1,000,000 pages", checks.chain(peers));
}

fn pinned(tree: &Path) {
    let jobs = [10_000, 100_000].map(|pages| {
        let tree = tree.join(pages.to_string());
        generate(&tree, pages, 1000, "https://a.example/", String::into_bytes);
        Job::linkshift("check", "--base-url https://a.example/ --move-to https://b.example/", &tree)
            .runs(3)
    });
    compare("10,000 and 100,000 pages, with every link pinned", jobs);
}

fn flat(tree: &Path) {
    generate(tree, 100_000, 100_000, "../", String::into_bytes);
    beside_hyperlink("100,000 pages in one directory", tree, 3);
}

/// The same pages, plain and after `finish`.
fn beside_plain(title: &str, tree: &Path, finish: fn(String) -> Vec<u8>) {
    let jobs =
        [("plain", String::into_bytes as fn(_) -> _), ("other", finish)].map(|(name, finish)| {
            generate(&tree.join(name), 50_000, 1000, "../", finish);
            Job::linkshift("check", "", &tree.join(name)).runs(5)
        });
    compare(title, jobs);
}

fn utf_16(tree: &Path) {
    beside_plain("50,000 pages in UTF-8, and in UTF-16", tree, |text| {
        format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect()
    });
}

fn tangled(tree: &Path) {
    beside_plain("50,000 plain pages, and as many that need the tree builder", tree, |text| {
        (text + "<table><svg><desc><td><b></svg><base href=./></table>").into_bytes()
    });
}

fn huge_page(tree: &Path) {
    // Written as it is made, since a child's peak memory starts from this process's.
    let mut page = BufWriter::new(File::create(tree.join("index.html")).unwrap());
    for line in 0..2_200_000 {
        let link = format!("<a href=\"index.html#l{}\">a link</a>", line / 2);
        writeln!(page, "<p id=\"l{line}\">A line of ordinary text, with {link} in it.</p>")
            .unwrap();
    }
    page.flush().unwrap();
    beside_hyperlink("One page of 200 MB", tree, 3);
}

fn broken(tree: &Path) {
    let jobs = [20_000, 200_000].map(|links| {
        let tree = tree.join(links.to_string());
        fs::create_dir(&tree).unwrap();
        let line: String = (0..links)
            .map(|link| format!("<a id=a{link} href=gone{link}.html>é</a><a href=#b{link}></a>"))
            .collect();
        fs::write(tree.join("index.html"), line).unwrap();
        Job::linkshift("check", "--format json", &tree).runs(3)
    });
    compare("20,000 and 200,000 missing files, and as many missing anchors, on one line", jobs);
}

fn near_misses(tree: &Path) {
    let jobs = [2_000, 20_000].map(|files| {
        let tree = tree.join(files.to_string());
        fs::create_dir(&tree).unwrap();
        (0..files)
            .for_each(|file| fs::write(tree.join(format!("chapter-{file}.html")), "").unwrap());
        let links: String =
            (0..files).map(|file| format!("<a href=chapter-{file}.htlm></a>\n")).collect();
        fs::write(tree.join("index.html"), links).unwrap();
        Job::linkshift("check", "--format json", &tree).runs(3)
    });
    compare("2,000 and 20,000 links that each just miss a file", jobs);
}
