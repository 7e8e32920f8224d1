//! The macro that defines a group of options.

/// Defines a struct that derives [`clap::Args`], and that the configuration file can fill in.
///
/// Each field has a doc comment, which is its help, and then one of these:
///
/// - `#[arg(long, ..)]` and `#[config(KEY)]`, for a flag and the key of the same name. `KEY` is a
///   [`Key`](super::Key). The field is a `bool`, or an `Option` or a `Vec` of a
///   [`Value`](super::Value). It has no default of clap's, which would hide the file's value.
/// - `#[arg(skip)]` and `#[config(KEY)]`, for a key that has no flag.
/// - `#[arg(..)]` alone, for an argument that has no key.
/// - `#[command(flatten)]`, for another group.
macro_rules! option_group {
    (
        $(#[$($attribute:tt)*])*
        pub struct $name:ident {
            $(
                $(#[doc = $help:literal])*
                $(#[command($flatten:ident)])?
                $(#[arg($($arg:tt)*)])?
                $(#[config($key:expr)])?
                pub $field:ident: $type:ty,
            )*
        }
    ) => {
        #[derive(clap::Args, Default)]
        $(#[$($attribute)*])*
        pub struct $name {
            $(
                $(#[doc = $help])*
                $(#[command($flatten)])?
                $(#[arg($($arg)*)])?
                pub $field: $type,
            )*
        }

        impl $crate::cli::config::OptionGroup for $name {
            fn merge_file(
                &mut self,
                merger: &mut $crate::cli::config::Merger<'_>,
            ) -> anyhow::Result<()> {
                $(
                    $($crate::cli::config::option_group!(@$flatten self.$field, merger);)?
                    $(merger.merge(stringify!($field), $key, &mut self.$field)?;)?
                )*
                Ok(())
            }
        }
    };
    (@flatten $group:expr, $merger:ident) => {
        $crate::cli::config::OptionGroup::merge_file(&mut $group, $merger)?
    };
}

pub(crate) use option_group;
