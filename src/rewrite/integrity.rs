//! Subresource integrity hashes, kept in step with the files that they are of.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;
use hashbrown::HashMap;
use sha2::{Digest, Sha256, Sha384, Sha512};

use super::contents::Contents;
use super::draft::Draft;
use super::summary::Note;
use super::worker::Worker;
use crate::error::Error;
use crate::extract::Span;
use crate::resolve::join;
use crate::site::Bases;
use crate::tree::FileId;

/// The files that some `integrity` is of, so far; with `None` for one that does not change.
#[derive(Default)]
pub(super) struct HashedFiles(Mutex<HashMap<FileId, Option<Arc<Hashes>>>>);

impl HashedFiles {
    /// Drafts the changes to the hashes that `file` holds.
    pub fn update(
        &self,
        contents: &Contents<'_>,
        file: FileId,
        draft: &mut Draft<'_>,
    ) -> Result<(), Error> {
        let (server, document, encoding) =
            (&contents.site.server, draft.document, draft.source.encoding);
        if document.integrity.is_empty() {
            return Ok(());
        }
        let mut bases = Bases::new(server.url_of(file));
        for integrity in &document.integrity {
            let link = &document.links[integrity.link as usize];
            let url = join(bases.url_for(link, &document.links, encoding), &link.text, encoding);
            if let Some(target) = url.ok().and_then(|url| server.file_at(&url))
                && let Some(hashes) = self.hashes_of(contents, target)?
            {
                hashes.update(draft, integrity.span);
            }
        }
        Ok(())
    }

    /// The files that change, and that a hash depends on.
    pub fn changed(&self) -> Vec<FileId> {
        self.known().iter().filter(|(_, hashes)| hashes.is_some()).map(|(&file, _)| file).collect()
    }

    fn hashes_of(
        &self,
        contents: &Contents<'_>,
        file: FileId,
    ) -> Result<Option<Arc<Hashes>>, Error> {
        if let Some(hashes) = self.known().get(&file) {
            return Ok(hashes.clone());
        }
        let mut worker = Worker::new(contents);
        // No browser checks the hash of a page, and pages could name each other in a circle.
        let revision = if contents.is_copy(file) || worker.holds_hashes(file)? {
            None
        } else {
            worker.revision(file)?
        };
        let hashes = revision.map(|it| Arc::new(Hashes::of(it.old, &it.new)));
        self.known().insert(file, hashes.clone());
        Ok(hashes)
    }

    fn known(&self) -> MutexGuard<'_, HashMap<FileId, Option<Arc<Hashes>>>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// A changed file's hashes before and after, in base 64 with no padding, by algorithm.
struct Hashes([(&'static str, [String; 2]); 3]);

impl Hashes {
    fn of(old: &[u8], new: &[u8]) -> Self {
        fn both<D: Digest>(texts: [&[u8]; 2]) -> [String; 2] {
            texts.map(|text| STANDARD_NO_PAD.encode(D::digest(text)))
        }
        let texts = [old, new];
        Self([
            ("sha256-", both::<Sha256>(texts)),
            ("sha384-", both::<Sha384>(texts)),
            ("sha512-", both::<Sha512>(texts)),
        ])
    }

    /// Updates the hashes in `span` that matched the old file. One that did not is left to fail.
    fn update(&self, draft: &mut Draft<'_>, span: Span) {
        let written = draft.source.text[span.range()].to_ascii_lowercase();
        for (algorithm, [old, new]) in &self.0 {
            for (at, _) in written.match_indices(algorithm) {
                let start = span.start as usize + at + algorithm.len();
                if let Some(length) =
                    spelled_length(&draft.source.text[start..span.end as usize], old)
                {
                    draft.edit_outside_links(
                        Span::new(start..start + length),
                        new.clone(),
                        Note::HashUpdated,
                    );
                }
            }
        }
    }
}

/// The length of `hash` at the start of `written`, where generators escape its `+` and `/`.
fn spelled_length(written: &str, hash: &str) -> Option<usize> {
    let mut rest = written;
    for digit in hash.chars() {
        let spellings: &[&str] = match digit {
            '+' => &["-", "&#43;", "&#x2B;", "&#x2b;", "&plus;", "\\u002B", "\\u002b"],
            '/' => &["_", "&#47;", "&#x2F;", "&#x2f;", "&sol;", "\\/"],
            _ => &[],
        };
        rest = rest
            .strip_prefix(digit)
            .or_else(|| spellings.iter().find_map(|spelling| rest.strip_prefix(spelling)))?;
    }
    Some(written.len() - rest.len())
}
