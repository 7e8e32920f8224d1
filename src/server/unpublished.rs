//! The files of a site that a host does not publish, or may not.

use bstr::ByteSlice;

use crate::tree::{Tree, split_path};

/// A kind of file that a host leaves out.
#[derive(Debug)]
pub(super) struct UnpublishedFiles {
    covers: fn(&[u8]) -> bool,
    /// If the top of the tree has a file of this name, the host publishes them after all.
    unless: Option<&'static str>,
    pub why: &'static str,
    /// This is false if it depends on how the site is deployed. Such a file is taken to be served.
    pub is_certain: bool,
}

impl UnpublishedFiles {
    const fn always(covers: fn(&[u8]) -> bool, why: &'static str) -> Self {
        Self { covers, unless: None, why, is_certain: true }
    }

    const fn on_some_deploys(covers: fn(&[u8]) -> bool, why: &'static str) -> Self {
        Self { is_certain: false, ..Self::always(covers, why) }
    }

    pub fn applies(&self, tree: &Tree, path: &[u8]) -> bool {
        (self.covers)(path) && self.unless.is_none_or(|name| tree.file(name.as_bytes()).is_none())
    }
}

impl PartialEq for UnpublishedFiles {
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

pub(super) const APACHE: &[UnpublishedFiles] = &[UnpublishedFiles::always(
    |path| split_path(path).1.starts_with(b".ht"),
    "Apache denies names that start with .ht",
)];

pub(super) const GITHUB_PAGES: &[UnpublishedFiles] = &[
    UnpublishedFiles {
        unless: Some(".nojekyll"),
        ..UnpublishedFiles::on_some_deploys(
            |path| {
                is_under(path, &["node_modules"])
                    || path
                        .strip_prefix(b"vendor/")
                        .is_some_and(|rest| is_under(rest, &["bundle", "cache", "gems", "ruby"]))
                    || parts(path).any(|name| matches!(name, [b'_' | b'#' | b'~', ..] | [.., b'~']))
            },
            "a deploy from a branch runs Jekyll, which leaves out such names unless the site has \
             a .nojekyll file",
        )
    },
    UnpublishedFiles::on_some_deploys(
        |path| parts(path).any(|name| name.starts_with(b".")),
        "Jekyll and upload-pages-artifact, from v4 on, leave out names that start with a dot",
    ),
];

pub(super) const GITLAB_PAGES: &[UnpublishedFiles] = &[UnpublishedFiles::always(
    |path| path == b"_redirects",
    "GitLab Pages reads it as configuration",
)];

pub(super) const NETLIFY: &[UnpublishedFiles] = &[
    UnpublishedFiles::always(
        |path| is_one_of(path, &["_redirects", "_headers"]),
        "Netlify reads it as configuration",
    ),
    UnpublishedFiles::on_some_deploys(
        |path| path.find_byteset("#?").is_some(),
        "the Netlify CLI refuses the whole deploy if a file's name has # or ?",
    ),
    UnpublishedFiles::on_some_deploys(
        |path| {
            parts(path).any(|name| {
                name.starts_with(b".") && name != b".well-known" || name.starts_with(b"__MACOSX")
            })
        },
        "the Netlify CLI leaves out __MACOSX and names that start with a dot",
    ),
];

pub(super) const CLOUDFLARE_PAGES: &[UnpublishedFiles] = &[
    UnpublishedFiles::always(
        |path| {
            is_one_of(path, &["_redirects", "_headers", "_routes.json", "_worker.js"])
                || is_under(path, &["_worker.js"])
        },
        "Cloudflare Pages reads it as configuration",
    ),
    UnpublishedFiles::on_some_deploys(
        |path| {
            is_under(path, &["functions"])
                || parts(path).any(|name| is_one_of(name, &["node_modules", ".DS_Store"]))
        },
        "Wrangler leaves out /functions, node_modules and .DS_Store",
    ),
];

pub(super) const VERCEL: &[UnpublishedFiles] = &[UnpublishedFiles::on_some_deploys(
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
    "the Vercel CLI does not upload such names",
)];

pub(super) const CLOUDFLARE_WORKERS: &[UnpublishedFiles] = &[UnpublishedFiles::always(
    |path| is_one_of(path, &["_redirects", "_headers"]),
    "Cloudflare reads it as configuration",
)];

pub(super) const FIREBASE: &[UnpublishedFiles] = &[UnpublishedFiles::on_some_deploys(
    |path| split_path(path).1.starts_with(b".") || parts(path).any(|name| name == b"node_modules"),
    "the ignore list that firebase init writes leaves out such names",
)];
