//! What can be said only once every link has been followed.

#[cfg(feature = "external")]
pub(super) mod external;
pub(super) mod hints;
pub(super) mod notes;
pub(super) mod reachability;
#[cfg(feature = "sources")]
pub(super) mod sources;
