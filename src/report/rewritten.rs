//! The summary of a rewrite, for people.

use std::fmt;

use hashbrown::HashSet;

use super::escape::{printable, truncated};
use super::groups::Group;
use super::messages::{and_more, browser_extent, frequency, link_of};
use super::numbers::{number, pluralize};
use crate::files::path_from_here;
use crate::rewrite::{Note, RewriteSummary};

const SAMPLES: usize = 5;
const BROWSER_CAUSES: usize = 15;

impl fmt::Display for RewriteSummary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let verb = if self.is_preview { "Would rewrite" } else { "Rewrote" };
        let (links, files) =
            (pluralize(self.links_changed, "link"), pluralize(self.files_changed, "file"));
        match (self.files_changed, self.links_changed) {
            (0, _) => writeln!(f, "Nothing to rewrite.")?,
            (_, 0) => writeln!(f, "{verb} {files}.")?,
            _ => writeln!(f, "{verb} {links} in {files}.")?,
        }
        if !self.addresses.is_empty() {
            writeln!(f, "{}.", printable(&self.addresses))?;
        }
        for (heading, notes) in [
            (
                if self.is_preview { "Would also update" } else { "Also updated" },
                Note::HashUpdated..=Note::ReplacedInScript,
            ),
            ("Left as written", Note::External..=Note::Kept),
        ] {
            let counts: Vec<_> = self
                .counts
                .range(notes)
                .map(|(&note, &count)| format!("{} {}", number(count), words(note, count)))
                .collect();
            if !counts.is_empty() {
                writeln!(f, "{heading}: {}.", counts.join(", "))?;
            }
        }
        for (&note, &count) in self.counts.iter().filter(|(note, _)| note.needs_a_look()) {
            let heading = match note {
                Note::ReplacedInScript => "Replaced in scripts and data, each at its first place",
                _ => words(note, count),
            };
            writeln!(f, "\n{heading} ({}):", number(count))?;
            let lists_each_text_once = matches!(note, Note::FrameworkBase | Note::ReplacedInScript);
            let lists_all = note.is_failure() || note == Note::Leftover || lists_each_text_once;
            let most = if lists_all { count } else { SAMPLES };
            let mut listed = HashSet::new();
            let remarks = self.remarks.iter().filter(|remark| {
                remark.note == note && (!lists_each_text_once || listed.insert(&remark.link))
            });
            for remark in remarks.take(most) {
                write!(f, "  {}", printable(&path_from_here(&self.dir, &remark.file)))?;
                match &*remark.link {
                    "" => writeln!(f)?,
                    link => writeln!(f, ":{}:{}  {}", remark.line, remark.column, truncated(link))?,
                }
            }
            if let Some(more) = and_more(count.saturating_sub(most)) {
                writeln!(f, "  {more}")?;
            }
            if let Some(remedy) = remedy(note) {
                writeln!(f, "  {remedy}")?;
            }
        }
        write_browser_findings(self, f)?;
        self.advice.iter().try_for_each(|advice| writeln!(f, "\nnote: {}", printable(advice)))
    }
}

fn write_browser_findings(summary: &RewriteSummary, f: &mut fmt::Formatter<'_>) -> fmt::Result {
    let Some(browser) = &summary.browser else { return Ok(()) };
    let groups = Group::all(&summary.browser_findings);
    let outcome = match groups.len() {
        0 => "nothing fails that worked before.",
        _ => "these worked before:",
    };
    writeln!(f, "\n{}; {outcome}", browser_extent(browser))?;
    for group in groups.iter().take(BROWSER_CAUSES) {
        let first = group.first();
        write!(f, "  {}[{}]: {}", group.severity, group.rule, truncated(first.message()))?;
        writeln!(f, "{}", frequency(group).map(|it| format!(" {it}")).unwrap_or_default())?;
        let path = path_from_here(&summary.dir, first.file());
        let link = link_of(first).map(|link| format!("  {}", truncated(&link)));
        writeln!(f, "    {}{}", printable(&path), link.unwrap_or_default())?;
    }
    if let Some(more) = and_more(groups.len().saturating_sub(BROWSER_CAUSES)) {
        writeln!(f, "  {more}")?;
    }
    if !groups.is_empty() {
        writeln!(f, "  Build the site again for the new base URL.")?;
    }
    Ok(())
}

fn remedy(note: Note) -> Option<&'static str> {
    match note {
        Note::Undecodable => Some(
            "Declare the file's encoding, as with <meta charset> or @charset, or save it as UTF-8.",
        ),
        Note::NeedsSameOrigin => Some("Copy each target into the site, and link to the copy."),
        Note::NeedsCors => Some(
            "Copy each target into the site, or have its host send Access-Control-Allow-Origin.",
        ),
        Note::BlockedByPolicy => {
            Some("Copy each target into the site, or add the old origin to the policy.")
        }
        Note::BlockedOnDisk => Some(
            "Serve the site over HTTP, or build it with classic scripts, inline SVG, and no crossorigin or integrity.",
        ),
        Note::MixedContent => Some("Load them over https:, or copy each target into the site."),
        Note::CoveredByNewAddress => Some("Add each target to the site, or change the link."),
        Note::StaleHash => Some("Update each hash by hand, or build the site again."),
        Note::StalePolicy => Some("Add the new URL to each such directive."),
        Note::BrokenRule => Some("Update the rules. `linkshift check` of the result lists them."),
        Note::FrameworkBase => Some(
            "Build the site again, with the new path in that setting. --replace-in-scripts can move some such builds.",
        ),
        Note::PathInScript | Note::InScript => {
            Some("Build the site again for the new base URL, or try --replace-in-scripts.")
        }
        Note::Leftover => Some("Change each by hand if it is meant to follow the site."),
        Note::OtherProtocol => Some("Give each the site's own scheme, and run this again."),
        _ => None,
    }
}

fn words(note: Note, count: usize) -> &'static str {
    let by_count = |one, many| if count == 1 { one } else { many };
    match note {
        Note::CannotBeKept => "Left as written, since no new text would keep their target",
        Note::Undecodable => {
            "Left as written, since their bytes are not valid in the file's encoding"
        }
        Note::NeedsSameOrigin => {
            "Left as written, since browsers or their scripts block them on another origin"
        }
        Note::NeedsCors => {
            "Now on another origin than their page, where browsers need CORS for them"
        }
        Note::BlockedByPolicy => {
            "Now on another origin than their page, which its Content Security Policy does not allow"
        }
        Note::BlockedOnDisk => "Blocked by browsers in a page that is opened from disk",
        Note::MixedContent => "Loaded over http:, which browsers block once the page is on https:",
        Note::CoveredByNewAddress => {
            "Left the site before, but lead into it at the new base URL, and break there"
        }
        Note::StaleHash => "Hashes of something that changed, which could not be updated",
        Note::RestsOnGuess => "Not fixed, since the fix would rest on a guess",
        Note::WouldLoop => "Not fixed, since the refresh would lead back to its own page",
        Note::AbsoluteRuleTarget => {
            "Not fixed, since a redirect rule means something else without the host"
        }
        Note::StalePolicy => {
            "Have a Content Security Policy that allows the site's files only at the old URL"
        }
        Note::BrokenRule => "Have redirect rules whose targets lead nowhere after the move",
        Note::RuleLeftBehind => {
            "Go through a redirect rule that names the old URL, and fail until you update it"
        }
        Note::Malformed => "Malformed, so later links in these files may have been missed",
        Note::OutsideTheTree => {
            "Left as written, since they are symbolic links to files outside the site"
        }
        Note::FrameworkBase => "Scripts that have the old base path compiled in, and will break",
        Note::PathInScript => {
            "Scripts that name a file by its path from the root, and will miss it"
        }
        Note::InScript => "Scripts and data that name the old URL, and may build links from it",
        Note::UnparsedScript => "Scripts that are left as they are",
        Note::Leftover => "Files that still hold the old URL outside their links",
        Note::MissingTarget => "Rewritten, though they lead to no file",
        Note::ServedAtSeveralDepths => {
            "Not made path-relative, since their page is served at several depths"
        }
        Note::OtherProtocol => {
            "Left absolute, since they reach the site over the other of http: and https:"
        }
        Note::Unparsable => "Left as written, since they are not URLs",
        Note::NotACopy => {
            "Left as they are, since they do not hold the file that they are named after"
        }
        Note::CopyNotShown => "Compressed copies that would change too, which a diff cannot show",
        Note::External => "external",
        Note::Opaque => "opaque (mailto:, data:, …)",
        Note::SameDocument => "same-document",
        Note::Placeholder => "with a placeholder",
        Note::Metadata => "metadata",
        Note::Kept => "matching --keep",
        Note::HashUpdated => by_count("integrity hash", "integrity hashes"),
        Note::PolicyUpdated => by_count("policy hash", "policy hashes"),
        Note::CopyUpdated => by_count("precompressed copy", "precompressed copies"),
        Note::ReplacedInScript => by_count("URL in a script", "URLs in scripts"),
    }
}
