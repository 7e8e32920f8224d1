//! Measures how well moved pages are recognised.
//!
//! `cargo bench --bench moves -- TREE...` moves a tenth of each site's pages at random. With
//! `--list`, it prints each page that is missed or matched wrongly. With no tree, it times sites of
//! 25,000 to 100,000 pages of which every one has moved.

mod common;
#[path = "common/moves.rs"]
mod moves;

use std::fs;
use std::path::Path;

use common::{Job, arguments, compare};
use rayon::prelude::*;

fn main() {
    let (flags, trees): (Vec<_>, Vec<_>) = arguments().into_iter().partition(|it| it == "--list");
    for tree in &trees {
        let score = moves::score(Path::new(tree), 0.1, 1);
        println!("{tree}: {score}");
        if !flags.is_empty() {
            score.wrong.iter().for_each(|pair| println!("  wrong: {pair}"));
            score.missed.iter().for_each(|page| println!("  missed: {page}"));
        }
        assert!(score.found_share() >= 0.95 && score.wrong_share() < 0.01, "below the target");
    }
    if trees.is_empty() {
        all_moved();
    }
}

fn all_moved() {
    let work = tempfile::tempdir().unwrap();
    let jobs = [25_000, 50_000, 100_000].map(|pages| {
        let [old, new] = ["old", "new"].map(|name| {
            let tree = work.path().join(format!("{name}-{pages}"));
            generate(&tree, name, pages);
            tree
        });
        let name = format!("check --previous, {pages} pages");
        Job::new(&name, env!("CARGO_BIN_EXE_linkshift"), "check TREE --previous", &new)
            .with(&old)
            .runs(3)
    });
    compare("Every page has moved", jobs);
}

fn generate(tree: &Path, name: &str, pages: u64) {
    (0..pages).into_par_iter().for_each(|page| {
        let mut random = fastrand::Rng::with_seed(page);
        let words: Vec<_> = (0..200).map(|_| format!("w{}", random.u32(..5000))).collect();
        let directory = tree.join(format!("{name}{}", page / 500));
        fs::create_dir_all(&directory).unwrap();
        let text = format!("<title>Page {page}</title><h2 id=usage>Usage</h2>{}", words.join(" "));
        fs::write(directory.join(format!("{name}{page}.html")), text).unwrap();
    });
}
