//! The precompressed copies that some generators ship beside a file.

#[cfg(feature = "precompressed")]
use std::io::{self, Read, Write};
use std::path::Path;

use crate::error::Error;

/// What becomes of a compressed file when the file that it is named after changes.
#[cfg_attr(not(feature = "precompressed"), expect(dead_code, reason = "no copy can be read"))]
pub(super) enum Update {
    /// It held the old content, and these are its new bytes.
    Repacked(Vec<u8>),
    /// It already holds the new content, since an interrupted run has written it.
    UpToDate,
    /// It holds something else.
    NotACopy,
}

#[derive(Clone, Copy)]
pub(super) enum Compression {
    Gzip,
    Brotli,
    Zstandard,
}

impl Compression {
    /// Returns the compression that a path's extension names, and the path without that extension.
    pub fn of(path: &[u8]) -> Option<(Self, &[u8])> {
        let endings = [(".gz", Self::Gzip), (".br", Self::Brotli), (".zst", Self::Zstandard)];
        endings.into_iter().find_map(|(ending, compression)| {
            Some((compression, path.strip_suffix(ending.as_bytes())?))
        })
    }

    /// A build that cannot update the copy must not leave it stale, since servers prefer it.
    #[cfg(not(feature = "precompressed"))]
    pub fn update(self, path: &Path, _: &[u8], _: &[u8], _: &[u8]) -> Result<Update, Error> {
        self.repack(path, &[]).map(Update::Repacked)
    }

    #[cfg(not(feature = "precompressed"))]
    pub fn repack(self, path: &Path, _: &[u8]) -> Result<Vec<u8>, Error> {
        let job = format!("updating the precompressed copy {}", crate::paths::display_path(path));
        Err(Error::MissingFeature { feature: "precompressed", job })
    }
}

#[cfg(feature = "precompressed")]
impl Compression {
    /// Brings `packed`, the bytes of the file at `path`, from the `old` content to the `new`.
    pub fn update(
        self,
        path: &Path,
        packed: &[u8],
        old: &[u8],
        new: &[u8],
    ) -> Result<Update, Error> {
        match self.unpack(packed, old.len().max(new.len()) + 1) {
            Ok(content) if content == new => Ok(Update::UpToDate),
            Ok(content) if content == old => self.repack(path, new).map(Update::Repacked),
            _ => Ok(Update::NotACopy),
        }
    }

    /// The new bytes of the file at `path`, which is to hold `content`.
    pub fn repack(self, path: &Path, content: &[u8]) -> Result<Vec<u8>, Error> {
        self.pack(content).map_err(|cause| Error::Write { path: path.to_owned(), cause })
    }

    /// Unpacks at most `most` bytes, so that a file that unpacks without end does no harm.
    fn unpack(self, packed: &[u8], most: usize) -> io::Result<Vec<u8>> {
        let reader: Box<dyn Read> = match self {
            Self::Gzip => Box::new(flate2::read::MultiGzDecoder::new(packed)),
            Self::Brotli => Box::new(brotli::Decompressor::new(packed, 1 << 16)),
            Self::Zstandard => Box::new(zstd::Decoder::new(packed)?),
        };
        let mut content = Vec::new();
        reader.take(most as u64).read_to_end(&mut content).map(|_| content)
    }

    /// The same content always gives the same bytes. The levels are the last that are not slow.
    fn pack(self, content: &[u8]) -> io::Result<Vec<u8>> {
        match self {
            Self::Gzip => {
                let mut encoder =
                    flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::best());
                encoder.write_all(content)?;
                encoder.finish()
            }
            Self::Brotli => {
                let mut packed = Vec::new();
                let parameters = brotli::enc::BrotliEncoderParams {
                    quality: 9,
                    size_hint: content.len(),
                    ..Default::default()
                };
                brotli::BrotliCompress(&mut &*content, &mut packed, &parameters).map(|_| packed)
            }
            Self::Zstandard => zstd::bulk::compress(content, 12),
        }
    }
}
