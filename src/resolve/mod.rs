//! References to URLs, and back.

mod address;

pub use self::address::Address;
