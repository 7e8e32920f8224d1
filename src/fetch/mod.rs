//! What browsers refuse to load even though it exists, by its origin, a policy or its hash.

mod cross_origin;
mod directives;
mod hash;

pub(crate) use self::cross_origin::{CrossOrigin, is_blocked_on_disk};
pub(crate) use self::directives::directives_for;
pub(crate) use self::hash::{Algorithm, Hash, Integrity, WrittenHash, find_hashes};
