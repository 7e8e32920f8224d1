//! The command: arguments and configuration in, reports and an exit status out.

mod args;
mod check;
mod config;
mod init;
mod input;
mod list;
mod manual;
mod not_a_site;
mod options;
mod output;
mod peers;
mod progress;
mod redirects;
mod remedy;
mod resolve;
mod rewrite;
mod rules;

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::thread::available_parallelism;

use anyhow::Result;
use clap::{ArgMatches, FromArgMatches};

use self::args::{Cli, Command};
use self::config::{ConfigFile, Flags, Merger, OptionGroup};
use self::options::general::GeneralArgs;
pub use self::output::Status;

pub fn run() -> Status {
    let message = match args::command().try_get_matches() {
        Ok(matches) => match dispatch(&matches) {
            Ok(status) => return status,
            Err(error) => describe(&error, &matches),
        },
        Err(error) => peers::advice(&error).unwrap_or_else(|| error.exit()),
    };
    output::inform(message);
    Status::RunError
}

/// Says what went wrong and, where that is known, what to do about it.
fn describe(error: &anyhow::Error, matches: &ArgMatches) -> String {
    let Some(cause) = error.downcast_ref() else { return format!("{error:#}") };
    let site = matches.subcommand().and_then(|(_, matches)| {
        ["dir", "input"].iter().find_map(|id| matches.try_get_one::<PathBuf>(id).ok()?)
    });
    not_a_site::explain(cause, site.map(PathBuf::as_path)).unwrap_or_else(
        || match remedy::for_error(cause) {
            Some(remedy) => format!("{error:#}; {remedy}"),
            None => format!("{error:#}"),
        },
    )
}

fn dispatch(matches: &ArgMatches) -> Result<Status> {
    let Cli { command, general } = Cli::from_arg_matches(matches)?;
    let flags = Flags(matches.subcommand().map_or(matches, |(_, matches)| matches));
    match command {
        Command::Check(mut args) => {
            let config_file = configure(general, &mut *args, flags)?;
            check::run(&args, flags, config_file)
        }
        Command::List(mut args) => {
            configure(general, &mut *args, flags)?;
            list::run(&args, flags)
        }
        Command::Rewrite(mut args) => {
            let config_file = configure(general, &mut *args, flags)?;
            rewrite::run(&args, flags, config_file.as_deref())
        }
        Command::Redirects(mut args) => {
            let config_file = configure(general, &mut *args, flags)?;
            redirects::run(&args, config_file.as_deref())
        }
        Command::Init(args) => {
            start_threads(general.jobs)?;
            init::run(&args, general.config.as_deref())
        }
        Command::Resolve(args) => resolve::run(&args),
        Command::Rules { rule } => rules::run(rule),
        Command::Completions { shell } => manual::completions(args::command(), shell),
        Command::Man { command } => manual::man_page(args::command(), command.as_deref()),
    }
}

/// Fills in `args` from the configuration file, and starts the threads. Returns the file's path, if
/// there is one.
fn configure(
    mut general: GeneralArgs,
    args: &mut impl OptionGroup,
    flags: Flags<'_>,
) -> Result<Option<PathBuf>> {
    let file = ConfigFile::find(general.config.as_deref())?;
    if let Some(file) = &file {
        let mut merger = Merger::new(file, flags)?;
        args::validate_config(&mut merger)?;
        general.merge_file(&mut merger)?;
        args.merge_file(&mut merger)?;
    }
    start_threads(general.jobs)?;
    Ok(file.map(|file| file.path))
}

fn start_threads(jobs: Option<NonZeroUsize>) -> Result<()> {
    let threads = threads(jobs);
    Ok(rayon::ThreadPoolBuilder::new().num_threads(threads).use_current_thread().build_global()?)
}

/// Returns the number of threads wanted, or fewer if the limit on open files allows no more.
fn threads(jobs: Option<NonZeroUsize>) -> usize {
    const FILES_PER_THREAD: usize = 5;
    const OTHER_FILES: usize = 16;
    let wanted = jobs.or_else(|| available_parallelism().ok()).map_or(1, NonZeroUsize::get);
    let needed = wanted.saturating_mul(FILES_PER_THREAD).saturating_add(OTHER_FILES);
    let allowed =
        rlimit::increase_nofile_limit(needed as u64).map_or(needed, |limit| limit as usize);
    (allowed.saturating_sub(OTHER_FILES) / FILES_PER_THREAD).clamp(1, wanted)
}
