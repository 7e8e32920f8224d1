//! What an option's definition says about its key in the configuration file.

/// Which files may set an option of type `T`, and which flags set the file's value aside.
pub struct Key<T> {
    pub(super) risk: Option<Risk<T>>,
    pub(super) replaced_by: &'static [&'static str],
}

/// The harm that a value could do in a file that the user has not read.
pub(super) struct Risk<T> {
    /// What the key does, as in "writes files".
    pub effect: &'static str,
    pub applies_to: fn(&T) -> bool,
}

impl<T> Key<T> {
    /// Any file may set the option, even one that was only found in the current directory.
    pub const ANY_FILE: Self = Self { risk: None, replaced_by: &[] };

    /// Only a file that `--config` names may set the option. This is for every option that writes,
    /// runs a program, reaches a private host or reads the environment. `effect` says which.
    pub fn trusted_file(effect: &'static str) -> Self {
        Self::trusted_file_if(effect, |_| true)
    }

    /// Like [`Self::trusted_file`], where only some values have the effect.
    pub fn trusted_file_if(effect: &'static str, applies_to: fn(&T) -> bool) -> Self {
        Self { risk: Some(Risk { effect, applies_to }), replaced_by: &[] }
    }

    /// The file's value is dropped if one of these flags is given. A list that names its own flag
    /// here is replaced by the flags, where other lists are added to.
    pub fn replaced_by(self, flags: &'static [&'static str]) -> Self {
        Self { replaced_by: flags, ..self }
    }
}
