//! Writing numbers for people to read.

/// Writes a count with its noun, as in `1 page` and `10,137 pages`.
pub(super) fn pluralize(count: usize, noun: &str) -> String {
    format!("{} {noun}{}", number(count), if count == 1 { "" } else { "s" })
}

pub(super) fn number(count: usize) -> String {
    if count < 1000 {
        count.to_string()
    } else {
        format!("{},{:03}", number(count / 1000), count % 1000)
    }
}
