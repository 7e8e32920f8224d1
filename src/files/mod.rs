//! Writing files so that nothing is lost, and naming them in messages.

mod attributes;
mod destination;
mod path;
mod replace;

pub(crate) use self::attributes::copy_attributes;
pub(crate) use self::destination::replaceable;
pub(crate) use self::path::{parent_of, path_from_here};
pub(crate) use self::replace::{
    FileVersion, TEMPORARY_PREFIX, create_file, replace_file, replace_unchanged,
};
