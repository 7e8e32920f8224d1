//! Which link of a page is which link of its source.

use hashbrown::HashMap;

use super::mention::{Mention, hash};

#[derive(Clone, Copy, Eq, PartialEq)]
enum Clue {
    Spelling,
    Name,
    Fragment,
    Label,
    Before,
    After,
}
use Clue::*;

/// The strongest evidence first.
const ROUNDS: &[&[Clue]] = &[
    &[Spelling, Label, Before, After],
    &[Name, Fragment, Label, Before, After],
    // The target has another name in the site: a slug, an asset's hash, the top page.
    &[Fragment, Label, Before, After],
    &[Name, Fragment, Label, Before],
    &[Name, Fragment, Label, After],
    // MyST makes `#x.md` of a link to a missing `x.md`.
    &[Spelling, Label],
    &[Name, Fragment, Label],
    &[Fragment, Label, Before],
    &[Fragment, Label, After],
    // The generator supplies the text.
    &[Fragment, Before, After],
    &[Name, Fragment, Before],
    &[Name, Fragment, After],
    &[Spelling],
    &[Name, Fragment],
];

/// Pairs of an index in `page` and one in `source`. Links that agree in a round's clues are paired
/// in order, if both sides have equally many of them.
pub(super) fn pair(page: &[Mention], source: &[Mention]) -> Vec<(usize, usize)> {
    let mut pairs = Vec::new();
    let (mut page_is_paired, mut source_is_paired) =
        (vec![false; page.len()], vec![false; source.len()]);
    for clues in ROUNDS {
        let mut alike = HashMap::<u64, (Vec<usize>, Vec<usize>)>::new();
        for (index, link) in source.iter().enumerate() {
            if suffice(clues, link) && !source_is_paired[index] {
                alike.entry(key(link, clues)).or_default().1.push(index);
            }
        }
        if alike.is_empty() {
            continue;
        }
        for (index, link) in page.iter().enumerate().filter(|&(index, _)| !page_is_paired[index]) {
            if let Some((in_page, _)) = alike.get_mut(&key(link, clues)) {
                in_page.push(index);
            }
        }
        for (in_page, in_source) in alike.into_values().filter(|(a, b)| a.len() == b.len()) {
            for pair in in_page.into_iter().zip(in_source) {
                (page_is_paired[pair.0], source_is_paired[pair.1]) = (true, true);
                pairs.push(pair);
            }
        }
    }
    pairs
}

/// Whether these clues are enough to know a source's link by.
fn suffice(clues: &[Clue], link: &Mention) -> bool {
    let has = |clue| clues.contains(&clue);
    match link.label {
        // Another label shows another link, unless the target is spelled the same.
        Some(_) => has(Label) || has(Spelling),
        None => has(Name) || has(Spelling) || has(Before) && has(After),
    }
}

fn key(link: &Mention, clues: &[Clue]) -> u64 {
    clues.iter().fold(u64::from(link.is_embedded), |key, clue| {
        let value = match clue {
            Spelling => link.spelling,
            Name => link.name,
            Fragment => link.fragment,
            Label => link.label.unwrap_or(0),
            Before => link.word_before,
            After => link.word_after,
        };
        hash((key, value))
    })
}
