//! A site's scripts: where their imports and chunks lead, and what a move breaks in them.

mod chunks;
mod frameworks;
mod import_map;
mod named;
mod old_address;
mod paths;
mod pinned;

pub(crate) use self::chunks::add_chunk_links;
pub(crate) use self::frameworks::Framework;
pub(crate) use self::import_map::{ImportMap, Mapped};
pub(crate) use self::named::named_in;
pub(crate) use self::pinned::{Evidence, Pinned, PinnedSearch};
