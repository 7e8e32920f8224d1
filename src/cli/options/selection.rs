//! The options that say which links are listed.

use std::fs;
use std::path::{Component, Path, PathBuf};

use anyhow::{Result, bail};
use linkshift::{ListedLink, Scope, display_path};

use super::choice;
use super::site::NEEDS_DIRECTORY;
use crate::cli::config::{Flags, Key, Value, option_group};

option_group! {
    #[command(next_help_heading = "Which links")]
    pub struct SelectionArgs {
        /// Only the links that lead here
        #[arg(long, value_delimiter = ',', value_parser = choice::one_of(SCOPES))]
        #[config(Key::ANY_FILE.replaced_by(&["scope"]))]
        pub scope: Vec<Scope>,

        /// Only the links that reach this file, named from the top of the site
        #[arg(long, value_name = "FILE")]
        #[config(Key::ANY_FILE.replaced_by(&["links-to"]))]
        pub links_to: Vec<SitePath>,

        /// Only the first link to each URL
        #[arg(long)]
        #[config(Key::ANY_FILE)]
        pub unique: bool,
    }
}

const SCOPES: &[(&str, Scope, &str)] = &[
    ("internal", Scope::Internal, "Into the site; for a single file, to its origin"),
    ("external", Scope::External, "To another host, or to the rest of this one"),
    ("opaque", Scope::Opaque, "To mailto:, tel:, data: and the like"),
];

impl Value for Scope {}

/// A path from the top of the site, with or without `/` or `./` before it.
#[derive(Clone, serde::Deserialize)]
#[serde(from = "String")]
pub struct SitePath(PathBuf);

impl From<String> for SitePath {
    fn from(text: String) -> Self {
        let is_top = |part: &Component<'_>| matches!(part, Component::RootDir | Component::CurDir);
        Self(Path::new(&text).components().skip_while(is_top).collect())
    }
}

impl Value for SitePath {}

/// What a link must be to be listed. An empty list allows any.
pub struct Selection<'a> {
    scopes: &'a [Scope],
    targets: &'a [SitePath],
}

impl SelectionArgs {
    /// A file that the site lacks is refused, since an empty list would say that nothing links to it.
    pub fn for_directory(&self, dir: &Path) -> Result<Selection<'_>> {
        for SitePath(path) in &self.links_to {
            if !has_file(dir, path) {
                bail!(
                    "--links-to: {} has no file {}; name one from its top, as in guide/index.html",
                    display_path(dir),
                    display_path(path)
                );
            }
        }
        Ok(Selection { scopes: &self.scope, targets: &self.links_to })
    }

    pub fn for_document(&self, flags: Flags<'_>) -> Result<Selection<'_>> {
        flags.refuse(&["links-to"], NEEDS_DIRECTORY)?;
        Ok(Selection { scopes: &self.scope, targets: &[] })
    }
}

/// Each name must be listed as it is written, since a file system may ignore case and links do not.
fn has_file(dir: &Path, path: &Path) -> bool {
    let is_listed = |(path, parent): (&Path, &Path)| {
        let mut entries = fs::read_dir(dir.join(parent)).into_iter().flatten().flatten();
        entries.any(|entry| Some(&*entry.file_name()) == path.file_name())
    };
    dir.join(path).is_file() && path.ancestors().zip(path.ancestors().skip(1)).all(is_listed)
}

impl Selection<'_> {
    pub fn filter(&self, links: &mut Vec<ListedLink>) {
        if !self.scopes.is_empty() {
            links.retain(|link| link.scope.is_some_and(|scope| self.scopes.contains(&scope)));
        }
        if !self.targets.is_empty() {
            let is_wanted = |file: &str| self.targets.iter().any(|it| it.0 == Path::new(file));
            links.retain(|link| link.target.as_deref().is_some_and(is_wanted));
        }
    }
}
