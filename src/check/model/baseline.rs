//! Findings that are known, so that only new ones fail a check.

use std::borrow::Cow;
use std::fs::File;
use std::io::Write;
use std::path::Path;

use hashbrown::HashMap;
use serde::{Deserialize, Serialize};

use super::finding::Finding;
use super::report::Report;
use super::rule::Rule;
use crate::error::Error;
use crate::extract::{Format, Source};
use crate::files::replace_file;
use crate::resolve::{directory_of, split_path_end};
use crate::tree::read_whole;

const VERSION: u32 = 1;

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
            VERSION => Ok(Self),
            _ => Err(format!(
                "version {version} is not known to this release, which reads version {VERSION}"
            )),
        }
    }
}

#[derive(Clone, Debug, Deserialize, Eq, Ord, PartialEq, PartialOrd, Serialize)]
#[serde(deny_unknown_fields)]
struct Entry {
    file: String,
    link: String,
    rule: Rule,
    /// Not which move, since a preview's address differs from run to run.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    moved: bool,
    #[serde(default = "one", skip_serializing_if = "is_one")]
    count: usize,
}

fn one() -> usize {
    1
}

fn is_one(count: &usize) -> bool {
    *count == 1
}

type Key<'a> = (Cow<'a, str>, Cow<'a, str>, Rule, bool);

impl Baseline {
    /// A baseline of all of a report's findings.
    pub fn of(report: &Report) -> Self {
        let entry = |finding: &Finding| Entry {
            file: finding.file().to_owned(),
            link: finding.link().into_owned(),
            rule: finding.rule(),
            moved: finding.move_to().is_some(),
            count: 1,
        };
        let mut findings: Vec<_> = report.findings.iter().map(entry).collect();
        findings.sort();
        findings.dedup_by(|later, kept| {
            let is_repeat = later.key() == kept.key();
            kept.count += usize::from(is_repeat);
            is_repeat
        });
        Self { findings, ..Self::default() }
    }

    /// Reads a baseline file.
    ///
    /// # Errors
    ///
    /// If it cannot be read, or is damaged.
    pub fn read(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        let bytes = read_whole(File::open(path), path)?;
        serde_json::from_str(&Source::decode(&bytes, Format::Script).text).map_err(|cause| {
            Error::Malformed {
                path: path.to_owned(),
                line: cause.line().max(1) as u32,
                cause: format!("not a baseline: {cause}"),
            }
        })
    }

    /// Writes the baseline, one entry a line. The file is wholly old or wholly new at any time.
    ///
    /// # Errors
    ///
    /// If it cannot be written.
    pub fn write(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        replace_file(path.as_ref(), |out| {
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
        for loosen in [|key| key, without_hashes] {
            let mut entries = HashMap::<Key<'_>, Vec<usize>>::new();
            for (index, entry) in
                self.findings.iter().enumerate().filter(|&(index, _)| unused[index] > 0)
            {
                entries.entry(loosen(entry.key())).or_default().push(index);
            }
            let mut is_known = |finding: &'_ Finding| {
                let key = (
                    finding.file().to_owned().into(),
                    finding.link().into_owned().into(),
                    finding.rule(),
                    finding.move_to().is_some(),
                );
                let indices = entries.get_mut(&loosen(key))?;
                let index = *indices.last()?;
                unused[index] -= 1;
                indices.pop_if(|_| unused[index] == 0);
                Some(())
            };
            report.findings.retain(|finding| is_known(finding).is_none());
        }
        report.summary.baselined += before - report.findings.len();
        if report.findings.is_empty() {
            report.hints.clear();
        }
        let gone = self.findings.iter().zip(unused).filter(|&(_, unused)| unused > 0);
        report.stale_baseline.extend(gone.map(
            |(Entry { file, link, rule, count, .. }, unused)| match unused < *count {
                true => format!("{file}: {rule} {link} ({unused} of {count})"),
                false => format!("{file}: {rule} {link}"),
            },
        ));
    }
}

impl Entry {
    fn key(&self) -> Key<'_> {
        (self.file.as_str().into(), self.link.as_str().into(), self.rule, self.moved)
    }
}

fn without_hashes((file, link, rule, moved): Key<'_>) -> Key<'_> {
    (without_hash(&file).into(), without_hash(&link).into(), rule, moved)
}

/// An asset's path less what changes with its content: a hash in its name, and its query.
fn without_hash(link: &str) -> String {
    let (path, tail) = split_path_end(link);
    let (directory, name) = path.split_at(directory_of(path).len());
    let is_page = Format::of(name.as_bytes()).is_some_and(Format::is_page);
    let Some((stem, extension)) = name.rsplit_once('.').filter(|_| !is_page) else {
        return link.to_owned();
    };
    let is_hexadecimal = |part: &str| {
        let is_number = part.bytes().all(|byte| byte.is_ascii_digit());
        part.len() >= 6
            && part.bytes().all(|byte| byte.is_ascii_hexdigit())
            && !(is_number && (part.len() < 8 || starts_with_year(part)))
    };
    let parts = stem.split('.').map(|part| {
        let words = without_base64_hash(part).split(['-', '_']);
        words.filter(|word| !is_hexadecimal(word)).collect::<Vec<_>>().join("-")
    });
    let parts: Vec<_> = parts.filter(|part| !part.is_empty()).collect();
    let fragment = tail.find('#').map_or("", |at| &tail[at..]);
    format!("{directory}{}.{extension}{fragment}", parts.join("."))
}

/// Bundlers end a name in eight characters of base 64 or 32, which, unlike a word, have a digit or
/// a capital inside them.
fn without_base64_hash(part: &str) -> &str {
    let Some((name, hash)) = part.len().checked_sub(8).and_then(|at| part.split_at_checked(at))
    else {
        return part;
    };
    let is_hash = !starts_with_year(hash)
        && (name.is_empty() || name.ends_with(['-', '_']))
        && hash.bytes().skip(1).any(|byte| byte.is_ascii_uppercase() || byte.is_ascii_digit());
    if is_hash { name } else { part }
}

fn starts_with_year(text: &str) -> bool {
    matches!(text.as_bytes(), [b'1', b'9', rest @ ..] | [b'2', b'0', rest @ ..] if rest.iter().take(2).all(u8::is_ascii_digit))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn content_hashes_are_ignored_and_names_are_not() {
        for (a, b) in [
            ("/a/main.3f9a1c2e.min.css", "/a/main.00b1e7d4.min.css"),
            ("index-BkD3x_9a.js", "index-Cq-LmnPz.js"),
            ("style.DxKqLmnP.css", "style.C0a8-f_Z.css"),
            ("app_0123456789abcdef0123.js?v=1", "app_fedcba9876543210fedc.js?v=2"),
        ] {
            assert_eq!(without_hash(a), without_hash(b));
        }
        for (a, b) in [
            ("logo-vertical.png", "logo-original.png"),
            ("post-3f9a1c2e.html", "post-00b1e7d4.html"),
            ("IMG_20240101.jpg", "IMG_20250303.jpg"),
            ("report-2024Q1v2.pdf", "report-2025Q3v1.pdf"),
            ("a/x.3f9a1c2e.js", "b/x.3f9a1c2e.js"),
            ("icons.3f9a1c2e.svg#a", "icons.3f9a1c2e.svg#b"),
        ] {
            assert_ne!(without_hash(a), without_hash(b));
        }
    }
}
