//! The types that an option can have.

use std::fmt;
use std::marker::PhantomData;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use serde::de::value::SeqAccessDeserializer;
use serde::de::{self, Deserialize, DeserializeOwned, Deserializer, IntoDeserializer};
use toml::de::{Error, ValueDeserializer};

/// One value of an option. Most types need only `impl Value for T {}`.
pub trait Value: DeserializeOwned {
    /// Makes the paths in a value start from the directory of the file that gave it.
    fn rebase(&mut self, _directory: &Path) {}
}

impl Value for u32 {}
impl Value for NonZeroUsize {}

impl Value for PathBuf {
    fn rebase(&mut self, directory: &Path) {
        *self = directory.join(&self);
    }
}

/// The type of an option's field: a switch, an optional value or a list.
pub trait Field: Sized {
    fn read(value: ValueDeserializer<'_>, directory: &Path) -> Result<Self, Error>;

    /// Whether the option has an effect.
    fn is_set(&self) -> bool;

    /// Combines what the flags gave, which is `self`, with what the file gives.
    fn merge(&mut self, from_file: Self);
}

impl Field for bool {
    fn read(value: ValueDeserializer<'_>, _: &Path) -> Result<Self, Error> {
        Self::deserialize(value)
    }

    fn is_set(&self) -> bool {
        *self
    }

    fn merge(&mut self, from_file: Self) {
        *self |= from_file;
    }
}

impl<T: Value> Field for Option<T> {
    fn read(value: ValueDeserializer<'_>, directory: &Path) -> Result<Self, Error> {
        let mut value = T::deserialize(value)?;
        value.rebase(directory);
        Ok(Some(value))
    }

    fn is_set(&self) -> bool {
        self.is_some()
    }

    fn merge(&mut self, from_file: Self) {
        if self.is_none() {
            *self = from_file;
        }
    }
}

impl<T: Value> Field for Vec<T> {
    fn read(value: ValueDeserializer<'_>, directory: &Path) -> Result<Self, Error> {
        let mut items: Self = value.deserialize_any(OneOrMany(PhantomData))?;
        items.iter_mut().for_each(|item| item.rebase(directory));
        Ok(items)
    }

    fn is_set(&self) -> bool {
        !self.is_empty()
    }

    /// The file's items come first, so that a flag wins wherever the last item does.
    fn merge(&mut self, from_file: Self) {
        self.splice(..0, from_file);
    }
}

/// Reads an array, or one string. An untagged enum would lose the cause and the place of an error.
struct OneOrMany<T>(PhantomData<T>);

impl<'de, T: Deserialize<'de>> de::Visitor<'de> for OneOrMany<T> {
    type Value = Vec<T>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a string or an array")
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Vec<T>, E> {
        T::deserialize(text.into_deserializer()).map(|item| vec![item])
    }

    fn visit_seq<A: de::SeqAccess<'de>>(self, items: A) -> Result<Vec<T>, A::Error> {
        Vec::deserialize(SeqAccessDeserializer::new(items))
    }
}
