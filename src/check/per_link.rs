//! What a check says of each link, for those who go through the links themselves.

use hashbrown::{HashMap, HashSet};

use super::model::{Policy, Rule, Severity};
use super::options::CheckOptions;
use super::phases::Check;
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

type FindingsByFile = HashMap<String, Vec<LinkFinding>>;

/// The findings of a site where it is, as a check with no options has them: by file, in source order.
/// Of the scripts only those that pages load are checked, and they are returned too.
pub(crate) fn findings_by_file(
    site: &Site<'_>,
    errors: &mut Vec<Error>,
) -> Result<(FindingsByFile, HashSet<FileId>), Error> {
    let suggester = Suggester::new(site);
    let context = Context::new(site, [&site.server], &suggester);
    let options = CheckOptions::default();
    let policy = Policy::new(&options.levels, &[], site);
    let mut check = Check::follow_links(&options, &context, &policy, Vec::new());
    check.analyse()?;
    let (findings, loaded_scripts) = check.unexplained(errors);
    let mut by_file = FindingsByFile::new();
    for finding in findings.iter().filter(|finding| !finding.is_about_file()) {
        let brief = LinkFinding {
            offset: finding.offset,
            rule: finding.rule(),
            severity: finding.severity,
        };
        by_file.entry_ref(finding.file()).or_default().push(brief);
    }
    Ok((by_file, loaded_scripts))
}
