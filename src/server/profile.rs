//! A kind of server: built in, or described by the user.

use std::fmt;
use std::path::PathBuf;
use std::str::FromStr;

use serde::de::value::MapAccessDeserializer;
use serde::de::{self, Deserialize, Deserializer, MapAccess, Visitor};

use super::behaviour::{Behaviour, Description, StripHtml};
use super::error_pages;
use super::hosts::{FILE, HOSTS, Host, PLAIN, Unverified};
use crate::error::Error;

/// How a server maps URLs to files.
///
/// Parse one from a built-in name, or deserialise one from a name or from a table that describes
/// a server. The default is `plain`, but gives way to a host that the site shows; the profile that
/// is parsed from `"plain"` does not.
#[derive(Clone, Debug)]
pub struct Profile {
    name: String,
    is_default: bool,
    /// The name of the built-in profile that this one is, or extends.
    base: &'static str,
    pub(super) behaviour: Box<Behaviour>,
    pub(super) unverified: &'static [Unverified],
    pub(super) config_file: Option<PathBuf>,
}

impl Profile {
    /// The names of the built-in profiles.
    pub fn names() -> impl Iterator<Item = &'static str> {
        HOSTS.iter().map(|host| host.name)
    }

    /// The name that messages use.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Reads the host's `netlify.toml` or `vercel.json` from `path`, not from the top of the tree.
    /// A `.toml` file applies only to Netlify, and a `.json` file only to Vercel.
    pub fn with_config_file(self, path: PathBuf) -> Self {
        Self { config_file: Some(path), ..self }
    }

    /// Whether nobody chose this profile, so that the site's host may be inferred.
    pub(crate) fn is_default(&self) -> bool {
        self.is_default
    }

    /// The built-in profile of this name, with the same configuration file.
    pub(crate) fn on_host(&self, name: &str) -> Option<Self> {
        Some(Self { config_file: self.config_file.clone(), ..name.parse().ok()? })
    }

    /// Whether pages are opened from disk, with no server.
    pub(crate) fn is_disk(&self) -> bool {
        self.is_based_on(FILE.name)
    }

    pub(super) fn is_based_on(&self, name: &str) -> bool {
        self.base == name
    }

    /// Whether the file at this tree path is one that the host sends for a miss.
    pub(crate) fn is_error_page(&self, path: &[u8]) -> bool {
        error_pages::is_listed(path, &self.behaviour.error_pages)
    }

    fn built_in(host: &Host) -> Self {
        Self {
            name: host.name.to_owned(),
            is_default: false,
            base: host.name,
            behaviour: Box::new((host.behaviour)()),
            unverified: host.unverified,
            config_file: None,
        }
    }

    fn described(mut description: Description) -> Result<Self, Error> {
        let base: Self = description.extends.as_deref().unwrap_or(PLAIN.name).parse()?;
        let name = description.name.take().unwrap_or_else(|| "your server".to_owned());
        let behaviour = Box::new(description.over(*base.behaviour));
        validate(&behaviour).map_err(Error::ServerDescription)?;
        // Users know their own server, so nothing that they describe counts as unverified.
        Ok(Self { name, behaviour, unverified: &[], ..base })
    }
}

fn validate(behaviour: &Behaviour) -> Result<(), String> {
    let is_name = |name: &str| !name.is_empty() && !name.contains('/');
    if let Some(bad) = behaviour.index.iter().find(|name| !is_name(name)) {
        return Err(format!("index: {bad:?} is not a file name, such as \"index.html\""));
    }
    let is_extension = |text: &str| text.strip_prefix('.').is_some_and(is_name);
    if let Some(bad) = behaviour.extensions.iter().find(|text| !is_extension(text)) {
        return Err(format!("extensions: {bad:?} is not a dot and a name, such as \".html\""));
    }
    if let Some(bad) = behaviour.dynamic_paths.iter().find(|path| !path.starts_with('/')) {
        return Err(format!("dynamic-paths: {bad:?} does not start with /"));
    }
    let is_page = |entry: &str| is_name(entry) || entry.starts_with('/') && !entry.ends_with('/');
    if let Some(bad) = behaviour.error_pages.iter().find(|entry| !is_page(entry)) {
        return Err(format!(
            "error-pages: {bad:?} is neither a file name nor a file's path from /"
        ));
    }
    let adds_html = behaviour.extensions.iter().any(|extension| extension == ".html");
    if behaviour.strip_html != StripHtml::Never && !adds_html {
        return Err("strip-html needs \".html\" in extensions, or no page is reached".to_owned());
    }
    Ok(())
}

impl Default for Profile {
    fn default() -> Self {
        Self { is_default: true, ..Self::built_in(&PLAIN) }
    }
}

/// Profiles are equal if they answer alike, whether or not they were chosen.
impl PartialEq for Profile {
    fn eq(&self, other: &Self) -> bool {
        let Self { name, is_default: _, base, behaviour, unverified, config_file } = self;
        (name, base, behaviour, unverified, config_file)
            == (&other.name, &other.base, &other.behaviour, &other.unverified, &other.config_file)
    }
}

impl FromStr for Profile {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        let host = HOSTS.iter().find(|host| host.name.eq_ignore_ascii_case(name));
        host.map(Self::built_in).ok_or_else(|| Error::UnknownServer {
            name: name.to_owned(),
            known: Self::names().collect(),
        })
    }
}

impl<'de> Deserialize<'de> for Profile {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(NameOrTable)
    }
}

/// An untagged enum would do the same, but would not say which key is at fault.
struct NameOrTable;

impl<'de> Visitor<'de> for NameOrTable {
    type Value = Profile;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("the name of a server, or a table that describes one")
    }

    fn visit_str<E: de::Error>(self, name: &str) -> Result<Profile, E> {
        name.parse().map_err(E::custom)
    }

    fn visit_map<M: MapAccess<'de>>(self, table: M) -> Result<Profile, M::Error> {
        let description = Description::deserialize(MapAccessDeserializer::new(table))?;
        Profile::described(description).map_err(de::Error::custom)
    }
}
