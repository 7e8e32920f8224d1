//! The precompressed copies that some generators ship beside a file.

use std::io::{self, Read, Write};

#[derive(Clone, Copy)]
pub(super) enum Compression {
    Gzip,
    Brotli,
    Zstandard,
}

impl Compression {
    /// The compression that a tree path's ending names, and the path of the file it would be of.
    pub fn of(path: &[u8]) -> Option<(Self, &[u8])> {
        let endings = [(".gz", Self::Gzip), (".br", Self::Brotli), (".zst", Self::Zstandard)];
        endings.into_iter().find_map(|(ending, compression)| {
            Some((compression, path.strip_suffix(ending.as_bytes())?))
        })
    }

    /// The first `most` bytes of the content, so that a file that unpacks without end does no harm.
    pub fn unpack(self, packed: &[u8], most: usize) -> io::Result<Vec<u8>> {
        let reader: Box<dyn Read> = match self {
            Self::Gzip => Box::new(flate2::read::MultiGzDecoder::new(packed)),
            Self::Brotli => Box::new(brotli::Decompressor::new(packed, 1 << 16)),
            Self::Zstandard => Box::new(zstd::Decoder::new(packed)?),
        };
        let mut content = Vec::new();
        reader.take(most as u64).read_to_end(&mut content).map(|_| content)
    }

    /// The same content always gives the same bytes. The levels are the last that are not slow.
    pub fn pack(self, content: &[u8]) -> io::Result<Vec<u8>> {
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
