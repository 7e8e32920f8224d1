//! The options that every subcommand takes.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::ValueHint;

use crate::cli::config::{Key, option_group};

option_group! {
    #[command(next_help_heading = "General")]
    pub struct GeneralArgs {
        /// Read options from this file, and trust it to write; --no-SWITCH turns off a switch that
        /// it sets [default: linkshift.toml, if there is one]
        #[arg(long, global = true, value_name = "FILE", value_hint = ValueHint::FilePath)]
        pub config: Option<PathBuf>,

        /// The number of threads [default: one for each core]
        #[arg(long, short, global = true, value_name = "N")]
        #[config(Key::ANY_FILE)]
        pub jobs: Option<NonZeroUsize>,
    }
}
