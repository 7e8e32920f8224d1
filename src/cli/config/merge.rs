//! Filling in, from the configuration file, what the flags left unset.

use std::collections::BTreeSet;

use anyhow::Result;
use linkshift::display_path;
use toml::de::DeTable;

use super::file::ConfigFile;
use super::flags::Flags;
use super::key::Key;
use super::value::Field;

/// A struct of options. [`option_group!`](super::option_group) implements it.
pub trait OptionGroup {
    /// Passes each field to [`Merger::merge`].
    fn merge_file(&mut self, merger: &mut Merger<'_>) -> Result<()>;
}

/// Hands the values of a configuration file to the options that ask for them.
pub struct Merger<'a> {
    file: &'a ConfigFile,
    table: DeTable<'a>,
    flags: Flags<'a>,
    known_keys: BTreeSet<String>,
}

impl<'a> Merger<'a> {
    pub fn new(file: &'a ConfigFile, flags: Flags<'a>) -> Result<Self> {
        Ok(Self { file, table: file.parse()?, flags, known_keys: BTreeSet::new() })
    }

    /// Merges the file's value for one option, if it has one, into the option's field.
    pub fn merge<T: Field>(&mut self, field_name: &str, key: Key<T>, field: &mut T) -> Result<()> {
        let name = field_name.trim_start_matches("r#").replace('_', "-");
        self.known_keys.insert(name.clone());
        let Some(written) = self.table.get(name.as_str()) else { return Ok(()) };
        let offset = written.span().start;
        let value = T::read(written.clone().into(), self.file.directory())
            .map_err(|cause| self.file.toml_error(&cause, offset))?;

        if let Some(risk) = key.risk
            && !self.file.is_trusted
            && value.is_set()
            && (risk.applies_to)(&value)
        {
            let message = format!(
                "`{name}` {}, which a file that was only found in the current directory may not \
                 ask for; if you trust the file, name it with --config {}, or else remove the key",
                risk.effect,
                display_path(&self.file.path)
            );
            return Err(self.file.error_at(offset, message));
        }
        let is_negated = self.flags.has(&format!("no-{name}"));
        if !is_negated && !key.replaced_by.iter().any(|flag| self.flags.has(flag)) {
            field.merge(value);
        }
        Ok(())
    }

    /// The keys that some option has asked for.
    #[cfg(test)]
    pub fn known_keys(&self) -> &BTreeSet<String> {
        &self.known_keys
    }

    /// Fails if the file has a key that no option has asked for.
    pub fn refuse_unknown_keys(&self) -> Result<()> {
        let unknown = self.table.keys().filter(|key| !self.known_keys.contains(&**key.get_ref()));
        let Some(key) = unknown.min_by_key(|key| key.span().start) else { return Ok(()) };
        let known: Vec<_> = self.known_keys.iter().map(String::as_str).collect();
        let message = format!("unknown key `{key}`; the keys are {}", known.join(", "));
        Err(self.file.error_at(key.span().start, message))
    }
}
