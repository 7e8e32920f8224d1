//! What stops a run, or leaves it not to be trusted.

use std::io;
use std::path::PathBuf;

use crate::limits::Limit;
use crate::paths::display_path;

/// Why a job, or its work on one file, could not be done.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A file or directory could not be read.
    #[error("{}: cannot read: {cause}", display_path(path))]
    Read {
        /// The file or directory.
        path: PathBuf,
        /// What the system said.
        cause: io::Error,
    },
    /// A file or directory could not be written.
    #[error("{}: cannot write: {cause}", display_path(path))]
    Write {
        /// The file or directory.
        path: PathBuf,
        /// What the system said.
        cause: io::Error,
    },
    /// A file is past one of the stated limits.
    #[error("{}: refused: {limit}", display_path(path))]
    OverLimit {
        /// The file.
        path: PathBuf,
        /// The limit that it passes.
        limit: Limit,
    },
    /// A file is not in the format that it should be in.
    #[error("{}:{line}: {cause}", display_path(path))]
    Malformed {
        /// The file.
        path: PathBuf,
        /// The line at fault, from 1.
        line: u32,
        /// What is wrong there.
        cause: String,
    },
    /// A link of a standalone document cannot take its new text.
    #[error("{}:{line}:{column}: the link cannot be rewritten, since {}", display_path(path), if *is_undecodable {
        "it is not valid in the document's encoding; declare that, or decode the document first"
    } else {
        "its new text would be read as something else there"
    })]
    LinkNotWritten {
        /// The name of the document.
        path: PathBuf,
        /// The line of the link, from 1.
        line: u32,
        /// Its column, in characters, from 1.
        column: u32,
        /// Whether the cause is that it has bytes that are not valid in the document's encoding.
        is_undecodable: bool,
    },
    /// The directory holds no HTML page, so a pass would mean nothing.
    #[error("{}: no HTML page found; build the site first, and name the folder that the build writes", display_path(.0))]
    NoPages(PathBuf),
    /// The earlier release lists nothing, so a pass would mean nothing.
    #[error("{}: this file lists no URL, so there is nothing to compare with", display_path(.0))]
    NoUrls(PathBuf),
    /// The earlier release lists only URLs of other sites.
    #[error("{}: none of its URLs is under {base_url}", display_path(path))]
    UrlsOutsideSite {
        /// The list.
        path: PathBuf,
        /// The site's base URL.
        base_url: String,
    },
    /// Every page is excluded, so a pass would mean nothing.
    #[error("{}: every page is excluded, so there is nothing to check", display_path(.0))]
    AllPagesExcluded(PathBuf),
    /// A server's configuration file was named, and no server of the run reads such a file.
    #[error(
        "{}: the server {server} reads no such file, so its rules would be ignored",
        display_path(path)
    )]
    UnreadServerConfig {
        /// The file.
        path: PathBuf,
        /// The name of the server that it was given to.
        server: String,
    },
    /// Writing to a path could lose something. Nothing has been written.
    #[error("{}: {cause}", display_path(path))]
    Destination {
        /// The path that was named for the result.
        path: PathBuf,
        /// What is wrong with it.
        cause: DestinationError,
    },
    /// One file is at two paths that need different links, so it cannot be rewritten where it is.
    /// Nothing has been written.
    #[error(
        "{}: through a symbolic link this is also {other}, and the two need different links, so \
         nothing was written",
        display_path(path)
    )]
    SymlinkConflict {
        /// The path that goes through the symbolic link.
        path: PathBuf,
        /// The real file's path in the site.
        other: String,
    },
    /// Another program changed a file during a rewrite in place. The file keeps that change.
    #[error(
        "{}: this file changed during the rewrite, and is left as it is; run again to finish",
        display_path(.0)
    )]
    ChangedMeanwhile(PathBuf),
    /// The job needs a cargo feature that this build lacks.
    #[error("{job} needs the cargo feature `{feature}`, which this build lacks")]
    MissingFeature {
        /// The name of the feature.
        feature: &'static str,
        /// What it is needed for.
        job: String,
    },
    /// A text cannot be the URL that a site or a document is served at.
    #[error(transparent)]
    Url(#[from] UrlError),
    /// The options cannot work, or do not go together.
    #[error(transparent)]
    Options(#[from] OptionsError),
    /// The site's own files would change on the strength of a guess. Nothing has been written.
    #[error("nothing was changed, since {0}")]
    Guess(Guess),
    /// Orphans are to be found, but the site has no home page to start from.
    #[error(
        "{}: the search for orphans starts from the home page, and there is no index.html",
        display_path(.0)
    )]
    NoHomePage(PathBuf),
    /// A text is not a glob.
    #[error("bad glob `{glob}`: {cause}")]
    Glob {
        /// The text.
        glob: String,
        /// What is wrong with it.
        cause: String,
    },
    /// No rule has this name.
    #[error("no rule is named `{0}`")]
    UnknownRule(String),
    /// No built-in server profile has this name.
    #[error("no server is called {name:?}; use one of {}", known.join(", "))]
    UnknownServer {
        /// The name.
        name: String,
        /// The names that there are.
        known: Vec<&'static str>,
    },
    /// The table that describes a server cannot work, for this reason.
    #[error("{0}")]
    ServerDescription(String),
    /// The request headers for a host cannot be sent.
    #[error("headers for {host:?}: {cause}")]
    ExternalHeaders {
        /// The host, as the options name it.
        host: String,
        /// What is wrong, and the remedy. It never holds a header's value.
        cause: String,
    },
    /// Pages cannot be loaded in a browser.
    #[error(transparent)]
    Browser(#[from] BrowserError),
    /// External links cannot be checked at all, for this reason.
    #[error("cannot check external links: {0}")]
    Network(String),
}

/// Runs a step that collects the errors which it survives, for a job that must have none.
pub(crate) fn all_or_nothing<T>(
    step: impl FnOnce(&mut Vec<Error>) -> Result<T, Error>,
) -> Result<T, Error> {
    let mut errors = Vec::new();
    let result = step(&mut errors);
    errors.into_iter().next().map_or(result, Err)
}

/// Why a copy of a site, or a file of results, cannot be written to a path.
#[derive(Clone, Copy, Debug, Eq, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum DestinationError {
    /// The copy would be written through a symbolic link.
    #[error(
        "this is a symbolic link, and nothing is written through one; name a new or empty directory"
    )]
    Symlink,
    /// The path has a `..` after a directory that does not exist.
    #[error("this path climbs out of a directory that does not exist; name it without `..`")]
    MissingParent,
    /// The copy would be inside the site.
    #[error("the copy cannot go inside the site; name a directory outside it")]
    InsideSite,
    /// The copy would replace the current directory.
    #[error("the finished copy would replace the current directory; name a new one in it")]
    CurrentDirectory,
    /// The copy would replace a file, or a directory that holds something.
    #[error("this exists and is not an empty directory; remove it, or name another")]
    NotEmpty,
    /// Another program put something there while the copy was made.
    #[error("another program filled this directory during the rewrite, and it is left as it is")]
    FilledMeanwhile,
    /// The file would replace a directory, a pipe, a device or a dangling symbolic link.
    #[error("this is not a regular file, and would be replaced; name another path")]
    NotAFile,
    /// The baseline would replace a file that holds something else.
    #[error("this file is not a baseline, and would be lost; remove it, or name another")]
    NotABaseline,
    /// The list of URLs would replace a file that holds something else.
    #[error(
        "this file is not a list that linkshift wrote, and would be lost; remove it, or name another"
    )]
    NotAUrlList,
    /// Rules would be added to a file in another encoding.
    #[error("rules can be added only to a file in UTF-8; save it so")]
    NotUtf8,
}

/// Why pages cannot be loaded in a browser.
#[derive(Clone, Debug, Eq, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum BrowserError {
    /// None is installed in a usual place.
    #[error("no Chrome, Chromium or Edge was found")]
    NotFound,
    /// What was named as the browser cannot be run.
    #[error("{}: there is no such program", display_path(.0))]
    NotAProgram(PathBuf),
    /// The browser did not start.
    #[error("{}: the browser did not start: {cause}", display_path(program))]
    Start {
        /// The browser.
        program: PathBuf,
        /// What became of it.
        cause: String,
    },
    /// The browser crashed or hung.
    #[error("{}: the browser failed while it loaded {url}: {cause}", display_path(program))]
    Stopped {
        /// The browser.
        program: PathBuf,
        /// The page that it was loading.
        url: String,
        /// What became of it.
        cause: String,
    },
    /// This glob, which chooses pages to load, matches none.
    #[error("`{0}` matches no page to load in the browser")]
    NoSuchPage(String),
}

/// Why a text cannot be the URL that a site or a document is served at.
#[derive(Clone, Debug, Eq, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum UrlError {
    /// It does not parse, for this reason.
    #[error("not a URL: {0}")]
    Invalid(String),
    /// It has no scheme, and is not a path from `/`.
    #[error("there is no scheme; start with http:// or https://, or with / for a path alone")]
    NoScheme,
    /// It is a `file:` URL.
    #[error("a file: URL is no base URL; for pages opened from disk, use the server named file")]
    File,
    /// It has this scheme, which is neither `http` nor `https`.
    #[error("browsers load no pages over {0}:; use http: or https:")]
    OtherScheme(String),
    /// It has a user name or a password.
    #[error("a user name or password would end up in reports and links; leave it out")]
    Credentials,
    /// Browsers do not connect to this port.
    #[error("browsers refuse to connect to port {0}; use another, such as 8080")]
    BlockedPort(u16),
    /// It is meant for a directory, but has a query or a fragment. This is the URL without them.
    #[error("a directory has no query or fragment; write {0}")]
    QueryOrFragment(String),
}

/// Why the options cannot work, or do not go together.
#[derive(Clone, Debug, Eq, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum OptionsError {
    /// There is no style, no new URL and no new server.
    #[error("nothing to do, since there is no style, move or map")]
    NothingToDo,
    /// A move to a new URL is to be written in place.
    #[error("a move cannot be made in place, since a second run would move the links twice")]
    MoveInPlace,
    /// A move to a folder on disk has a new URL too.
    #[error("pages opened from disk have no URL to move to")]
    UrlOnDisk,
    /// A move to a folder on disk has a style that is not relative.
    #[error("only relative links work on disk")]
    StyleOnDisk,
    /// The style is absolute, but the site's origin is not known.
    #[error("absolute links need an origin, and the site's is not known")]
    StyleNeedsOrigin,
    /// The site moves to a named origin, but its present one is not known.
    #[error(
        "a move to {to} needs the site's present origin, or links that spell it out would be missed"
    )]
    MoveNeedsOrigin {
        /// The site's present path.
        path: String,
        /// The URL that it moves to.
        to: String,
    },
    /// Fragments are to take a style that cannot give them a path.
    #[error("links to a fragment can take only the absolute or the root-relative style")]
    StyleForFragments,
    /// This field of the options applies to a whole site, and the job is for one document.
    #[error("the option `{0}` applies to a whole site, and not to a single document")]
    NeedsSite(&'static str),
    /// Metadata is to keep the old URL in a check that has no move.
    #[error("keeping the metadata has an effect only under a move")]
    MetadataWithoutMove,
    /// A build is mounted beside pages that are opened from disk.
    #[error("a mount needs a web server, and these pages are opened from disk")]
    MountOnDisk,
    /// Redirects are to be written for a server whose rules are no part of the site.
    #[error("this server's rules are in its own configuration, and not in the site")]
    NoRuleFile,
    /// A browser is to load a site whose links are mapped to places that only its owner can fill.
    #[error("a browser cannot try a map, since the files are not yet where it leads")]
    BrowserWithMap,
    /// An ignore has no part to match.
    #[error("an ignore with no rule, source or target would hide every finding")]
    EmptyIgnore,
    /// The timeout for a page in a browser is zero, or longer than an hour.
    #[error("the timeout for a page in the browser must be more than 0, and at most 3600 seconds")]
    BrowserTimeout,
    /// A rewrite that writes only a diff is to be loaded in a browser.
    #[error("a browser loads what a rewrite has written, and a diff writes nothing")]
    BrowserWithDiff,
    /// The timeout for external links is zero.
    #[error("the timeout for external links must be more than 0")]
    ZeroTimeout,
}

/// Something that was inferred from a site's files, and not given.
#[derive(Clone, Debug, Eq, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Guess {
    /// The base URL. Old versions and mirrors of a site often state that of another copy.
    #[error("the base URL {0} is only inferred from the site's files, which may name another copy")]
    BaseUrl(String),
    /// The server, by the name of its profile.
    #[error("the server {0} is only inferred, and the site may be on another host")]
    Server(String),
    /// The base URL and the server.
    #[error(
        "the base URL {base_url} and the server {server} are only inferred from the site's files"
    )]
    Both {
        /// The base URL.
        base_url: String,
        /// The name of the server's profile.
        server: String,
    },
}
