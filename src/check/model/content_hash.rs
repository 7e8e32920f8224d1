//! Telling the content hash in an asset's URL from a name that a person chose.
//!
//! A name that is taken for a hash lets a baseline hide a new broken link, while a hash that is
//! missed only fails a check. So a doubtful case is a name.

use crate::resolve::{directory_of, split_path_end};

/// What bundlers write. Nearly every odd name of such a file is a hash.
const CODE: [&str; 6] = ["js", "mjs", "cjs", "css", "map", "wasm"];
/// What bundlers copy. Cameras and people give such files odd names too.
const MEDIA: [&str; 13] = [
    "png", "jpg", "jpeg", "gif", "svg", "webp", "avif", "ico", "woff", "woff2", "ttf", "otf", "eot",
];
/// Query parameters that only make a browser fetch an asset again.
const CACHE_BUSTERS: [&str; 9] = ["v", "ver", "version", "rev", "hash", "digest", "ts", "_", "cb"];
/// Stands for a hash, so that a name with one does not equal the name without.
const PLACEHOLDER: &str = "\0";

#[derive(Clone, Copy, Eq, PartialEq)]
enum Asset {
    Code,
    Media,
}

/// Removes what changes with an asset's content: a hash in its name, and a cache-busting query.
pub(super) fn without_content_hash(link: &str) -> String {
    let (path, tail) = split_path_end(link);
    let (directory, name) = path.split_at(directory_of(path).len());
    let Some((stem, extension)) = name.rsplit_once('.') else { return link.to_owned() };
    let asset = match &*extension.to_ascii_lowercase() {
        extension if CODE.contains(&extension) => Asset::Code,
        extension if MEDIA.contains(&extension) => Asset::Media,
        _ => return link.to_owned(),
    };
    let parts: Vec<_> = stem.split('.').map(|part| replace_hashes(part, asset)).collect();
    let mut new_stem = parts.join(".");
    // An image whose whole name is a hash cannot be told from any other upload.
    if asset == Asset::Media && !new_stem.contains(char::is_alphanumeric) {
        stem.clone_into(&mut new_stem);
    }
    let (query, fragment) = tail.split_at(tail.find('#').unwrap_or(tail.len()));
    let parameters = query.trim_start_matches('?').split('&');
    let kept: Vec<_> = parameters.filter(|it| !is_cache_buster(it, asset)).collect();
    format!("{directory}{new_stem}.{extension}?{}{fragment}", kept.join("&"))
}

fn is_cache_buster(parameter: &str, asset: Asset) -> bool {
    let is_stamp = |text: &str| text.len() >= 6 && text.bytes().all(|it| it.is_ascii_hexdigit());
    match parameter.split_once('=') {
        Some((key, value)) => {
            CACHE_BUSTERS.contains(&key) || asset == Asset::Code && is_stamp(value)
        }
        None => is_stamp(parameter),
    }
}

/// `part` is what stands between two dots of a file's name.
fn replace_hashes(part: &str, asset: Asset) -> String {
    const BASE64_LENGTH: usize = 8;
    if let Some(at) = part.len().checked_sub(BASE64_LENGTH)
        && let Some((name, end)) = part.split_at_checked(at)
        && (name.is_empty() || name.ends_with(['-', '_']))
        && is_base64_hash(end, asset)
    {
        return [name, PLACEHOLDER].concat();
    }
    let replace = |piece: &str| {
        let word = piece.trim_end_matches(['-', '_']);
        if is_hex_hash(word, asset) { piece.replace(word, PLACEHOLDER) } else { piece.to_owned() }
    };
    part.split_inclusive(['-', '_']).map(replace).collect()
}

fn is_hex_hash(word: &str, asset: Asset) -> bool {
    if !word.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f')) {
        return false;
    }
    match (asset, count_words(word)) {
        (Asset::Code, 1) => word.len() >= 8 && !starts_with_year(word),
        (Asset::Code, _) => word.len() >= 6,
        // Six digits are as likely to be a colour, and `face2024` is two words.
        (Asset::Media, words) => word.len() >= 8 && words >= 3,
    }
}

/// Rollup and esbuild use base 64 or 32, which changes case far more often than words do.
fn is_base64_hash(text: &str, asset: Asset) -> bool {
    if starts_with_year(text)
        || !text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte))
    {
        return false;
    }
    let has_upper = text.contains(|c: char| c.is_ascii_uppercase());
    let has_lower = text.contains(|c: char| c.is_ascii_lowercase());
    match asset {
        Asset::Code if has_upper && has_lower => count_words(text) >= 3,
        Asset::Code => has_upper && !text.contains(['-', '_']),
        Asset::Media => has_upper && has_lower && count_words(text) >= 4,
    }
}

/// Counts the words and numbers in a name. `DarkMode` has two, and `BkD3x_9a` has six.
fn count_words(text: &str) -> usize {
    let starts_word = |before: u8, byte: u8| match byte {
        b'0'..=b'9' => !before.is_ascii_digit(),
        b'a'..=b'z' => !before.is_ascii_alphabetic(),
        b'A'..=b'Z' => !before.is_ascii_uppercase(),
        _ => false,
    };
    let before = [b'-'].into_iter().chain(text.bytes());
    before.zip(text.bytes()).filter(|&(before, byte)| starts_word(before, byte)).count()
}

fn starts_with_year(text: &str) -> bool {
    matches!(
        text.as_bytes(),
        [b'1', b'9', b'0'..=b'9', b'0'..=b'9', ..] | [b'2', b'0', b'0'..=b'9', b'0'..=b'9', ..]
    )
}

#[cfg(test)]
mod tests {
    use super::without_content_hash;

    #[test]
    fn content_hashes_and_cache_busters_are_ignored() {
        for (a, b) in [
            ("/a/main.3f9a1c2e.min.css", "/a/main.00b1e7d4.min.css"),
            ("main.3f9a1c2e.js", "main.48213907.js"),
            ("index-BkD3x_9a.js", "index-Cq-LmnPz.js"),
            ("_nuxt/BkD3x_9a.js", "_nuxt/DxKqLmnP.js"),
            ("chunk-5FZXKQ2A.js", "chunk-NMOTQHXB.js"),
            ("style.DxKqLmnP.css", "style.C0a8-f_Z.css"),
            ("logo.3f9a1c2e.svg", "logo.00b1e7d4.svg"),
            ("hero-BkD3x_9a.webp", "hero-DxKqLmnP.webp"),
            ("app_0123456789abcdef0123.js?v=1", "app_fedcba9876543210fedc.js?v=2"),
            ("app.css?id=3f9a1c2e", "app.css?id=00b1e7d4"),
            ("logo.png?1699999999", "logo.png"),
        ] {
            assert_eq!(without_content_hash(a), without_content_hash(b), "{a}");
        }
    }

    #[test]
    fn names_and_other_queries_count() {
        for (a, b) in [
            ("logo-vertical.png", "logo-original.png"),
            ("post-3f9a1c2e.html", "post-00b1e7d4.html"),
            ("IMG_0001.jpg", "DSC_9999.jpg"),
            ("IMG_0001.JPG", "IMG_0002.JPG"),
            ("trip-DSC01234.jpg", "trip-DSC01235.jpg"),
            ("IMG_20240101.jpg", "IMG_20250303.jpg"),
            ("photo-48213907.jpg", "photo-48213908.jpg"),
            ("icon-1024x768.png", "icon-1280x720.png"),
            ("icon-DarkMode.svg", "icon-LiteMode.svg"),
            ("bg-ff00aa.png", "bg-00ff00.png"),
            ("3f9a1c2e00b1e7d4.png", "00b1e7d43f9a1c2e.png"),
            ("chapter1.pdf", "chapter2.pdf"),
            ("chapter1.js", "chapter2.js"),
            ("demo-Chapter1.css", "demo-Chapter2.css"),
            ("app.3f9a1c2e.js", "app.js"),
            ("tool-3f9a1c2e.zip", "tool-00b1e7d4.zip"),
            ("report-2024Q1v2.pdf", "report-2025Q3v1.pdf"),
            ("a/x.3f9a1c2e.js", "b/x.3f9a1c2e.js"),
            ("icons.3f9a1c2e.svg#a", "icons.3f9a1c2e.svg#b"),
            ("dl.php?file=a.zip", "dl.php?file=b.zip"),
            ("watch.php?v=1", "watch.php?v=2"),
            ("chart.png?id=1&v=1", "chart.png?id=2&v=1"),
        ] {
            assert_ne!(without_content_hash(a), without_content_hash(b), "{a}");
        }
    }
}
