//! HTML: a scanner for the pages where tags are elements, and html5ever's tree builder for the rest.
//!
//! With the tree builder for every page, a check takes 2.4 to 10 times the instructions.

mod builder;
mod charset;
mod context;
mod fallback;
mod foreign;
mod inline;
mod precedent;
mod scanner;
mod sink;
mod skim;
mod tokenizer;
mod tree;

pub(super) use self::charset::declared_encoding;
use self::fallback::Tangled;
pub(super) use self::inline::inline_code;
pub(crate) use self::precedent::Precedent;
#[cfg(any(test, fuzzing))]
pub(super) use self::tree::identify;
use super::collector::Collector;
use super::document::Document;
use super::markup::{Page, Standing};
use crate::shortcuts::Shortcut;

pub(super) fn read(out: &mut Collector<'_>, standing: Standing) {
    if Shortcut::Scanner.is_on() && scan(out, standing).is_ok() {
        Shortcut::Scanner.fire();
    } else {
        untangle(out, standing);
    }
}

/// Reads a `srcdoc`, or the HTML in a feed.
pub(super) fn read_embedded(out: &mut Collector<'_>) {
    read(out, Standing::Embedded);
}

/// Like [`read`] for a file, with less work where it repeats `precedent`.
pub(super) fn read_after(out: &mut Collector<'_>, precedent: &mut Precedent) {
    out.document = precedent.take_room();
    if let Some(mut follower) = precedent.follower(out.text.len()) {
        let Ok(page) =
            scanner::scan(Page::new(out, Standing::File, read_embedded), Some(&mut follower))
        else {
            return untangle(out, Standing::File);
        };
        Shortcut::Scanner.fire();
        if out.is_refused() {
            return;
        }
        if let Some(trail) = follower.finish(page) {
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
    scanner::scan(Page::new(out, standing, read_embedded), None).map(drop)
}

pub(super) fn build(out: &mut Collector<'_>, standing: Standing) {
    tree::read(Page::new(out, standing, read_embedded));
}
