//! What a check says of each link, for those who go through the links themselves.

use std::collections::BTreeMap;

use hashbrown::{HashMap, HashSet};

use super::engine::{Engine, Goal};
use super::model::{Policy, Rule, Severity};
use super::rules::{Context, Suggester};
use crate::error::Error;
use crate::site::Site;
use crate::tree::FileId;

/// The finding of one link, in brief.
#[derive(Clone, Copy)]
pub(crate) struct LinkFinding {
    /// Where the link starts in its file's decoded text.
    pub offset: u32,
    pub rule: Rule,
    pub severity: Severity,
}

/// The findings of a site where it is, with each rule's own severity: by file, in source order.
/// Of the scripts only those that pages load are checked, and they are returned too.
pub(crate) fn findings_by_file(
    site: &Site<'_>,
    errors: &mut Vec<Error>,
) -> (HashMap<String, Vec<LinkFinding>>, HashSet<FileId>) {
    let suggester = Suggester::new(site);
    let context = Context::new(site, [&site.server], &suggester);
    let levels = BTreeMap::new();
    let policy = Policy::new(&levels, &[], site);
    let goal = Goal::Findings { policy: &policy, all_edges: false };
    let mut output = Engine::new(&context, goal).run();
    errors.append(&mut output.errors);
    let mut by_file = HashMap::<String, Vec<LinkFinding>>::new();
    for finding in output.take_findings().iter().filter(|finding| !finding.is_about_file()) {
        let brief = LinkFinding {
            offset: finding.offset,
            rule: finding.rule(),
            severity: finding.severity,
        };
        by_file.entry_ref(finding.file()).or_default().push(brief);
    }
    (by_file, output.loaded_scripts)
}
