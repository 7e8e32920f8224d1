//! The value of `--ignore`.

use std::fmt;
use std::str::FromStr;

use linkshift::{ElementIgnore, Error, Glob, Ignore, Rule};
use serde::de::value::MapAccessDeserializer;
use serde::de::{self, Deserialize, Deserializer};

use crate::cli::config::Value;

/// A glob for targets. In the file it may also be a table of several parts.
#[derive(Clone)]
pub struct IgnoreArg(pub ElementIgnore);

#[derive(serde::Deserialize)]
#[serde(deny_unknown_fields)]
struct Table {
    rule: Option<Rule>,
    source: Option<Glob>,
    target: Option<Glob>,
    element: Option<String>,
    attribute: Option<String>,
}

impl Value for IgnoreArg {}

impl FromStr for IgnoreArg {
    type Err = Error;

    fn from_str(glob: &str) -> Result<Self, Error> {
        Ok(Self(Ignore { target: Some(glob.parse()?), ..Ignore::default() }.into()))
    }
}

impl<'de> Deserialize<'de> for IgnoreArg {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(GlobOrTable)
    }
}

/// An untagged enum would do the same, but would lose the cause and the place of an error.
struct GlobOrTable;

impl<'de> de::Visitor<'de> for GlobOrTable {
    type Value = IgnoreArg;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a glob or a table")
    }

    fn visit_str<E: de::Error>(self, glob: &str) -> Result<IgnoreArg, E> {
        glob.parse().map_err(E::custom)
    }

    fn visit_map<A: de::MapAccess<'de>>(self, table: A) -> Result<IgnoreArg, A::Error> {
        let Table { rule, source, target, element, attribute } =
            Table::deserialize(MapAccessDeserializer::new(table))?;
        let ignore = ElementIgnore { element, attribute, ignore: Ignore { rule, source, target } };
        if ignore.is_empty() {
            return Err(de::Error::custom(
                "an ignore with no rule, source, target, element or attribute would hide every finding",
            ));
        }
        Ok(IgnoreArg(ignore))
    }
}
