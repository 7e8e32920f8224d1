//! Findings that are known, so that only new ones fail a check.

use std::fs::File;
use std::io::Write;
use std::path::Path;

use hashbrown::HashMap;
use serde::{Deserialize, Serialize};

use super::content_hash::without_content_hash;
use super::finding::Finding;
use super::report::Report;
use super::rule::{Rule, Severity};
use crate::error::{DestinationError, Error};
use crate::extract::{Format, Source};
use crate::files::{replace_file, replaceable};
use crate::password::mask_passwords;
use crate::tree::read_whole;

/// The version that is written. Version 1 differs only in having no severities.
const VERSION: u32 = 2;

/// A record of findings. It holds no positions, so it outlives edits elsewhere in a page.
///
/// ```
/// let mut report = linkshift::check("fixtures/course", &Default::default())?;
/// let baseline = linkshift::Baseline::of(&report);
/// baseline.apply(&mut report);
/// assert!(report.findings.is_empty());
/// # Ok::<(), linkshift::Error>(())
/// ```
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Baseline {
    #[serde(rename = "version")]
    _version: Version,
    findings: Vec<Entry>,
}

#[derive(Clone, Copy, Debug, Default, Deserialize)]
#[serde(try_from = "u32")]
struct Version;

impl TryFrom<u32> for Version {
    type Error = String;

    fn try_from(version: u32) -> Result<Self, String> {
        match version {
            1..=VERSION => Ok(Self),
            _ => Err(format!(
                "version {version} is not known to this release, which reads up to version {VERSION}"
            )),
        }
    }
}

#[derive(Clone, Debug, Deserialize, Eq, Ord, PartialEq, PartialOrd, Serialize)]
#[serde(deny_unknown_fields)]
struct Entry {
    file: String,
    /// Any password in the link is masked.
    link: String,
    rule: Rule,
    /// The entry does not say which move, since a preview's URL differs from run to run.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    moved: bool,
    /// An entry with no severity matches either.
    #[serde(skip_serializing_if = "Option::is_none")]
    severity: Option<Severity>,
    #[serde(default = "one", skip_serializing_if = "is_one")]
    count: usize,
}

fn one() -> usize {
    1
}

fn is_one(count: &usize) -> bool {
    *count == 1
}

/// What an entry and a finding must have in common to match.
#[derive(Eq, Hash, PartialEq)]
struct Key {
    file: String,
    link: String,
    rule: Rule,
    moved: bool,
    severity: Option<Severity>,
}

/// Brings a path or a link into the form in which it is compared.
type Normalize = fn(&str) -> String;

impl Entry {
    fn of(finding: &Finding) -> Self {
        Self {
            file: finding.file().to_owned(),
            link: mask_passwords(&finding.link()).into_owned(),
            rule: finding.rule(),
            moved: finding.move_to().is_some(),
            severity: Some(finding.severity()),
            count: 1,
        }
    }

    fn key(&self, normalize: Normalize) -> Key {
        let Self { rule, moved, severity, .. } = *self;
        Key { file: normalize(&self.file), link: normalize(&self.link), rule, moved, severity }
    }
}

impl Baseline {
    /// Makes a baseline of all of a report's findings.
    pub fn of(report: &Report) -> Self {
        let mut entries: Vec<_> = report.findings.iter().map(Entry::of).collect();
        entries.sort();
        let repeats = entries.chunk_by(|a, b| a == b);
        let findings = repeats.map(|equal| Entry { count: equal.len(), ..equal[0].clone() });
        Self { findings: findings.collect(), ..Self::default() }
    }

    /// Reads a baseline file.
    ///
    /// # Errors
    ///
    /// If it cannot be read, or is damaged.
    pub fn read(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        let bytes = read_whole(File::open(path), path)?;
        let text = Source::decode(&bytes, Format::Data).text;
        let mut baseline: Self = serde_json::from_str(&text).map_err(|cause| Error::Malformed {
            path: path.to_owned(),
            line: cause.line().max(1) as u32,
            cause: format!("not a baseline: {cause}"),
        })?;
        // Version 1 held passwords in clear.
        for entry in &mut baseline.findings {
            entry.link = mask_passwords(&entry.link).into_owned();
        }
        Ok(baseline)
    }

    /// Writes the baseline, one entry a line. The file is wholly old or wholly new at any time. If
    /// `path` is a symbolic link, the file that it leads to is replaced.
    ///
    /// # Errors
    ///
    /// If it cannot be written, or if `path` exists and is neither a baseline nor an empty file.
    pub fn write(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        let path = path.as_ref();
        let is_baseline = |first_line: &str| is_header(first_line) || Self::read(path).is_ok();
        replace_file(&replaceable(path, is_baseline, DestinationError::NotABaseline)?, |out| {
            write!(out, "{{\"version\": {VERSION}, \"findings\": [")?;
            for (index, entry) in self.findings.iter().enumerate() {
                out.write_all(if index == 0 { b"\n" } else { b",\n" })?;
                serde_json::to_writer(&mut *out, entry)?;
            }
            out.write_all(b"\n]}\n")
        })
    }

    /// Takes the known findings out of a report, and notes there the entries that no longer occur.
    pub fn apply(&self, report: &mut Report) {
        let before = report.findings.len();
        let mut unused: Vec<_> = self.findings.iter().map(|entry| entry.count).collect();
        // Exact matches go first, so that an entry is not used up by a finding that only resembles it.
        for normalize in [str::to_owned as Normalize, without_content_hash] {
            self.remove_matches(&mut report.findings, normalize, &mut unused);
        }
        report.summary.baselined += before - report.findings.len();
        if report.findings.is_empty() {
            report.hints.clear();
        }
        for (Entry { file, link, rule, count, .. }, unused) in self.findings.iter().zip(unused) {
            if unused == *count && unused > 0 {
                report.stale_baseline.push(format!("{file}: {rule} {link}"));
            } else if unused > 0 {
                report.stale_baseline.push(format!("{file}: {rule} {link} ({unused} of {count})"));
            }
        }
    }

    /// Removes each finding that an entry matches. `unused` says how many more each entry may take.
    fn remove_matches(
        &self,
        findings: &mut Vec<Finding>,
        normalize: Normalize,
        unused: &mut [usize],
    ) {
        let mut entries = HashMap::<Key, Vec<usize>>::new();
        for (index, entry) in self.findings.iter().enumerate() {
            if unused[index] > 0 {
                entries.entry(entry.key(normalize)).or_default().push(index);
            }
        }
        findings.retain(|finding| {
            let mut key = Entry::of(finding).key(normalize);
            for &severity in covering_severities(finding.severity()) {
                key.severity = severity;
                if let Some(indices) = entries.get_mut(&key)
                    && let Some(&index) = indices.last()
                {
                    unused[index] -= 1;
                    indices.pop_if(|_| unused[index] == 0);
                    return false;
                }
            }
            true
        });
    }
}

/// Returns the severities of the entries that can match a finding, with the closest first. A known
/// error may become a warning, but a warning that has become an error is new.
fn covering_severities(severity: Severity) -> &'static [Option<Severity>] {
    match severity {
        Severity::Error => &[Some(Severity::Error), None],
        Severity::Warning => &[Some(Severity::Warning), None, Some(Severity::Error)],
    }
}

fn is_header(line: &str) -> bool {
    (1..=VERSION).any(|version| line.trim() == format!("{{\"version\": {version}, \"findings\": ["))
}
