mod conformance;
mod formats;
mod html;
mod limits;
mod real_trees;
mod repeats;
mod shortcuts;
mod soup;
mod writing;

use super::collector::Collector;
use super::markup::DocumentKind;
use super::{Document, Format, Source, Wanted, extract, invariants};
use crate::shortcuts::{Shortcut, Switch};

/// Extracts, and checks the invariants on the way.
fn with_document<T>(
    bytes: impl AsRef<[u8]>,
    format: Format,
    read: impl FnOnce(&Document, &str) -> T,
) -> T {
    let bytes = bytes.as_ref();
    invariants::one_format(bytes, format);
    if format == Format::Html {
        invariants::html_agrees_with_html5ever(bytes);
    }
    let source = Source::decode(bytes, format);
    read(&extract(&source, Wanted { scripts: true, ..Default::default() }).unwrap(), &source.text)
}

/// Each link as `text Purpose`, and then `<base` if it has one.
fn links(bytes: impl AsRef<[u8]>, format: Format) -> Vec<String> {
    with_document(bytes, format, |document, _| {
        let described = document.links.iter().map(|link| {
            let base = link.base.map(|base| format!(" <{}", document.links[base as usize].text));
            format!("{} {:?}{}", link.text, link.purpose, base.unwrap_or_default())
        });
        described.collect()
    })
}

fn anchors(text: &str, format: Format) -> Vec<String> {
    with_document(text, format, |document, _| {
        document.anchors.iter().map(|it| it.to_string()).collect()
    })
}

#[track_caller]
fn assert_links(format: Format, cases: &[(&str, &[&str])]) {
    for (text, expected) in cases {
        assert_eq!(links(text, format), *expected, "in {text}");
    }
}

fn needs_tree_builder(bytes: &[u8]) -> bool {
    let source = Source::decode(bytes, Format::Html);
    super::html::scan(&mut Collector::new(&source.text, Wanted::default()), DocumentKind::File)
        .is_err()
}

/// How often a short cut saves work during `work`.
fn fired(shortcut: Shortcut, work: impl FnOnce() + Send) -> usize {
    let switch = Switch::on(1);
    switch.run(work);
    switch.fired(shortcut)
}

fn directory_from(variable: &str) -> std::path::PathBuf {
    std::env::var_os(variable).unwrap_or_else(|| panic!("{variable} is not set")).into()
}
