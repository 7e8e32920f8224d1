//! `linkshift rewrite`.

use std::io::{self, Write};

use anyhow::{Context, Result, bail, ensure};
use linkshift::{Error, Output, RewriteOptions, RewriteSummary, SiteOptions};

use super::args::{OutputArgs, RewriteArgs};
use super::config::Config;
use super::input;
use super::output::{Status, print, stdout, unless_closed};
use super::progress::Bar;

pub fn run(args: RewriteArgs, mut config: Config) -> Result<Status> {
    let options = RewriteOptions {
        style: args.style.or(config.style),
        fragments: args.fragments || config.fragments,
        keep: config.keep.and(args.keep),
        keep_metadata: args.keep_metadata || config.keep_metadata,
        replace_in_scripts: args.replace_in_scripts || config.replace_in_scripts,
        ..RewriteOptions::default()
    };
    let has_output_flag = args.output.out.is_some() || args.output.in_place || args.output.diff;
    if !input::is_directory(&args.input) {
        let bytes = input::read(&args.input)?;
        ensure!(
            !has_output_flag,
            "a single file is written to standard output; --out, --in-place and --diff take a directory"
        );
        ensure!(
            args.move_to_server.is_none(),
            "--move-to-server needs to see the files; name a directory"
        );
        let url = input::document_url("--base-url", args.site.base_url.as_deref())?;
        let move_to = input::document_url("--move-to", args.move_to.as_deref())?;
        let (content, summary) = linkshift::rewrite_document(
            &args.input,
            &bytes,
            url.as_ref(),
            move_to.as_ref(),
            &options,
        )?;
        print(|out| out.write_all(&content))?;
        return Ok(conclude(&summary));
    }

    let (site, move_to_server) = config.site(args.site, args.move_to_server)?;
    let move_to = match args.move_to {
        Some(url) => Some(url.parse().context("--move-to")?),
        None if config.move_to.0.len() > 1 => {
            bail!("the configuration has several move-to addresses; choose one with --move-to")
        }
        None => config.move_to.0.pop(),
    };
    let rewrite = |output: Output<'_>| {
        let site = SiteOptions { progress: Bar::on_terminal(), ..site };
        linkshift::rewrite(
            &args.input,
            &RewriteOptions { site, move_to, move_to_server, ..options },
            output,
        )
    };
    let configured = OutputArgs { out: config.out, in_place: config.in_place, diff: config.diff };
    let summary = match if has_output_flag { args.output } else { configured } {
        OutputArgs { out: Some(out), in_place: false, diff: false } => rewrite(Output::Copy(&out))?,
        OutputArgs { out: None, in_place: true, diff: false } => rewrite(Output::InPlace)?,
        OutputArgs { out: None, in_place: false, diff: true } => return print_diff(rewrite),
        _ => bail!("a directory needs one of --out DIR, --in-place and --diff"),
    };
    print(|out| write!(out, "{summary}"))?;
    Ok(Status::after(&[], summary.kept_every_link()))
}

/// Runs a job whose diff goes to standard output. It fails if anything would change.
pub fn print_diff(job: impl FnOnce(Output<'_>) -> Result<RewriteSummary, Error>) -> Result<Status> {
    let mut out = stdout();
    match job(Output::Diff(&mut out)) {
        Ok(summary) => {
            unless_closed(out.flush())?;
            Ok(conclude(&summary).max(Status::after(&[], summary.files_changed == 0)))
        }
        Err(Error::Write { cause, .. }) => unless_closed(Err(cause)).map(|()| Status::Failed),
        Err(error) => Err(error.into()),
    }
}

/// Prints the summary where standard output holds something else.
pub fn conclude(summary: &RewriteSummary) -> Status {
    // If standard error is gone, the exit status is all that is left.
    let _ = write!(io::stderr(), "{summary}");
    Status::after(&[], summary.kept_every_link())
}
