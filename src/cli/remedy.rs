//! The flags that put right what the library refuses. Its own errors name none.

use linkshift::{BrowserError, Error, Guess, OptionsError};

/// What to do about an error, if some flag is the answer.
pub fn for_error(error: &Error) -> Option<String> {
    match error {
        Error::Browser(error) => for_browser(error).map(String::from),
        Error::Guess(guess) => for_guess(guess),
        Error::AllPagesExcluded(_) => {
            Some("narrow --exclude or widen --only; in a glob, * also matches /".into())
        }
        Error::UnreadServerConfig { .. } => {
            Some("name the host that reads it with --server, or drop --server-config".into())
        }
        Error::Options(error) => for_options(error),
        Error::UrlsOutsideSite { .. } => Some("name the site's URL with --base-url".into()),
        Error::NoHomePage(_) => Some("drop --orphans, or name the top of the site".into()),
        Error::SymlinkConflict { .. } => Some("`rewrite --out` writes two files".into()),
        _ => None,
    }
}

pub fn for_guess(guess: &Guess) -> Option<String> {
    match guess {
        Guess::BaseUrl(url) => Some(format!("if it is right, add --base-url {url}")),
        Guess::Server(name) => Some(format!("if it is right, add --server {name}")),
        Guess::Both { base_url, server } => {
            Some(format!("if they are right, add --base-url {base_url} --server {server}"))
        }
        _ => None,
    }
}

fn for_browser(error: &BrowserError) -> Option<&'static str> {
    Some(match error {
        BrowserError::NotFound => "install one, or name its program with --browser-path",
        BrowserError::NotAProgram(_) => {
            "give --browser-path the program of Chrome, Chromium or Edge"
        }
        BrowserError::Start { .. } => {
            "see that it starts on its own, or name another Chrome, Chromium or Edge with --browser-path"
        }
        BrowserError::Stopped { .. } => {
            "give it more memory, name another with --browser-path, or choose other pages with \
             --browser-pages"
        }
        BrowserError::NoSuchPage(_) => "--browser-pages takes paths from the top of the site",
        _ => return None,
    })
}

fn for_options(error: &OptionsError) -> Option<String> {
    let name_origin =
        |path| format!("name it with --base-url, as in --base-url https://example.org{path}");
    Some(match error {
        OptionsError::NothingToDo => "give --style, --move-to, --move-to-server or --map".into(),
        OptionsError::MoveInPlace => "use --out instead of --in-place".into(),
        OptionsError::BrowserWithDiff => "use --out instead of --diff, or drop --browser".into(),
        OptionsError::UrlOnDisk => "drop --move-to, or name another --move-to-server".into(),
        OptionsError::NoRuleFile => {
            "drop --write and include the output there, or add --redirect-pages".into()
        }
        OptionsError::BrowserWithMap => "drop --browser".into(),
        OptionsError::StyleOnDisk => "use --style relative".into(),
        OptionsError::StyleNeedsOrigin => name_origin("/"),
        OptionsError::MoveNeedsOrigin { path, .. } => name_origin(path),
        OptionsError::StyleForFragments => {
            "--fragments needs --style absolute or --style root-relative".into()
        }
        _ => return None,
    })
}
