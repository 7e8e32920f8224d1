//! Short searches, inlined. What they look for is seldom more than a few dozen bytes away, which is
//! too near for a call to `memchr` to pay.

use fearless_simd::prelude::*;
use fearless_simd::{u8x32, u8x64};

/// Evaluates `$body` with the first `$length` bytes from `$at` on, and zeros past the end.
macro_rules! with_window {
    ($bytes:expr, $at:expr, $window:ident: $length:expr => $body:expr) => {{
        let last: [u8; $length];
        let $window = match $crate::extract::vector::chunk($bytes, $at) {
            Some(window) => window,
            None => {
                last = $crate::extract::vector::padded($bytes, $at);
                &last
            }
        };
        $body
    }};
}

pub(super) use with_window;

#[inline(always)]
pub(super) fn chunk<const N: usize>(bytes: &[u8], at: usize) -> Option<&[u8; N]> {
    // Offsets fit in 32 bits. Saying so spares a check for overflow.
    let at = at as u32 as usize;
    bytes.get(at..at + N)?.try_into().ok()
}

#[cold]
#[inline(never)]
pub(super) fn padded<const N: usize>(bytes: &[u8], at: usize) -> [u8; N] {
    let mut window = [0; N];
    let rest = bytes.get(at..).unwrap_or_default();
    window[..rest.len()].copy_from_slice(rest);
    window
}

/// Eight bytes as a little-endian number, with zeros past the end.
#[inline(always)]
pub(super) fn word(bytes: &[u8], at: usize) -> u64 {
    u64::from_le_bytes(chunk(bytes, at).copied().unwrap_or_else(|| padded(bytes, at)))
}

/// The first whitespace, control or one of `stops` from `at` on, or else the end.
#[inline(always)]
pub(super) fn find_stop<S: Simd, const N: usize>(
    simd: S,
    bytes: &[u8],
    mut at: usize,
    stops: [u8; N],
) -> usize {
    loop {
        let window = with_window!(bytes, at, window: 32 => u8x32::load_array_ref(simd, window));
        let mut found = window.simd_le(b' ');
        for stop in stops {
            found |= window.simd_eq(stop);
        }
        match found.to_bitmask() {
            0 => at += 32,
            found => return at + found.trailing_zeros() as usize,
        }
    }
}

/// The first of `needles` from `at` on, or with `SKIPS_FIRST` the second.
#[inline(always)]
pub(super) fn find_any<const SKIPS_FIRST: bool, S: Simd, const N: usize>(
    simd: S,
    bytes: &[u8],
    mut at: usize,
    needles: [u8; N],
) -> Option<usize> {
    let mut awaits_first = SKIPS_FIRST;
    while at < bytes.len() {
        let found = places_of(simd, bytes, at, needles);
        match found & found.wrapping_sub(awaits_first.into()) {
            0 => (at, awaits_first) = (at + 64, awaits_first && found == 0),
            later => return Some(at + later.trailing_zeros() as usize),
        }
    }
    None
}

/// A bit for each of the 64 bytes from `at` on that is one of `needles`.
#[inline(always)]
fn places_of<S: Simd, const N: usize>(simd: S, bytes: &[u8], at: usize, needles: [u8; N]) -> u64 {
    let window = with_window!(bytes, at, window: 64 => u8x64::load_array_ref(simd, window));
    let mut found = window.simd_eq(needles[0]);
    for &needle in &needles[1..] {
        found |= window.simd_eq(needle);
    }
    found.to_bitmask()
}

/// A search for needles that are close together, which compares each byte only once. Without it,
/// real style sheets take 29% more instructions.
#[derive(Default)]
pub(super) struct DenseSearch {
    /// The end of the bytes that have been compared, and the needles among the last 64.
    end: usize,
    found: u64,
}

impl DenseSearch {
    /// The first of `needles` from `from` on. Each call must be for the same ones, further on.
    #[inline(always)]
    pub fn next<S: Simd, const N: usize>(
        &mut self,
        simd: S,
        bytes: &[u8],
        from: usize,
        needles: [u8; N],
    ) -> Option<usize> {
        loop {
            while self.found == 0 {
                let start = self.end.max(from);
                bytes.get(start)?;
                *self = Self { end: start + 64, found: places_of(simd, bytes, start, needles) };
            }
            let at = self.end - 64 + self.found.trailing_zeros() as usize;
            self.found &= self.found - 1;
            if at >= from {
                return Some(at);
            }
        }
    }
}

/// The first `needle` from `at` on, and whether no `&`, whitespace or control comes before it.
#[inline(always)]
pub(super) fn find<S: Simd>(
    simd: S,
    bytes: &[u8],
    mut at: usize,
    needle: u8,
) -> Option<(usize, bool)> {
    let mut is_plain = true;
    loop {
        let window = with_window!(bytes, at, window: 64 => u8x64::load_array_ref(simd, window));
        let found = window.simd_eq(needle).to_bitmask();
        let unplain = (window.simd_le(b' ') | window.simd_eq(b'&')).to_bitmask();
        is_plain &= unplain & (found ^ found.wrapping_sub(1)) == 0;
        if found != 0 {
            return Some((at + found.trailing_zeros() as usize, is_plain));
        }
        at += 64;
        if at >= bytes.len() {
            return None;
        }
    }
}

/// The last `needle` in `start..end`.
#[inline(always)]
pub(super) fn find_last<S: Simd>(
    simd: S,
    bytes: &[u8],
    start: usize,
    mut end: usize,
    needle: u8,
) -> Option<usize> {
    while end > start {
        let Some(window) = bytes.get(..end).and_then(<[u8]>::last_chunk) else {
            return (start..end.min(bytes.len())).rfind(|&at| bytes[at] == needle);
        };
        end -= 32;
        let found = u8x32::load_array_ref(simd, window).simd_eq(needle).to_bitmask();
        if let Some(last) = found.checked_ilog2() {
            return Some(end + last as usize).filter(|&found| found >= start);
        }
    }
    None
}

/// How many bytes two texts have in common at their start.
pub(super) fn common_length(a: &[u8], b: &[u8]) -> usize {
    /// From this length on, a call to `memcmp` pays.
    const LONG: usize = 512;
    fn whole_chunks<const N: usize>(a: &[u8], b: &[u8]) -> usize {
        let pairs = a.as_chunks::<N>().0.iter().zip(b.as_chunks::<N>().0);
        pairs.take_while(|(a, b)| a == b).count() * N
    }
    let mut length = whole_chunks::<32>(&a[..a.len().min(LONG)], b);
    if length == LONG {
        length += whole_chunks::<LONG>(&a[length..], &b[length..]);
        length += whole_chunks::<32>(&a[length..], &b[length..]);
    }
    length + whole_chunks::<1>(&a[length..], &b[length..])
}
