//! The `CNAME` file, in which GitHub Pages keeps a site's custom domain.

use std::fs::File;
use std::io::Read;

use super::paths::published_url;
use crate::resolve::Address;
use crate::tree::{Tree, read_whole};

/// The site has a `CNAME` file, but it names no domain.
pub(super) struct NoDomain;

/// The root of the domain that the site's `CNAME` file names, if it has that file.
pub(super) fn read(tree: &Tree) -> Option<Result<Address, NoDomain>> {
    const MOST_BYTES: u64 = 4096;
    let path = tree.os_path(tree.file(b"CNAME")?);
    let bytes = read_whole(File::open(&path).map(|file| file.take(MOST_BYTES)), &path);
    Some(bytes.ok().and_then(|bytes| parse(&bytes)).ok_or(NoDomain))
}

fn parse(bytes: &[u8]) -> Option<Address> {
    let (text, ..) = encoding_rs::UTF_8.decode(bytes);
    let line = text.lines().map(str::trim).find(|line| !line.is_empty())?;
    let name = line.split_once("://").map_or(line, |(_, name)| name).trim_end_matches(['/', '.']);
    let url = published_url(&format!("https://{name}/"))?;
    let is_bare_domain = url.domain()?.contains('.') && url.path() == "/";
    url.as_str().parse().ok().filter(|_| is_bare_domain)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_domain_is_read_however_the_file_was_saved() {
        let utf_16: Vec<_> =
            "\u{feff}a.example\r\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
        for bytes in [
            &b"a.example"[..],
            b"\xef\xbb\xbfA.Example\r\n",
            b"\n a.example.\nwww.a.example\n",
            b"http://a.example/",
            &utf_16,
        ] {
            assert_eq!(parse(bytes).unwrap().to_string(), "https://a.example/");
        }
        for bytes in [&b""[..], b"site", b"your domain here.", b"a.example/docs", b"# a.example"] {
            assert_eq!(parse(bytes), None);
        }
    }
}
