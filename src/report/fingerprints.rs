//! Names by which a CI service knows a finding again in a later run.

use hashbrown::HashMap;
use sha2::{Digest, Sha256};

use crate::check::Finding;
use crate::password::mask_passwords;

/// Names a finding by its file, rule and link, and a count among its equals. So the name outlives
/// edits elsewhere, and differs between the links of a minified page's one line.
#[derive(Default)]
pub(super) struct Fingerprints(HashMap<u64, u32>);

impl Fingerprints {
    pub fn next(&mut self, finding: &Finding) -> String {
        let moved = if finding.move_to().is_some() { "moved" } else { "" };
        let mut digest = Sha256::new();
        // A password could be guessed from a hash of it.
        let link = finding.link();
        for part in [finding.file(), finding.rule().name(), moved, &mask_passwords(&link)] {
            digest.update(part);
            digest.update([0]);
        }
        let hash = digest.finalize()[..8].iter().fold(0, |hash, &byte| hash << 8 | u64::from(byte));
        let count = self.0.entry(hash).or_default();
        *count += 1;
        format!("{hash:016x}:{count}")
    }
}
