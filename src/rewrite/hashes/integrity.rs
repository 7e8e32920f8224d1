//! The hashes of whole files, as in an `integrity` attribute.

use std::collections::BTreeSet;

use hashbrown::HashMap;

use crate::extract::{Format, Link, Purpose, Source, Span, Wanted, extract};
use crate::fetch::{Algorithm, Hash, WrittenHash};
use crate::resolve::join;
use crate::rewrite::edits::Edits;
use crate::rewrite::summary::Note;
use crate::server::Server;
use crate::site::{Bases, base_url};
use crate::tree::FileId;

/// How far from its hash the two ends of a tag are looked for.
const TAG_BYTES: usize = 4096;

/// The files that some hash in the site is of.
#[derive(Default)]
pub(in crate::rewrite) struct FileHashes {
    /// The files that have each hash now.
    pub files: HashMap<Hash, Vec<FileId>>,
    /// The hashes of those that change, afterwards.
    pub new: HashMap<(FileId, Algorithm), Hash>,
}

impl FileHashes {
    /// Whether some file with this hash changes.
    pub fn is_stale(&self, hash: &Hash) -> bool {
        let mut files = self.files.get(hash).into_iter().flatten();
        files.any(|&file| self.new.contains_key(&(file, hash.algorithm)))
    }

    /// Updates the hashes in `file` that matched a file that changes. A hash that matched nothing
    /// is left to fail as it did.
    pub fn update(
        &self,
        edits: &mut Edits<'_>,
        written: &[WrittenHash],
        server: &Server<'_>,
        file: FileId,
    ) {
        let (source, links) = (edits.source, &edits.document.links);
        let page = server.url_of(file);
        let base = links.iter().find(|link| link.purpose == Purpose::Base);
        let base = base.and_then(|base| base_url(&page, &base.text, source.encoding));
        let mut bases = Bases::new(page.clone());
        for WrittenHash { hash, span, .. } in written {
            if !self.is_stale(hash) || covering(links, |link| link.span, *span).is_some() {
                continue;
            }
            // A copy of the file elsewhere, as on a CDN, has the same hash and does not change.
            let url = match covering(&edits.document.integrity, |it| it.span, *span) {
                Some(integrity) => {
                    let link: &Link<'_> = &links[integrity.link as usize];
                    let base = bases.url_for(link, links, source.encoding);
                    Some(join(base, &link.text, source.encoding))
                }
                None => link_of_inert_tag(source, *span)
                    .map(|link| join(base.as_ref().unwrap_or(&page), &link, source.encoding)),
            };
            let target = url.map(|url| url.ok().and_then(|url| server.file_at(&url)));
            let files =
                self.files[hash].iter().filter(|&&it| target.is_none_or(|to| to == Some(it)));
            let new: BTreeSet<_> =
                files.map(|&it| self.new.get(&(it, hash.algorithm)).unwrap_or(hash)).collect();
            if new.len() > 1 {
                edits.note(*span, Note::StaleHash, &source.text[span.range()]);
            } else if let Some(new) = new.into_iter().find(|&new| new != hash) {
                edits.edit_outside_links(*span, new.digest.clone(), Note::HashUpdated);
            }
        }
    }
}

/// The one of `items`, which are in source order, whose span holds `inner`.
fn covering<T>(items: &[T], span_of: impl Fn(&T) -> Span, inner: Span) -> Option<&T> {
    let next = items.partition_point(|item| span_of(item).end < inner.end);
    items.get(next).filter(|item| span_of(item).start <= inner.start)
}

/// The link that a hash is for, where its tag stands in a `template`, a comment or a script.
fn link_of_inert_tag(source: &Source<'_>, hash: Span) -> Option<String> {
    let (text, at) = (&source.text, hash.start as usize);
    let earliest = text.floor_char_boundary(at.saturating_sub(TAG_BYTES));
    let start = earliest + text[earliest..at].rfind('<')?;
    let end = at + text[at..text.floor_char_boundary(at + TAG_BYTES)].find('>')?;
    let tag = Source::decode(text[start..=end].as_bytes(), Format::Html);
    let document = extract(&tag, Wanted::default()).ok()?;
    let integrity = covering(&document.integrity, |it| it.span, Span::new(at - start..at - start))?;
    Some(document.links[integrity.link as usize].text.to_string())
}
