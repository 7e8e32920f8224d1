//! HTML: a scanner for the pages where tags are elements, and html5ever's tree builder for the rest.

mod builder;
mod charset;
mod context;
mod foreign;
mod scanner;
mod sink;
mod skim;
mod tokenizer;
mod tree;
mod vector;

pub(super) use self::charset::declared_encoding;
#[cfg(any(test, fuzzing))]
pub(super) use self::tree::identify;
use super::collector::Collector;
use super::document::Document;
use super::markup::{Page, Standing};

/// Tree construction could change what the page links to.
#[derive(Debug)]
pub(super) struct Tangled;

pub(super) fn read(out: &mut Collector<'_>, standing: Standing) {
    if scan(out, standing).is_err() && !out.is_refused() {
        out.document = Document::default();
        build(out, standing);
    }
}

pub(super) fn scan(out: &mut Collector<'_>, standing: Standing) -> Result<(), Tangled> {
    scanner::scan(Page::new(out, standing))
}

pub(super) fn build(out: &mut Collector<'_>, standing: Standing) {
    tree::read(Page::new(out, standing));
}
