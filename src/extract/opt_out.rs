//! The markers by which an element takes its links, and those inside it, out of a check.
//!
//! What is inside an element takes a tree to tell, and the scanner passes over classes. So a page is
//! read for them only when it has something to report.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, mask8x64, u8x64};

use super::vector::with_window;

/// Each works as the name of an attribute, and as a class.
pub(super) const MARKERS: [&str; 2] = ["data-linkshift-ignore", "data-proofer-ignore"];

const LANES: usize = 64;
const BLOCK: usize = 8 * LANES;
/// How far the `g` of `-ignore` is from its dash.
const GAP: usize = 2;

/// Whether a marker stands anywhere in a text, in any letter case.
///
/// One broken link in a footer has every page searched, so blocks are first tested for a `-?g`.
pub(super) fn has_marker(text: &str) -> bool {
    dispatch!(Level::new(), simd => search(simd, text.as_bytes()))
}

#[inline(always)]
fn search<S: Simd>(simd: S, bytes: &[u8]) -> bool {
    for start in (0..bytes.len()).step_by(BLOCK) {
        with_window!(bytes, start, window: BLOCK + GAP => {
            let mut found = candidates(simd, window, 0);
            for at in (1..BLOCK / LANES).map(|it| it * LANES) {
                found |= candidates(simd, window, at);
            }
            if found.to_bitmask() != 0 {
                for at in (0..BLOCK).step_by(LANES) {
                    if has_marker_at(bytes, start + at, candidates(simd, window, at).to_bitmask()) {
                        return true;
                    }
                }
            }
        });
    }
    false
}

#[inline(always)]
fn candidates<S: Simd>(simd: S, window: &[u8; BLOCK + GAP], at: usize) -> mask8x64<S> {
    let dashes = u8x64::from_slice(simd, &window[at..at + LANES]).simd_eq(b'-');
    let letters = u8x64::from_slice(simd, &window[at + GAP..at + GAP + LANES]) | 0x20;
    dashes & letters.simd_eq(b'g')
}

/// Whether a marker has its last dash at one of the offsets from `start` that `dashes` has a bit for.
#[inline(always)]
fn has_marker_at(bytes: &[u8], start: usize, mut dashes: u64) -> bool {
    while dashes != 0 {
        let end = start + dashes.trailing_zeros() as usize + "-ignore".len();
        let before = bytes.get(..end).unwrap_or_default();
        let ends_with = |marker: &&str| {
            let from = before.len().saturating_sub(marker.len());
            before[from..].eq_ignore_ascii_case(marker.as_bytes())
        };
        if before.last().is_some_and(|last| last | 0x20 == b'e') && MARKERS.iter().any(ends_with) {
            return true;
        }
        dashes &= dashes - 1;
    }
    false
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_marker_is_found_at_any_offset() {
        for offset in 0..2 * BLOCK {
            let padding = "-ig".repeat(BLOCK)[..offset].to_owned();
            assert!(has_marker(&format!("{padding}data-linkshift-ignore")), "{offset}");
            assert!(has_marker(&format!("{padding}Data-Proofer-IGNORE>")), "{offset}");
            assert!(!has_marker(&format!("{padding}data-proofer-ignor")), "{offset}");
        }
    }
}
