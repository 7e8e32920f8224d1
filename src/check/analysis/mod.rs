//! What can be said only once every link has been followed.

#[cfg(feature = "external")]
pub(super) mod external;
pub(super) mod hints;
pub(super) mod notes;
pub(super) mod reachability;
pub(super) mod sources;
