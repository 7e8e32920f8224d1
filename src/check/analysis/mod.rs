//! What can be said only once every link has been followed.

#[cfg(feature = "browser")]
pub(super) mod browser;
#[cfg(feature = "external")]
pub(super) mod external;
pub(super) mod hints;
pub(super) mod notes;
#[cfg(feature = "browser")]
pub(super) mod offer;
pub(super) mod reachability;
pub(super) mod removed;
pub(super) mod scripts;
#[cfg(feature = "sources")]
pub(super) mod sources;
pub(super) mod unrequested;
