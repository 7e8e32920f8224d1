//! The options that say which findings fail a check.

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::ValueHint;
use linkshift::{Level, Rule};

use super::choice;
use super::ignore::IgnoreArg;
use crate::cli::config::{Flags, Key, option_group};

option_group! {
    #[command(next_help_heading = "What counts")]
    pub struct GateArgs {
        /// Skip links by target: a path in the site or a URL, with or without a #fragment
        #[arg(long, value_name = "GLOB")]
        #[config(Key::ANY_FILE)]
        pub ignore: Vec<IgnoreArg>,

        /// Drop a rule's findings
        #[arg(long, value_name = "RULE", value_delimiter = ',', value_parser = choice::rule(), hide_possible_values = true)]
        #[config(Key::ANY_FILE)]
        pub allow: Vec<Rule>,

        /// Make a rule's findings warnings
        #[arg(long, value_name = "RULE", value_delimiter = ',', value_parser = choice::rule(), hide_possible_values = true)]
        #[config(Key::ANY_FILE)]
        pub warn: Vec<Rule>,

        /// Make a rule's findings errors
        #[arg(long, value_name = "RULE", value_delimiter = ',', value_parser = choice::rule(), hide_possible_values = true)]
        #[config(Key::ANY_FILE)]
        pub deny: Vec<Rule>,

        /// Make warnings errors, but for rules named by --warn
        #[arg(long)]
        #[config(Key::ANY_FILE)]
        pub deny_warnings: bool,

        /// Warn of files that nothing reachable from the home page links to
        #[arg(long)]
        #[config(Key::ANY_FILE)]
        pub orphans: bool,

        /// Fail only on findings that this file does not hold
        #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
        #[config(Key::ANY_FILE.replaced_by(&["write-baseline"]))]
        pub baseline: Option<PathBuf>,

        /// Record today's findings in this file, and so accept them all
        #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
        #[config(Key::trusted_file("writes a file").replaced_by(&["baseline"]))]
        pub write_baseline: Option<PathBuf>,
    }
}

impl GateArgs {
    /// The level of each rule that has one. Flags win over the file, but neither may contradict
    /// itself.
    pub fn levels(&self, flags: Flags<'_>) -> Result<BTreeMap<Rule, Level>> {
        let mut from_file = BTreeMap::new();
        let mut from_flags = BTreeMap::new();
        for (name, rules, level) in [
            ("allow", &self.allow, Level::Allow),
            ("warn", &self.warn, Level::Warn),
            ("deny", &self.deny, Level::Deny),
        ] {
            let (of_file, of_flags) = rules.split_at(rules.len() - flags.count_values(name));
            set_level(&mut from_file, of_file, level)?;
            set_level(&mut from_flags, of_flags, level)?;
        }
        Ok(from_file.into_iter().chain(from_flags).collect())
    }
}

fn set_level(levels: &mut BTreeMap<Rule, Level>, rules: &[Rule], level: Level) -> Result<()> {
    for &rule in rules {
        let earlier = levels.insert(rule, level);
        ensure!(
            earlier.is_none_or(|earlier| earlier == level),
            "{rule} stands under two of allow, warn and deny; keep one"
        );
    }
    Ok(())
}
