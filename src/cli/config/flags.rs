//! Which flags stand on the command line, and the `--no-` form of each switch.

use anyhow::{Result, bail};
use clap::parser::ValueSource;
use clap::{Arg, ArgAction, ArgMatches, Command};

/// The flags of the subcommand that runs.
#[derive(Clone, Copy)]
pub struct Flags<'a>(pub &'a ArgMatches);

impl Flags<'_> {
    /// Whether `--name` was given. It need not be a flag of this subcommand.
    pub fn has(self, name: &str) -> bool {
        let id = name.replace('-', "_");
        matches!(self.0.try_contains_id(&id), Ok(true))
            && self.0.value_source(&id) == Some(ValueSource::CommandLine)
    }

    /// How many values `--name` was given. They are the last ones in the option's list.
    pub fn count_values(self, name: &str) -> usize {
        self.0.get_raw(&name.replace('-', "_")).map_or(0, |values| values.len())
    }

    /// Fails if one of these flags was given, since the run would ignore it. The same keys in the
    /// configuration file are no fault, because that file serves other runs too.
    pub fn refuse(self, names: &[&str], reason: &str) -> Result<()> {
        match names.iter().find(|name| self.has(name)) {
            Some(name) => bail!("--{name} {reason}"),
            None => Ok(()),
        }
    }
}

/// Gives each switch `--x` of a subcommand a `--no-x`, which overrides the configuration file.
pub fn with_negations(subcommand: Command) -> Command {
    let negations: Vec<_> = subcommand
        .get_arguments()
        .filter(|arg| matches!(arg.get_action(), ArgAction::SetTrue))
        .filter_map(|switch| {
            let negation = Arg::new(format!("no_{}", switch.get_id()))
                .long(format!("no-{}", switch.get_long()?))
                .action(ArgAction::SetTrue)
                .overrides_with(switch.get_id())
                .hide(true);
            Some(negation)
        })
        .collect();
    subcommand.args(negations)
}
