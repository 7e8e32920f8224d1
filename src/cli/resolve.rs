//! `linkshift resolve`.

use std::io::Write;

use anyhow::{Context, Result};
use clap::{Args, ValueEnum, ValueHint};

use super::output::{Status, inform, print};

pub const EXAMPLES: &str = "\
Example:
  linkshift resolve http://example.org:8080/course/week3.html ../logo.png '#refs'";

#[derive(Args)]
pub struct ResolveArgs {
    /// The URL of the page that holds the references
    #[arg(value_hint = ValueHint::Url)]
    pub base: String,
    /// The references, as they would stand in an href
    #[arg(required = true, value_name = "REFERENCE")]
    pub references: Vec<String>,
    /// The form of the result
    #[arg(long, default_value = "text")]
    pub format: ResolveFormat,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum ResolveFormat {
    /// One URL a line
    Text,
    /// An array, with every piece of each URL
    Json,
}

pub fn run(args: &ResolveArgs) -> Result<Status> {
    let resolved = linkshift::resolve(&args.base, &args.references).context("the base")?;
    print(|out| match args.format {
        // A reference that does not parse leaves an empty line, so that the others keep their places.
        ResolveFormat::Text => {
            resolved.iter().try_for_each(|link| writeln!(out, "{}", link.url().unwrap_or_default()))
        }
        ResolveFormat::Json => {
            serde_json::to_writer_pretty(&mut *out, &resolved)?;
            writeln!(out)
        }
    })?;
    let mut status = Status::Passed;
    for link in &resolved {
        if let Err(cause) = link.url() {
            inform(format_args!("{}: not a URL: {cause}", link.link()));
            status = Status::Failed;
        }
    }
    Ok(status)
}
