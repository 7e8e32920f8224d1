//! Redirect and rewrite rules, and the files that hold them.

mod dialect;
mod file;
mod index;
mod netlify_toml;
mod parsed;
mod pattern;
mod probe;
mod redirects;
mod rule;
mod set;
mod splat;
mod vercel_json;
mod vercel_source;

pub(super) use self::dialect::Dialect;
pub(crate) use self::file::RuleFile;
pub(super) use self::file::{load, reads};
pub(super) use self::rule::Action;
pub(super) use self::set::{Match, Rules};
