//! Finds the links of a static site that are broken or will break when it moves, and rewrites them.
//!
#![doc = include_str!("../docs/library.md")]

#[cfg(feature = "browser")]
mod browser;
mod browser_options;
mod bytes;
mod check;
mod document;
mod error;
#[cfg(feature = "external")]
mod external;
mod external_options;
mod extract;
mod fetch;
mod files;
#[cfg(fuzzing)]
pub mod fuzzing;
mod limits;
mod list;
mod password;
mod paths;
mod position;
mod redirects;
mod releases;
mod report;
mod resolve;
mod rewrite;
mod server;
mod shortcuts;
mod site;
#[cfg(feature = "sources")]
mod source_map;
mod tree;

pub use browser_options::{BrowserOptions, BrowserSummary};
pub use check::{
    Baseline, CheckOptions, ElementIgnore, Explanation, Finding, Ignore, Level, Report, Rule,
    Severity, SourceLine, Summary, check,
};
pub use document::{
    DocumentType, StandaloneDocument, absolutize, links, list_document, map_links, rewrite_document,
};
pub use error::{BrowserError, DestinationError, Error, Guess, OptionsError, UrlError};
pub use external_options::{ExternalCache, ExternalHeaders, ExternalOptions, HeaderSource};
pub use extract::{LinkAttribute, LinkAttributeError, Role};
pub use limits::Limit;
pub use list::{ListedLink, Listing, Scope, list, list_by_file};
pub use paths::display_path;
pub use redirects::{Moved, Obstacle, RedirectOptions, Redirects, redirects};
pub use releases::{UrlList, published_urls};
pub use report::{ListFormat, ReportFormat, ReportOptions, printable};
pub use resolve::{Address, DocumentUrl, Form, Mailbox, Resolved, resolve};
pub use rewrite::{
    Note, Output, PrefixMap, Remark, RewriteOptions, RewriteSummary, Style, fix, fix_except,
    rewrite,
};
pub use server::Profile;
pub use site::{AddressSource, Glob, Mount, Progress, ServerSource, SiteOptions};
pub use tree::read_document;
