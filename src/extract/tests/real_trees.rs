use rayon::prelude::*;

use super::{Format, Wanted, directory_from, invariants, needs_tree_builder};

#[test]
#[ignore = "needs a tree of pages in LINKSHIFT_TREE"]
fn every_page_agrees_with_html5ever_and_every_file_can_be_rewritten() {
    let root = directory_from("LINKSHIFT_TREE");
    let entries = walkdir::WalkDir::new(&root).into_iter().map(Result::unwrap);
    let paths: Vec<_> = entries
        .filter(|entry| entry.file_type().is_file())
        .map(|entry| entry.into_path())
        .collect();
    let pages: Vec<_> = paths
        .par_iter()
        .filter_map(|path| {
            let format = Format::of(path.as_os_str().as_encoded_bytes())?;
            let bytes = std::fs::read(path).unwrap();
            invariants::one_format(&bytes, format);
            (format == Format::Html).then(|| {
                invariants::html_agrees_with_html5ever(&bytes);
                (path, needs_tree_builder(&bytes))
            })
        })
        .collect();
    let read = |(path, _): &(&std::path::PathBuf, bool)| std::fs::read(path).unwrap();
    let mut in_order = pages.clone();
    in_order.sort_unstable();
    [false, true].into_par_iter().for_each(|scripts| {
        invariants::previous_page_changes_nothing(
            in_order.iter().map(read),
            Wanted { scripts, probable: scripts, ..Default::default() },
        );
    });
    let built: Vec<_> = pages
        .iter()
        .filter(|(_, needs_tree_builder)| *needs_tree_builder)
        .map(|(path, _)| path)
        .collect();
    println!("{} of {} pages took the html5ever path", built.len(), pages.len());
    built.iter().take(5).for_each(|path| println!("  {}", path.display()));
    assert!(!pages.is_empty(), "no page under {}", root.display());
}
