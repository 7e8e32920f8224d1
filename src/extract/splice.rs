//! Edits to a file's text, made in its original bytes.
//!
//! Decoding and encoding again does not always give the same bytes, so all that is not edited is
//! copied.

use std::borrow::Cow;
use std::sync::Arc;

use encoding_rs::{Decoder, DecoderResult, Encoding, ISO_2022_JP, UTF_8, UTF_16BE, UTF_16LE};
use memchr::memrchr_iter;

use super::link::Span;
use super::source::Source;

/// A replacement for a span of a [`Source`]'s text, already escaped for where it stands.
#[derive(Clone, Debug, Eq, PartialEq)]
pub(crate) struct Edit {
    pub span: Span,
    pub text: Arc<str>,
}

impl Source<'_> {
    /// Maps offsets in the text, which must be asked for in rising order, to offsets in the bytes.
    #[inline]
    pub(crate) fn byte_offsets(&self) -> impl FnMut(u32) -> usize {
        let mark = Encoding::for_bom(self.bytes).map_or(0, |(_, length)| length);
        let is_decoded = matches!(self.text, Cow::Owned(_));
        let mut offsets = is_decoded.then(|| Offsets::new(&self.bytes[mark..], self.encoding));
        move |offset| match &mut offsets {
            Some(offsets) => mark + offsets.locate(offset as usize),
            None => mark + offset as usize,
        }
    }

    pub(crate) fn spliced_bytes(&self, edits: &[Edit]) -> Vec<u8> {
        let mut bytes = Vec::new();
        self.splice(edits, &mut bytes);
        bytes
    }

    /// Like [`Self::spliced_bytes`], for a source that was given as text.
    pub(crate) fn spliced_text(&self, edits: &[Edit]) -> String {
        let added: usize = edits.iter().map(|edit| edit.text.len()).sum();
        let mut out = String::with_capacity(self.bytes.len() + added);
        if self.bytes.len() > self.text.len() {
            out.push('\u{FEFF}');
        }
        let mut copied = 0;
        for edit in edits {
            out += &self.text[copied..edit.span.start as usize];
            out += &edit.text;
            copied = edit.span.end as usize;
        }
        out + &self.text[copied..]
    }

    /// Appends the file's bytes, with the edits made. They must be in order and not overlap.
    pub(crate) fn splice(&self, edits: &[Edit], out: &mut Vec<u8>) {
        let bytes = self.bytes;
        out.reserve(bytes.len() + edits.iter().map(|edit| edit.text.len()).sum::<usize>());
        let mut locate = self.byte_offsets();
        let mut shifts = (self.encoding == ISO_2022_JP).then(Shifts::default);
        let mut copied = 0;
        for edit in edits {
            let (start, end) = (locate(edit.span.start), locate(edit.span.end));
            let new = encode(&edit.text, self.encoding);
            match &mut shifts {
                Some(shifts) => shifts.edit(&bytes[copied..start], &bytes[start..end], &new, out),
                None => {
                    out.extend_from_slice(&bytes[copied..start]);
                    out.extend_from_slice(&new);
                }
            }
            copied = end;
        }
        match &mut shifts {
            Some(shifts) => shifts.copy(&bytes[copied..], out),
            None => out.extend_from_slice(&bytes[copied..]),
        }
    }
}

fn encode<'a>(text: &'a str, encoding: &'static Encoding) -> Cow<'a, [u8]> {
    match encoding {
        _ if encoding == UTF_8 => text.as_bytes().into(),
        _ if encoding == UTF_16LE => text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        _ if encoding == UTF_16BE => text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        _ => encoding.encode(text).0,
    }
}

/// Maps offsets in the text, in rising order, to offsets in the bytes, by decoding up to them.
struct Offsets<'a> {
    bytes: &'a [u8],
    decoder: Decoder,
    read: usize,
    decoded: usize,
    /// The bytes that the decoder read past an error, and has yet to give anything for.
    held: usize,
}

impl<'a> Offsets<'a> {
    fn new(bytes: &'a [u8], encoding: &'static Encoding) -> Self {
        let decoder = encoding.new_decoder_without_bom_handling();
        Self { bytes, decoder, read: 0, decoded: 0, held: 0 }
    }

    /// The end of the bytes of the character before `offset`.
    fn locate(&mut self, offset: usize) -> usize {
        while self.decoded < offset && self.read - self.held < self.bytes.len() {
            // A byte gives at most four, so this cannot pass the offset.
            let length = if self.held > 0 { 0 } else { ((offset - self.decoded) / 4).max(1) };
            self.decode(length);
        }
        self.read - self.held
    }

    fn decode(&mut self, length: usize) {
        let chunk = &self.bytes[self.read..self.bytes.len().min(self.read + length)];
        let (result, read, written) =
            self.decoder.decode_to_utf8_without_replacement(chunk, &mut [0; 1024], false);
        (self.read, self.decoded, self.held) = (self.read + read, self.decoded + written, 0);
        if let DecoderResult::Malformed(_, read_past) = result {
            self.decoded += char::REPLACEMENT_CHARACTER.len_utf8();
            match self.decoder.encoding() {
                // Its decoder cannot start afresh, since it must remember the last shift.
                encoding if encoding == ISO_2022_JP => self.held = read_past.into(),
                encoding => {
                    self.read -= usize::from(read_past);
                    self.decoder = encoding.new_decoder_without_bom_handling();
                }
            }
        }
    }
}

/// One of ISO-2022-JP's escape sequences, which say how the bytes after them are read.
type Shift = [u8; 3];

const ASCII: Shift = *b"\x1B(B";
const SHIFTS: [&Shift; 5] = [&ASCII, b"\x1B(J", b"\x1B(I", b"\x1B$@", b"\x1B$B"];

/// Keeps ISO-2022-JP in the right state on both sides of an edit. Two sequences in a row are an
/// error, so one is written only before a character that needs it.
struct Shifts {
    original: Shift,
    written: Shift,
}

impl Default for Shifts {
    fn default() -> Self {
        Self { original: ASCII, written: ASCII }
    }
}

impl Shifts {
    fn edit(&mut self, kept: &[u8], old: &[u8], new: &[u8], out: &mut Vec<u8>) {
        self.copy(kept, out);
        self.original = last_shift(old).unwrap_or(self.original);
        self.write(new.strip_suffix(&ASCII).unwrap_or(new), ASCII, out);
    }

    fn copy(&mut self, kept: &[u8], out: &mut Vec<u8>) {
        self.write(kept, self.original, out);
        self.original = last_shift(kept).unwrap_or(self.original);
    }

    fn write(&mut self, bytes: &[u8], initial: Shift, out: &mut Vec<u8>) {
        if bytes.is_empty() {
            return;
        }
        if initial != self.written && leading_shift(bytes).is_none() {
            out.extend_from_slice(&initial);
        }
        out.extend_from_slice(bytes);
        self.written = last_shift(bytes).unwrap_or(initial);
    }
}

fn leading_shift(bytes: &[u8]) -> Option<Shift> {
    bytes.first_chunk().filter(|start| SHIFTS.contains(start)).copied()
}

fn last_shift(bytes: &[u8]) -> Option<Shift> {
    memrchr_iter(0x1B, bytes).find_map(|at| leading_shift(&bytes[at..]))
}
