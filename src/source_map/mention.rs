//! A link, reduced to what a generator leaves as it is.

use std::hash::{BuildHasher, Hash};
use std::ops::Range;

use foldhash::quality::FixedState;
use memchr::{memchr, memmem};

use super::route::{route, squashed};
use crate::extract::{Role, Source, Wanted, extract};
use crate::resolve::{Form, directory_of, split_path_end};

/// How many words on each side tell a passage from any other.
const SETTING_WORDS: usize = 4;
const LABEL_WORDS: usize = 16;

/// A link as it stands in a text.
pub(super) struct Written {
    pub target: String,
    /// Where the target starts, which for a reference is in its definition.
    pub at: usize,
    /// The text that a reader clicks; an empty range at the link if it has none of its own.
    pub label: Range<usize>,
    pub is_embedded: bool,
}

/// Hashes of the parts of a link, in a page or in a source.
pub(super) struct Mention {
    pub at: usize,
    pub is_embedded: bool,
    pub spelling: u64,
    /// The last part of the target's route.
    pub name: u64,
    pub fragment: u64,
    /// `None` for an image, and where the generator supplies the text.
    pub label: Option<u64>,
    pub word_before: u64,
    pub word_after: u64,
    /// The label with several words before it, and with several after it.
    pub setting: [u64; 2],
}

pub(super) fn hash(value: impl Hash) -> u64 {
    FixedState::default().hash_one(value)
}

/// The links that an author could have written, in the order of their places.
pub(super) fn of_page(html: &Source<'_>, file: &str) -> Vec<Mention> {
    mentions(&links_of_html(html), &html.text, file)
}

pub(super) fn links_of_html(html: &Source<'_>) -> Vec<Written> {
    let links = extract(html, Wanted::default()).map(|document| document.links).unwrap_or_default();
    let ends: Vec<_> = memmem::find_iter(html.text.as_bytes(), "</a>").collect();
    let written = links.into_iter().filter_map(|link| {
        let Range { start, end } = link.span.range();
        let label_end = match link.holder.element {
            Some("link" | "meta" | "base") => return None,
            Some("a") => ends.get(ends.partition_point(|&at| at < end)).copied(),
            _ => None,
        };
        Some(Written {
            target: link.text.into_owned(),
            at: start,
            label: end..label_end.unwrap_or(end),
            is_embedded: link.purpose.role() != Role::Navigation,
        })
    });
    written.collect()
}

/// `prose` is the text that holds `links`: words, perhaps among HTML tags.
pub(super) fn mentions(links: &[Written], prose: &str, file: &str) -> Vec<Mention> {
    let (starts, words) = words(prose);
    let mention = |link: &Written| {
        let [first, end] = [link.label.start, link.label.end]
            .map(|at| starts.partition_point(|&start| start < at));
        let label = &words[first..end.min(first + LABEL_WORDS)];
        let before = &words[first.saturating_sub(SETTING_WORDS)..first];
        let after = &words[end..words.len().min(end + SETTING_WORDS)];
        let (path, rest) = split_path_end(&link.target);
        let route = match Form::of(&link.target) {
            Form::PathRelative => route(&[directory_of(file), path].concat()),
            _ if path.is_empty() => route(file),
            _ => route(path),
        };
        Mention {
            at: link.at,
            is_embedded: link.is_embedded,
            spelling: hash(squashed(&link.target)),
            name: hash(route.last()),
            fragment: hash(rest.split_once('#').map(|(_, fragment)| squashed(fragment))),
            label: (!label.is_empty()).then(|| hash(label)),
            word_before: hash(before.last()),
            word_after: hash(after.first()),
            setting: [hash((before, label)), hash((label, after))],
        }
    };
    links.iter().map(mention).collect()
}

/// The start and the hash of each word outside tags and character references.
fn words(text: &str) -> (Vec<usize>, Vec<u64>) {
    let (mut starts, mut words) = (Vec::new(), Vec::new());
    let last_tag_end = text.rfind('>').unwrap_or(0);
    let mut at = 0;
    while let Some(skipped) = text[at..].find(|c: char| c.is_alphanumeric() || c == '<') {
        at += skipped;
        let rest = &text[at..];
        if let Some(tag) = rest.strip_prefix('<') {
            let is_tag = tag.starts_with(|c: char| c.is_ascii_alphabetic() || "/!".contains(c));
            let end = (is_tag && at < last_tag_end).then(|| memchr(b'>', rest.as_bytes()));
            at += end.flatten().unwrap_or(1);
            continue;
        }
        let (word, after) =
            rest.split_at(rest.find(|c: char| !c.is_alphanumeric()).unwrap_or(rest.len()));
        let before = &text[..at];
        if !(after.starts_with(';') && (before.ends_with('&') || before.ends_with("&#"))) {
            starts.push(at);
            words.push(hash(word));
        }
        at += word.len();
    }
    (starts, words)
}
