//! The native part of the Python module. It converts arguments and results, and the library does
//! all else. `linkshift/_native.pyi` has the types.

mod check;
mod document;
mod errors;
mod link;

#[pyo3::pymodule]
mod _native {
    #[pymodule_export]
    use crate::check::{Finding, Report, check};
    #[pymodule_export]
    use crate::document::{absolutize, links, map_links};
    #[pymodule_export]
    use crate::link::{Link, Resolved, resolve};
}
