//! The paths that Windows does not take as they are written. Elsewhere these functions do nothing.
//!
//! Windows drops a name's final dots and spaces, reads `a:b` as a stream of `a`, opens a device for
//! `aux.html`, and may refuse a path of 260 characters. A *verbatim* path, which starts with `\\?\`,
//! turns most of that off. Node and WSL use such paths, so a built site can hold these names.

use std::borrow::Cow;
use std::path::{self, Component, Path, PathBuf, Prefix};

use bstr::ByteSlice;

/// Whether this is Windows, and an ordinary path cannot name the file at a tree path.
pub(crate) fn is_reserved(path: &[u8]) -> bool {
    cfg!(windows) && path.split_str("/").any(is_reserved_name)
}

fn is_reserved_name(name: &[u8]) -> bool {
    let is_forbidden = |byte: &u8| *byte < b' ' || br#"<>:"\|?*"#.contains(byte);
    let is_trimmed = matches!(name, [.., b'.' | b' ']) && !matches!(name, b"." | b"..");
    is_trimmed || name.iter().any(is_forbidden) || is_device_name(name)
}

/// Before Windows 11, a device's name means the device with any extension too.
fn is_device_name(name: &[u8]) -> bool {
    const DEVICES: [&str; 6] = ["CON", "PRN", "AUX", "NUL", "CONIN$", "CONOUT$"];
    const PORTS: [&str; 2] = ["COM", "LPT"];
    let stem = name.split_str(".").next().unwrap_or(name).trim_ascii_end();
    let is_among = |names: &[&str], text: &[u8]| {
        names.iter().any(|name| text.eq_ignore_ascii_case(name.as_bytes()))
    };
    let is_port = |(port, number): (&[u8], &[u8])| {
        is_among(&PORTS, port)
            && (matches!(number, [b'0'..=b'9']) || matches!(number.to_str(), Ok("¹" | "²" | "³")))
    };
    is_among(&DEVICES, stem) || stem.split_at_checked(3).is_some_and(is_port)
}

/// The path that opens the file at a tree path below `root`, whatever its name.
pub(crate) fn join(root: &Path, path: &[u8]) -> PathBuf {
    let relative = path.to_path_lossy();
    if !is_reserved(path) {
        return root.join(relative);
    }
    // `Path::join` would take the `c:` of `c:a.html` for a drive, and drop the root.
    let mut whole = verbatim(root).join("");
    whole.as_mut_os_string().push(relative.to_string_lossy().replace('/', r"\"));
    whole
}

/// A path to the same file that has no limit on its length.
///
/// The standard library does this by itself, but tempfile hands paths to Windows as they are.
pub(crate) fn verbatim(path: &Path) -> Cow<'_, Path> {
    let converted = |path: PathBuf| match prefix(&path)? {
        Prefix::Disk(_) => Some(format!(r"\\?\{}", path.to_str()?)),
        Prefix::UNC(..) => Some(format!(r"\\?\UNC\{}", path.to_str()?.strip_prefix(r"\\")?)),
        _ => None,
    };
    normalised(path).and_then(converted).map_or(path.into(), |text| PathBuf::from(text).into())
}

/// Whether this version of Windows opens a device for the path.
pub(crate) fn is_device(path: &Path) -> bool {
    normalised(path).is_some_and(|path| matches!(prefix(&path), Some(Prefix::DeviceNS(_))))
}

/// The absolute path as Windows reads it, if this is Windows.
fn normalised(path: &Path) -> Option<PathBuf> {
    if cfg!(windows) { path::absolute(path).ok() } else { None }
}

fn prefix(path: &Path) -> Option<Prefix<'_>> {
    let Component::Prefix(prefix) = path.components().next()? else { return None };
    Some(prefix.kind())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn devices_forbidden_characters_and_trimmed_endings_are_reserved() {
        let devices = ["CON", "aux.html", "Nul.tar.gz", "prn .css", "com1", "LPT².js", "conin$"];
        let others =
            ["a:b", "a?", "a*", "<a", "a>", "a|b", "\"", r"a\b", "a\n", "a.", ".. ", "..."];
        for name in devices.iter().chain(&others) {
            assert!(is_reserved_name(name.as_bytes()), "{name}");
        }
        for name in ["", ".", "..", ".aux", "console.html", "a.con", "com", "com10", " a", "é#%"] {
            assert!(!is_reserved_name(name.as_bytes()), "{name}");
        }
    }

    #[test]
    fn a_joined_path_stays_below_its_root() {
        let root = Path::new(".").canonicalize().unwrap();
        for path in ["c:a.html", "a/c:/b.html", r"\a.html", "a/nul"] {
            assert!(join(&root, path.as_bytes()).starts_with(&root), "{path}");
        }
    }

    /// Wine has no limit on length, so there only the prefix shows that a long path would work.
    #[cfg(windows)]
    #[test]
    fn a_verbatim_path_names_the_file_that_the_ordinary_one_does() {
        for (path, expected) in [
            (r"C:\site/old/../a.json.", r"\\?\C:\site\a.json"),
            ("//host/share/a.json", r"\\?\UNC\host\share\a.json"),
            (r"\\?\C:\site\a.", r"\\?\C:\site\a."),
        ] {
            assert_eq!(verbatim(Path::new(path)).to_str(), Some(expected));
        }
    }
}
