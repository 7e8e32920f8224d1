//! References to URLs, and back.

mod address;
mod literal;
mod pieces;
mod placeholder;
mod reference;
mod serialize;

pub use self::address::{Address, DocumentUrl};
pub(crate) use self::address::{is_loopback, same_but_for_tls};
pub(crate) use self::literal::{
    MOST_CLIMBS, climbs_plainly, literal_path, parent_directory, split_climbs,
};
pub use self::pieces::{Mailbox, Resolved, resolve};
pub(crate) use self::placeholder::{find_placeholder, starts_with_placeholder};
pub use self::reference::Form;
pub(crate) use self::reference::{
    directory_of, is_same_path, join, parsed_fragment, split_fragment, split_path_end,
};
pub(crate) use self::serialize::serialize_reference;
