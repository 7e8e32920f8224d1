//! The functions that take one document.

use linkshift::{DocumentType, Error, ListedLink, StandaloneDocument};
use pyo3::IntoPyObjectExt;
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::pybacked::{PyBackedBytes, PyBackedStr};
use pyo3::types::PyString;

use crate::errors::{exception, named};
use crate::link::{Indices, Link};

enum Content {
    Text(PyBackedStr),
    Bytes(PyBackedBytes),
}

/// The arguments that all three functions have.
struct Input<'a> {
    content: Content,
    base: &'a str,
    document_type: Option<DocumentType>,
}

impl<'a> Input<'a> {
    fn new(html: &Bound<'_, PyAny>, base: &'a str, type_name: Option<&str>) -> PyResult<Self> {
        let content = if html.is_instance_of::<PyString>() {
            Content::Text(html.extract()?)
        } else if let Ok(bytes) = html.extract() {
            Content::Bytes(bytes)
        } else {
            let found = html.get_type().name()?;
            return Err(PyTypeError::new_err(format!("html must be str or bytes, not {found}")));
        };
        let document_type = type_name.map(|name| named("type", name)).transpose()?;
        Ok(Self { content, base, document_type })
    }

    fn indices(&self) -> Indices<'_> {
        match &self.content {
            Content::Text(text) => Indices::of_text(text),
            Content::Bytes(_) => Indices::of_bytes(),
        }
    }

    fn place<'d, T: AsRef<[u8]>>(
        &self,
        document: StandaloneDocument<'d, T>,
    ) -> Result<StandaloneDocument<'d, T>, Error> {
        Ok(document.at(self.base.parse::<linkshift::DocumentUrl>()?).of_type(self.document_type))
    }
}

/// Runs a job on the document without the interpreter's lock, and converts what it gives. This is a
/// macro because a text and bytes give results of different types.
macro_rules! run {
    ($py:ident, $input:ident, |$document:ident| $job:expr) => {
        match &$input.content {
            Content::Text(text) => run!(@with $py, $input, from_text(text), $document, $job),
            Content::Bytes(bytes) => run!(@with $py, $input, from_bytes(bytes), $document, $job),
        }
    };
    (@with $py:ident, $input:ident, $from:ident($content:ident), $document:ident, $job:expr) => {
        $py.detach(|| $input.place(StandaloneDocument::$from($content)).and_then(|$document| $job))
            .map_err(exception)
            .and_then(|result| result.into_py_any($py))
    };
}

/// Return the document with every link absolute. `base` is its own URL.
#[pyfunction]
#[pyo3(signature = (html, base, *, r#type = None, fragments = false))]
pub fn absolutize(
    py: Python<'_>,
    html: &Bound<'_, PyAny>,
    base: &str,
    r#type: Option<&str>,
    fragments: bool,
) -> PyResult<Py<PyAny>> {
    let input = Input::new(html, base, r#type)?;
    run!(py, input, |document| document.with_fragments(fragments).absolutize())
}

/// Return the links of the document, in order. `base` is its own URL.
#[pyfunction]
#[pyo3(signature = (html, base, *, r#type = None))]
pub fn links(
    py: Python<'_>,
    html: &Bound<'_, PyAny>,
    base: &str,
    r#type: Option<&str>,
) -> PyResult<Py<PyAny>> {
    let input = Input::new(html, base, r#type)?;
    let convert = |links: Vec<ListedLink>| {
        let mut indices = input.indices();
        links.into_iter().map(|link| Link::new(link, &mut indices)).collect::<Vec<_>>()
    };
    run!(py, input, |document| document.links().map(convert))
}

/// Return the document with each link replaced by what `function` returns for it, unless that is None.
#[pyfunction]
#[pyo3(signature = (html, base, function, *, r#type = None))]
pub fn map_links(
    py: Python<'_>,
    html: &Bound<'_, PyAny>,
    base: &str,
    function: Py<PyAny>,
    r#type: Option<&str>,
) -> PyResult<Py<PyAny>> {
    let input = Input::new(html, base, r#type)?;
    let mut indices = input.indices();
    let mut raised = None;
    let mut call = |link: &ListedLink| {
        if raised.is_some() {
            return None;
        }
        let link = Link::new(link.clone(), &mut indices);
        let returned = Python::attach(|py| function.call1(py, (link,))?.extract(py));
        returned.unwrap_or_else(|error| {
            raised = Some(error);
            None::<String>
        })
    };
    let result = run!(py, input, |document| document.map_links(&mut call));
    raised.map_or(result, Err)
}
