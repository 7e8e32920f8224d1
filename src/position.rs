//! Byte offsets as lines and columns.

use memchr::{memchr_iter, memrchr2};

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
}

impl<'a> Locator<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { text, offset: 0, position: Position { line: 1, column: 1 } }
    }

    pub fn locate(&mut self, offset: usize) -> Position {
        let offset = self.text.floor_char_boundary(offset);
        if offset < self.offset {
            (self.offset, self.position) = (0, Position { line: 1, column: 1 });
        }
        let mut passed = &self.text.as_bytes()[self.offset..offset];
        if let Some(last_break) = memrchr2(b'\n', b'\r', passed) {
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
