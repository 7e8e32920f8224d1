//! A file's bytes as text.

use std::borrow::Cow;

use encoding_rs::{Encoding, UTF_8};

use super::format::Format;

/// A file's bytes, and the text that a browser reads them as, less any byte order mark.
pub(crate) struct Source<'a> {
    pub bytes: &'a [u8],
    pub text: Cow<'a, str>,
    pub encoding: &'static Encoding,
    pub format: Format,
}

impl<'a> Source<'a> {
    pub fn decode(bytes: &'a [u8], format: Format) -> Self {
        let (text, encoding, _) = UTF_8.decode(bytes);
        Self { bytes, text, encoding, format }
    }
}
