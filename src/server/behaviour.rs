//! The terms in which a server is described.

use std::sync::Arc;

use serde::Deserialize;

use super::unpublished::UnpublishedFiles;

pub(super) type Names = Arc<[String]>;

/// Declares [`Behaviour`], and [`Description`] with the same fields made optional.
macro_rules! settings {
    ($($(#[$doc:meta])* $field:ident: $type:ty,)*) => {
        /// All that the lookup routine knows of a server.
        #[derive(Clone, Debug, PartialEq)]
        pub(super) struct Behaviour {
            $($(#[$doc])* pub $field: $type,)*
            pub unpublished: &'static [UnpublishedFiles],
            /// Whether a configuration that is not in the site may name further error pages.
            pub may_have_other_error_pages: bool,
        }

        /// A user's table: a built-in profile, and how their server differs from it.
        #[derive(Deserialize)]
        #[serde(deny_unknown_fields, rename_all = "kebab-case")]
        pub(super) struct Description {
            pub name: Option<String>,
            pub extends: Option<String>,
            $($field: Option<$type>,)*
        }

        impl Description {
            pub fn over(self, base: Behaviour) -> Behaviour {
                Behaviour { $($field: self.$field.unwrap_or(base.$field),)* ..base }
            }
        }
    };
}

settings! {
    /// The files that answer for their directory, best first.
    index: Names,
    /// Whether only the root of the host has an index, and no directory below it.
    index_only_at_root: bool,
    /// What is added to a path that names no file, best first, each with its dot.
    extensions: Names,
    /// How a request for `/d` is handled where `d/index.html` exists.
    directory_without_slash: Handling,
    /// How a request for `/a/` is handled where `a.html` exists.
    page_with_slash: Handling,
    /// How a request for `/a.html/` is handled where `a.html` exists.
    file_with_slash: Handling,
    prefer: Prefer,
    strip_html: StripHtml,
    trailing_slash: TrailingSlash,
    /// How a request for `/a//b` is handled where `a/b` exists.
    doubled_slash: Handling,
    /// How a request for `/a%2Fb` is handled where `a/b` exists.
    encoded_slash: Handling,
    case: Sensitivity,
    /// Whether NFC and NFD are told apart.
    normalization: Sensitivity,
    plus: Plus,
    /// Path prefixes, from the host's root, at which programs answer.
    dynamic_paths: Names,
    /// Whether the top `index.html` answers for a miss that has no `404.html` above it.
    spa_fallback: bool,
    /// The pages that are sent for a miss: a path from the top, or a name in any directory.
    error_pages: Names,
    redirects: Redirects,
}

/// What a server does with a URL that is not quite a file's own.
#[derive(Clone, Copy, Debug, Deserialize, Eq, PartialEq)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Handling {
    Serve,
    Redirect,
    Missing,
}

/// What answers where both `a.html` and the directory `a` exist.
#[derive(Clone, Copy, Debug, Deserialize, Eq, PartialEq)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Prefer {
    /// The page answers `/a`, and the directory answers `/a/`.
    AsSpelled,
    Page,
    /// The directory answers if it has an index.
    Index,
    /// The directory answers, even if it has no index.
    Directory,
}

/// When `/a.html` redirects to `/a`, and `/d/index.html` to its directory.
#[derive(Clone, Copy, Debug, Deserialize, Eq, PartialEq)]
#[serde(rename_all = "kebab-case")]
pub(super) enum StripHtml {
    Never,
    IfFound,
    /// `/a.html` and `/a/index.html` both redirect to whichever of the two files exists.
    EitherForm,
    /// The redirect comes before any file or rule is looked at.
    Always,
}

/// Which of `/a` and `/a/` redirects to the other. `Add` and `Remove` do so before any file or
/// rule is looked at.
#[derive(Clone, Copy, Debug, Deserialize, Eq, PartialEq)]
#[serde(rename_all = "kebab-case")]
pub(super) enum TrailingSlash {
    Keep,
    /// A slash is added after a name with no dot, and removed after one with an extension.
    Add,
    Remove,
    /// A slash is added if an index, or a page with an added extension, answers.
    AddIfFound,
    RemoveIfFound,
}

#[derive(Clone, Copy, Debug, Deserialize, Eq, PartialEq)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Sensitivity {
    Sensitive,
    Insensitive,
}

/// What `+` means in a path.
#[derive(Clone, Copy, Debug, Deserialize, Eq, PartialEq)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Plus {
    Literal,
    Space,
}

/// Which files of rules a server reads.
#[derive(Clone, Copy, Debug, Deserialize, Eq, PartialEq)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Redirects {
    None,
    /// `_redirects` in Netlify's dialect, without `netlify.toml`.
    Plain,
    Netlify,
    CloudflarePages,
    /// `_redirects` as on Cloudflare Pages, and the settings in Wrangler's file.
    CloudflareWorkers,
    GitlabPages,
    Vercel,
    Firebase,
    /// `.htaccess`.
    Apache,
}

pub(super) fn names(names: &[&str]) -> Names {
    names.iter().map(|&name| name.to_owned()).collect()
}
