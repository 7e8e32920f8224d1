//! HTML: a scanner for the pages where tags are elements, and html5ever's tree builder for the rest.
//!
//! With the tree builder for every page, a check takes 2.4 to 10 times the instructions.

mod builder;
mod charset;
mod conditional;
mod context;
mod fallback;
mod foreign;
mod inline;
mod label;
mod outline;
mod prefilter;
mod previous_page;
mod scanner;
mod sink;
mod tokenizer;
mod tree;

pub(super) use self::charset::declared_encoding;
use self::fallback::NeedsTreeBuilder;
pub(super) use self::inline::inline_code;
pub(crate) use self::label::Labels;
pub(crate) use self::outline::Outline;
pub(crate) use self::previous_page::PreviousPage;
#[cfg(any(test, fuzzing))]
pub(super) use self::tree::identify;
use super::collector::Collector;
use super::document::Document;
use super::markup::{DocumentKind, Extractor};
use crate::shortcuts::Shortcut;

pub(super) fn read(out: &mut Collector<'_>, kind: DocumentKind) {
    if Shortcut::Scanner.is_on() && !out.wanted.all_opt_outs && scan(out, kind).is_ok() {
        Shortcut::Scanner.fire();
    } else {
        fall_back(out, kind);
    }
}

/// Reads a `srcdoc`, or the HTML in a feed.
pub(super) fn read_embedded(out: &mut Collector<'_>) {
    read(out, DocumentKind::Embedded);
}

/// Reads a file as [`read`] does, with less work where it repeats the previous page.
pub(super) fn read_after(out: &mut Collector<'_>, previous: &mut PreviousPage) {
    if let Some(mut matcher) = previous.matcher(out.text.len()) {
        let Ok(state) = scanner::scan(
            Extractor::new(out, DocumentKind::File, read_embedded),
            Some(&mut matcher),
        ) else {
            return fall_back(out, DocumentKind::File);
        };
        Shortcut::Scanner.fire();
        if out.is_refused() {
            return;
        }
        if let Some(log) = matcher.finish(state) {
            return previous.review(log, out);
        }
        *out = Collector::new(out.text, out.wanted);
        *previous = PreviousPage::default();
    }
    read(out, DocumentKind::File);
}

/// Starts again with the tree builder, after the scanner has given up.
fn fall_back(out: &mut Collector<'_>, kind: DocumentKind) {
    if !out.is_refused() {
        out.document = Document::default();
        build(out, kind);
    }
}

pub(super) fn scan(out: &mut Collector<'_>, kind: DocumentKind) -> Result<(), NeedsTreeBuilder> {
    scanner::scan(Extractor::new(out, kind, read_embedded), None).map(drop)
}

pub(super) fn build(out: &mut Collector<'_>, kind: DocumentKind) {
    tree::read(Extractor::new(out, kind, read_embedded));
}
