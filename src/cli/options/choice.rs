//! Parsers for the options whose value is one of a few names.

use std::str::FromStr;

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use linkshift::{Profile, Rule};

use crate::cli::config::Value;

/// Parses one of `choices`, each of which is a name, its value and its help.
pub fn one_of<T: Copy + Send + Sync>(
    choices: &'static [(&'static str, T, &'static str)],
) -> impl TypedValueParser<Value = T> {
    let names = choices.iter().map(|&(name, _, help)| PossibleValue::new(name).help(help));
    PossibleValuesParser::new(names).try_map(|given| {
        let choice = choices.iter().find(|&&(name, ..)| name == given);
        choice.map(|&(_, value, _)| value).ok_or("not one of the possible values")
    })
}

pub fn rule() -> impl TypedValueParser<Value = Rule> {
    PossibleValuesParser::new(Rule::ALL.iter().map(|rule| rule.name()))
        .try_map(|name| Rule::from_str(&name))
}

impl Value for Rule {}

pub fn server() -> impl TypedValueParser<Value = Profile> {
    PossibleValuesParser::new(Profile::names()).try_map(|name| Profile::from_str(&name))
}

impl Value for Profile {}
