//! Good answers, kept between runs.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::io;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use serde::{Deserialize, Serialize};
use url::Url;

use super::anchors::MissingAnchors;
use super::request::{PageRequest, PageResult};
use crate::error::Error;
use crate::external_options::ExternalOptions;
use crate::files::{parent_of, replace_file};
use crate::paths::display_path;

const VERSION: u64 = 1;
/// Answers are kept at least this long, for other sites that share the file and allow a greater
/// age.
const SHORTEST_KEEP: Duration = Duration::from_hours(30 * 24);

#[derive(Deserialize, Serialize)]
struct Contents<Answers> {
    version: u64,
    answers: Answers,
}

#[derive(Deserialize)]
struct Versioned {
    version: u64,
}

#[derive(Deserialize, Serialize)]
struct CachedPage {
    /// When the page was requested, in seconds since 1970.
    checked: u64,
    /// Whether the run could contact private hosts.
    private: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    moved_to: Option<String>,
    /// The fragments that the page was seen to serve.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    fragments: BTreeSet<String>,
}

pub(super) struct Cache<'a> {
    options: &'a ExternalOptions,
    /// The file to save to, or `None` if nothing is to be written.
    path: Option<PathBuf>,
    answers: BTreeMap<String, CachedPage>,
    now: u64,
    has_changed: bool,
}

impl<'a> Cache<'a> {
    /// Trouble with the cache costs only time, so it is a note and never an error.
    pub fn open(options: &'a ExternalOptions, notes: &mut Vec<String>) -> Self {
        let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs();
        let mut cache =
            Self { options, path: None, answers: BTreeMap::new(), now, has_changed: false };
        let Some(path) = options.cache.path() else { return cache };
        match read(&path) {
            Ok(answers) => cache.answers = answers,
            Err(error) if error.kind() == io::ErrorKind::NotFound => {}
            Err(error) if error.kind() == io::ErrorKind::InvalidData => {
                notes.push(format!(
                    "{}: the cache was damaged, and is rebuilt",
                    display_path(&path)
                ));
                cache.has_changed = true;
            }
            Err(error) => {
                notes.push(format!("{}: the cache is not used: {error}", display_path(&path)));
                return cache;
            }
        }
        cache.path = Some(path);
        cache
    }

    pub fn get(&self, request: &PageRequest) -> Option<PageResult> {
        let entry = self.answers.get(request.url.as_str())?;
        let stands = entry.is_younger_than(self.options.cache_max_age, self.now)
            && (self.options.allow_private_hosts || !entry.private)
            && request.fragments.is_subset(&entry.fragments);
        let moved_to = entry.moved_to.as_deref().map(Url::parse).transpose().ok()?;
        stands.then(|| PageResult {
            result: Ok(MissingAnchors::default()),
            moved_to,
            used_credentials: false,
        })
    }

    pub fn record(&mut self, request: &PageRequest, outcome: &PageResult) {
        let url = request.url.as_str();
        match &outcome.result {
            Ok(missing) if !outcome.used_credentials => {
                let entry = CachedPage {
                    checked: self.now,
                    private: self.options.allow_private_hosts,
                    moved_to: outcome.moved_to.as_ref().map(Url::to_string),
                    fragments: &request.fragments - &missing.fragments,
                };
                self.answers.insert(url.to_owned(), entry);
                self.has_changed = true;
            }
            Err(failure) if failure.is_conclusive() => {
                self.has_changed |= self.answers.remove(url).is_some();
            }
            _ => {}
        }
    }

    pub fn save(mut self, notes: &mut Vec<String>) {
        let Some(path) = self.path.filter(|_| self.has_changed) else { return };
        let keep = self.options.cache_max_age.max(SHORTEST_KEEP);
        self.answers.retain(|_, entry| entry.is_younger_than(keep, self.now));
        if let Err(error) = write(&path, &self.answers) {
            // Only the kind is shown, as the full text names a temporary file that differs on each
            // run.
            notes.push(format!(
                "{}: cannot write the cache: {}",
                display_path(&path),
                error.kind()
            ));
        }
    }
}

impl CachedPage {
    /// An entry from the future does not count as young, or a wrong clock would keep it for ever.
    fn is_younger_than(&self, age: Duration, now: u64) -> bool {
        now.checked_sub(self.checked).is_some_and(|seconds| seconds < age.as_secs())
    }
}

/// Fails with `InvalidData` if, and only if, the file is to be rebuilt.
fn read(path: &Path) -> io::Result<BTreeMap<String, CachedPage>> {
    if !fs::metadata(path)?.is_file() {
        return Err(io::Error::other("it is not a regular file"));
    }
    let bytes = fs::read(path)?;
    if !may_be_cache(path, &bytes) {
        return Err(io::Error::other("it holds something else, and is left as it is"));
    }
    let damaged = |error| io::Error::new(io::ErrorKind::InvalidData, error);
    let Versioned { version } = serde_json::from_slice(&bytes).map_err(damaged)?;
    if version > VERSION {
        return Err(io::Error::other("a newer linkshift wrote it"));
    }
    Ok(serde_json::from_slice::<Contents<_>>(&bytes).map_err(damaged)?.answers)
}

/// Whether a file is a cache of any version, whole or damaged. A slip in the cache's path must not
/// cost the user a page or a baseline.
fn may_be_cache(path: &Path, bytes: &[u8]) -> bool {
    const START: &[u8] = br#"{"version":1,"answers":"#;
    if bytes.starts_with(START) || START.starts_with(bytes) {
        return true;
    }
    match serde_json::from_slice::<serde_json::Value>(bytes) {
        Ok(json) => json.get("answers").is_some() || json["version"].as_u64() > Some(VERSION),
        Err(_) => path.extension().is_some_and(|extension| extension == "json"),
    }
}

fn write(path: &Path, answers: &BTreeMap<String, CachedPage>) -> io::Result<()> {
    let path = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
    fs::create_dir_all(parent_of(&path))?;
    replace_file(&path, |out| {
        // A URL's query may hold a secret.
        #[cfg(unix)]
        out.get_ref().set_permissions(std::os::unix::fs::PermissionsExt::from_mode(0o600))?;
        Ok(serde_json::to_writer(out, &Contents { version: VERSION, answers })?)
    })
    .map_err(|error| match error {
        Error::Write { cause, .. } => cause,
        other => io::Error::other(other),
    })
}
