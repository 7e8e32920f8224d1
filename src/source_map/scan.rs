//! What reading Markdown and reading reStructuredText have in common.
//!
//! Each generator has its own dialect, so neither reading is exact. A link that is missed or
//! imagined here finds no partner in the page, and so costs a source line at most.

use std::ops::Range;

use bstr::ByteSlice;

use super::mention::{Mention, Written, links_of_html, mentions};
use crate::extract::{Format, Source};

/// How far the end of an inline construct is looked for, which keeps the time linear.
pub(super) const REACH: usize = 1000;

/// A source on its way to links. Parts of its two copies are blanked, so offsets hold in all.
pub(super) struct Scan<'a> {
    pub text: &'a str,
    /// What may still hold a link.
    pub markup: Vec<u8>,
    /// What a reader of the page sees.
    prose: Vec<u8>,
    links: Vec<Written>,
}

impl<'a> Scan<'a> {
    pub fn new(text: &'a str) -> Self {
        let (markup, prose) = (text.into(), text.into());
        Self { text, markup, prose, links: Vec::new() }
    }

    /// Where `part`, a slice of the text, stands in it.
    pub fn range_of(&self, part: &str) -> Range<usize> {
        let start = part.as_ptr().addr() - self.text.as_ptr().addr();
        start..start + part.len()
    }

    /// The text from `start` to the end of its paragraph, or as much of it as is within reach.
    pub fn ahead(&self, start: usize) -> &'a str {
        let near = &self.text[start..self.text.floor_char_boundary(start + REACH)];
        let is_last =
            |&at: &usize| near[at + 1..].trim_start_matches([' ', '\r']).starts_with('\n');
        &near[..memchr::memchr_iter(b'\n', near.as_bytes()).find(is_last).unwrap_or(near.len())]
    }

    /// Marks text that is shown as it is.
    pub fn quote(&mut self, range: Range<usize>) {
        self.markup[range.clone()].fill(b' ');
        self.prose[range].iter_mut().filter(|byte| **byte == b'<').for_each(|byte| *byte = b' ');
    }

    /// Marks text that is not shown.
    pub fn hide(&mut self, range: Range<usize>) {
        self.markup[range.clone()].fill(b' ');
        self.prose[range].fill(b' ');
    }

    pub fn link(&mut self, target: Range<usize>, label: Range<usize>, is_embedded: bool) {
        self.respelled_link(self.text[target.clone()].to_owned(), target.start, label, is_embedded);
    }

    pub fn respelled_link(
        &mut self,
        target: String,
        at: usize,
        label: Range<usize>,
        is_embedded: bool,
    ) {
        // An image's text is an attribute in the page.
        if is_embedded {
            self.prose[label.clone()].fill(b' ');
        }
        self.links.push(Written { target, at, label, is_embedded });
    }

    /// The image that a directive names, if it is one that does.
    pub fn directive(&mut self, name: &str, argument: &str) {
        let range = self.range_of(argument.trim());
        if matches!(name, "image" | "figure") {
            self.link(range.clone(), range.clone(), true);
            self.hide(range);
        }
    }

    /// A role of Sphinx, whose `content` is `target` or `label <target>`. Returns whether it is a
    /// link.
    pub fn role(&mut self, name: &str, content: &str) -> bool {
        let prefix = match name {
            "doc" | "download" | "any" => "",
            "ref" | "numref" => "#",
            _ => return false,
        };
        let whole = self.range_of(content);
        let (label, target) = labelled(content).unwrap_or((&content[..0], content));
        let (label, at) = (self.range_of(label), self.range_of(target).start);
        self.hide(label.end..whole.end);
        self.respelled_link([prefix, target].concat(), at, label, false);
        true
    }

    /// Adds the links of raw HTML and the bare URLs in what is left of the markup.
    pub fn finish(mut self, file: &str) -> Vec<Mention> {
        // Not decoded as HTML, where a `<meta charset>` in the text would shift the offsets.
        let html = Source { format: Format::Html, ..Source::decode(&self.markup, Format::Data) };
        self.links.extend(links_of_html(&html));
        self.bare_urls();
        self.links.sort_by_key(|link| link.label.start);
        mentions(&self.links, &self.prose.to_str_lossy(), file)
    }

    fn bare_urls(&mut self) {
        let mut passed = 0;
        while let Some(colon) = self.markup[passed..].find("://").map(|found| passed + found) {
            let start =
                self.text[..colon].trim_end_matches(|c: char| c.is_ascii_alphabetic()).len();
            let before = self.text[..start].chars().next_back();
            passed = colon + 1;
            if start == colon || !before.is_none_or(|c| c.is_whitespace() || "<(".contains(c)) {
                continue;
            }
            let mut parts =
                self.text[start..].split(|c: char| c.is_whitespace() || "<>]".contains(c));
            let url =
                parts.next().unwrap_or_default().trim_end_matches(['.', ',', ';', ':', ')', '!']);
            passed = start + url.len();
            // Without its `<`, an autolink is no tag, and shows its words.
            self.quote(start - usize::from(before == Some('<'))..start);
            self.link(start..passed, start..passed, false);
        }
    }
}

/// The parts of `label <target>`.
pub(super) fn labelled(content: &str) -> Option<(&str, &str)> {
    content.strip_suffix('>')?.rsplit_once('<')
}

/// Whether a directive of Sphinx shows its content as it is, or not at all.
pub(super) fn is_literal_directive(name: &str) -> bool {
    name.contains("code")
        || matches!(name, "doctest" | "math" | "mermaid" | "testoutput" | "toctree")
}
