//! `linkshift rewrite`.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use clap::ValueHint;
use linkshift::{Error, Output, RewriteOptions, RewriteSummary, SiteOptions, display_path};

use super::config::{Flags, Key, option_group};
use super::input;
use super::options::browser::BrowserArgs;
use super::options::changes::ChangeArgs;
use super::options::document::DocumentArgs;
use super::options::map::MapArgs;
use super::options::moves::MoveArgs;
use super::options::output::{OUTPUTS, OutputArgs};
use super::options::site::SiteArgs;
use super::output::{Status, inform, print, stdout, unless_closed};
use super::progress::Bar;
use super::remedy;

pub const EXAMPLES: &str = "\
Examples:
  A tree that works at any address, a preview, and a copy that opens from disk:
    linkshift rewrite site/ --style relative --in-place
    linkshift rewrite site/ --move-to /pr-17/ --keep-metadata --out preview/
    linkshift rewrite site/ --move-to-server file --out offline/
  Images to a CDN:
    linkshift rewrite site/ --map /img/=https://cdn.example/img/ --out moved/
  One page, for mail:
    linkshift rewrite a.html --style absolute --fragments --base-url https://example.org/a.html";

option_group! {
    pub struct RewriteArgs {
        /// A directory; or a file or - for standard input, which is written to standard output
        #[arg(value_name = "DIR|FILE|-", value_hint = ValueHint::AnyPath)]
        pub input: PathBuf,
        #[command(flatten)]
        pub document: DocumentArgs,
        #[command(flatten)]
        pub site: SiteArgs,
        #[command(flatten)]
        pub moves: MoveArgs,
        #[command(flatten)]
        pub changes: ChangeArgs,
        #[command(flatten)]
        pub maps: MapArgs,
        #[command(flatten)]
        pub output: OutputArgs,

        /// Fail if a script may break, even on weak evidence
        #[arg(long, help_heading = "What changes")]
        #[config(Key::ANY_FILE)]
        pub deny_warnings: bool,
        #[command(flatten)]
        pub browser: BrowserArgs,
    }
}

pub fn run(args: &RewriteArgs, flags: Flags<'_>, config_file: Option<&Path>) -> Result<Status> {
    if let Some(path) = config_file {
        inform(format_args!("options were read from {}", display_path(path)));
    }
    let options = RewriteOptions {
        map: args.maps.maps()?,
        keep_metadata: args.moves.keep_metadata,
        ..args.changes.options()
    };
    if input::is_directory(&args.input) {
        DocumentArgs::refuse(flags)?;
        // The configuration file also serves runs that write nothing for a browser to load.
        let is_unwanted = args.output.diff && !flags.has("browser");
        let browser = if is_unwanted { None } else { args.browser.options(flags)? };
        rewrite_directory(args, RewriteOptions { browser, ..options })
    } else {
        rewrite_document(args, flags, &options)
    }
}

fn rewrite_document(
    args: &RewriteArgs,
    flags: Flags<'_>,
    options: &RewriteOptions,
) -> Result<Status> {
    let bytes = input::read(&args.input)?;
    flags.refuse(OUTPUTS, "takes a directory; a single file is written to standard output")?;
    flags.refuse(&["browser"], "takes a directory, since a page needs the rest of its site")?;
    let url = args.site.document_url(flags)?;
    let move_to = args.moves.document_url(flags)?;
    let document = args.document.document(&args.input, &bytes, url);
    let (content, summary) = document.rewrite(move_to.as_ref(), options)?;
    print(|out| out.write_all(&content))?;
    Ok(conclude(&summary).max(warning_status(args, &summary)))
}

fn rewrite_directory(args: &RewriteArgs, options: RewriteOptions) -> Result<Status> {
    let site = args.site.options()?;
    let move_to = args.moves.only_address()?;
    let move_to_server = args.moves.server(&args.site);
    let rewrite = |output: Output<'_>| {
        let site = SiteOptions { progress: Bar::on_terminal(), ..site };
        let options = RewriteOptions { site, move_to, move_to_server, ..options };
        linkshift::rewrite(&args.input, &options, output)
    };
    let summary = match &args.output {
        OutputArgs { out: Some(out), in_place: false, diff: false } => rewrite(Output::Copy(out))?,
        OutputArgs { out: None, in_place: true, diff: false } => rewrite(Output::InPlace)?,
        OutputArgs { out: None, in_place: false, diff: true } => {
            let mut of_warnings = Status::after(&[], true);
            let of_diff = print_diff(|output| {
                rewrite(output).inspect(|summary| of_warnings = warning_status(args, summary))
            })?;
            return Ok(of_diff.max(of_warnings));
        }
        _ => bail!("a directory needs one of --out DIR, --in-place and --diff"),
    };
    print(|out| write!(out, "{summary}"))?;
    Ok(Status::after(&[], summary.passed()).max(warning_status(args, &summary)))
}

fn warning_status(args: &RewriteArgs, summary: &RewriteSummary) -> Status {
    Status::after(&[], !(args.deny_warnings && summary.has_warnings()))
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
    if let Some(guess) = &summary.guess {
        inform(format_args!("{guess}; {}", remedy::for_guess(guess).unwrap_or_default()));
    }
    Status::after(&[], summary.kept_every_link())
}
