//! Byte offsets as lines and columns.

use memchr::{memchr_iter, memchr2, memrchr2};

/// A place in a file. Both parts count from 1; columns count characters.
#[derive(Clone, Copy, Debug, Eq, Hash, Ord, PartialEq, PartialOrd)]
pub(crate) struct Position {
    pub line: u32,
    pub column: u32,
}

/// Finds positions in one text, in linear time if they are asked for in rising order.
pub(crate) struct Locator<'a> {
    text: &'a str,
    offset: usize,
    position: Position,
    /// No line ends between `offset` and this.
    line_end: usize,
}

impl<'a> Locator<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { text, offset: 0, position: Position { line: 1, column: 1 }, line_end: 0 }
    }

    pub fn locate(&mut self, offset: usize) -> Position {
        let offset = self.text.floor_char_boundary(offset);
        if offset < self.offset {
            *self = Self::new(self.text);
        }
        let mut passed = &self.text.as_bytes()[self.offset..offset];
        if offset > self.line_end
            && let Some(last_break) = self.last_break(offset)
        {
            let lone_returns = memchr_iter(b'\r', passed)
                .filter(|at| self.text.as_bytes().get(self.offset + at + 1) != Some(&b'\n'))
                .count();
            self.position.line += (bytecount::count(passed, b'\n') + lone_returns) as u32;
            self.position.column = 1;
            passed = &passed[last_break + 1..];
        }
        self.position.column += bytecount::num_chars(passed) as u32;
        self.offset = offset;
        self.position
    }

    /// Where a line last ends on the way to `offset`, counted from the last offset.
    fn last_break(&mut self, offset: usize) -> Option<usize> {
        let (before, after) = self.text.as_bytes().split_at(offset);
        let last_break = memrchr2(b'\n', b'\r', &before[self.offset..]);
        // A line that has two links may have thousands.
        if last_break.is_none() {
            self.line_end = offset + memchr2(b'\n', b'\r', after).unwrap_or(after.len());
        }
        last_break
    }
}

/// The line of Markdown or reStructuredText that a link came from.
#[derive(Clone, Debug, Eq, PartialEq, serde::Serialize)]
#[non_exhaustive]
pub struct SourceLine {
    /// The path that opens the file from the current directory, with `/`.
    pub file: String,
    /// From 1.
    pub line: u32,
    /// In characters, from 1.
    pub column: u32,
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_kind_of_line_end_counts_once_and_columns_count_characters() {
        let text = "a\r\nb\rc\néé😀d";
        let mut locator = Locator::new(text);
        let found = ['a', 'b', 'c', 'd', 'b'].map(|letter| {
            let Position { line, column } = locator.locate(text.find(letter).unwrap());
            (line, column)
        });
        assert_eq!(found, [(1, 1), (2, 1), (3, 1), (4, 4), (2, 1)]);
    }
}
