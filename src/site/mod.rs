//! A tree as a site.

pub(crate) mod fragment;
