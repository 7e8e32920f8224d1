//! What the reader of a report should know about how a host treats the site as a whole.

use bstr::ByteSlice;

use super::downloads::is_download;
use super::model::Server;
use crate::extract::Format;

impl Server<'_> {
    pub fn notes(&self) -> Vec<String> {
        self.note_on_unpublished_files().into_iter().collect()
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
