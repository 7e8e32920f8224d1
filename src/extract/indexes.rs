//! Search indexes and version menus, which a generator writes for its own scripts to read.

use bstr::ByteSlice;

use super::collector::Collector;
use super::json::Shape::{Array, Object, Url};
use super::json::{self, Shape};
use super::link::{Holder, Purpose};

/// A kind of index: one row of the table.
#[derive(Clone, Copy, Debug, Eq, Hash, PartialEq)]
pub(crate) struct Index(u8);

struct Row {
    /// The end of the file's path, in whole segments.
    path: &'static str,
    /// The file's first bytes hold all of these.
    marks: &'static [&'static str],
    /// What the script joins the entries to, as a reference from the file.
    base: &'static str,
    entries: Entries,
}

enum Entries {
    Json(Shape),
    /// The shape is only a custom, so the entries are probable links.
    ProbableJson(Shape),
    /// A script assigns a literal that need not be valid JSON, and that ends with `closer`. The
    /// entries are its values under `key`, or else all of its strings.
    Literal {
        key: Option<&'static str>,
        closer: char,
        purpose: Purpose,
        holder: Holder,
    },
}

const fn entry(key: &'static str) -> (&'static str, Shape) {
    (key, Url(Purpose::Entry, Holder::element(key)))
}

const fn probable(key: &'static str) -> (&'static str, Shape) {
    (key, Url(Purpose::Probable, Holder::element(key)))
}

static TABLE: &[Row] = &[
    // MkDocs, with its own theme or with Material.
    Row {
        path: "search/search_index.json",
        marks: &["\"docs\"", "\"location\""],
        base: "../",
        entries: Entries::Json(Object(&[("docs", Array(&Object(&[entry("location")])))])),
    },
    // Quarto.
    Row {
        path: "search.json",
        marks: &["\"objectID\"", "\"href\"", "\"section\""],
        base: "./",
        entries: Entries::Json(Array(&Object(&[entry("href")]))),
    },
    // pkgdown.
    Row {
        path: "search.json",
        marks: &["\"path\"", "\"previous_headings\""],
        base: "./",
        entries: Entries::Json(Array(&Object(&[entry("path")]))),
    },
    // Documenter's search index.
    Row {
        path: "search_index.js",
        marks: &["var documenterSearchIndex"],
        base: "./",
        entries: Entries::Literal {
            key: Some("location"),
            closer: '}',
            purpose: Purpose::Entry,
            holder: Holder::element("location"),
        },
    },
    // Documenter's version menu.
    Row {
        path: "versions.js",
        marks: &["var DOC_VERSIONS = ["],
        base: "./",
        entries: Entries::Literal {
            key: None,
            closer: ']',
            purpose: Purpose::Version,
            holder: Holder::element("DOC_VERSIONS"),
        },
    },
    // Hugo, whose themes each write their own.
    Row {
        path: "index.json",
        marks: &["\"title\""],
        base: "./",
        entries: Entries::ProbableJson(Array(&Object(&[
            probable("permalink"),
            probable("relpermalink"),
            probable("url"),
            probable("uri"),
            probable("href"),
        ]))),
    },
    // mike.
    Row {
        path: "versions.json",
        marks: &["\"version\"", "\"title\"", "\"aliases\""],
        base: "./",
        entries: Entries::Json(Array(&Object(&[(
            "version",
            Url(Purpose::Version, Holder::element("version")),
        )]))),
    },
];

impl Index {
    /// Whether some kind of index is kept at such a tree path.
    pub fn may_be_at(path: &[u8]) -> bool {
        TABLE.iter().any(|row| row.is_at(path))
    }

    /// The kind of index that has such a path, and begins with these bytes.
    pub fn of(path: &[u8], start: &[u8]) -> Option<Self> {
        let fits = |row: &Row| row.is_at(path) && row.marks.iter().all(|it| start.contains_str(it));
        TABLE.iter().position(fits).map(|row| Self(row as u8))
    }

    #[cfg(any(test, fuzzing))]
    pub fn all() -> impl Iterator<Item = Self> {
        (0..TABLE.len() as u8).map(Self)
    }
}

impl Row {
    fn is_at(&self, path: &[u8]) -> bool {
        matches!(path.strip_suffix(self.path.as_bytes()), Some([] | [.., b'/']))
    }
}

pub(super) fn read(out: &mut Collector<'_>, index: Index) {
    let row = &TABLE[usize::from(index.0)];
    let base = out.implied_base(row.base, 0);
    match &row.entries {
        Entries::ProbableJson(_) if !out.wanted.probable => {}
        Entries::Json(shape) | Entries::ProbableJson(shape) => json::read(out, shape),
        Entries::Literal { key, closer, purpose, holder } => {
            literal(out, *key, *closer, *purpose, holder);
        }
    }
    out.set_base(base as usize + 1..out.next_link(), Some(base));
}

fn literal(
    out: &mut Collector<'_>,
    key: Option<&str>,
    closer: char,
    purpose: Purpose,
    holder: &'static Holder,
) {
    let text = out.text;
    let mut last_key = None;
    let mut end = 0;
    for string in json::strings(text) {
        let range = string.piece.span.range();
        if text[end..range.start].contains(closer) && key.is_none() {
            return;
        }
        end = range.end;
        if string.is_key {
            last_key = Some(&text[range]);
        } else if last_key.take() == key {
            out.url(&[string.piece], purpose, holder);
        }
    }
    let rest = text[end..].get(1..).unwrap_or_default();
    let before_next_string = rest.split('"').next().unwrap_or(rest);
    if !before_next_string.contains(closer) {
        out.malformed(text.len(), "the file ends before the index does");
    }
}
