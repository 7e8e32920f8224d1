//! Writing paths in messages and reports.

use std::borrow::Cow;
use std::path::{MAIN_SEPARATOR, Path, PathBuf};

/// Writes a path as linkshift's messages and reports do: with `/` on every system, and without the
/// `\\?\` that `canonicalize` adds on Windows.
///
/// ```
/// let page = std::path::Path::new("site").join("guide/a.html");
/// assert_eq!(linkshift::display_path(&page), "site/guide/a.html");
/// ```
pub fn display_path(path: &Path) -> String {
    without_verbatim_prefix(path).to_string_lossy().replace(MAIN_SEPARATOR, "/")
}

/// The path in the form that a user would type, and that the current directory has.
pub(crate) fn without_verbatim_prefix(path: &Path) -> Cow<'_, Path> {
    let text = path.to_str().filter(|_| cfg!(windows));
    text.and_then(strip_verbatim_prefix).map_or(path.into(), |text| PathBuf::from(text).into())
}

fn strip_verbatim_prefix(path: &str) -> Option<String> {
    let rest = path.strip_prefix(r"\\?\")?;
    match rest.strip_prefix(r"UNC\") {
        Some(share) => Some(format!(r"\\{share}")),
        // A volume that has no letter has no other form.
        None => (rest.get(1..2) == Some(":")).then(|| rest.to_owned()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_windows_has_prefixes_and_backslashes_to_lose() {
        for (path, on_windows) in [
            (r"site\guide/a.html", "site/guide/a.html"),
            (r"\\?\C:\site\a.html", "C:/site/a.html"),
            (r"\\?\UNC\host\share\a.html", "//host/share/a.html"),
            (r"\\?\Volume{1}\a.html", "//?/Volume{1}/a.html"),
        ] {
            let expected = if cfg!(windows) { on_windows } else { path };
            assert_eq!(display_path(Path::new(path)), expected);
        }
    }
}
