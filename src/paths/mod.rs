//! Paths as each system needs them, and as people read them.

mod display;
mod windows;

pub use self::display::display_path;
pub(crate) use self::display::without_verbatim_prefix;
pub(crate) use self::windows::{is_device, is_reserved, join, verbatim};
