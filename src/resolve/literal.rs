//! References that resolve by joining texts, as most do, and so need no parser.

use url::Url;

use super::directory_of;

/// Further `../` than these are left in the rest of a reference.
pub(crate) const MOST_CLIMBS: usize = 8;

/// The path of the URL that a reference resolves to, if the reference is a path alone, and the
/// parser would do nothing to it but follow the `../` at its start. The result is in `buffer`.
pub(crate) fn literal_path<'r>(
    base: &Url,
    reference: &str,
    buffer: &'r mut String,
) -> Option<&'r str> {
    if reference.is_empty() || !climbs_plainly(base) {
        return None;
    }
    buffer.clear();
    let (climbs, rest) = split_climbs(reference);
    if !reference.starts_with('/') {
        buffer.push_str(directory_above(base, climbs));
    }
    buffer.push_str(&reference[reference.len() - rest.len()..]);
    // This has no branch, so that it is vectorised.
    let is_literal = |(&before, &byte): (&u8, &u8)| {
        let is_kept = byte.is_ascii_alphanumeric()
            | matches!(byte, b'$' | b'('..=b'/' | b'=' | b'@' | b'_' | b'~');
        is_kept & !((before == b'/') & ((byte == b'/') | (byte == b'.')))
    };
    let pairs = buffer.as_bytes().iter().zip(&buffer.as_bytes()[1..]);
    pairs.fold(true, |all, pair| all & is_literal(pair)).then_some(buffer)
}

/// Whether each `../` takes one directory off this base. The URL parser may take one such as `c:`
/// for a drive, which it does not leave.
pub(crate) fn climbs_plainly(base: &Url) -> bool {
    let path = base.path().as_bytes();
    let ends_drive = |at: usize| matches!(path.get(at + 1), None | Some(b'/'));
    base.is_special() && !memchr::memchr2_iter(b':', b'|', path).any(ends_drive)
}

/// How many `../` a reference begins with, and what follows them.
#[inline(always)]
pub(crate) fn split_climbs(text: &str) -> (usize, &[u8]) {
    let (mut climbs, mut rest) = (0, text.as_bytes());
    while let Some(after) = rest.strip_prefix(b"../").filter(|_| climbs < MOST_CLIMBS) {
        (climbs, rest) = (climbs + 1, after);
    }
    (climbs, rest)
}

/// The directory that so many `../` reach.
fn directory_above(url: &Url, climbs: usize) -> &str {
    (0..climbs).fold(directory_of(url.path()), |directory, _| parent_directory(directory))
}

/// The root is above itself.
pub(crate) fn parent_directory(directory: &str) -> &str {
    if directory.len() > 1 { directory_of(&directory[..directory.len() - 1]) } else { directory }
}

#[cfg(test)]
mod tests {
    use url::Position;

    use super::*;

    #[test]
    fn a_literal_path_is_what_the_parser_gives() {
        let mut random = fastrand::Rng::with_seed(4);
        let mut literal = 0;
        for _ in 0..20_000 {
            let mut text = |most| {
                let parts = ["../", "../", "a/", "/", ".", "..", "b", "c:", "c|", "%2e", "?q"];
                let part = |_| match parts.get(random.usize(..parts.len() + 2)) {
                    Some(part) => part.to_string(),
                    None => random.char('\0'..'\u{a2}').into(),
                };
                (0..most).map(part).collect::<String>()
            };
            for top in ["https://h/", "https://h/x/y/", "file:///", "other://h/"] {
                let Ok(base) = Url::parse(&format!("{top}{}", text(top.len() % 3))) else {
                    continue;
                };
                for reference in (0..4).map(&mut text) {
                    let mut buffer = String::new();
                    let Some(path) = literal_path(&base, &reference, &mut buffer) else { continue };
                    let expected = [&base[..Position::BeforePath], path].concat();
                    let parsed = base.join(&reference).unwrap();
                    assert_eq!(parsed.as_str(), expected, "{reference:?} against {base}");
                    literal += 1;
                }
            }
        }
        assert!(literal > 20_000, "{literal}");
    }
}
