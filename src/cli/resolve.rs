//! `linkshift resolve`.

use std::io::Write;

use anyhow::{Context, Result};

use super::args::{ResolveArgs, ResolveFormat};
use super::output::{Status, complain, print};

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
            complain(format_args!("{}: not a URL: {cause}", link.link()));
            status = Status::Failed;
        }
    }
    Ok(status)
}
