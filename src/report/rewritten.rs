//! The summary of a rewrite, for people.

use std::fmt;

use super::words::{brief, counted, number, printable};
use crate::files::path_from_here;
use crate::rewrite::{Note, RewriteSummary};

const SAMPLES: usize = 5;

impl fmt::Display for RewriteSummary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let verb = if self.is_preview { "Would rewrite" } else { "Rewrote" };
        write!(
            f,
            "{verb} {} in {}",
            counted(self.links_changed, "link"),
            counted(self.files_changed, "file")
        )?;
        writeln!(
            f,
            "{}{}.",
            if self.addresses.is_empty() { "" } else { " " },
            printable(&self.addresses)
        )?;
        for (heading, notes) in [
            ("Also changed", Note::HashUpdated..=Note::ReplacedInScript),
            ("Left as written", Note::External..=Note::Kept),
        ] {
            let counts: Vec<_> = self
                .counts
                .range(notes)
                .map(|(&note, &count)| format!("{} {}", number(count), words(note)))
                .collect();
            if !counts.is_empty() {
                writeln!(f, "{heading}: {}.", counts.join(", "))?;
            }
        }
        for (&note, &count) in self.counts.iter().filter(|(note, _)| note.needs_a_look()) {
            writeln!(f, "\n{} ({}):", words(note), number(count))?;
            let most = if note == Note::CannotBeKept { count } else { SAMPLES };
            for remark in self.remarks.iter().filter(|remark| remark.note == note).take(most) {
                let line = format!(
                    "{}:{}:{}  {}",
                    printable(&path_from_here(&self.dir, &remark.file)),
                    remark.line,
                    remark.column,
                    brief(&remark.link)
                );
                writeln!(f, "  {}", line.trim_end())?;
            }
            if count > most {
                writeln!(f, "  … and {} more", number(count - most))?;
            }
        }
        self.advice.iter().try_for_each(|advice| writeln!(f, "\nnote: {}", printable(advice)))
    }
}

fn words(note: Note) -> &'static str {
    match note {
        Note::CannotBeKept => "Could not be written so as to keep their target, and were left",
        Note::Malformed => "Malformed, so later links in these files may have been missed",
        Note::OutsideTheTree => "Need a change, but are symbolic links to files outside the tree",
        Note::InScript => {
            "Scripts and data that name the old address; build the site again for the new one, or try --replace-in-scripts"
        }
        Note::MissingTarget => "Lead to no file, and were rewritten like the rest",
        Note::ServedAtSeveralDepths => {
            "Not made path-relative, since their page is served at several depths"
        }
        Note::OtherProtocol => {
            "Left absolute, since they reach the tree over the other protocol; `check --fix` makes them relative"
        }
        Note::Unparsable => "Not URLs, and were left",
        Note::NotACopy => "Left, since they do not hold the file that they are named after",
        Note::CopyNotShown => "Compressed copies that would change too, which a diff cannot show",
        Note::External => "external",
        Note::Opaque => "opaque",
        Note::SameDocument => "same-document",
        Note::Metadata => "metadata",
        Note::Kept => "by --keep",
        Note::HashUpdated => "integrity",
        Note::CopyUpdated => "precompressed",
        Note::ReplacedInScript => "in scripts",
    }
}
