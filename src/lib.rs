//! Finds the links of a static site that are broken or will break when it moves, and rewrites them.

mod error;
#[cfg(feature = "external")]
mod external;
mod extract;
mod limits;
mod position;
mod resolve;
mod server;
mod site;
mod tree;

pub use error::Error;
pub use extract::Role;
pub use limits::Limit;
pub use resolve::{Address, DocumentUrl, Form, Mailbox, Resolved, resolve};
pub use server::Profile;
