//! What a static host answers for a URL.

mod answer;
mod behaviour;
mod difference;
mod downloads;
mod error_pages;
mod hosts;
#[cfg(any(test, fuzzing))]
pub(crate) mod invariants;
mod lookup;
mod model;
mod notes;
mod profile;
mod redirect_syntax;
mod route;
mod rules;
#[cfg(test)]
mod tests;
mod unpublished;

pub(crate) use self::answer::{Answer, Miss, MissReason, Outcome};
pub(crate) use self::downloads::expects_page;
pub(crate) use self::error_pages::has_customary_name as has_error_page_name;
pub(crate) use self::model::Server;
pub use self::profile::Profile;
pub(crate) use self::redirect_syntax::RedirectSyntax;
pub(crate) use self::rules::RuleFile;
