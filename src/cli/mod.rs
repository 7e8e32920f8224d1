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
use std::thread::available_parallelism;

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
        let threads = threads(jobs.or(config.jobs));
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

/// As many threads as are wanted, if each can have the files that it keeps open.
fn threads(jobs: Option<NonZeroUsize>) -> usize {
    const FILES_PER_THREAD: usize = 5;
    const OTHER_FILES: usize = 16;
    let wanted = jobs.or_else(|| available_parallelism().ok()).map_or(1, NonZeroUsize::get);
    let needed = wanted.saturating_mul(FILES_PER_THREAD).saturating_add(OTHER_FILES);
    let allowed =
        rlimit::increase_nofile_limit(needed as u64).map_or(needed, |limit| limit as usize);
    (allowed.saturating_sub(OTHER_FILES) / FILES_PER_THREAD).clamp(1, wanted)
}
