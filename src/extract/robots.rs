//! The `Sitemap:` lines of `robots.txt`.

use super::collector::Collector;
use super::link::{Holder, Purpose};
use super::syntax::Layer;
use super::unescape::Piece;

pub(super) fn read(out: &mut Collector<'_>) {
    for line in out.text.split(['\n', '\r']) {
        let record = line.split_once('#').map_or(line, |(record, _comment)| record);
        if let Some((field, value)) = record.split_once(':')
            && field.trim_ascii().eq_ignore_ascii_case("sitemap")
        {
            let value = Piece::new(out.range_of(value), Layer::Verbatim);
            out.url(&[value], Purpose::Published, &const { Holder::element("Sitemap") });
        }
    }
}
