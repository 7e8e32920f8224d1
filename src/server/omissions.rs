//! The files of a tree that a host does not publish.

use bstr::ByteSlice;

use crate::tree::{Tree, split_path};

/// A kind of file that a host leaves out.
#[derive(Debug)]
pub(super) struct Omission {
    covers: fn(&[u8]) -> bool,
    /// A file at the top of the tree that turns the omission off.
    unless: Option<&'static str>,
    pub why: &'static str,
    /// Set where it depends on how the site is deployed.
    pub doubt: Option<&'static str>,
}

impl Omission {
    const fn of(covers: fn(&[u8]) -> bool, why: &'static str) -> Self {
        Self { covers, unless: None, why, doubt: None }
    }

    const fn doubted(self, doubt: &'static str) -> Self {
        Self { doubt: Some(doubt), ..self }
    }

    pub fn applies(&self, tree: &Tree, path: &[u8]) -> bool {
        (self.covers)(path) && self.unless.is_none_or(|name| tree.file(name.as_bytes()).is_none())
    }
}

impl PartialEq for Omission {
    fn eq(&self, other: &Self) -> bool {
        self.why == other.why
    }
}

fn parts(path: &[u8]) -> impl Iterator<Item = &[u8]> {
    path.split(|&byte| byte == b'/')
}

fn is_one_of(name: &[u8], names: &[&str]) -> bool {
    names.iter().any(|listed| listed.as_bytes() == name)
}

fn is_under(path: &[u8], directories: &[&str]) -> bool {
    path.split_once_str("/").is_some_and(|(top, _)| is_one_of(top, directories))
}

pub(super) const APACHE: &[Omission] = &[Omission::of(
    |path| split_path(path).1.starts_with(b".ht"),
    "Apache denies names that start with .ht",
)];

pub(super) const GITHUB_PAGES: &[Omission] = &[
    Omission {
        unless: Some(".nojekyll"),
        ..Omission::of(
            |path| {
                is_under(path, &["node_modules", "vendor"])
                    || parts(path).any(|name| matches!(name, [b'_' | b'#' | b'~', ..] | [.., b'~']))
            },
            "Jekyll leaves it out, and the tree has no .nojekyll",
        )
        .doubted("Jekyll runs on a deploy from a branch, but not on one from an Actions artifact")
    },
    Omission::of(
        |path| parts(path).any(|name| name.starts_with(b".")),
        "GitHub Pages leaves out names that start with a dot",
    )
    .doubted(
        "Jekyll and upload-pages-artifact from v4 on drop dot names, but other deploys keep them",
    ),
];

pub(super) const GITLAB_PAGES: &[Omission] =
    &[Omission::of(|path| path == b"_redirects", "GitLab Pages reads it as configuration")];

pub(super) const NETLIFY: &[Omission] = &[
    Omission::of(
        |path| is_one_of(path, &["_redirects", "_headers"]),
        "Netlify reads it as configuration",
    ),
    Omission::of(
        |path| {
            parts(path).any(|name| {
                name.starts_with(b".") && name != b".well-known" || name.starts_with(b"__MACOSX")
            })
        },
        "Netlify leaves out __MACOSX and names that start with a dot",
    )
    .doubted("the Netlify CLI drops these names; that builds from Git do is not verified"),
];

pub(super) const CLOUDFLARE_PAGES: &[Omission] = &[
    Omission::of(
        |path| {
            is_one_of(path, &["_redirects", "_headers", "_routes.json", "_worker.js"])
                || is_under(path, &["_worker.js"])
        },
        "Cloudflare Pages reads it as configuration",
    ),
    Omission::of(
        |path| {
            is_under(path, &["functions"])
                || parts(path).any(|name| is_one_of(name, &["node_modules", ".DS_Store"]))
        },
        "Cloudflare Pages leaves out /functions, node_modules and .DS_Store",
    )
    .doubted("Wrangler drops these names; that builds from Git do is not verified"),
];

pub(super) const VERCEL: &[Omission] = &[Omission::of(
    |path| {
        const IGNORED: &[&str] = &[
            ".gitignore",
            ".cache",
            ".DS_Store",
            ".env.local",
            "node_modules",
            "__pycache__",
            "venv",
            "CVS",
        ];
        parts(path).any(|name| is_one_of(name, IGNORED))
    },
    "its name is on the Vercel CLI's ignore list",
)
.doubted("the list filters what is uploaded, but not what is built on Vercel")];
