//! Finds the tags that may matter, 64 bytes at a time and with no branch on the text.
//!
//! Most tags are `<name>`, `</name>` or `<name class="…">`. Unless the name is a special one, they
//! hold no link or anchor and change nothing about how the rest is read, so the tokenizer never
//! sees them. Each `<` is judged by itself. One inside a comment, a script or another tag may be
//! flagged too, but by then the scanner has passed it.
//!
//! In `<p class="a"><b>x</b><a href="y"><table>`, only the last two tags are flagged: one has another
//! attribute, and the other a special name.
//!
//! Without it, a check takes 39 to 140% more instructions on documentation, and 1 to 35% more on
//! other sites. Parts of it have their own gains: passing over classes 52% on Python's docs, doing so
//! in single quotes 67% on GHC's, and knowing the parts of nested tables 7% on Racket's.

use std::sync::LazyLock;

use fearless_simd::prelude::*;
use fearless_simd::{u8x16, u8x64};
use memchr::memmem::Finder;

use crate::extract::markup::Attr;
use crate::extract::vector::{self, with_window};

/// How comments begin, and the tags that the scanner must see even with no attributes.
///
/// Names are told by the low four bits of their first three bytes. The groups are chosen so that
/// no common tag passes for a mixture of the names in one.
const SPECIAL: [&[&str]; 8] = [
    &["script", "select", "svg"],
    &["style", "xmp", "picture", "plaintext"],
    &["table", "template", "textarea"],
    &["title", "iframe"],
    &["noembed", "noframes", "noscript", "math"],
    &["/table", "/form"],
    &["form", "frameset", "video"],
    &["audio", "!--"],
];

/// What each group gains within a table that holds another. `?` is any byte.
const TABLE_PARTS: [&[&str]; 8] = [
    &[],
    &[],
    &["td?", "th?", "tr?", "tbody", "tfoot"],
    &["caption", "col"],
    &[],
    &["/td", "/th", "/tr", "/tbody", "/tfoot", "/caption"],
    &[],
    &[],
];

/// Which names are special.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Names {
    Usual,
    InTable,
}

/// For each of a name's first three bytes, and each low nibble, the groups that have it there.
type Groups = [[u8; 16]; 3];

impl Names {
    fn groups(self) -> &'static Groups {
        const USUAL: Groups = Names::add([[0; 16]; 3], &SPECIAL);
        match self {
            Self::Usual => &USUAL,
            Self::InTable => &const { Self::add(USUAL, &TABLE_PARTS) },
        }
    }

    const fn add(mut groups: Groups, special: &[&[&str]; 8]) -> Groups {
        let mut group = 0;
        while group < special.len() {
            let mut step = 0;
            while step < special[group].len() * 3 * 16 {
                let (name, place, nibble) = (step / 48, step / 16 % 3, step % 16);
                let byte = special[group][name].as_bytes()[place];
                if byte == b'?' || byte as usize % 16 == nibble {
                    groups[place][nibble] |= 1 << group;
                }
                step += 1;
            }
            group += 1;
        }
        groups
    }
}

const CLASS: &[u8; 7] = b" class=";
const _: () = assert!(
    matches!(Attr::named(b"class"), Attr::Other),
    "the prefilter passes over tags that have only a class",
);
/// This counts the opening quote.
const CLASS_LENGTH: usize = CLASS.len() + 1;
const BLOCK: usize = 64;
/// Bit `n` of a block's masks is about byte `n + LEAD`: past the `<`, and a letter or `/`.
const LEAD: usize = 2;
const WINDOW: usize = LEAD + BLOCK + CLASS_LENGTH;
/// How many blocks are filtered ahead of the scanner. It may jump past them, as past a script.
const REACH: usize = 16;
const BATCH: usize = REACH * BLOCK;

pub(super) struct Prefilter<'a> {
    bytes: &'a [u8],
    /// The quote that this page puts around classes. One in the other kind is flagged.
    quote: u8,
    names: Names,
    /// The start of the next block.
    at: usize,
    carries: Carries,
    /// The last flag so far.
    flagged: usize,
    starts: [u32; BATCH],
    unread: std::ops::Range<usize>,
}

/// The scans that go on into the next block, as starts in that block.
#[derive(Clone, Copy, Default)]
struct Carries {
    name: u64,
    class: u64,
}

impl<'a> Prefilter<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        static FIRST_CLASS: LazyLock<Finder<'_>> = LazyLock::new(|| Finder::new(CLASS));
        let start = &bytes[..bytes.len().min(4096)];
        let is_single_quoted =
            FIRST_CLASS.find(start).is_some_and(|at| start.get(at + CLASS.len()) == Some(&b'\''));
        Self {
            bytes,
            quote: if is_single_quoted { b'\'' } else { b'"' },
            names: Names::Usual,
            at: 0,
            carries: Carries::default(),
            flagged: 0,
            starts: [0; BATCH],
            unread: 0..0,
        }
    }

    /// The first `<` from `from` on that may matter. No tag may be open at `from`.
    #[inline(always)]
    pub fn next<S: Simd>(&mut self, simd: S, from: usize) -> Option<usize> {
        loop {
            for index in self.unread.by_ref() {
                let start = self.starts[index % BATCH] as usize;
                if start >= from {
                    return Some(start);
                }
            }
            if self.at < from {
                self.start_at(from);
            }
            if self.at >= self.bytes.len() {
                return None;
            }
            self.refill(simd);
        }
    }

    /// Flags other names from `at` on, where no tag may be open.
    pub fn look_for(&mut self, names: Names, at: usize) {
        if std::mem::replace(&mut self.names, names) != names {
            self.start_at(at);
        }
    }

    fn start_at(&mut self, at: usize) {
        self.at = at;
        self.flagged = at;
        self.carries = Carries::default();
        self.unread = 0..0;
    }

    #[inline(never)]
    fn refill<S: Simd>(&mut self, simd: S) {
        simd.vectorize(
            #[inline(always)]
            || self.fill(simd),
        );
    }

    #[inline(always)]
    fn fill<S: Simd>(&mut self, simd: S) {
        let Self { bytes, quote, at: first, mut carries, .. } = *self;
        let names = self.names.groups();
        // With no branch on the flags in this loop, the work on several blocks overlaps.
        let mut blocks = [0; REACH];
        let blocks = &mut blocks[..(bytes.len() - first).div_ceil(BLOCK).min(REACH)];
        for (block, at) in blocks.iter_mut().zip((first..).step_by(BLOCK)) {
            *block = with_window!(bytes, at, window: WINDOW => flags(simd, window, quote, names, &mut carries));
        }
        (self.at, self.carries) = (first + blocks.len() * BLOCK, carries);

        let mut count = 0;
        for (&(mut flags), at) in blocks.iter().zip((first..).step_by(BLOCK)) {
            let slots = &mut self.starts[count..count + BLOCK];
            count += flags.count_ones() as usize;
            // Writing a few offsets whether or not they exist spares a mispredicted branch.
            for slots in slots.as_chunks_mut::<2>().0 {
                for slot in slots {
                    *slot = (at + LEAD) as u32 + flags.trailing_zeros();
                    flags &= flags.wrapping_sub(1);
                }
                if flags == 0 {
                    break;
                }
            }
        }

        // Each flag stands for the last `<` before it.
        let (mut found, mut flagged) = (0, self.flagged);
        for index in 0..count {
            let flag = self.starts[index % BATCH] as usize;
            if let Some(start) = vector::find_last(simd, bytes, flagged, flag, b'<') {
                self.starts[found % BATCH] = start as u32;
                found += 1;
            }
            flagged = flag;
        }
        (self.flagged, self.unread) = (flagged, 0..found);
    }
}

#[inline(always)]
fn flags<S: Simd>(
    simd: S,
    window: &[u8; WINDOW],
    mark: u8,
    names: &Groups,
    carries: &mut Carries,
) -> u64 {
    macro_rules! load {
        ($offset:expr) => {
            u8x64::from_slice(simd, &window[$offset..$offset + BLOCK])
        };
    }
    let bytes = load!(LEAD);
    let opened = load!(0).simd_eq(b'<').to_bitmask();
    let (opening, closing, quote) = (bytes.simd_eq(b'<'), bytes.simd_eq(b'>'), bytes.simd_eq(mark));

    let [first, second, third] = names;
    macro_rules! look_up {
        ($table:expr, $offset:expr) => {
            u8x64::block_splat(u8x16::load_array(simd, *$table))
                .swizzle_dyn_within_blocks(load!($offset) & 0xF)
        };
    }
    let groups = look_up!(first, 1) & look_up!(second, 2) & look_up!(third, 3);
    let special = opened & !groups.simd_eq(0).to_bitmask();

    let mut differences = load!(LEAD + CLASS.len()) ^ mark;
    for (offset, &byte) in CLASS.iter().enumerate() {
        differences |= load!(LEAD + offset) ^ byte;
    }
    let class = differences.simd_eq(0);
    let name_stops = (opening | closing | bytes.simd_le(b'/')).to_bitmask();
    let name_ends = next_stops(opened, name_stops, &mut carries.name);
    let classes = name_ends & class.to_bitmask();

    let class_stops = (opening | quote).to_bitmask();
    let class_ends = next_stops(classes << CLASS_LENGTH, class_stops, &mut carries.class);
    carries.class |= classes >> (BLOCK - CLASS_LENGTH);

    // A quote that ends a name is part of it, and makes it none that matters.
    let closed = (closing | quote & load!(LEAD + 1).simd_eq(b'>')).to_bitmask();
    special | (name_ends & !classes | class_ends) & !closed
}

/// For each start, the first stop at or after it. Adding a start to the run of other bytes that it
/// stands in sends a carry to that run's end.
#[inline(always)]
fn next_stops(starts: u64, stops: u64, carry: &mut u64) -> u64 {
    let starts = starts | *carry;
    let (sum, goes_on) = (starts & !stops).overflowing_add(!stops);
    *carry = goes_on.into();
    (sum | starts) & stops
}
