//! What the reader of a report should know about how a host treats the site as a whole.

use bstr::ByteSlice;

use super::behaviour::Redirects;
use super::downloads::is_download;
use super::model::Server;
use crate::extract::Format;

const CONSEQUENCE: &str = "links are checked as if that changed nothing";

impl Server<'_> {
    pub fn notes(&self) -> Vec<String> {
        let in_files = self.rule_files.iter().filter(|file| !file.unread.is_empty()).map(|file| {
            let names = Vec::from_iter(file.unread.iter().map(String::as_str)).join(", ");
            format!(
                "{} also holds {names}, which linkshift does not read; {CONSEQUENCE}",
                file.name
            )
        });
        in_files
            .chain(self.note_on_unread_files())
            .chain(self.note_on_unpublished_files())
            .collect()
    }

    /// The host's other files of rules.
    fn note_on_unread_files(&self) -> Option<String> {
        let is_unread: fn(&[u8]) -> bool = match self.behaviour.redirects {
            Redirects::Apache => |path| path.ends_with(b"/.htaccess"),
            Redirects::Vercel => |path| matches!(path, b"vercel.toml" | b"vercel.ts"),
            _ => return None,
        };
        let mut files = self.tree.files().filter(|&file| is_unread(self.tree.path(file)));
        let first = self.tree.name(files.next()?);
        Some(match files.count() {
            0 => format!("{first} is not read; {CONSEQUENCE}"),
            others => format!("{first} and {others} more are not read; {CONSEQUENCE}"),
        })
    }

    /// A note on the files that some ways of deploying to this host leave out, if there are any.
    pub(super) fn note_on_unpublished_files(&self) -> Option<String> {
        let mut notes = Vec::new();
        for kind in self.behaviour.unpublished.iter().filter(|kind| !kind.is_certain) {
            let mut files = self.tree.files().filter(|&file| {
                let path = self.tree.path(file);
                kind.applies(self.tree, path) && !is_left_by_a_tool(path) && self.publishes(file)
            });
            let Some(first) = files.next().map(|file| self.tree.name(file)) else { continue };
            notes.push(match files.count() {
                0 => format!("{first}: {}", kind.why),
                others => format!("{first} and {others} more: {}", kind.why),
            });
        }
        let name = self.profile.name();
        (!notes.is_empty()).then(|| format!("{name} may not publish {}", notes.join("; nor ")))
    }
}

/// Nobody misses `.buildinfo` or `.doctrees/index.doctree`.
fn is_left_by_a_tool(path: &[u8]) -> bool {
    let is_hidden = path.starts_with(b".") || path.contains_str("/.");
    is_hidden
        && !path.starts_with(b".well-known/")
        && Format::of(path).is_none()
        && !is_download(path)
}
