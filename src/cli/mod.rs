//! The command: arguments and configuration in, reports and an exit status out.

mod args;
mod check;
mod config;
#[cfg(feature = "external")]
mod external;
mod input;
mod list;
mod manual;
mod output;
mod progress;
mod resolve;
mod rewrite;
mod rules;

use std::num::NonZeroUsize;

use anyhow::Result;
use clap::Parser;

use self::args::{Cli, Command};
use self::config::Config;
pub use self::output::Status;

pub fn run() -> Status {
    dispatch(Cli::parse()).unwrap_or_else(|error| {
        output::complain(format_args!("{error:#}"));
        Status::NotToBeTrusted
    })
}

fn dispatch(Cli { command, config, jobs }: Cli) -> Result<Status> {
    let prepare = || {
        let config = Config::load(config.as_deref())?;
        let threads = jobs.or(config.jobs).map_or(0, NonZeroUsize::get);
        rayon::ThreadPoolBuilder::new().num_threads(threads).use_current_thread().build_global()?;
        anyhow::Ok(config)
    };
    match command {
        Command::Check(args) => check::run(*args, prepare()?),
        Command::List(args) => list::run(args, prepare()?),
        Command::Rewrite(args) => rewrite::run(*args, prepare()?),
        Command::Resolve(args) => resolve::run(&args),
        Command::Rules { rule } => rules::run(rule),
        Command::Completions { shell } => manual::completions(shell),
        Command::Man { command } => manual::man_page(command.as_deref()),
    }
}
