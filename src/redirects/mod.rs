//! From the pages that have moved since a release to the redirects that keep their URLs alive.
//!
//! [`rules`] makes them for a host that takes rules, and [`pages`] for any other. Both first try
//! theirs on the server model, in a [`proof`].

mod pages;
mod plan;
mod proof;
mod rules;
mod syntax;
mod wanted;
mod write;

use std::path::Path;

pub use self::plan::{Moved, Obstacle, RedirectOptions, Redirects};
use self::wanted::Wanted;
use crate::error::{Error, all_or_nothing};
use crate::releases::{self, Published};
use crate::resolve::Address;
use crate::site::Site;
use crate::tree::Tree;

/// Works out the redirects for the pages that have moved between the release at `previous` and the
/// site under `dir`. `previous` is as for [`CheckOptions::previous`](crate::CheckOptions::previous).
///
/// ```
/// use linkshift::{RedirectOptions, SiteOptions};
///
/// let site = SiteOptions { server: "netlify".parse()?, ..Default::default() };
/// let options = RedirectOptions { site, ..Default::default() };
/// let redirects = linkshift::redirects("fixtures/releases/new", "fixtures/releases/old", &options)?;
/// assert!(redirects.text.contains("/setup.html /guide/install.html 301"));
/// # Ok::<(), linkshift::Error>(())
/// ```
///
/// # Errors
///
/// If either release cannot be read, or holds no page.
pub fn redirects(
    dir: impl AsRef<Path>,
    previous: impl AsRef<Path>,
    options: &RedirectOptions,
) -> Result<Redirects, Error> {
    let tree = all_or_nothing(|errors| Tree::walk(dir.as_ref(), errors))?;
    let site = all_or_nothing(|errors| Site::open(&tree, &options.site, errors))?;
    site.server.ensure_config_is_read(None)?;
    let release = all_or_nothing(|errors| {
        releases::read(previous.as_ref(), &site, &|_, anchors| anchors.clear(), errors)
    })?;

    let mut wanted = Vec::new();
    let mut left = Vec::new();
    let no_match = if release.has_content() { Obstacle::NoMatch } else { Obstacle::NoContent };
    for removed in releases::removed(&release, &site) {
        if let Some(target) = removed.moved_to {
            wanted.push(Wanted::new(&removed, target, &site));
        } else {
            let url = Published::resolve(site.address(), removed.url);
            let from = Address::show_path(&url).to_owned();
            left.push(Moved { from, to: None, obstacle: Some(no_match) });
        }
    }
    let (text, output) = match site.server.redirect_syntax() {
        Some(syntax) if !options.pages => rules::make(&site, syntax, &mut wanted)?,
        _ => pages::make(&site, &mut wanted)?,
    };
    let (moved, blocked): (Vec<_>, Vec<_>) =
        wanted.iter().map(Wanted::to_moved).partition(|moved| moved.obstacle.is_none());
    left.extend(blocked);
    left.sort_by(|a, b| a.from.cmp(&b.from));
    Ok(Redirects { moved, left, text, output, guess: site.guess() })
}
