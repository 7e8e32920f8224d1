//! Short searches, inlined in the vector instructions that every CPU of the target has.
//!
//! What they look for is seldom more than a few dozen bytes away, which is too near for a call to
//! `memchr` to pay.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, u8x32};

const WIDTH: usize = 32;

/// `N` bytes from `at` on, with zeros past the end.
#[inline(always)]
pub(super) fn window<const N: usize>(bytes: &[u8], at: usize) -> [u8; N] {
    match bytes.get(at..at + N) {
        Some(window) => window.try_into().unwrap_or([0; N]),
        None => padded(bytes, at),
    }
}

#[cold]
pub(super) fn padded<const N: usize>(bytes: &[u8], at: usize) -> [u8; N] {
    let mut window = [0; N];
    let rest = bytes.get(at..).unwrap_or_default();
    window[..rest.len()].copy_from_slice(rest);
    window
}

/// A bit for each byte from `at` on that equals `needle`, and one for each that is `&`,
/// whitespace or a control.
#[inline(always)]
fn masks(bytes: &[u8], at: usize, needle: u8) -> (u32, u32) {
    let window: [u8; WIDTH] = window(bytes, at);
    dispatch!(const { Level::baseline() }, simd => {
        let bytes = u8x32::load_array(simd, window);
        let unplain = bytes.simd_le(b' ') | bytes.simd_eq(b'&');
        (bytes.simd_eq(needle).to_bitmask() as u32, unplain.to_bitmask() as u32)
    })
}

/// The first `needle` from `at` on, and whether all before it is plain.
#[inline(always)]
pub(super) fn find(bytes: &[u8], mut at: usize, needle: u8) -> Option<(usize, bool)> {
    let mut is_plain = true;
    while at < bytes.len() {
        let (found, unplain) = masks(bytes, at, needle);
        is_plain &= unplain & (found ^ found.wrapping_sub(1)) == 0;
        if found != 0 {
            return Some((at + found.trailing_zeros() as usize, is_plain));
        }
        at += WIDTH;
    }
    None
}

/// The last `needle` in `start..end`.
#[inline(always)]
pub(super) fn find_last(bytes: &[u8], start: usize, mut end: usize, needle: u8) -> Option<usize> {
    while end > start {
        let Some(at) = end.checked_sub(WIDTH) else {
            return (start..end.min(bytes.len())).rfind(|&at| bytes[at] == needle);
        };
        if let Some(last) = masks(bytes, at, needle).0.checked_ilog2() {
            return Some(at + last as usize).filter(|&found| found >= start);
        }
        end = at;
    }
    None
}
