//! `linkshift.toml`: the options, under the names of their flags.

use std::fmt;
use std::fs::File;
use std::marker::PhantomData;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow};
use linkshift::{Address, Glob, Ignore, Profile, ReportFormat, Rule, SiteOptions, Style};
use serde::Deserialize;
use serde::de::value::{MapAccessDeserializer, SeqAccessDeserializer};
use serde::de::{self, Deserializer, IntoDeserializer};

use super::args::SiteArgs;

const DEFAULT_FILE: &str = "linkshift.toml";

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Config {
    pub jobs: Option<NonZeroUsize>,
    base_url: Option<Address>,
    server: Option<Profile>,
    server_config: Option<PathBuf>,
    exclude: List<Glob>,
    pub move_to: List<Address>,
    move_to_server: Option<Profile>,
    pub keep_metadata: bool,

    pub ignore: List<IgnoreEntry>,
    pub allow: List<Rule>,
    pub warn: List<Rule>,
    pub deny: List<Rule>,
    pub deny_warnings: bool,
    pub orphans: bool,
    pub baseline: Option<PathBuf>,
    pub write_baseline: Option<PathBuf>,
    pub format: Option<ReportFormat>,
    pub summary: Option<PathBuf>,
    pub all: bool,
    pub sources: Option<PathBuf>,
    pub fix: bool,
    pub diff: bool,

    pub external: bool,
    pub allow_private_hosts: bool,
    pub external_anchors: bool,
    pub external_per_host: Option<NonZeroUsize>,
    pub external_timeout: Option<Seconds>,
    pub external_retries: Option<u32>,
    pub external_cache: Option<PathBuf>,
    pub no_external_cache: bool,
    pub external_max_age: Option<Seconds>,
    #[cfg(feature = "external")]
    pub external_headers: linkshift::ExternalHeaders,
    #[cfg(not(feature = "external"))]
    external_headers: de::IgnoredAny,

    pub style: Option<Style>,
    pub fragments: bool,
    pub keep: List<Glob>,
    pub replace_in_scripts: bool,
    pub out: Option<PathBuf>,
    pub in_place: bool,
}

impl Config {
    pub fn load(named: Option<&Path>) -> Result<Self> {
        let path = match named {
            Some(path) => path,
            None if Path::new(DEFAULT_FILE).symlink_metadata().is_ok() => Path::new(DEFAULT_FILE),
            None => return Ok(Self::default()),
        };
        let file = File::open(path).with_context(|| format!("{}: cannot read", path.display()))?;
        let bytes = linkshift::read_document(path, file)?;
        let (text, ..) = encoding_rs::UTF_8.decode(&bytes);
        // The parser's own display quotes the line, which may hold a secret header.
        let mut config: Self = toml::from_str(&text).map_err(|cause| {
            let line = text[..cause.span().map_or(0, |span| span.start)].matches('\n').count() + 1;
            anyhow!("{}:{line}: {}", path.display(), cause.message())
        })?;
        let Self {
            server_config,
            baseline,
            write_baseline,
            summary,
            sources,
            external_cache,
            out,
            ..
        } = &mut config;
        for relative in
            [server_config, baseline, write_baseline, summary, sources, external_cache, out]
                .into_iter()
                .flatten()
        {
            *relative = path.with_file_name("").join(&relative);
        }
        Ok(config)
    }

    /// The options for a directory, and the server that it moves to. Flags win.
    pub fn site(
        &mut self,
        args: SiteArgs,
        move_to_server: Option<Profile>,
    ) -> Result<(SiteOptions, Option<Profile>)> {
        let config_file = args.server_config.or(self.server_config.take());
        let configured = |profile: Profile| match &config_file {
            Some(path) => profile.with_config_file(path.clone()),
            None => profile,
        };
        let base_url = args.base_url.map(|url| url.parse().context("--base-url")).transpose()?;
        let options = SiteOptions {
            base_url: base_url.or(self.base_url.take()),
            server: configured(args.server.or(self.server.take()).unwrap_or_default()),
            exclude: self.exclude.and(args.exclude),
            progress: None,
        };
        Ok((options, move_to_server.or(self.move_to_server.take()).map(configured)))
    }
}

/// A number of seconds.
#[derive(Clone, Copy, Deserialize)]
#[serde(try_from = "f64")]
#[cfg_attr(not(feature = "external"), expect(dead_code, reason = "one file serves every build"))]
pub struct Seconds(pub std::time::Duration);

impl TryFrom<f64> for Seconds {
    type Error = std::time::TryFromFloatSecsError;

    fn try_from(seconds: f64) -> Result<Self, Self::Error> {
        std::time::Duration::try_from_secs_f64(seconds).map(Self)
    }
}

/// The value of a repeatable option: an array, or one string.
pub struct List<T>(pub Vec<T>);

impl<T> List<T> {
    /// These items, then those of the flags.
    pub fn and(&mut self, flags: Vec<T>) -> Vec<T> {
        self.0.drain(..).chain(flags).collect()
    }
}

impl<T> Default for List<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for List<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Ok(Self(
            match deserializer.deserialize_any(Either("a string or an array", PhantomData))? {
                Shape::Text(one) => vec![one],
                Shape::Compound(many) => many,
            },
        ))
    }
}

/// A glob for targets, or a table of `rule`, `source` and `target`.
pub struct IgnoreEntry(pub Ignore);

impl<'de> Deserialize<'de> for IgnoreEntry {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        match deserializer.deserialize_any(Either("a glob or a table", PhantomData))? {
            Shape::Text(target) => Ok(Self(Ignore { target: Some(target), ..Ignore::default() })),
            Shape::Compound(Ignore { rule: None, source: None, target: None }) => {
                Err(de::Error::custom(
                    "an ignore with no rule, source or target would hide every finding",
                ))
            }
            Shape::Compound(ignore) => Ok(Self(ignore)),
        }
    }
}

enum Shape<T, C> {
    Text(T),
    Compound(C),
}

/// Reads a [`Shape`]. An untagged enum would lose the cause and the place of an error.
struct Either<T, C>(&'static str, PhantomData<Shape<T, C>>);

impl<'de, T: Deserialize<'de>, C: Deserialize<'de>> de::Visitor<'de> for Either<T, C> {
    type Value = Shape<T, C>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.0)
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Self::Value, E> {
        T::deserialize(text.into_deserializer()).map(Shape::Text)
    }

    fn visit_seq<A: de::SeqAccess<'de>>(self, items: A) -> Result<Self::Value, A::Error> {
        C::deserialize(SeqAccessDeserializer::new(items)).map(Shape::Compound)
    }

    fn visit_map<A: de::MapAccess<'de>>(self, table: A) -> Result<Self::Value, A::Error> {
        C::deserialize(MapAccessDeserializer::new(table)).map(Shape::Compound)
    }
}

#[cfg(test)]
mod tests {
    use clap::CommandFactory;

    use super::*;

    #[test]
    fn every_flag_has_its_key() {
        let command = crate::cli::args::Cli::command();
        let flags = command
            .get_subcommands()
            .flat_map(clap::Command::get_arguments)
            .filter_map(clap::Arg::get_long);
        let is_known = |key: &str| match toml::from_str::<Config>(&format!("{key} = 1")) {
            Ok(_) => true,
            Err(cause) => !cause.message().starts_with("unknown field"),
        };
        assert_eq!(flags.filter(|flag| !is_known(flag)).collect::<Vec<_>>(), [""; 0]);
        assert!(!is_known("base_url"));
    }
}
