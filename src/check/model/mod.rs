//! What a check finds, and the user's say in what counts.

mod baseline;
mod content_hash;
mod finding;
mod policy;
mod problem;
mod report;
mod rule;

pub use self::baseline::Baseline;
pub use self::finding::Finding;
pub(super) use self::finding::{FileRef, Place, sort_and_dedup};
pub(super) use self::policy::Policy;
pub use self::policy::{ElementIgnore, Ignore, Level};
pub(super) use self::problem::{Move, Problem};
pub use self::report::{Report, Summary};
pub use self::rule::{Explanation, Rule, Severity};
