//! A site on a server, and the questions that the rest of the program asks of it.

use std::borrow::Cow;
use std::sync::OnceLock;

use hashbrown::HashSet;
use percent_encoding::percent_decode_str;
use url::Url;

use super::answer::{Answer, Miss, MissReason, Outcome};
use super::behaviour::{Behaviour, StripHtml};
use super::error_pages;
use super::lookup::{Lookup, Request, Step};
use super::profile::Profile;
use super::route::Router;
use super::rules::{self, RuleFile, Rules};
use crate::error::Error;
use crate::extract::Format;
use crate::resolve::{Address, directory_of};
use crate::tree::{FileId, Tree, child_path, split_path};

/// A tree, served at an address by a kind of server.
pub(crate) struct Server<'t> {
    pub(super) tree: &'t Tree,
    pub(super) address: Address,
    pub(super) profile: Profile,
    /// The profile's behaviour, as the host's configuration file changes it.
    pub(super) behaviour: Behaviour,
    /// For each unverified point of the profile, the behaviour if the host is more forgiving.
    alternatives: Vec<(&'static str, Behaviour)>,
    pub(super) rule_files: Vec<RuleFile>,
    pub(super) rules: Option<Rules>,
    is_single_page_app: OnceLock<bool>,
}

impl<'t> Server<'t> {
    /// Rule files that cannot be read are added to `errors`.
    pub fn new(
        tree: &'t Tree,
        address: Address,
        profile: Profile,
        errors: &mut Vec<Error>,
    ) -> Self {
        let mut behaviour = Behaviour::clone(&profile.behaviour);
        let config_file = profile.config_file.as_deref();
        let (rule_files, rules) = rules::load(tree, &address, config_file, &mut behaviour, errors);
        let alternatives = profile.unverified.iter().map(|unverified| {
            let mut alternative = behaviour.clone();
            (unverified.apply)(&mut alternative);
            (unverified.text, alternative)
        });
        Self {
            alternatives: alternatives.collect(),
            is_single_page_app: OnceLock::new(),
            tree,
            address,
            profile,
            behaviour,
            rule_files,
            rules,
        }
    }

    pub fn tree(&self) -> &'t Tree {
        self.tree
    }

    pub fn address(&self) -> &Address {
        &self.address
    }

    pub fn profile(&self) -> &Profile {
        &self.profile
    }

    /// Whether the same paths below the base URL reach the same files on `other`. CloudFront has
    /// an index only at the root, so there a move alone can change that.
    pub fn finds_files_like(&self, other: &Server<'_>) -> bool {
        self.profile == other.profile
            && self.lookup().index_names(b"") == other.lookup().index_names(b"")
    }

    pub fn rule_files(&self) -> &[RuleFile] {
        &self.rule_files
    }

    /// Fails if a configuration file was named that neither this server reads, nor the one that
    /// the site moves to.
    pub fn ensure_config_is_read(&self, moved: Option<&Profile>) -> Result<(), Error> {
        let profiles = || [&self.profile].into_iter().chain(moved);
        for profile in profiles() {
            let Some(path) = &profile.config_file else { continue };
            let is_read_by = |reader: &Profile| {
                reader.config_file == profile.config_file && rules::reads(&reader.behaviour, path)
            };
            if !profiles().any(is_read_by) {
                let server = profile.name().to_owned();
                return Err(Error::UnreadServerConfig { path: path.clone(), server });
            }
        }
        Ok(())
    }

    /// Follows a request for `url`, whose fragment is ignored, to its end.
    pub fn answer(&self, url: &Url) -> Answer {
        // Rules are written for the base URL's own path.
        let url = &*self.address.without_alias(url);
        let router = self.router();
        let mut answer = router.follow(url);
        let Outcome::Missing(miss) = &answer.outcome else { return answer };
        if router.answers_on_condition(url) {
            return Answer { outcome: Outcome::Elsewhere, redirected_to: None, unverified: None };
        }
        if let Some(file) = self.spa_fallback(miss) {
            return Answer { outcome: Outcome::Fallback(file), ..answer };
        }
        answer.unverified = answer.unverified.or_else(|| {
            let finds = |behaviour| {
                let lookup = Lookup { behaviour, ..router.lookup };
                !Router { lookup, ..router }.follow(url).outcome.is_failure()
            };
            self.alternatives.iter().find(|(_, behaviour)| finds(behaviour)).map(|&(text, _)| text)
        });
        answer
    }

    /// The file that is really at `url`, which may lie outside the tree. A fallback page is not.
    pub fn file_at(&self, url: &Url) -> Option<FileId> {
        match self.router().follow(&self.address.without_alias(url)).outcome {
            Outcome::File(file) => Some(file),
            _ => None,
        }
    }

    /// The URL that a file ends up at when it is asked for by its plainest one.
    pub fn url_of(&self, file: FileId) -> Url {
        self.lookup().url(&self.home(file))
    }

    /// Whether relative links in `file` resolve from `url` as they do from [`Self::url_of`].
    pub fn is_beside_home(&self, file: FileId, url: &Url) -> bool {
        self.address.path_in_tree(url).is_some_and(|path| self.is_path_beside_home(file, path))
    }

    /// The file that is sent [beside its home](Self::is_beside_home) for this part of a URL's path,
    /// if no redirect or rule can come between.
    pub fn file_at_home(&self, path_in_tree: &str) -> Option<FileId> {
        let (lookup, request) = (self.lookup(), self.lookup().request_for(path_in_tree));
        if self.rules.as_ref().is_some_and(Rules::may_beat_files)
            || lookup.early_redirect(&request).is_some()
        {
            return None;
        }
        let Step::Serve(file) = lookup.find(&request) else { return None };
        self.is_path_beside_home(file, path_in_tree).then_some(file)
    }

    fn is_path_beside_home(&self, file: FileId, path_in_tree: &str) -> bool {
        // Below `//`, which a link such as `..//` leads to, the whole site stands as it does below `/`.
        let mut written = directory_of(path_in_tree);
        while written.starts_with("//") {
            written = &written[1..];
        }
        let Some(directory) = self.home_directory(file) else { return written.is_empty() };
        let decoded: Cow<'_, [u8]> = match memchr::memchr(b'%', written.as_bytes()) {
            Some(_) => percent_decode_str(written).into(),
            None => written.as_bytes().into(),
        };
        match &*decoded {
            b"/" => directory.is_empty(),
            [b'/', between @ .., b'/'] => *between == *directory && !directory.is_empty(),
            _ => false,
        }
    }

    /// The tree path of the directory that [`Self::url_of`] is in, or `None` if it is above the
    /// top.
    pub fn home_directory(&self, file: FileId) -> Option<Cow<'t, [u8]>> {
        match self.home(file) {
            Request { has_slash: true, path, .. } => Some(path),
            Request { path, .. } if path.is_empty() => None,
            Request { path: Cow::Borrowed(path), .. } => Some(split_path(path).0.into()),
            Request { path, .. } => Some(split_path(&path).0.to_vec().into()),
        }
    }

    fn home(&self, file: FileId) -> Request<'t> {
        let path = self.tree.path(file);
        let as_named = Request::new(path, false);
        let as_index = self.as_index(path);
        if as_index.is_none() && self.behaviour.strip_html == StripHtml::Never {
            return as_named;
        }
        let mut requests = as_index.into_iter().chain([as_named.clone()]);
        requests.find_map(|request| self.lookup().final_request(request, file)).unwrap_or(as_named)
    }

    /// The requests that may reach `file`, best first.
    fn requests_for(&self, file: FileId) -> impl Iterator<Item = Request<'t>> {
        let path = self.tree.path(file);
        let mut extensions = self.behaviour.extensions.iter();
        let short = extensions.find_map(|added| path.strip_suffix(added.as_bytes()));
        let directory = self.as_index(path).map(|request| request.path);
        let requests = [
            directory.clone().map(|directory| Request::new(directory, true)),
            Some(Request::new(path, false)),
            directory.map(|directory| Request::new(directory, false)),
            short.map(|short| Request::new(short, false)),
            short.map(|short| Request::new(short, true)),
        ];
        requests.into_iter().flatten()
    }

    /// The URLs at which this server answers with `file`, best first. Those that need a redirect
    /// come last.
    pub fn spellings(&self, file: FileId) -> Vec<Url> {
        let mut found = Vec::new();
        for url in self.requests_for(file).map(|request| self.lookup().url(&request)) {
            let Answer { outcome, redirected_to, .. } = self.answer(&url);
            if outcome == Outcome::File(file) && found.iter().all(|(_, seen)| *seen != url) {
                found.push((redirected_to.is_some(), url));
            }
        }
        found.sort_by_key(|&(is_redirected, _)| is_redirected);
        found.into_iter().map(|(_, url)| url).collect()
    }

    /// Whether the host sends `file` at any URL that it has nothing for, or at any below the
    /// file's directory.
    pub fn is_error_page(&self, file: FileId) -> bool {
        error_pages::is_listed(self.tree.path(file), &self.behaviour.error_pages)
    }

    /// Whether the file at `path` [is an error page](Self::is_error_page), or may be one under a configuration
    /// that the site does not show. That is too little for a finding, but enough that a rewrite
    /// must not make the file's links path-relative.
    pub fn may_be_error_page(&self, path: &[u8]) -> bool {
        error_pages::is_listed(path, &self.behaviour.error_pages)
            || self.behaviour.may_have_other_error_pages && error_pages::has_customary_name(path)
    }

    /// The files that are sent at URLs of any depth, whether or not a link leads there.
    pub fn files_sent_at_any_depth(&self) -> impl Iterator<Item = FileId> {
        let error_pages = self.tree.files_where(|it| self.may_be_error_page(self.tree.path(it)));
        error_pages
            .into_iter()
            .chain(self.files_in_aliased_directories())
            .chain(self.files_sent_by_rules())
    }

    /// The files that a rule such as `/docs/latest/* /v2/:splat 200` also sends at another depth.
    fn files_in_aliased_directories(&self) -> impl Iterator<Item = FileId> {
        let directories = self.rules.iter().flat_map(Rules::aliased_directories);
        let paths: HashSet<Vec<u8>> = directories
            .filter_map(|directory| {
                let url = self.address.url().join(directory).ok()?;
                Some(self.lookup().request(&url)?.path.into_owned())
            })
            .collect();
        let files = (!paths.is_empty()).then(|| self.tree.files()).into_iter().flatten();
        files.filter(move |&file| {
            let path = self.tree.path(file);
            memchr::memchr_iter(b'/', path).any(|end| paths.contains(&path[..end]))
        })
    }

    /// The files that rules, or the host's own fallback, send at URLs that no link has to name:
    /// the page of a catch-all, for example.
    pub fn files_sent_by_rules(&self) -> impl Iterator<Item = FileId> {
        let targets = self.rules.iter().flat_map(Rules::fixed_rewrite_targets);
        let fixed = targets.filter_map(|target| {
            let url = self.address.url().join(target).ok()?;
            self.lookup().find_final(&self.lookup().request(&url)?).ok()
        });
        let falls_back = self.behaviour.spa_fallback && !self.has_error_page_in(b"");
        let fallback = if falls_back { self.tree.file(b"index.html") } else { None };
        fixed.chain(self.pages_sent_by_patterns()).chain(fallback)
    }

    /// The pages that a rule such as `/:lang/* /:lang/index.html 200` can send.
    fn pages_sent_by_patterns(&self) -> Vec<FileId> {
        let Some(targets) = self.rules.as_ref().and_then(Rules::catch_all_targets) else {
            return Vec::new();
        };
        let is_page =
            |&file: &FileId| Format::of(self.tree.path(file)).is_some_and(Format::is_page);
        let is_target = |&file: &FileId| {
            self.requests_for(file).any(|request| {
                let url = self.lookup().url(&request);
                targets.is_match(url.path())
                    && self.lookup().find_final(&request).ok() == Some(file)
            })
        };
        self.tree.files().filter(is_page).filter(is_target).collect()
    }

    /// Whether a rule with a placeholder in its target matches `url`.
    pub fn fills_in_target(&self, url: &Url) -> bool {
        self.rules.as_ref().is_some_and(|rules| rules.fills_in(url))
    }

    /// Whether the host publishes this file at all. True if some way of deploying does.
    pub fn publishes(&self, file: FileId) -> bool {
        self.lookup().never_published(file).is_none()
    }

    /// The request for the directory of `path`, if that is named like an index.
    pub(super) fn as_index<'p>(&self, path: &'p [u8]) -> Option<Request<'p>> {
        let (directory, name) = split_path(path);
        let is_index =
            self.lookup().index_names(directory).iter().any(|index| index.as_bytes() == name);
        is_index.then(|| Request::new(directory, true))
    }

    /// The page that the host sends for a miss, if the site means it to. On a site of many pages
    /// the same reply is a broken link that shows the home page.
    fn spa_fallback(&self, miss: &Miss) -> Option<FileId> {
        let may_be_route = matches!(miss.reason, MissReason::NoFile | MissReason::NoIndex);
        if !self.behaviour.spa_fallback || !may_be_route {
            return None;
        }
        let home = self.tree.file(b"index.html")?;
        let is_page = |file| Format::of(self.tree.path(file)).is_some_and(Format::is_page);
        let is_meant = *self.is_single_page_app.get_or_init(|| {
            self.rule_files.iter().any(|file| file.asks_for_fallback)
                || self.tree.files().all(|file| file == home || !is_page(file))
        });
        let slashes = memchr::memchr_iter(b'/', &miss.path);
        let has_error_page = ([0].into_iter().chain(slashes).map(|end| &miss.path[..end]))
            .take_while(|directory| self.tree.get(directory).is_some())
            .any(|directory| self.has_error_page_in(directory));
        (is_meant && !has_error_page).then_some(home)
    }

    /// Whether `directory` has a `404.html`, which comes before the fallback for paths below it.
    fn has_error_page_in(&self, directory: &[u8]) -> bool {
        !self.behaviour.error_pages.is_empty()
            && self.tree.file(&child_path(directory, b"404.html")).is_some()
    }

    pub(super) fn lookup(&self) -> Lookup<'_> {
        Lookup { tree: self.tree, address: &self.address, behaviour: &self.behaviour }
    }

    pub(super) fn router(&self) -> Router<'_> {
        Router { lookup: self.lookup(), rules: self.rules.as_ref() }
    }
}
