//! JavaScript: its imports, its chunk tables and its strings.
//!
//! Without the `scripts` feature there is no parser, and nothing is found.

#[cfg(feature = "scripts")]
mod chunks;
#[cfg(feature = "scripts")]
mod links;
#[cfg(feature = "scripts")]
mod parse;
#[cfg(feature = "scripts")]
mod search;
#[cfg(feature = "scripts")]
mod strings;

use super::code::Literal;
use super::collector::Collector;
use super::link::Holder;
use super::unescape::Piece;

/// The holder of the specifier of an `import`, an `export from` or an `import()`.
pub(crate) const IMPORT: &Holder = &Holder::element("import");

/// Reads the text of a `script` element.
pub(super) fn read_inline(out: &mut Collector<'_>, pieces: &[Piece]) {
    #[cfg(feature = "scripts")]
    if search::may_have_links(&out.escaped().read(pieces)) {
        out.embedded(pieces, |out| links::read(out, IMPORT));
    }
    #[cfg(not(feature = "scripts"))]
    let _ = (out, pieces);
}

/// Reads a file that is one script.
pub(super) fn read(out: &mut Collector<'_>) {
    #[cfg(feature = "scripts")]
    if search::may_have_links(out.text) {
        links::read(out, IMPORT);
    }
    #[cfg(not(feature = "scripts"))]
    let _ = out;
}

/// The strings of a script or of JSON that are empty or could hold a slash, in source order.
/// Gives `None` if the text does not parse.
pub(crate) fn literals(text: &str) -> Option<Vec<Literal>> {
    #[cfg(feature = "scripts")]
    return strings::literals(text);
    #[cfg(not(feature = "scripts"))]
    {
        let _ = text;
        None
    }
}
