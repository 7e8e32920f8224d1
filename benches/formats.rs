//! Times one thread on the style sheets, scripts, search indexes and SVG files of real sites.
//!
//! `cargo bench --bench formats -- DIR...`
//!
//! Each file is checked in a site of its own, whose one page loads it if it is a script. Its links are
//! broken there, and so cost more than they would. Files that have the same contents count once.

mod common;

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use common::{arguments, median};
use linkshift::{CheckOptions, SiteOptions};
use walkdir::WalkDir;

const FORMATS: [(&str, &[&str]); 4] = [
    ("Style sheets", &[".css"]),
    ("Scripts", &[".js"]),
    ("Search indexes", &["/search_index.json", "/search.json"]),
    ("SVG", &[".svg"]),
];
/// The time for a smaller file is mostly that of opening it.
const SMALLEST: usize = 16 << 10;
/// Links are sparse in a file that has at least so many bytes for each.
const BYTES_PER_LINK: usize = 4 << 10;

fn main() {
    rayon::ThreadPoolBuilder::new().num_threads(1).build_global().unwrap();
    let trees = arguments();
    let entries = trees.iter().flat_map(WalkDir::new).map(Result::unwrap);
    let files: Vec<_> =
        entries.filter(|it| it.file_type().is_file()).map(|it| it.into_path()).collect();
    for (name, endings) in FORMATS {
        let is_of_format =
            |path: &&PathBuf| endings.iter().any(|it| path.to_string_lossy().ends_with(it));
        let (mut sparse, mut dense, mut seen) = (Vec::new(), Vec::new(), HashSet::new());
        for path in files.iter().filter(is_of_format) {
            let bytes = fs::read(path).unwrap();
            if bytes.len() >= SMALLEST && seen.insert(bytes.clone()) {
                let (time, links) = time_file(path, &bytes);
                let is_sparse = links * BYTES_PER_LINK <= bytes.len();
                if is_sparse { &mut sparse } else { &mut dense }.push((bytes.len(), time));
            }
        }
        report(&format!("{name}, sparse links"), sparse);
        report(&format!("{name}, dense links"), dense);
    }
}

/// What the file adds to the time of a check, and to its links.
fn time_file(path: &Path, bytes: &[u8]) -> (Duration, usize) {
    let site = tempfile::tempdir().unwrap();
    let name = path.file_name().unwrap().to_string_lossy();
    let (copy, page) = match name.ends_with(".js") {
        true => (site.path().join("script.js"), "<script src=script.js></script>"),
        false => (site.path().join("search").join(&*name), ""),
    };
    fs::create_dir(site.path().join("search")).unwrap();
    fs::write(site.path().join("index.html"), page).unwrap();
    let site_options = SiteOptions { base_url: "/".parse().ok(), ..Default::default() };
    let options = CheckOptions { site: site_options, ..Default::default() };
    let [(without, links_without), (with, links)] = [&[], bytes].map(|contents| {
        fs::write(&copy, contents).unwrap();
        let mut links = 0;
        let mut times = [(); 7].map(|()| {
            let start = Instant::now();
            links = linkshift::check(site.path(), &options).unwrap().summary.links;
            start.elapsed()
        });
        (median(&mut times), links)
    });
    (with.saturating_sub(without), links - links_without)
}

fn report(title: &str, mut files: Vec<(usize, Duration)>) {
    if files.is_empty() {
        return;
    }
    let speed = |(bytes, time): (usize, Duration)| bytes as f64 / time.as_secs_f64() / 1e9;
    files.sort_by(|a, b| speed(*a).total_cmp(&speed(*b)));
    let all = (files.iter().map(|it| it.0).sum(), files.iter().map(|it| it.1).sum());
    println!(
        "{title:30} {:5} files {:6.1} MB {:6.2} GB/s in all {:6.2} GB/s for the median file",
        files.len(),
        all.0 as f64 / 1e6,
        speed(all),
        speed(files[files.len() / 2]),
    );
}
