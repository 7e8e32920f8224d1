//! The options of `check --fix`.

use linkshift::Glob;

use crate::cli::config::{Key, option_group};

option_group! {
    #[command(next_help_heading = "Fixes")]
    pub struct FixArgs {
        /// Apply the suggestions that are certain, then report the rest
        #[arg(long)]
        #[config(Key::trusted_file("edits the site's files"))]
        pub fix: bool,

        /// With --fix, print the changes instead of making them
        #[arg(long)]
        #[config(Key::ANY_FILE)]
        pub diff: bool,

        /// With --fix, leave links to these targets as they are written
        #[arg(long, value_name = "GLOB")]
        #[config(Key::ANY_FILE)]
        pub keep: Vec<Glob>,
    }
}
