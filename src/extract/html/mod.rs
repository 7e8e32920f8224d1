//! HTML: a scanner for the pages where tags are elements, and html5ever's tree builder for the rest.

mod builder;
mod charset;
mod context;
mod foreign;
mod inline;
mod precedent;
mod scanner;
mod sink;
mod skim;
mod tokenizer;
mod tree;

pub(super) use self::charset::declared_encoding;
pub(crate) use self::inline::inline_code;
pub(crate) use self::precedent::Precedent;
#[cfg(any(test, fuzzing))]
pub(super) use self::tree::identify;
use super::collector::Collector;
use super::document::Document;
use super::markup::{Page, Standing};

/// Tree construction could change what the page links to.
#[derive(Debug)]
pub(super) struct Tangled;

pub(super) fn read(out: &mut Collector<'_>, standing: Standing) {
    if scan(out, standing).is_err() {
        untangle(out, standing);
    }
}

/// Like [`read`] for a file, with less work where it repeats `precedent`.
pub(super) fn read_after(out: &mut Collector<'_>, precedent: &mut Precedent) {
    out.document = precedent.take_room();
    if let Some(mut follower) = precedent.follower(out.text.len()) {
        let Ok(page) = scanner::scan(Page::new(out, Standing::File), Some(&mut follower)) else {
            return untangle(out, Standing::File);
        };
        if out.is_refused() {
            return;
        } else if let Some(trail) = follower.finish(page) {
            return precedent.review(trail, out);
        }
        *out = Collector::new(out.text, out.wanted);
        *precedent = Precedent::default();
    }
    read(out, Standing::File);
}

/// Starts again with the tree builder, after the scanner has given up.
fn untangle(out: &mut Collector<'_>, standing: Standing) {
    if !out.is_refused() {
        out.document = Document::default();
        build(out, standing);
    }
}

pub(super) fn scan(out: &mut Collector<'_>, standing: Standing) -> Result<(), Tangled> {
    scanner::scan(Page::new(out, standing), None).map(drop)
}

pub(super) fn build(out: &mut Collector<'_>, standing: Standing) {
    tree::read(Page::new(out, standing));
}
