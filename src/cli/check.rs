//! `linkshift check`.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use clap::ValueHint;
use linkshift::{
    Baseline, CheckOptions, Finding, Output, Report, ReportFormat, ReportOptions, Rule, Severity,
    SiteOptions, display_path,
};

use super::config::{Flags, Key, option_group};
use super::not_a_site;
use super::options::browser::BrowserArgs;
use super::options::external::ExternalArgs;
use super::options::fix::FixArgs;
use super::options::gate::GateArgs;
use super::options::mount::MountArgs;
use super::options::moves::MoveArgs;
use super::options::releases::{PreviousArgs, UrlListArgs};
use super::options::report::ReportArgs;
use super::options::site::SiteArgs;
use super::output::{Status, has_color, inform, print};
use super::progress::Bar;
use super::rewrite;

pub const EXAMPLES: &str = "\
Examples:
  Before a deploy, a move, and a change of host:
    linkshift check site/
    linkshift check site/ --base-url https://a.example/ --move-to https://b.example/docs/
    linkshift check site/ --server github-pages --move-to-server s3
  That every URL of the last release is still answered:
    linkshift check site/ --previous old/
  Record what is broken today, then fail only on what is new:
    linkshift check site/ --write-baseline links.json
    linkshift check site/ --baseline links.json --format github";

option_group! {
    pub struct CheckArgs {
        /// The directory that holds the built site [default: `dir` in linkshift.toml]
        #[arg(value_hint = ValueHint::DirPath)]
        #[config(Key::ANY_FILE)]
        pub dir: Option<PathBuf>,
        #[command(flatten)]
        pub site: SiteArgs,
        #[command(flatten)]
        pub mounts: MountArgs,
        #[command(flatten)]
        pub moves: MoveArgs,
        #[command(flatten)]
        pub gate: GateArgs,
        #[command(flatten)]
        pub release: PreviousArgs,
        #[command(flatten)]
        pub url_list: UrlListArgs,
        #[command(flatten)]
        pub report: ReportArgs,
        #[command(flatten)]
        pub fixes: FixArgs,
        #[command(flatten)]
        pub external: ExternalArgs,
        #[command(flatten)]
        pub browser: BrowserArgs,
    }
}

impl CheckArgs {
    fn dir(&self) -> Result<&Path> {
        self.dir.as_deref().context(
            "no directory to check; name the built site, as in `linkshift check site/`, or record it \
             with `linkshift init site/`",
        )
    }

    fn options(&self, flags: Flags<'_>) -> Result<CheckOptions> {
        let is_move = !self.moves.move_to.is_empty() || self.moves.move_to_server.is_some();
        Ok(CheckOptions {
            site: self.site.options()?,
            mounts: self.mounts.mounts()?,
            move_to: self.moves.addresses()?,
            move_to_server: self.moves.server(&self.site),
            // One set of options often serves runs with and without a move.
            keep_metadata: self.moves.keep_metadata && is_move,
            ignore: Vec::new(),
            ignore_elements: self.gate.ignore.iter().map(|ignore| ignore.0.clone()).collect(),
            levels: self.gate.levels(flags)?,
            deny_warnings: self.gate.deny_warnings,
            orphans: self.gate.orphans,
            previous: self.release.previous.clone(),
            sources: self.report.sources.clone(),
            external: self.external.options(flags)?,
            browser: self.browser.options(flags)?,
        })
    }
}

pub fn run(args: &CheckArgs, flags: Flags<'_>, config_file: Option<PathBuf>) -> Result<Status> {
    let dir = args.dir()?;
    let options = args.options(flags)?;
    if args.fixes.fix && !args.fixes.diff && !flags.has("dir") && !flags.has("config") {
        refuse_fix_outside_project(dir)?;
    }
    if !args.fixes.fix {
        flags.refuse(&["diff"], "shows what --fix would change; give both")?;
        flags.refuse(&["keep"], "names the links that --fix leaves; give both")?;
    }
    ensure!(
        args.gate.baseline.is_none() || args.gate.write_baseline.is_none(),
        "`write-baseline` accepts every finding, so a check that also has `baseline` could never \
         fail; keep `baseline`, and give --write-baseline in a run of its own to update the file"
    );
    if let Some(path) = &args.report.summary {
        refuse_summary_onto_other_format(path)?;
    }
    // The baseline is read first, so that a damaged one costs no check.
    let mut baseline = args.gate.baseline.as_ref().map(Baseline::read).transpose()?;

    if args.fixes.fix && args.fixes.diff {
        flags.refuse(&["write-baseline"], "would record findings that are not yet fixed")?;
        flags.refuse(&["write-urls"], "writes a file, which a preview does not")?;
        if let Some(path) = config_file {
            inform(format_args!("options were read from {}", display_path(&path)));
        }
        return preview_fixes(args, &options, baseline.as_ref());
    }
    let (mut report, fix_status) = if args.fixes.fix {
        fix_and_check(args, &options)?
    } else {
        (check(dir, &options)?, Status::Passed)
    };
    if !report.passed()
        && let Some(hint) = not_a_site::unbuilt_sources(dir)
    {
        report.hints.insert(0, hint);
    }
    if let Some(path) = config_file {
        report.notes.push(format!("options were read from {}", display_path(&path)));
    }
    if let Some(path) = &args.gate.write_baseline
        && report.errors.is_empty()
    {
        baseline.insert(Baseline::of(&report)).write(path)?;
        report.notes.push(format!("the baseline is written to {}", display_path(path)));
    }
    if let Some(baseline) = &baseline {
        baseline.apply(&mut report);
    }
    if let Some(path) = &args.url_list.write_urls
        && report.errors.is_empty()
    {
        write_urls(path, &options, &mut report)?;
    }
    write_report(&report, &args.report)?;
    let status = fix_status.max(Status::after(&report.errors, report.passed()));
    // The process is about to end, and freeing every finding takes measurable time.
    std::mem::forget((report, baseline));
    Ok(status)
}

fn check(dir: &Path, options: &CheckOptions) -> Result<Report> {
    let site = SiteOptions { progress: Bar::on_terminal(), ..options.site.clone() };
    Ok(linkshift::check(dir, &CheckOptions { site, ..options.clone() })?)
}

/// Replacing the list that a page was missed from would let the next check pass without it.
fn write_urls(path: &Path, options: &CheckOptions, report: &mut Report) -> Result<()> {
    let previous = options.previous.as_deref();
    let is_previous = previous
        .and_then(|it| it.canonicalize().ok())
        .is_some_and(|previous| path.canonicalize().is_ok_and(|path| path == previous));
    let is_lost = |finding: &Finding| {
        matches!(finding.rule(), Rule::RemovedPage | Rule::RemovedAnchor)
            && finding.severity() == Severity::Error
    };
    let note = if is_previous && report.findings.iter().any(is_lost) {
        format!("{} is left as it is until its URLs are redirected or ignored", display_path(path))
    } else {
        linkshift::published_urls(&report.dir, &options.site, previous)?.write(path)?;
        format!("the site's URLs are written to {}", display_path(path))
    };
    report.notes.push(note);
    Ok(())
}

/// A configuration file that was only found may not choose files elsewhere to be written.
fn refuse_fix_outside_project(dir: &Path) -> Result<()> {
    let Ok(real_dir) = dir.canonicalize() else { return Ok(()) };
    ensure!(
        real_dir.starts_with(Path::new(".").canonicalize()?),
        "`dir` in linkshift.toml is outside the current directory; to let --fix change files there, \
         name it on the command line: {}",
        display_path(dir)
    );
    Ok(())
}

/// Prints the diff of `--fix`. As in a real run, known findings are fixed too, and fail nothing.
fn preview_fixes(
    args: &CheckArgs,
    options: &CheckOptions,
    baseline: Option<&Baseline>,
) -> Result<Status> {
    let mut report = check(args.dir()?, options)?;
    let diff_status = rewrite::print_diff(|out| {
        linkshift::fix_except(&report, &options.site, &args.fixes.keep, out)
    })?;
    if let Some(baseline) = baseline {
        baseline.apply(&mut report);
    }
    append_summary(&report, &args.report)?;
    Ok(diff_status.max(Status::after(&report.errors, report.passed())))
}

/// Applies the fixes. Returns the report of what is left, and how the fixing went.
fn fix_and_check(args: &CheckArgs, options: &CheckOptions) -> Result<(Report, Status)> {
    // A link has one finding at a time, so a fix of its case may show that it is also pinned.
    const ROUNDS: usize = 2;
    let dir = args.dir()?;
    // Other hosts and the browser are asked only once, after the last fix.
    let offline = CheckOptions { external: None, browser: None, ..options.clone() };
    let mut report = check(dir, &offline)?;
    let mut status = Status::Passed;
    for round in 0..ROUNDS {
        if status != Status::Passed || !report.findings.iter().any(Finding::is_fixable) {
            break;
        }
        let summary =
            linkshift::fix_except(&report, &options.site, &args.fixes.keep, Output::InPlace)?;
        // A later round that changes nothing would only repeat what the first one left.
        if round == 0 || summary.files_changed > 0 || !summary.kept_every_link() {
            status = rewrite::conclude(&summary);
        }
        if summary.files_changed == 0 {
            break;
        }
        report = check(dir, &offline)?;
    }
    if options.external.is_some() || options.browser.is_some() {
        report = check(dir, options)?;
    }
    Ok((report, status))
}

fn write_report(report: &Report, args: &ReportArgs) -> Result<()> {
    let format = args.format.unwrap_or_default();
    print(|out| report.write(ReportOptions { format, all: args.all, color: has_color() }, out))?;
    append_summary(report, args)
}

fn append_summary(report: &Report, args: &ReportArgs) -> Result<()> {
    let Some(path) = &args.summary else { return Ok(()) };
    append_markdown(report, path).with_context(|| format!("{}: cannot write", display_path(path)))
}

/// A slip in the summary's path must not append Markdown to a page, a script or a baseline.
fn refuse_summary_onto_other_format(path: &Path) -> Result<()> {
    const OTHER_FORMATS: [&str; 9] =
        ["html", "htm", "xhtml", "svg", "xml", "css", "js", "json", "toml"];
    let Ok(real_path) = path.canonicalize() else { return Ok(()) };
    let extension = real_path.extension().unwrap_or_default();
    ensure!(
        !OTHER_FORMATS.iter().any(|other| extension.eq_ignore_ascii_case(other)),
        "{}: the summary is Markdown, and appending it would damage this file; name another",
        display_path(path)
    );
    Ok(())
}

fn append_markdown(report: &Report, path: &Path) -> io::Result<()> {
    let mut out = BufWriter::new(File::options().create(true).append(true).open(path)?);
    report.write(
        ReportOptions { format: ReportFormat::Markdown, ..ReportOptions::default() },
        &mut out,
    )?;
    out.flush()
}
