//! Folders that each hold one version of a site. Their metadata mostly names the newest one.

use std::path::Path;

use bstr::ByteSlice;

use crate::resolve::Address;
use crate::site::versions::is_version;

/// Whether two paths in a site are the same but for a version, as `1.0/a.html` and `2.0/a.html` are.
pub(super) fn differ_in_version(a: &[u8], b: &[u8]) -> bool {
    let (a, b) = (a.to_str_lossy(), b.to_str_lossy());
    let is_alike = |(a, b): (&str, &str)| a == b || is_version(a) && is_version(b);
    a.split('/').count() == b.split('/').count() && a.split('/').zip(b.split('/')).all(is_alike)
}

/// The base URL of the directory `root`, if it is named for another version than `stated` is.
pub(super) fn own_address(root: &Path, stated: &Address) -> Option<Address> {
    let root = std::path::absolute(root).ok()?;
    let mut segments: Vec<_> = stated.prefix().split_terminator('/').collect();
    let mut pairs = segments.iter_mut().rev().zip(root.iter().rev());
    let (segment, folder) = pairs.find(|(segment, folder)| *folder != **segment)?;
    let folder = folder.to_str()?;
    if !is_version(segment) || !is_version(folder) {
        return None;
    }
    *segment = folder;
    Some(stated.with_prefix(&(segments.join("/") + "/")))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_version_folder_takes_the_place_of_the_stated_version() {
        for (root, stated, own) in [
            ("out/1.0", "/en/latest/", Some("/en/1.0/")),
            ("out/v2/api/", "/docs/3/api/", Some("/docs/v2/api/")),
            ("dev", "/stable/", Some("/dev/")),
            ("out/latest", "/latest/", None),
            ("out/site", "/latest/", None),
            ("builds/4711", "/latest/", None),
            ("out/1.0", "/docs/", None),
            ("out/1.0", "/", None),
        ] {
            let found = own_address(Path::new(root), &stated.parse().unwrap());
            assert_eq!(found.map(|it| it.to_string()).as_deref(), own, "{root} {stated}");
        }
    }
}
