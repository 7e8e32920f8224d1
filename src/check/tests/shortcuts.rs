//! No cache or short cut may change a report.

use std::collections::BTreeSet;
use std::path::Path;

use super::generator::Generator;
use crate::shortcuts::{Shortcut, Switch};
use crate::{
    CheckOptions, Output, ReportFormat, ReportOptions, RewriteOptions, Rule, Style, check,
};

/// These need the network, and apply to links only after the engine has handed them over.
const NETWORK_RULES: [Rule; 2] = [Rule::DeadExternal, Rule::MovedExternal];

/// These need a browser, and are about a page as a whole.
const BROWSER_RULES: [Rule; 4] =
    [Rule::LeavesSite, Rule::UncaughtError, Rule::LostText, Rule::PageTimeout];

/// These are about an earlier release's URLs, and not about links, so no cache of links holds them.
const RELEASE_RULES: [Rule; 2] = [Rule::RemovedPage, Rule::RemovedAnchor];

/// The whole report as JSON, and the rules that it names.
fn report(dir: &Path, options: &CheckOptions) -> (String, Vec<Rule>) {
    let report = check(dir, options).unwrap();
    let mut json = Vec::new();
    let format = ReportOptions { format: ReportFormat::Json, ..ReportOptions::default() };
    report.write(format, &mut json).unwrap();
    let rules = report.findings.iter().map(|finding| finding.rule()).collect();
    (String::from_utf8(json).unwrap(), rules)
}

/// A new rule fails this test until the generator makes it fire, and so no rule goes unguarded.
#[test]
fn reports_are_the_same_with_every_shortcut_on_and_off() {
    let seeds = std::env::var("LINKSHIFT_SEEDS").map_or(60, |count| count.parse().unwrap());
    let off = Switch::off();
    let on = [Switch::on(1), Switch::on(3)];
    let mut seen = BTreeSet::from_iter(NETWORK_RULES.into_iter().chain(BROWSER_RULES));
    seen.extend(RELEASE_RULES);
    for seed in 0..seeds {
        let mut generator = Generator::new(seed);
        let site = generator.site();
        let options = generator.options(site.path());
        let (expected, rules) = off.run(|| report(site.path(), &options));
        seen.extend(rules);
        for switch in &on {
            let (actual, _) = switch.run(|| report(site.path(), &options));
            let difference = actual.lines().zip(expected.lines()).find(|(a, b)| a != b);
            assert!(actual == expected, "seed {seed}: {difference:#?}");
        }
    }
    let unseen: Vec<_> = Rule::ALL.iter().filter(|rule| !seen.contains(rule)).collect();
    assert!(unseen.is_empty(), "the generator never makes these rules fire: {unseen:?}");
    for &shortcut in Shortcut::ALL {
        let can_fire = match shortcut {
            // Only Unix gets symbolic links from the generator.
            Shortcut::SymlinkAliases | Shortcut::SymlinkText | Shortcut::SharedListings => {
                cfg!(unix)
            }
            // A check edits and lists nothing. The tests below and `document/tests.rs` have these.
            Shortcut::PlainEdits
            | Shortcut::SharedDecisions
            | Shortcut::PlainAbsolutes
            | Shortcut::InertEdits
            | Shortcut::UnchangedCode
            | Shortcut::ListedReferences => false,
            _ => true,
        };
        assert_eq!(on[0].fired(shortcut) > 0, can_fire, "{shortcut:?}");
        assert_eq!(off.fired(shortcut), 0, "{shortcut:?} ignores the switch");
    }
}

#[test]
fn a_list_has_a_broken_link_for_each_that_a_check_denies_with_shortcuts_on_and_off() {
    let (off, on) = (Switch::off(), Switch::on(3));
    let mut broken = 0;
    for seed in 0..8 {
        let mut generator = Generator::new(seed);
        let site = generator.site();
        let options =
            CheckOptions { site: generator.options(site.path()).site, ..CheckOptions::default() };
        let list = || crate::list(site.path(), &options.site).unwrap().links;
        let links = on.run(list);
        assert!(format!("{links:?}") == format!("{:?}", off.run(list)), "seed {seed}");
        let findings = check(site.path(), &options).unwrap().findings;
        for link in links {
            let place = (&*link.file, link.line, link.column);
            let mut at_link =
                findings.iter().filter(|it| (it.file(), it.line(), it.column()) == place);
            let is_denied =
                at_link.any(|it| it.severity() == crate::Severity::Error && !it.is_about_file());
            assert_eq!(is_denied, link.works == Some(false), "seed {seed}: {link:?}");
            broken += usize::from(is_denied);
        }
    }
    assert!(broken > 20 && on.fired(Shortcut::ListedReferences) > 0, "{broken}");
}

#[test]
fn rewrites_are_the_same_with_every_shortcut_on_and_off() {
    let (off, on) = (Switch::off(), Switch::on(3));
    for seed in 0..24 {
        let mut generator = Generator::new(seed);
        let site = generator.site();
        let options = generator.options(site.path());
        let options = RewriteOptions {
            site: options.site,
            move_to: options.move_to.into_iter().next(),
            style: [Style::Absolute, Style::RootRelative, Style::Relative]
                .get(seed as usize % 4)
                .copied(),
            ..RewriteOptions::default()
        };
        let rewrite = || {
            let mut diff = Vec::new();
            let summary = crate::rewrite(site.path(), &options, Output::Diff(&mut diff));
            (diff, summary.map(|it| it.to_string()).map_err(|it| it.to_string()))
        };
        assert!(on.run(rewrite) == off.run(rewrite), "seed {seed}");
    }
    assert!(on.fired(Shortcut::InertEdits) > 20 && on.fired(Shortcut::PreviousPage) > 20);
    assert!(on.fired(Shortcut::SharedDecisions) > 20);
}
