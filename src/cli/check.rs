//! `linkshift check`.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::Path;

use anyhow::{Context, Result, ensure};
use linkshift::{
    Baseline, CheckOptions, Finding, Ignore, Level, Output, Report, ReportFormat, ReportOptions,
    Rule, SiteOptions,
};

use super::args::{CheckArgs, GateArgs};
use super::config::Config;
use super::output::{Status, has_color, print};
use super::progress::Bar;
use super::rewrite;

pub fn run(args: CheckArgs, mut config: Config) -> Result<Status> {
    let (site, move_to_server) = config.site(args.site, args.move_to_server)?;
    let move_to: Vec<_> =
        args.move_to.iter().map(|url| url.parse().context("--move-to")).collect::<Result<_>>()?;
    let by_target = args
        .gate
        .ignore
        .iter()
        .map(|glob| Ignore { target: Some(glob.clone()), ..Ignore::default() });
    #[cfg_attr(not(feature = "external"), expect(unused_mut))]
    let mut options = CheckOptions {
        #[cfg(feature = "external")]
        external: args.external.options(&config),
        levels: levels(&args.gate, &config)?,
        site,
        move_to: if move_to.is_empty() { config.move_to.0 } else { move_to },
        move_to_server,
        keep_metadata: args.keep_metadata || config.keep_metadata,
        ignore: config.ignore.0.into_iter().map(|entry| entry.0).chain(by_target).collect(),
        deny_warnings: args.gate.deny_warnings || config.deny_warnings,
        orphans: args.gate.orphans || config.orphans,
        sources: args.sources.or(config.sources),
    };
    #[cfg(not(feature = "external"))]
    ensure!(!config.external, "the configuration asks for `external`, which this build lacks");
    let is_fixing = args.fix || config.fix;
    ensure!(is_fixing || !args.diff, "--diff shows what --fix would change; give both");
    let (to_read, to_write) = match (args.gate.baseline, args.gate.write_baseline) {
        (None, None) => (config.baseline, config.write_baseline),
        flags => flags,
    };
    // Read first, so that a damaged one costs no check.
    let mut baseline = to_read.filter(|_| to_write.is_none()).map(Baseline::read).transpose()?;

    let shows_diff = is_fixing && (args.diff || config.diff);
    // Other hosts are asked once, when the fixes are made.
    #[cfg(feature = "external")]
    let deferred = options.external.take_if(|_| is_fixing && !shows_diff);
    let check = |options: &CheckOptions| {
        let site = SiteOptions { progress: Bar::on_terminal(), ..options.site.clone() };
        linkshift::check(&args.dir, &CheckOptions { site, ..options.clone() })
    };
    let mut report = check(&options)?;
    let mut status = Status::Passed;
    if shows_diff {
        let shown = rewrite::print_diff(|out| linkshift::fix(&report, &options.site, out))?;
        return Ok(shown.max(Status::after(&report.errors, report.passed())));
    }
    // A link has one finding at a time, so a fix of its case may show that it is also pinned.
    for _ in 0..if is_fixing { 2 } else { 0 } {
        if status == Status::Passed && report.findings.iter().any(Finding::is_fixable) {
            status = rewrite::conclude(&linkshift::fix(&report, &options.site, Output::InPlace)?);
            report = check(&options)?;
        }
    }
    #[cfg(feature = "external")]
    if deferred.is_some() {
        report = check(&CheckOptions { external: deferred, ..options })?;
    }
    if let Some(path) = to_write.filter(|_| report.errors.is_empty()) {
        baseline.insert(Baseline::of(&report)).write(&path)?;
        report.notes.push(format!("the baseline is written to {}", path.display()));
    }
    if let Some(baseline) = &baseline {
        baseline.apply(&mut report);
    }
    let (format, all) = (args.format.or(config.format).unwrap_or_default(), args.all || config.all);
    print(|out| report.write(ReportOptions { format, all, color: has_color() }, out))?;
    if let Some(path) = args.summary.or(config.summary) {
        append_summary(&report, &path)
            .with_context(|| format!("{}: cannot write", path.display()))?;
    }
    status = status.max(Status::after(&report.errors, report.passed()));
    // The process is about to end, and freeing every finding takes measurable time.
    std::mem::forget((report, baseline));
    Ok(status)
}

fn append_summary(report: &Report, path: &Path) -> io::Result<()> {
    let mut out = BufWriter::new(File::options().create(true).append(true).open(path)?);
    report.write(
        ReportOptions { format: ReportFormat::Markdown, ..ReportOptions::default() },
        &mut out,
    )?;
    out.flush()
}

/// Flags win over the file, but neither may contradict itself.
fn levels(args: &GateArgs, config: &Config) -> Result<BTreeMap<Rule, Level>> {
    let mut levels = BTreeMap::new();
    for lists in
        [[&config.allow.0, &config.warn.0, &config.deny.0], [&args.allow, &args.warn, &args.deny]]
    {
        let mut layer = BTreeMap::new();
        for (rules, level) in lists.into_iter().zip([Level::Allow, Level::Warn, Level::Deny]) {
            for &rule in rules {
                let earlier = layer.insert(rule, level);
                ensure!(
                    earlier.is_none_or(|earlier| earlier == level),
                    "{rule} stands under two of allow, warn and deny; keep one"
                );
            }
        }
        levels.extend(layer);
    }
    Ok(levels)
}
