//! All that the new content of a file depends on. It comes from the old files alone, so a file can
//! be asked for twice, and a run that was cut short can be repeated.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use hashbrown::{HashMap, HashSet};

use super::compressed::Compression;
use super::decision::LinkRewriter;
use super::fixes::Fixes;
use super::hashes::Hashes;
use super::policy_sources::SitePolicies;
use super::symlinks::Symlinks;
use crate::error::Error;
use crate::extract::Format;
use crate::site::Site;
use crate::tree::{FileId, split_path};

/// The files from which hosts take response headers.
const HEADER_FILES: [&str; 7] = [
    "_headers",
    ".htaccess",
    "firebase.json",
    "netlify.toml",
    "staticwebapp.config.json",
    "vercel.json",
    "web.config",
];

/// What is done to the links.
pub(super) enum Job<'a> {
    /// The set holds the documents that links open in other directories than their own.
    Rewrite(&'a LinkRewriter<'a>, HashSet<FileId>),
    Fix(Fixes<'a>),
}

pub(super) struct Plan<'a> {
    pub site: &'a Site<'a>,
    pub symlinks: Symlinks<'a>,
    pub job: Job<'a>,
    pub hashes: Hashes,
    /// They are gathered only for a move to another origin.
    pub policies: SitePolicies,
    /// For each real file that changes and that a hash is of, the length of the longest chain of
    /// such files that starts with it.
    hashed: HashMap<FileId, usize>,
}

/// When a file is written in place. To work out its new content takes the old content of the files
/// in later turns.
#[derive(Eq, Ord, PartialEq, PartialOrd)]
enum Turn {
    PrecompressedCopies,
    Policies,
    Documents,
    Hashed(Reverse<usize>),
}

impl<'a> Plan<'a> {
    pub fn new(site: &'a Site<'a>, job: Job<'a>) -> Result<Self, Error> {
        let symlinks = Symlinks::of(site.tree)?;
        Ok(Self {
            site,
            symlinks,
            job,
            hashes: Hashes::default(),
            policies: SitePolicies::default(),
            hashed: HashMap::new(),
        })
    }

    /// The format that a file is read as. A file of headers has no links, but may hold hashes.
    pub fn format(&self, file: FileId) -> Option<Format> {
        self.site.format(file).or_else(|| self.sets_headers(file).then_some(Format::Data))
    }

    pub fn sets_headers(&self, file: FileId) -> bool {
        let (_, name) = split_path(self.site.tree.path(file));
        HEADER_FILES.iter().any(|it| it.as_bytes() == name)
    }

    /// Whether the file is compressed, as a lone sitemap or the precompressed copy of another may be.
    pub fn is_copy(&self, file: FileId) -> bool {
        Compression::of(self.site.tree.path(file)).is_some()
    }

    /// The files whose hashes `holder` holds.
    pub fn files_hashed_in(&self, holder: FileId) -> impl Iterator<Item = FileId> {
        let held = self.hashes.holders.get(&holder).into_iter().flatten();
        held.filter_map(|hash| self.hashes.of_files.files.get(hash)).flatten().copied()
    }

    /// Records a file that changes and that a hash is of, after those whose hashes it holds.
    pub fn mark_as_hashed(&mut self, file: FileId) {
        let real_files = self.files_hashed_in(file).map(|it| self.symlinks.real_file(it));
        let longest = real_files.filter_map(|it| self.hashed.get(&it)).max();
        self.hashed.insert(self.symlinks.real_file(file), longest.map_or(1, |length| length + 1));
    }

    /// Groups files so that a second run can finish one that was cut short, if each group is
    /// written before the next.
    pub fn in_write_order(&self, files: &[FileId]) -> impl Iterator<Item = Vec<FileId>> {
        let mut turns = BTreeMap::<Turn, Vec<FileId>>::new();
        for &file in files {
            let turn = match (self.format(file), self.hashed.get(&file)) {
                (None, _) => Turn::PrecompressedCopies,
                (_, Some(&length)) => Turn::Hashed(Reverse(length)),
                (Some(Format::JavaScript | Format::Data | Format::Rules), None) => Turn::Policies,
                (Some(_), None) => Turn::Documents,
            };
            turns.entry(turn).or_default().push(file);
        }
        turns.into_values()
    }
}
