//! The options that apply only to a file or to standard input.

use std::path::Path;

use anyhow::Result;
use linkshift::{DocumentType, DocumentUrl, StandaloneDocument};

use super::choice;
use crate::cli::config::{Flags, Key, Value, option_group};

option_group! {
    pub struct DocumentArgs {
        /// How to read a file or standard input [default: by its extension, or by how it starts]
        #[arg(long, value_parser = choice::one_of(TYPES))]
        #[config(Key::ANY_FILE)]
        pub r#type: Option<DocumentType>,
    }
}

const TYPES: &[(&str, DocumentType, &str)] = &[
    ("html", DocumentType::Html, "A page, a fragment of one, or the body of a mail"),
    ("xhtml", DocumentType::Xhtml, "A page in XML"),
    ("xml", DocumentType::Xml, "An RSS or Atom feed, a sitemap or an OpenSearch description"),
    ("svg", DocumentType::Svg, "An image"),
    ("css", DocumentType::Css, "A style sheet"),
    ("json-feed", DocumentType::JsonFeed, "A JSON Feed"),
    ("manifest", DocumentType::Manifest, "A web app manifest"),
    ("robots", DocumentType::Robots, "A robots.txt"),
];

impl Value for DocumentType {}

impl DocumentArgs {
    pub fn document<'a>(
        &self,
        name: &'a Path,
        bytes: &'a [u8],
        url: Option<DocumentUrl>,
    ) -> StandaloneDocument<'a, Vec<u8>> {
        StandaloneDocument::from_bytes(bytes).named(name).at(url).of_type(self.r#type)
    }

    /// Refuses the group's flags, for a directory.
    pub fn refuse(flags: Flags<'_>) -> Result<()> {
        flags.refuse(&["type"], "applies to a single file; in a directory each has its own")
    }
}
