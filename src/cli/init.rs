//! `linkshift init`.

use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use clap::{Args, ValueHint};
use linkshift::{
    AddressSource, CheckOptions, Profile, ServerSource, SiteOptions, Summary, display_path,
    printable,
};

use super::config::DEFAULT_NAME;
use super::options::choice;
use super::output::{Status, print};
use super::progress::Bar;

pub const EXAMPLES: &str = "\
Example:
  linkshift init site/
  linkshift check";

#[derive(Args)]
pub struct InitArgs {
    /// The directory that holds the built site
    #[arg(value_hint = ValueHint::DirPath)]
    pub dir: PathBuf,
    /// Where the site is served: a URL, or a path alone [default: inferred from the site]
    #[arg(long, value_name = "URL", value_hint = ValueHint::Url)]
    pub base_url: Option<String>,
    /// The host that serves it [default: inferred from the site]
    #[arg(long, value_name = "NAME", value_parser = choice::server())]
    pub server: Option<Profile>,
}

/// Writes the file that `--config` names, or else `linkshift.toml`.
pub fn run(args: &InitArgs, named_file: Option<&Path>) -> Result<Status> {
    let path = named_file.unwrap_or(Path::new(DEFAULT_NAME));
    let exists = || {
        format!(
            "{} already exists, and was not changed; edit it, or remove it first",
            display_path(path)
        )
    };
    if path.symlink_metadata().is_ok() {
        bail!(exists());
    }
    let site = SiteOptions {
        base_url: args.base_url.as_deref().map(str::parse).transpose().context("--base-url")?,
        server: args.server.clone().unwrap_or_default(),
        progress: Bar::on_terminal(),
        ..SiteOptions::default()
    };
    // Hints come only from a whole check.
    let report = linkshift::check(&args.dir, &CheckOptions { site, ..CheckOptions::default() })?;
    let text = [
        dir_entry(&args.dir, path)?,
        base_url_entry(&report.summary),
        server_entry(&report.summary),
    ]
    .join("\n");

    let cannot_write = || format!("{}: cannot write", display_path(path));
    match std::fs::File::create_new(path) {
        Err(cause) if cause.kind() == ErrorKind::AlreadyExists => bail!(exists()),
        file => {
            file.and_then(|mut file| file.write_all(text.as_bytes())).with_context(cannot_write)?
        }
    }
    print(|out| {
        writeln!(out, "Wrote {}:\n", display_path(path))?;
        text.lines().try_for_each(|line| writeln!(out, "{}", printable(line)))?;
        report.hints.iter().try_for_each(|hint| writeln!(out, "\nhint: {}", printable(hint)))?;
        report.notes.iter().try_for_each(|note| writeln!(out, "\nnote: {}", printable(note)))?;
        let option =
            named_file.map(|path| format!(" --config {}", display_path(path))).unwrap_or_default();
        writeln!(out, "\nCorrect what is wrong there, and then run `linkshift check{option}`.")
    })?;
    Ok(Status::Passed)
}

/// Paths in a configuration file start from the file's own directory.
fn dir_entry(dir: &Path, config_file: &Path) -> Result<String> {
    let mut dir = dir.to_owned();
    if let Some(home) = config_file.parent().filter(|home| !home.as_os_str().is_empty()) {
        let real = |path: &Path| {
            path.canonicalize().with_context(|| format!("{}: cannot read", display_path(path)))
        };
        dir = pathdiff::diff_paths(real(&dir)?, real(home)?).unwrap_or(dir);
    }
    let text = display_path(&dir);
    ensure!(dir.to_str().is_some(), "{text}: a TOML file can only hold a path in UTF-8");
    let text = if text.is_empty() { ".".into() } else { text };
    Ok(format!(
        "# The built site, which `linkshift check` reads if it is given no directory.\ndir = {}\n",
        quoted(&text)
    ))
}

fn base_url_entry(summary: &Summary) -> String {
    let about = "# Where the site is served.";
    let setting = format!("base-url = {}", quoted(&summary.base_url));
    match (summary.base_url_source, summary.base_url_source.evidence()) {
        (AddressSource::Disk, _) => "# Pages that are opened from disk have no base-url.\n".into(),
        (AddressSource::Given, _) => format!("{about}\n{setting}\n"),
        (_, Some(evidence)) if summary.base_url.starts_with('/') => format!(
            "{about} The path is inferred from {evidence}.\n\
             # Put https:// and the domain in front, so that absolute links to the site are checked too.\n{setting}\n"
        ),
        (_, Some(evidence)) => format!("{about} Inferred from {evidence}.\n{setting}\n"),
        (_, None) => format!(
            "{about} Set it, so that absolute links to the site are checked too.\n# base-url = {}\n",
            quoted(summary.likely_base_url.as_deref().unwrap_or("https://example.org/"))
        ),
    }
}

fn server_entry(summary: &Summary) -> String {
    let about = "# The host, which decides how URLs map to files.";
    let setting = format!("server = {}", quoted(&summary.server));
    match summary.server_source.evidence() {
        Some(evidence) => format!("{about} Inferred from {evidence}.\n{setting}\n"),
        None if summary.server_source == ServerSource::Given => format!("{about}\n{setting}\n"),
        None => format!("{about} `linkshift check --help` lists the names.\n# {setting}\n"),
    }
}

/// A JSON string is a TOML string too.
fn quoted(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}
