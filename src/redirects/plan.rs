//! The redirects that a site needs, and the text that adds them.

use std::path::PathBuf;

use crate::error::Guess;
use crate::files::FileVersion;
use crate::site::SiteOptions;

/// The options of [`redirects`](crate::redirects). Set what you need, and take the rest from
/// `..Default::default()`, since more may be added.
#[derive(Clone, Debug, Default)]
pub struct RedirectOptions {
    /// Where and how the site is served. The server decides the form of the redirects.
    pub site: SiteOptions,
    /// Whether to make redirect pages even for a host that takes rules.
    pub pages: bool,
}

/// The redirects that keep an earlier release's URLs alive. Nothing is written until
/// [`Self::write`].
#[non_exhaustive]
pub struct Redirects {
    /// The pages and downloads that get a redirect.
    pub moved: Vec<Moved>,
    /// The ones that get none, and so stay dead.
    pub left: Vec<Moved>,
    /// The new rules in the host's syntax, or each redirect page under a line that names it.
    pub text: String,
    pub(super) output: Output,
    pub(super) guess: Option<Guess>,
}

/// A page or a download that is no longer at its URL.
#[derive(Clone, Debug, Eq, PartialEq)]
#[non_exhaustive]
pub struct Moved {
    /// The URL that is dead, from the root of the host.
    pub from: String,
    /// The URL that it has now, from the root of the host, if that is known.
    pub to: Option<String>,
    /// Why it gets no redirect, if it gets none.
    pub obstacle: Option<Obstacle>,
}

/// Why a URL gets no redirect.
#[derive(Clone, Copy, Debug, Eq, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Obstacle {
    /// No new file is plainly the same.
    #[error("nothing new is plainly the same")]
    NoMatch,
    /// The earlier release is known only by its URLs.
    #[error("a sitemap or a plain list has no title or text to recognise it by")]
    NoContent,
    /// A rule has this source already.
    #[error("a rule has this source already, and is left as it is")]
    HasRule,
    /// A file is where the redirect page would go.
    #[error("a file is in the way of the redirect page")]
    FileInTheWay,
    /// This is Windows, which reserves or forbids a name in the redirect page's path.
    #[error("Windows allows no file of the redirect page's name")]
    ReservedName,
    /// It is a download, and the redirects are pages.
    #[error("a redirect page can stand in only for an HTML page")]
    NotAPage,
    /// The host's syntax cannot say this path and no other.
    #[error("the host's rules cannot name this path alone")]
    CannotBeNamed,
    /// The host would drop the redirect, or not follow it to the page.
    #[error("the host would not follow the redirect")]
    NotFollowed,
    /// The host would drop other rules to make room.
    #[error("the host would drop other rules, since it reads only so many")]
    TooManyRules,
}

/// What [`Redirects::write`] does.
pub(super) enum Output {
    /// Gives a file of rules this content. `version` is what it was read at, if it exists.
    RuleFile { path: PathBuf, version: Option<FileVersion>, content: String },
    /// Makes each of these new files.
    Pages(Vec<(PathBuf, String)>),
    /// The rules go in a configuration that is no part of the site.
    Elsewhere,
}
