//! The subcommands. Their definitions also give `--help`, the man page and completions.

use anyhow::Result;
use clap::{CommandFactory, Parser, Subcommand};
use linkshift::Rule;

use super::check::{self, CheckArgs};
use super::config::{Merger, OptionGroup, with_negations};
use super::init::{self, InitArgs};
use super::list::{self, ListArgs};
use super::options::choice;
use super::options::general::GeneralArgs;
use super::redirects::{self, RedirectsArgs};
use super::resolve::{self, ResolveArgs};
use super::rewrite::{self, RewriteArgs};

const EXAMPLES: &str = "\
Examples:
  linkshift check site/
  linkshift check site/ --base-url https://example.org/docs/ --move-to https://docs.example.net/
  linkshift rewrite site/ --style absolute --base-url https://example.org/docs/ --out absolute/
  linkshift list site/index.html --format jsonl

Exit status:
  0  No error; there may be warnings
  1  At least one error
  2  The run is not to be trusted: bad usage or configuration, or a file that could not be read";

/// Find the links of a static site that are broken or will break when it moves, and rewrite them
#[derive(Parser)]
#[command(name = "linkshift", version, after_help = EXAMPLES, max_term_width = 100)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
    #[command(flatten)]
    pub general: GeneralArgs,
}

#[derive(Subcommand)]
pub enum Command {
    /// Report the links that are broken now, or after a move
    #[command(after_help = check::EXAMPLES)]
    Check(Box<CheckArgs>),
    /// Print every link, with its place and its URL
    #[command(after_help = list::EXAMPLES)]
    List(Box<ListArgs>),
    /// Rewrite links to another style or for another base URL
    #[command(after_help = rewrite::EXAMPLES)]
    Rewrite(Box<RewriteArgs>),
    /// Write redirects for the pages that have moved since an earlier release
    #[command(after_help = redirects::EXAMPLES)]
    Redirects(Box<RedirectsArgs>),
    /// Write a linkshift.toml with the site's directory, base URL and host
    #[command(after_help = init::EXAMPLES)]
    Init(InitArgs),
    /// Resolve references against a base URL, as a browser does
    #[command(after_help = resolve::EXAMPLES)]
    Resolve(ResolveArgs),
    /// List the rules, or explain one
    Rules {
        /// The rule to explain
        #[arg(value_parser = choice::rule(), hide_possible_values = true)]
        rule: Option<Rule>,
    },
    /// Print a script that completes options in a shell
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
    /// Print a man page
    Man {
        /// The command to describe [default: linkshift itself]
        command: Option<String>,
    },
}

/// The whole command line, with the `--no-` form of each switch.
pub fn command() -> clap::Command {
    Cli::command().mut_subcommands(with_negations)
}

/// Reads the file as every subcommand would, so that a fault in it shows whichever one runs.
pub fn validate_config(merger: &mut Merger<'_>) -> Result<()> {
    GeneralArgs::default().merge_file(merger)?;
    CheckArgs::default().merge_file(merger)?;
    ListArgs::default().merge_file(merger)?;
    RewriteArgs::default().merge_file(merger)?;
    RedirectsArgs::default().merge_file(merger)?;
    merger.refuse_unknown_keys()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::cli::config::{ConfigFile, Flags};

    #[test]
    fn every_flag_has_its_key() {
        let empty = tempfile::NamedTempFile::new().unwrap();
        let file = ConfigFile::find(Some(empty.path())).unwrap().unwrap();
        let matches = clap::ArgMatches::default();
        let mut merger = Merger::new(&file, Flags(&matches)).unwrap();
        validate_config(&mut merger).unwrap();

        let command = Cli::command();
        let arguments = command.get_subcommands().flat_map(clap::Command::get_arguments);
        for flag in arguments.filter_map(clap::Arg::get_long) {
            assert!(merger.known_keys().contains(flag), "--{flag} has no key");
        }
    }

    #[test]
    fn no_two_flags_clash() {
        command().debug_assert();
    }
}
