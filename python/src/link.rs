//! Links and URLs as Python objects.

use linkshift::ListedLink;
use pyo3::prelude::*;

use crate::errors::{UrlError, exception, name_of};

/// Turns rising byte offsets into Python's indices, which count characters in a `str`.
pub struct Indices<'a> {
    text: Option<&'a str>,
    offset: usize,
    index: usize,
}

impl<'a> Indices<'a> {
    pub fn of_text(text: &'a str) -> Self {
        Self { text: Some(text), offset: 0, index: 0 }
    }

    pub fn of_bytes() -> Self {
        Self { text: None, offset: 0, index: 0 }
    }

    fn at(&mut self, offset: usize) -> usize {
        let Some(text) = self.text else { return offset };
        self.index += text[self.offset..offset].chars().count();
        self.offset = offset;
        self.index
    }
}

/// One link of a document.
#[pyclass(frozen, module = "linkshift")]
pub struct Link {
    listed: ListedLink,
    /// The index at which the link is written.
    #[pyo3(get)]
    start: usize,
    /// The index after its last character.
    #[pyo3(get)]
    end: usize,
}

impl Link {
    pub fn new(listed: ListedLink, indices: &mut Indices<'_>) -> Self {
        Self { start: indices.at(listed.range.start), end: indices.at(listed.range.end), listed }
    }
}

#[pymethods]
impl Link {
    /// The reference as written, with character references and escapes decoded.
    #[getter]
    fn link(&self) -> &str {
        self.listed.resolved.link()
    }

    /// The absolute URL, or None if the reference does not parse.
    #[getter]
    fn url(&self) -> Option<&str> {
        self.listed.url()
    }

    /// The pieces of that URL.
    #[getter]
    fn resolved(&self) -> Option<Resolved> {
        self.listed.url().map(|_| Resolved(self.listed.resolved.clone()))
    }

    #[getter]
    fn line(&self) -> u32 {
        self.listed.line
    }

    #[getter]
    fn column(&self) -> u32 {
        self.listed.column
    }

    #[getter]
    fn element(&self) -> Option<&str> {
        self.listed.element
    }

    #[getter]
    fn attribute(&self) -> Option<&str> {
        self.listed.attribute
    }

    #[getter]
    fn role(&self) -> String {
        name_of(self.listed.role)
    }

    #[getter]
    fn scope(&self) -> Option<String> {
        self.listed.scope.map(name_of)
    }

    /// The text of an `a`, or the `alt` of an image.
    #[getter]
    fn text(&self) -> Option<&str> {
        self.listed.text.as_deref()
    }

    #[getter]
    fn rel(&self) -> Option<&str> {
        self.listed.rel.as_deref()
    }

    fn __repr__(&self) -> String {
        format!("<Link {} at {}:{}>", linkshift::printable(self.link()), self.line(), self.column())
    }
}

/// An absolute URL, taken apart. A piece is None where the URL has none.
#[pyclass(frozen, module = "linkshift")]
pub struct Resolved(linkshift::Resolved);

#[pymethods]
impl Resolved {
    #[getter]
    fn url(&self) -> PyResult<&str> {
        self.0.url().map_err(|cause| UrlError::new_err(format!("not a URL: {cause}")))
    }

    #[getter]
    fn form(&self) -> String {
        name_of(self.0.form())
    }

    #[getter]
    fn opaque(&self) -> bool {
        self.0.is_opaque()
    }

    #[getter]
    fn scheme(&self) -> Option<&str> {
        self.0.scheme()
    }

    #[getter]
    fn userinfo(&self) -> Option<&str> {
        self.0.userinfo()
    }

    #[getter]
    fn host(&self) -> Option<&str> {
        self.0.host()
    }

    #[getter]
    fn port(&self) -> Option<u16> {
        self.0.port()
    }

    #[getter]
    fn path(&self) -> Option<&str> {
        self.0.path()
    }

    #[getter]
    fn query(&self) -> Option<&str> {
        self.0.query()
    }

    #[getter]
    fn fragment(&self) -> Option<&str> {
        self.0.fragment()
    }

    #[getter]
    fn query_pairs(&self) -> Vec<(std::borrow::Cow<'_, str>, std::borrow::Cow<'_, str>)> {
        self.0.query_pairs()
    }

    fn __str__(&self) -> PyResult<&str> {
        self.url()
    }

    fn __repr__(&self) -> PyResult<String> {
        Ok(format!("<Resolved {}>", linkshift::printable(self.url()?)))
    }
}

/// Resolve a reference against `base` as a browser does.
#[pyfunction]
pub fn resolve(base: &str, reference: &str) -> PyResult<Resolved> {
    let resolved = Resolved(linkshift::resolve(base, [reference]).map_err(exception)?.remove(0));
    resolved.url()?;
    Ok(resolved)
}
