//! Which values of a lazy-loading attribute are links.
//!
//! Other scripts use the same names for other things, as in `data-src="holder.js/100x100"`. So a
//! value is a link only if it looks like a file.

const EXTENSIONS: &str = "apng avif bmp gif ico jpeg jpg jxl png svg webp \
    m4a m4v mov mp3 mp4 oga ogg ogv wav webm vtt css htm html js json mjs pdf";

/// Whether a value is one URL whose path ends in the extension of something that pages load.
pub(super) fn looks_like_file(value: &str) -> bool {
    let path = value.split(['?', '#']).next().unwrap_or(value);
    let Some((stem, extension)) = path.rsplit_once('.') else { return false };
    // These mark a placeholder, a list of files or a piece of code.
    let is_one_url = !path.contains(['{', '}', '<', '>', '$', '"', '|', '*', '\n'])
        && !stem.split([',', ' ', ';']).rev().skip(1).any(looks_like_name);
    is_one_url && !stem.is_empty() && !stem.ends_with(['/', '\\', ':']) && is_extension(extension)
}

fn looks_like_name(word: &str) -> bool {
    word.rsplit_once('.').is_some_and(|(_, extension)| is_extension(extension))
}

fn is_extension(text: &str) -> bool {
    EXTENSIONS.split(' ').any(|known| known.eq_ignore_ascii_case(text))
}
