//! The options, one file for each group in `--help`.
//!
//! An option is one field of an [`option_group!`](super::config::option_group). That field gives
//! the flag, its help, the key in `linkshift.toml`, and whether a file that was only found may set
//! it. The group's methods turn the fields into the library's options.

pub mod browser;
pub mod changes;
pub mod choice;
pub mod document;
pub mod external;
pub mod fix;
pub mod gate;
pub mod general;
pub mod ignore;
pub mod map;
pub mod mount;
pub mod moves;
pub mod output;
pub mod releases;
pub mod report;
pub mod selection;
pub mod site;
pub mod url;
