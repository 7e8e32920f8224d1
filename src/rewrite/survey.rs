//! Finds out what each hash in a site becomes, before any file is written.

use std::collections::BTreeSet;

use hashbrown::HashSet;
use rayon::prelude::*;

use super::hashes::InlineHashes;
use super::plan::{Job, Plan};
use super::policy_sources::SitePolicies;
use super::summary::{Note, RewriteSummary};
use super::worker::{Revision, Worker};
use crate::error::Error;
use crate::extract::{Format, Source};
use crate::fetch::{Hash, find_hashes};
use crate::site::Site;
use crate::tree::{FileId, Reader};

/// Gathers all that the new content of any one file depends on.
pub(super) fn survey<'a>(
    site: &'a Site<'a>,
    job: Job<'a>,
    summary: &mut RewriteSummary,
) -> Result<Plan<'a>, Error> {
    let mut plan = Plan::new(site, job)?;
    let documents: Vec<_> =
        site.tree.files().filter_map(|file| Some((file, plan.format(file)?))).collect();
    let mut in_policies = Vec::new();
    let holders = read_each(site, &documents, |bytes, format| {
        Some(HeldHashes::of(bytes, format)).filter(|held| !held.all.is_empty())
    });
    for (file, held) in holders {
        plan.hashes.holders.insert(file, held.all);
        in_policies.extend(held.in_site_policy);
    }
    let outside = site.server.rule_files().iter().filter(|rules| rules.file.is_none());
    let outside: Vec<_> =
        outside.map(|rules| (&rules.name, HeldHashes::of(&rules.bytes, Format::Data))).collect();
    in_policies.extend(outside.iter().flat_map(|(_, held)| held.in_site_policy.clone()));

    gather_policies(&mut plan, &documents);

    let held_inside = plan.hashes.holders.values().flatten();
    let wanted =
        held_inside.chain(outside.iter().flat_map(|(_, held)| &held.all)).cloned().collect();
    follow_files(&mut plan, &documents, &wanted)?;
    follow_inline_code(&mut plan, &documents, InlineHashes::of(in_policies))?;
    for (name, held) in outside {
        if held.all.iter().any(|hash| plan.hashes.is_stale(hash)) {
            summary.remark_on_file(name, Note::StaleHash);
        }
    }
    Ok(plan)
}

fn gather_policies(plan: &mut Plan<'_>, documents: &[(FileId, Format)]) {
    let Job::Rewrite(link_rewriter, _) = &plan.job else { return };
    if link_rewriter.old.address().url().origin() == link_rewriter.new.address().url().origin() {
        return;
    }
    let may_hold = |&(file, format): &(FileId, Format)| format.is_page() || plan.sets_headers(file);
    let holders: Vec<_> = documents.iter().copied().filter(may_hold).collect();
    let read = |bytes: &[u8], format| SitePolicies::of(&Source::decode(bytes, format));
    let inside = read_each(plan.site, &holders, |bytes, format| Some(read(bytes, format)));
    let outside = plan.site.server.rule_files().iter().filter(|rules| rules.file.is_none());
    let outside = outside.map(|rules| read(&rules.bytes, Format::Data));
    inside.into_iter().map(|(_, it)| it).chain(outside).for_each(|it| plan.policies.add(it));
}

struct HeldHashes {
    all: Vec<Hash>,
    /// Those in a policy that is sent as a header, and so may apply to any page.
    in_site_policy: Vec<Hash>,
}

impl HeldHashes {
    fn of(bytes: &[u8], format: Format) -> Self {
        let text = Source::decode(bytes, format).text;
        let written = find_hashes(&text);
        let mut in_site_policy = Vec::new();
        if !written.is_empty() && !format.is_markup() && text.contains("-src") {
            let quoted = written.iter().filter(|it| it.quote.is_some());
            in_site_policy.extend(quoted.map(|it| it.hash.clone()));
        }
        Self { all: written.into_iter().map(|it| it.hash).collect(), in_site_policy }
    }
}

/// A file that cannot be read is passed over here. The pass that needs it reports that.
fn read_each<T: Send>(
    site: &Site<'_>,
    documents: &[(FileId, Format)],
    read: impl Fn(&[u8], Format) -> Option<T> + Sync,
) -> Vec<(FileId, T)> {
    let read_one = |reader: &mut Reader<'_>, &(file, format): &(FileId, Format)| {
        Some((file, read(reader.read(file).ok()?, format)?))
    };
    documents.par_iter().map_init(|| Reader::new(site.tree), read_one).flatten().collect()
}

/// Works out the new hashes of the files that have a `wanted` one.
fn follow_files(
    plan: &mut Plan<'_>,
    documents: &[(FileId, Format)],
    wanted: &HashSet<Hash>,
) -> Result<(), Error> {
    if wanted.is_empty() {
        return Ok(());
    }
    let algorithms: BTreeSet<_> = wanted.iter().map(|hash| hash.algorithm).collect();
    let hashed = read_each(plan.site, documents, |bytes, _| {
        let hashes = algorithms.iter().map(|algorithm| algorithm.hash(bytes));
        Some(hashes.filter(|hash| wanted.contains(hash)).collect::<Vec<_>>())
    });
    // Each file waits on the stack, marked as ready, until those whose hashes it holds are done.
    let mut stack = Vec::new();
    for (file, hashes) in hashed {
        for hash in hashes {
            plan.hashes.of_files.files.entry(hash).or_default().push(file);
            stack.push((file, false));
        }
    }
    let mut seen = HashSet::new();
    while let Some((file, is_ready)) = stack.pop() {
        if is_ready {
            let mut worker = Worker::new(plan);
            let Some(Revision { new, .. }) = worker.revision(file)? else { continue };
            drop(worker);
            let hashes = algorithms.iter().map(|&it| ((file, it), it.hash(&new)));
            plan.hashes.of_files.new.extend(hashes);
            plan.mark_as_hashed(file);
        } else if seen.insert(file) {
            stack.push((file, true));
            stack.extend(plan.files_hashed_in(file).map(|it| (it, false)));
        }
    }
    Ok(())
}

/// Works out what becomes of the inline code that the site's policies allow.
fn follow_inline_code(
    plan: &mut Plan<'_>,
    documents: &[(FileId, Format)],
    mut hashes: InlineHashes,
) -> Result<(), Error> {
    if hashes.is_empty() {
        return Ok(());
    }
    let tools = || (Worker::new(plan), Reader::new(plan.site.tree));
    let pages = documents.par_iter().filter(|(_, format)| format.is_markup());
    let changes = pages.map_init(tools, |(worker, reader), &(file, format)| {
        Ok(match worker.revision(file)? {
            Some(Revision { old, new }) => hashes.changes_in(old, &new, format),
            // Code that stays needs its old hash to stay too.
            None => reader.read(file).map_or(Vec::new(), |old| hashes.changes_in(old, old, format)),
        })
    });
    for changes in changes.collect::<Vec<Result<_, Error>>>() {
        hashes.record(changes?);
    }
    plan.hashes.of_inline_code = hashes;
    Ok(())
}
