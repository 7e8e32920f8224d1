//! Redirect and rewrite rules, and the files that hold them.

mod dialect;
mod file;
mod firebase_json;
mod firebase_source;
mod htaccess;
mod index;
mod jsonc;
mod netlify_toml;
mod parsed;
mod pattern;
mod probe;
mod redirects;
mod rule;
mod set;
mod settings;
mod splat;
mod vercel_json;
mod vercel_source;
mod wrangler;

pub(super) use self::dialect::Dialect;
pub(crate) use self::file::RuleFile;
pub(super) use self::file::{load, reads};
pub(super) use self::rule::Action;
pub(super) use self::set::{Match, Rules};
