//! A page as a small set of hashes, by which it is recognised after a move.

use std::hash::{BuildHasher, Hash};

use foldhash::quality::FixedState;

use super::published::Published;
use crate::extract::Outline;

/// Of a long text, the shingles with the smallest hashes are a fair sample that edits barely change.
const SAMPLED_SHINGLES: usize = 128;
/// What sets a generated page apart from its siblings comes first, so those shingles are all kept.
const LEADING_SHINGLES: usize = 64;
const SAMPLED_HEADINGS: usize = 32;
const TITLE_WORDS: usize = 32;

/// The parts of a page that are compared, each by itself.
#[derive(Clone, Copy)]
pub(super) enum Part {
    Title,
    Headings,
    Text,
}

/// The hash of a word of the title, of a heading's anchor or of three words of the text. The top
/// two bits say which.
#[derive(Clone, Copy, Eq, Ord, PartialEq, PartialOrd)]
pub(super) struct Feature(u32);

impl Feature {
    /// The seed is fixed, so that every run takes the same sample.
    fn new(part: Part, value: impl Hash) -> Self {
        Self((part as u32) << 30 | (FixedState::default().hash_one(value) >> 34) as u32)
    }

    /// Its [`Part`], as an index.
    pub fn part(self) -> usize {
        (self.0 >> 30) as usize
    }
}

/// The features of a page, sorted. Its text is left out if the other side has none to compare.
pub(super) fn of_page(outline: &Outline<'_>, with_text: bool) -> Vec<Feature> {
    let mut features = of_labels(&outline.title(), outline.heading_anchors.iter().map(|it| &**it));
    if with_text {
        let mut shingles = Vec::new();
        let mut last = [0; 3];
        for run in outline.text() {
            for_each_word(&run, |word| {
                last = [last[1], last[2], word];
                shingles.push(Feature::new(Part::Text, last));
            });
        }
        features.extend(shingles.iter().take(LEADING_SHINGLES));
        features.extend(sample(shingles, SAMPLED_SHINGLES));
    }
    sample(features, usize::MAX)
}

/// The features of a page that is known only from a list of URLs, sorted.
pub(super) fn of_listed(page: &Published) -> Vec<Feature> {
    sample(of_labels(&page.title, page.anchors.iter().map(|anchor| &*anchor.name)), usize::MAX)
}

fn of_labels<'a>(title: &str, anchors: impl Iterator<Item = &'a str>) -> Vec<Feature> {
    let mut words = Vec::new();
    for_each_word(title, |word| words.push(word));
    words.truncate(TITLE_WORDS);
    let headings = anchors.map(|anchor| Feature::new(Part::Headings, anchor)).collect();
    let mut features = sample(headings, SAMPLED_HEADINGS);
    features.extend(words.iter().map(|word| Feature::new(Part::Title, word)));
    // Where every word of a title is common, as in an API's docs, the whole of it is still rare.
    features.extend((!words.is_empty()).then(|| Feature::new(Part::Title, &words)));
    features
}

/// The `size` smallest of the distinct features, sorted.
fn sample(mut features: Vec<Feature>, size: usize) -> Vec<Feature> {
    features.sort_unstable();
    features.dedup();
    features.truncate(size);
    features.shrink_to_fit();
    features
}

/// Gives a hash of each word, whatever its case. In scripts that have no spaces, each character
/// counts as a word.
fn for_each_word(text: &str, mut take: impl FnMut(u64)) {
    const FIRST_IDEOGRAPH: char = '\u{2e80}';
    let mut word = None::<u64>;
    for character in text.chars() {
        let is_in_word = character.is_alphanumeric() || character == '_';
        if is_in_word {
            let lowered = u64::from(character.to_ascii_lowercase());
            word = Some(word.unwrap_or(0).wrapping_mul(1_000_003).wrapping_add(lowered));
        }
        if (!is_in_word || character >= FIRST_IDEOGRAPH)
            && let Some(word) = word.take()
        {
            take(word);
        }
    }
    word.into_iter().for_each(take);
}
