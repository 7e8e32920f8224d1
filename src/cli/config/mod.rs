//! The machinery that makes one definition serve as a flag and as a key of `linkshift.toml`.
//!
//! The options themselves are in [`super::options`].

mod file;
mod flags;
mod group;
mod key;
mod merge;
mod value;

pub use self::file::{ConfigFile, DEFAULT_NAME};
pub use self::flags::{Flags, with_negations};
pub(crate) use self::group::option_group;
pub use self::key::Key;
pub use self::merge::{Merger, OptionGroup};
pub use self::value::Value;
