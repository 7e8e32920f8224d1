//! Naming the behaviour that makes one server find what another does not.

use url::Url;

use super::answer::Outcome;
use super::behaviour::{Behaviour, Handling, Names, Plus, Prefer, Sensitivity, StripHtml};
use super::lookup::Lookup;
use super::model::Server;
use super::route::Router;

/// Two servers, of which one finds a file.
struct ServerPair<'a> {
    with_file: &'a str,
    without_file: &'a str,
    finding: &'a Behaviour,
    missing: &'a Behaviour,
    /// The tree path of the file.
    file: &'a [u8],
}

impl ServerPair<'_> {
    fn only_with_file(&self, does: &str) -> String {
        format!("{} {does}; {} does not", self.with_file, self.without_file)
    }

    fn without_file(&self, does: &str) -> String {
        format!("{} {does}", self.without_file)
    }

    /// The one of `names` that the file's path ends in.
    fn ending<'n>(&self, names: &'n Names) -> &'n str {
        names.iter().find(|name| self.file.ends_with(name.as_bytes())).map_or("a name", |name| name)
    }
}

/// How to copy one setting, and what to say if that setting is the one that matters.
type Setting = (fn(&mut Behaviour, &Behaviour), fn(&ServerPair<'_>) -> String);

macro_rules! copy {
    ($($field:ident),+) => {
        |to, from| { $(to.$field.clone_from(&from.$field);)+ }
    };
}

const SETTINGS: [Setting; 15] = [
    (copy!(strip_html, trailing_slash), |c| match c.finding.strip_html {
        StripHtml::Always | StripHtml::EitherForm => {
            c.only_with_file("redirects to the URL without .html")
        }
        _ => c.without_file("redirects it to another spelling"),
    }),
    (copy!(extensions), |c| c.only_with_file(&format!("adds {}", c.ending(&c.finding.extensions)))),
    (copy!(index), |c| {
        c.only_with_file(&format!("serves {} for a directory", c.ending(&c.finding.index)))
    }),
    (copy!(index_only_at_root), |c| c.without_file("serves an index only for /")),
    (copy!(case), |c| match c.finding.case {
        Sensitivity::Insensitive => c.only_with_file("ignores letter case"),
        Sensitivity::Sensitive => c.without_file("keeps one of two names that differ only in case"),
    }),
    (copy!(normalization), |c| c.only_with_file("ignores Unicode normalisation")),
    (copy!(plus), |c| match c.finding.plus {
        Plus::Space => c.only_with_file("reads + as a space"),
        Plus::Literal => c.without_file("reads + as a space"),
    }),
    (copy!(doubled_slash), |c| c.only_with_file("collapses doubled slashes")),
    (copy!(encoded_slash), |c| c.only_with_file("reads %2F as a slash")),
    (copy!(directory_without_slash), |c| c.only_with_file("finds a directory without its slash")),
    (copy!(page_with_slash), |c| match c.finding.page_with_slash {
        Handling::Missing => c.without_file("takes it for the page of that name"),
        _ => c.only_with_file("allows a slash after a page"),
    }),
    (copy!(file_with_slash), |c| c.only_with_file("allows a slash after a file")),
    (copy!(prefer), |c| match c.missing.prefer {
        Prefer::Page => c.without_file("prefers a page to the directory of the same name"),
        _ => c.without_file("prefers a directory to the page of the same name"),
    }),
    (copy!(unpublished), |c| c.only_with_file("publishes this file")),
    (copy!(dynamic_paths), |c| c.only_with_file("answers this path itself")),
];

impl Server<'_> {
    /// Why `other` finds a file for `other_url` where this server does not find it for `url`:
    /// "github-pages adds .html; s3 does not".
    pub fn difference(&self, url: &Url, other: &Server<'_>, other_url: &Url) -> Option<String> {
        let found = other.answer(other_url).outcome;
        if found.is_failure() || self.answer(url).outcome == found {
            return None;
        }
        let pair = ServerPair {
            with_file: other.profile.name(),
            without_file: self.profile.name(),
            finding: &other.behaviour,
            missing: &self.behaviour,
            file: match found {
                Outcome::File(file) | Outcome::Fallback(file) => other.tree.path(file),
                _ => b"",
            },
        };
        if other.router().follow(other_url).outcome != found {
            let is_fallback = matches!(found, Outcome::Fallback(_));
            return is_fallback.then(|| pair.only_with_file("falls back to index.html"));
        }
        // Turn the other server into this one, a setting at a time, to see which loses the file.
        let mut behaviour = other.behaviour.clone();
        let still_finds = |behaviour: &Behaviour, rules| {
            let lookup = Lookup { behaviour, ..other.lookup() };
            Router { lookup, rules }.follow(other_url).outcome == found
        };
        let mut culprit = None;
        for (copy, describe) in SETTINGS {
            copy(&mut behaviour, &self.behaviour);
            // A later setting may bring the file back.
            let is_lost = !still_finds(&behaviour, other.rules.as_ref());
            culprit = is_lost.then(|| culprit.unwrap_or(describe));
        }
        if let Some(describe) = culprit {
            return Some(describe(&pair));
        } else if self.behaviour.redirects == other.behaviour.redirects {
            return None;
        }
        let needs_rules = !still_finds(&behaviour, None);
        let (reader, rest, url) = match needs_rules {
            true => (other, self, other_url),
            false => (self, other, url),
        };
        let file = reader.file_of_rule_for(url)?;
        let reads_it_too = rest.rule_files.iter().any(|own| own.name == file);
        let (reader, rest) = (reader.profile.name(), rest.profile.name());
        Some(match reads_it_too {
            true => format!("{reader} applies a rule of {file}; {rest} does not"),
            false => format!("{reader} reads {file}; {rest} does not"),
        })
    }

    /// The name of the file whose rule matches `url`.
    fn file_of_rule_for(&self, url: &Url) -> Option<&str> {
        let found = self.rules.as_ref()?.first(url, None).ok()?;
        let number = found.map_or(0, |found| found.number);
        let file = self.rule_files.iter().rfind(|file| file.first_rule <= number)?;
        Some(&file.name)
    }
}
