//! The folders that each hold one version of a site, as documentation has them.

const NAMED_VERSIONS: [&str; 8] =
    ["latest", "stable", "current", "dev", "devel", "nightly", "beta", "next"];

/// Whether a folder is named like `latest`, `v2`, `3`, `1.0` or `2.x`.
pub(super) fn is_version(name: &str) -> bool {
    let number = name.strip_prefix(['v', 'V']).unwrap_or(name);
    let rest = number.trim_start_matches(|it: char| it.is_ascii_digit());
    // A long number alone is more likely a year, or the number of a build.
    let is_number = match number.len() - rest.len() {
        0 => false,
        digits => rest.starts_with('.') || rest.is_empty() && digits <= 2,
    };
    is_number || NAMED_VERSIONS.contains(&name)
}

/// The name of the outermost folder above a file that is named like a version.
pub(crate) fn version_folder(path: &str) -> Option<&str> {
    // This runs for every finding, and paths are too short for a search by `str` to pay.
    let mut start = 0;
    let ends = path.bytes().enumerate().filter(|&(_, byte)| byte == b'/');
    let mut folders = ends.map(|(end, _)| &path[std::mem::replace(&mut start, end + 1)..end]);
    // Within a site, a number alone is more often a month or a page of a list.
    let is_number = |name: &str| name.bytes().all(|byte| byte.is_ascii_digit());
    folders.find(|name| is_version(name) && !is_number(name))
}

#[cfg(test)]
mod tests {
    use super::version_folder;

    #[test]
    fn versions_are_told_from_years_pages_and_files() {
        for name in ["v2", "1.0", "v0.16.0", "3.x", "2.0.0-rc1", "latest"] {
            assert_eq!(version_folder(&format!("en/{name}/1.1/a.html")), Some(name));
        }
        for path in ["2015/a.html", "page/2/a.html", "v/a.html", "3d/a.html", "a/1.0.html"] {
            assert_eq!(version_folder(path), None, "{path}");
        }
    }
}
