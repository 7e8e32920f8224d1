//! What scripts hold besides links.

// Only the parser makes these.
#![cfg_attr(not(feature = "scripts"), allow(dead_code))]

use super::link::Span;

/// What a document's scripts say that takes more than the document to follow.
#[derive(Debug, Default, Eq, PartialEq)]
pub(crate) struct Code {
    /// The JSON of each import map.
    pub import_maps: Vec<String>,
    pub bare_imports: Vec<BareImport>,
    pub chunk_tables: Vec<ChunkTable>,
    pub syntax_errors: Vec<SyntaxError>,
}

/// The import of a name, such as `vue`, that only an import map can give a URL.
#[derive(Debug, Eq, PartialEq)]
pub(crate) struct BareImport {
    pub offset: u32,
    pub specifier: String,
    /// Whether it is an `import()`, which may stand in a branch that only Node.js takes.
    pub is_dynamic: bool,
}

/// The files that a bundler's loader can ask for.
#[derive(Debug, Eq, PartialEq)]
pub(crate) struct ChunkTable {
    /// Each path starts from the bundler's output directory. Its span is the part that is its own.
    pub chunks: Vec<(Span, String)>,
    /// The URL of the output directory, if the script spells it out.
    pub public_path: Option<String>,
}

/// Where, and why, a script does not parse.
#[derive(Debug, Eq, PartialEq)]
pub(crate) struct SyntaxError {
    pub offset: u32,
    pub cause: String,
}

/// A string, or a run of text in a template.
#[derive(Debug)]
pub(crate) struct Literal {
    /// Its content, without quotes.
    pub span: Span,
    pub usage: Usage,
    /// The property or variable that it is the value of.
    pub name: Option<String>,
}

/// What a script does with a string, as far as the expression around it shows.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub(crate) enum Usage {
    Whole,
    /// More text is joined to its end.
    Head,
    /// It is joined to the end of other text.
    Tail,
    /// It is compared with the start of other text, or is a key.
    Compared,
    /// It is looked for anywhere in other text.
    Searched,
}

impl Code {
    pub(super) fn len(&self) -> usize {
        let Self { import_maps, bare_imports, chunk_tables, syntax_errors } = self;
        import_maps.len() + bare_imports.len() + chunk_tables.len() + syntax_errors.len()
    }

    /// Takes in the code of an embedded document. Each call of `lifter` gives a function that maps
    /// that document's spans, in rising order, to spans of this one.
    pub(super) fn lift<F: FnMut(Span) -> Span>(&mut self, mut inner: Self, lifter: impl Fn() -> F) {
        let lift_offsets = |offsets: &mut dyn Iterator<Item = &mut u32>| {
            let mut lift = lifter();
            offsets.for_each(|at| *at = lift(Span { start: *at, end: *at }).start);
        };
        lift_offsets(&mut inner.bare_imports.iter_mut().map(|import| &mut import.offset));
        lift_offsets(&mut inner.syntax_errors.iter_mut().map(|error| &mut error.offset));
        let mut chunks: Vec<_> =
            inner.chunk_tables.iter_mut().flat_map(|table| &mut table.chunks).collect();
        chunks.sort_by_key(|(span, _)| span.start);
        let mut lift = lifter();
        chunks.into_iter().for_each(|(span, _)| *span = lift(*span));

        self.import_maps.append(&mut inner.import_maps);
        self.bare_imports.append(&mut inner.bare_imports);
        self.chunk_tables.append(&mut inner.chunk_tables);
        self.syntax_errors.append(&mut inner.syntax_errors);
    }
}
