//! What a host's configuration file says besides its rules, and how that changes the lookup.

use percent_encoding::percent_decode_str;

use super::dialect::Dialect;
use crate::resolve::Address;
use crate::server::behaviour::{Behaviour, Handling, Prefer, StripHtml, TrailingSlash, names};

#[derive(Default)]
pub(super) struct Settings {
    /// `cleanUrls`, on Vercel or Firebase.
    pub clean_urls: bool,
    /// `trailingSlash`, on Vercel or Firebase.
    pub trailing_slash: Option<bool>,
    /// Whether Netlify's `pretty_urls` is false.
    pub disables_pretty_urls: bool,
    /// A Worker's `html_handling`, unless it is the default.
    pub html_handling: Option<HtmlHandling>,
    /// Whether the file has `/* /index.html 200`, though the host drops that rule.
    pub asks_for_fallback: bool,
    /// Whether the top `index.html` answers every miss, whatever error pages there are.
    pub always_falls_back: bool,
    /// The URL paths of further error pages.
    pub error_pages: Vec<String>,
}

#[derive(Clone, Copy)]
pub(super) enum HtmlHandling {
    ForceTrailingSlash,
    DropTrailingSlash,
    None,
}

impl Settings {
    pub fn apply(&self, dialect: Dialect, address: &Address, behaviour: &mut Behaviour) {
        let is_firebase = dialect == Dialect::Firebase;
        if self.clean_urls {
            behaviour.extensions = names(&[".html"]);
            behaviour.strip_html = if is_firebase { StripHtml::IfFound } else { StripHtml::Always };
        }
        match self.trailing_slash {
            None => {}
            Some(true) if is_firebase => prefer_slash(TrailingSlash::AddIfFound, behaviour),
            Some(false) if is_firebase => prefer_slash(TrailingSlash::RemoveIfFound, behaviour),
            Some(true) => behaviour.trailing_slash = TrailingSlash::Add,
            Some(false) => behaviour.trailing_slash = TrailingSlash::Remove,
        }
        if self.disables_pretty_urls {
            prefer_slash(TrailingSlash::Keep, behaviour);
            behaviour.file_with_slash = Handling::Serve;
        }
        match self.html_handling {
            None => {}
            Some(HtmlHandling::ForceTrailingSlash) => {
                prefer_slash(TrailingSlash::AddIfFound, behaviour);
                behaviour.prefer = Prefer::Index;
            }
            Some(HtmlHandling::DropTrailingSlash) => {
                prefer_slash(TrailingSlash::RemoveIfFound, behaviour);
                behaviour.prefer = Prefer::Page;
            }
            Some(HtmlHandling::None) => {
                behaviour.index = names(&[]);
                behaviour.extensions = names(&[]);
                behaviour.strip_html = StripHtml::Never;
            }
        }
        if self.always_falls_back {
            behaviour.spa_fallback = true;
            behaviour.error_pages = names(&[]);
        }
        let in_tree = self.error_pages.iter().filter_map(|path| {
            let url = address.url().join(path).ok()?;
            Some(percent_decode_str(address.path_in_tree(&url)?).decode_utf8_lossy().into_owned())
        });
        behaviour.error_pages = behaviour.error_pages.iter().cloned().chain(in_tree).collect();
    }
}

/// Has pages and directories found with and without a slash, and leaves the rest to `wanted`.
fn prefer_slash(wanted: TrailingSlash, behaviour: &mut Behaviour) {
    behaviour.directory_without_slash = Handling::Serve;
    behaviour.page_with_slash = Handling::Serve;
    behaviour.trailing_slash = wanted;
}
