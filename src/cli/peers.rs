//! What to tell someone who gives a flag of another link checker.

use clap::error::{ContextKind, ContextValue, ErrorKind};

/// Flags of lychee, hyperlink, htmltest and html-proofer, and what stands in their place.
const FLAGS: &[(&[&str], &str)] = &[
    (
        &["--offline", "--disable-external", "--skip-external"],
        "is not needed: linkshift contacts no other site unless you give --external",
    ),
    (&["--check-extern", "--check-external"], "is called --external here"),
    (
        &["--include-fragments", "--check-anchors", "--check-internal-hash"],
        "is not needed: anchors are always checked, and --external-anchors checks those on other sites",
    ),
    (&["--check-external-hash"], "is called --external-anchors here"),
    (
        &["--root-dir", "--base"],
        "is not needed: the folder that you name is the top of the site, and --base-url says where it is served",
    ),
    (
        &["--remap", "--swap-urls", "--url-swap"],
        "is replaced by --base-url, which says where the site is served, and --alias for its other URLs",
    ),
    (
        &["--index-files", "--fallback-extensions", "--assume-extension", "--directory-index-file"],
        "is replaced by --server, which names your host, as in --server github-pages",
    ),
    (
        &["--exclude-path", "--ignore-files", "--file-ignore"],
        "is called --exclude here, and takes a glob",
    ),
    (
        &["--ignore-urls", "--url-ignore", "--ignore-url"],
        "is called --ignore here, and takes a glob",
    ),
    (
        &["--exclude-all-private", "--exclude-private", "--exclude-loopback"],
        "is not needed: private hosts are contacted only with --allow-private-hosts",
    ),
    (
        &["--accept", "--only-4xx", "--ignore-status-codes"],
        "is not needed: only 404 and 410 are errors, and other statuses are warnings",
    ),
    (&["--allow-hash-href", "--allow-missing-href"], "is not needed: such links always pass"),
    (&["--no-progress"], "is not needed: the progress bar shows only on a terminal"),
    (&["--github-actions"], "is called --format github here"),
    (&["--dump"], "is replaced by the command `linkshift list`"),
    (&["--output"], "is not needed: redirect standard output to the file"),
    (&["--threads"], "is called --jobs here"),
    (&["--timeout"], "is called --external-timeout here"),
    (&["--max-retries"], "is called --external-retries here"),
    (&["--max-concurrency", "--host-concurrency"], "is replaced by --external-per-host"),
    (&["--user-agent"], "is called --external-user-agent here"),
    (&["--cache"], "is not needed: --external keeps a cache, and --external-cache says where"),
];

/// A sentence in place of clap's error, if that is about such a flag.
pub fn advice(error: &clap::Error) -> Option<String> {
    let Some(ContextValue::String(flag)) = error.get(ContextKind::InvalidArg) else { return None };
    if error.kind() != ErrorKind::UnknownArgument {
        return None;
    }
    let (_, advice) = FLAGS.iter().find(|(flags, _)| flags.contains(&flag.as_str()))?;
    Some(format!("{flag} {advice}"))
}
