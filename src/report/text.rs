//! The report for people: causes first, with a few places for each.

use std::collections::BTreeMap;
use std::io::{self, Write};

use anstyle::{AnsiColor, Style};

use super::escape::{printable, truncated};
use super::groups::Group;
use super::messages::{
    after_the_move, and_more, clause, exclusions, extent, frequency, holder_of, link_of,
    severity_counts, to_write,
};
use super::numbers::{number, pluralize};
use super::options::ReportOptions;
use crate::check::{Finding, Report, Severity};
use crate::files::path_from_here;
use crate::paths::display_path;
use crate::site::describe_sources;

const SAMPLES: usize = 3;
const ERROR_GROUPS: usize = 30;
const WARNING_GROUPS: usize = 10;
const GROUPS_AFTER_A_HINT: usize = 3;
const STALE_ENTRIES: usize = 10;

pub(super) fn write(
    report: &Report,
    options: ReportOptions,
    out: &mut impl Write,
) -> io::Result<()> {
    let mut text = Text { report, palette: Palette::new(options.color), options, out };
    text.heading()?;
    let groups = Group::all(&report.findings);
    for (severity, most) in [(Severity::Error, ERROR_GROUPS), (Severity::Warning, WARNING_GROUPS)] {
        let groups: Vec<_> = groups.iter().filter(|group| group.severity == severity).collect();
        // After such a hint, the rest is most likely noise that would scroll it away.
        let most = if report.hints_explain_most { GROUPS_AFTER_A_HINT } else { most };
        let (shown, hidden) = groups.split_at(text.options.cap(most).min(groups.len()));
        shown.iter().try_for_each(|group| text.group(group))?;
        text.hidden_groups(severity, hidden)?;
    }
    text.notes()?;
    text.totals(groups.len())
}

#[derive(Clone, Copy, Default)]
pub(super) struct Palette {
    pub error: Style,
    pub warning: Style,
    pub good: Style,
    pub strong: Style,
    pub place: Style,
    pub faint: Style,
}

impl Palette {
    pub fn new(color: bool) -> Self {
        let colored = Self {
            error: AnsiColor::Red.on_default().bold(),
            warning: AnsiColor::Yellow.on_default().bold(),
            good: AnsiColor::Green.on_default(),
            strong: Style::new().bold(),
            place: AnsiColor::Cyan.on_default(),
            faint: Style::new().dimmed(),
        };
        if color { colored } else { Self::default() }
    }

    fn of(&self, severity: Severity) -> Style {
        match severity {
            Severity::Error => self.error,
            Severity::Warning => self.warning,
        }
    }
}

struct Text<'a, W> {
    report: &'a Report,
    palette: Palette,
    options: ReportOptions,
    out: &'a mut W,
}

impl<W: Write> Text<'_, W> {
    fn heading(&mut self) -> io::Result<()> {
        let (summary, Palette { strong, faint, good, .. }) = (&self.report.summary, self.palette);
        for hint in &self.report.hints {
            writeln!(self.out, "{good}hint:{good:#} {strong}{}{strong:#}\n", printable(hint))?;
        }
        let on = |server: &str| {
            if server == "plain" { String::new() } else { format!(" on {}", printable(server)) }
        };
        let dir = display_path(&self.report.dir);
        let (address, server) = (&summary.base_url, on(&summary.server));
        let source = describe_sources(summary.base_url_source, summary.server_source);
        writeln!(
            self.out,
            "Checking {} at {strong}{address}{strong:#}{server} {faint}({source}){faint:#}",
            printable(&dir)
        )?;
        for to in &summary.move_to {
            let server = on(summary.move_to_server.as_deref().unwrap_or_default());
            writeln!(self.out, "and its move to {strong}{to}{strong:#}{server}")?;
        }
        Ok(())
    }

    fn group(&mut self, group: &Group<'_>) -> io::Result<()> {
        let (first, Palette { strong, faint, .. }) = (group.first(), self.palette);
        let (style, severity, rule) =
            (self.palette.of(first.severity()), first.severity(), first.rule());
        let moved = after_the_move(first, self.report, str::to_owned);
        write!(self.out, "\n{style}{severity}[{rule}]{style:#}{moved}")?;
        write!(self.out, ": {strong}{}{strong:#}", truncated(&group.message()))?;
        if let Some(frequency) = frequency(group) {
            write!(self.out, " {faint}{frequency}{faint:#}")?;
        }
        writeln!(self.out)?;
        let samples = group.samples(self.options.cap(SAMPLES));
        samples.iter().try_for_each(|finding| self.finding(finding))?;
        and_more(group.findings.len() - samples.len())
            .map_or(Ok(()), |more| writeln!(self.out, "  {faint}{more}{faint:#}"))
    }

    fn finding(&mut self, finding: &Finding) -> io::Result<()> {
        let Palette { place, faint, good, .. } = self.palette;
        let in_site = || path_from_here(&self.report.dir, finding.file());
        let path = finding.path_in_previous().map_or_else(in_site, str::to_owned);
        write!(
            self.out,
            "  {place}{}:{}:{}{place:#}",
            printable(&path),
            finding.line(),
            finding.column()
        )?;
        let link = link_of(finding);
        if let Some(link) = &link {
            write!(self.out, "  {}", truncated(link))?;
        }
        if let Some(holder) = holder_of(finding) {
            write!(self.out, "  {faint}in {holder}{faint:#}")?;
        }
        writeln!(self.out)?;
        let Some(link) = link else { return Ok(()) };
        let source = finding
            .source()
            .map(|line| format!("{}:{}:{}", line.file, line.line, line.column).into());
        let after = finding.resolved_after_move();
        let resolved = finding.resolved().filter(|now| *now != link || after.is_some());
        let details = [
            ("written in", source, place),
            (if after.is_some() { "today" } else { "resolves to" }, resolved, Style::new()),
            ("after move", after, Style::new()),
            (
                if finding.is_guess() { "did you mean" } else { "change to" },
                to_write(finding),
                good,
            ),
        ];
        for (label, value, style) in details {
            if let Some(value) = value {
                writeln!(
                    self.out,
                    "      {faint}{label:12}{faint:#}  {style}{}{style:#}",
                    truncated(&value)
                )?;
            }
        }
        Ok(())
    }

    fn hidden_groups(&mut self, severity: Severity, hidden: &[&Group<'_>]) -> io::Result<()> {
        if hidden.is_empty() {
            return Ok(());
        }
        let mut by_rule = BTreeMap::<_, usize>::new();
        for group in hidden {
            *by_rule.entry(group.rule).or_default() += group.findings.len();
        }
        let counts: Vec<_> =
            by_rule.iter().map(|(rule, &count)| format!("{} {rule}", number(count))).collect();
        let (style, causes) = (self.palette.of(severity), pluralize(hidden.len(), "more cause"));
        writeln!(
            self.out,
            "\n{style}… and {causes} of {severity}s{style:#}: {}; --all shows them",
            counts.join(", ")
        )
    }

    fn notes(&mut self) -> io::Result<()> {
        let (strong, stale) = (self.palette.strong, &self.report.stale_baseline);
        for note in &self.report.notes {
            writeln!(self.out, "\n{strong}note:{strong:#} {}", printable(note))?;
        }
        if !stale.is_empty() {
            writeln!(
                self.out,
                "\n{strong}note:{strong:#} these entries of the baseline no longer occur; --write-baseline drops them"
            )?;
            let (shown, hidden) = stale.split_at(self.options.cap(STALE_ENTRIES).min(stale.len()));
            shown.iter().try_for_each(|entry| writeln!(self.out, "  {}", truncated(entry)))?;
            if let Some(more) = and_more(hidden.len()) {
                writeln!(self.out, "  {more}")?;
            }
        }
        Ok(())
    }

    fn totals(&mut self, causes: usize) -> io::Result<()> {
        let (report, [errors, warnings]) = (self.report, severity_counts(self.report));
        let style = if report.passed() { self.palette.good } else { self.palette.error };
        write!(self.out, "\n{style}{errors}, {warnings}{style:#}")?;
        if causes < report.findings.len() {
            write!(self.out, " from {}", pluralize(causes, "cause"))?;
        }
        writeln!(self.out, ", in {}.", extent(report))?;
        let fixable = report.findings.iter().filter(|finding| finding.is_fixable()).count();
        let notices: Vec<_> = clause(report.errors.len(), "failure", "left the check incomplete")
            .into_iter()
            .chain(exclusions(report))
            .chain(clause(fixable, "link", "can be corrected with --fix"))
            .collect();
        if notices.is_empty() { Ok(()) } else { writeln!(self.out, "{}.", notices.join("; ")) }
    }
}
