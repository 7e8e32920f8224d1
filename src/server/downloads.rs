//! The types of file that a script cannot stand in for.

use url::Url;

use crate::extract::{Purpose, Role};

/// Documents, archives, programs, data and media. An ending that could as well belong to a route
/// (`/v1.2`, `/users/sam.smith`, `/packages/vue.js`, `/edit/README.md`) is not listed.
const EXTENSIONS: &str = "\
    pdf doc docx xls xlsx ppt pptx odt ods odp rtf epub mobi ps eps \
    zip tar gz tgz bz2 xz zst 7z rar jar whl \
    exe msi dmg pkg deb rpm apk appimage iso wasm \
    csv tsv txt ics vcf xml rss ipynb parquet sqlite \
    png jpg jpeg gif webp avif svg ico bmp tif tiff psd \
    mp3 m4a wav ogg flac mp4 m4v webm mov avi mkv \
    woff woff2 ttf otf";

/// Whether the link may be a route, which a script on a catch-all's page handles.
pub(crate) fn expects_page(purpose: Purpose, url: &Url) -> bool {
    (purpose.role() != Role::Resource || purpose == Purpose::Frame)
        && !is_download(url.path().as_bytes())
}

/// Whether a path names a known type of download, so that a catch-all's page is no answer to it.
pub(crate) fn is_download(path: &[u8]) -> bool {
    let Some(dot) = memchr::memrchr(b'.', path) else { return false };
    EXTENSIONS.split(' ').any(|known| known.as_bytes().eq_ignore_ascii_case(&path[dot + 1..]))
}
