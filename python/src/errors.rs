//! The library's errors as Python's exceptions, and its enums by their names.

use std::io;

use linkshift::Error;
use pyo3::prelude::*;
use serde::Serialize;
use serde::de::DeserializeOwned;

pyo3::import_exception!(linkshift, DocumentError);
pyo3::import_exception!(linkshift, OptionsError);
pyo3::import_exception!(linkshift, SiteError);
pyo3::import_exception!(linkshift, UrlError);

pub fn exception(error: Error) -> PyErr {
    let message = error.to_string();
    match error {
        Error::Read { cause, .. } => io::Error::new(cause.kind(), message).into(),
        Error::Url(_) => UrlError::new_err(message),
        Error::OverLimit { .. } | Error::Malformed { .. } | Error::LinkNotWritten { .. } => {
            DocumentError::new_err(message)
        }
        Error::Options(_)
        | Error::Glob { .. }
        | Error::UnknownRule(_)
        | Error::UnknownServer { .. } => OptionsError::new_err(message),
        _ => SiteError::new_err(message),
    }
}

/// The variant that the command and its reports call `name`.
pub fn named<T: DeserializeOwned>(argument: &str, name: &str) -> PyResult<T> {
    serde_plain::from_str(name)
        .map_err(|cause| OptionsError::new_err(format!("{argument}: {cause}")))
}

pub fn name_of(variant: impl Serialize) -> String {
    serde_plain::to_string(&variant).unwrap_or_default()
}
