//! The options that say where a rewritten directory goes.

use std::path::PathBuf;

use clap::ValueHint;

use crate::cli::config::{Key, option_group};

/// The flags of this group. A rewrite takes one, which replaces the file's choice.
pub const OUTPUTS: &[&str] = &["out", "in-place", "diff"];

option_group! {
    #[group(multiple = false)]
    #[command(next_help_heading = "Where a directory's result goes")]
    pub struct OutputArgs {
        /// Write a full copy to this new or empty directory
        #[arg(long, value_name = "DIR", value_hint = ValueHint::DirPath)]
        #[config(Key::trusted_file("writes files").replaced_by(OUTPUTS))]
        pub out: Option<PathBuf>,

        /// Replace the files that change
        #[arg(long)]
        #[config(Key::trusted_file("edits the site's files").replaced_by(OUTPUTS))]
        pub in_place: bool,

        /// Print a unified diff; the exit status is 1 if anything would change
        #[arg(long)]
        #[config(Key::ANY_FILE.replaced_by(OUTPUTS))]
        pub diff: bool,
    }
}
