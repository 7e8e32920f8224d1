//! What several formats say in the same words. All of it is [`printable`](super::printable), and
//! none of it is escaped for a format.

use std::borrow::Cow;

use url::{Position, Url};

use super::escape::truncated;
use super::groups::Group;
use super::locations::Locations;
use super::numbers::{number, pluralize};
use crate::browser_options::BrowserSummary;
use crate::check::{Finding, Report, Rule, Severity, Summary};

/// Returns the link, unless the finding is about a whole file.
pub(super) fn link_of(finding: &Finding) -> Option<Cow<'_, str>> {
    Some(finding.link()).filter(|link| !link.is_empty() && finding.rule() != Rule::Orphan)
}

/// Returns the text that should replace the link. A removed page is no link, and its message says
/// where it has moved.
pub(super) fn to_write(finding: &Finding) -> Option<Cow<'_, str>> {
    if finding.rule() == Rule::RemovedPage { None } else { finding.suggestion() }
}

/// Describes a finding in one line that stands alone, to be shown at [`Locations::to_edit`].
pub(super) fn describe(finding: &Finding, locations: &Locations) -> String {
    let mut line = String::with_capacity(256);
    let mut message = finding.message();
    if let Some(link) = link_of(finding) {
        line.extend([&truncated(&link), ": "]);
        message = without_subject(message, &link).unwrap_or(message);
    }
    if let Some(to) = finding.move_to() {
        line.extend(["after the move to ", &truncated(to), ", "]);
    }
    line.push_str(&truncated(message));
    if let Some(suggestion) = to_write(finding) {
        line.push_str(&advice(finding, &truncated(&suggestion)));
    }
    if finding.source().is_some() {
        line.extend([" (built as ", &locations.built(finding).to_string(), ")"]);
    }
    line
}

/// Returns the clause that offers a finding's suggestion.
pub(super) fn advice(finding: &Finding, suggestion: &str) -> String {
    if finding.is_guess() {
        format!("; did you mean {suggestion}?")
    } else {
        format!("; change it to {suggestion}")
    }
}

/// Returns what holds the link, as in `<a href>` or `@import`.
pub(super) fn holder_of(finding: &Finding) -> Option<String> {
    match (finding.element(), finding.attribute()) {
        (Some(element), Some(attribute)) => Some(format!("<{element} {attribute}>")),
        (element, attribute) => element.or(attribute).map(String::from),
    }
}

/// Drops the external URL from the start of a message, if `link` already spells it out.
fn without_subject<'a>(message: &'a str, link: &str) -> Option<&'a str> {
    let (subject, rest) = message.split_once(": ")?;
    let (_, page) = subject.split_once("://")?;
    (page == &Url::parse(link).ok()?[Position::BeforeHost..Position::AfterQuery]).then_some(rest)
}

/// Returns the words that follow the rule of a finding that a move causes. `show` formats the new
/// URL, which is left out if there is only one.
pub(super) fn after_the_move(
    finding: &Finding,
    report: &Report,
    show: impl Fn(&str) -> String,
) -> String {
    match finding.move_to() {
        Some(to) if report.summary.move_to.len() > 1 => format!(" after the move to {}", show(to)),
        Some(_) => " after the move".to_owned(),
        None => String::new(),
    }
}

/// Says how often a cause occurs, if it does more than once.
pub(super) fn frequency(group: &Group<'_>) -> Option<String> {
    let count = group.findings.len();
    if count == 1 {
        return None;
    }
    let mut places = pluralize(group.by_file().count(), "file");
    if let versions @ 2.. = group.versions() {
        places += &format!(", across {}", pluralize(versions, "version folder"));
    }
    Some(format!("({} times in {places})", number(count)))
}

/// Returns the last line of a list that is cut short.
pub(super) fn and_more(hidden: usize) -> Option<String> {
    (hidden > 0).then(|| format!("… and {} more", number(hidden)))
}

/// Something that a report says beside its findings.
pub(super) struct Notice {
    pub kind: NoticeKind,
    pub text: String,
}

#[derive(Clone, Copy, Eq, PartialEq, serde::Serialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum NoticeKind {
    RunError,
    Hint,
    Note,
    Stale,
}

impl NoticeKind {
    pub fn title(self) -> &'static str {
        match self {
            Self::RunError => "The check is incomplete",
            Self::Hint => "Hint",
            Self::Note => "Note",
            Self::Stale => "In the baseline, but no longer found",
        }
    }
}

/// Returns the report's notices, with the most urgent first.
pub(super) fn notices(report: &Report) -> Vec<Notice> {
    let run_errors: Vec<_> = report.errors.iter().map(ToString::to_string).collect();
    let inferred = Vec::from_iter(inferences(&report.summary));
    let lists = [
        (NoticeKind::RunError, &run_errors),
        (NoticeKind::Hint, &report.hints),
        (NoticeKind::Note, &inferred),
        (NoticeKind::Note, &report.notes),
        (NoticeKind::Stale, &report.stale_baseline),
    ];
    let mut notices = Vec::new();
    for (kind, texts) in lists {
        notices
            .extend(texts.iter().map(|text| Notice { kind, text: truncated(text).into_owned() }));
    }
    notices
}

/// Says what was inferred and from what, for the formats that have no heading to say it in.
fn inferences(summary: &Summary) -> Option<String> {
    let base_url = (summary.base_url_source.evidence())
        .map(|evidence| format!("the base URL {} was inferred from {evidence}", summary.base_url));
    let server = (summary.server_source.evidence())
        .map(|evidence| format!("the server {} was inferred from {evidence}", summary.server));
    base_url.into_iter().chain(server).reduce(|first, second| format!("{first}, and {second}"))
}

/// Returns `passed`, `failed` or `incomplete`.
pub(super) fn verdict(report: &Report) -> &'static str {
    match (report.errors.is_empty(), report.passed()) {
        (false, _) => "incomplete",
        (true, false) => "failed",
        (true, true) => "passed",
    }
}

/// Gives the counts in a sentence that holds no text from the site.
pub(super) fn totals(report: &Report) -> String {
    let [errors, warnings] = severity_counts(report);
    let counts = format!("{errors} and {warnings} in {}", extent(report));
    let clauses: Vec<_> = std::iter::once(counts).chain(exclusions(report)).collect();
    clauses.join("; ") + "."
}

/// Returns two counts, such as `2 errors` and `1 warning`.
pub(super) fn severity_counts(report: &Report) -> [String; 2] {
    let errors = report.count(Severity::Error);
    [pluralize(errors, "error"), pluralize(report.findings.len() - errors, "warning")]
}

/// Says what was checked, as in `9 links of 2 pages`.
pub(super) fn extent(report: &Report) -> String {
    let summary = &report.summary;
    format!("{} of {}", pluralize(summary.links, "link"), pluralize(summary.pages, "page"))
}

/// Returns a clause for each thing that the counts do not include.
pub(super) fn exclusions(report: &Report) -> impl Iterator<Item = String> {
    let summary = &report.summary;
    let baselined = clause(summary.baselined, "finding", "known from the baseline");
    let external = clause(summary.unchecked_external, "external link", "not checked");
    baselined.into_iter().chain(external).chain(summary.browser.as_ref().map(browser_extent))
}

/// Says what a browser was shown, as in `3 of 9 pages loaded in a browser`.
pub(super) fn browser_extent(browser: &BrowserSummary) -> String {
    let loaded = number(browser.loaded_pages.len());
    let pages = format!("{loaded} of {} loaded in a browser", pluralize(browser.pages, "page"));
    match clause(browser.withheld, "external resource", "withheld") {
        Some(withheld) => format!("{pages}, with {withheld}"),
        None => pages,
    }
}

/// Returns a clause such as `3 external links not checked`, unless the count is 0.
pub(super) fn clause(count: usize, noun: &str, fate: &str) -> Option<String> {
    (count > 0).then(|| format!("{} {fate}", pluralize(count, noun)))
}

#[cfg(test)]
mod tests {
    use super::without_subject;

    #[test]
    fn a_message_loses_only_the_page_that_the_link_spells_out() {
        let message = "https://example.org/: HTTP 404";
        for link in ["https://example.org/", "https://EXAMPLE.org", "https://example.org/#a"] {
            assert_eq!(without_subject(message, link), Some("HTTP 404"));
        }
        for link in ["../", "https://example.org/other"] {
            assert_eq!(without_subject(message, link), None);
        }
    }
}
