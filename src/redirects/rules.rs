//! Redirects as rules in the host's own syntax.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use percent_encoding::percent_decode_str;
use url::Url;

use super::plan::{Obstacle, Output};
use super::proof::Trial;
use super::syntax::{add_rules, rule};
use super::wanted::Wanted;
use crate::error::{DestinationError, Error};
use crate::extract::{Format, Source};
use crate::files::FileVersion;
use crate::releases::Published;
use crate::server::{RedirectSyntax, RuleFile, Server};
use crate::site::Site;
use crate::tree::Tree;

/// Returns the new rules, and how to add them. Those that would not work get an obstacle.
pub(super) fn make(
    site: &Site<'_>,
    syntax: RedirectSyntax,
    wanted: &mut [Wanted<'_>],
) -> Result<(String, Output), Error> {
    for redirect in wanted.iter_mut() {
        let can_be_named = |url: &Url| {
            rule(syntax, url.path(), "/").is_some() && !takes_live_files(site, syntax, url)
        };
        redirect.others.retain(can_be_named);
        if redirect.is_possible() && !redirect.known.iter().all(can_be_named) {
            redirect.obstacle = Some(Obstacle::CannotBeNamed);
        }
    }
    let Some(name) = syntax.file_name() else {
        return Ok((with_rules(syntax, "", wanted), Output::Elsewhere));
    };

    let file = rule_file(&site.server, name);
    let path = site.tree.root().join(file.map_or(name, |file| &file.name));
    let path = if path.is_symlink() { fs::canonicalize(&path).unwrap_or(path) } else { path };
    // The version is taken first, so that any edit after the reading shows.
    let version = FileVersion::of(&path);
    let existing = match version {
        Some(_) => fs::read(&path).map_err(|cause| Error::Read { path: path.clone(), cause })?,
        None => Vec::new(),
    };
    let Ok(existing) = String::from_utf8(existing) else {
        return Err(Error::Destination { path, cause: DestinationError::NotUtf8 });
    };
    prove(site, syntax, name, &existing, wanted)?;
    let content = with_rules(syntax, &existing, wanted);
    Ok((with_rules(syntax, "", wanted), Output::RuleFile { path, version, content }))
}

/// The server's file of this kind, which `--server-config` may have given another name.
fn rule_file<'s>(server: &'s Server<'_>, name: &str) -> Option<&'s RuleFile> {
    let is_json = |name: &str| name.to_ascii_lowercase().ends_with(".json");
    server
        .rule_files()
        .iter()
        .find(|file| file.name == name || is_json(name) && is_json(&file.name))
}

/// Whether a rule for `url` would also take the URLs of files, as Apache's takes all below it.
fn takes_live_files(site: &Site<'_>, syntax: RedirectSyntax, url: &Url) -> bool {
    let path = Published::from_top(site.address(), url).unwrap_or_default().trim_end_matches('/');
    let path: Vec<u8> = percent_decode_str(path).collect();
    syntax == RedirectSyntax::Apache && site.tree.names_in(&path).next().is_some()
}

fn with_rules(syntax: RedirectSyntax, existing: &str, wanted: &[Wanted<'_>]) -> String {
    let mut by_source = BTreeMap::new();
    let possible = || wanted.iter().filter(|redirect| redirect.is_possible());
    let known = possible().flat_map(|it| it.known.iter().map(move |url| (url, &it.target_url)));
    let others = possible().flat_map(|it| it.others.iter().map(move |url| (url, &it.target_url)));
    for (from, to) in known.chain(others) {
        // A host takes one rule for each path, however that is spelled.
        let key: Vec<u8> = match syntax {
            RedirectSyntax::Lines { ignores_final_slash: true, .. } => {
                percent_decode_str(from.path().trim_end_matches('/')).collect()
            }
            RedirectSyntax::Nginx | RedirectSyntax::Apache => {
                percent_decode_str(from.path()).collect()
            }
            RedirectSyntax::Lines { .. } | RedirectSyntax::Vercel => from.path().into(),
        };
        by_source.entry(key).or_insert_with(|| rule(syntax, from.path(), to.path()));
    }
    let mut rules: Vec<&str> = by_source.values().flatten().map(String::as_str).collect();
    if syntax == RedirectSyntax::Apache {
        // A rule must come before those for the directories above it.
        rules.reverse();
    }
    add_rules(syntax, existing, &rules)
}

/// Drops the rules that the host would not follow, until it follows all that are left.
fn prove(
    site: &Site<'_>,
    syntax: RedirectSyntax,
    name: &str,
    existing: &str,
    wanted: &mut [Wanted<'_>],
) -> Result<(), Error> {
    let trial = Trial::new(site, wanted.iter().map(|redirect| site.tree.path(redirect.target)))?;
    let config = (syntax == RedirectSyntax::Vercel).then_some(Path::new(name));
    trial.add(name.as_bytes(), existing.as_bytes())?;
    let rules_before = trial.ask(config, |server, _| rules_read(server, name))?;
    while wanted.iter().any(Wanted::is_possible) {
        trial.add(name.as_bytes(), with_rules(syntax, existing, wanted).as_bytes())?;
        let (is_proved, rules_after) = trial.ask(config, |server, tree| {
            (drop_unfollowed(site, server, tree, wanted), rules_read(server, name))
        })?;
        if is_proved {
            trial.add(name.as_bytes(), with_rules(syntax, "", wanted).as_bytes())?;
            let added = trial.ask(config, |server, _| rules_read(server, name))?;
            if rules_after < rules_before + added {
                let possible = wanted.iter_mut().filter(|redirect| redirect.is_possible());
                possible.for_each(|redirect| redirect.obstacle = Some(Obstacle::TooManyRules));
            }
            break;
        }
    }
    Ok(())
}

/// Returns whether `server`, which serves the trial's `tree`, follows every redirect.
fn drop_unfollowed(
    site: &Site<'_>,
    server: &Server<'_>,
    tree: &Tree,
    wanted: &mut [Wanted<'_>],
) -> bool {
    let mut is_proved = true;
    for redirect in wanted.iter_mut().filter(|redirect| redirect.is_possible()) {
        let target = site.tree.path(redirect.target);
        let works = |url: &Url| server.file_at(url).is_some_and(|file| tree.path(file) == target);
        if !redirect.known.iter().all(works) {
            redirect.obstacle = Some(Obstacle::NotFollowed);
        }
        is_proved &= redirect.is_possible() && redirect.others.iter().all(works);
        redirect.others.retain(works);
    }
    is_proved
}

/// The number of rules with a fixed target that the host reads from its file of this name.
fn rules_read(server: &Server<'_>, name: &str) -> usize {
    rule_file(server, name).map_or(0, |file| {
        file.extract(&Source::decode(&file.bytes, Format::Rules).text).links.len()
    })
}
