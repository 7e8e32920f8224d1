//! Subresource integrity hashes, kept in step with the files that they are of.

use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;
use sha2::{Digest, Sha256, Sha384, Sha512};

use super::draft::Draft;
use super::summary::Note;
use crate::extract::Span;

/// A changed file's hashes before and after, in base 64 with no padding, by algorithm.
pub(super) struct Hashes([(&'static str, [String; 2]); 3]);

impl Hashes {
    pub fn of(old: &[u8], new: &[u8]) -> Self {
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
    pub fn update(&self, draft: &mut Draft<'_>, span: Span) {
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
