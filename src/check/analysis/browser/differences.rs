//! The rules for a page that behaves worse in one load than in another, or never comes to rest.

use hashbrown::{HashMap, HashSet};
use url::Url;

use crate::browser::{Stage, Timeout, UncaughtError};
use crate::check::model::{Problem, Rule};
use crate::resolve::Address;

pub(super) fn timed_out(timeout: Timeout) -> Problem {
    let given_up = |why| format!("the page was given up, since {why}");
    match timeout {
        Timeout::NeverQuiet => Problem::warning(
            Rule::PageTimeout,
            given_up("it never stops loading, so some of it may be unchecked"),
        ),
        Timeout::Dialogs => {
            Problem::error(Rule::PageTimeout, given_up("it opens one dialog after another"))
        }
        Timeout::Unresponsive => {
            Problem::error(Rule::PageTimeout, given_up("a script keeps it from responding"))
        }
    }
}

/// What an error has in common with itself at another base URL: its words, but for URLs and numbers.
pub(super) fn error_kind(message: &str) -> String {
    let words = message.split_whitespace().filter(|word| !word.contains('/'));
    words.flat_map(str::chars).filter(|letter| !letter.is_ascii_digit()).collect()
}

/// The errors of a stage whose kinds are not `known`, each with the script that threw it.
pub(super) fn new_errors<'s>(
    stage: &'s Stage,
    known: &'s HashSet<String>,
) -> impl Iterator<Item = &'s UncaughtError> {
    stage.errors.iter().filter(|error| !known.contains(&error_kind(&error.message)))
}

/// Where the tab went or tried to go, if that is outside the site.
pub(super) fn exit<'s>(stage: &'s Stage, address: &Address) -> Option<&'s Url> {
    let location = stage.snapshot.as_ref().map(|snapshot| &snapshot.url);
    stage.left_for.as_ref().or(location).filter(|url| !address.contains(url))
}

/// Whether more than half of the text that is shown `before` is not shown `after`. Words are
/// compared, and not lengths, since a router's "not found" page can be as long as the real one.
pub(super) fn loses_most_text(before: &Stage, after: &Stage) -> bool {
    fn words(stage: &Stage) -> impl Iterator<Item = &str> {
        let text = stage.snapshot.as_ref().map_or("", |snapshot| &snapshot.text);
        text.split(|letter: char| !letter.is_alphabetic())
    }
    let mut left = HashMap::<&str, usize>::new();
    words(after).for_each(|word| *left.entry(word).or_default() += 1);
    let mut total = 0;
    let mut lost = 0;
    for word in words(before) {
        total += word.len();
        match left.get_mut(word) {
            Some(count) if *count > 0 => *count -= 1,
            _ => lost += word.len(),
        }
    }
    lost * 2 > total
}
